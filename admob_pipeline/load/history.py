"""Looks after what is already stored, before and after a read. Times are compared for equality, never for order."""

import json
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any

from admob_pipeline.load.failures import NO_RETRY, Failure
from admob_pipeline.load.state import Saved, read_state, write_state
from admob_pipeline.load.tables import IN_A_DAY, Table
from admob_pipeline.load.upgrade import upgrade
from admob_pipeline.warehouse import RAW_SCHEMA, RECEIPTS_TABLE, Session, quote
from source_admob.config import KEPT_DAYS, MOST_EMPTIED_DAYS

RECEIPTS = quote(RAW_SCHEMA, RECEIPTS_TABLE)

Config = Mapping[str, Any]


def own_start(config: Config) -> str:
    """The first day that the config asks for. An account's today can be a day ahead of UTC's."""
    today = datetime.now(UTC).date() + timedelta(1)
    last = date.fromisoformat(config["end_date"] or str(today))
    start = config["start_date"] or str(last - timedelta(config["initial_sync_days"]))
    return max(start, str(today - timedelta(KEPT_DAYS)))


def before_read(session: Session, table: Table, config: Config, refresh: bool, say: Callable[[str], None]) -> Saved:
    """Makes the table, and returns where its stream stands. The receipts' table comes first. No row is deleted."""
    stored = session.ensure_table(table.schema, table.name, {name: kind.sql for name, _, kind in table.columns})
    saved = read_state(session, table) if stored and (table.is_report or not refresh) else Saved()
    if table.is_report:
        if not stored:
            session.index(table.sql, ["publisher_id", "date"])
        if stored and "day_row_number" not in stored:
            upgrade(session, table, saved, config["lookback_days"])
        if not stored or _was_emptied(session, table):
            session.execute(f"delete from {RECEIPTS} where stream = %s", table.name)
            saved = Saved()
        elif not saved.refresh_from:
            _note_deleted_days(session, table, saved, config)
        if saved.eras or (refresh and saved.opened.get("definition")):
            known = {era["synced_at"] for era in saved.eras}
            times = {row["t"].isoformat() for row in session.query(f"select distinct synced_at as t from {table.sql}")}
            saved.eras += [{"synced_at": time, "definition": saved.opened.get("definition")} for time in times - known]
        if refresh:
            start = own_start(config)
            saved.state, saved.refresh_from = json.dumps(saved.opened | {"refresh": True}), table.first_day(session)
            saved.deleted = {account: [str(date.min), min(end, start)] for account, (_, end) in saved.deleted.items()}
    for account, (first, end) in saved.deleted.items():
        if saved.opened.get("version") == 1 and first < end:
            say(
                f"Warning: {table.name} of {account} has no rows before {end}, which are taken as deleted on purpose. "
                "If they weren't, set start_date and run `admob sync --refresh`."
            )
    write_state(session, table, saved)
    return saved


def after_read(session: Session, table: Table, config: Config, summary: Mapping[str, Any]) -> list[Failure]:
    """For a list, or a report that succeeded. A refresh stays unfinished for as long as this finds a failure."""
    read, synced_at = list(summary["streams"].get(table.name, {}).get("accounts", ())), summary["synced_at"]
    if not table.is_report:
        if read and table.name != RECEIPTS_TABLE:  # The summary names the accounts for which a list was read whole.
            older = "publisher_id = any(%s) and synced_at is distinct from cast(%s as timestamptz)"
            session.execute(f"delete from {table.sql} where {older}", read, synced_at)
        return []
    saved, is_unfinished = read_state(session, table), False
    definition = saved.opened.get("definition")
    # Rows of an unknown definition go only with those of a known one that differs.
    if definition and any(era["definition"] not in (None, definition) for era in saved.eras):
        for time in (era["synced_at"] for era in saved.eras if era["definition"] != definition):
            old = f"from {table.sql} where synced_at = cast(%s as timestamptz)"
            # Another config's accounts keep their rows until that config reads them again.
            ours = f"{old} and publisher_id = any(%s)"
            days = f"(publisher_id, date) in (select publisher_id, date {ours})"
            session.execute(f"delete from {RECEIPTS} where stream = %s and {days}", table.name, time, read)
            session.execute(f"delete {ours}", time, read)
            is_unfinished |= bool(session.query(f"select 1 {old} limit 1", time))
    failures = [*_clear_empty_days(session, table, config), *_unconverted_days(session, table, synced_at)]
    if not (failures or is_unfinished):
        write_state(session, table, Saved(saved.state, eras=[] if definition else saved.eras))
    return failures


