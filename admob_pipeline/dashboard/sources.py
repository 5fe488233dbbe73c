"""The marts that the page sums for any period, and what it takes from each."""

from admob_pipeline.dashboard.series import APP, Source

REVENUE = {"revenue": "estimated_earnings_micros", "impressions": "impressions"}
REQUESTS = {"requests": "ad_requests", "matched": "matched_requests"}
# The mart has no ad_requests on days when they don't add up, so a match rate must leave out those days' matches too.
AD_UNIT_REQUESTS = REQUESTS | {"matched_of_requests": "case when ad_requests is not null then matched_requests end"}
SPEND = {"cost": "cost_micros", "impressions": "impressions", "clicks": "clicks", "interactions": "interactions"}
CONVERSIONS = {"conversion_micros": "cast(conversions * 1000000 as bigint)"}
CUSTOMER = {"customer": "cast(customer_id as text)", "status": "status"}
PLACE = CUSTOMER | {"campaign": "campaign_name", "ad_group": "ad_group_name"}

APPS = Source("admob__app_report", (APP,), REVENUE | REQUESTS)
BREAKDOWNS = {
    "ad_units": Source(
        "admob__ad_unit_report",
        (APP, "ad_unit_id"),
        REVENUE | AD_UNIT_REQUESTS,
        {"title": "coalesce(ad_unit_name, ad_unit_id)", "format": "format", "owner": APP, "code": "ad_unit_id"},
    ),
    "ad_sources": Source(
        "admob__ad_source_report",
        ("ad_source_id",),
        REVENUE | REQUESTS,
        {"title": "coalesce(ad_source_name, ad_source_id)"},
    ),
    "countries": Source("admob__country_report", ("country",), REVENUE),
    "waterfall": Source(
        "admob__ad_source_instance_report",
        ("publisher_id", "mediation_group_id", "ad_source_id", "ad_source_instance_id"),
        REVENUE | REQUESTS,
        {
            "title": "coalesce(ad_source_instance_name, ad_source_instance_id)",
            "code": "ad_source_instance_id",
            "ad_source": "ad_source_name",
            "group_id": "mediation_group_id",
            "group_name": "coalesce(mediation_group_name, mediation_group_id)",
            "account": "publisher_id",
        },
    ),
}

HAS_PROFIT = "profit_micros is not null"
CURRENCIES_DIFFER = "match_status = 'different_currencies'"
ONE_SOURCE_ONLY = "profit_micros is null and match_status <> 'different_currencies'"
PROFIT = Source(
    "app_profit_report",
    ("app_id", "platform", "app_store_id"),
    {
        "revenue": f"case when {HAS_PROFIT} then estimated_earnings_micros end",
        "cost": f"case when {HAS_PROFIT} then cost_micros end",
        "revenue_left_out": f"case when {ONE_SOURCE_ONLY} then estimated_earnings_micros end",
        "cost_left_out": f"case when {ONE_SOURCE_ONLY} then cost_micros end",
        "revenue_apart": f"case when {CURRENCIES_DIFFER} then estimated_earnings_micros end",
        "cost_apart": f"case when {CURRENCIES_DIFFER} then cost_micros end",
        # Campaigns name an app by its store id. Without one, the mart's cost of zero means only that none was found.
        "days_of_unknown_cost": "case when match_status in ('no_store_id', 'unattributed') then 1 end",
    },
    {"title": "app_name", "platform": "platform", "code": "app_store_id"},
)
SPENDING = {
    "campaigns": Source(
        "google_ads__campaign_report",
        ("customer_id", "campaign_id"),
        SPEND | CONVERSIONS,
        {"title": "coalesce(campaign_name, 'Campaign ' || cast(campaign_id as text))"} | CUSTOMER,
        has_remainders=False,
    ),
    "ads": Source(
        "google_ads__ad_view",
        ("customer_id", "ad_group_id", "ad_id"),
        SPEND | CONVERSIONS,
        {"title": "ad_name"} | PLACE,
        has_remainders=False,
    ),
    "keywords": Source(
        "google_ads__keyword_view",
        ("customer_id", "ad_group_id", "keyword_id"),
        SPEND,
        {"title": "coalesce(keyword, 'Keyword ' || cast(keyword_id as text))", "match_type": "match_type"} | PLACE,
        has_remainders=False,
    ),
}
