{{ incremental_by_day(indexed=['date_day']) }}

{%- set grain = [
    'day_version', 'date_day', 'publisher_id', 'currency_code', 'synced_at', 'is_remainder',
    'app_id', 'ad_unit_id', 'mediation_group_id', 'ad_source_id', 'ad_source_instance_id'
] | join(', ') %}

select
    {{ grain }},
    max(app_name) as app_name,
    max(ad_unit_name) as ad_unit_name,
    max(mediation_group_name) as mediation_group_name,
    max(ad_source_name) as ad_source_name,
    max(ad_source_instance_name) as ad_source_instance_name,
    max(platform) as platform,
    max(format) as format,
    count(*) as row_count,
    {{ request_sums() }},
    {{ revenue_sums() }}
from ({{ unbuilt_mediation_rows() }}) as latest
group by {{ grain }}
