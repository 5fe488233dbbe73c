"""The accounts and apps that the marts hold."""

from dataclasses import dataclass
from datetime import date, datetime

from admob_pipeline.marts.apps import App, read_apps
from admob_pipeline.marts.reader import require_marts
from admob_pipeline.warehouse import MARTS_SCHEMA, Session, quote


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
    require_marts(session, "days", "app_report")
    return AccountsAndApps(read_accounts(session), list(read_apps(session).values()))


def read_accounts(session: Session) -> list[Account]:
    require_marts(session, "days")
    rows = session.query(
        "select publisher_id, max(currency_code) as currency_code, max(reporting_time_zone) as reporting_time_zone,"
        " min(date_day) as first_day, max(date_day) as last_day, max(checked_at) as checked_at"
        f" from {quote(MARTS_SCHEMA, 'admob__days')} where is_revenue_source group by 1 order by 1"
    )
    return [Account(**row) for row in rows]
