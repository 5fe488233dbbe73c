"""Counts the rows that failed validation. Each account is judged apart, so that a large one can't hide a small one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from source_admob.codes import Code
from source_admob.errors import ConfigError
from source_admob.reports.ledger import Day
from source_admob.reports.places import Reading
from source_admob.summary import AccountSummary

MAX_REJECTED_PERCENT = 2
MIN_REJECTED_ROWS = 10


@dataclass
class RejectedRows:
    rows_read: int = 0
    misdated: int = 0
    negative: int = 0  # Such rows are marked too, but they add up, so no number of them fails a sync.
    by_day: dict[date, int] = field(default_factory=dict)  # The others.

    def add_misdated(self, count: int) -> None:
        self.rows_read += count
        self.misdated += count

    def add_day(self, day: date, reading: Reading) -> None:
        self.rows_read += len(reading.rows)
        self.negative += reading.negative
        if reading.rejected > reading.negative:
            self.by_day[day] = reading.rejected - reading.negative

    def warn_or_fail(self, days: Mapping[date, Day], summary: AccountSummary) -> list[date]:
        """Warns or fails. After a failure it returns the bad days, which must stay open or the next sync would pass."""
        if self.negative:
            cause = f"{self.negative:,} rows have negative earnings. They are marked, and count in sums."
            summary.warn(Code.ROWS_REJECTED, cause)
        rejected = self.misdated + sum(self.by_day.values())
        if not rejected:
            return []
        # Counted since the first bad day, so that good days dilute the bad ones and the failure ends.
        first_bad_day = min(self.by_day, default=date.max)
        rows = max(self.rows_read, sum(entry.places for day, entry in days.items() if day >= first_bad_day))
        counts = f"{rejected:,} of {rows:,} rows failed validation"
        if self.by_day:
            counts += f", from {first_bad_day} on"
        if rejected < MIN_REJECTED_ROWS or 100 * rejected <= MAX_REJECTED_PERCENT * rows:
            summary.warn(Code.ROWS_REJECTED, f"{counts}. They are marked: see their validation_error.")
            return []
        cause = (
            f"{counts}, over the limit of {MAX_REJECTED_PERCENT}%. They were sent: see their validation_error. If "
            "AdMob keeps giving them so, move start_date past them."
        )
        summary.fail(ConfigError(cause, Code.ROWS_REJECTED))
        return list(self.by_day)
