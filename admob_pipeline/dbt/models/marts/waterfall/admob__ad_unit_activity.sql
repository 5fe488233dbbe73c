with units as (
    {{ latest_list('ad_units', 'ad_unit_id', {'app_id': 'text', 'display_name': 'text', 'ad_format': 'text'}) }}
),

periods as (
    {{ waterfall_periods() }}
),

-- Young days count here, so that an ad unit that was launched yesterday isn't idle.
requested as (
    select
        placements.publisher_id,
        placements.ad_unit_id,
        max(placements.date_day) as last_request_day
    from {{ aliasable(ref('int_admob__placement_days')) }} as placements
    inner join periods on placements.publisher_id = periods.publisher_id
    where placements.date_day >= periods.first_day and (placements.ad_requests > 0 or placements.impressions > 0)
    group by placements.publisher_id, placements.ad_unit_id
),

-- An account whose detail names no ad unit at all says nothing about any of them.
accounts_with_detail as (
    select distinct publisher_id
    from requested
    where ad_unit_id is not null
)

select
    units.publisher_id,
    units.app_id,
    app_names.display_name as app_name,
    units.ad_unit_id,
    units.display_name as ad_unit_name,
    lower(units.ad_format) as format,
    requested.last_request_day,
    requested.last_request_day is null and accounts_with_detail.publisher_id is not null as is_idle
from units
left join requested on units.publisher_id = requested.publisher_id and units.ad_unit_id = requested.ad_unit_id
left join accounts_with_detail on units.publisher_id = accounts_with_detail.publisher_id
{{ join_names('app', 'units') }}
