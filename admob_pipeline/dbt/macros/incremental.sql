{#
    Incremental models hold mediation_reports day by day, each row marked with the `day_version` that it was built
    from. A pre-hook deletes the versions that staging no longer has, and the model appends those that it lacks.
    No clock or earlier run is trusted, so a run gives what a full rebuild would, whatever happened before it.
#}

{# Configures such a model. `named` are the kinds of thing whose names it holds. #}
{% macro incremental_by_day(indexed=[], named=[]) -%}
    {%- set renames = [] -%}
    {%- for kind in named %}{% do renames.append("{{ admob.update_names('" ~ kind ~ "') }}") %}{% endfor -%}
    {{ config(materialized='incremental', pre_hook="{{ admob.delete_outdated_days() }}", post_hook=renames) }}
    {{- store_by_day(indexed) }}
{%- endmacro %}

{% macro delete_outdated_days() -%}
    {% if is_incremental() -%}
    delete from {{ this }} where {{ is_day_only_in(built_days(), staged_days(), 'date_day', 'day_version') }}
    {%- endif %}
{%- endmacro %}

{# A condition on two columns: true for the days that this model lacks. #}
{% macro is_unbuilt_day(day='date_day', version='day_version') -%}
    {#- Outside the `if`, so that dbt sees the reference when it parses the project. -#}
    {%- set staged = staged_days() -%}
    {{ is_day_only_in(staged, built_days(), day, version) if is_incremental() else 'true' }}
{%- endmacro %}

{% macro staged_days() -%}
    select date_day, day_version from {{ ref('stg_admob__days') }}
    where stream_name = 'mediation_reports' and row_count > 0
{%- endmacro %}

{% macro built_days() -%}
    select distinct date_day, day_version from {{ this }}
{%- endmacro %}

{# A condition on the columns `day` and `version`: true for the days that the query `one` gives and `other` doesn't. #}
{% macro is_day_only_in(one, other, day, version) -%}
    {%- set dates = listed_dates(
        'select distinct date_day from (' ~ one ~ ' ' ~ dbt.except() ~ ' ' ~ other ~ ') as differing'
    ) -%}
    {%- if dates -%}
        ({{ day }} in ({{ dates }}) and {{ version }} in (
            select day_version from ({{ one }}) as one where date_day in ({{ dates }})
            {{ dbt.except() }}
            select day_version from ({{ other }}) as other where date_day in ({{ dates }})
        ))
    {%- else %}false{% endif -%}
{%- endmacro %}

{% macro unbuilt_mediation_rows() -%}
    {{ current_revenue_rows('mediation_reports', is_unbuilt_day('sent.date_day', 'reads.day_version')) }}
{%- endmacro %}

{# The dates that a query gives, as a list of literals: only those let every database skip the other days. #}
{% macro listed_dates(query) -%}
    {%- for row in run_query(query) %}date '{{ row[0] }}'{{ ', ' if not loop.last }}{% endfor -%}
{%- endmacro %}

{# A post-hook that gives the days that weren't rebuilt the latest name of an app, ad unit or the like. #}
{% macro update_names(kind) -%}
    {% if is_incremental() -%}
    update {{ this }} as built
    set {{ kind }}_name = latest.display_name{{ ', app_label = latest.app_label' if kind == 'app' }}
    from {{ aliasable(ref('int_admob__names')) }} as latest
    where latest.kind = '{{ kind }}'
        and latest.publisher_id = built.publisher_id
        and latest.id = built.{{ kind }}_id
        and (
            latest.display_name is distinct from built.{{ kind }}_name
            {{ 'or latest.app_label is distinct from built.app_label' if kind == 'app' }}
        )
    {%- endif %}
{%- endmacro %}

{# One hash of values of any type. #}
{% macro hash_of(values) -%}
    {%- set joined -%}
        {%- for value in values -%}
            coalesce(cast({{ value }} as {{ dbt.type_string() }}), ''){{ " || '|' || " if not loop.last }}
        {%- endfor -%}
    {%- endset -%}
    {{ dbt.hash(joined) }}
{%- endmacro %}
