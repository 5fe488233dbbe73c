"""AdMob's answer to a question, as plain data."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Any

import pyarrow as pa

Row = dict[str, Any]


class Kind(StrEnum):
    """What a column holds."""

    TEXT = "text"
    DATE = "date"
    BOOLEAN = "boolean"
    MONEY = "money"  # An exact decimal. The column of the same name plus _micros has it as an integer.
    MICROS = "micros"
    COUNT = "count"
    FRACTION = "fraction"
    SECONDS = "seconds"
    PERCENT = "percent"


ARROW_TYPES = {
    Kind.TEXT: pa.string(),
    Kind.DATE: pa.date32(),
    Kind.BOOLEAN: pa.bool_(),
    Kind.MONEY: pa.decimal128(38, 6),
    Kind.MICROS: pa.int64(),
    Kind.COUNT: pa.int64(),
    Kind.FRACTION: pa.float64(),
    Kind.SECONDS: pa.float64(),
    Kind.PERCENT: pa.float64(),
}
FIGURES = frozenset(Kind) - {Kind.TEXT, Kind.DATE, Kind.BOOLEAN}


@dataclass(frozen=True)
class Answer:
    columns: dict[str, Kind]
    rows: list[Row]
    totals: list[Row]  # One for each currency. A figure that doesn't add up over the rows is null.
    first_day: date | None  # The first and last days of the period that had rows.
    last_day: date | None
    compared_with: str | None  # The other period, such as "2026-10-01 to 2026-10-31".
    warnings: list[str]

    @property
    def table(self) -> pa.Table:
        schema = pa.schema([(name, ARROW_TYPES[kind]) for name, kind in self.columns.items()])
        return pa.Table.from_pylist(self.rows, schema)
