"""The month so far, beside the same days of the month before, and what it will come to."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from admob_pipeline.answers.digest.forecast import HISTORY_DAYS, RANGE_PERCENT, Forecast, forecast
from admob_pipeline.answers.studio import MOST_UNATTRIBUTED
from admob_pipeline.common.money import format_money
from admob_pipeline.common.periods import Period, compared_with, month_of, spans
from admob_pipeline.marts.days import MOST_DAYS_APART, mart
from admob_pipeline.marts.norms import ACCOUNT, APP
from admob_pipeline.warehouse import Session

Earned = dict[date, int]  # One account's micros on each finished day.

STOPPED_AFTER = timedelta(7)  # An account with no finished day for this long is no longer synced.


@dataclass(frozen=True)
class MonthSoFar:
    """The accounts that report in one currency."""

    currency_code: str
    publisher_ids: list[str]
    first_day: date
    last_day: date
    is_finished: bool
    actual_micros: int
    previous_micros: int | None  # The same days of the month before, or all of it. None if either lacks a day.
    text: str
    forecast_micros: int | None = None  # For all of the month.
    low_micros: int | None = None
    high_micros: int | None = None
    forecast_note: str | None = None  # Why a month that is still running has no forecast, or no range.
    forecast_text: str | None = None


def last_days_by_currency(session: Session, publisher_id: str | None = None) -> dict[str, date]:
    """For each currency, the last day that all of its accounts have finished. One that has stopped isn't waited for."""
    rows = session.query(
        f"select publisher_id, currency_code, max(date_day) as last_day from {mart('norms')}"
        " where level = %s group by publisher_id, currency_code order by last_day",
        ACCOUNT,
    )
    latest = {row["publisher_id"]: row for row in rows if publisher_id in (None, row["publisher_id"])}
    days: dict[str, list[date]] = defaultdict(list)
    for row in latest.values():
        days[row["currency_code"]].append(row["last_day"])
    newest = max((row["last_day"] for row in latest.values()), default=date.min)
    return {
        currency_code: min(day for day in lasts if max(lasts) - day <= MOST_DAYS_APART)
        for currency_code, lasts in sorted(days.items())
        if newest - max(lasts) < STOPPED_AFTER
    }


def months_so_far(
    session: Session,
    day: date | None = None,
    publisher_id: str | None = None,
    app_id: str | None = None,
    last_days: Mapping[str, date] | None = None,
) -> list[MonthSoFar]:
    """For each currency, up to and including `day`, or else its own last finished day.

    A caller with many questions about one account can pass its `last_days_by_currency`.
    """
    if app_id and not publisher_id:
        owners = session.query(f"select publisher_id from {mart('apps')} where app_id = %s", app_id)
        if not owners:
            return []
        publisher_id = owners[0]["publisher_id"]
    last_days = {} if day else last_days or last_days_by_currency(session, publisher_id)
    if not (ends := [day] if day else list(last_days.values())):
        return []
    history = Period(min(ends) - timedelta(HISTORY_DAYS), max(ends))
    of_app = _read_earnings(session, history, APP, "app_id", app_id) if app_id else []
    if app_id and not of_app:
        return []
    app_micros = {each: micros for _, _, each, micros, _ in of_app}

    by_currency: dict[str, dict[str, Earned]] = defaultdict(lambda: defaultdict(dict))
    doubtful = set()  # The days on which too much is unattributed to know what the app earned.
    for code, account, each, micros, unattributed in _read_earnings(
        session, history, ACCOUNT, "publisher_id", publisher_id
    ):
        if each <= (day or last_days.get(code, date.min)):
            by_currency[code][account][each] = app_micros.get(each, 0) if app_id else micros
            if app_id and abs(unattributed) > MOST_UNATTRIBUTED * micros:
                doubtful.add(each)

    months = []
    for code, accounts in sorted(by_currency.items()):
        end = day or last_days[code]
        if current := {account: earned for account, earned in accounts.items() if max(earned) >= end.replace(day=1)}:
            months.append(_month(code, dict(sorted(current.items())), end, doubtful))
    return months


