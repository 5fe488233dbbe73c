"""Gathers records into parts that are safe to commit. No I/O."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.load.protocol import Record
from admob_pipeline.load.tables import EXTRACTED_AT, Table
from admob_pipeline.warehouse import RECEIPTS_TABLE

# Records are kept as Python objects only until there are this many: Arrow holds them in far less memory.
BATCH_ROWS = 500
# To bound memory, a row counts once more towards a part's size for each so many columns.
WIDE_COLUMNS = 50


class Day(NamedTuple):
    stream: str
    publisher_id: str
    date: str


@dataclass
class Part:
    """What one transaction writes. Its states cover nothing but its own rows and those of earlier parts."""

    batches: dict[str, list[pa.RecordBatch]] = field(default_factory=dict)
    """By table."""
    days: set[Day] = field(default_factory=set)
    """Each replaces the stored day, with no rows if only tombstones came."""
    states: dict[str, str] = field(default_factory=dict)
    size: int = 0


class Rows:
    """Records for one table that are not yet in a part."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._records: list[dict[str, Any]] = []
        self.batches: list[pa.RecordBatch] = []

    def add(self, record: dict[str, Any]) -> None:
        self._records.append(record)
        if len(self._records) >= BATCH_ROWS:
            self.convert()

    def convert(self) -> None:
        """Raises if a value doesn't fit its column."""
        if self._records:
            self.batches.append(self.table.to_arrow(self._records))
            self._records = []

    def move_batches_to(self, part: Part) -> None:
        weight = 1 + len(self.table.columns) // WIDE_COLUMNS
        for batch in self.batches:
            part.batches.setdefault(self.table.name, []).append(batch)
            part.size += batch.num_rows * weight
        self.batches = []


@dataclass
class Waiting:
    """All that one stream has sent since it last joined a part."""

    rows: Rows
    receipts: Rows | None = None
    """A report's receipts wait with its rows, so that both commit together."""
    rows_owed: dict[tuple[str, str], int] = field(default_factory=lambda: defaultdict(int))
    """For each account and date: the rows that the day's last row says it has, less those that came."""


class Collector:
    """A report sends a state only between whole days, so all that it sent before one can join the part together."""

    def __init__(self, tables: dict[str, Table]) -> None:
        self.part = Part()
        self.extracted_at: int | None = None
        self._sealed_days: set[Day] = set()
        self._waiting = {
            name: Waiting(Rows(table), Rows(tables[RECEIPTS_TABLE]) if table.is_report else None)
            for name, table in tables.items()
        }

    def add(self, record: Record) -> None:
        waiting = self._waiting.get(record.stream)
        if waiting is None:
            return
        data = record.data
        if waiting.rows.table.is_report:
            if data.get("_ab_cdc_deleted_at"):  # A tombstone isn't stored. It only says that its day is replaced.
                waiting.rows_owed.setdefault((data["publisher_id"], data["date"]), 0)
                return
            if data.get("day_row_number"):
                waiting.rows_owed[data["publisher_id"], data["date"]] += (data.get("day_row_count") or 0) - 1
            waiting.rows.add(data)
        elif receipts := self._receipts_awaiting(record):
            receipts.add(data)
        else:
            self.extracted_at = self.extracted_at or record.emitted_at
            waiting.rows.add(data | {EXTRACTED_AT: self.extracted_at})
            # Such a row does no harm if it is loaded again, so it needn't wait for a state, which may be far off.
            waiting.rows.move_batches_to(self.part)

    def _receipts_awaiting(self, record: Record) -> Rows | None:
        """Where the record waits, if it is the receipt of one of our reports."""
        if record.stream == RECEIPTS_TABLE and (report := self._waiting.get(record.data["stream"])):
            return report.receipts
        return None

    def has_waiting_days(self, stream: str) -> bool:
        return bool(self._waiting[stream].rows_owed)

    def seal(self, stream: str, state: str | None = None) -> None:
        """Moves all that the stream has sent into the part or, if it raises, nothing."""
        waiting = self._waiting[stream]
        days = {Day(stream, *key): owed for key, owed in waiting.rows_owed.items()}
        for day, owed in days.items():
            if owed or day in self._sealed_days:
                raise AdmobError(
                    f"{stream}: {day.date} of {day.publisher_id} did not arrive whole and once, and was not loaded."
                )
        all_rows = [rows for rows in (waiting.rows, waiting.receipts) if rows]
        for rows in all_rows:
            rows.convert()

        for rows in all_rows:
            rows.move_batches_to(self.part)
        self.part.days.update(days)
        self._sealed_days.update(days)
        waiting.rows_owed.clear()
        if state is not None:
            self.part.states[stream] = state

    def take_part(self) -> Part:
        part, self.part = self.part, Part()
        return part
