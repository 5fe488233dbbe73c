"""Reads one month's figures from the marts, and rounds them so that every list adds up to the same total."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from admob_pipeline.answers.close.figures import AccountLine, AppLine, NetworkLine, Total
from admob_pipeline.common.money import apportion, rounded
from admob_pipeline.common.periods import Period
from admob_pipeline.marts import App, mart, read_days_in
from admob_pipeline.marts.days import DETAIL, REVENUE, Days, placeholders
from admob_pipeline.warehouse import Session

NO_APP = "No app"  # AdMob's total, less what it gives under apps.
NO_DETAIL = "Not in AdMob's detail by ad network"

Row = dict[str, Any]


class Balance(NamedTuple):
    """An account's earnings in one currency."""

    publisher_id: str
    currency_code: str


Amounts = dict[Balance, Decimal]


@dataclass(frozen=True)
class Scope:
    """The days, accounts and apps that are being closed."""

    session: Session
    period: Period
    accounts: list[str]
    apps: list[App]  # Empty for all.

    def query(self, select: str, day_column: str, ending: str = "") -> list[Row]:
        """`select`, with a where clause for the period, accounts and apps, and then `ending`."""
        condition = f"{day_column} between %s and %s and publisher_id in ({placeholders(self.accounts)})"
        app_ids = [app.app_id for app in self.apps]
        if app_ids:
            condition += f" and app_id in ({placeholders(app_ids)})"
        values = (self.period.first, self.period.last, *self.accounts, *app_ids)
        return self.session.query(f"{select} where {condition} {ending}", *values)

    def days(self, which: str) -> dict[str, Days]:
        """Those of `REVENUE` or `DETAIL`, for each account."""
        found = read_days_in(self.session, which, self.period, self.accounts)
        return {account: found.get(account, {}) for account in self.accounts}


@dataclass(frozen=True)
class MonthLines:
    totals: list[Total]
    accounts: list[AccountLine]
    apps: list[AppLine]
    networks: list[NetworkLine]
    restatements: list[Row]


def read_month(scope: Scope) -> MonthLines | None:
    """None if the month has no revenue."""
    order = "order by currency_code, publisher_id, estimated_earnings_micros desc, app_id"
    rows: dict[Balance, list[Row]] = defaultdict(list)
    micros: Counter[Balance] = Counter()
    total_micros: Counter[str] = Counter()
    for row in scope.query(f"select * from {mart('monthly_close')}", "date_month", order):
        balance = Balance(row["publisher_id"], row["currency_code"])
        rows[balance].append(row)
        micros[balance] += row["estimated_earnings_micros"]
        total_micros[balance.currency_code] += row["estimated_earnings_micros"]
    if not rows:
        return None
    days = scope.days(REVENUE)
    amounts, paid = _round_accounts(micros, _paid_micros(scope, days, micros))
    totals = [
        Total(currency_code=code, amount=rounded(total, code), amount_micros=total)
        for code, total in total_micros.items()
    ]
    return MonthLines(
        totals=totals,
        accounts=list(_account_lines(scope, amounts, paid)),
        apps=list(_app_lines(rows, amounts)),
        networks=list(_network_lines(scope, totals)),
        restatements=_restatements(scope, days),
    )


def _paid_micros(scope: Scope, days: Mapping[str, Days], micros: Mapping[Balance, int]) -> dict[Balance, int]:
    """Each account's earnings in the currency that AdMob pays it in, where that is known.

    Receipts give them only for all apps together, so an app's part is known only if it needs no conversion.
    """
    paid = {}
    currency_counts = Counter(balance.publisher_id for balance in micros)
    for balance in micros:
        filled = [day for day in days[balance.publisher_id].values() if day.row_count]
        codes = {day.account_currency_code if day.account_earnings_micros is not None else None for day in filled}
        paying_code = codes.pop() if len(codes) == 1 else None
        if paying_code is None or currency_counts[balance.publisher_id] > 1:
            continue
        if not scope.apps:
            paid[Balance(balance.publisher_id, paying_code)] = sum(day.account_earnings_micros or 0 for day in filled)
        elif paying_code == balance.currency_code:
            paid[balance] = micros[balance]
    return paid


