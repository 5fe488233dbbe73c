"""An open connection to either database."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from admob_pipeline.warehouse.names import quote

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Session(ABC):
    """Placeholders are `%s`. In a statement that has parameters, a literal `%` is `%%`."""

    cursor: Any

    @abstractmethod
    def execute(self, sql: str, *params: Any) -> None: ...

    @abstractmethod
    def append(self, table: str, rows: "pa.Table") -> None:
        """Adds rows by the database's own bulk path. `table` is quoted already."""

    @abstractmethod
    def ensure_index(self, schema: str, table: str, columns: Sequence[str]) -> None:
        """Makes the table's rows quick to find by these columns."""

    @abstractmethod
    def select_one_of_each(self, table: str, key: Sequence[str], *, also: Sequence[str], where: str) -> str:
        """The SQL for any one row of each key: its key and the columns in `also`. The key must have an index."""

    @abstractmethod
    def analyze(self, table: str) -> None:
        """Tells the query planner about rows that were just loaded. `table` is quoted already."""

    @abstractmethod
    def use_little_memory(self) -> None:
        """For a session that runs while this process holds a part's rows and the source is reading."""

    @abstractmethod
    def cancel(self) -> None:
        """Stops the statement that another thread is running."""

    def query(self, sql: str, *params: Any) -> list[dict[str, Any]]:
        """Rows by column name. Timestamps come in UTC, and JSON as text."""
        self.execute(sql, *params)
        names = [column[0] for column in self.cursor.description]
        return [dict(zip(names, row, strict=True)) for row in self.cursor.fetchall()]

    def tables(self, schema: str) -> dict[str, dict[str, str]]:
        """The schema's tables and views, each with its columns' types in lower case."""
        return self._tables_where("table_schema = %s", schema)

    def columns(self, schema: str, table: str) -> dict[str, str]:
        """Empty if there is no such table."""
        return self._tables_where("table_schema = %s and table_name = %s", schema, table).get(table, {})

    def ensure_table(self, schema: str, table: str, types: Mapping[str, str]) -> dict[str, str]:
        """Makes the table, or adds the columns that it lacks. Returns the columns that it had before."""
        name = quote(schema, table)
        stored = self.columns(schema, table)
        if not stored:
            self._ensure_schema(schema)
            columns = ", ".join(f"{quote(column)} {wanted}" for column, wanted in types.items())
            self.execute(f"create table {name} ({columns})")
            return stored
        for column, wanted in types.items():
            if column not in stored:
                self.execute(f"alter table {name} add column {quote(column)} {wanted}")
            elif stored[column] == "bigint" and wanted != "bigint":
                # Both databases would round a fraction to fit the column, and say nothing.
                self.execute(f"alter table {name} alter column {quote(column)} type {wanted}")
        return stored

    def _interruptibly(self, call: Callable[..., object], *arguments: Any) -> None:
        """Either driver can miss Ctrl-C for as long as a statement runs, so statements run in another thread."""
        running = self._thread.submit(call, *arguments)
        try:
            running.result()
        finally:
            while not running.done():  # Again and again, since the statement may not have begun.
                self.cancel()
                wait([running], timeout=0.5)

    @cached_property
    def _thread(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(max_workers=1)

    def _ensure_schema(self, schema: str) -> None:
        # Postgres wants the right to create schemas even for `if not exists`, and a loading role may lack it.
        schemas = "select 1 from information_schema.schemata where catalog_name = current_database()"
        if not self.query(f"{schemas} and schema_name = %s", schema):
            self.execute(f"create schema {quote(schema)}")

    def _tables_where(self, condition: str, *params: str) -> dict[str, dict[str, str]]:
        listing = f"""
            select table_name, column_name, data_type from information_schema.columns
            where table_catalog = current_database() and {condition}
            order by ordinal_position
        """
        tables: dict[str, dict[str, str]] = {}
        for row in self.query(listing, *params):
            tables.setdefault(row["table_name"], {})[row["column_name"]] = row["data_type"].lower()
        return tables
