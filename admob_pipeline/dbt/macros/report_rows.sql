{# The tables of all report streams. Users name their custom reports, so those are found by their columns. #}
{% macro report_tables() %}
    {% for stream in ['daily_totals', 'network_reports', 'network_ad_type_reports', 'campaign_reports'] %}
        {% do source('admob_streams', stream) %}
    {% endfor %}
    {% set found = admob_tables('mediation_reports') %}
    {% set tables = {'mediation_reports': found.get('mediation_reports'), 'daily_totals': found.get('daily_totals')} %}
    {% for stream, table in found.items() %}
        {% set is_report = 'validation_error' in table.columns or 'day_row_count' in table.columns %}
        {% if is_report and 'publisher_id' in table.columns and not table.is_view %}
            {% do tables.update({stream: table}) %}
        {% endif %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}

{% macro count_columns() %}
    {{ return(['impressions', 'clicks', 'ad_requests', 'matched_requests']) }}
{% endmacro %}

{#
    Every record in a report's table, from every sync, with `columns` besides those that say what it is.
    A stray is a row whose date was rejected. It belongs to no day.
#}
{% macro report_records(table, columns) -%}
    {%- set stored = table.columns if table else {} -%}
    {%- set marks = ['_ab_cdc_deleted_at', '_sdc_deleted_at'] | select('in', stored) | list -%}
    {%- set wanted = dict(columns, id='text', publisher_id='text', synced_at='instant', day_row_number='integer') -%}
    select
        date as date_day,
        {{ wanted | join(', ') }},
        {% if marks -%}
            {{ marks | join(' is not null or ') }} is not null
        {%- elif 'dimension_key' in stored and 'reporting_time_zone' in stored -%}
            {#- A Singer target without add_record_metadata drops the mark. -#}
            dimension_key is null and reporting_time_zone is null
        {%- else %}false{% endif %} as is_tombstone,
        {#- Release 0.1.0 wrote neither places nor dimension_key, and marked a stray only by its error. #}
        date is null or (
            validation_error is not null
            and day_row_number is null
            and ({{ 'dimension_key is not null or' if 'day_row_number' in stored }} validation_error like 'DATE%')
        ) as is_stray,
        {#- A table whose schema wasn't refreshed lacks the mark. A remainder is then the last row, and has no app. #}
        coalesce(
            is_remainder,
            {% if 'app_id' in stored -%}
                app_id is null and day_row_count is not null and validation_error is null
            {%- else %}false{% endif %}
        ) as is_remainder
    from (
        {{ select_or_empty(table, dict(
            wanted, date='date', validation_error='text', dimension_key='text', reporting_time_zone='text',
            is_remainder='boolean', app_id='text', day_row_count='integer', **dict.fromkeys(marks, 'text')
        )) }}
    ) as typed
{%- endmacro %}

{#
    The current rows of a stream on the days that meet `condition`, with `columns` and `day_version`.
    Only a day that was cut short or delivered twice can repeat an id, so the others skip the costly sort.
    A macro and not a model: a view would keep Airbyte from replacing the raw table on Postgres.
#}
{% macro current_rows(stream, table, columns, condition='true', only_repeats=false) -%}
    {%- set names = ['date_day', 'publisher_id', 'synced_at', 'id', 'is_remainder'] + columns | list -%}
    {%- set records -%}
        reads.day_version,
        {%- for name in names %}
            {% if name in count_columns() -%}
                case when reads.{{ name }} is not null then coalesce(sent.{{ name }}, 0) end as {{ name }},
            {%- else %}sent.{{ name }},{% endif %}
        {%- endfor %}
        sent.is_tombstone
        from ({{ report_records(table, columns) }}) as sent
        inner join {{ aliasable(ref('stg_admob__reads')) }} as reads
            on sent.publisher_id = reads.publisher_id
            and sent.date_day = reads.date_day
            and sent.synced_at = reads.synced_at
        where reads.stream_name = {{ text_literal(stream) }} and reads.is_current and not sent.is_stray
            and {{ condition }}
    {%- endset -%}
    {%- set repeats = dates_with_repeated_ids(stream) -%}
    select day_version, {{ names | join(', ') }}
    from (
        {% if not only_repeats -%}
        select 1 as recency, {{ records }} and not reads.has_repeated_ids
        {{ 'union all' if repeats }}
        {%- endif %}
        {% if repeats -%}
        select
            row_number() over (partition by reads.day_version, sent.id order by sent.synced_at desc) as recency,
            {{ records }} and reads.has_repeated_ids and sent.date_day in ({{ repeats }})
        {%- endif %}
    ) as ranked
    where recency = 1 and not is_tombstone
{%- endmacro %}

{% macro dates_with_repeated_ids(stream) -%}
    {%- set reads = ref('stg_admob__reads') -%}
    {%- if execute and load_relation(reads) is not none -%}
        {{ listed_dates(
            'select distinct date_day from ' ~ reads
            ~ ' where has_repeated_ids and stream_name = ' ~ text_literal(stream)
        ) }}
    {%- endif -%}
{%- endmacro %}

{# The current rows of daily_totals or mediation_reports, with every column that the marts use. #}
{% macro current_revenue_rows(stream, condition='true') -%}
    {%- set columns = dict.fromkeys(['currency_code', 'app_id', 'app_name'], 'text') -%}
    {%- if stream == 'mediation_reports' -%}
        {%- do columns.update(dict.fromkeys([
            'ad_unit_id', 'ad_unit_name', 'ad_source_id', 'ad_source_name', 'ad_source_instance_id',
            'ad_source_instance_name', 'mediation_group_id', 'mediation_group_name', 'country', 'platform', 'format'
        ], 'text')) -%}
    {%- endif -%}
    {%- do columns.update(dict.fromkeys(['estimated_earnings_micros'] + count_columns(), 'integer')) -%}
    {{ current_rows(stream, admob_table(stream), columns, condition) }}
{%- endmacro %}

{# A join condition: the same stream, account and day. #}
{% macro same_day(one, other) -%}
    {%- for column in ['stream_name', 'publisher_id', 'date_day'] -%}
        {{ one }}.{{ column }} = {{ other }}.{{ column }}{{ ' and ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}
