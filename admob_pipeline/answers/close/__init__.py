"""A month's figures for finance, rounded so that every list adds up to the same total."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, TypeVar

from admob_pipeline import AdmobError
from admob_pipeline.answers.apps import read_apps
from admob_pipeline.answers.days import Days, choose_accounts, mart, placeholders, spans
from admob_pipeline.answers.marts import require_marts
from admob_pipeline.answers.money import apportion, rounded
from admob_pipeline.answers.period import Period
from admob_pipeline.warehouse import Session

NO_DETAIL = "Not in AdMob's detail by ad network"

Key = TypeVar("Key")
Holding = tuple[str, str]  # An account and a currency.


@dataclass(frozen=True)
class AccountLine:
    publisher_id: str
    currency_code: str
    amount: Decimal
    paying_currency_code: str | None  # None where no receipt has the account's own currency.
    paying_amount: Decimal | None
    is_final: bool


@dataclass(frozen=True)
class AppLine:
    publisher_id: str
    name: str
    platform: str | None
    app_id: str | None
    impressions: int
    currency_code: str
    amount: Decimal


@dataclass(frozen=True)
class NetworkLine:
    name: str
    ad_source_id: str | None
    impressions: int | None
    currency_code: str
    amount: Decimal


@dataclass(frozen=True)
class Close:
    month: Period
    made_at: datetime
    why_not_final: list[str]
    notes: list[str]
    totals: dict[str, Decimal]
    accounts: list[AccountLine]
    apps: list[AppLine]
    networks: list[NetworkLine]
    restatements: list[dict[str, Any]]  # Rows of admob__restatements.


def close_month(session: Session, month: Period, now: datetime, publisher_ids: Collection[str] = ()) -> Close:
    require_marts(session, "days", "app_report", "monthly_close", "ad_source_report", "restatements")
    every_day = choose_accounts(session, publisher_ids)
    days = {account: {day: own[day] for day in month.days() if day in own} for account, own in every_day.items()}
    chosen = f"publisher_id in ({placeholders(days)})"
    rows = session.query(
        f"select * from {mart('monthly_close')} where date_month = %s and {chosen}"
        " order by currency_code, publisher_id, estimated_earnings_micros desc, app_id",
        month.first,
        *days,
    )
    if not rows:
        loaded = spans({day for own in every_day.values() for day in own})
        raise AdmobError(f"The marts hold no revenue for {month.first:%Y-%m}. They have {loaded}.")
    holdings = _grouped(((row["publisher_id"], row["currency_code"]), row) for row in rows)
    micros = {holding: sum(row["estimated_earnings_micros"] for row in own) for holding, own in holdings.items()}
    paid_micros = _paying_micros(days, micros)
    paid = _rounded(paid_micros, {})
    amounts = _rounded(micros, _settled(micros, paid_micros, paid))
    standing = {row["publisher_id"]: row for row in rows}
    problems = {
        account: _why_not_final(month, own, standing.get(account), rows[0]["frozen_at"], now)
        for account, own in days.items()
    }
    accounts = []
    for (account, currency_code), amount in amounts.items():
        paying = next((holding for holding in paid if holding[0] == account), None)
        own = (paying[1], paid[paying]) if paying else (None, None)
        accounts.append(AccountLine(account, currency_code, amount, own[0], own[1], not problems[account]))
    known = read_apps(session)
    apps = [
        AppLine(
            row["publisher_id"],
            row["app_name"] or row["app_id"] or "Unknown app",
            known[row["app_id"]].platform if row["app_id"] in known else None,
            row["app_id"],
            row["impressions"],
            row["currency_code"],
            amount,
        )
        for holding, own in holdings.items()
        for row, amount in zip(
            own, apportion([row["estimated_earnings_micros"] for row in own], amounts[holding]), strict=True
        )
    ]
    by_currency = {code: sum(own) for code, own in _grouped((key[1], value) for key, value in micros.items()).items()}
    by_problem = _grouped((problem, account) for account, problem in problems.items() if problem)
    return Close(
        month,
        now,
        why_not_final=[f"{', '.join(own)}: {problem}" for problem, own in by_problem.items()],
        notes=list(_notes(days, accounts)),
        totals={code: rounded(total, code) for code, total in by_currency.items()},
        accounts=accounts,
        apps=apps,
        networks=list(_networks(session, month, list(days), by_currency)),
        restatements=_restatements(session, month, days),
    )


def _grouped(pairs: Iterator[tuple[Key, Any]]) -> dict[Key, list[Any]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return dict(groups)


def _paying_micros(days: Mapping[str, Days], holdings: Collection[Holding]) -> dict[Holding, int]:
    """Leaves out an account if a day lacks the figure, or if its month is in two currencies and so on two lines."""
    found = {}
    for account, count in Counter(account for account, _ in holdings).items():
        filled = [day for day in days[account].values() if day.row_count]
        codes = {day.account_currency_code if day.account_earnings_micros is not None else None for day in filled}
        if count == 1 and len(codes) == 1 and (code := codes.pop()):
            found[account, code] = sum(day.account_earnings_micros or 0 for day in filled)
    return found


def _settled(
    micros: Mapping[Holding, int], paid_micros: Mapping[Holding, int], paid: Mapping[Holding, Decimal]
) -> dict[Holding, Decimal]:
    """An account that is paid in its reporting currency should show one figure twice, and not two a cent apart."""
    mixed = {code for (account, code), amount in paid_micros.items() if micros.get((account, code)) != amount}
    return {holding: amount for holding, amount in paid.items() if holding[1] not in mixed}


def _rounded(micros: Mapping[Holding, int], settled: Mapping[Holding, Decimal]) -> dict[Holding, Decimal]:
    amounts = dict(settled)
    for code, holdings in _grouped((holding[1], holding) for holding in micros).items():
        total = rounded(sum(micros[holding] for holding in holdings), code)
        left = total - sum(settled[holding] for holding in holdings if holding in settled)
        others = [holding for holding in holdings if holding not in settled]
        amounts |= zip(others, apportion([micros[holding] for holding in others], left), strict=True)
    return {holding: amounts[holding] for holding in micros}


def _why_not_final(month: Period, days: Days, row: Mapping[str, Any] | None, frozen_at: datetime, now: datetime) -> str:
    """Empty if it is final. An account that earned nothing in the month has no row in the close."""
    early = {day for day in month.days() if day not in days or not days[day].is_final}
    if row["is_final"] if row else not early:
        return ""
    if now < frozen_at:
        return f"AdMob freezes the month on {frozen_at.astimezone(UTC):%Y-%m-%d at %H:%M} UTC. Sync after that."
    if missing := {day for day in early if day not in days or not days[day].is_complete}:
        return f"not loaded: {spans(missing)}. Sync with a start_date and an end_date that take in the month."
    return f"not checked since AdMob froze the month: {spans(early)}. Sync those days."


def _notes(days: Mapping[str, Days], accounts: list[AccountLine]) -> Iterator[str]:
    for account, own in days.items():
        if differing := {day.date_day for day in own.values() if day.receipt_status == "differs"}:
            yield f"{account}: AdMob's rows differ from its own total on {spans(differing)}. The rows are used."
    if unknown := dict.fromkeys(line.publisher_id for line in accounts if not line.paying_currency_code):
        yield f"{', '.join(unknown)}: the amount in the paying currency needs a sync of daily_totals for every day."


def _networks(session: Session, month: Period, accounts: list[str], totals: Mapping[str, int]) -> Iterator[NetworkLine]:
    for code, total in totals.items():
        rows = session.query(
            "select ad_source_id, max(ad_source_name) as name, sum(impressions) as impressions,"
            f" sum(estimated_earnings_micros) as micros from {mart('ad_source_report')}"
            f" where currency_code = %s and date_day between %s and %s and publisher_id in ({placeholders(accounts)})"
            " group by ad_source_id order by micros desc, ad_source_id",
            code,
            month.first,
            month.last,
            *accounts,
        )
        parts = [int(row["micros"]) for row in rows]
        *amounts, rest = apportion([*parts, total - sum(parts)], rounded(total, code))
        for row, amount in zip(rows, amounts, strict=True):
            name = row["name"] or row["ad_source_id"] or "Unknown ad network"
            yield NetworkLine(name, row["ad_source_id"], int(row["impressions"]), code, amount)
        if rest:
            yield NetworkLine(NO_DETAIL, None, None, code, rest)


def _restatements(session: Session, month: Period, days: Mapping[str, Days]) -> list[dict[str, Any]]:
    ends = {account: own[month.last].end for account, own in days.items() if month.last in own}
    rows = session.query(
        f"select * from {mart('restatements')} where date_month = %s"
        " order by publisher_id, date_day, edition, app_name, app_id, ad_source_name",
        month.first,
    )
    return [row for row in rows if row["publisher_id"] in ends and row["seen_at"] >= ends[row["publisher_id"]]]
