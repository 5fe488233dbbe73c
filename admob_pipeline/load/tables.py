"""A stream's table: its columns, and its key."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pyarrow as pa

from admob_pipeline.common.errors import AdmobError, RefusedError
from admob_pipeline.load import columns
from admob_pipeline.load.protocol import Stream
from admob_pipeline.warehouse import Warehouse, quote

# When the read that sent a row began. It tells that read's rows from those of any other.
EXTRACTED_AT = "_airbyte_extracted_at"
# A report's row with a rejected date has a dimension_key and no place in a day. Rows from 0.1.0 have neither.
HAS_VALID_DATE = "(day_row_number is not null or dimension_key is null)"
DIGEST_CHARACTERS = 8


class Column(NamedTuple):
    name: str
    field: str
    """The field of a record that fills it."""
    kind: columns.Kind


@dataclass(frozen=True)
class Table:
    schema: str
    name: str
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    """Empty if the stream has no primary key among its columns."""
    is_report: bool
    """Whether it is loaded a day at a time."""
    is_incremental: bool
    replaced_together: tuple[str, ...] = ()
    """SQL about `{row}`. A row that arrives replaces all rows of earlier reads that equal it in these."""

    @property
    def sql(self) -> str:
        return quote(self.schema, self.name)

    @property
    def types(self) -> dict[str, str]:
        return {column.name: column.kind.sql for column in self.columns}

    @property
    def is_list(self) -> bool:
        """Whether it is read whole for each account, as AdMob's apps and ad units are."""
        return not self.is_incremental and {"publisher_id", "synced_at"} <= self.types.keys()

    def with_extracted_at(self) -> "Table":
        if EXTRACTED_AT in self.types:
            return self
        return replace(self, columns=(*self.columns, Column(EXTRACTED_AT, EXTRACTED_AT, columns.EPOCH_MILLISECONDS)))

    def to_arrow(self, records: list[dict[str, Any]]) -> pa.RecordBatch:
        """Fields that the schema doesn't declare are left out."""
        arrays = {}
        for name, field, kind in self.columns:
            try:
                arrays[name] = kind.convert([record.get(field) for record in records])
            except (ValueError, TypeError, OverflowError) as error:
                raise AdmobError(f"A value of {field} doesn't fit its type, {kind.sql}: {error}") from None
        return pa.record_batch(arrays)


def table_for(stream: Stream, schema: str, warehouse: Warehouse) -> Table:
    """The table has the stream's own name. It gets the column EXTRACTED_AT if it has no key."""
    limit = warehouse.name_limit
    if limit and len(stream.name.encode()) > limit:
        raise RefusedError(f"This database allows {limit} characters in a table's name. Shorten {stream.name}.")
    properties = stream.json_schema.get("properties")
    if not properties:
        raise RefusedError(f"The schema of the stream {stream.name} has no properties, so it can't be loaded.")
    is_report = "day_row_number" in properties
    names = column_names(properties, limit)
    key = _key(stream, names)

    found = []
    for field, name in names.items():
        if is_report and f"{field}_micros" in properties:
            found.append(Column(name, f"{field}_micros", columns.MONEY))
        else:
            found.append(Column(name, field, columns.kind_of(properties[field], warehouse.json_type)))
    table = Table(schema, stream.name, tuple(found), key, is_report, stream.is_incremental)
    return table if key else table.with_extracted_at()


def _key(stream: Stream, names: dict[str, str]) -> tuple[str, ...]:
    """A key that reaches into an object is no column, and counts as none."""
    paths = stream.source_defined_primary_key or []
    if all(len(path) == 1 and path[0] in names for path in paths):
        return tuple(names[field] for [field] in paths)
    return ()


def column_names(fields: Iterable[str], limit: int | None) -> dict[str, str]:
    """Lower case, with underscores for dots. Fields that would share a name get a digest of their own on the end."""
    names = {field: re.sub(r"[^a-z0-9_]", "_", field.lower())[:limit] for field in fields}
    uses = Counter(names.values())
    for field, name in names.items():
        if uses[name] > 1 and name != field:
            ending = "_" + hashlib.sha256(field.encode()).hexdigest()[:DIGEST_CHARACTERS]
            beginning = name[: limit - len(ending)] if limit else name
            names[field] = beginning + ending
    return names
