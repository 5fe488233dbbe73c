"""The money that a report's rows lack, though the report by date alone has it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import date
from math import prod

# The columns that a shortfall makes smaller. They shrink together, so that the rates stay as they were.
SHORTENED_COLUMNS = ("micros", "impressions", "clicks")


@dataclass
class Shortfall:
    """The share that is missing on every day, and on days that have a share of their own."""

    every_day: float = 0.0
    by_day: dict[date, float] = field(default_factory=dict)

    def on(self, day: date) -> float:
        return self.by_day.get(day, self.every_day)


@dataclass
class Gaps:
    """One account's gaps. Each is kept under the dimension that loses the money, or under None if all do."""

    lags: dict[str | None, int] = field(default_factory=dict)
    shortfalls: dict[str | None, Shortfall] = field(default_factory=dict)
    apps_without_detail: frozenset[int] = frozenset()  # by rank

    def shorten(self, share: float, days: Iterable[date] | None, dimension: str | None) -> None:
        if share > 1:
            raise ValueError("share is a share of the day's money, so it is at most 1.")
        if days is None:
            self.shortfalls[dimension] = Shortfall(share)
        else:
            self.shortfalls.setdefault(dimension, Shortfall()).by_day.update(dict.fromkeys(days, share))

    def share_kept(self, dimensions: Collection[str], day: date, today: date) -> float:
        """How much of a day a report shows, if it has these dimensions beside the date."""
        if not dimensions:
            return 1.0
        causes = (None, *dimensions)
        if any((today - day).days < self.lags.get(cause, 0) for cause in causes):
            return 0.0
        return prod(1 - self.shortfalls[cause].on(day) for cause in causes if cause in self.shortfalls)
