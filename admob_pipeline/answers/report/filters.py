"""A question's filters. AdMob filters by id, so a name is first looked up in the period's own rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from babel import Locale

from admob_pipeline.answers.report.answer import Row
from admob_pipeline.answers.report.connector import Connector
from admob_pipeline.answers.report.options import Names
from admob_pipeline.answers.report.question import ACCOUNT, TIME_UNITS, field_names, split
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.marts.apps import UNATTRIBUTED, App, only_app, plain, suggestion
from source_admob.config import DIMENSIONS, check_report

ID = re.compile(r"ca-app-pub-\S+|\d{15,}")

Values = dict[str, list[str]]  # By dimension.


@dataclass(frozen=True)
class Filters:
    publisher_ids: list[str]
    ready: Values  # AdMob can be sent these as they are.
    named: Values  # These may hold names.


def parse_filters(written: Mapping[str, Names], report_type: str) -> Filters:
    values: Values = defaultdict(list)
    for name, given in written.items():
        dimensions = field_names(name, report_type)
        if not (dimensions and split(given)):
            raise AdmobError(f'The filter "{name}" needs a dimension and values, as in country=US,CA.')
        if dimensions[0] in TIME_UNITS:
            raise AdmobError("Choose the period with --month, --from and --to, or --last, and not with a filter.")
        values[dimensions[0]] += split(given)
    publisher_ids = values.pop(ACCOUNT, [])
    if "COUNTRY" in values:
        codes = {plain(name): code for code, name in Locale("en").territories.items()}
        values["COUNTRY"] = [codes.get(plain(value), value) for value in values["COUNTRY"]]
    ready, named = {}, {}
    for dimension, each in values.items():
        has_names = dimension in DIMENSIONS and DIMENSIONS[dimension].has_label
        if has_names and not all(map(ID.fullmatch, each)):
            named[dimension] = each
        else:
            ready[dimension] = each
    return Filters(publisher_ids, ready, named)


def look_up(named: Values, connector: Connector, report_type: str) -> Values:
    """The ids that the names stand for, in the connector's accounts and days."""
    reports = {dimension: _listing(dimension, report_type) for dimension in named}
    rows: dict[str, list[Row]] = defaultdict(list)
    for stream, row in connector.read(list(reports.values()), warnings=[]):
        rows[stream].append(row)
    return {dimension: _ids(dimension, named[dimension], rows[report["name"]]) for dimension, report in reports.items()}


def _listing(dimension: str, report_type: str) -> dict[str, Any]:
    return check_report(
        {
            "name": f"{dimension.lower()}_names",
            "report_type": report_type,
            "dimensions": [dimension, "PLATFORM"] if dimension == "APP" else [dimension],
            "metrics": ["AD_REQUESTS", "ESTIMATED_EARNINGS"],
        }
    )


def _ids(dimension: str, values: list[str], rows: list[Row]) -> list[str]:
    """An app's name must mean one app. Any other name means all that have it, such as every ad unit called Banner."""
    id_column, name_column = DIMENSIONS[dimension].column, str(DIMENSIONS[dimension].label_column)
    latest_rows = {row[id_column]: row for row in sorted(rows, key=lambda row: row["date"]) if row[id_column]}
    apps = tell_apart([app_of(row) for row in latest_rows.values()]) if dimension == "APP" else {}
    ids_by_name = defaultdict(list)
    for its_id, row in latest_rows.items():
        names = apps[its_id].possible_labels if apps else [row[name_column] or its_id]
        for name in {_comma_key(name) for name in (its_id, *names)}:
            ids_by_name[name].append(its_id)

    ids: list[str] = []
    for value in _rejoined(values, ids_by_name):
        found = [value] if ID.fullmatch(value) else ids_by_name.get(_comma_key(value), [])
        if not found:
            advice = suggestion(value, (row[name_column] or "" for row in latest_rows.values()))
            noun = dimension.lower().replace("_", " ")
            raise AdmobError(f'No {noun} called "{value}" has rows in this period.{advice}')
        if apps and len(found) > 1:
            found = [only_app(value, [apps[app_id] for app_id in found]).app_id]
        ids += found
    return ids


def tell_apart(apps: Collection[App]) -> dict[str, App]:
    """The same apps by id, each with the shortest label that no other could have, as in `admob__apps`."""
    uses = Counter(label for app in apps for label in app.possible_labels)
    uses[UNATTRIBUTED] += 1  # An app of that name mustn't pass for the remainder.
    labelled = {}
    for app in apps:
        label = next((label for label in app.possible_labels if uses[label] == 1), app.app_id)
        labelled[app.app_id] = replace(app, label=label)
    return labelled


def app_of(row: Mapping[str, Any]) -> App:
    name = row["app_name"] or row["app_id"]
    return App(row["publisher_id"], row["app_id"], name, row["platform"], label=name)


def _rejoined(values: list[str], names: Iterable[str]) -> Iterator[str]:
    """Values are split at commas, so the parts of a name such as "Kites, the Game" are put together again."""
    known = set(names)
    most_parts = 1 + max((name.count(",") for name in known), default=0)
    start = 0
    while start < len(values):
        lengths = range(most_parts, 1, -1)
        length = next((n for n in lengths if _comma_key(",".join(values[start : start + n])) in known), 1)
        yield ", ".join(values[start : start + length])
        start += length


def _comma_key(text: str) -> str:
    """For comparing names, also whatever spaces stood around their commas."""
    return ",".join(split(plain(text)))
