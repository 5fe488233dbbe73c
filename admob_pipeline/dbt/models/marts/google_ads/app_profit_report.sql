{{ google_ads_model() }}
{{ store_by_day(['publisher_id', 'date_day', 'app_id']) }}

{%- set listing_day = '(partition by sums.date_day, sums.platform, sums.app_store_id)' %}

with entries as (
    select
        date_day,
        publisher_id,
        app_id,
        is_remainder,
        {{ as_type('null', 'text') }} as platform,
        {{ as_type('null', 'text') }} as app_store_id,
        currency_code,
        estimated_earnings_micros,
        0 as cost_micros
    from {{ ref('admob__app_report') }}
    union all
    select
        date_day,
        publisher_id,
        app_id,
        false as is_remainder,
        platform,
        app_store_id,
        currency_code,
        0 as estimated_earnings_micros,
        cost_micros
    from {{ ref('admob', 'int_google_ads__app_costs') }}
),

labelled as (
    select
        entries.date_day,
        entries.publisher_id,
        entries.app_id,
        {{ name_or_unattributed('coalesce(app_names.display_name, entries.app_id, entries.app_store_id)', 'entries') }}
            as app_name,
        {{ name_or_unattributed('coalesce(app_names.app_label, entries.app_id, entries.app_store_id)', 'entries') }}
            as app_label,
        entries.is_remainder,
        coalesce(app_names.platform, entries.platform) as platform,
        coalesce(apps.app_store_id, entries.app_store_id) as app_store_id,
        entries.currency_code,
        entries.estimated_earnings_micros,
        entries.cost_micros
    from entries
    left join {{ aliasable(ref('stg_admob__apps')) }} as apps
        on entries.publisher_id = apps.publisher_id and entries.app_id = apps.app_id
    {{ join_names('app', 'entries') }}
),

sums as (
    select
        date_day,
        publisher_id,
        app_id,
        app_name,
        app_label,
        is_remainder,
        platform,
        app_store_id,
        currency_code,
        {{ total('estimated_earnings_micros') }} as estimated_earnings_micros,
        {{ total('cost_micros') }} as cost_micros
    from labelled
    group by date_day, publisher_id, app_id, app_name, app_label, is_remainder, platform, app_store_id, currency_code
),

google_ads_days as (
    select
        min(date_day) as first_day,
        max(date_day) as last_day
    from {{ ref('admob', 'stg_google_ads__campaign') }}
),

admob_days as (
    select
        date_day,
        publisher_id
    from {{ ref('admob__days') }}
    where is_revenue_source and (is_complete or row_count > 0)
),

any_account as (
    select distinct date_day from admob_days
),

compared as (
    select
        sums.*,
        -- On a day that a source hasn't loaded, its money is unknown, not zero.
        sums.date_day between google_ads_days.first_day and google_ads_days.last_day
        and case when sums.publisher_id is null then any_account.date_day else admob_days.date_day end
        is not null as is_loaded,
        max(abs(sums.cost_micros)) over {{ listing_day }} > 0 as has_spend,
        min(coalesce(sums.currency_code, '')) over {{ listing_day }}
        <> max(coalesce(sums.currency_code, '')) over {{ listing_day }} as has_several_currencies
    from sums
    cross join google_ads_days
    left join admob_days on sums.date_day = admob_days.date_day and sums.publisher_id = admob_days.publisher_id
    left join any_account on sums.date_day = any_account.date_day
    where google_ads_days.first_day is not null
),

judged as (
    select
        *,
        case
            when not coalesce(is_loaded, false) then 'outside_loaded_days'
            when is_remainder then 'unattributed'
            when publisher_id is null then 'no_admob_app'
            when app_store_id is null then 'no_store_id'
            when not has_spend then 'no_spend'
            when has_several_currencies then 'different_currencies'
            else 'matched'
        end as match_status
    from compared
),

profits as (
    select
        *,
        case
            when match_status not in ('outside_loaded_days', 'different_currencies')
                then estimated_earnings_micros - cost_micros
        end as profit_micros
    from judged
)

select
    date_day,
    publisher_id,
    app_id,
    app_name,
    app_label,
    platform,
    app_store_id,
    is_remainder,
    currency_code,
    {{ money_from_micros('estimated_earnings_micros') }} as estimated_earnings,
    estimated_earnings_micros,
    {{ money_from_micros('cost_micros') }} as cost,  -- noqa: RF04
    cost_micros,
    {{ money_from_micros('profit_micros') }} as profit,
    profit_micros,
    case
        when profit_micros is not null then {{ safe_ratio('estimated_earnings_micros', 'cost_micros') }}
    end as return_on_ad_spend,
    match_status
from profits
