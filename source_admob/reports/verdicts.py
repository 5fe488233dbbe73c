"""Says what becomes of a day, from its rows, AdMob's total and what is stored."""

from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from source_admob.reports import version1
from source_admob.reports.cells import MICROS
from source_admob.reports.ledger import Day, Ledger, Status
from source_admob.reports.period import Period
from source_admob.reports.places import Reading
from source_admob.reports.report import Report
from source_admob.reports.totals import Totals


class Verdict(Enum):
    WHOLE = auto()  # The rows agree with the total, and are sent.
    SHORT = auto()  # They fall short of it, and are sent with a remainder.
    EXCESS = auto()  # They exceed it a little, and are sent as they are.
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

    def verdict(self, day: date, stored: Day, reading: Reading) -> Verdict:
        """The first rule that fits decides."""
        has_rows = bool(reading.rows)
        shortfall = self.totals.earnings(day) - reading.earnings
        if not has_rows and self.has_expired(day, stored):
            return Verdict.EXPIRED
        if not has_rows and not self.totals.of(day):
            had_rows = stored.places > 0 and stored.status is not Status.REDEFINED
            return Verdict.EMPTIED if had_rows else Verdict.WHOLE
        if not self.report.has_earnings:
            return Verdict.WHOLE if has_rows or self.accepts_anything else Verdict.MISSING
        if abs(shortfall) <= len(reading.rows):  # AdMob rounds each row to a micro.
            return Verdict.WHOLE
        if shortfall > stored.remainder and self._adds_up(day, stored):
            return Verdict.WORSE
        if not has_rows and self._needs_rows(day, stored):
            return Verdict.MISSING
        if shortfall > 0:
            return Verdict.SHORT
        return Verdict.EXCESS if self.accepts_excess(day, -shortfall) else Verdict.TOO_MUCH

    def has_expired(self, day: date, stored: Day) -> bool:
        """For a day without rows. If it has a total, and the table surely has none of its rows, it gets a remainder."""
        if not self.period.may_have_expired(day) or stored.status is Status.REDEFINED:
            return False
        can_get_a_remainder = self.report.has_earnings and not (stored.may_hold_rows or stored.has_old_ids)
        return not (self.totals.of(day) and can_get_a_remainder)

    def accepts_excess(self, day: date, micros: int) -> bool:
        most = max(MICROS, abs(self.totals.earnings(day)) * self.accepted_percent / 100)
        return micros <= most or self.period.is_young(day) or self.accepts_anything

    def has_same_totals(self, day: date, stored: Day) -> bool:
        """An open day has none."""
        return stored.totals_digest == self.totals.digest(day, stored.places, self.salt) and not stored.other_currency

    def is_alarming(self, day: date, remainder: int) -> bool:
        """With so large a remainder, the reading is likelier to be broken than AdMob."""
        if self.period.is_young(day) or self.period.may_have_expired(day):
            return False
        if self.report.may_fall_short:
            return False
        return remainder > max(MICROS, self.totals.earnings(day) / 2)

    def _adds_up(self, day: date, stored: Day) -> bool:
        """Whether what is stored, with any remainder, is known to equal today's total."""
        is_compared = self.has_same_totals(day, stored) and stored.status is not Status.EXPIRED
        return is_compared and abs(stored.difference) <= stored.places

    def _needs_rows(self, day: date, stored: Day) -> bool:
        """Whether a remainder alone would replace AdMob's rows, or stand beside rows that only rows can withdraw."""
        if version1.may_hold_old_rows(self.ledger, stored):
            return True
        user_gave_them_up = self.accepts_anything and not self.period.is_young(day)
        return stored.may_hold_rows and not user_gave_them_up
