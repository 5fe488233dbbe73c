"""A stream's table: its columns, and its key."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

import pyarrow as pa

from admob_pipeline import AdmobError
from admob_pipeline.load import columns
from admob_pipeline.load.failures import RefusedError
from admob_pipeline.load.protocol import Stream
from admob_pipeline.warehouse import Session, Warehouse, quote

EXTRACTED_AT = "_airbyte_extracted_at"
# False of a report's row with a rejected date, which has no place. Rows from release 0.1.0 have neither column.
IN_A_DAY = "(day_row_number is not null or dimension_key is null)"


class Column(NamedTuple):
    name: str
    field: str
    kind: columns.Kind


@dataclass(frozen=True)
class Table:
    schema: str
    name: str
    columns: tuple[Column, ...]
    key: list[str]
    is_report: bool

    @property
    def sql(self) -> str:
        return quote(self.schema, self.name)

    def first_day(self, session: Session, account: str = "") -> date | None:
        """The account's first stored day or, if it has none, the table's."""
        first = f"select min(date) as date from {self.sql} where {IN_A_DAY}"
        return session.query(f"{first} and publisher_id = %s", account)[0]["date"] or session.query(first)[0]["date"]

    def to_arrow(self, records: list[dict[str, Any]]) -> pa.RecordBatch:
        """Fields that the schema doesn't declare are left out."""
        arrays = {}
        for name, field, kind in self.columns:
            try:
                arrays[name] = kind.convert([record.get(field) for record in records])
            except (ValueError, TypeError, OverflowError) as error:
                raise AdmobError(f"A value of {field} doesn't fit its type, {kind.sql}: {error}") from None
        return pa.record_batch(arrays)


def table_for(stream: Stream, schema: str, warehouse: Warehouse, *, stamped: bool = False) -> Table:
    """The table has the stream's own name. `stamped` adds the time of extraction, under Airbyte's name for it."""
    limit = warehouse.name_limit
    if limit and len(stream.name.encode()) > limit:
        raise RefusedError(f"This database allows {limit} characters in a table's name. Shorten {stream.name}.")
    properties = stream.json_schema.get("properties", {})
    names, paths = column_names(properties, limit), stream.source_defined_primary_key or []
    if not paths or not all(len(path) == 1 and path[0] in names for path in paths):
        raise RefusedError(f"The stream {stream.name} has no key among its columns, so it can't be loaded.")
    is_report = "day_row_number" in properties
    json = columns.JSON_KINDS[warehouse.json_type]
    found = [
        Column(name, f"{field}_micros", columns.MONEY)
        if is_report and f"{field}_micros" in properties
        else Column(name, field, json if (kind := columns.kind_of(properties[field])) is columns.JSON else kind)
        for field, name in names.items()
    ]
    if stamped:
        found.append(Column(EXTRACTED_AT, EXTRACTED_AT, columns.EPOCH_MILLISECONDS))
    return Table(schema, stream.name, tuple(found), [names[path[0]] for path in paths], is_report)


def column_names(fields: Iterable[str], limit: int | None) -> dict[str, str]:
    """Lower case, with underscores for dots. Fields that would share a name get a digest of their own on the end."""
    names = {field: re.sub(r"[^a-z0-9_]", "_", field.lower())[:limit] for field in fields}
    uses = Counter(names.values())
    for field, name in names.items():
        if uses[name] > 1 and name != field:
            digest = hashlib.sha256(field.encode()).hexdigest()[:8]
            names[field] = f"{name[: limit and limit - len(digest) - 1]}_{digest}"
    return names
