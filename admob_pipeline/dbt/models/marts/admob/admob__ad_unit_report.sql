{{ incremental_by_day(indexed=['publisher_id', 'date_day', 'app_id', 'ad_unit_id'], named=['app', 'ad_unit']) }}

with sums as (
    select
        day_version,
        date_day,
        publisher_id,
        currency_code,
        app_id,
        ad_unit_id,
        is_remainder,
        max(format) as format,
        -- Each line of a mediation group counts the requests that it was offered, but only one line can match each.
        case
            when count(*) = count(distinct coalesce(mediation_group_id, '')) then {{ total_or_null('ad_requests') }}
        end as ad_requests,
        {{ total_or_null('matched_requests') }} as matched_requests,
        {{ revenue_sums() }}
    from {{ ref('int_admob__placement_days') }}
    where {{ is_unbuilt_day() }}
    group by day_version, date_day, publisher_id, currency_code, app_id, ad_unit_id, is_remainder
)

select
    sums.date_day,
    sums.publisher_id,
    {{ app_columns('sums') }},
    {{ id_and_name('ad_unit', 'sums') }},
    sums.format,
    sums.is_remainder,
    sums.currency_code,
    {{ revenue_columns('sums') }},
    {{ request_columns('sums') }},
    sums.day_version
from sums
{{ join_names('app', 'sums') }}
{{ join_names('ad_unit', 'sums') }}
