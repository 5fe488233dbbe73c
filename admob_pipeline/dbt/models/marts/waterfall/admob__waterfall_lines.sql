{%- set kinds = ['mediation_group', 'ad_source', 'ad_source_instance'] -%}
{%- set same_group = 'partition by publisher_id, currency_code, mediation_group_id' -%}
{%- set admob_network = "'5450213213286189855'" -%}

with periods as (
    {{ waterfall_periods() }}
),

line_sums as (
    select
        periods.publisher_id,
        periods.first_day,
        periods.last_day,
        line_days.currency_code,
        line_days.mediation_group_id,
        line_days.ad_source_id,
        line_days.ad_source_instance_id,
        max(case when line_days.ad_requests > 0 then line_days.date_day end) as last_request_day,
        {{ request_sums() }},
        {{ revenue_sums() }}
    from {{ aliasable(ref('admob__ad_source_instance_report')) }} as line_days
    inner join periods on line_days.publisher_id = periods.publisher_id
    where line_days.date_day between periods.first_day and periods.last_day
    group by
        periods.publisher_id, periods.first_day, periods.last_day, line_days.currency_code,
        line_days.mediation_group_id, line_days.ad_source_id, line_days.ad_source_instance_id
),

group_sums as (
    select
        *,
        sum(estimated_earnings_micros) over ({{ same_group }}) as group_micros,
        sum(ad_requests) over ({{ same_group }}) as group_requests
    from line_sums
),

sums as (
    select
        *,
        {{ safe_ratio('estimated_earnings_micros', 'group_micros') }} as group_earnings_share,
        {{ safe_ratio('estimated_earnings_micros', 'ad_requests * 1000') }} as request_rpm,
        {{ safe_ratio('group_micros', 'group_requests * 1000') }} as group_request_rpm
    from group_sums
)

select
    sums.publisher_id,
    sums.first_day,
    sums.last_day,
    {% for kind in kinds %}
        sums.{{ kind }}_id,
        {{ kind }}_names.display_name as {{ kind }}_name,
    {% endfor %}
    case
        when sums.ad_source_id is null then 'unattributed'
        when listed.line_type is not null then listed.line_type
        -- Google marks the ad sources that bid in their names. Its own network bids unless it is told not to.
        when sums.ad_source_id = {{ admob_network }} or lower(ad_source_names.display_name) like '%bidding%'
            then 'bidding'
        else 'waterfall'
    end as line_type,
    listed.floor_usd_micros,
    listed.experiment_variant,
    sums.currency_code,
    {{ revenue_columns('sums') }},
    {{ request_columns('sums') }},
    sums.request_rpm,
    sums.group_request_rpm,
    sums.group_earnings_share,
    sums.last_request_day,
    coalesce(
        sums.ad_requests >= {{ var('admob_waterfall_min_requests', 1000) }}
        and (
            sums.estimated_earnings_micros = 0
            or (sums.group_earnings_share < 0.01 and sums.request_rpm < 0.1 * sums.group_request_rpm)
        )
        -- A line that has been switched off costs nothing any more.
        and sums.last_request_day > {{ add_days('sums.last_day', -7) }}
        and coalesce(listed.state, 'ENABLED') = 'ENABLED'
        and coalesce(listed.mediation_group_state, 'ENABLED') = 'ENABLED',
        false
    ) as is_weak
from sums
left join {{ aliasable(ref('admob__mediation_lines')) }} as listed
    on
        sums.mediation_group_id = listed.mediation_group_id
        and sums.ad_source_instance_id = listed.ad_source_instance_id
{% for kind in kinds %}
    {{ join_names(kind, 'sums') }}
{% endfor %}
