{{ google_ads_model() }}

{#- The stream has no customer column, but its resource name is customers/CUSTOMER/campaigns/CAMPAIGN. -#}
{%- set customer = dbt.split_part('campaign_resource_name', "'/'", 2) | trim %}

with latest as (
    {{ latest_google_ads_rows(
        'campaign', ['campaign_id', 'segments_date', 'segments_hour', 'segments_ad_network_type'], {
            'campaign_id': 'integer', 'segments_date': 'date', 'segments_hour': 'integer',
            'segments_ad_network_type': 'text', 'campaign_resource_name': 'text', 'campaign_name': 'text',
            'campaign_app_campaign_setting_app_id': 'text', 'campaign_app_campaign_setting_app_store': 'text',
            'campaign_advertising_channel_type': 'text', 'campaign_status': 'text', 'metrics_impressions': 'integer',
            'metrics_clicks': 'integer', 'metrics_interactions': 'integer', 'metrics_conversions': 'decimal',
            'metrics_cost_micros': 'integer'
        }, customer=customer
    ) }}
)

select
    segments_date as date_day,
    segments_hour as hour_of_day,
    segments_ad_network_type as ad_network_type,
    {{ as_type(customer, 'integer') }} as customer_id,
    campaign_id,
    campaign_name,
    campaign_advertising_channel_type as channel_type,
    campaign_status as status,
    nullif(campaign_app_campaign_setting_app_id, '') as app_store_id,
    case campaign_app_campaign_setting_app_store
        when 'GOOGLE_APP_STORE' then 'Android'
        when 'APPLE_APP_STORE' then 'iOS'
    end as platform,
    metrics_impressions as impressions,
    metrics_clicks as clicks,
    metrics_interactions as interactions,
    metrics_conversions as conversions,
    metrics_cost_micros as cost_micros,
    extracted_at
from latest
