{{ index_on(['publisher_id', 'date_month', 'app_id']) }}

with app_days as (
    select
        *,
        {{ month_of('date_day') }} as date_month
    from {{ ref('int_admob__app_revenue') }}
),

sums as (
    select
        date_month,
        publisher_id,
        currency_code,
        app_id,
        is_remainder,
        {{ revenue_sums() }}
    from app_days
    group by date_month, publisher_id, currency_code, app_id, is_remainder
),

days as (
    select
        *,
        {{ month_of('date_day') }} as date_month
    from {{ ref('admob__days') }}
    where stream_name in ('daily_totals', 'mediation_reports')
),

-- The two streams hold the same revenue, so a day's unattributed part is the larger of their remainders.
day_remainders as (
    select
        date_month,
        publisher_id,
        currency_code,
        max(unattributed_micros) as unattributed_micros
    from days
    where unattributed_micros > 0
    group by date_month, publisher_id, currency_code, date_day
),

month_remainders as (
    select
        date_month,
        publisher_id,
        currency_code,
        {{ total('unattributed_micros') }} as unattributed_micros
    from day_remainders
    group by date_month, publisher_id, currency_code
),

months as (
    select
        date_month,
        publisher_id,
        {{ frozen_at('date_month') }} as frozen_at,
        {{ settles_on(add_days(next_month('date_month'), -1)) }} as settles_on,
        {{ days_in_month('date_month') }} as days_in_month,
        coalesce(max(reporting_time_zone), 'UTC') as time_zone,
        max(synced_at) as synced_at,
        max(checked_at) as checked_at,
        count(case when is_complete or standing = 'expired' then 1 end) as days_read,
        count(case when is_final then 1 end) as days_final,
        count(case when receipt_status = 'differs' then 1 end) as days_differing,
        count(case when standing = 'expired' then 1 end) as days_expired,
        count(case when standing = 'unconfirmed' then 1 end) as days_unconfirmed,
        min(checked_at) as first_checked_at
    from days
    where is_revenue_source
    group by date_month, publisher_id
)

select
    sums.date_month,
    sums.publisher_id,
    {{ app_columns('sums') }},
    app_names.platform,
    sums.is_remainder,
    sums.currency_code,
    {{ revenue_columns('sums') }},
    months.days_final = months.days_in_month as is_final,
    case
        when months.days_final = months.days_in_month then null
        when months.checked_at is null then 'no_receipts'
        when months.checked_at < months.frozen_at then 'month_open'
        when months.days_read < months.days_in_month then 'days_missing'
        when months.days_unconfirmed > 0 then 'no_receipts'
        when months.first_checked_at < months.frozen_at then 'read_before_freeze'
        else 'days_young'
    end as not_final_reason,
    -- In every zone, the last day settles after the month is frozen.
    {{ start_of_day('months.settles_on', known_zone('months.time_zone')) }} as can_be_final_at,
    coalesce(month_remainders.unattributed_micros, 0) as month_unattributed_micros,
    months.days_in_month,
    months.days_read,
    months.days_final,
    months.days_differing,
    months.days_expired,
    months.frozen_at,
    months.synced_at,
    months.checked_at
from sums
inner join months on sums.date_month = months.date_month and sums.publisher_id = months.publisher_id
left join month_remainders
    on
        sums.date_month = month_remainders.date_month
        and sums.publisher_id = month_remainders.publisher_id
        and sums.currency_code = month_remainders.currency_code
{{ join_names('app', 'sums') }}
