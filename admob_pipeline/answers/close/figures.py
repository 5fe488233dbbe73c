"""A month's figures, as the workbook lists them."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from admob_pipeline.common.periods import Period
from admob_pipeline.marts.apps import App


@dataclass(frozen=True)
class AccountLine:
    publisher_id: str
    currency_code: str
    amount: Decimal
    paying_currency_code: str | None  # None where the amount in the account's own currency isn't known.
    paying_amount: Decimal | None
    unattributed: Decimal  # It is part of `amount`.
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
    chosen_apps: list[App]  # Empty unless it is the close of some apps alone.
    made_at: datetime
    why_not_final: list[str]
    notes: list[str]
    totals: dict[str, Decimal]  # By currency.
    accounts: list[AccountLine]
    apps: list[AppLine]
    networks: list[NetworkLine]
    restatements: list[dict[str, Any]]  # Rows of admob__restatements.

    @property
    def headline(self) -> str:
        return f"{self.month.first:%Y-%m} is {'not final' if self.why_not_final else 'final'}."
