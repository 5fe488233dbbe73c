"""Works out which of an account's days a sync answers for."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from source_admob.codes import Code
from source_admob.errors import ConfigError
from source_admob.reports.advice import START_AFRESH
from source_admob.reports.calendar import DAY, KEPT_DAYS, span
from source_admob.reports.ledger import AccountLedger
from source_admob.summary import AccountSummary

YOUNG_DAYS = 3  # A day's figures are still arriving for this long. After that it is settled.
OLD_DAYS = 60  # An older day may have left AdMob's history, which is said to be 90 days at the least.


@dataclass(frozen=True)
class Slices:
    """What the manifest's cursor says of one account."""

    first: date  # Its slices run from the start of the lookback...
    last: date  # ...to its end_datetime.
    earliest: date  # Its start_datetime. No earlier day is read.
    lookback_days: int
    step_days: int  # The longest request.


@dataclass(frozen=True)
class Period:
    today: date  # In the account's time zone.
    first: date
    last: date
    lookback_first: date
    lookback_days: int

    @property
    def days(self) -> list[date]:
        return span(self.first, self.last)

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def is_young(self, day: date) -> bool:
        return (self.today - day).days < YOUNG_DAYS

    def is_old(self, day: date) -> bool:
        return (self.today - day).days > OLD_DAYS

    def is_in_next_lookback(self, day: date) -> bool:
        return (self.last - day).days <= max(self.lookback_days, YOUNG_DAYS)


def last_day(slices: Slices, today: date) -> date:
    """The cursor can't see an account's time zone, so its slices may end a day too late."""
    return min(slices.last, today)


def choose_period(
    account: AccountLedger, slices: Slices, today: date, config: Mapping[str, Any], summary: AccountSummary
) -> Period:
    """Also moves the account's start to where the config now says."""
    # An account that moves to an earlier time zone can be a day behind its own cursor.
    if account.cursor and account.cursor > today + DAY:
        raise ConfigError(
            f"The saved cursor, {account.cursor}, is in the future: this machine's clock says that today is {today}. "
            f"If the clock is behind, set it, and nothing else is needed. Otherwise, {START_AFRESH}",
            Code.BAD_STATE,
        )
    last = last_day(slices, today)
    oldest = today - KEPT_DAYS * DAY
    if config["start_date"]:
        configured = start = date.fromisoformat(config["start_date"])
        if start < oldest:
            summary.warn(Code.DAYS_LEFT_OUT, "AdMob keeps reports for seven years, so no earlier day is read.")
    else:
        configured = last - config["initial_sync_days"] * DAY
        start = min(configured, account.start_date)  # Or the start would move on with every day.
    start = max(start, oldest)

    # Deleted days come back when the start moves earlier. A refresh brings back those from the config's start on.
    if start < account.start_date:
        account.deleted_before = None
    elif account.deleted_before and account.refresh_from:
        account.deleted_before = min(account.deleted_before, configured)
    account.start_date = start

    first = max(start, slices.earliest, account.deleted_before or date.min)
    if account.refresh_from:
        first = max(min(first, account.refresh_from), oldest)
    if account.cursor and first - account.cursor > DAY:
        summary.warn(Code.DAYS_LEFT_OUT, f"The start skips the days between {account.cursor} and {first}.")
    if first > last:
        summary.warn(Code.DAYS_LEFT_OUT, f"No day up to {last} is left to read.")
    return Period(today, first, last, slices.first, slices.lookback_days)
