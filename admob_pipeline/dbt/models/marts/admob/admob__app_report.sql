{{ store_by_day(['publisher_id', 'date_day', 'app_id']) }}

select
    sums.date_day,
    sums.publisher_id,
    {{ app_columns('sums') }},
    app_names.platform,
    sums.is_remainder,
    sums.currency_code,
    {{ revenue_columns('sums') }},
    {{ request_columns('sums') }},
    days.reporting_time_zone,
    sums.synced_at,
    days.checked_at,
    days.is_partial_day,
    sums.stream_name
from {{ aliasable(ref('int_admob__app_days')) }} as sums
inner join {{ aliasable(ref('admob__days')) }} as days on {{ same_day('sums', 'days') }}
{{ join_names('app', 'sums') }}
where days.is_revenue_source
