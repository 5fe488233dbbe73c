"""Reads the mart `admob__norms`: each finished day's figures, beside what is usual for its weekday."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import date
from typing import Any

from admob_pipeline.common.periods import Period
from admob_pipeline.marts.days import mart, placeholders
from admob_pipeline.warehouse import Session

ACCOUNT, APP, AD_SOURCE = "account", "app", "ad_source"
# The norms, and the marts that are read along with them.
NORM_MARTS = ("norms", "detail", "app_report", "ad_unit_report", "ad_source_report")


@dataclass(slots=True)
class Norm:
    """A row of the mart. The usual figures are zero where there is no earlier week.

    The unattributed amounts are the whole account's, and are negative where its rows exceed its total.
    """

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
    def extra_unattributed_micros(self) -> int:
        return self.unattributed_micros - self.usual_unattributed_micros

    @property
    def most_micros(self) -> int:
        """The most that it can have earned: its earnings, and all that is unattributed beyond the usual.

        An account's earnings already include what is unattributed.
        """
        extra = 0 if self.level == ACCOUNT else max(0, self.extra_unattributed_micros)
        return self.estimated_earnings_micros + extra


COLUMNS = ", ".join(
    f"coalesce({column.name}, 0)" if column.name.startswith("usual_") else column.name for column in fields(Norm)
)


def select_norms(session: Session, condition: str, *values: Any) -> list[Norm]:
    """Oldest first. On each day, an account's own row comes before those of its apps and ad sources."""
    order = "date_day, publisher_id, level, app_id, ad_source_id"
    session.execute(f"select {COLUMNS} from {mart('norms')} where {condition} order by {order}", *values)
    return [Norm(*row) for row in session.cursor.fetchall()]


def read_norms(
    session: Session, period: Period, level: str, accounts: Collection[str] = (), app_id: str | None = None
) -> list[Norm]:
    """Without `accounts`, those of all."""
    condition, values = "level = %s and date_day between %s and %s", [level, period.first, period.last, *accounts]
    if accounts:
        condition += f" and publisher_id in ({placeholders(accounts)})"
    if app_id:
        condition += " and app_id = %s"
        values.append(app_id)
    return select_norms(session, condition, *values)
