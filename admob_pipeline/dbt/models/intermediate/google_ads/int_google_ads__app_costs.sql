{{ google_ads_model() }}

{%- set listing_day = 'partition by date_day, platform, app_store_id, currency_code' -%}
{%- set app_by_app = listing_day ~ ' order by publisher_id, app_id' -%}

with spend as (
    select
        campaigns.date_day,
        campaigns.platform,
        campaigns.app_store_id,
        customers.currency_code,
        {{ total('campaigns.cost_micros') }} as cost_micros
    from {{ aliasable(ref('admob', 'stg_google_ads__campaign')) }} as campaigns
    left join {{ aliasable(ref('admob', 'int_google_ads__names')) }} as customers
        on customers.kind = 'customer' and campaigns.customer_id = customers.id
    where campaigns.app_store_id is not null
    group by campaigns.date_day, campaigns.platform, campaigns.app_store_id, customers.currency_code
),

claims as (
    select
        spend.*,
        apps.publisher_id,
        apps.app_id,
        greatest(coalesce(earnings.estimated_earnings_micros, 0), 0) as weight
    from spend
    left join {{ aliasable(ref('stg_admob__apps')) }} as apps
        on spend.app_store_id = apps.app_store_id and coalesce(spend.platform = apps.platform, true)
    left join {{ aliasable(ref('admob__app_report')) }} as earnings
        on
            spend.date_day = earnings.date_day
            and apps.publisher_id = earnings.publisher_id
            and apps.app_id = earnings.app_id
            and spend.currency_code = earnings.currency_code
),

-- Several AdMob apps can be linked to one store id. They share its cost in proportion to that day's earnings.
weighed as (
    select
        *,
        sum(weight) over ({{ app_by_app }}) as weight_so_far,
        sum(weight) over ({{ listing_day }}) as whole_weight
    from claims
),

-- Rounding the running total, and not each share, loses no micro. If none earned, the first app takes all.
running as (
    select
        *,
        case
            when weight_so_far = whole_weight then cost_micros
            else {{ as_type('floor(cost_micros * ' ~ safe_ratio('weight_so_far', 'whole_weight') ~ ')', 'integer') }}
        end as cost_so_far
    from weighed
),

shares as (
    select
        date_day,
        publisher_id,
        app_id,
        platform,
        app_store_id,
        currency_code,
        cost_so_far - coalesce(lag(cost_so_far) over ({{ app_by_app }}), 0) as cost_micros
    from running
)

select * from shares
where cost_micros <> 0
