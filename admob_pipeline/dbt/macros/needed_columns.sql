{#
    Airbyte lets users untick a column. Most then become null in the marts, but without these the marts would be empty
    or wrong. docs/dbt-package.md lists them too.
#}
{% macro needed_columns(stream, table) %}
    {% set report = ['id', 'date', 'publisher_id', 'synced_at'] %}
    {#- The Connector Builder edition has neither of these. #}
    {% if 'day_row_number' in table.columns %}{% do report.append('day_row_count') %}{% endif %}
    {% set revenue = report + ['estimated_earnings_micros', 'currency_code', 'reporting_time_zone', 'app_id'] %}
    {{ return({
        'daily_totals': revenue,
        'mediation_reports': revenue + ['ad_source_id'],
        'network_reports': report + ['estimated_earnings_micros'],
        'network_ad_type_reports': report + ['estimated_earnings_micros'],
        'report_days': [
            'stream', 'publisher_id', 'date', 'checked_at', 'status', 'row_count', 'estimated_earnings_micros',
            'currency_code', 'total_earnings_micros'
        ],
        'apps': ['app_id', 'publisher_id', 'synced_at'],
        'ad_units': ['ad_unit_id', 'publisher_id', 'synced_at'],
        'mediation_groups': ['mediation_group_id', 'publisher_id', 'synced_at'],
    }.get(stream, report)) }}
{% endmacro %}

{% macro needed_google_ads_columns(stream) %}
    {{ return({
        'campaign': ['metrics_cost_micros', 'campaign_resource_name', 'campaign_app_campaign_setting_app_id'],
        'ad_group_ad_legacy': ['metrics_cost_micros'],
        'keyword_view': ['metrics_cost_micros'],
    }.get(stream, [])) }}
{% endmacro %}

{#
    Fails the model, and so skips every mart that rests on it, if a stream's table lacks a needed column.
    By default they are those of AdMob's stream of that name.
#}
{% macro require_columns(stream, table, needed=none) %}
    {% if not table or not is_writing() %}{{ return('') }}{% endif %}
    {% set needed = needed_columns(stream, table) if needed is none else needed %}
    {% set lacking = needed | reject('in', table.columns) | list %}
    {% if not lacking %}
        {#- Some destinations keep an unticked column, and leave it null from then on. #}
        {% set on_every_row = ['publisher_id', 'checked_at'] if stream == 'report_days' else [
            'publisher_id', 'synced_at', 'currency_code'
        ] %}
        {% set lacking = columns_with_nulls(table, needed | select('in', on_every_row) | list) %}
    {% endif %}
    {% if lacking %}
        {% do exceptions.raise_compiler_error(
            'The marts need ' ~ lacking | join(' and ') ~ ' on every row of ' ~ stream ~ ', so those that rest on it '
            ~ 'were left as they were. Select every column of that stream, then refresh it and remove its records.'
        ) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}

{% macro columns_with_nulls(table, names) %}
    {% if not names %}{{ return([]) }}{% endif %}
    {% set query %}
        select
        {% for name in names %}
            count(*) - count({{ adapter.quote(table.columns[name].name) }}) as {{ name }}{{ ',' if not loop.last }}
        {% endfor %}
        from {{ table.relation }}
    {% endset %}
    {% set found = [] %}
    {% for name, nulls in zip(names, run_query(query)[0]) if nulls %}{% do found.append(name) %}{% endfor %}
    {{ return(found) }}
{% endmacro %}
