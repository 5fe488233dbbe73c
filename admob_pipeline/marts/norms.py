"""Reads the mart `admob__norms`: each finished day's figures, beside what is usual for its weekday."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from datetime import date
from typing import Any

from admob_pipeline.common.periods import Period
from admob_pipeline.marts.days import mart, placeholders
from admob_pipeline.marts.reader import has_marts, require_marts
from admob_pipeline.warehouse import Session

ACCOUNT, APP, AD_SOURCE = "account", "app", "ad_source"
MOST_UNATTRIBUTED = 0.1  # A day with more of its account's revenue unattributed says too little about an app.
# The norms, and the marts that are read along with them.
MARTS = ("norms", "days", "detail", "app_report", "ad_unit_report", "ad_source_report")


@dataclass(slots=True)
class Norm:
    """A row of the mart. The usual figures are zero where there is no earlier week."""

    date_day: date
    publisher_id: str
    level: str
    app_id: str | None
    ad_source_id: str | None
    currency_code: str
    weeks: int
    is_reliable: bool
    estimated_earnings_micros: int
    usual_earnings_micros: int
    impressions: int
    usual_impressions: int
    clicks: int
    usual_clicks: int
    ad_requests: int
    usual_ad_requests: int
    matched_requests: int
    usual_matched_requests: int
    unattributed_micros: int
    usual_unattributed_micros: int

    @property
    def most_micros(self) -> int:
        """What it earned if all that is unattributed beyond the usual is its own. An account's includes that."""
        extra = 0 if self.level == ACCOUNT else max(0, self.unattributed_micros - self.usual_unattributed_micros)
        return self.estimated_earnings_micros + extra


@dataclass
class History:
    """One account's rows for some weeks, oldest first."""

    publisher_id: str
    account: list[Norm] = field(default_factory=list)
    apps: dict[str, list[Norm]] = field(default_factory=dict)
    ad_sources: dict[str, list[Norm]] = field(default_factory=dict)

    @property
    def latest(self) -> Norm:
        return self.account[-1]


COLUMNS = ", ".join(
    f"coalesce({column.name}, 0)" if column.name.startswith("usual_") else column.name for column in fields(Norm)
)


def has_norms(session: Session) -> bool:
    return has_marts(session, *MARTS)


def require_norms(session: Session) -> None:
    require_marts(session, *MARTS)


def select_norms(session: Session, condition: str, *values: Any) -> list[Norm]:
    """Oldest first."""
    session.execute(f"select {COLUMNS} from {mart('norms')} where {condition} order by date_day, publisher_id", *values)
    return [Norm(*row) for row in session.cursor.fetchall()]


def read_norms(
    session: Session, period: Period, level: str, publisher_id: str | None = None, app_id: str | None = None
) -> list[Norm]:
    wanted = {"level": level, "publisher_id": publisher_id, "app_id": app_id}
    given = {column: value for column, value in wanted.items() if value}
    condition = " and ".join(["date_day between %s and %s", *(f"{column} = %s" for column in given)])
    return select_norms(session, condition, period.first, period.last, *given.values())


def read_histories(session: Session, period: Period, accounts: Collection[str]) -> list[History]:
    """Days in another currency than an account's latest are left out."""
    condition = f"date_day between %s and %s and publisher_id in ({placeholders(accounts)})"
    rows = select_norms(session, condition, period.first, period.last, *accounts)
    currencies = {row.publisher_id: row.currency_code for row in rows if row.level == ACCOUNT}
    histories = {account: History(account) for account in sorted(currencies)}
    for row in rows:
        if row.currency_code != currencies[row.publisher_id]:
            continue
        history = histories[row.publisher_id]
        if row.app_id:
            history.apps.setdefault(row.app_id, []).append(row)
        elif row.ad_source_id:
            history.ad_sources.setdefault(row.ad_source_id, []).append(row)
        else:
            history.account.append(row)
    return list(histories.values())
