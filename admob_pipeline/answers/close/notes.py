"""What finance should know about a close besides its figures: why it isn't final, and what its amounts hold."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from admob_pipeline.answers.close.figures import AccountLine, AppLine
from admob_pipeline.answers.close.month import NO_APP, Scope
from admob_pipeline.common.money import rounded
from admob_pipeline.common.periods import Period, month_of, spans
from admob_pipeline.marts import Month, mart, read_months
from admob_pipeline.marts.days import DETAIL, REVENUE, Days

Reasons = dict[str, dict[str, str]]  # By month, and then by account. A final month has none.

LOAD_THEM = "Sync with a start_date and an end_date that take in the month."


def reasons_not_final(scope: Scope, now: datetime) -> Reasons:
    days = scope.days(REVENUE)
    stored = {
        (month.date_month, month.publisher_id): month
        for month in read_months(scope.session, scope.period, scope.accounts)
    }
    reasons: Reasons = {}
    for period in scope.period.months():
        reasons[period.name] = {}
        for account in scope.accounts:
            month = stored.get((period.first, account))
            if not (month and month.is_final):
                reasons[period.name][account] = _reason(month, days[account], now) if month else _absent(period, now)
    return reasons


def reasons_in_words(reasons: Reasons) -> list[str]:
    """Each reason once, after the accounts that it holds for, and the months if there are several."""
    subjects: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for month, own in reasons.items():
        for account, reason in own.items():
            months, accounts = subjects[reason]
            months += [month] if len(reasons) > 1 else []
            accounts.append(account)
    return [
        f"{', '.join(dict.fromkeys([*months, *accounts]))}: {reason}" for reason, (months, accounts) in subjects.items()
    ]


def _absent(month: Period, now: datetime) -> str:
    """For a month of which the marts have no day at all."""
    return "not begun yet." if month.first > now.date() else f"not loaded: {month}. {LOAD_THEM}"


def _reason(month: Month, days: Days, now: datetime) -> str:
    month_days = month_of(month.date_month).days()
    open_days = [day for day in month_days if not (day in days and days[day].is_final)]
    if month.not_final_reason == "no_receipts":
        return f"no receipt confirms {spans(open_days)}. Sync report_days too."
    if month.not_final_reason == "days_missing":
        missing = [day for day in open_days if not (day in days and days[day].is_complete)]
        return f"not loaded: {spans(missing)}. {LOAD_THEM}"
    moment = _moment_in_words(month.can_be_final_at, month.reporting_time_zone)
    if now < month.can_be_final_at:
        return f"it can be final from {moment}, when its last day is settled. Sync after that."
    return f"it can be final from {moment}, but no sync has checked {spans(open_days)} since. Sync those days."


def _moment_in_words(moment: datetime, zone: str | None) -> str:
    in_utc = f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    return f"{moment.astimezone(ZoneInfo(zone)):%Y-%m-%d} in {zone} ({in_utc})" if zone else in_utc


def notes(scope: Scope, accounts: list[AccountLine], apps: list[AppLine]) -> Iterator[str]:
    days = scope.days(REVENUE)
    yield from _left_out(scope) if scope.apps else _remainders(scope, days, accounts, apps)
    for account, own in days.items():
        unchecked = [
            day.date_day for day in own.values() if day.receipt_status == "differs" and not day.unattributed_micros
        ]
        if unchecked:
            yield f"{account}: AdMob's rows differ from its own total on {spans(unchecked)}. The rows are used."
    for line in accounts:
        if rate := line.implied_rate:
            yield (
                f"{line.publisher_id}: AdMob converted {line.paying_amount:,} {line.paying_currency_code} to"
                f" {line.amount:,} {line.currency_code}, an implied rate of {rate:f} {line.currency_code} per"
                f" {line.paying_currency_code}."
            )
    unpaid = dict.fromkeys(line.publisher_id for line in accounts if not line.paying_currency_code)
    if unpaid and not scope.apps:
        yield f"{', '.join(unpaid)}: the amount in the paying currency needs a sync of daily_totals for every day."
    if len({line.currency_code for line in accounts}) > 1:
        yield "Currencies aren't added together. For one total, set currency_code in the config and sync again."


def _remainders(
    scope: Scope, days: Mapping[str, Days], accounts: list[AccountLine], apps: list[AppLine]
) -> Iterator[str]:
    detail = scope.days(DETAIL)
    for line in accounts:
        if line.unattributed:
            yield (
                f"{line.publisher_id}: {line.unattributed:,} {line.currency_code} is unattributed, and included. It is"
                f" AdMob's totals for {spans(_with_remainders(detail[line.publisher_id]))}, less its detail."
            )
    for app in apps:
        if app.app_id is None and app.name == NO_APP and app.amount:
            yield (
                f"{app.publisher_id}: {app.amount:,} {app.currency_code} belongs to no app, and is included. It is"
                f" AdMob's totals for {spans(_with_remainders(days[app.publisher_id]))}, less what it gives under apps."
            )


def _with_remainders(days: Days) -> list[date]:
    return [day.date_day for day in days.values() if day.unattributed_micros]


def _left_out(scope: Scope) -> Iterator[str]:
    rows = replace(scope, apps=[]).query(
        f"select publisher_id, currency_code, sum(estimated_earnings_micros) as micros from {mart('monthly_close')}",
        "date_month",
        "and is_remainder group by publisher_id, currency_code order by publisher_id, currency_code",
    )
    for row in rows:
        if amount := rounded(int(row["micros"]), row["currency_code"]):
            yield (
                f"{row['publisher_id']}: {amount:,} {row['currency_code']} belongs to no app, and is not included."
                " A part of it may belong here."
            )
