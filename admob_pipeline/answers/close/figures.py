"""A close's figures, as the workbook lists them. Amounts are rounded to their currency's decimals."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Context, Decimal
from typing import Any

from admob_pipeline.marts import App

RATE_DIGITS = Context(prec=6)


@dataclass(frozen=True, kw_only=True)
class Line:
    currency_code: str
    amount: Decimal
    by_month: dict[str, Decimal] = field(default_factory=dict)  # Of the months that have it. They add up to `amount`.


@dataclass(frozen=True, kw_only=True)
class Total(Line):
    amount_micros: int  # Unrounded.


@dataclass(frozen=True, kw_only=True)
class AccountLine(Line):
    publisher_id: str
    paying_currency_code: str | None  # None where the amount in the account's own currency isn't known.
    paying_amount: Decimal | None
    unattributed: Decimal  # It is part of `amount`.

    @property
    def implied_rate(self) -> Decimal | None:
        """What one unit of the paying currency came to, where AdMob converted the earnings."""
        if self.paying_currency_code == self.currency_code or not self.paying_amount:
            return None
        return RATE_DIGITS.divide(self.amount, self.paying_amount)


@dataclass(frozen=True, kw_only=True)
class AppLine(Line):
    publisher_id: str
    name: str
    platform: str | None
    app_id: str | None
    impressions: int | None


@dataclass(frozen=True, kw_only=True)
class NetworkLine(Line):
    name: str
    ad_source_id: str | None
    impressions: int | None


@dataclass(frozen=True)
class Conversion:
    """An account's earnings of one month, as AdMob gave them in two currencies."""

    month: str
    publisher_id: str
    paying_currency_code: str | None
    paying_amount: Decimal | None
    currency_code: str
    amount: Decimal
    implied_rate: Decimal


@dataclass(frozen=True)
class MonthStatus:
    month: str
    is_final: bool
    accounts_not_final: list[str]


@dataclass(frozen=True)
class Close:
    period: str  # Such as 2026-11, 2026-Q4 or 2026.
    is_final: bool
    months: list[MonthStatus]
    chosen_apps: list[App]  # Empty unless it is the close of some apps alone.
    made_at: datetime
    why_not_final: list[str]
    notes: list[str]
    totals: list[Total]  # One for each currency.
    accounts: list[AccountLine]
    apps: list[AppLine]
    networks: list[NetworkLine]
    conversions: list[Conversion]
    restatements: list[dict[str, Any]]  # Rows of admob__restatements.

    @property
    def headline(self) -> str:
        return f"{self.period} is {status(self.is_final)}."


def status(is_final: bool) -> str:
    return "final" if is_final else "not final"
