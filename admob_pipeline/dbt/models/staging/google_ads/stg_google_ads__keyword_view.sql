{{ google_ads_model() }}

with latest as (
    {{ latest_google_ads_rows('keyword_view', ['ad_group_id', 'ad_group_criterion_criterion_id', 'segments_date'], {
        'ad_group_id': 'integer', 'ad_group_criterion_criterion_id': 'integer', 'segments_date': 'date',
        'customer_id': 'integer', 'campaign_id': 'integer', 'ad_group_criterion_keyword_text': 'text',
        'ad_group_criterion_keyword_match_type': 'text', 'metrics_impressions': 'integer',
        'metrics_clicks': 'integer', 'metrics_interactions': 'integer', 'metrics_cost_micros': 'integer'
    }, customer='customer_id') }}
)

select
    segments_date as date_day,
    customer_id,
    campaign_id,
    ad_group_id,
    ad_group_criterion_criterion_id as keyword_id,
    ad_group_criterion_keyword_text as keyword,
    ad_group_criterion_keyword_match_type as match_type,
    metrics_impressions as impressions,
    metrics_clicks as clicks,
    metrics_interactions as interactions,
    metrics_cost_micros as cost_micros,
    extracted_at
from latest
