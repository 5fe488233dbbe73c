"""Before a read: makes each stream's table, and works out what the source must be told about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from admob_pipeline.load.state import STATE_COLUMNS, STATE_TABLE, ask_for_refresh, forget_state, read_state
from admob_pipeline.load.tables import HAS_VALID_DATE, Table
from admob_pipeline.load.upgrade import upgrade_rejected_rows
from admob_pipeline.warehouse import RAW_SCHEMA, RECEIPTS_TABLE, Session, quote

RECEIPTS = quote(RAW_SCHEMA, RECEIPTS_TABLE)
DAY_COLUMNS = ("publisher_id", "date")


@dataclass
class Start:
    """Where a read begins."""

    states: dict[str, str] = field(default_factory=dict)
    """By stream."""
    reports: list[dict[str, Any]] = field(default_factory=list)
    """The connector's config key `tables`: for each report, the days that are stored, and whether to refresh it."""


def prepare(session: Session, schema: str, tables: Sequence[Table], *, refresh: bool) -> Start:
    """Deletes no row of any stream but the receipts."""
    session.ensure_table(schema, STATE_TABLE, STATE_COLUMNS)
    old_columns = {table.name: session.ensure_table(schema, table.name, table.types) for table in tables}
    start = Start()
    for table in tables:
        if table.is_report:
            _prepare_report(session, table, old_columns[table.name], refresh=refresh)
        elif refresh or not old_columns[table.name]:
            forget_state(session, table)
        saved = read_state(session, table)
        if saved.state:
            start.states[table.name] = saved.state
        if table.is_report:
            entry = {"stream": table.name, "refresh": saved.is_refresh_due, "stored": _stored_days(session, table)}
            if saved.old_definitions:
                entry["old_definitions"] = saved.old_definitions
            start.reports.append(entry)
    return start


def _prepare_report(session: Session, table: Table, old_columns: dict[str, str], *, refresh: bool) -> None:
    session.ensure_index(table.schema, table.name, DAY_COLUMNS)
    if old_columns and "day_row_number" not in old_columns:
        upgrade_rejected_rows(session, table)
    if not old_columns:  # The table is new or was dropped, so the stream starts afresh.
        session.execute(f"delete from {RECEIPTS} where stream = %s", table.name)
        forget_state(session, table)
    elif refresh:
        ask_for_refresh(session, table)


def _stored_days(session: Session, table: Table) -> list[dict[str, Any]]:
    """For each account and currency, the runs of days that have rows, such as "2026-01-01/2026-03-05"."""
    days = session.select_one_of_each(table.sql, DAY_COLUMNS, also=["currency_code"], where=HAS_VALID_DATE)
    # Consecutive days have consecutive ranks, so the date less the rank is the same all through a run.
    runs = session.query(f"""
        with ranked as (
            select *, cast(row_number() over (partition by publisher_id, currency_code order by date) as int) as rank
            from ({days}) as days
        )
        select publisher_id, currency_code, min(date) as first_day, max(date) as last_day
        from ranked
        group by publisher_id, currency_code, date - rank
        order by publisher_id, currency_code, first_day
    """)
    ranges: dict[tuple[str, str], list[str]] = {}
    for run in runs:
        ranges.setdefault((run["publisher_id"], run["currency_code"]), []).append(
            f"{run['first_day']}/{run['last_day']}"
        )
    return [
        {"publisher_id": publisher_id, "currency_code": currency_code, "days": days}
        for (publisher_id, currency_code), days in ranges.items()
    ]
