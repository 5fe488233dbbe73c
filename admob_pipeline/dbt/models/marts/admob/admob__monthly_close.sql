{{ index_on(['publisher_id', 'date_month', 'app_id']) }}

with app_days as (
    select
        *,
        {{ month_of('date_day') }} as date_month
    from {{ ref('admob__app_report') }}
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

-- The two streams hold the same revenue, so a day's unattributed part is the remainder that is further from zero.
day_remainders as (
    select
        {{ month_of('date_day') }} as date_month,
        publisher_id,
        currency_code,
        case
            when max(unattributed_micros) >= -min(unattributed_micros) then max(unattributed_micros)
            else min(unattributed_micros)
        end as unattributed_micros
    from {{ ref('admob__days') }}
    where stream_name in ('daily_totals', 'mediation_reports') and unattributed_micros <> 0
    group by date_day, publisher_id, currency_code
),

month_remainders as (
    select
        date_month,
        publisher_id,
        currency_code,
        {{ total('unattributed_micros') }} as unattributed_micros
    from day_remainders
    group by date_month, publisher_id, currency_code
)

select
    sums.date_month,
    sums.publisher_id,
    {{ app_columns('sums') }},
    app_names.platform,
    sums.is_remainder,
    sums.currency_code,
    {{ revenue_columns('sums') }},
    months.is_final,
    months.not_final_reason,
    months.can_be_final_at,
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
inner join {{ aliasable(ref('admob__months')) }} as months
    on sums.date_month = months.date_month and sums.publisher_id = months.publisher_id
left join month_remainders
    on
        sums.date_month = month_remainders.date_month
        and sums.publisher_id = month_remainders.publisher_id
        and sums.currency_code = month_remainders.currency_code
{{ join_names('app', 'sums') }}
