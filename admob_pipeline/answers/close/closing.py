"""Reads a month's figures from the marts, and rounds them so that every list adds up to the same total."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime

from admob_pipeline.answers.close.figures import AccountLine, AppLine, Close, NetworkLine
from admob_pipeline.answers.close.finality import why_not_final
from admob_pipeline.answers.close.notes import notes
from admob_pipeline.answers.close.rounding import Amounts, Balance, round_accounts
from admob_pipeline.answers.close.scope import Row, Scope
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.money import apportion, rounded
from admob_pipeline.common.periods import Period, spans
from admob_pipeline.marts.accounts import choose_accounts
from admob_pipeline.marts.apps import App, find_app, read_apps
from admob_pipeline.marts.days import REVENUE, mart, read_days, read_days_in
from admob_pipeline.marts.reader import require_marts
from admob_pipeline.warehouse import Session

NO_DETAIL = "Not in AdMob's detail by ad network"


def close_month(
    session: Session, month: Period, now: datetime, publisher_ids: Collection[str] = (), apps: Collection[str] = ()
) -> Close:
    """`apps` are names or ids. With them, the close holds no figure of any other app."""
    require_marts(session, "days", "app_report", "monthly_close", "ad_source_report", "restatements")
    account_ids = choose_accounts(session, publisher_ids)
    chosen_apps = _choose_apps(session, apps, account_ids)
    if chosen_apps:
        account_ids = sorted({app.publisher_id for app in chosen_apps})
    days = read_days_in(session, REVENUE, month, account_ids)
    scope = Scope(session, month, {account: days.get(account, {}) for account in account_ids}, chosen_apps)

    order = "order by currency_code, publisher_id, estimated_earnings_micros desc, app_id"
    rows = scope.query(f"select * from {mart('monthly_close')}", "date_month", order)
    if not rows:
        whose = f" of {' or '.join(app.label for app in chosen_apps)}" if chosen_apps else ""
        every_day = read_days(session, REVENUE)
        loaded = spans({day for account in account_ids for day in every_day[account]})
        raise AdmobError(f"The marts hold no revenue{whose} for {month.first:%Y-%m}. They have {loaded}.")
    rows_by_balance: dict[Balance, list[Row]] = defaultdict(list)
    micros: Counter[Balance] = Counter()
    total_micros: Counter[str] = Counter()
    for row in rows:
        balance = Balance(row["publisher_id"], row["currency_code"])
        rows_by_balance[balance].append(row)
        micros[balance] += row["estimated_earnings_micros"]
        total_micros[balance.currency_code] += row["estimated_earnings_micros"]

    amounts, paid = round_accounts(micros, _paid_micros(scope, micros))
    reasons = _reasons_not_final(scope, rows, now)
    accounts = list(_account_lines(scope, rows_by_balance, amounts, paid, reasons))
    accounts_by_reason = defaultdict(list)
    for account, reason in reasons.items():
        accounts_by_reason[reason].append(account)
    return Close(
        month=month,
        chosen_apps=chosen_apps,
        made_at=now,
        why_not_final=[f"{', '.join(own)}: {reason}" for reason, own in accounts_by_reason.items()],
        notes=list(notes(scope, accounts)),
        totals={code: rounded(total, code) for code, total in total_micros.items()},
        accounts=accounts,
        apps=list(_app_lines(rows_by_balance, amounts)),
        networks=list(_network_lines(scope, total_micros)),
        restatements=_restatements(scope),
    )


def _choose_apps(session: Session, wanted: Collection[str], accounts: Collection[str]) -> list[App]:
    if not wanted:
        return []
    apps = [app for app in read_apps(session).values() if app.publisher_id in accounts]
    return list(dict.fromkeys(find_app(each, apps) for each in wanted))


def _paid_micros(scope: Scope, micros: Mapping[Balance, int]) -> dict[Balance, int]:
    """Each account's earnings in the currency that AdMob pays it in, where that is known.

    Receipts give them only for all apps together, so an app's part is known only if it needs no conversion.
    """
    paid = {}
    currency_counts = Counter(balance.publisher_id for balance in micros)
    for balance in micros:
        filled = [day for day in scope.days[balance.publisher_id].values() if day.row_count]
        codes = {day.account_currency_code if day.account_earnings_micros is not None else None for day in filled}
        paying_code = codes.pop() if len(codes) == 1 else None
        if paying_code is None or currency_counts[balance.publisher_id] > 1:
            continue
        if not scope.apps:
            paid[Balance(balance.publisher_id, paying_code)] = sum(day.account_earnings_micros or 0 for day in filled)
        elif paying_code == balance.currency_code:
            paid[balance] = micros[balance]
    return paid


def _reasons_not_final(scope: Scope, rows: list[Row], now: datetime) -> dict[str, str]:
    """By account. One that earned nothing in the month has no row, and waits for the last of the others."""
    moments = {row["publisher_id"]: row["can_be_final_at"] for row in rows}
    reasons = {}
    for account, days in scope.days.items():
        if reason := why_not_final(scope.month, days, moments.get(account, max(moments.values())), now):
            reasons[account] = reason
    return reasons


def _account_lines(
    scope: Scope, rows: Mapping[Balance, list[Row]], amounts: Amounts, paid: Amounts, reasons: Mapping[str, str]
) -> Iterator[AccountLine]:
    paying_balances = {balance.publisher_id: balance for balance in paid}
    for balance, amount in amounts.items():
        paying = paying_balances.get(balance.publisher_id)
        unattributed_micros = 0 if scope.apps else rows[balance][0]["month_unattributed_micros"]
        yield AccountLine(
            publisher_id=balance.publisher_id,
            currency_code=balance.currency_code,
            amount=amount,
            paying_currency_code=paying.currency_code if paying else None,
            paying_amount=paid[paying] if paying else None,
            unattributed=rounded(unattributed_micros, balance.currency_code),
            is_final=balance.publisher_id not in reasons,
        )


def _app_lines(rows: Mapping[Balance, list[Row]], amounts: Amounts) -> Iterator[AppLine]:
    for balance, own in rows.items():
        parts = apportion([row["estimated_earnings_micros"] for row in own], amounts[balance])
        for row, amount in zip(own, parts, strict=True):
            yield AppLine(
                publisher_id=row["publisher_id"],
                name=row["app_name"] or row["app_id"] or "Unknown app",
                platform=row["platform"],
                app_id=row["app_id"],
                impressions=row["impressions"],
                currency_code=row["currency_code"],
                amount=amount,
            )


def _network_lines(scope: Scope, total_micros: Mapping[str, int]) -> Iterator[NetworkLine]:
    every_row = scope.query(
        "select currency_code, ad_source_id, max(ad_source_name) as name, sum(impressions) as impressions,"
        f" sum(estimated_earnings_micros) as micros from {mart('ad_source_report')}",
        "date_day",
        "group by currency_code, ad_source_id, is_remainder order by micros desc, ad_source_id",
    )
    for code, total in total_micros.items():
        rows = [row for row in every_row if row["currency_code"] == code]
        parts = [int(row["micros"]) for row in rows]
        *amounts, rest = apportion([*parts, total - sum(parts)], rounded(total, code))
        for row, amount in zip(rows, amounts, strict=True):
            name = row["name"] or row["ad_source_id"] or "Unknown ad network"
            yield NetworkLine(name, row["ad_source_id"], int(row["impressions"]), code, amount)
        if rest:
            yield NetworkLine(NO_DETAIL, None, None, code, rest)


def _restatements(scope: Scope) -> list[Row]:
    """Those that were seen after the month had ended in their account's zone."""
    last_day = scope.month.last
    ends = {account: own[last_day].end for account, own in scope.days.items() if last_day in own}
    order = "order by publisher_id, date_day, edition, app_name, app_id, ad_source_name"
    rows = scope.query(f"select * from {mart('restatements')}", "date_day", order)
    return [row for row in rows if row["publisher_id"] in ends and row["seen_at"] >= ends[row["publisher_id"]]]
