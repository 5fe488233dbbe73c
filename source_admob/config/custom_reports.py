"""Checks a report's definition before any request is made."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any

from source_admob.errors import ConfigError
from source_admob.reports.fields import DIMENSIONS, METRICS, PERIODS, Dimension, Metric
from source_admob.reports.report import Report

# A name becomes a table's, so it has to survive every warehouse's rules unchanged.
NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
MAX_NAME_LENGTH = 50
REPORT_TYPES = ("mediation", "network", "campaign")


def checked(reports: list[dict[str, Any]], built_in: Collection[str]) -> list[dict[str, Any]]:
    """The reports in AdMob's spelling, or a ConfigError that names the first bad one."""
    result: list[dict[str, Any]] = []
    for report in reports:
        try:
            _check_name(report["name"], [*built_in, *(earlier["name"] for earlier in result)])
            result.append(check_report(report))
        except ConfigError as refusal:
            raise ConfigError(f'custom_reports: "{report["name"]}": {refusal}') from None
    return result


def report_of(parameters: Mapping[str, Any], custom_reports: list[dict[str, Any]]) -> Report:
    """A built-in report from its parameters in the manifest, or the custom report of that name."""
    name = parameters["name"]
    declared = next((report for report in custom_reports if report["name"] == name), parameters)
    try:
        return Report.of(check_report(declared))
    except ConfigError as error:
        raise ConfigError(f"manifest.yaml: {name}: {error}") from None


def _check_name(name: str, taken: Collection[str]) -> None:
    if not NAME.fullmatch(name) or len(name) > MAX_NAME_LENGTH:
        raise ConfigError(
            f"this name is invalid. Use up to {MAX_NAME_LENGTH} lower-case letters, digits and single underscores, "
            "starting with a letter, as in revenue_by_format."
        )
    if name in taken:
        raise ConfigError("this name is taken by another stream. Choose another name.")


def check_report(report: Mapping[str, Any]) -> dict[str, Any]:
    """One report's type, fields and filters in AdMob's spelling, or a ConfigError."""
    report_type = report["report_type"].lower()
    if report_type not in REPORT_TYPES:
        raise ConfigError(f'report_type "{report["report_type"]}" is unknown. Use {", ".join(REPORT_TYPES)}.')
    dimensions = [_field(name, "dimension", DIMENSIONS, report_type) for name in report["dimensions"]]
    metrics = [_field(name, "metric", METRICS, report_type) for name in report["metrics"]]
    filters = _filters(report.get("filters", []), report_type)
    for name in [*dimensions, *filters]:
        if clashes := [metric for metric in metrics if metric in DIMENSIONS[name].clashes]:
            raise ConfigError(f"AdMob can't combine {name} with {', '.join(clashes)}. Remove one or the other.")
        if (needed := DIMENSIONS[name].label_of) and needed not in dimensions:
            raise ConfigError(f"{name} is only a label, and two rows can share it. Add {needed}.")
    return {
        "name": report["name"],
        "report_type": report_type,
        "dimensions": dimensions,
        "metrics": metrics,
        "filters": [{"dimension": dimension, "values": values} for dimension, values in filters.items()],
    }


def _field(written: str, kind: str, table: Mapping[str, Dimension | Metric], report_type: str) -> str:
    name = re.sub(r"[\s-]+", "_", written.upper())
    offered = [field.name for field in table.values() if report_type in field.reports]
    if name in offered:
        return name
    if name in PERIODS:
        raise ConfigError(
            f"{name} isn't offered, since a part of a period would overwrite the whole. Remove it, and sum the days."
        )
    if name in table:
        owners = " and ".join(sorted(table[name].reports))
        raise ConfigError(
            f"{name} belongs to {owners} reports, not {report_type} ones. Remove it, or change report_type."
        )
    if name in DIMENSIONS or name in METRICS:
        raise ConfigError(f"{name} is not a {kind}. Move it to {'metrics' if name in METRICS else 'dimensions'}.")
    close = get_close_matches(name[:MAX_NAME_LENGTH], offered, n=1)
    advice = f"Did you mean {close[0]}?" if close else f"Use one of {', '.join(offered)}."
    raise ConfigError(f'the {kind} "{written}" is unknown. {advice}')


def _filters(filters: list[dict[str, Any]], report_type: str) -> dict[str, list[str]]:
    if filters and report_type == "campaign":
        raise ConfigError("AdMob can't filter the campaign report. Remove the filters.")
    result: dict[str, list[str]] = {}
    for item in filters:
        name = _field(item["dimension"], "dimension", DIMENSIONS, report_type)
        if name == "DATE":
            raise ConfigError("DATE can't be filtered. Use start_date and end_date.")
        if name in result:
            raise ConfigError(f"{name} has two filters, and a row would have to match both. Join their values in one.")
        result[name] = sorted({_as_in_reports(name, value) for value in item["values"]})
    return result


def _as_in_reports(dimension: str, value: str) -> str:
    """A value spelled any other way, such as the lists' ANDROID, would match no row."""
    match dimension:
        case "COUNTRY":
            value, pattern, advice = value.upper(), "(?!UK)[A-Z]{2}", "two-letter codes, such as US and GB"
        case "PLATFORM":
            value = {"android": "Android", "ios": "iOS"}.get(value.lower(), value)
            pattern, advice = "Android|iOS", "Android or iOS"
        case "APP" | "AD_UNIT":
            pattern, advice = r"ca-app-pub-\S+", "IDs, which start with ca-app-pub-"
        case _ if DIMENSIONS[dimension].has_label:
            pattern, advice = r"[a-z:-]*\d\S*", f"IDs, as in the column {DIMENSIONS[dimension].column}"
        case "FORMAT":
            return re.sub(r"[\s-]+", "_", value.lower())
        case _:
            return value
    if not re.fullmatch(pattern, value):
        raise ConfigError(f'the {dimension} filter has "{value}". Use {advice}.')
    return value
