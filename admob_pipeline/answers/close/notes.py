"""What finance should know about a close besides its figures."""

from collections.abc import Iterator
from datetime import date

from admob_pipeline.answers.close.figures import AccountLine
from admob_pipeline.answers.close.scope import Scope
from admob_pipeline.common.money import rounded
from admob_pipeline.common.periods import spans
from admob_pipeline.marts.days import DETAIL, mart, read_days_in


def notes(scope: Scope, accounts: list[AccountLine]) -> Iterator[str]:
    short_days = _days_with_remainders(scope)
    for line in accounts:
        if line.unattributed:
            yield (
                f"{line.publisher_id}: {line.unattributed:,} {line.currency_code} is unattributed, and included. It is"
                f" in AdMob's totals for {spans(short_days[line.publisher_id])}, and in none of its detail."
            )
    if scope.apps:
        select = f"select * from {mart('monthly_close')}"
        for row in scope.query(select, "date_month", "and is_remainder", all_apps=True):
            amount = rounded(row["estimated_earnings_micros"], row["currency_code"])
            yield (
                f"{row['publisher_id']}: {amount:,} {row['currency_code']} is unattributed, and not included. AdMob"
                " gives it under no app, so a part of it may belong here."
            )
    for account, days in scope.days.items():
        differing = {day.date_day for day in days.values() if day.receipt_status == "differs"} - short_days[account]
        if differing:
            yield f"{account}: AdMob's rows differ from its own total on {spans(differing)}. The rows are used."
    unpaid = dict.fromkeys(line.publisher_id for line in accounts if not line.paying_currency_code)
    if unpaid and not scope.apps:
        yield f"{', '.join(unpaid)}: the amount in the paying currency needs a sync of daily_totals for every day."


def _days_with_remainders(scope: Scope) -> dict[str, set[date]]:
    """By account, in its daily totals or its detail."""
    detail = read_days_in(scope.session, DETAIL, scope.month, scope.days)
    found = {}
    for account, days in scope.days.items():
        both = [*days.values(), *detail.get(account, {}).values()]
        found[account] = {day.date_day for day in both if day.unattributed_micros}
    return found
