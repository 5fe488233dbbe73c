"""The month so far, beside the same days of the month before, and what it will come to."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from admob_pipeline.answers.digest.forecast import HISTORY_DAYS, forecast
from admob_pipeline.common.money import spoken
from admob_pipeline.common.periods import Period, month_of
from admob_pipeline.marts.norms import ACCOUNT, APP, MOST_UNATTRIBUTED, read_norms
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
    actual_micros: int
    previous_micros: int | None  # The same days of the month before. None unless the marts have all of them.
    forecast_micros: int | None  # For all of the month. None, as is its 80% range, with under two weeks of history.
    low_micros: int | None
    high_micros: int | None
    text: str


def months_so_far(
    session: Session, day: date, publisher_id: str | None = None, app_id: str | None = None
) -> list[MonthSoFar]:
    """Up to and including `day`, for each currency."""
    history = Period.ending(day, HISTORY_DAYS)
    of_app = read_norms(session, history, APP, publisher_id, app_id) if app_id else []
    if app_id and not of_app:
        return []
    app_micros = {row.date_day: row.estimated_earnings_micros for row in of_app}
    by_currency: dict[str, dict[str, Earned]] = defaultdict(lambda: defaultdict(dict))
    doubtful = set()  # The days on which the app may have earned much that is unattributed.
    for row in read_norms(session, history, ACCOUNT, of_app[0].publisher_id if of_app else publisher_id):
        micros = app_micros.get(row.date_day, 0) if app_id else row.estimated_earnings_micros
        by_currency[row.currency_code][row.publisher_id][row.date_day] = micros
        if app_id and row.unattributed_micros > MOST_UNATTRIBUTED * row.estimated_earnings_micros:
            doubtful.add(row.date_day)

    months = []
    for currency_code, accounts in sorted(by_currency.items()):
        if current := {account: earned for account, earned in accounts.items() if max(earned) >= day.replace(day=1)}:
            months.append(_month(currency_code, dict(sorted(current.items())), day, doubtful))
    return months


def _month(currency_code: str, accounts: dict[str, Earned], day: date, doubtful: set[date]) -> MonthSoFar:
    so_far = Period(day.replace(day=1), day)
    actual = sum(_sum(earned, so_far) for earned in accounts.values())

    before = month_of(so_far.first - timedelta(1))
    same_days = Period(before.first, min(before.last, before.first + timedelta(len(so_far) - 1)))
    is_known = all(each in earned for earned in accounts.values() for each in same_days.days())
    is_known = is_known and not any(each in so_far or each in same_days for each in doubtful)
    previous = sum(_sum(earned, same_days) for earned in accounts.values()) if is_known else None

    expected, low, high = _outlook(accounts, day, doubtful) or (None, None, None)
    days = f"{day:%B} 1 to {day.day}" if day.day > 1 else f"{day:%B} 1"
    text = f"{days}: {spoken(actual, currency_code)}"
    if previous:
        # March has days that February lacks, so the two are compared by the day.
        change = (actual / len(so_far)) / (previous / len(same_days)) - 1
        by_the_day = "" if len(so_far) == len(same_days) else " a day"
        text += f", {change:+z.0%}{by_the_day} on {before.first:%B}"
    return MonthSoFar(currency_code, list(accounts), so_far.first, day, actual, previous, expected, low, high, text)


def _outlook(accounts: dict[str, Earned], day: date, doubtful: set[date]) -> tuple[int, int, int] | None:
    """The month's total, with the low and the high end of its range."""
    month = month_of(day)
    earned_so_far = to_come = margin = 0
    has_forecast = False
    for earned in accounts.values():
        known = {each: micros for each, micros in earned.items() if each not in doubtful}
        if not known:
            return None
        # A day that the marts lack is forecast too, unless it lies before the account's first or it has stopped.
        is_synced = day - max(earned) < STOPPED_AFTER
        lacking = [each for each in month.days() if is_synced and each > min(earned) and each not in known]
        earned_so_far += _sum(known, month)
        if found := forecast(known, lacking):
            has_forecast = has_forecast or is_synced
            to_come += found.micros
            margin += found.margin_micros  # Accounts share a market, so their errors don't cancel.
        else:  # Too new for a forecast of its own, and it mustn't take away that of the others.
            at_its_mean = round(sum(known.values()) / len(known) * len(lacking))
            to_come += at_its_mean
            margin += at_its_mean // 2
    total = earned_so_far + to_come
    return (total, max(earned_so_far, total - margin), total + margin) if has_forecast else None


def _sum(earned: Earned, period: Period) -> int:
    return sum(micros for day, micros in earned.items() if day in period)
