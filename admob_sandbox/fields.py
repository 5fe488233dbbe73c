"""Each report's dimensions and metrics, and where in the facts they are found."""

from collections.abc import Collection, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from admob_sandbox.market import EXCHANGE_RATES


class Dimension(NamedTuple):
    value: str  # an attribute path from a slot
    label: str | None = None


class Metric(NamedTuple):
    """A column's sum, or that sum times `scale` for each one of `per`; with none of those, `of_nothing`."""

    key: str
    column: str
    per: str | None = None
    scale: float = 1
    of_nothing: int | None = None

    def sent_as(self, key: str) -> "Metric":
        """The same ratio under another key. A double is in whole units, and a whole number in millionths."""
        unit_of = {"doubleValue": 1, "microsValue": 1_000_000, "integerValue": 1_000_000}
        return self._replace(key=key, scale=self.scale * unit_of[key] / unit_of[self.key])


class Report(NamedTuple):
    periods: tuple[str, ...]
    dimensions: Mapping[str, Dimension]
    metrics: Mapping[str, Metric]


_AD_DIMENSIONS = {
    "APP": Dimension("unit.app.app_id", "unit.app.name"),
    "AD_UNIT": Dimension("unit.ad_unit_id", "unit.name"),
    "COUNTRY": Dimension("country"),
    "FORMAT": Dimension("unit.report_format"),
    "PLATFORM": Dimension("unit.app.report_platform"),
    "MOBILE_OS_VERSION": Dimension("audience.os_version"),
    "GMA_SDK_VERSION": Dimension("audience.sdk_version"),
    "APP_VERSION_NAME": Dimension("audience.app_version"),
    "SERVING_RESTRICTION": Dimension("audience.restriction"),
}
_SHOWN_METRICS = {"IMPRESSIONS": Metric("integerValue", "impressions"), "CLICKS": Metric("integerValue", "clicks")}
_AD_METRICS = _SHOWN_METRICS | {
    "AD_REQUESTS": Metric("integerValue", "requests"),
    "ESTIMATED_EARNINGS": Metric("microsValue", "micros"),
    "IMPRESSION_CTR": Metric("doubleValue", "clicks", "impressions"),
    "MATCHED_REQUESTS": Metric("integerValue", "matched"),
    "MATCH_RATE": Metric("doubleValue", "matched", "requests"),
}

REPORTS = {
    "network": Report(
        ("DATE", "WEEK", "MONTH"),
        _AD_DIMENSIONS | {"AD_TYPE": Dimension("audience.ad_type")},
        _AD_METRICS
        | {
            # Documented as micros, but sent in currency units.
            "IMPRESSION_RPM": Metric("doubleValue", "micros", "impressions", 0.001, of_nothing=0),
            "SHOW_RATE": Metric("doubleValue", "impressions", "matched"),
        },
    ),
    "mediation": Report(
        ("DATE", "WEEK", "MONTH"),
        _AD_DIMENSIONS
        | {
            "AD_SOURCE": Dimension("line.source.ad_source_id", "line.source.title"),
            "AD_SOURCE_INSTANCE": Dimension("line.report_id", "line.name"),
            "MEDIATION_GROUP": Dimension("unit.group.report_id", "unit.group.name"),
        },
        _AD_METRICS
        | {
            "OBSERVED_ECPM": Metric("microsValue", "micros", "impressions", 1000),
            "AD_LOAD_LATENCY": Metric("doubleValue", "load_milliseconds", "matched", 0.001),
        },
    ),
    "campaign": Report(
        ("DATE",),
        {
            "CAMPAIGN_ID": Dimension("campaign_id"),
            "CAMPAIGN_NAME": Dimension("campaign_name"),
            "AD_ID": Dimension("ad_id"),
            "AD_NAME": Dimension("ad_name"),
            "PLACEMENT_ID": Dimension("placement.store_id"),
            "PLACEMENT_NAME": Dimension("placement.name"),
            "PLACEMENT_PLATFORM": Dimension("placement.report_platform"),
            "COUNTRY": Dimension("country"),
            "FORMAT": Dimension("format"),
        },
        _SHOWN_METRICS
        | {
            "CLICK_THROUGH_RATE": Metric("doubleValue", "clicks", "impressions"),
            "INSTALLS": Metric("integerValue", "installs"),
            "ESTIMATED_COST": Metric("microsValue", "micros"),
            "AVERAGE_CPI": Metric("microsValue", "micros", "installs"),
            "INTERACTIONS": Metric("integerValue", "interactions"),
        },
    ),
}
AD_TYPE_CLASHES = ("AD_REQUESTS", "MATCH_RATE", "IMPRESSION_RPM")
VERSION_DIMENSIONS = ("APP_VERSION_NAME", "MOBILE_OS_VERSION", "GMA_SDK_VERSION")
EARNINGS_METRICS = ("ESTIMATED_EARNINGS", "OBSERVED_ECPM", "IMPRESSION_RPM")


def period_value(period: str, day: date) -> str:
    """A day's DATE, WEEK or MONTH, as reports spell it. Weeks begin on Monday."""
    if period == "MONTH":
        return f"{day:%Y%m}"
    return f"{day - timedelta(day.weekday() if period == 'WEEK' else 0):%Y%m%d}"


def fact_column(column: str, report: str, dimensions: Collection[str]) -> str:
    """Where ad sources are told apart, each counts every request that it saw, and so the counts overlap."""
    by_source = report == "network" or "AD_SOURCE" in dimensions or "AD_SOURCE_INSTANCE" in dimensions
    return "source_requests" if column == "requests" and by_source else column


def convert(micros: int, source: str, target: str) -> int:
    return micros if source == target else round(micros * EXCHANGE_RATES[target] / EXCHANGE_RATES[source])
