"""A report's definition, and the parts of it that are asked for."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple, Self

from source_admob.reports.calendar import span
from source_admob.reports.fields import DIMENSIONS, METRICS, Dimension, Metric

EARNINGS = "estimated_earnings_micros"
Filters = tuple[tuple[str, tuple[str, ...]], ...]
Row = dict[str, Any]


@dataclass(frozen=True)
class Report:
    report_type: str
    dimensions: tuple[Dimension, ...]
    metrics: tuple[Metric, ...]
    filters: Filters = ()

    @classmethod
    def of(cls, checked: Mapping[str, Any]) -> Self:
        metrics = tuple(metric for name, metric in METRICS.items() if name in checked["metrics"])
        filters = tuple(sorted((item["dimension"], tuple(item["values"])) for item in checked["filters"]))
        return cls(checked["report_type"], (), metrics, filters).by(checked["dimensions"])

    def by(self, names: Iterable[str]) -> Self:
        """With these dimensions, DATE and any that AdMob adds by itself."""
        asked = {"DATE", *names}
        wanted = asked | {DIMENSIONS[name].brings for name in asked}
        return replace(self, dimensions=tuple(field for name, field in DIMENSIONS.items() if name in wanted))

    def only(self, dimension: str, values: Iterable[str]) -> Self:
        """With this filter, in place of any other on the same dimension."""
        filters = dict(self.filters) | {dimension: tuple(values)}
        return replace(self, filters=tuple(sorted(filters.items())))

    @property
    def is_campaign(self) -> bool:
        """The campaign report has no header, footer, filters or currency setting."""
        return self.report_type == "campaign"

    @cached_property
    def totals(self) -> Self | None:
        """The same report by DATE alone, with the metrics that add up."""
        metrics = tuple(metric for metric in self.metrics if metric.adds_up)
        return replace(self.by([]), metrics=metrics) if metrics and not self.is_campaign else None

    @cached_property
    def has_earnings(self) -> bool:
        return METRICS["ESTIMATED_EARNINGS"] in self.metrics

    @cached_property
    def key_columns(self) -> list[str]:
        """What dimension_key is made of."""
        keys = sorted((field.name, field.column) for field in self.dimensions if not field.label_of)
        return ["publisher_id", *(column for _, column in keys)]

    @property
    def definition(self) -> dict[str, Any]:
        """What its rows mean, in a form that is the same however the config orders things."""
        return {
            "report_type": self.report_type,
            "dimensions": sorted(dimension.name for dimension in self.dimensions),
            "metrics": sorted(metric.name for metric in self.metrics),
            "filters": {dimension: sorted(values) for dimension, values in self.filters},
        }


@dataclass(frozen=True)
class Query:
    """One request: some days of a report."""

    report: Report
    first_day: date
    last_day: date
    can_shrink: bool = False  # Its caller would rather ask for less than wait.
    in_account_currency: bool = False

    @property
    def days(self) -> list[date]:
        return span(self.first_day, self.last_day)


class Fetched(NamedTuple):
    """The answer to a query."""

    row_count: int
    records: Iterable[Row]  # Flattened only when they are read.


Fetch = Callable[[Query], Fetched]
