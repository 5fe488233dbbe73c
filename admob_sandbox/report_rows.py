"""Sums the facts into a report's rows."""

from collections import defaultdict, deque
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from itertools import repeat
from operator import add, attrgetter, itemgetter
from random import Random
from typing import Any

from admob_sandbox.behaviour import Behaviour
from admob_sandbox.facts import Studio
from admob_sandbox.fields import REPORTS, convert, fact_column, period_value
from admob_sandbox.gaps import SHORTENED_COLUMNS
from admob_sandbox.market import ADMOB_NETWORK
from admob_sandbox.report_spec import SortCondition, Spec
from admob_sandbox.report_values import DimensionValue, Row, metric_values, value_maps

# One row before it is spelt out: its period, its group's number, then a sum for each column, `present` first.
# It is a plain tuple because a large report makes 100,000 of them.
Sums = tuple[Any, ...]
PERIOD, GROUP, PRESENT = 0, 1, 2

FIRST_DAY_OF_SERVING_RESTRICTION = date(2021, 3, 13)


class Query:
    """One report over one account. Each `order` but 0 gives its own order of rows, and of the keys in them."""

    def __init__(self, studio: Studio, report: str, spec: Spec, behaviour: Behaviour, order: int = 0) -> None:
        self._studio, self._report, self._spec, self._order = studio, report, spec, order
        self._fields = fields = REPORTS[report]
        self._slots = studio.table(report).slots
        self._period = next((name for name in spec.dimensions if name in fields.periods), None)
        self._dimensions = {name: fields.dimensions[name] for name in spec.dimensions if name != self._period}
        self._metrics = {name: fields.metrics[name] for name in spec.metrics}
        for name in self._metrics.keys() & behaviour.value_keys.keys():
            self._metrics[name] = self._metrics[name].sent_as(behaviour.value_keys[name])
        self._has_dashed_dates = behaviour.has_dashed_dates
        needed = (column for metric in self._metrics.values() for column in (metric.column, metric.per) if column)
        self._columns = list(dict.fromkeys(["present", "impressions", *needed]))
        self._groups = self._group_slots()

    def run(self, limit: int) -> tuple[int, Iterator[Row]]:
        """How many rows there are, and the rows. Those past the limit are dropped without a word."""
        random = Random(repr(self._spec) + (str(self._order) if self._order else ""))
        periods = list(self._days_by_period().items())
        random.shuffle(periods)
        found: list[Sums] = []
        for period, days in periods:
            if len(found) >= limit and not self._spec.sort_conditions:
                break
            found += self._sum(period, days)
        random.shuffle(found)
        for condition in reversed(self._spec.sort_conditions):
            keys = {sums: _sort_key(condition, row) for sums, row in zip(found, self._rows(found), strict=True)}
            found.sort(key=keys.__getitem__, reverse=condition.order == "DESCENDING")
        del found[limit:]
        return len(found), self._rows(found)

    def _group_slots(self) -> list[list[int]]:
        """The slots that pass the filters, by the row that they fall into."""
        filters: list[tuple[attrgetter[Any], set[Any]]] = [
            (attrgetter(self._fields.dimensions[condition.dimension].value), set(condition.matches_any.values))
            for condition in self._spec.dimension_filters
            if condition.dimension not in self._fields.periods
        ]
        if self._report == "network":
            filters.append((attrgetter("line.source.ad_source_id"), {ADMOB_NETWORK.ad_source_id}))
        if "SERVING_RESTRICTION" in self._spec.named_dimensions:  # Google has none for waterfall sources.
            filters.append((attrgetter("line.source.is_bidding"), {True}))
        indexes = list(range(len(self._slots)))
        for get, values in filters:
            indexes = [index for index in indexes if get(self._slots[index]) in values]
        if (apps := self._studio.gaps.apps_without_detail) and self._dimensions.keys() - {"APP"}:
            indexes = [index for index in indexes if self._slots[index].app_rank not in apps]
        if not self._dimensions:
            return [indexes]
        key = attrgetter(*(dimension.value for dimension in self._dimensions.values()))
        groups = defaultdict(list)
        for index in indexes:
            groups[key(self._slots[index])].append(index)
        return list(groups.values())

    def _days_by_period(self) -> dict[str, list[date]]:
        filters = [each for each in self._spec.dimension_filters if each.dimension in self._fields.periods]
        days = self._spec.date_range
        periods = defaultdict(list)
        oldest = self._studio.details_from if self._dimensions else self._studio.totals_from
        if self._studio.days_served is not None:
            oldest = max(oldest, self._studio.today() - timedelta(self._studio.days_served - 1))
        if "SERVING_RESTRICTION" in self._spec.named_dimensions:
            oldest = max(oldest, FIRST_DAY_OF_SERVING_RESTRICTION)
        for day in self._studio.days(max(oldest, days.start_date.to_date()), days.end_date.to_date()):
            passes = all(period_value(each.dimension, day) in each.matches_any.values for each in filters)
            if passes and self._share_kept(day) > 0:
                periods[self._period_of(day)].append(day)
        return periods

    def _period_of(self, day: date) -> str:
        if self._period == "DATE" and self._has_dashed_dates:
            return day.isoformat()
        return period_value(self._period, day) if self._period else ""

    def _sum(self, period: str, days: list[date]) -> list[Sums]:
        sums: dict[str, list[int]] = {}
        for day in days:
            share = self._share_kept(day)
            facts = self._studio.columns(self._report, day)
            for column in self._columns:
                amounts = list(facts[fact_column(column, self._report, self._spec.named_dimensions)])
                if share != 1 and column in SHORTENED_COLUMNS:
                    # Each fact shrinks by itself, so that filtered parts still add up to the whole report.
                    amounts = [round(amount * share) for amount in amounts]
                get = amounts.__getitem__
                of_day = [get(group[0]) if len(group) == 1 else sum(map(get, group)) for group in self._groups]
                sums[column] = list(map(add, sums[column], of_day)) if column in sums else of_day
        if (target := self._spec.localization_settings.currency_code) and "micros" in sums:
            sums["micros"] = [convert(micros, self._studio.account.currency_code, target) for micros in sums["micros"]]
        rows = zip(repeat(period), range(len(self._groups)), *sums.values())
        return [row for row in rows if row[PRESENT]]

    def _share_kept(self, day: date) -> float:
        if self._report == "campaign":
            return 1.0
        return self._studio.gaps.share_kept(self._dimensions, day, self._studio.today())

    def _rows(self, found: list[Sums]) -> Iterator[Row]:
        """Works a column at a time, which is faster than a row at a time."""

        def column(name: str) -> Iterator[int]:
            return map(itemgetter(PRESENT + self._columns.index(name)), found)

        # A group's slots agree in every dimension of the report, so its first stands for all.
        slots = [self._slots[self._groups[sums[GROUP]][0]] for sums in found]
        cell = cache(DimensionValue)
        dimensions = {}
        if self._period:
            dimensions[self._period] = map(cell, map(itemgetter(PERIOD), found))
        for name, dimension in self._dimensions.items():
            values = map(attrgetter(dimension.value), slots)
            labels = map(attrgetter(dimension.label), slots) if dimension.label else repeat(None)
            dimensions[name] = map(cell, values, labels)
        metrics = {
            name: metric_values(metric, column(metric.column), column(metric.per or "present"))
            for name, metric in self._metrics.items()
        }
        if self._report == "mediation" and "CLICKS" in metrics:  # A count can be left out too.
            pairs = zip(metrics["CLICKS"], column("impressions"), strict=True)
            metrics["CLICKS"] = (clicks if impressions else None for clicks, impressions in pairs)
        dimensions, metrics = _rotated(dimensions, self._order), _rotated(metrics, self._order)
        return map(Row, value_maps(dimensions) if dimensions else repeat(None), value_maps(metrics))


def _rotated(columns: dict[str, Any], steps: int) -> dict[str, Any]:
    """Unlike a shuffle, this never gives two replies in a row the same order of keys."""
    items = deque(columns.items())
    items.rotate(steps)
    return dict(items)


def _sort_key(condition: SortCondition, row: Row) -> Any:
    if condition.dimension:
        return getattr(row.dimension_values, condition.dimension).value or ""
    value = getattr(row.metric_values, condition.metric or "")
    return float(value.integer_value or value.micros_value or value.double_value or 0) if value else 0
