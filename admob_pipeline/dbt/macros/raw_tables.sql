{#
    The tables beside a source's `anchor` table whose names start with `prefix`, whatever case their loader gave them:
    {stream: {relation, is_view, columns: {lower-case name: {name, type}}}}.
#}
{% macro raw_tables(anchor, prefix) %}
    {% set tables = {} %}
    {% set catalog = adapter.dispatch('admob_information_schema', 'admob')(anchor) %}
    {% set query %}
        select c.table_schema, c.table_name, t.table_type, c.column_name, c.data_type
        from {{ catalog }}.COLUMNS as c
        inner join {{ catalog }}.TABLES as t
            on c.table_catalog = t.table_catalog and c.table_schema = t.table_schema and c.table_name = t.table_name
        where lower(c.table_catalog) = lower({{ text_literal(anchor.database) }})
            and lower(c.table_schema) = lower({{ text_literal(anchor.schema) }})
        order by c.table_name
    {% endset %}
    {% for schema, name, kind, column, type in (run_query(query) if execute else []) %}
        {% if name.lower().startswith(prefix.lower()) %}
            {% set stream = name.lower()[prefix | length:] %}
            {% if stream not in tables %}
                {% set relation = anchor.incorporate(path={'schema': schema, 'identifier': name}) %}
                {% do tables.update({stream: {
                    'relation': relation.quote(schema=true, identifier=true), 'is_view': kind == 'VIEW', 'columns': {}
                }}) %}
            {% endif %}
            {% do tables[stream].columns.update({column.lower(): {'name': column, 'type': type.lower()}}) %}
        {% endif %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}

{% macro default__admob_information_schema(relation) -%}
    information_schema
{%- endmacro %}

{% macro bigquery__admob_information_schema(relation) -%}
    {{ relation.include(identifier=false).render() }}.INFORMATION_SCHEMA
{%- endmacro %}

{% macro snowflake__admob_information_schema(relation) -%}
    {{ relation.include(schema=false, identifier=false).render() }}.information_schema
{%- endmacro %}

{% macro is_writing() %}
    {{ return(execute and flags.WHICH not in ('compile', 'generate')) }}
{% endmacro %}

{# Stops a run that writes. Built from nothing, every mart would be emptied and every test would pass. #}
{% macro refuse_missing_tables(what, anchor, prefix, settings) %}
    {% if not is_writing() %}{{ return(none) }}{% endif %}
    {% do exceptions.raise_compiler_error(
        'No ' ~ what ~ ' table that this user can read is in ' ~ anchor.database ~ '.' ~ anchor.schema
        ~ (' with the prefix ' ~ prefix if prefix else '') ~ '. Nothing was replaced. Load the streams first, or check '
        ~ 'the vars ' ~ settings ~ '_raw_database, ' ~ settings ~ '_raw_schema and ' ~ settings ~ '_stream_prefix.'
    ) %}
{% endmacro %}

{# The connector's tables. `stream` is the one that the model is to depend on. #}
{% macro admob_tables(stream) %}
    {% set anchor, prefix = source('admob_streams', stream), var('admob_stream_prefix', '') %}
    {% set tables = raw_tables(anchor, prefix) %}
    {% set ours = [] %}
    {% for name in [
        'accounts', 'apps', 'ad_units', 'ad_sources', 'adapters', 'mediation_groups', 'ad_unit_mappings',
        'report_days', 'daily_totals', 'mediation_reports', 'network_reports', 'network_ad_type_reports',
        'campaign_reports'
    ] if name in tables %}
        {#- Other sources have streams of some of these names. #}
        {% if 'publisher_id' in tables[name].columns or 'estimated_earnings_micros' in tables[name].columns %}
            {% do ours.append(name) %}
        {% endif %}
    {% endfor %}
    {% if not ours %}{% do refuse_missing_tables('AdMob', anchor, prefix, 'admob') %}{% endif %}
    {{ return(tables) }}
{% endmacro %}

{# One of them, or none. #}
{% macro admob_table(stream) %}
    {{ return(admob_tables(stream).get(stream)) }}
{% endmacro %}

{#
    A select of `columns`, a dict of name to kind (see sql_type), from one of raw_tables.
    An absent table gives no rows and an absent column gives nulls. The kind `json` gives JSON as text.
#}
{% macro select_or_empty(table, columns) -%}
    {%- set without_zone = ['datetime'] if target.type == 'bigquery' else [
        'timestamp', 'timestamp without time zone', 'timestamp_ntz'
    ] -%}
    select
    {%- for name, kind in columns.items() %}
        {%- set stored = table.columns.get(name) if table else none %}
        {% if not stored -%}
            {{ as_type('null', 'text' if kind == 'json' else kind) }}
        {%- elif kind == 'json' -%}
            {{ json_as_text(adapter.quote(stored.name), stored.type) }}
        {%- elif kind == 'instant' and stored.type in without_zone -%}
            {#- PyAirbyte and Singer targets store UTC without saying so. -#}
            {{ instant_at(adapter.quote(stored.name), "'UTC'") }}
        {%- else -%}
            {{ as_type(adapter.quote(stored.name), kind) }}
        {%- endif %} as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
    {% if table %}from {{ table.relation }}{% else %}limit 0{% endif %}
{%- endmacro %}
