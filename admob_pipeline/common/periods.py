"""Days and months as users type them."""

import re
from calendar import monthrange
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from math import ceil
from typing import Self

from admob_pipeline.common.errors import AdmobError

YEARS = range(2000, 2200)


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

    def days(self) -> list[date]:
        return [self.first + timedelta(days) for days in range(len(self))]

    def same_weekdays_before(self) -> "Period":
        """As long as this one, and as few weeks earlier as keeps the two apart."""
        shift = timedelta(weeks=ceil(len(self) / 7))
        return Period(self.first - shift, self.last - shift)


def month_of(day: date) -> Period:
    return Period(day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1]))


def parse_day(written: str | date) -> date:
    if isinstance(written, date):
        return written.date() if isinstance(written, datetime) else written
    if found := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", written.strip()):
        with suppress(ValueError):
            if (day := date(*map(int, found.groups()))).year in YEARS:
                return day
    raise AdmobError(f'"{written}" is not a day. Write the year first, as in 2026-11-30.')


def parse_month(written: str) -> Period:
    try:
        first = parse_day(f"{written.strip()}-01")
    except AdmobError:
        raise AdmobError(f'"{written}" is not a month. Write the year first, as in 2026-11.') from None
    return month_of(first)


def parse_ends(month: str | None, first: str | date | None, last: str | date | None) -> tuple[date | None, date | None]:
    """From --month, --from and --to, as far as they were given."""
    if month is None:
        return None if first is None else parse_day(first), None if last is None else parse_day(last)
    if first or last:
        raise AdmobError("Give either --month, or --from and --to.")
    period = parse_month(month)
    return period.first, period.last
