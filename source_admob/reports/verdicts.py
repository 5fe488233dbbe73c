"""Says what becomes of a day, from its rows, AdMob's total and what is stored."""

from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from source_admob.reports import version1
from source_admob.reports.ledger import Day, Ledger, Status
from source_admob.reports.period import Period
from source_admob.reports.places import Reading
from source_admob.reports.report import Report
from source_admob.reports.shortfall import Shortfall
from source_admob.reports.totals import Totals


class Verdict(Enum):
    WHOLE = auto()  # The rows agree with the total, and are sent.
    DIFFERS = auto()  # They don't, and are sent with a remainder.
    NO_TOTAL = auto()  # AdMob has no total for them, so they are sent as they are.
    EMPTIED = auto()  # A stored day has no rows and no total. It gets tombstones, unless too many days do.
    EXPIRED = auto()  # AdMob no longer gives the rows. Nothing is sent or removed.
    WORSE = auto()  # What is stored is closer to the same total, and stays.
    MISSING = auto()  # There is a total but no rows, and a remainder can't stand in for them. The day stays open.
    TOO_MUCH = auto()  # The rows exceed the total so far that they may be doubled. The day stays open.


@dataclass(frozen=True)
class Judge:
    report: Report
    period: Period
    totals: Totals
    ledger: Ledger
    accepted_percent: float
    salt: bytes

    @property
    def accepts_anything(self) -> bool:
        return self.accepted_percent == 100

    def shortfall(self, day: date, reading: Reading) -> Shortfall:
        return Shortfall(self.totals.of(day), reading.sums(self.report), len(reading.rows))

    def verdict(self, day: date, stored: Day, reading: Reading) -> Verdict:
        """The first rule that fits decides."""
        has_rows, has_total = bool(reading.rows), bool(self.totals.of(day))
        shortfall = self.shortfall(day, reading)
        if not has_rows and self.has_expired(day, stored):
            return Verdict.EXPIRED
        if not has_rows and not has_total:
            had_rows = stored.places > 0 and stored.status is not Status.REDEFINED
            return Verdict.EMPTIED if had_rows else Verdict.WHOLE
        if not self.report.has_earnings:
            return Verdict.WHOLE if has_rows or self.accepts_anything else Verdict.MISSING
        if shortfall.is_rounding:
            return Verdict.WHOLE
        if has_total and self.adds_up(day, stored) and abs(shortfall.micros) > abs(stored.remainder):
            return Verdict.WORSE
        if not has_rows and self._needs_rows(day, stored):
            return Verdict.MISSING
        if has_rows and not self.period.is_young(day) and shortfall.may_be_doubled(self.accepted_percent):
            return Verdict.TOO_MUCH
        return Verdict.DIFFERS if has_total else Verdict.NO_TOTAL

    def has_expired(self, day: date, stored: Day) -> bool:
        """Whether AdMob has forgotten this day, if it gives no rows for it."""
        if not self.period.is_old(day) or stored.status is Status.REDEFINED:
            return False
        if not self.totals.of(day):
            return not self.totals.has_one_before(day)  # AdMob forgets its oldest days first.
        can_get_a_remainder = self.report.has_earnings and not (stored.may_hold_rows or stored.has_old_ids)
        return not can_get_a_remainder

    def has_same_totals(self, day: date, stored: Day) -> bool:
        """An open day has none."""
        return stored.totals_digest == self.totals.digest(day, stored.places, self.salt) and not stored.other_currency

    def adds_up(self, day: date, stored: Day) -> bool:
        """Whether what is stored, with any remainder, is known to equal today's total."""
        return self.has_same_totals(day, stored) and stored.status is not Status.EXPIRED and not stored.lacks_remainder

    def _needs_rows(self, day: date, stored: Day) -> bool:
        """Whether a remainder alone would replace a settled day's rows, or add to rows that only rows can withdraw."""
        if version1.may_hold_old_rows(self.ledger, stored):
            return True
        return stored.may_hold_rows and not (self.period.is_young(day) or self.accepts_anything)
