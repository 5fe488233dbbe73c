{# A list stream as each account's last sync sent it, so without what has since been deleted in AdMob. #}
{% macro latest_list(stream, key, columns) -%}
    {%- set wanted = dict(columns, publisher_id='text', synced_at='instant', **{key: 'text'}) -%}
    {%- set table = admob_table(stream) -%}
    {{ require_columns(stream, table) }}
    select {{ wanted | join(', ') }}
    from (
        select
            *,
            max(synced_at) over (partition by publisher_id) as last_synced_at,
            row_number() over (partition by publisher_id, {{ key }} order by synced_at desc) as recency
        from ({{ select_or_empty(table, wanted) }}) as listed
    ) as ranked
    where recency = 1 and synced_at = last_synced_at
{%- endmacro %}

{#
    Each account's period for judging its waterfall: its last settled days that have detail.
    Young days are left out, because third parties report their earnings later than AdMob counts their requests.
#}
{% macro waterfall_periods() -%}
    select
        publisher_id,
        greatest(min(date_day), {{ add_days('max(date_day)', 1 - var('admob_waterfall_days', 28) | int) }})
            as first_day,
        max(date_day) as last_day
    from {{ ref('admob__days') }}
    where stream_name = 'mediation_reports' and is_settled and row_count > 0
    group by publisher_id
{%- endmacro %}
