{# Configures a model that has `date_day`: partitions on BigQuery, and an index on each of `indexed` on Postgres. #}
{% macro store_by_day(indexed) -%}
    {%- if target.type == 'bigquery' -%}
        {{ config(partition_by={'field': 'date_day', 'data_type': 'date'}) }}
    {%- endif -%}
    {{ index_on(indexed) }}
{%- endmacro %}

{% macro index_on(columns) -%}
    {%- if target.type == 'postgres' -%}
        {%- set indexes = [] -%}
        {%- for column in columns %}{% do indexes.append({'columns': [column]}) %}{% endfor -%}
        {{ config(indexes=indexes) }}
    {%- endif -%}
{%- endmacro %}

{#
    A post-hook. Without statistics Postgres takes a new table for a row or two, and joins it by nested loops.
    A tenth of its usual sample is enough to prevent that.
#}
{% macro analyze_table() -%}
    {% if target.type == 'postgres' %}set local default_statistics_target = 10; analyze {{ this }}{% endif %}
{%- endmacro %}
