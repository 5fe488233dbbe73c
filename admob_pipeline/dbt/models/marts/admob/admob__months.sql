with days as (
    select
        *,
        {{ month_of('date_day') }} as date_month
    from {{ ref('admob__days') }}
    where is_revenue_source
),

accounts as (
    select
        publisher_id,
        max(reporting_time_zone) as reporting_time_zone,
        max(checked_at) as checked_at,
        max(read_at) as read_at
    from days
    group by publisher_id
),

calendar as (
    select distinct
        date_month,
        {{ frozen_at('date_month') }} as frozen_at,
        {{ settles_on(add_days(next_month('date_month'), -1)) }} as settles_on,
        {{ days_in_month('date_month') }} as days_in_month
    from days
),

-- An account has a row for a month that only the others have, since it keeps their total from being final.
counted as (
    select
        calendar.date_month,
        calendar.frozen_at,
        calendar.settles_on,
        calendar.days_in_month,
        accounts.publisher_id,
        accounts.reporting_time_zone,
        max(days.synced_at) as synced_at,
        max(days.checked_at) as checked_at,
        min(days.checked_at) as first_checked_at,
        coalesce(max(days.checked_at), case when count(days.date_day) = 0 then max(accounts.checked_at) end)
            as last_checked_at,
        coalesce(max(days.read_at), max(accounts.read_at)) as last_read_at,
        coalesce({{ day_of_month('max(days.date_day)') }}, 0) as days_so_far,
        count(case when days.is_complete or days.standing = 'expired' then 1 end) as days_read,
        count(case when days.is_final then 1 end) as days_final,
        count(case when days.receipt_status = 'differs' then 1 end) as days_differing,
        count(case when days.standing = 'expired' then 1 end) as days_expired,
        count(case when days.standing = 'unconfirmed' then 1 end) as days_unconfirmed
    from calendar
    cross join accounts
    left join days on calendar.date_month = days.date_month and accounts.publisher_id = days.publisher_id
    group by
        calendar.date_month, calendar.frozen_at, calendar.settles_on, calendar.days_in_month,
        accounts.publisher_id, accounts.reporting_time_zone
)

select
    date_month,
    publisher_id,
    days_final = days_in_month as is_final,
    case
        when days_final = days_in_month then null
        when last_checked_at is null then 'no_receipts'
        when last_checked_at < frozen_at then 'month_open'
        when days_read < days_in_month then 'days_missing'
        when days_unconfirmed > 0 then 'no_receipts'
        when first_checked_at < frozen_at then 'read_before_freeze'
        else 'days_young'
    end as not_final_reason,
    -- In every zone, the last day settles after the month is frozen.
    {{ start_of_day('settles_on', known_zone("coalesce(reporting_time_zone, 'UTC')")) }} as can_be_final_at,
    frozen_at,
    days_in_month,
    days_read,
    case when last_read_at < frozen_at then days_so_far else days_in_month end - days_read as days_missing,
    days_final,
    days_differing,
    days_expired,
    reporting_time_zone,
    synced_at,
    checked_at
from counted
