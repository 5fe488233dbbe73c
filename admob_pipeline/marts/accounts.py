"""The accounts and apps that the marts hold."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.marts.apps import App, read_apps
from admob_pipeline.marts.days import REVENUE, find_account, mart
from admob_pipeline.warehouse import Session


@dataclass(frozen=True)
class Account:
    """Its days are in its own time zone. `checked_at` is when a sync last compared its revenue with AdMob's."""

    publisher_id: str
    currency_code: str | None
    reporting_time_zone: str | None
    first_day: date
    last_day: date
    checked_at: datetime | None


@dataclass(frozen=True)
class AccountsAndApps:
    accounts: list[Account]
    apps: list[App]


def accounts_and_apps(session: Session) -> AccountsAndApps:
    return AccountsAndApps(read_accounts(session), list(read_apps(session).values()))


def read_accounts(session: Session) -> list[Account]:
    rows = session.query(
        "select publisher_id, max(currency_code) as currency_code, max(reporting_time_zone) as reporting_time_zone,"
        " min(date_day) as first_day, max(date_day) as last_day, max(checked_at) as checked_at"
        f" from {mart('days')} where {REVENUE} group by 1 order by 1"
    )
    return [Account(**row) for row in rows]


def choose_accounts(session: Session, wanted: Collection[str]) -> list[str]:
    """The ids of the accounts that a user named, or else of all."""
    rows = session.query(f"select distinct publisher_id from {mart('days')} where {REVENUE} order by publisher_id")
    accounts = [row["publisher_id"] for row in rows]
    if not accounts:
        raise AdmobError("The marts hold no revenue yet. Run `admob sync`, without --no-transform.")
    return sorted({find_account(each, accounts) for each in wanted}) or accounts
