{%- set kinds = ['app', 'mediation_group', 'ad_source', 'ad_source_instance'] -%}
{%- set waterfall = 'day_version, date_day, publisher_id, currency_code, app_id, mediation_group_id' -%}

{{ incremental_by_day(indexed=['publisher_id', 'date_day', 'app_id'], named=kinds) }}

with line_sums as (
    select
        {{ waterfall }},
        ad_source_id,
        ad_source_instance_id,
        is_remainder,
        {{ request_sums() }},
        {{ revenue_sums() }}
    from {{ ref('int_admob__placement_days') }}
    where {{ is_unbuilt_day() }}
    group by {{ waterfall }}, ad_source_id, ad_source_instance_id, is_remainder
),

sums as (
    select
        *,
        sum(estimated_earnings_micros) over (partition by {{ waterfall }}) as group_micros
    from line_sums
)

select
    sums.date_day,
    sums.publisher_id,
    {{ app_columns('sums') }},
    {{ id_and_name('mediation_group', 'sums') }},
    {{ id_and_name('ad_source', 'sums') }},
    {{ id_and_name('ad_source_instance', 'sums') }},
    sums.is_remainder,
    sums.currency_code,
    {{ revenue_columns('sums') }},
    {{ request_columns('sums') }},
    {{ safe_ratio('sums.estimated_earnings_micros', 'sums.ad_requests * 1000') }} as request_rpm,
    {{ safe_ratio('sums.estimated_earnings_micros', 'sums.group_micros') }} as group_earnings_share,
    sums.day_version
from sums
{% for kind in kinds %}
    {{ join_names(kind, 'sums') }}
{% endfor %}
