"""Corrects a ledger by the days that its table really has, which the pipeline gives in the config key `tables`."""

from dataclasses import dataclass
from datetime import date
from typing import Any, Self

import msgspec

from source_admob.errors import ConfigError
from source_admob.reports.calendar import DAY, span
from source_admob.reports.currency import MIXED
from source_admob.reports.ledger import AccountLedger, Day


class _Days(msgspec.Struct):
    publisher_id: str
    currency_code: str
    days: list[str]  # Ranges, such as 2026-01-01/2026-03-05.


class _Entry(msgspec.Struct):
    stream: str
    refresh: bool = False
    stored: list[_Days] = []
    old_definitions: list[dict[str, Any]] = []


@dataclass(frozen=True)
class Table:
    refresh: bool
    currencies: dict[str, dict[date, str]]  # For each account, the currency of each day that has rows.
    old_definitions: list[dict[str, Any]]  # Those that rows may have, whatever the state says.

    @classmethod
    def of(cls, stream: str, tables: list[dict[str, Any]]) -> Self | None:
        written = next((table for table in tables if table.get("stream") == stream), None)
        if written is None:
            return None
        try:
            entry = msgspec.convert(written, _Entry)
            return cls(entry.refresh, _currencies(entry.stored), entry.old_definitions)
        except ValueError as error:
            raise ConfigError(f"tables is unreadable ({error}). Only `admob sync` should set it.") from None

    def correct(self, publisher_id: str, account: AccountLedger) -> None:
        """Has the ledger forget the days that the table lacks, and learn those that it didn't know of."""
        currencies = self.currencies.get(publisher_id, {})
        gone = [day for day, entry in account.days.items() if entry.places and day not in currencies]
        # An open day may never have arrived, so only a closed one shows that the user deleted it.
        # An account with no rows left was emptied to be loaded again, so none of its days stays deleted.
        first_day = min(currencies, default=date.min)
        deleted = [day for day in gone if day < first_day and not account.days[day].is_open]
        if deleted:
            account.deleted_before = max(max(deleted) + DAY, account.deleted_before or date.min)
        for day in gone:
            del account.days[day]
        # The pipeline replaces whole days, so it needs no tombstones for old ids. One empties a day.
        account.days = {day: entry._replace(has_old_ids=False) for day, entry in account.days.items()}
        for day, currency in currencies.items():
            entry = account.days.get(day, Day())
            if not entry.places:
                entry = entry.opened()._replace(places=1)
            account.days[day] = entry._replace(other_currency="" if currency == account.currency_code else currency)


def _currencies(stored: list[_Days]) -> dict[str, dict[date, str]]:
    currencies: dict[str, dict[date, str]] = {}
    for each in stored:
        known = currencies.setdefault(each.publisher_id, {})
        for days in each.days:
            first_day, last_day = days.split("/")
            for day in span(date.fromisoformat(first_day), date.fromisoformat(last_day)):
                known[day] = MIXED if day in known else each.currency_code
    return currencies
