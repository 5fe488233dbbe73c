"""Adds the connector's rows up into the answer's: one for each currency and combination of dimensions.

Ratios are worked out from the integer sums, and so is each figure's change from the previous period.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from admob_pipeline.answers.report.answer import FIGURES, Kind, Row
from admob_pipeline.answers.report.filters import app_of, tell_apart
from admob_pipeline.answers.report.question import ACCOUNT, OVERLAPPING, RATIOS, TIME_UNITS, Question, parts_of
from admob_pipeline.answers.report.timeframe import AccountDays, Times
from admob_pipeline.common.money import exact
from admob_pipeline.common.periods import Unit
from admob_pipeline.marts.apps import UNATTRIBUTED
from source_admob.config import DIMENSIONS, METRICS

Key = tuple[Any, ...]  # A currency, and a value for each dimension but time.
ColumnSums = dict[str, float]  # By the connector's column. Money is in micros.

# A week goes by its Monday. Longer units go by their names, such as 2026-Q4.
DATED_UNITS = (Unit.DAY, Unit.WEEK)


class GroupId(NamedTuple):
    times: Times
    keys: Key
    is_remainder: bool  # It would otherwise merge with the rows whose country is unknown.


@dataclass(slots=True)
class Group:
    """What becomes one row."""

    names: dict[str, str] = field(default_factory=dict)
    named_on: date = date.min
    sums: ColumnSums = field(default_factory=dict)
    previous_sums: ColumnSums = field(default_factory=dict)


class Sums:
    def __init__(self, question: Question, *, compares: bool) -> None:
        self._question = question
        self._compares = compares
        self._summed = [_summed_column(name) for name in question.report["metrics"]]
        self._time_columns = {name.lower(): TIME_UNITS[name] for name in question.by if name in TIME_UNITS}
        dimensions = [DIMENSIONS[name] for name in question.by if name not in (ACCOUNT, *TIME_UNITS)]
        self._key_columns = ["currency_code", *(each.column for each in dimensions if not each.label_of)]
        if ACCOUNT in question.by:
            self._key_columns.append("publisher_id")
        self._name_columns = [each.label_column for each in dimensions if each.label_column]
        self._name_columns += [each.column for each in dimensions if each.label_of]
        # Where the remainder says what it is: in each name, and in each dimension that has none, such as the country.
        self._unattributed_columns = [each.label_column or each.column for each in dimensions]

        self._groups: dict[GroupId, Group] = defaultdict(Group)
        self._account_days: dict[Key, dict[str, AccountDays]] = defaultdict(dict)  # Of each key's accounts, by zone.
        self._latest_app_rows: dict[str, Mapping[str, Any]] = {}
        self._listings: dict[tuple[str, date], list[tuple[bool, Times]]] = {}  # By zone and day.

    def add(self, record: Mapping[str, Any], day: date, days: AccountDays) -> None:
        """`day` is the record's. It counts in each of the two periods of `days` that holds it."""
        zone = record["reporting_time_zone"]
        if (zone, day) not in self._listings:
            self._listings[zone, day] = list(days.listings(day, list(self._time_columns.values())))
        keys = tuple(record.get(column) for column in self._key_columns)
        is_remainder = bool(record.get("is_remainder") and self._unattributed_columns)
        for is_previous, times in self._listings[zone, day]:
            group = self._groups[GroupId(times, keys, is_remainder)]
            sums = group.previous_sums if is_previous else group.sums
            for column in self._summed:
                if record.get(column) is not None:
                    sums[column] = sums.get(column, 0) + record[column]
            if day >= group.named_on:  # Something that was renamed is one row, under its last name.
                group.named_on = day
                group.names.update({column: record[column] for column in self._name_columns if record.get(column)})
        if self._time_columns:
            self._account_days[keys][zone] = days
        if app_id := record.get("app_id"):
            latest = self._latest_app_rows.get(app_id)
            if latest is None or record["date"] > latest["date"]:
                self._latest_app_rows[app_id] = record

    def columns(self) -> dict[str, Kind]:
        columns = {}
        for name in self._question.by:
            if name in TIME_UNITS:
                columns[name.lower()] = Kind.DATE if TIME_UNITS[name] in DATED_UNITS else Kind.TEXT
            elif name == ACCOUNT:
                columns["publisher_id"] = Kind.TEXT
            else:
                own = (DIMENSIONS[name].column, DIMENSIONS[name].label_column)
                columns |= {column: Kind.TEXT for column in own if column}
        columns["currency_code"] = Kind.TEXT
        for metric in self._question.metrics:
            columns |= _metric_columns(metric, compares=self._compares)
        if "APP" in self._question.by:
            columns["app_label"] = Kind.TEXT
        if self._time_columns:
            columns["is_partial"] = Kind.BOOLEAN
        return columns

    def rows(self) -> list[Row]:
        """In no order."""
        columns = self.columns()
        apps = tell_apart([app_of(record) for record in self._latest_app_rows.values()])
        time_cells = cache(self._time_cells)
        rows = []
        for (times, keys, is_remainder), group in self._groups.items():
            row: Row = dict.fromkeys(columns) | time_cells(times)
            row.update(zip(self._key_columns, keys, strict=True))
            row.update(dict.fromkeys(self._unattributed_columns, UNATTRIBUTED) if is_remainder else group.names)
            row.update(self._figures(self._question.metrics, group))
            if "app_label" in columns:
                row["app_label"] = apps[row["app_id"]].label if row["app_id"] else row["app_name"]
            if "is_partial" in columns:
                row["is_partial"] = not all(days.has_all_of(times) for days in self._account_days[keys].values())
            rows.append(row)
        return rows

    def totals(self) -> list[Row]:
        by_currency: dict[str, Group] = defaultdict(Group)
        for group_id, group in self._groups.items():
            total = by_currency[group_id.keys[0]]
            for column in self._summed:
                total.sums[column] = total.sums.get(column, 0) + group.sums.get(column, 0)
                total.previous_sums[column] = total.previous_sums.get(column, 0) + group.previous_sums.get(column, 0)
        metrics = [metric for metric in self._question.metrics if self._adds_up_over_rows(metric)]
        blank = dict.fromkeys(name for name, kind in self.columns().items() if kind in FIGURES)
        totals = sorted(by_currency.items())
        return [{"currency_code": code} | blank | self._figures(metrics, total) for code, total in totals]

    def _time_cells(self, times: Times) -> Row:
        return {
            column: period.first if unit in DATED_UNITS else period.name
            for (column, unit), period in zip(self._time_columns.items(), times, strict=True)
            if period
        }

    def _adds_up_over_rows(self, metric: str) -> bool:
        parts = parts_of(metric)
        if "AD_REQUESTS" in parts and any(name in self._question.by for name in OVERLAPPING):
            return False
        return all(METRICS[part].adds_up for part in parts)

    def _figures(self, metrics: list[str], group: Group) -> Row:
        """Values for the columns of `_metric_columns`."""
        row: Row = {}
        for metric in metrics:
            name, value = METRICS[metric].column, _value(metric, group.sums)
            values = {name: value}
            if self._compares:
                previous = _value(metric, group.previous_sums)
                change = None if value is None or previous is None else value - previous
                values |= {f"previous_{name}": previous, f"{name}_change": change}
                # A remainder can be negative, and a rise from there is still a rise.
                percent = 100 * change / abs(previous) if previous and change is not None else None
                row[f"{name}_change_percent"] = percent
            for column, figure in values.items():
                if METRICS[metric].micros_column:
                    row[column] = None if figure is None else exact(int(figure))
                    row[f"{column}_micros"] = figure
                else:
                    row[column] = figure
        return row


