{# A from-clause item: one row for each entry in the text of a JSON object. Read its value with json_entry_text. #}
{% macro json_entries(text) -%}
    {{ adapter.dispatch('admob_json_entries', 'admob')(text) }}
{%- endmacro %}

{% macro default__admob_json_entries(text) -%}
    jsonb_each(nullif(cast({{ text }} as jsonb), 'null')) as entry
{%- endmacro %}

{% macro duckdb__admob_json_entries(text) -%}
    unnest(json_extract({{ text }}, '$.*')) as entry (value)
{%- endmacro %}

{% macro bigquery__admob_json_entries(text) -%}
    unnest(json_keys(parse_json({{ text }}), 1)) as entry_key
{%- endmacro %}

{% macro snowflake__admob_json_entries(text) -%}
    lateral flatten(input => try_parse_json({{ text }})) as entry
{%- endmacro %}

{# The value of the entry that json_entries(text) is at, as JSON text. #}
{% macro json_entry_text(text) -%}
    {%- if target.type == 'bigquery' -%}
        to_json_string(parse_json({{ text }})[entry_key])
    {%- else -%}
        {{ json_as_text('entry.value', 'json') }}
    {%- endif -%}
{%- endmacro %}
