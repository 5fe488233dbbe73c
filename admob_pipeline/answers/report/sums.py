"""Adds the connector's rows up into the answer's: one for each currency and combination of dimensions."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from admob_pipeline.answers.report.answer import FIGURES, Kind, Row
from admob_pipeline.answers.report.figures import figures, metric_columns, summed_column
from admob_pipeline.answers.report.filters import app_of, tell_apart
from admob_pipeline.answers.report.question import ACCOUNT, OVERLAPPING, PERIODS, Question, parts_of
from admob_pipeline.answers.report.timeframe import AccountDays
from admob_pipeline.answers.report.times import Times, days_of, times_of
from admob_pipeline.marts.apps import UNATTRIBUTED
from source_admob.config import DIMENSIONS, METRICS

Key = tuple[Any, ...]  # A currency, and a value for each dimension but time.


class GroupId(NamedTuple):
    times: Times
    keys: Key
    is_remainder: bool  # It would otherwise merge with the rows whose country is unknown.


@dataclass(slots=True)
class Group:
    """What becomes one row."""

    names: dict[str, str] = field(default_factory=dict)
    named_on: date = date.min
    sums: dict[str, float] = field(default_factory=dict)
    previous_sums: dict[str, float] = field(default_factory=dict)


class Sums:
    def __init__(self, question: Question, *, compares: bool) -> None:
        self._question = question
        self._compares = compares
        self._summed = [summed_column(name) for name in question.report["metrics"]]
        self._time_columns = [name.lower() for name in question.by if name in PERIODS]
        dimensions = [DIMENSIONS[name] for name in question.by if name not in (ACCOUNT, *PERIODS)]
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

    def add(self, record: Mapping[str, Any], day: date, days: AccountDays) -> None:
        """`day` is the record's, and lies in one of the two periods of `days`."""
        is_previous = day < days.period.first
        times = times_of(day, days, self._time_columns)
        keys = tuple(record.get(column) for column in self._key_columns)
        is_remainder = bool(record.get("is_remainder") and self._unattributed_columns)
        group = self._groups[GroupId(times, keys, is_remainder)]

        sums = group.previous_sums if is_previous else group.sums
        for column in self._summed:
            if record.get(column) is not None:
                sums[column] = sums.get(column, 0) + record[column]
        if day >= group.named_on:  # Something that was renamed is one row, under its last name.
            group.named_on = day
            group.names.update({column: record[column] for column in self._name_columns if record.get(column)})
        if self._time_columns:
            self._account_days[keys][record["reporting_time_zone"]] = days
        if app_id := record.get("app_id"):
            latest = self._latest_app_rows.get(app_id)
            if latest is None or record["date"] > latest["date"]:
                self._latest_app_rows[app_id] = record

    def columns(self) -> dict[str, Kind]:
        columns = {}
        for name in self._question.by:
            if name in PERIODS:
                columns[name.lower()] = Kind.TEXT if name == "MONTH" else Kind.DATE
            elif name == ACCOUNT:
                columns["publisher_id"] = Kind.TEXT
            else:
                own = (DIMENSIONS[name].column, DIMENSIONS[name].label_column)
                columns |= {column: Kind.TEXT for column in own if column}
        columns["currency_code"] = Kind.TEXT
        for metric in self._question.metrics:
            columns |= metric_columns(metric, compares=self._compares)
        if "APP" in self._question.by:
            columns["app_label"] = Kind.TEXT
        if self._time_columns:
            columns["is_partial"] = Kind.BOOLEAN
        return columns

    def rows(self) -> list[Row]:
        """In no order."""
        columns = self.columns()
        apps = tell_apart([app_of(record) for record in self._latest_app_rows.values()])
        rows = []
        for (times, keys, is_remainder), group in self._groups.items():
            row: Row = dict.fromkeys(columns)
            row.update(zip(self._time_columns, times, strict=True))
            row.update(zip(self._key_columns, keys, strict=True))
            row.update(dict.fromkeys(self._unattributed_columns, UNATTRIBUTED) if is_remainder else group.names)
            row.update(self._figures(self._question.metrics, group))
            if "app_label" in columns:
                row["app_label"] = apps[row["app_id"]].label if row["app_id"] else row["app_name"]
            if "is_partial" in columns:
                row["is_partial"] = self._is_partial(row, keys)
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

    def _adds_up_over_rows(self, metric: str) -> bool:
        parts = parts_of(metric)
        if "AD_REQUESTS" in parts and any(name in self._question.by for name in OVERLAPPING):
            return False
        return all(METRICS[part].adds_up for part in parts)

    def _figures(self, metrics: list[str], group: Group) -> Row:
        return figures(metrics, group.sums, group.previous_sums if self._compares else None)

    def _is_partial(self, row: Row, keys: Key) -> bool:
        days = days_of(row)
        return days is None or not all(each.has_all_of(days) for each in self._account_days[keys].values())
