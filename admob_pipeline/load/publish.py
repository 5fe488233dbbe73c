"""Writes a part: its rows, deletions and states all commit, or none."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from admob_pipeline.load.parts import Day, Part
from admob_pipeline.load.state import write_state
from admob_pipeline.load.tables import EXTRACTED_AT, HAS_VALID_DATE, Table
from admob_pipeline.warehouse import Session, Warehouse, quote

FROM_AN_EARLIER_READ = f"{EXTRACTED_AT} is distinct from (select max({EXTRACTED_AT}) from incoming)"


def commit(warehouse: Warehouse, tables: dict[str, Table], part: Part) -> None:
    with warehouse.transaction() as session:
        session.use_little_memory()
        _clear_days(session, tables, part.days)
        for name, batches in part.batches.items():
            table, rows = tables[name], pa.Table.from_batches(batches)
            if table.is_report:
                _write_report(session, table, rows)
            else:
                _merge(session, table, rows)
        for name, state in part.states.items():
            write_state(session, tables[name], state)


def remove_older_list_rows(session: Session, table: Table, publisher_ids: list[str], synced_at: str) -> None:
    """Times are compared for equality and never for order, since a clock can be set back."""
    not_sent = "publisher_id = any(%s) and synced_at is distinct from cast(%s as timestamptz)"
    session.execute(f"delete from {table.sql} where {not_sent}", publisher_ids, synced_at)


def remove_other_reads_rows(session: Session, table: Table, extracted_at: int) -> None:
    """`extracted_at` is this read's, in milliseconds since 1970."""
    moment = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=extracted_at)
    not_sent = f"{EXTRACTED_AT} is distinct from cast(%s as timestamptz)"
    session.execute(f"delete from {table.sql} where {not_sent}", moment.isoformat())


def _clear_days(session: Session, tables: dict[str, Table], days: Iterable[Day]) -> None:
    dates_of = defaultdict(list)
    for day in days:
        dates_of[day.stream, day.publisher_id].append(day.date)
    for (stream, publisher_id), dates in dates_of.items():
        placeholders = ", ".join(["cast(%s as date)"] * len(dates))
        which = f"publisher_id = %s and date in ({placeholders}) and {HAS_VALID_DATE}"
        session.execute(f"delete from {tables[stream].sql} where {which}", publisher_id, *dates)


def _write_report(session: Session, table: Table, rows: pa.Table) -> None:
    """Its rows fill the days that were just cleared. One with a rejected date is in no day, so its key is used."""
    places = rows["day_row_number"]
    if places.null_count:
        _merge(session, table, rows.filter(pc.is_null(places)))
        rows = rows.filter(pc.is_valid(places))
    session.append(table.sql, rows)


def _merge(session: Session, table: Table, rows: pa.Table) -> None:
    """Each row replaces the stored row with its key. With no key, it replaces equal rows from earlier reads."""
    session.execute(f"create temporary table incoming as select * from {table.sql} limit 0")
    if table.key:
        session.append("incoming", _last_of_each_key(rows, table.key))
        _delete_matching(session, table, _fields(table.key), f"not {HAS_VALID_DATE}" if table.is_report else "true")
    else:
        # A cursor reads its last value again in each sync, so adding every row would double those.
        session.append("incoming", rows)
        content = [column.name for column in table.columns if column.name != EXTRACTED_AT]
        _delete_matching(session, table, _fields(content), FROM_AN_EARLIER_READ)
    if table.replaced_together:
        _delete_matching(session, table, table.replaced_together, FROM_AN_EARLIER_READ)
    session.execute(f"insert into {table.sql} select * from incoming")
    session.execute("drop table incoming")


def _last_of_each_key(rows: pa.Table, key: Sequence[str]) -> pa.Table:
    # No column's name has a space in it.
    numbered = rows.select(key).append_column("row number", pa.array(range(rows.num_rows)))
    last = numbered.group_by(list(key), use_threads=False).aggregate([("row number", "max")])
    return rows.take(last["row number_max"])


def _delete_matching(session: Session, table: Table, expressions: Sequence[str], condition: str) -> None:
    """Deletes the stored rows that meet the condition and equal an incoming row in these expressions about `{row}`."""
    # Two nulls in arrays are equal. Postgres can join on arrays by hashing, but not on `is not distinct from`.
    is_equal = " and ".join(
        f"array[{expression.format(row='stored')}] = array[{expression.format(row='incoming')}]"
        for expression in expressions
    )
    has_match = f"exists (select 1 from incoming where {is_equal})"
    session.execute(f"delete from {table.sql} as stored where {has_match} and {condition}")


def _fields(columns: Iterable[str]) -> list[str]:
    return [f"{{row}}.{quote(column)}" for column in columns]
