with listed_groups as (
    {{ latest_list('mediation_groups', 'mediation_group_id', {
        'display_name': 'text', 'state': 'text', 'platform': 'text', 'format': 'text', 'mediation_group_lines': 'json'
    }) }}
),

entries as (
    select
        listed_groups.*,
        {{ json_entry_text('listed_groups.mediation_group_lines') }} as line_json
    from listed_groups, {{ json_entries('listed_groups.mediation_group_lines') }}
),

listed_lines as (
    select
        publisher_id,
        mediation_group_id,
        display_name as mediation_group_name,
        state as mediation_group_state,
        platform,
        format,
        synced_at,
        {{ json_field('line_json', 'id') }} as line_id,
        {{ json_field('line_json', 'display_name') }} as line_name,
        {{ json_field('line_json', 'ad_source_id') }} as ad_source_id,
        {{ json_field('line_json', 'cpm_mode') }} as cpm_mode,
        {{ as_type(json_field('line_json', 'cpm_micros'), 'integer') }} as cpm_micros,
        {{ json_field('line_json', 'state') }} as state,
        {{ json_field('line_json', 'experiment_variant') }} as experiment_variant
    from entries
),

priced as (
    select
        *,
        -- AdMob ignores the CPM of a line that bids.
        case when cpm_mode = 'LIVE' then null else cpm_micros end as floor_usd_micros
    from listed_lines
)

select
    priced.publisher_id,
    -- Ids, platform and format are spelled as in reports.
    'ca-app-' || priced.publisher_id || ':mg:' || priced.mediation_group_id as mediation_group_id,
    priced.mediation_group_name,
    priced.mediation_group_state,
    case priced.platform when 'ANDROID' then 'Android' when 'IOS' then 'iOS' else priced.platform end as platform,
    lower(priced.format) as format,
    priced.ad_source_id,
    ad_source_names.display_name as ad_source_name,
    'ca-app-' || priced.publisher_id || ':asi:' || priced.line_id as ad_source_instance_id,
    priced.line_name as ad_source_instance_name,
    case
        when priced.cpm_mode = 'LIVE' then 'bidding'
        when priced.cpm_mode in ('MANUAL', 'ANO') then 'waterfall'
    end as line_type,
    priced.cpm_mode,
    {{ money_from_micros('priced.floor_usd_micros') }} as floor_usd,
    priced.floor_usd_micros,
    priced.state,
    case priced.experiment_variant when 'VARIANT_A' then 'A' when 'VARIANT_B' then 'B' end as experiment_variant,
    priced.synced_at
from priced
{{ join_names('ad_source', 'priced') }}
