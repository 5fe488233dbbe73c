"""Reads the mart `admob__days`: whether each day is loaded, finished and final, and what it earned."""

import re
from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.periods import Period, parse_day
from admob_pipeline.warehouse import MARTS_SCHEMA, Session, quote

# AdMob fetches the earnings of waterfall ad sources from them, and so has those later than its own.
THIRD_PARTY_LAG = timedelta(hours=24)
ADMOB_NETWORK = "5450213213286189855"
LAST_ZONE = "Etc/GMT+12"  # No day ends later than here.
# Time zones put accounts up to two days apart. One that is further behind has stopped, and isn't waited for.
MOST_DAYS_APART = timedelta(2)
# Conditions in SQL. The mart has a row for each stream's day, and these choose the stream.
REVENUE = "is_revenue_source"
DETAIL = "stream_name = 'mediation_reports'"


@dataclass(frozen=True)
class Day:
    publisher_id: str
    date_day: date
    is_complete: bool
    is_arriving: bool
    is_finished: bool
    is_settled: bool
    is_final: bool
    receipt_status: str | None
    row_count: int
    currency_code: str
    estimated_earnings_micros: int
    unattributed_micros: int
    account_currency_code: str | None
    account_earnings_micros: int | None
    reporting_time_zone: str | None
    read_at: datetime | None

    @property
    def end(self) -> datetime:
        return datetime.combine(self.date_day + timedelta(1), time(), ZoneInfo(self.reporting_time_zone or LAST_ZONE))

    @property
    def may_lack_third_parties(self) -> bool:
        return self.read_at is None or self.read_at < self.end + THIRD_PARTY_LAG


Days = dict[date, Day]  # One account's, in order.
DAY_COLUMNS = [field.name for field in fields(Day)]


def mart(name: str) -> str:
    return quote(MARTS_SCHEMA, f"admob__{name}")


def read_days(session: Session, which: str) -> dict[str, Days]:
    """The days of the app report (`REVENUE`) or of the detail (`DETAIL`), by account."""
    return _read_days(session, which)


def read_days_in(session: Session, which: str, period: Period, accounts: Collection[str]) -> dict[str, Days]:
    """As `read_days`, for some days of some accounts."""
    condition = f"{which} and date_day between %s and %s and publisher_id in ({placeholders(accounts)})"
    return _read_days(session, condition, period.first, period.last, *accounts)


def _read_days(session: Session, condition: str, *values: Any) -> dict[str, Days]:
    query = f"select {', '.join(DAY_COLUMNS)} from {mart('days')} where {condition} order by publisher_id, date_day"
    accounts: dict[str, Days] = {}
    for row in session.query(query, *values):
        accounts.setdefault(row["publisher_id"], {})[row["date_day"]] = Day(**row)
    return accounts


def find_account(written: str, accounts: Collection[str]) -> str:
    """Users also copy an account's id as it stands in an app's id or in the API."""
    account = re.sub(r"^(ca-app-|accounts/)", "", written.strip())
    if account not in accounts:
        raise AdmobError(f'The marts have no account "{account}". They have {", ".join(accounts)}.')
    return account


def last_finished_days(session: Session) -> dict[str, date]:
    """By account. One that has no finished day is left out."""
    rows = session.query(
        f"select publisher_id, max(date_day) as last_day from {mart('days')}"
        f" where {REVENUE} and is_finished group by publisher_id order by publisher_id"
    )
    return {row["publisher_id"]: row["last_day"] for row in rows}


def last_finished_day(session: Session, publisher_id: str | None = None) -> date | None:
    """The last that is finished for this account, or else for all that are still synced."""
    lasts = [day for account, day in last_finished_days(session).items() if publisher_id in (None, account)]
    return min((day for day in lasts if max(lasts) - day <= MOST_DAYS_APART), default=None)


def parse_account_day(session: Session, written: str, publisher_id: str | None = None) -> date:
    """A date, or "yesterday": the last day that has ended for this account, or else for all."""
    if written.strip().lower() != "yesterday":
        return parse_day(written)
    rows = session.query(
        f"select publisher_id, max(reporting_time_zone) as zone_name from {mart('days')} group by publisher_id"
    )
    zones = [row["zone_name"] for row in rows if row["zone_name"] and publisher_id in (None, row["publisher_id"])]
    return min(datetime.now(ZoneInfo(zone)).date() for zone in zones or [LAST_ZONE]) - timedelta(1)


def placeholders(values: Collection[Any]) -> str:
    return ", ".join(["%s"] * len(values))
