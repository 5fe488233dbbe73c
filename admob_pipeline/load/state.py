"""Each stream's state, kept beside its table so that a backup holds both."""

from dataclasses import dataclass, field
from typing import Any

from admob_pipeline.load.tables import Table
from admob_pipeline.load.upgrade import old_definitions
from admob_pipeline.warehouse import Session, quote

STATE_TABLE = "_sync_state"
STATE_COLUMNS = {
    "stream_name": "text primary key",
    "state": "text",
    "saved_at": "timestamptz not null",
    "is_refresh_due": "boolean",
}


@dataclass(frozen=True)
class Saved:
    """Where a stream stands."""

    state: str | None = None
    """The source's own JSON."""
    is_refresh_due: bool = False
    """A refresh was asked for, and the source has sent no state since. Its next state carries the request on."""
    old_definitions: list[Any] = field(default_factory=list)
    """Only for a refresh that an earlier release left unfinished."""


def read_state(session: Session, table: Table) -> Saved:
    rows = session.query(f"select * from {_states(table)} where stream_name = %s", table.name)
    if not rows:
        return Saved()
    [row] = rows
    if row.get("refresh_from"):  # Releases 0.1.0 and 0.2.0 marked an unfinished refresh with its first day.
        return Saved(row["state"], is_refresh_due=True, old_definitions=old_definitions(row["eras"]))
    return Saved(row["state"], is_refresh_due=bool(row["is_refresh_due"]))


def write_state(session: Session, table: Table, state: str) -> None:
    forget_state(session, table)
    columns = "stream_name, state, saved_at, is_refresh_due"
    session.execute(f"insert into {_states(table)} ({columns}) values (%s, %s, now(), false)", table.name, state)


def forget_state(session: Session, table: Table) -> None:
    session.execute(f"delete from {_states(table)} where stream_name = %s", table.name)


def ask_for_refresh(session: Session, table: Table) -> None:
    """Saved before the read, so that the next sync still asks if this one is cut off."""
    session.execute(
        f"insert into {_states(table)} (stream_name, saved_at, is_refresh_due) values (%s, now(), true)"
        " on conflict (stream_name) do update set is_refresh_due = true",
        table.name,
    )


def _states(table: Table) -> str:
    return quote(table.schema, STATE_TABLE)