def _round_accounts(micros: Mapping[Balance, int], paid_micros: Mapping[Balance, int]) -> tuple[Amounts, Amounts]:
    """The reported amounts and the paid ones, rounded.

    An account that is paid in its reporting currency shows one figure twice, not two that are a cent apart.
    """
    paid = _round_by_currency(paid_micros, fixed={})
    # Paid amounts can be reused only in a currency where all of them are reported amounts too.
    converted = {balance.currency_code for balance, amount in paid_micros.items() if micros.get(balance) != amount}
    fixed = {balance: amount for balance, amount in paid.items() if balance.currency_code not in converted}
    return _round_by_currency(micros, fixed), paid


def _round_by_currency(micros: Mapping[Balance, int], fixed: Amounts) -> Amounts:
    """Each currency's amounts add up to its rounded total. Those in `fixed` are rounded already, and stay."""
    amounts = dict(fixed)
    for currency_code in {balance.currency_code for balance in micros}:
        balances = [balance for balance in micros if balance.currency_code == currency_code]
        total = rounded(sum(micros[balance] for balance in balances), currency_code)
        left = total - sum(fixed[balance] for balance in balances if balance in fixed)
        others = [balance for balance in balances if balance not in fixed]
        amounts.update(zip(others, apportion([micros[balance] for balance in others], left), strict=True))
    return {balance: amounts[balance] for balance in micros}


def _account_lines(scope: Scope, amounts: Amounts, paid: Amounts) -> Iterator[AccountLine]:
    paying_balances = {balance.publisher_id: balance for balance in paid}
    detail = {} if scope.apps else scope.days(DETAIL)  # What is unattributed belongs to no chosen app.
    for balance, amount in amounts.items():
        paying = paying_balances.get(balance.publisher_id)
        days = detail.get(balance.publisher_id, {}).values()
        unattributed = sum(day.unattributed_micros for day in days if day.currency_code == balance.currency_code)
        yield AccountLine(
            publisher_id=balance.publisher_id,
            currency_code=balance.currency_code,
            amount=amount,
            paying_currency_code=paying.currency_code if paying else None,
            paying_amount=paid[paying] if paying else None,
            unattributed=rounded(unattributed, balance.currency_code),
        )


def _app_lines(rows: Mapping[Balance, list[Row]], amounts: Amounts) -> Iterator[AppLine]:
    for balance, own in rows.items():
        parts = apportion([row["estimated_earnings_micros"] for row in own], amounts[balance])
        for row, amount in zip(own, parts, strict=True):
            yield AppLine(
                publisher_id=row["publisher_id"],
                name=NO_APP if row["is_remainder"] else row["app_name"] or row["app_id"] or "Unknown app",
                platform=row["platform"],
                app_id=row["app_id"],
                impressions=row["impressions"],
                currency_code=row["currency_code"],
                amount=amount,
            )


def _network_lines(scope: Scope, totals: list[Total]) -> Iterator[NetworkLine]:
    every_row = scope.query(
        "select currency_code, ad_source_id, max(ad_source_name) as name, sum(impressions) as impressions,"
        f" sum(estimated_earnings_micros) as micros from {mart('ad_source_report')}",
        "date_day",
        "group by currency_code, ad_source_id, is_remainder order by micros desc, ad_source_id",
    )
    for total in totals:
        code = total.currency_code
        rows = [row for row in every_row if row["currency_code"] == code]
        parts = [int(row["micros"]) for row in rows]
        *amounts, rest = apportion([*parts, total.amount_micros - sum(parts)], total.amount)
        for row, amount in zip(rows, amounts, strict=True):
            yield NetworkLine(
                name=row["name"] or row["ad_source_id"] or "Unknown ad network",
                ad_source_id=row["ad_source_id"],
                impressions=None if row["impressions"] is None else int(row["impressions"]),
                currency_code=code,
                amount=amount,
            )
        if rest:
            yield NetworkLine(name=NO_DETAIL, ad_source_id=None, impressions=None, currency_code=code, amount=rest)


def _restatements(scope: Scope, days: Mapping[str, Days]) -> list[Row]:
    """Those that were seen after the month had ended in their account's zone."""
    last_day = scope.period.last
    ends = {account: own[last_day].end for account, own in days.items() if last_day in own}
    order = "order by publisher_id, date_day, edition, app_name, app_id, ad_source_name"
    rows = scope.query(f"select * from {mart('restatements')}", "date_day", order)
    return [row for row in rows if row["publisher_id"] in ends and row["seen_at"] >= ends[row["publisher_id"]]]
