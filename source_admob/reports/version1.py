"""Takes over a table whose rows the state doesn't know: one that release 0.1.0 wrote, or one that outlived a wipe.

The ids of 0.1.0 were hashes of each row's dimensions, and its state, version 1, didn't say which days were stored. So
each day up to the upgrade is marked `has_old_ids`. Until it is sent whole, each row brings a tombstone for its old id.

A state that Airbyte wiped says no more than that, and Airbyte doesn't tell a source whether it kept the table. So its
days get the same mark and tombstones, and a few more for places past their last. They add nothing to an empty table.
"""

from collections import Counter
from datetime import date
from math import ceil

from source_admob.reports.calendar import DAY, span
from source_admob.reports.ledger import AccountLedger, Day, Ledger
from source_admob.reports.report import Report, Row
from source_admob.reports.rows import hashed


def upgrade(ledger: Ledger, utc_today: date) -> None:
    # An account's day can be ahead of UTC's, and the clock can have been set back.
    cursors = [account.cursor for account in ledger.accounts.values() if account.cursor]
    ledger.old_ids_through = max([utc_today + DAY, *cursors])


def after_wipe(utc_today: date) -> Ledger:
    ledger = Ledger(was_wiped=True)
    upgrade(ledger, utc_today)
    return ledger


def unknown_day(ledger: Ledger, day: date) -> Day:
    """The entry for a day that the ledger lacks."""
    return Day(has_old_ids=ledger.old_ids_through is not None and day <= ledger.old_ids_through)


def days_read(ledger: Ledger, account: AccountLedger) -> dict[date, Day]:
    """Entries for the days that release 0.1.0 read, and that no sync has read since."""
    if not (ledger.old_ids_through and account.cursor):
        return {}
    days = span(account.start_date, min(account.cursor, ledger.old_ids_through))
    return {day: Day(has_old_ids=True) for day in days if day not in account.days}


def may_hold_old_rows(ledger: Ledger, stored: Day) -> bool:
    """After a wipe, days get tombstones for old ids only as a precaution, which mustn't hold back their remainders."""
    return stored.has_old_ids and not ledger.was_wiped


def places_before_wipe(ledger: Ledger, stored: Day, places: int) -> int:
    """How many places a day that now has these may have had in a kept table, if only for a remainder that has gone."""
    if not (ledger.was_wiped and stored.has_old_ids):
        return 0
    return places + max(1, ceil(places / 10))


def deleted_before(stream: str, account: AccountLedger, first_stored_day: date, lookback_days: int) -> date | None:
    """Where the user stopped deleting old days from the pipeline's table, if it seems that they did."""
    if stream == "daily_totals" or not account.cursor:  # The totals are small and hold all revenue: read them again.
        return None
    end = min(first_stored_day, account.cursor - lookback_days * DAY)
    return end if end > account.start_date else None


class OldIds:
    """Works out the old ids of one reply's records."""

    def __init__(self, report: Report) -> None:
        self._key_columns = report.key_columns
        self._repeats: Counter[str] = Counter()

    def of(self, record: Row) -> str:
        """Two rows can have the same values, such as a campaign under its old and new names."""
        key: str = record["dimension_key"]
        earlier = self._repeats[key]
        self._repeats[key] += 1
        if not earlier:
            return key
        return hashed([*(record[name] for name in self._key_columns), earlier])
