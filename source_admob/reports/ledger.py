"""A report stream's state: what the destination holds of each account's each day.

Users store this format: a change to it needs a new version and a migration.
"""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from typing import Any, Final, Literal, NamedTuple, Self

import msgspec

VERSION: Final = 4
ALARM_FLAG = 8  # Where a day of version 3 had a flag that nothing uses now.


class Status(StrEnum):
    WHOLE = "whole"  # The rows agree with AdMob's total.
    DIFFERS = "differs"  # They don't, and have a remainder unless AdMob has no total.
    EXPIRED = "expired"  # AdMob no longer gives the day's rows.
    REDEFINED = "redefined"  # The stored rows are those of a custom report's old definition.


class Day(NamedTuple):
    """What is stored of one day. The defaults describe a day that is open and has never been sent."""

    places: int = 0  # The highest day_row_number that may hold a row.
    totals_digest: str = ""  # Of AdMob's totals. Without one the day is open, and the next sync reads it.
    difference: int = 0  # The stored earnings, with any remainder, less AdMob's total.
    status: Status = Status.WHOLE  # On an open day, only REDEFINED means anything.
    has_old_ids: bool = False  # See version1.py.
    rows_digest: str = ""  # Kept while the day is likely to be read again.
    remainder: int = 0  # The micros in its remainder, which are negative if its rows exceed the total.
    rereads: int = 0  # How many syncs running have found it to differ in a new way. If any, the next one reads it.
    other_currency: str = ""  # The currency of its rows, if that isn't the account's.
    was_empty: bool = False  # A day with old ids that AdMob showed as empty while it was too recent to expire.

    @property
    def is_open(self) -> bool:
        return not self.totals_digest

    @property
    def may_hold_rows(self) -> bool:
        """Whether any of AdMob's rows may be stored that are worth keeping. A remainder isn't one."""
        is_only_a_remainder = self.places == 1 and self.remainder != 0
        return self.places > 0 and not is_only_a_remainder and self.status is not Status.REDEFINED

    @property
    def lacks_remainder(self) -> bool:
        """Its rows differ from the total with nothing to make it up: it had no total, or an older release sent it."""
        return self.status is Status.DIFFERS and self.difference != 0

    @property
    def shortfall(self) -> int:
        """AdMob's total less its own rows. It is negative if they exceed the total."""
        return self.remainder - self.difference

    def opened(self) -> "Day":
        """Forgets what the day was compared with, and keeps what is known of the destination's rows."""
        status = Status.REDEFINED if self.status is Status.REDEFINED else Status.WHOLE
        return self._replace(totals_digest="", difference=0, status=status, rows_digest="", rereads=0)


@dataclass
class AccountLedger:
    start_date: date  # The first day that the config has asked for.
    cursor: date | None = None  # The last day that a sync has read. The lookback counts from here.
    last_sync: date | None = None  # The account's today in the last sync in which no request failed.
    currency_code: str | None = None
    refresh_from: date | None = None  # The first stored day, until a refresh by the pipeline has finished.
    deleted_before: date | None = None  # The user deleted the earlier days from the pipeline's table.
    days: dict[date, Day] = field(default_factory=dict)

    def copy(self) -> Self:
        return replace(self, days=dict(self.days))


@dataclass
class Ledger:
    """Workers change it while it is being saved, so they change accounts only through its methods."""

    accounts: dict[str, AccountLedger] = field(default_factory=dict)
    definition: dict[str, Any] | None = None  # A custom report's, as of the rows sent so far.
    old_ids_through: date | None = None  # See version1.py.
    was_wiped: bool = False  # See version1.py.
    records: int = 0  # How many were ever sent, since two equal states may have no record between them.
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def put(self, publisher_id: str, account: AccountLedger) -> None:
        with self._lock:
            self.accounts[publisher_id] = account.copy()

    def update(self, publisher_id: str, days: Mapping[date, Day]) -> None:
        with self._lock:
            self.accounts[publisher_id].days.update(days)

    def advance(self, publisher_id: str, last_day: date, last_sync: date) -> None:
        with self._lock:
            account = self.accounts[publisher_id]
            account.cursor = max(account.cursor or last_day, last_day)
            account.last_sync = last_sync

    def end_refresh(self, publisher_id: str) -> None:
        with self._lock:
            self.accounts[publisher_id].refresh_from = None

    def as_state(self) -> dict[str, Any]:
        with self._lock:
            accounts = {publisher_id: _saved_account(account) for publisher_id, account in self.accounts.items()}
        saved = SavedLedger(VERSION, accounts, self.definition, self.old_ids_through, self.was_wiped, self.records)
        return dict(msgspec.json.decode(msgspec.json.encode(saved)))


class SavedAccount(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, rename={"cursor": "date"}):
    start_date: date
    cursor: date | None
    last_sync: date | None = None
    currency_code: str | None = None
    refresh_from: date | None = None
    deleted_before: date | None = None
    # Each month's days, from its first. A day is null if unknown, and leaves out its trailing defaults.
    months: dict[str, list[list[Any] | None]] = {}

    def loaded(self, version: int) -> AccountLedger:
        months = self.months
        if version == 3:
            months = {month: list(map(_without_alarm_flag, entries)) for month, entries in months.items()}
        days = {
            date.fromisoformat(f"{month}-{number:02}"): entry
            for month, entries in msgspec.convert(months, dict[str, list[Day | None]]).items()
            for number, entry in enumerate(entries, 1)
            if entry is not None
        }
        return AccountLedger(
            start_date=self.start_date,
            cursor=self.cursor,
            last_sync=self.last_sync or self.cursor,  # Version 2 had only the cursor.
            currency_code=self.currency_code,
            refresh_from=self.refresh_from,
            deleted_before=self.deleted_before,
            days=days,
        )


class SavedLedger(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    version: Literal[1, 2, 3, 4]
    accounts: dict[str, SavedAccount]
    definition: dict[str, Any] | None = None
    old_ids_through: date | None = None
    was_wiped: bool = False
    records: int = 0
    resend: bool = False  # A user adds this to have every day sent again,
    refresh: bool = False  # and this to allow another definition too.

    def loaded(self) -> Ledger:
        accounts = {publisher_id: account.loaded(self.version) for publisher_id, account in self.accounts.items()}
        return Ledger(accounts, self.definition, self.old_ids_through, self.was_wiped, self.records)


def _without_alarm_flag(entry: list[Any] | None) -> list[Any] | None:
    return entry and entry[:ALARM_FLAG] + entry[ALARM_FLAG + 1 :]


def _saved_account(account: AccountLedger) -> SavedAccount:
    months: dict[str, list[Any]] = {}
    for day, entry in sorted(account.days.items()):
        month = months.setdefault(day.isoformat()[:7], [])
        month += [None] * (day.day - 1 - len(month))
        month.append(_without_trailing_defaults(entry))
    return SavedAccount(
        start_date=account.start_date,
        cursor=account.cursor,
        last_sync=account.last_sync,
        currency_code=account.currency_code,
        refresh_from=account.refresh_from,
        deleted_before=account.deleted_before,
        months=months,
    )


DEFAULTS = Day()


def _without_trailing_defaults(entry: Day) -> tuple[Any, ...]:
    length = len(entry)
    while length > 1 and entry[length - 1] == DEFAULTS[length - 1]:
        length -= 1
    return entry[:length]
