"""Whether each account's month is final, and why not, as the mart `admob__months` has it."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import date, datetime
from typing import Literal

from admob_pipeline.common.periods import Period
from admob_pipeline.marts.days import mart
from admob_pipeline.warehouse import Session


@dataclass(frozen=True)
class Month:
    date_month: date  # Its first day.
    publisher_id: str
    is_final: bool
    not_final_reason: Literal["no_receipts", "month_open", "days_missing", "read_before_freeze", "days_young"] | None
    can_be_final_at: datetime
    reporting_time_zone: str | None
    days_missing: int


def read_months(session: Session, period: Period | None = None, accounts: Collection[str] | None = None) -> list[Month]:
    """Those that the period touches, oldest first. A month in which no account has a day is left out."""
    columns = ", ".join(field.name for field in fields(Month))
    rows = session.query(f"select {columns} from {mart('months')} order by date_month, publisher_id")
    months = [Month(**row) for row in rows if accounts is None or row["publisher_id"] in accounts]
    if period is None:
        return months
    return [month for month in months if period.first.replace(day=1) <= month.date_month <= period.last]
