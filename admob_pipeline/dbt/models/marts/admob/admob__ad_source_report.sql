{{ incremental_by_day(indexed=['publisher_id', 'date_day', 'app_id'], named=['app', 'mediation_group', 'ad_source']) }}

with sums as (
    select
        day_version,
        date_day,
        publisher_id,
        currency_code,
        app_id,
        mediation_group_id,
        ad_source_id,
        is_remainder,
        {{ request_sums() }},
        {{ revenue_sums() }}
    from {{ ref('int_admob__placement_days') }}
    where {{ is_unbuilt_day() }}
    group by day_version, date_day, publisher_id, currency_code, app_id, mediation_group_id, ad_source_id, is_remainder
)

select
    sums.date_day,
    sums.publisher_id,
    {{ app_columns('sums') }},
    {{ id_and_name('mediation_group', 'sums') }},
    {{ id_and_name('ad_source', 'sums') }},
    sums.is_remainder,
    sums.currency_code,
    {{ revenue_columns('sums') }},
    {{ request_columns('sums') }},
    sums.day_version
from sums
{{ join_names('app', 'sums') }}
{{ join_names('mediation_group', 'sums') }}
{{ join_names('ad_source', 'sums') }}
