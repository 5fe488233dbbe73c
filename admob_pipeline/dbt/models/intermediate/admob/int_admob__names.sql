with seen as (
    select
        {{ text_literal('app') }} as kind,
        publisher_id,
        app_id as id,
        app_name as display_name,
        platform,
        synced_at,
        -- In one sync, the list of apps outranks the name in any report.
        cast('9999-12-31' as date) as date_day
    from {{ ref('stg_admob__apps') }}
    {% for kind in ['app', 'ad_unit', 'mediation_group', 'ad_source', 'ad_source_instance'] %}
        union all
        select
            '{{ kind }}' as kind,
            publisher_id,
            {{ kind }}_id as id,
            {{ kind }}_name as display_name,
            platform,
            max(synced_at) as synced_at,
            max(date_day) as date_day
        from {{ ref('int_admob__app_days' if kind == 'app' else 'int_admob__placement_days') }}
        group by publisher_id, {{ kind }}_id, {{ kind }}_name, platform
    {% endfor %}
),

ranked as (
    select
        *,
        max(platform) over (partition by kind, publisher_id, id) as known_platform,
        row_number() over (
            partition by kind, publisher_id, id
            order by display_name is null asc, synced_at desc, date_day desc, display_name asc
        ) as recency
    from seen
    where id is not null
),

latest as (
    select
        kind,
        publisher_id,
        id,
        display_name,
        coalesce(display_name, id) as name_or_id,
        case when kind = 'app' then known_platform end as platform
    from ranked
    where recency = 1
),

counted as (
    select
        *,
        count(*) over (partition by kind, name_or_id) as with_name,
        count(*) over (partition by kind, name_or_id, platform) as with_platform,
        count(*) over (partition by kind, name_or_id, platform, publisher_id) as with_account,
        coalesce(platform || ', ', '') || publisher_id as platform_and_account
    from latest
)

select
    kind,
    publisher_id,
    id,
    display_name,
    platform,
    -- Namesake apps are told apart by platform, then by account, and by id only where nothing else differs.
    case
        when kind <> 'app' then null
        when with_name = 1 and name_or_id <> 'Unattributed' then name_or_id
        when with_platform = 1 and platform is not null then name_or_id || ' (' || platform || ')'
        when with_account = 1 then name_or_id || ' (' || platform_and_account || ')'
        else name_or_id || ' (' || platform_and_account || ', ' || id || ')'
    end as app_label
from counted
