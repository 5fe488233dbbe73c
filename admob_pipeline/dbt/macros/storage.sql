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

{# A post-hook. Without statistics Postgres takes a new table for a row or two. A tenth of its usual sample will do. #}
{% macro analyze_table() -%}
    {% if target.type == 'postgres' %}set local default_statistics_target = 10; analyze {{ this }}{% endif %}
{%- endmacro %}

{#
    A pre-hook. Postgres has no statistics for a CTE, and often guesses that one has a row or two. It then picks a
    nested loop or a merge join, whose time grows with the square of the days. So this leaves it only hash joins.
    Ruling out the others can inflate a plan's cost, which would start JIT compilation, so that is off too.
#}
{% macro join_by_hashing() -%}
    {% if target.type == 'postgres' -%}
        set local enable_nestloop = off; set local enable_mergejoin = off; set local jit = off
    {%- endif %}
{%- endmacro %}

{# A post-hook. dbt leaves its temporary table until the connection ends, and behind a pooler that may be never. #}
{% macro drop_temporary_tables() -%}
    {% if target.type == 'postgres' and model.config.materialized == 'incremental' -%}
        do $$
        declare leftover regclass;
        begin
            for leftover in
                select oid from pg_class
                where relnamespace = pg_my_temp_schema() and relkind = 'r' and relname ~ '__dbt_tmp'
            loop
                execute format('drop table %s', leftover);
            end loop;
        end $$
    {%- endif %}
{%- endmacro %}
