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
    sums.reporting_time_zone,
    sums.synced_at,
    sums.checked_at,
    sums.is_partial_day,
    sums.stream_name
from {{ aliasable(ref('int_admob__app_revenue')) }} as sums
{{ join_names('app', 'sums') }}
