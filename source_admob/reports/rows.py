"""Flattens AdMob's report rows into records, and converts micros.

    {"dimensionValues": {"DATE": {"value": "20260601"}, "APP": {"value": "ca-app-pub-1~2", "displayLabel": "Game"}},
     "metricValues": {"ESTIMATED_EARNINGS": {"microsValue": "1250000"}}}

becomes

    {"date": "2026-06-01", "app_id": "ca-app-pub-1~2", "app_name": "Game",
     "estimated_earnings": 1.25, "estimated_earnings_micros": 1250000, ...}
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from hashlib import sha256
from typing import Any

from msgspec import Raw
from msgspec.structs import astuple
from orjson import dumps

from source_admob.reports import cells
from source_admob.reports.calendar import name_days
from source_admob.reports.fields import Dimension, Kind, Metric
from source_admob.reports.report import EARNINGS, Query, Row

NEGATIVE_EARNINGS = "ESTIMATED_EARNINGS is negative"
ROWS_AT_ONCE = 64  # Few enough to stay in the processor's cache.

Columns = dict[str, list[Any]]
Faults = dict[int, list[str]]  # What is wrong with each rejected row, by its index.


def hashed(key: Sequence[Any]) -> str:
    """Users store these, so the recipe never changes. JSON keeps values apart whatever characters they hold."""
    return sha256(dumps(key)).hexdigest()[:32]


def flatten(query: Query, raws: Sequence[Raw], account_columns: Mapping[str, str]) -> Iterator[Row]:
    """One record for each row. `account_columns` are the same on every record, such as publisher_id."""
    iso_dates = {f"{day:%Y%m%d}": str(day) for day in query.days}
    iso_dates |= {str(day): str(day) for day in query.days}  # One of Google's guides shows this form.
    for start in range(0, len(raws), ROWS_AT_ONCE):
        yield from _records(query, raws[start : start + ROWS_AT_ONCE], account_columns, iso_dates)


def _records(
    query: Query, raws: Sequence[Raw], account_columns: Mapping[str, str], iso_dates: Mapping[str, str]
) -> list[Row]:
    """Works a column at a time, which is twice as fast as a row at a time."""
    report = query.report
    faults: Faults = defaultdict(list)
    cells_by_field = _decode(query, raws, faults)
    columns: Columns = {name: [value] * len(raws) for name, value in account_columns.items()}
    for dimension in report.dimensions:
        columns |= _dimension_columns(dimension, cells_by_field[dimension.name])
    for metric in report.metrics:
        columns |= _metric_columns(metric, cells_by_field[metric.name])
    columns["date"] = [
        iso_dates.get(written) or _rejected_date(written, query, faults[index])
        for index, written in enumerate(columns["date"])
    ]
    for index, micros in enumerate(columns.get(EARNINGS, ())):
        if micros and micros < 0:
            faults[index].append(NEGATIVE_EARNINGS)
    keys = zip(*(columns[name] for name in report.key_columns), strict=True)
    columns["dimension_key"] = [hashed(key) for key in keys]
    columns["validation_error"] = columns["raw_row"] = [None] * len(raws)

    names = list(columns)
    records = [dict(zip(names, values)) for values in zip(*columns.values(), strict=True)]  # noqa: B905
    for index, found in faults.items():
        if found:
            records[index] |= {"validation_error": "; ".join(found), "raw_row": cells.as_text(raws[index])}
    return records


def _decode(query: Query, raws: Sequence[Raw], faults: Faults) -> dict[str, Sequence[Any]]:
    """Each field's cells, one for each row."""
    report = query.report
    decode = cells.decoder(report).decode
    rows = []
    for index, raw in enumerate(raws):
        try:
            row = decode(raw)
        except ValueError:
            row, faults[index] = cells.salvage(report, raw)
        rows.append(astuple(row.dimensionValues) + astuple(row.metricValues))
    names = [field.name for field in report.dimensions] + [field.name for field in report.metrics]
    return dict(zip(names, zip(*rows, strict=True), strict=True))


def _dimension_columns(dimension: Dimension, texts: Sequence[cells.Text]) -> Columns:
    columns = {dimension.column: [text.value or None for text in texts]}
    if dimension.label_column:
        columns[dimension.label_column] = [text.display_label for text in texts]
    return columns


def _metric_columns(metric: Metric, numbers: Sequence[cells.Number]) -> Columns:
    """The value that AdMob usually sends is tried first, which saves a call for each cell."""
    if metric.micros_column:
        exact = [number.micros_value or number.as_micros() for number in numbers]
        amounts = [None if micros is None else micros / cells.MICROS for micros in exact]
        return {metric.column: amounts, metric.micros_column: exact}
    if metric.kind is Kind.COUNT:
        return {metric.column: [number.integer_value for number in numbers]}
    return {metric.column: [number.double_value or number.as_number() for number in numbers]}


def _rejected_date(written: str | None, query: Query, faults: list[str]) -> str | None:
    """A date that isn't one of the days asked for. Its fault comes first, where readers of the table look for it."""
    try:
        day = date.fromisoformat(written or "")
    except ValueError:
        faults.insert(0, "DATE is not a real day")
        return None
    faults.insert(0, f"DATE is outside the days asked for ({name_days(query.days)})")
    return str(day)
