select
    app_days.*,  -- noqa: AM04
    days.reporting_time_zone,
    days.checked_at,
    days.is_partial_day
from {{ aliasable(ref('int_admob__app_days')) }} as app_days
inner join {{ aliasable(ref('admob__days')) }} as days on {{ same_day('app_days', 'days') }}
where days.is_revenue_source