def _was_emptied(session: Session, table: Table) -> bool:
    has_rows = session.query(f"select 1 from {table.sql} where {IN_A_DAY} limit 1")
    had_rows = session.query(f"select 1 from {RECEIPTS} where stream = %s and row_count > 0 limit 1", table.name)
    return bool(had_rows and not has_rows)


def _note_deleted_days(session: Session, table: Table, saved: Saved, config: Config) -> None:
    """Days that had rows, and lie before an account's first. One that came back would stand alone among the gaps."""
    days = f"select {_DAYS} from {RECEIPTS} where stream = %s and row_count > 0 and publisher_id = %s and date < %s"
    for account, read in saved.opened.get("accounts", {}).items():
        [gone] = session.query(days, table.name, account, table.first_day(session, account) or date.min)
        if gone["days"]:  # An empty day after the last of them wasn't deleted, and may yet get rows.
            saved.deleted.setdefault(account, [str(gone["first_day"]), str(gone["last_day"] + timedelta(1))])
        # A start that moves back asks for the deleted days too, or they would be a hole in the middle.
        is_earlier = account in (config["publisher_ids"] or [account]) and own_start(config) < read["start_date"]
        if is_earlier and saved.deleted.pop(account, None):
            saved.state = json.dumps(saved.opened | {"resend": True})


def _clear_empty_days(session: Session, table: Table, config: Config) -> Iterator[Failure]:
    """The connector can't withdraw rows that its ledger never held, as after an upgrade. Their receipts say so."""
    empty = f"select publisher_id, date from {RECEIPTS} where stream = %s and row_count = 0"
    rows = f"from {table.sql} where {IN_A_DAY} and (publisher_id, date) in ({empty})"
    for found in session.query(f"select publisher_id, {_DAYS} {rows} group by 1", table.name):
        if found["days"] <= MOST_EMPTIED_DAYS or config["max_total_difference_percent"] == 100:
            session.execute(f"delete {rows} and publisher_id = %s", table.name, found["publisher_id"])
        else:
            cause = (
                f"AdMob has no rows for {_named(found)}. So many are more likely a fault than a withdrawal, and they "
                "were kept. If AdMob's console agrees, sync once with max_total_difference_percent set to 100."
            )
            yield Failure(cause, streams=(table.name,), publisher_ids=(found["publisher_id"],))


def _unconverted_days(session: Session, table: Table, synced_at: str) -> Iterator[Failure]:
    for found in session.query(
        f"select publisher_id, currency_code, wanted, {_DAYS} from {table.sql} join ("
        f" select distinct publisher_id, currency_code as wanted from {RECEIPTS}"
        " where stream = %s and checked_at = cast(%s as timestamptz)"
        f") as receipts using (publisher_id) where currency_code <> wanted and {IN_A_DAY} group by 1, 2, 3",
        *(table.name, synced_at),
    ):
        cause = (
            f"{_named(found)}, can't be converted from {found['currency_code']} to {found['wanted']}: AdMob no longer "
            "serves them, or they lie outside start_date and end_date. Move those dates, or move those rows to a table "
            "of your own, or set currency_code back and run `admob sync --refresh`."
        )
        yield Failure(cause, NO_RETRY, (table.name,), (found["publisher_id"],))


_DAYS = "count(distinct date) as days, min(date) as first_day, max(date) as last_day"
_named = "{days} stored day(s), from {first_day} to {last_day}".format_map
