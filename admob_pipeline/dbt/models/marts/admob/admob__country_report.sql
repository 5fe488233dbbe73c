{{ incremental_by_day(indexed=['publisher_id', 'date_day', 'app_id'], named=['app']) }}

with sums as (
    select
        day_version,
        date_day,
        publisher_id,
        currency_code,
        app_id,
        country,
        is_remainder,
        {{ revenue_sums() }}
    from {{ ref('admob__detail') }}
    where {{ is_unbuilt_day() }}
    group by day_version, date_day, publisher_id, currency_code, app_id, country, is_remainder
)

select
    sums.date_day,
    sums.publisher_id,
    {{ app_columns('sums') }},
    sums.country,
    sums.is_remainder,
    sums.currency_code,
    {{ revenue_columns('sums') }},
    sums.day_version
from sums
{{ join_names('app', 'sums') }}
