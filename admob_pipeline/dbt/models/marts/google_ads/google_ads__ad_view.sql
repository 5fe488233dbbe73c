{{ google_ads_model() }}
{{ store_by_day(['customer_id', 'date_day', 'campaign_id']) }}

with sums as (
    select
        date_day,
        customer_id,
        campaign_id,
        ad_group_id,
        ad_id,
        {{ google_ads_sums() }}
    from {{ ref('admob', 'stg_google_ads__ad_group_ad_legacy') }}
    group by date_day, customer_id, campaign_id, ad_group_id, ad_id
)

select
    {{ google_ads_place_columns('sums') }},
    sums.ad_id,
    coalesce(ads.ad_name, ads.headlines, 'Ad ' || cast(sums.ad_id as {{ sql_type('text') }})) as ad_name,
    ads.headlines,
    ads.ad_type,
    ads.status,
    {{ google_ads_traffic_columns('sums') }},
    {{ google_ads_conversion_columns('sums') }}
from sums
left join {{ aliasable(ref('admob', 'stg_google_ads__ad_group_ad')) }} as ads
    on sums.ad_group_id = ads.ad_group_id and sums.ad_id = ads.ad_id
{{ join_google_ads_names('sums') }}
