"""Compares a day's rows with AdMob's total. The total is the truth, and the difference is the remainder."""

from collections.abc import Mapping
from dataclasses import dataclass

from source_admob.reports.cells import MICROS
from source_admob.reports.report import EARNINGS

TINY_DAY_IMPRESSIONS = 1000


@dataclass(frozen=True)
class Shortfall:
    """The total less the rows. It is negative if they exceed the total."""

    total: Mapping[str, int]  # By column. It is empty if AdMob has no total for the day.
    sums: Mapping[str, int]  # The rows' earnings, impressions and clicks, as far as the report has those.
    row_count: int

    @property
    def micros(self) -> int:
        return self.total.get(EARNINGS, 0) - self.sums.get(EARNINGS, 0)

    @property
    def is_rounding(self) -> bool:
        """AdMob rounds each row to a micro."""
        return abs(self.micros) <= self.row_count

    @property
    def remainder(self) -> dict[str, int]:
        """By column. Rows that have no total get none, since that total is likelier late or false than zero."""
        if self.is_rounding or not self.total:
            return {}
        return {column: self.total[column] - in_rows for column, in_rows in self.sums.items()}

    @property
    def excess_percent(self) -> float:
        """How far the rows exceed the total, counted up to 100."""
        total = abs(self.total.get(EARNINGS, 0))
        return min(100, -100 * self.micros / total) if total else 100

    def may_be_doubled(self, accepted_percent: float) -> bool:
        """Whether the rows exceed the total by more than that. A tiny day may exceed it by any share."""
        # One unit of some currencies, such as the rupiah, is next to nothing. So few impressions make a day tiny too.
        impressions = (self.total or self.sums).get("impressions")
        is_tiny = -self.micros <= MICROS or (impressions is not None and impressions < TINY_DAY_IMPRESSIONS)
        return not is_tiny and self.excess_percent > accepted_percent
