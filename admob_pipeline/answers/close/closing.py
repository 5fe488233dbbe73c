"""Closes a month, a quarter or a year. Each month is rounded by itself, so a longer close is the sum of its months'."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from typing import TypeVar

from admob_pipeline.answers.close.figures import (
    AccountLine,
    AppLine,
    Close,
    Conversion,
    Line,
    MonthStatus,
    NetworkLine,
    Total,
)
from admob_pipeline.answers.close.month import MonthLines, Scope, read_month
from admob_pipeline.answers.close.notes import notes, reasons_in_words, reasons_not_final
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.periods import Period, spans
from admob_pipeline.marts import choose_accounts, find_app, open_marts, read_apps, read_days
from admob_pipeline.marts.days import REVENUE
from admob_pipeline.warehouse import Session, Warehouse

AnyLine = TypeVar("AnyLine", bound=Line)
Months = Mapping[str, MonthLines]  # Those that have revenue, by name.


def close_period(
    warehouse: Warehouse, period: Period, accounts: Collection[str] = (), apps: Collection[str] = ()
) -> Close:
    """`period` is whole months. `apps` are names or ids: with them, the close holds no figure of any other app."""
    now = datetime.now(UTC)
    with open_marts(warehouse, "monthly_close", "ad_source_report", "restatements") as session:
        scope = _scope(session, period, accounts, apps)
        months = {month.name: lines for month in period.months() if (lines := read_month(replace(scope, period=month)))}
        if not months:
            raise _no_revenue(scope)
        reasons = reasons_not_final(scope, now)
        account_lines = sorted(_accounts(months), key=lambda line: (line.currency_code, line.publisher_id))
        app_lines = sorted(_apps(months), key=lambda line: (line.currency_code, line.publisher_id, -line.amount))
        return Close(
            period=period.name,
            is_final=not any(reasons.values()),
            months=[MonthStatus(month, not own, list(own)) for month, own in reasons.items()],
            chosen_apps=scope.apps,
            made_at=now,
            why_not_final=reasons_in_words(reasons),
            notes=list(notes(scope, account_lines, app_lines)),
            totals=sorted(_totals(months), key=lambda line: line.currency_code),
            accounts=account_lines,
            apps=app_lines,
            networks=sorted(_networks(months), key=lambda line: (line.currency_code, -line.amount)),
            conversions=list(_conversions(months)),
            restatements=[row for lines in months.values() for row in lines.restatements],
        )


def _scope(session: Session, period: Period, wanted_accounts: Collection[str], wanted_apps: Collection[str]) -> Scope:
    accounts = choose_accounts(session, wanted_accounts)
    if not wanted_apps:
        return Scope(session, period, accounts, apps=[])
    known = [app for app in read_apps(session).values() if app.publisher_id in accounts]
    apps = list(dict.fromkeys(find_app(each, known) for each in wanted_apps))
    return Scope(session, period, sorted({app.publisher_id for app in apps}), apps)


def _no_revenue(scope: Scope) -> AdmobError:
    whose = f" of {' or '.join(app.label for app in scope.apps)}" if scope.apps else ""
    every_day = read_days(scope.session, REVENUE)
    loaded = spans({day for account in scope.accounts for day in every_day[account]})
    return AdmobError(f"The marts hold no revenue{whose} for {scope.period.name}. They have {loaded}.")


def _totals(months: Months) -> Iterator[Total]:
    for total, parts in _summed({name: lines.totals for name, lines in months.items()}, lambda _: None):
        yield replace(total, amount_micros=sum(part.amount_micros for part in parts))


def _accounts(months: Months) -> Iterator[AccountLine]:
    by_month = {name: lines.accounts for name, lines in months.items()}
    for account, parts in _summed(by_month, lambda line: line.publisher_id):
        paid = [part.paying_amount for part in parts if part.paying_amount is not None]
        is_known = len(paid) == len(parts) and len({part.paying_currency_code for part in parts}) == 1
        yield replace(
            account,
            paying_currency_code=account.paying_currency_code if is_known else None,
            paying_amount=sum(paid, Decimal(0)) if is_known else None,
            unattributed=sum((part.unattributed for part in parts), Decimal(0)),
        )


def _apps(months: Months) -> Iterator[AppLine]:
    by_month = {name: lines.apps for name, lines in months.items()}
    for app, parts in _summed(by_month, lambda line: (line.publisher_id, line.app_id or line.name)):
        yield replace(app, impressions=_sum_if_known(part.impressions for part in parts))


def _networks(months: Months) -> Iterator[NetworkLine]:
    by_month = {name: lines.networks for name, lines in months.items()}
    for network, parts in _summed(by_month, lambda line: line.ad_source_id or line.name):
        yield replace(network, impressions=_sum_if_known(part.impressions for part in parts))


def _summed(
    months: Mapping[str, list[AnyLine]], key: Callable[[AnyLine], Hashable]
) -> Iterator[tuple[AnyLine, list[AnyLine]]]:
    """For each key and currency: a line with the amounts of all months, and the months' own lines."""
    groups: dict[Hashable, dict[str, AnyLine]] = defaultdict(dict)
    for month, lines in months.items():
        for line in lines:
            groups[key(line), line.currency_code][month] = line
    for group in groups.values():
        parts = list(group.values())
        by_month = {month: line.amount for month, line in group.items()}
        yield replace(parts[-1], amount=sum(by_month.values(), Decimal(0)), by_month=by_month), parts


def _sum_if_known(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def _conversions(months: Months) -> Iterator[Conversion]:
    for month, lines in months.items():
        for line in lines.accounts:
            if rate := line.implied_rate:
                paying = (line.paying_currency_code, line.paying_amount)
                yield Conversion(month, line.publisher_id, *paying, line.currency_code, line.amount, rate)
