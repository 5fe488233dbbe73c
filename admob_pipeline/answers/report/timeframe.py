"""The days that a question is about, and those that it is compared with. Both can depend on an account's today."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from admob_pipeline.answers.report.options import Options
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.periods import DAY, Period, Unit, compared_with, is_last_year, parse_day, parse_ends, runs
from source_admob.config import KEPT_DAYS

DEFAULT_DAYS = 30
ADMOB_LAG = timedelta(hours=4)
# Two periods that are no further apart are read as one, which saves starting the connector again.
LONGEST_GAP = timedelta(days=31)

# The date, week, month and so on of a row: one for each of the answer's time columns.
Times = tuple[Period | None, ...]


@dataclass(frozen=True)
class AccountDays:
    """A timeframe in one time zone."""

    asked: Period
    period: Period  # The days of `asked` up to today.
    previous: Period | None  # The period that it is compared with, if any.
    offset: relativedelta  # From a day of the previous period to the day that it stands beside.
    arriving_from: date

    def __contains__(self, day: date) -> bool:
        return day in self.period or (self.previous is not None and day in self.previous)

    def listings(self, day: date, units: Sequence[Unit]) -> Iterator[tuple[bool, Times]]:
        """For each period that holds this day: whether it is the previous one, and the times of the day's row."""
        if day in self.period:
            yield False, tuple(unit.around(day) for unit in units)
        if self.previous and day in self.previous:
            yield True, tuple(self._beside(day, unit) for unit in units)

    def has_all_of(self, times: Times) -> bool:
        """Whether the period holds every day of a row, and none of them is still arriving."""
        periods = [period for period in times if period]
        if len(periods) < len(times):
            return False
        first, last = max(period.first for period in periods), min(period.last for period in periods)
        return first in self.period and last in self.period and last < self.arriving_from

    def _beside(self, previous_day: date, unit: Unit) -> Period | None:
        day = previous_day + self.offset
        # October's 31st has no day in November, and so no date or week. It still counts towards the month.
        lacks_a_day = day - self.offset != previous_day and unit in (Unit.DAY, Unit.WEEK)
        return None if lacks_a_day or day not in self.asked else unit.around(day)


class Timeframe:
    """The period that --month, --from, --to and --last choose, and the one that --compare or --against adds."""

    def __init__(self, options: Options, now: datetime) -> None:
        first, last = parse_ends(options.month, options.start, options.end)
        if options.last is not None and (first or not 1 <= options.last <= KEPT_DAYS):
            raise AdmobError(f"--last takes 1 to {KEPT_DAYS} days, and goes with neither --from nor --month.")
        self._is_whole_months = bool(first and last and Period(first, last).is_whole_months)
        if last and not first:
            if not options.last:
                raise AdmobError("--to needs --from or --last.")
            first = Period.ending(last, options.last).first
        self._first, self._last, self._recent_days = first, last, options.last or DEFAULT_DAYS
        self._now = now
        self._against = options.against
        self.compares = options.compare or options.against is not None

    def in_zone(self, zone: str) -> AccountDays | None:
        """None if the period hasn't begun there."""
        today = self._now.astimezone(ZoneInfo(zone)).date()
        arriving_from = (self._now - ADMOB_LAG).astimezone(ZoneInfo(zone)).date()
        return self._days(today, arriving_from)

    def periods_to_read(self) -> list[Period]:
        """They hold the days of any zone, where today is at most a day from UTC's."""
        todays = Period(self._now.date() - DAY, self._now.date() + DAY).days()
        in_zones = [days for today in todays if (days := self._days(today, today))]
        if not in_zones:
            raise AdmobError(f"The period begins on {self._first}, which is in the future.")
        periods = [period for days in in_zones for period in (days.period, days.previous) if period]
        if (first := max(period.first for period in periods)) > todays[-1]:
            raise AdmobError(f"--against begins on {first}, which is in the future.")
        separate = runs({day for period in periods for day in period.days()})
        if separate[-1].first - separate[0].last > LONGEST_GAP:
            return separate
        return [Period(separate[0].first, separate[-1].last)]

    def _days(self, today: date, arriving_from: date) -> AccountDays | None:
        if self._first is None:
            asked = Period.ending(today - DAY, self._recent_days)
        elif self._first <= today:
            asked = Period(self._first, self._last or today)
        else:
            return None
        if not self.compares:
            return AccountDays(asked, asked.until(today), None, relativedelta(), arriving_from)
        previous = self._previous(asked, today)
        return AccountDays(asked, asked.until(today), previous, self._offset(asked, previous), arriving_from)

    def _previous(self, asked: Period, today: date) -> Period:
        def read_day(written: str) -> date:
            return today - DAY if written.strip().lower() == "yesterday" else parse_day(written)

        if self._against is None and not self._is_whole_months:
            return Period.ending(asked.first - DAY, len(asked.until(today)))
        return compared_with(asked, self._against, until=today, read_day=read_day).until(today)

    def _offset(self, asked: Period, previous: Period) -> relativedelta:
        if is_last_year(self._against):
            return relativedelta(years=1)
        if self._is_whole_months and previous.first.day == 1:
            return relativedelta(asked.first, previous.first)  # In months.
        return relativedelta(days=(asked.first - previous.first).days)
