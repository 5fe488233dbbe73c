{{ google_ads_model() }}
{{ store_by_day(['customer_id', 'date_day', 'campaign_id']) }}

select
    {{ google_ads_place_columns('keywords') }},
    keywords.keyword_id,
    keywords.keyword,
    keywords.match_type,
    criteria.status,
    {{ google_ads_traffic_columns('keywords') }}
from {{ aliasable(ref('admob', 'stg_google_ads__keyword_view')) }} as keywords
-- A criterion id is unique only within its ad group.
left join {{ aliasable(ref('admob', 'stg_google_ads__ad_group_criterion')) }} as criteria
    on keywords.ad_group_id = criteria.ad_group_id and keywords.keyword_id = criteria.criterion_id
{{ join_google_ads_names('keywords') }}
