"""Writes a part: its rows, deletions and states all commit, or none."""

from collections import defaultdict
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from admob_pipeline.load.parts import Part
from admob_pipeline.load.state import read_state, write_state
from admob_pipeline.load.tables import EXTRACTED_AT, IN_A_DAY, Table
from admob_pipeline.warehouse import Session, Warehouse, quote


def commit(warehouse: Warehouse, tables: dict[str, Table], part: Part) -> None:
    dates = defaultdict(list)
    for stream, account, date in part.days:
        dates[stream, account].append(date)
    with warehouse.transaction() as session:
        session.use_little_memory()
        for (stream, account), days in dates.items():
            which = f"publisher_id = %s and date in ({', '.join(['cast(%s as date)'] * len(days))})"
            session.execute(f"delete from {tables[stream].sql} where {which} and {IN_A_DAY}", account, *days)
        for table in tables.values():
            if batches := [batch for owner, batch in part.batches if owner is table]:
                _write(session, table, pa.Table.from_batches(batches))
        for name, state in part.states.items():
            write_state(session, tables[name], replace(read_state(session, tables[name]), state=state))


def _write(session: Session, table: Table, rows: pa.Table) -> None:
    """A report's rows fill the days that were just cleared. Any other row replaces the row with its key."""
    if table.is_report:
        is_stray = pc.is_null(rows["day_row_number"])
        session.append(table.sql, rows.filter(pc.invert(is_stray)) if rows["day_row_number"].null_count else rows)
        rows = rows.filter(is_stray)
    if not rows.num_rows:
        return
    arrivals = rows.select(table.key).append_column("#", pa.array(range(rows.num_rows)))
    rows = rows.take(arrivals.group_by(table.key, use_threads=False).aggregate([("#", "max")])["#_max"])
    session.execute(f"create temporary table incoming as select * from {table.sql} limit 0")
    session.append("incoming", rows)

    def delete(same: list[str], condition: str) -> None:
        # Equal, or both null. Postgres can join by hashing on arrays, though not on `is not distinct from`.
        match = " and ".join(f"array[{each.format('stored')}] = array[{each.format('incoming')}]" for each in same)
        found = f"exists (select 1 from incoming where {match})"
        session.execute(f"delete from {table.sql} as stored where {found} and {condition}")

    delete([f"{{}}.{quote(name)}" for name in table.key], f"not {IN_A_DAY}" if table.is_report else "true")
    if "segments_date" in table.key:  # Google Ads sends a day again under other keys.
        delete([_customer(table), "{}.segments_date"], f"{EXTRACTED_AT} <> (select max({EXTRACTED_AT}) from incoming)")
    session.execute(f"insert into {table.sql} select * from incoming")
    session.execute("drop table incoming")


def _customer(table: Table) -> str:
    """Whose day a row is in. A customer that Google Ads skips must keep its rows."""
    names = [column.name for column in table.columns]
    if "customer_id" in names:
        return "{}.customer_id"
    resource = next((name for name in names if name == f"{table.name}_resource_name"), None)
    return f"split_part({{}}.{quote(resource)}, '/', 2)" if resource else f"{{}}.{quote(table.key[0])}"
