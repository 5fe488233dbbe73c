"""Turns a report's saved state into the ledger that this sync goes on from."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import msgspec

from source_admob.codes import Code
from source_admob.errors import ConfigError
from source_admob.reports import version1
from source_admob.reports.advice import START_AFRESH
from source_admob.reports.ledger import VERSION, Ledger, SavedLedger, Status
from source_admob.reports.report import Report
from source_admob.reports.tables import Table
from source_admob.summary import Summary


def resume(stream: str, state: Mapping[str, Any], config: Mapping[str, Any], today: date, summary: Summary) -> Ledger:
    """`today` is UTC's."""
    saved, ledger = _read(stream, state)
    if saved.version == 1:
        version1.upgrade(ledger, today)
    elif saved.version == 2:
        _upgrade_version_2(ledger)

    table = Table.of(stream, config["tables"])
    if table:
        if saved.version == 1:
            _note_days_deleted_from_version_1(stream, ledger, table, config["lookback_days"], summary)
        ledger.old_ids_through = None
        for publisher_id, account in ledger.accounts.items():
            table.correct(publisher_id, account)

    if saved.refresh or (table and table.refresh):
        _refresh(ledger, definition_of(stream, config), table, today)
    elif saved.resend or not config["enable_incremental_sync"]:
        _open_every_day(ledger)
    return ledger


def definition_of(stream: str, config: Mapping[str, Any]) -> dict[str, Any] | None:
    """Only a custom report's definition can change, so only that is kept."""
    for report in config["custom_reports"]:
        if report["name"] == stream:
            return Report.of(report).definition
    return None


def _read(stream: str, state: Mapping[str, Any]) -> tuple[SavedLedger, Ledger]:
    if state.keys() <= {"resend", "refresh"}:
        state = {"version": VERSION, "accounts": {}, **state}
    try:
        saved = msgspec.convert(state, SavedLedger)
        return saved, saved.loaded()
    except ValueError as error:
        cause = f"Its saved state is unreadable ({error}). If you have no other, {START_AFRESH}"
        raise ConfigError(cause, Code.BAD_STATE) from None


def _upgrade_version_2(ledger: Ledger) -> None:
    """Fills in `was_empty`."""
    for account in ledger.accounts.values():
        for day, entry in account.days.items():
            if entry.has_old_ids and entry.status is Status.WHOLE and not (entry.places or entry.is_open):
                account.days[day] = entry._replace(was_empty=True)


def _note_days_deleted_from_version_1(
    stream: str, ledger: Ledger, table: Table, lookback_days: int, summary: Summary
) -> None:
    for publisher_id, account in ledger.accounts.items():
        if days := table.currencies.get(publisher_id):
            account.deleted_before = version1.deleted_before(stream, account, min(days), lookback_days)
        if account.deleted_before:
            cause = (
                f"The table has no rows before {account.deleted_before}, which are taken as deleted on purpose. If "
                "they weren't, set start_date and run `admob sync --refresh`."
            )
            summary.warn(Code.DAYS_LEFT_OUT, cause, stream, publisher_id)


def _open_every_day(ledger: Ledger) -> None:
    """Places stay, so that withdrawn rows still get their tombstones."""
    for account in ledger.accounts.values():
        account.days = {day: entry.opened() for day, entry in account.days.items()}


def _refresh(ledger: Ledger, definition: dict[str, Any] | None, table: Table | None, today: date) -> None:
    """Has every day sent again, and accepts a new definition."""
    _open_every_day(ledger)
    stored_definitions = [ledger.definition, *(table.old_definitions if table else [])]
    is_redefined = any(stored not in (None, definition) for stored in stored_definitions)
    ledger.definition = None
    for publisher_id, account in ledger.accounts.items():
        account.cursor = account.last_sync = None
        if table:
            account.refresh_from = min(table.currencies.get(publisher_id, {}), default=today)
        if is_redefined:
            account.days = {
                day: entry._replace(status=Status.REDEFINED) if entry.places else entry
                for day, entry in account.days.items()
            }