def _read_earnings(
    session: Session, period: Period, level: str, column: str, value: str | None
) -> list[tuple[str, str, date, int, int]]:
    """A year of whole norms would be slow to read for each of a hundred apps."""
    session.execute(
        "select currency_code, publisher_id, date_day, estimated_earnings_micros, unattributed_micros"
        f" from {mart('norms')} where level = %s and date_day between %s and %s"
        + (f" and {column} = %s" if value else ""),
        level,
        period.first,
        period.last,
        *([value] if value else []),
    )
    return session.cursor.fetchall()


def _month(currency_code: str, accounts: dict[str, Earned], day: date, doubtful: set[date]) -> MonthSoFar:
    month = month_of(day)
    so_far, before = month.until(day), compared_with(month, until=day)
    actual = sum(_sum(earned, so_far) for earned in accounts.values())
    # Before its first day an account earned nothing. A later day that it lacks is unknown.
    missing = {
        each for earned in accounts.values() for each in so_far.days() if each not in earned and each > min(earned)
    }
    has_before = all(each in earned for earned in accounts.values() for each in before.days())
    is_comparable = has_before and not missing and not any(each in so_far or each in before for each in doubtful)
    previous = sum(_sum(earned, before) for earned in accounts.values()) if is_comparable else None

    is_finished = so_far == month
    history_begins = min(min(earned) for earned in accounts.values())
    text = f"{_name_days(max(month.first, history_begins), day)}: {format_money(actual, currency_code)}"
    if missing:
        text += f", with figures missing for {spans(missing)}"
    elif previous:
        change = (actual / len(so_far)) / (previous / len(before)) - 1
        text += f", {change:+z.0%}{'' if len(so_far) == len(before) else ' a day'} on {before.first:%B}"
    found = Forecast() if is_finished else _forecast_month(accounts, day, doubtful)
    return MonthSoFar(
        currency_code=currency_code,
        publisher_ids=list(accounts),
        first_day=month.first,
        last_day=day,
        is_finished=is_finished,
        actual_micros=actual,
        previous_micros=previous,
        text=text,
        forecast_micros=found.micros,
        low_micros=found.low_micros,
        high_micros=found.high_micros,
        forecast_note=found.note,
        forecast_text=None if is_finished else _describe(found, currency_code),
    )


def _name_days(first: date, last: date) -> str:
    """Such as "November", "November 1" or "November 4 to 10"."""
    if Period(first, last) == month_of(last):
        return f"{last:%B}"
    if first == last:
        return f"{last:%B} {last.day}"
    return f"{last:%B} {first.day} to {last.day}"


def _forecast_month(accounts: Mapping[str, Earned], day: date, doubtful: set[date]) -> Forecast:
    """An account that has stopped adds what it earned. The others are forecast together, since they share a market."""
    month = month_of(day)
    synced = [earned for earned in accounts.values() if day - max(earned) < STOPPED_AFTER]
    of_stopped = sum(_sum(earned, month) for earned in accounts.values() if day - max(earned) >= STOPPED_AFTER)
    first_days = [min(earned) for earned in synced]
    # A day that the marts lack of some account is forecast too.
    known = {
        each: sum(earned.get(each, 0) for earned in synced)
        for each in {each for earned in synced for each in earned} - doubtful
        if all(each in earned or each < first for earned, first in zip(synced, first_days, strict=True))
    }
    lacking = [each for each in month.days() if each not in known and each > min(first_days, default=day)]
    return forecast(known, lacking).plus(of_stopped + _sum(known, month))


def _describe(found: Forecast, currency_code: str) -> str:
    if found.micros is None:
        return f"No forecast. {found.note}"
    text = f"Forecast: {format_money(found.micros, currency_code)}"
    if found.low_micros is None or found.high_micros is None:
        return f"{text}. {found.note}"
    low, high = format_money(found.low_micros, currency_code), format_money(found.high_micros, currency_code)
    return f"{text} ({RANGE_PERCENT}%: {low} to {high})"


def _sum(earned: Earned, period: Period) -> int:
    return sum(earned.get(day, 0) for day in period.days())
