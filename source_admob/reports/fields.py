"""Every dimension and metric of AdMob's reports, described once.

Records, schemas, keys, validation and the form's drop-downs all come from these two tables.
"""

from dataclasses import dataclass
from enum import Enum

# The report types that a field belongs to.
NETWORK = frozenset({"network"})
MEDIATION = frozenset({"mediation"})
CAMPAIGN = frozenset({"campaign"})
REVENUE = NETWORK | MEDIATION
ALL = REVENUE | CAMPAIGN

# Sums of days give these, and a part of a period would overwrite the whole.
PERIODS = ("WEEK", "MONTH")


@dataclass(frozen=True)
class Dimension:
    name: str
    reports: frozenset[str]
    description: str
    has_label: bool = False  # AdMob sends an id and a name, which become two columns.
    label_of: str | None = None  # This is the name of another dimension, and so no part of the key.
    brings: str | None = None  # AdMob adds that dimension, asked or not.
    clashes: tuple[str, ...] = ()

    @property
    def column(self) -> str:
        return self.name.lower() + ("_id" if self.has_label else "")

    @property
    def label_column(self) -> str | None:
        return f"{self.name.lower()}_name" if self.has_label else None


class Kind(Enum):
    COUNT = "count"
    MONEY = "money"
    PRICE = "price"  # Money that doesn't add up.
    NUMBER = "number"


@dataclass(frozen=True)
class Metric:
    name: str
    reports: frozenset[str]
    kind: Kind
    description: str

    @property
    def column(self) -> str:
        return self.name.lower()

    @property
    def micros_column(self) -> str | None:
        return f"{self.column}_micros" if self.kind in (Kind.MONEY, Kind.PRICE) else None

    @property
    def exact_column(self) -> str:
        """The column to add up or compare: for money, the micros."""
        return self.micros_column or self.column

    @property
    def adds_up(self) -> bool:
        return self.kind in (Kind.COUNT, Kind.MONEY)


DIMENSIONS = {
    dimension.name: dimension
    for dimension in (
        Dimension("DATE", ALL, "The day, in the account's time zone."),
        Dimension("APP", REVENUE, "The app.", has_label=True),
        Dimension("AD_UNIT", REVENUE, "The ad unit.", has_label=True, brings="APP"),
        Dimension("AD_SOURCE", MEDIATION, "The ad network that was asked.", has_label=True),
        Dimension("AD_SOURCE_INSTANCE", MEDIATION, "The ad network's line in the mediation group.", has_label=True),
        Dimension("MEDIATION_GROUP", MEDIATION, "The mediation group.", has_label=True),
        Dimension("CAMPAIGN_ID", CAMPAIGN, "The campaign."),
        Dimension("CAMPAIGN_NAME", CAMPAIGN, "The campaign's name.", label_of="CAMPAIGN_ID"),
        Dimension("AD_ID", CAMPAIGN, "The campaign's ad."),
        Dimension("AD_NAME", CAMPAIGN, "The ad's name.", label_of="AD_ID"),
        Dimension("PLACEMENT_ID", CAMPAIGN, "The store id of the app that showed the ad."),
        Dimension("PLACEMENT_NAME", CAMPAIGN, "The name of the app that showed the ad.", label_of="PLACEMENT_ID"),
        Dimension("PLACEMENT_PLATFORM", CAMPAIGN, "The platform of the app that showed the ad."),
        Dimension("COUNTRY", ALL, "The country: a code such as US, or a name in campaign reports. Null if unknown."),
        Dimension("PLATFORM", REVENUE, "Android or iOS."),
        Dimension("FORMAT", ALL, "The ad format, such as banner or rewarded."),
        Dimension(
            "AD_TYPE",
            NETWORK,
            "The ad's medium, such as text or video.",
            clashes=("AD_REQUESTS", "MATCH_RATE", "IMPRESSION_RPM"),
        ),
        Dimension("APP_VERSION_NAME", REVENUE, "The app's version."),
        Dimension("MOBILE_OS_VERSION", REVENUE, "The operating system and its version."),
        Dimension("GMA_SDK_VERSION", REVENUE, "The version of the Google Mobile Ads SDK."),
        Dimension("SERVING_RESTRICTION", REVENUE, "Any limit, such as non-personalized ads."),
    )
}

METRICS = {
    metric.name: metric
    for metric in (
        Metric("ESTIMATED_EARNINGS", REVENUE, Kind.MONEY, "Estimated earnings, before month-end deductions."),
        Metric("AD_REQUESTS", REVENUE, Kind.COUNT, "Ads asked for. Never sum this across ad sources."),
        Metric("MATCHED_REQUESTS", REVENUE, Kind.COUNT, "Requests that got an ad."),
        Metric("IMPRESSIONS", ALL, Kind.COUNT, "Ads shown."),
        Metric("CLICKS", ALL, Kind.COUNT, "Clicks on ads."),
        Metric("MATCH_RATE", REVENUE, Kind.NUMBER, "Matched requests over requests, as a fraction."),
        Metric("SHOW_RATE", NETWORK, Kind.NUMBER, "Impressions over matched requests. It can pass 1."),
        Metric("IMPRESSION_CTR", REVENUE, Kind.NUMBER, "Clicks over impressions, as a fraction."),
        Metric("IMPRESSION_RPM", NETWORK, Kind.PRICE, "Earnings for a thousand impressions: eCPM in AdMob's pages."),
        Metric("OBSERVED_ECPM", MEDIATION, Kind.PRICE, "The ad source's average earnings for a thousand impressions."),
        Metric("AD_LOAD_LATENCY", MEDIATION, Kind.NUMBER, "Seconds from an ad's request to its response."),
        Metric("CLICK_THROUGH_RATE", CAMPAIGN, Kind.NUMBER, "Clicks over impressions, as a fraction."),
        Metric("INSTALLS", CAMPAIGN, Kind.COUNT, "Installs that the ads led to."),
        Metric("INTERACTIONS", CAMPAIGN, Kind.COUNT, "Clicks and engagements."),
        Metric("ESTIMATED_COST", CAMPAIGN, Kind.MONEY, "What paid ads would have earned in the campaign's place."),
        Metric("AVERAGE_CPI", CAMPAIGN, Kind.PRICE, "Estimated cost for each install."),
    )
}
