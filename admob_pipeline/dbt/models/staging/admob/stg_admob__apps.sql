{%- set table = admob_table('apps') -%}
{{ require_columns('apps', table) }}

with listed as (
    {{ select_or_empty(table, {
        'app_id': 'text', 'publisher_id': 'text', 'display_name': 'text', 'platform': 'text',
        'app_store_id': 'text', 'synced_at': 'instant'
    }) }}
),

ranked as (
    select
        *,
        row_number() over (partition by publisher_id, app_id order by synced_at desc) as recency
    from listed
)

select
    publisher_id,
    app_id,
    display_name as app_name,
    -- Spelled as in reports.
    case platform when 'ANDROID' then 'Android' when 'IOS' then 'iOS' else platform end as platform,
    app_store_id,
    synced_at
from ranked
where recency = 1
