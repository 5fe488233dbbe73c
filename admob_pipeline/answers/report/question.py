"""A user's question, and the report that AdMob is asked for to answer it: by day, and of figures that add up."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from admob_pipeline.answers.report.options import Names
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.periods import Unit
from source_admob.config import DIMENSIONS, METRICS, check_report

STREAM = "report"
# Dimensions that AdMob isn't asked for, since they follow from each row's account and day.
ACCOUNT = "ACCOUNT"
TIME_UNITS = {"DATE": Unit.DAY, "WEEK": Unit.WEEK, "MONTH": Unit.MONTH, "QUARTER": Unit.QUARTER, "YEAR": Unit.YEAR}


class Ratio(NamedTuple):
    numerator: str
    denominator: str
    times: int = 1


RATIOS = {
    "MATCH_RATE": Ratio("MATCHED_REQUESTS", "AD_REQUESTS"),
    "SHOW_RATE": Ratio("IMPRESSIONS", "MATCHED_REQUESTS"),
    "IMPRESSION_CTR": Ratio("CLICKS", "IMPRESSIONS"),
    "CLICK_THROUGH_RATE": Ratio("CLICKS", "IMPRESSIONS"),
    "IMPRESSION_RPM": Ratio("ESTIMATED_EARNINGS", "IMPRESSIONS", 1000),
    "OBSERVED_ECPM": Ratio("ESTIMATED_EARNINGS", "IMPRESSIONS", 1000),
    "AVERAGE_CPI": Ratio("ESTIMATED_COST", "INSTALLS"),
}
# One ad request is offered to several ad sources and instances, and each counts it.
OVERLAPPING = ("AD_SOURCE", "AD_SOURCE_INSTANCE")
VERSIONS = ("APP_VERSION_NAME", "MOBILE_OS_VERSION", "GMA_SDK_VERSION")
SHORT_NAMES = {
    "DAY": ["DATE"],
    "PUBLISHER": [ACCOUNT],
    "PUBLISHER_ID": [ACCOUNT],
    **{field.column.upper(): [name] for name, field in DIMENSIONS.items() if field.has_label},
    **{field.label_column.upper(): [name] for name, field in DIMENSIONS.items() if field.label_column},
    **{name.removesuffix("_NAME"): [field.label_of, name] for name, field in DIMENSIONS.items() if field.label_of},
    **{name: [field.label_of, name] for name, field in DIMENSIONS.items() if field.label_of},
    **{field.micros_column.upper(): [name] for name, field in METRICS.items() if field.micros_column},
    "EARNINGS": ["ESTIMATED_EARNINGS"],
    "REVENUE": ["ESTIMATED_EARNINGS"],
    "COST": ["ESTIMATED_COST"],
    "REQUESTS": ["AD_REQUESTS"],
}
SHORT_NAMES_BY_TYPE = {
    "mediation": {"ECPM": ["OBSERVED_ECPM"], "CTR": ["IMPRESSION_CTR"]},
    "network": {"ECPM": ["IMPRESSION_RPM"], "CTR": ["IMPRESSION_CTR"]},
    "campaign": {"CTR": ["CLICK_THROUGH_RATE"]},
}
EARNINGS_METRICS = "earnings,impressions,clicks,ecpm"
CAMPAIGN_METRICS = "cost,impressions,clicks,installs"


@dataclass(frozen=True)
class Question:
    by: list[str]
    metrics: list[str]
    report: dict[str, Any]  # A custom report of the connector's config.


def make_question(by: Names, metrics: Names, filters: Mapping[str, list[str]], report_type: str) -> Question:
    """`filters` are in AdMob's spelling. Raises the connector's own `ConfigError` for a field that AdMob lacks."""
    dimensions = []
    for name in field_names(by, report_type):
        if name in DIMENSIONS and (brought := DIMENSIONS[name].brings):
            dimensions.append(brought)
        dimensions.append(name)
    dimensions = list(dict.fromkeys(dimensions))
    default_metrics = CAMPAIGN_METRICS if report_type == "campaign" else EARNINGS_METRICS
    wanted = field_names(metrics, report_type) or field_names(default_metrics, report_type)
    report = check_report(
        {
            "name": STREAM,
            "report_type": report_type,
            "dimensions": [name for name in dimensions if name not in (ACCOUNT, *TIME_UNITS)],
            "metrics": list(dict.fromkeys(part for name in wanted for part in parts_of(name))),
            "filters": [{"dimension": name, "values": values} for name, values in filters.items()],
        }
    )
    _check_sums(dimensions, report)
    if "APP" in dimensions and "PLATFORM" not in dimensions:
        # It tells namesake apps apart. An app has one platform, so it adds no rows.
        report["dimensions"].append("PLATFORM")
    if _can_have_earnings(report) and "ESTIMATED_EARNINGS" not in report["metrics"]:
        # Only a report with earnings gets a remainder, which also has the impressions and clicks that its rows lack.
        report["metrics"].append("ESTIMATED_EARNINGS")
    return Question(dimensions, wanted, report)


def field_names(names: Names, report_type: str) -> list[str]:
    """Dimensions or metrics as a user typed them, in AdMob's spelling."""
    short_names = SHORT_NAMES | SHORT_NAMES_BY_TYPE.get(report_type, {})
    words = (re.sub(r"[\s-]+", "_", word.upper()) for word in split(names))
    return list(dict.fromkeys(name for word in words for name in short_names.get(word, [word])))


def parts_of(metric: str) -> Sequence[str]:
    """The metrics that AdMob is asked for, to work this one out."""
    return [RATIOS[metric].numerator, RATIOS[metric].denominator] if metric in RATIOS else [metric]


def split(names: Names) -> list[str]:
    text = names if isinstance(names, str) else ",".join(map(str, names))
    return [word.strip() for word in text.split(",") if word.strip()]


def _can_have_earnings(report: dict[str, Any]) -> bool:
    """AdMob may refuse them beside a version."""
    dimensions = [*report["dimensions"], *(condition["dimension"] for condition in report["filters"])]
    return report["report_type"] != "campaign" and not any(name in VERSIONS for name in dimensions)


def _check_sums(by: list[str], report: dict[str, Any]) -> None:
    for name in report["metrics"]:
        if not METRICS[name].adds_up and not {"DATE", ACCOUNT} <= set(by):
            raise AdmobError(f"{name.lower()} is an average, which can't be summed. Add date and account to --by.")
    if "AD_REQUESTS" not in report["metrics"]:
        return
    for condition in report["filters"]:
        name = condition["dimension"]
        if name in OVERLAPPING and len(condition["values"]) > 1 and not {name, "AD_SOURCE_INSTANCE"} & set(by):
            raise AdmobError(
                f"Each {name.lower()} counts the same requests, so they can't be summed. Add {name.lower()} to --by,"
                " or leave out ad_requests and match_rate."
            )
