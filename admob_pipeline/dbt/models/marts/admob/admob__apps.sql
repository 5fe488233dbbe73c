with reported as (
    select distinct
        publisher_id,
        app_id
    from {{ ref('int_admob__app_days') }}
)

select
    app_names.publisher_id,
    app_names.id as app_id,
    app_names.display_name as app_name,
    app_names.app_label,
    app_names.platform,
    listed.app_store_id,
    reported.app_id is not null as has_rows
from {{ aliasable(ref('int_admob__names')) }} as app_names
left join {{ aliasable(ref('stg_admob__apps')) }} as listed
    on app_names.publisher_id = listed.publisher_id and app_names.id = listed.app_id
left join reported on app_names.publisher_id = reported.publisher_id and app_names.id = reported.app_id
where app_names.kind = 'app'
