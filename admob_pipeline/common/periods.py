"""Days, months, quarters and years as users type them, and the period that each is compared with."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum
from math import ceil
from typing import Self

from dateutil.relativedelta import relativedelta

from admob_pipeline.common.errors import AdmobError

YEARS = range(2000, 2200)
DAY = timedelta(days=1)

ReadDay = Callable[[str], date]


@dataclass(frozen=True)
class Period:
    """Both days are in it."""

    first: date
    last: date

    def __post_init__(self) -> None:
        if self.first > self.last:
            raise AdmobError(f"The period would end on {self.last}, before it begins on {self.first}.")

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def __len__(self) -> int:
        return (self.last - self.first).days + 1

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"

    @classmethod
    def ending(cls, last: date, days: int) -> Self:
        return cls(last - timedelta(days - 1), last)

    @property
    def name(self) -> str:
        """Such as 2026-11, 2026-Q4 or 2026. Any other period goes by its days."""
        if self == month_of(self.first):
            return f"{self.first:%Y-%m}"
        if self == quarter_of(self.first):
            return f"{self.first.year}-Q{self.last.month // 3}"
        return str(self.first.year) if self == year_of(self.first) else str(self)

    @property
    def is_whole_months(self) -> bool:
        return self.first.day == 1 and (self.last + DAY).day == 1

    def days(self) -> list[date]:
        return [self.first + timedelta(days) for days in range(len(self))]

    def months(self) -> list["Period"]:
        """Each calendar month that it touches."""
        return list(dict.fromkeys(month_of(day) for day in self.days() if day == self.first or day.day == 1))

    def until(self, day: date | None) -> "Period":
        """Its days so far, if it is still running on that day."""
        return Period(self.first, day) if day and day in self else self

    def same_weekdays_before(self) -> "Period":
        """As long as this one, and as few weeks earlier as keeps the two apart."""
        shift = timedelta(weeks=ceil(len(self) / 7))
        return Period(self.first - shift, self.last - shift)


class Unit(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"

    def around(self, day: date, first_weekday: int = 0) -> Period:
        """The day, week, month, quarter or year that holds this day. By default, weeks begin on Monday."""
        if self is Unit.DAY:
            return Period(day, day)
        if self is Unit.WEEK:
            first = day - timedelta((day.weekday() - first_weekday) % 7)
            return Period(first, first + timedelta(6))
        months = {Unit.MONTH: 1, Unit.QUARTER: 3, Unit.YEAR: 12}[self]
        first = date(day.year, day.month - (day.month - 1) % months, 1)
        return Period(first, first + relativedelta(months=months) - DAY)


def month_of(day: date) -> Period:
    return Unit.MONTH.around(day)


def quarter_of(day: date) -> Period:
    return Unit.QUARTER.around(day)


def year_of(day: date) -> Period:
    return Unit.YEAR.around(day)


def runs(days: Collection[date]) -> list[Period]:
    """The fewest periods that hold just these days."""
    held = set(days)
    firsts = sorted(day for day in held if day - DAY not in held)
    lasts = sorted(day for day in held if day + DAY not in held)
    return [Period(first, last) for first, last in zip(firsts, lasts, strict=True)]


def spans(days: Collection[date]) -> str:
    """Such as "2026-11-01 to 2026-11-04, 2026-11-09"."""
    return ", ".join(map(str, runs(days)))


def parse_day(written: str | date) -> date:
    if isinstance(written, date):
        return written.date() if isinstance(written, datetime) else written
    if found := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", written.strip()):
        with suppress(ValueError):
            if (day := date(*map(int, found.groups()))).year in YEARS:
                return day
    raise AdmobError(f'"{written}" is not a day. Write the year first, as in 2026-11-30.')


def parse_months(written: str) -> Period:
    """A month, a quarter or a year."""
    found = re.fullmatch(r"(\d{4})(?:[-/.](0?[1-9]|1[0-2])|[-/. ]?[Qq]([1-4]))?", written.strip())
    if not found or int(found[1]) not in YEARS:
        raise AdmobError(f'"{written}" is not a month, a quarter or a year. Write them as 2026-11, 2026-Q4 and 2026.')
    year, month, quarter = found.groups()
    if month:
        return month_of(date(int(year), int(month), 1))
    return quarter_of(date(int(year), 3 * int(quarter), 1)) if quarter else year_of(date(int(year), 1, 1))


def parse_period(written: str, read_day: ReadDay = parse_day) -> Period:
    """A day, a month, a quarter, a year, or FIRST..LAST. `read_day` may know more days, such as "yesterday"."""
    first, dots, last = written.partition("..")
    if dots:
        return Period(read_day(first), read_day(last))
    with suppress(AdmobError):
        return parse_months(written)
    with suppress(AdmobError):
        return Period.ending(read_day(written), 1)
    raise AdmobError(
        f'"{written}" is not a period. Write one as 2026-11-30, 2026-11, 2026-Q4, 2026 or 2026-11-01..2026-11-07.'
    )


def parse_ends(month: str | None, first: str | date | None, last: str | date | None) -> tuple[date | None, date | None]:
    """From --month, --from and --to, as far as they were given."""
    if month is None:
        return None if first is None else parse_day(first), None if last is None else parse_day(last)
    if first or last:
        raise AdmobError("Give either --month, or --from and --to.")
    period = parse_months(month)
    return period.first, period.last


def is_last_year(against: str | None) -> bool:
    return bool(re.fullmatch(r"last[-_ ]?year", (against or "").strip(), re.IGNORECASE))


def compared_with(
    asked: Period, against: str | None = None, *, until: date | None = None, read_day: ReadDay = parse_day
) -> Period:
    """The period that --against names: as for `parse_period`, or last-year.

    By default, whole months are compared with as many months before, and other periods with the same weekdays before.
    If `asked` is still running on the day `until`, a period that follows from it stops at the same point.
    """
    so_far = asked.until(until)
    if is_last_year(against):
        shift = relativedelta(years=1)
    elif against is not None:
        return parse_period(against, read_day)
    elif asked.is_whole_months:
        shift = relativedelta(months=len(asked.months()))
    else:
        return so_far.same_weekdays_before()
    last = so_far.last - shift
    return Period(asked.first - shift, month_of(last).last if so_far == asked and asked.is_whole_months else last)
