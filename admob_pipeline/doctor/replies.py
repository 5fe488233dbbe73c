"""Checks the form of AdMob's replies: compression, each metric's type, and fields and warnings that we don't know."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import median
from typing import Any, NamedTuple

import msgspec

from admob_pipeline.doctor.findings import Finding, Verdict, counted
from admob_pipeline.doctor.privacy import Scrubber
from source_admob.config import METRICS
from source_admob.probe import Report, ReportReply

ROWS_INSPECTED = 1000  # Of each reply. The connector's own validation sees them all.
MOST_NAMED = 20
PLAUSIBLE_LOAD_SECONDS = (0.01, 120)

# The fields that Google's discovery documents give each reply. A test compares the two.
# Each field has its own fields, or None where there is nothing to look into: a plain value, or an object keyed by ids.
Fields = Mapping[str, Any]


def _plain(names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split())


VALUE_KEYS = ("microsValue", "integerValue", "doubleValue")
WARNING_TYPES = ("DATA_BEFORE_ACCOUNT_TIMEZONE_CHANGE", "DATA_DELAYED", "OTHER", "REPORT_CURRENCY_NOT_ACCOUNT_CURRENCY")

REPORT_PARTS: Fields = {
    "header": _plain("dateRange reportingTimeZone") | {"localizationSettings": _plain("currencyCode languageCode")},
    "footer": _plain("matchingRowCount") | {"warnings": _plain("type description")},
}

# In snake case, as the connector hands items over.
LIST_ITEMS: Mapping[str, Fields] = {
    "apps": {
        **_plain("name app_id platform app_approval_state"),
        "manual_app_info": _plain("display_name"),
        "linked_app_info": _plain("app_store_id display_name android_app_stores"),
    },
    "ad_units": {
        **_plain("name ad_unit_id app_id display_name ad_format ad_types"),
        "reward_settings": _plain("unit_amount unit_type"),
    },
    "ad_sources": _plain("name ad_source_id title"),
    "adapters": {
        **_plain("name adapter_id title platform formats"),
        "adapter_config_metadata": _plain("adapter_config_metadata_id adapter_config_metadata_label is_required"),
    },
    "mediation_groups": {
        **_plain("name mediation_group_id display_name state mediation_ab_experiment_state mediation_group_lines"),
        "targeting": _plain("platform format ad_unit_ids targeted_region_codes excluded_region_codes idfa_targeting"),
    },
    "ad_unit_mappings": _plain("name adapter_id display_name state ad_unit_configurations"),
}


class Price(NamedTuple):
    """A metric that should be about `amount` for each `per` of `events`."""

    amount: str
    events: str
    per: int


PRICES = {
    "OBSERVED_ECPM": Price("estimated_earnings_micros", "impressions", 1000),
    "IMPRESSION_RPM": Price("estimated_earnings_micros", "impressions", 1000),
    "AVERAGE_CPI": Price("estimated_cost_micros", "installs", 1),
}


class ReplyInspector:
    """What one account's replies looked like."""

    def __init__(self, scrubber: Scrubber) -> None:
        self._scrubber = scrubber
        self._value_keys: dict[str, set[str]] = defaultdict(set)
        self._date_forms: set[str] = set()
        self._price_factors: dict[str, list[float]] = defaultdict(list)
        self._load_seconds: list[float] = []
        self._unknown: set[tuple[str, ...]] = set()
        self._warnings: dict[str, str] = {}
        self._rejections: Counter[str] = Counter()
        self._largest_bytes = 0
        self._is_largest_compressed = False  # A server may not bother with small replies.

    def see_list(self, stream: str, items: Sequence[Mapping[str, Any]]) -> None:
        for item in items:
            self._unknown.update(_find_unknown(item, LIST_ITEMS[stream], (stream,)))

    def see_reply(self, report: Report, reply: ReportReply) -> None:
        body = reply.body
        if len(body) > self._largest_bytes:
            self._largest_bytes, self._is_largest_compressed = len(body), reply.is_compressed
        rows: list[msgspec.Raw] = []
        if report.is_campaign:
            members = msgspec.json.decode(body, type=dict[str, msgspec.Raw])
            rows = msgspec.json.decode(members.pop("rows", b"[]"), type=list[msgspec.Raw])
            self._unknown.update(("campaign_report", name) for name in members)
        else:
            for element in msgspec.json.decode(body, type=list[dict[str, msgspec.Raw]]):
                if "row" in element:
                    rows.append(element.pop("row"))
                self._see_header_or_footer({name: msgspec.json.decode(part) for name, part in element.items()})
        for row in rows[:ROWS_INSPECTED]:
            self._see_row(report, msgspec.json.decode(row))

    def see_record(self, record: Mapping[str, Any]) -> None:
        """A row as the connector decoded it."""
        if record["validation_error"]:
            self._rejections[record["validation_error"]] += 1
        if record.get("ad_load_latency"):
            self._load_seconds.append(record["ad_load_latency"])
        for metric, price in PRICES.items():
            sent, amount, events = (
                record.get(name) for name in (f"{metric.lower()}_micros", price.amount, price.events)
            )
            if sent is not None and amount and events and len(self._price_factors[metric]) < ROWS_INSPECTED:
                self._price_factors[metric].append(sent / (amount * price.per / events))

    def findings(self) -> Iterator[Finding]:
        yield self._compression()
        yield self._types()
        yield from map(self._price_unit, PRICES)
        yield self._unknown_fields()
        for kind, description in list(self._warnings.items())[:MOST_NAMED]:
            name, is_known = self._scrubber.field_name(kind), kind in WARNING_TYPES
            text = f"AdMob warns {name}." if is_known else f"AdMob warns {name}, which we don't know."
            yield Finding("warning", Verdict.NOTE, text, {"type": name, "is_known": is_known}, description or None)
        for fault, rows in self._rejections.most_common(MOST_NAMED):
            text = f"{counted(rows, 'row')} failed validation. A sync keeps such rows, and marks them."
            yield Finding("rejected_rows", Verdict.NOTE, text, {"rows": rows}, fault)

    def _see_header_or_footer(self, element: dict[str, Any]) -> None:
        self._unknown.update(_find_unknown(element, REPORT_PARTS, ("report",)))
        for warning in (element.get("footer") or {}).get("warnings", ()):
            kind = str(warning.get("type", "OTHER"))
            if kind != "REPORT_CURRENCY_NOT_ACCOUNT_CURRENCY":  # It only says that the config's currency was used.
                self._warnings.setdefault(kind, str(warning.get("description", "")))

    def _see_row(self, report: Report, row: Any) -> None:
        known = {
            "dimensionValues": {field.name: dict.fromkeys(["value", "displayLabel"]) for field in report.dimensions},
            "metricValues": {field.name: dict.fromkeys(VALUE_KEYS) for field in report.metrics},
        }
        self._unknown.update(_find_unknown(row, known, ("row",)))
        match row:
            case {"dimensionValues": {"DATE": {"value": str(day)}}}:
                self._date_forms.add(_date_form(day))
        match row:
            case {"metricValues": dict(cells)}:
                for metric, cell in cells.items():
                    if metric in METRICS and isinstance(cell, dict):
                        self._value_keys[metric].update(cell.keys() & VALUE_KEYS)

    def _compression(self) -> Finding:
        figures = {"is_compressed": self._is_largest_compressed}
        if self._is_largest_compressed:
            return Finding("compression", Verdict.OK, "Reports come compressed.", figures)
        text = "Reports don't come compressed, so syncs download far more. Unless a proxy unpacks them, report this."
        return Finding("compression", Verdict.NOTE, text, figures)

    def _types(self) -> Finding:
        if not self._value_keys:
            return Finding("types", Verdict.UNKNOWN, "No row was seen, so the metrics' types aren't known.")
        seen = {metric: sorted(self._value_keys[metric]) for metric in METRICS if metric in self._value_keys}
        groups = {key: [metric for metric in seen if key in seen[metric]] for key in VALUE_KEYS}
        sentences = [f"As {key}: {', '.join(metrics)}." for key, metrics in groups.items() if metrics]
        date_forms = sorted(self._date_forms)
        text = " ".join([f"Dates come as {' or '.join(date_forms)}.", *sentences])
        return Finding("types", Verdict.OK, text, {"DATE": date_forms, **seen})

    def _price_unit(self, metric: str) -> Finding:
        """A price's type doesn't prove its unit, and taking micros for currency units is a millionfold error."""
        if not self._price_factors[metric]:
            return Finding("unit", Verdict.UNKNOWN, f"No row had {metric} beside money.", {"metric": metric})
        factor = median(self._price_factors[metric])
        figures = {"metric": metric, "factor": float(f"{factor:.2g}")}
        if 0.1 < factor < 10:
            return Finding("unit", Verdict.OK, f"{metric} is in the unit that we assume.", figures)
        text = f"{metric} is read as {factor:.2g} times what its rows' money implies. Don't use it, and report this."
        return Finding("unit", Verdict.NOTE, text, figures)

    def load_time_unit(self) -> Finding:
        figures: dict[str, Any] = {"metric": "AD_LOAD_LATENCY"}
        if not self._load_seconds:
            return Finding("unit", Verdict.UNKNOWN, "No row had AD_LOAD_LATENCY.", figures)
        seconds, (least, most) = median(self._load_seconds), PLAUSIBLE_LOAD_SECONDS
        figures["seconds"] = float(f"{seconds:.2g}")
        text = f"AD_LOAD_LATENCY is read as about {seconds:.2g} seconds"
        if least <= seconds <= most:
            return Finding("unit", Verdict.OK, f"{text}.", figures)
        return Finding("unit", Verdict.NOTE, f"{text}, so its unit is probably another. Please report this.", figures)

    def _unknown_fields(self) -> Finding:
        names = sorted({".".join(map(self._scrubber.field_name, path)) for path in self._unknown})[:MOST_NAMED]
        if not names:
            return Finding("unknown_fields", Verdict.OK, "No reply had a field that we don't know.", {"fields": []})
        text = f"Replies have fields that we don't know: {', '.join(names)}. Please report this."
        return Finding("unknown_fields", Verdict.NOTE, text, {"fields": names})


def _find_unknown(value: Any, known: Fields | None, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The path of each member of `value` that isn't in `known`. What such a member holds isn't looked at."""
    if known is None:
        return
    if isinstance(value, list):
        for item in value:
            yield from _find_unknown(item, known, path)
    elif isinstance(value, Mapping):
        for name, member in value.items():
            if name in known:
                yield from _find_unknown(member, known[name], (*path, name))
            else:
                yield (*path, name)


def _date_form(day: str) -> str:
    if re.fullmatch(r"\d{8}", day):
        return "YYYYMMDD"
    return "YYYY-MM-DD" if re.fullmatch(r"\d{4}-\d\d-\d\d", day) else "something else"
