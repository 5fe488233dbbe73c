"""The days that a question is about, and those that it is compared with. Both can depend on an account's today."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.periods import Period, parse_ends
from source_admob.config import KEPT_DAYS

DEFAULT_DAYS = 30
ADMOB_LAG = timedelta(hours=4)
DAY = timedelta(days=1)


@dataclass(frozen=True)
class AccountDays:
    """A timeframe in one time zone."""

    period: Period
    previous: Period | None  # None unless the question compares.
    offset: relativedelta  # From a day of the previous period to the day that it stands beside.
    arriving_from: date

    def __contains__(self, day: date) -> bool:
        return day in self.period or (self.previous is not None and day in self.previous)

    def has_all_of(self, days: Period) -> bool:
        return days.first in self.period and days.last in self.period and days.last < self.arriving_from


@dataclass(frozen=True)
class Timeframe:
    """Either it has a `first` day, or it is the `recent_days` before each account's own today."""

    now: datetime
    first: date | None
    last: date | None
    recent_days: int
    months: int  # How many whole calendar months were asked for, if that is what the period is. Otherwise 0.
    compares: bool

    def in_zone(self, zone: str) -> AccountDays | None:
        """None if the period hasn't begun there."""
        today = self.now.astimezone(ZoneInfo(zone)).date()
        arriving_from = (self.now - ADMOB_LAG).astimezone(ZoneInfo(zone)).date()
        return self._days(today, arriving_from)

    def earliest_day(self) -> date:
        """In any zone, where today is at most a day from UTC's."""
        todays = (self.now.date() - DAY, self.now.date() + DAY)
        candidates = filter(None, (self._days(today, today) for today in todays))
        earliest = min(((days.previous or days.period).first for days in candidates), default=None)
        if earliest is None:
            raise AdmobError(f"The period begins on {self.first}, which is in the future.")
        return earliest

    def _days(self, today: date, arriving_from: date) -> AccountDays | None:
        if self.first is None:
            period = Period.ending(today - DAY, self.recent_days)
        elif self.first <= today:
            period = Period(self.first, min(self.last or today, today))
        else:
            return None
        offset = relativedelta(months=self.months) if self.months else relativedelta(days=len(period))
        # A month that is still running is compared with the same days of the one before.
        is_running = period.last != self.last
        previous = Period(period.first - offset, period.last - offset if is_running else period.first - DAY)
        return AccountDays(period, previous if self.compares else None, offset, arriving_from)


def choose_timeframe(
    now: datetime, month: str | None, start: str | date | None, end: str | date | None, days: int | None, compares: bool
) -> Timeframe:
    """From --month, --from, --to, --last and --compare."""
    first, last = parse_ends(month, start, end)
    if days is not None and (first or not 1 <= days <= KEPT_DAYS):
        raise AdmobError(f"--last takes 1 to {KEPT_DAYS} days, and goes with neither --from nor --month.")
    months = _calendar_months(Period(first, last)) if first and last else 0
    if last and not first:
        if not days:
            raise AdmobError("--to needs --from or --last.")
        first = last - timedelta(days - 1)
    return Timeframe(now, first, last, days or DEFAULT_DAYS, months, compares)


def _calendar_months(period: Period) -> int:
    after = period.last + DAY
    if period.first.day != 1 or after.day != 1:
        return 0
    return 12 * (after.year - period.first.year) + after.month - period.first.month
