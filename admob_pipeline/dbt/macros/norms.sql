{# Parts of admob__norms. #}

{#
    Each account's finished days, from the first that has rows. Accounts and apps are measured by the stream that gives
    their revenue, and ad sources by the detail. `day_version` changes whenever a day's figures may have.
#}
{% macro finished_days() -%}
    {%- set has_detail = 'coalesce(detail.is_finished, false)' -%}
    select
        revenue.publisher_id,
        revenue.date_day,
        revenue.currency_code,
        revenue.unattributed_micros,
        {{ has_detail }} and detail.currency_code = revenue.currency_code as has_detail,
        detail.unattributed_micros as detail_unattributed_micros,
        {{ hash_of([
            'revenue.day_version', 'revenue.currency_code', 'detail.day_version', 'detail.currency_code', has_detail
        ]) }} as day_version
    from ({{ days_of('is_revenue_source') }}) as revenue
    left join ({{ days_of("stream_name = 'mediation_reports'") }}) as detail
        on revenue.publisher_id = detail.publisher_id and revenue.date_day = detail.date_day
    where revenue.is_finished and revenue.currency_code is not null
{%- endmacro %}

{% macro days_of(condition) -%}
    select
        publisher_id,
        date_day,
        currency_code,
        unattributed_micros,
        day_version,
        is_finished
        and date_day >= min(case when row_count > 0 then date_day end) over (partition by publisher_id) as is_finished
    from {{ ref('admob__days') }}
    where {{ condition }}
{%- endmacro %}

{#
    The first day whose norms must be built again, as a literal. A norm rests on earlier days alone, so all before the
    first day that is new, changed or gone can stay.
#}
{% macro first_outdated_norm() -%}
    {%- set current = finished_days() -%}
    {%- if not is_incremental() %}{{ return("date '1900-01-01'") }}{% endif -%}
    {%- set query -%}
        select min(coalesce(built.date_day, finished.date_day))
        from (select publisher_id, date_day, day_version from {{ this }} where level = 'account') as built
        full outer join ({{ current }}) as finished
            on built.publisher_id = finished.publisher_id and built.date_day = finished.date_day
        where built.day_version is distinct from finished.day_version
    {%- endset -%}
    date '{{ run_query(query)[0][0] or '2999-01-01' }}'
{%- endmacro %}

{% macro delete_outdated_norms() -%}
    {% if is_incremental() %}delete from {{ this }} where date_day >= {{ first_outdated_norm() }}{% endif %}
{%- endmacro %}

{#
    Aggregates. A group holds a day's own row and one for each of its `weeks` earlier weeks, which are
    marked `is_earlier`. A week in which an app or an ad source has no row counts as zero.
    With `over`, they are window functions.
#}

{% macro earlier_lowest(measure, over='') -%}
    case
        when count(case when is_earlier then 1 end) {{ over }} < weeks then 0
        else min(case when is_earlier then {{ measure }} end) {{ over }}
    end
{%- endmacro %}

{% macro earlier_highest(measure, over='') -%}
    case when weeks > 0 then coalesce(max(case when is_earlier then {{ measure }} end) {{ over }}, 0) end
{%- endmacro %}

{# Rounded down. The median of three or four values is the mean of those between the lowest and the highest. #}
{% macro earlier_median(measure, over='') -%}
    {%- set middle -%}
        coalesce(sum(case when is_earlier then {{ measure }} end) {{ over }}, 0)
        - case when weeks >= 3 then {{ earlier_lowest(measure, over) }} + {{ earlier_highest(measure, over) }} else 0 end
    {%- endset -%}
    {%- set how_many = 'case when weeks >= 3 then weeks - 2 else weeks end' -%}
    {{ as_type('floor(' ~ safe_ratio(middle, how_many) ~ ')', 'integer') }}
{%- endmacro %}
