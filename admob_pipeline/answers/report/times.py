"""The date, week or month that a day's figures are listed under."""

from collections.abc import Sequence
from datetime import date, timedelta

from admob_pipeline.answers.report.answer import Row
from admob_pipeline.answers.report.timeframe import AccountDays
from admob_pipeline.common.periods import Period, parse_months

Times = tuple[date | str | None, ...]  # A value for each of the answer's time columns.


def times_of(day: date, days: AccountDays, columns: Sequence[str]) -> Times:
    """A day of the previous period is listed under the day that it is compared with."""
    if not columns or day in days.period:
        return tuple(_time(column, day) for column in columns)
    beside = day + days.offset
    # October's 31st has no day in November, and so no date or week.
    has_counterpart = beside - days.offset == day
    return tuple(_time(column, beside) if has_counterpart or column == "month" else None for column in columns)


def days_of(row: Row) -> Period | None:
    """The days that a row by date, week or month stands for."""
    if day := row.get("date"):
        return Period(day, day)
    periods = [parse_months(row["month"])] if row.get("month") else []
    if monday := row.get("week"):
        periods.append(Period(monday, monday + timedelta(6)))
    if not periods:
        return None
    return Period(max(period.first for period in periods), min(period.last for period in periods))


def _time(column: str, day: date) -> date | str:
    if column == "week":
        return day - timedelta(day.weekday())
    return day if column == "date" else day.isoformat()[:7]
