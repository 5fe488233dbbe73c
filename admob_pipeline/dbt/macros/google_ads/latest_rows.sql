{# Run alone, the project always has the Google Ads models. A host project gets them by naming their schema. #}
{% macro google_ads_model() -%}
    {{ config(enabled=project_name == 'admob' or var('google_ads_raw_schema', none) is not none) }}
{%- endmacro %}

{# One of raw_tables, or none. A schema that the user named must hold some stream of the source. #}
{% macro google_ads_table(stream) %}
    {% set anchor, prefix = source('google_ads_streams', stream), var('google_ads_stream_prefix', '') %}
    {% set tables = raw_tables(anchor, prefix) %}
    {% set ours = [] %}
    {% for name in ['campaign', 'ad_group_ad_legacy', 'keyword_view'] if name in tables %}
        {% if 'segments_date' in tables[name].columns %}{% do ours.append(name) %}{% endif %}
    {% endfor %}
    {% set is_named = prefix or var('google_ads_raw_schema', none) or var('google_ads_raw_database', none) %}
    {% if execute and is_named and not ours %}
        {% do refuse_missing_tables('Google Ads', anchor, prefix, 'google_ads') %}
    {% endif %}
    {{ return(tables.get(stream)) }}
{% endmacro %}

{#
    `columns` of the row that was read last for each `key` of a Google Ads stream, and when, as `extracted_at`.
    Airbyte's Append mode keeps every read of a key. `tiebreak` orders rows that were read at the same instant.
    With `customer`, an expression, only the last read of each customer's day counts.
#}
{% macro latest_google_ads_rows(stream, key, columns, tiebreak='segments_date desc', customer=none) -%}
    {%- set table = google_ads_table(stream) -%}
    {%- set typed = select_or_empty(table, dict(columns, _airbyte_extracted_at='instant', _airbyte_meta='json')) -%}
    {{ require_columns(stream, table, needed_google_ads_columns(stream)) }}
    select
        {%- for name in columns %}
            {#- A metric that Google leaves out is zero, and one that is unticked is null. #}
            {{ 'coalesce(' ~ name ~ ', 0) as' if name.startswith('metrics_') and table and name in table.columns }}
            {{ name }},
        {%- endfor %}
        _airbyte_extracted_at as extracted_at
    from (
        select
            *,
            row_number() over (
                partition by {{ key | join(', ') }} order by _airbyte_extracted_at desc, {{ tiebreak }}
            ) as recency
        from ({{ last_read_of_each_day(typed, customer) if customer else typed }}) as typed
    ) as ranked
    where recency = 1
{%- endmacro %}

{#
    Google may send a day's cost again under other keys, such as another network, so the old keys must go.
    Airbyte marks each row with its sync. Where nothing does, a read is the half hour up to the day's last row:
    one request brings all of a customer's day.
#}
{% macro last_read_of_each_day(records, customer) -%}
    {%- set latest_first -%}
        over (
            partition by {{ customer }}, segments_date order by _airbyte_extracted_at desc
            rows between unbounded preceding and unbounded following
        )
    {%- endset -%}
    select *
    from (
        select
            *,
            first_value(sync_id) {{ latest_first }} as last_sync_id,
            first_value(read_at) {{ latest_first }} as last_read_at
        from (
            select
                *,
                {{ json_field('_airbyte_meta', 'sync_id') }} as sync_id,
                {{ local_time('_airbyte_extracted_at', "'UTC'") }} as read_at
            from ({{ records }}) as sent
        ) as stamped
    ) as compared
    where coalesce(sync_id = last_sync_id, read_at >= {{ dbt.dateadd('minute', -30, 'last_read_at') | trim }}, true)
{%- endmacro %}