def _summed_column(metric: str) -> str:
    return METRICS[metric].micros_column or METRICS[metric].column


def _metric_columns(metric: str, *, compares: bool) -> dict[str, Kind]:
    name, kind = METRICS[metric].column, _kind(metric)
    columns = {}
    for column in (name, f"previous_{name}", f"{name}_change") if compares else (name,):
        columns[column] = kind
        if kind is Kind.MONEY:
            columns[f"{column}_micros"] = Kind.MICROS
    if compares:
        columns[f"{name}_change_percent"] = Kind.PERCENT
    return columns


def _kind(metric: str) -> Kind:
    if METRICS[metric].micros_column:
        return Kind.MONEY
    if METRICS[metric].adds_up:
        return Kind.COUNT
    return Kind.FRACTION if metric in RATIOS else Kind.SECONDS


def _value(metric: str, sums: ColumnSums) -> float | None:
    if metric not in RATIOS:
        return sums.get(_summed_column(metric), 0 if METRICS[metric].adds_up else None)
    ratio = RATIOS[metric]
    numerator = ratio.times * sums.get(_summed_column(ratio.numerator), 0)
    denominator = sums.get(_summed_column(ratio.denominator), 0)
    if denominator <= 0:  # A remainder's impressions can be negative, and then it has no eCPM.
        return None
    if METRICS[metric].micros_column:
        return round(Fraction(int(numerator), int(denominator)))
    return numerator / denominator
