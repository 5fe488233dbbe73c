"""Column types, and how JSON values become Arrow arrays of each."""

from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

Convert = Callable[[list[Any]], pa.Array]


class Kind(NamedTuple):
    sql: str
    convert: Convert
    """Raises `ValueError`, `TypeError` or `OverflowError` for a value that doesn't fit. Nothing is rounded."""


def _scalars(python_type: type, arrow_type: pa.DataType) -> Convert:
    """Also takes a number that was sent as text, as Google's APIs send 64-bit integers."""
    wanted = list[python_type | None]  # type: ignore[valid-type]
    return lambda values: pa.array(msgspec.convert(values, wanted, strict=False), arrow_type)


def _parsed(arrow_type: pa.DataType) -> Convert:
    """Takes ISO 8601, with a zone if it is a time."""
    return lambda values: pa.array([value or None for value in values], pa.string()).cast(arrow_type)


def _encoded(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def _text(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values, pa.string())
    except pa.ArrowTypeError:  # A column that may hold text or a number.
        return _text([value if value is None or isinstance(value, str) else _encoded(value) for value in values])


def _money(micros: list[Any]) -> pa.Array:
    """The same digits with the point moved, so no float is involved."""
    return INTEGER.convert(micros).cast(pa.decimal128(38, 0)).view(pa.decimal128(38, 6))


def _json(values: list[Any]) -> pa.Array:
    return _text([None if value is None else _encoded(value) for value in values])


def _jsonb(values: list[Any]) -> pa.Array:
    """jsonb can't store the character NUL, so U+FFFD takes its place."""
    # Escaped backslashes are respelled first, so that none is taken for the start of an escape.
    texts = pc.replace_substring(_json(values), r"\\", r"\u005c")
    return pc.replace_substring(texts, r"\u0000", r"\ufffd")


def _moments(epoch_milliseconds: list[Any]) -> pa.Array:
    return pa.array(epoch_milliseconds, pa.timestamp("ms")).cast(_UTC_MICROSECONDS)


_UTC_MICROSECONDS = pa.timestamp("us", "UTC")

TEXT = Kind("text", _text)
INTEGER = Kind("bigint", _scalars(int, pa.int64()))
NUMBER = Kind("double precision", _scalars(float, pa.float64()))
BOOLEAN = Kind("boolean", _scalars(bool, pa.bool_()))
MONEY = Kind("decimal(38, 6)", _money)
DATE = Kind("date", _parsed(pa.date32()))
TIMESTAMP = Kind("timestamptz", _parsed(_UTC_MICROSECONDS))
EPOCH_MILLISECONDS = Kind("timestamptz", _moments)
JSON = Kind("json", _json)
JSONB = Kind("jsonb", _jsonb)
JSON_KINDS = {JSON.sql: JSON, JSONB.sql: JSONB}
NUMERIC = (INTEGER, NUMBER, MONEY)


def kind_of(schema: dict[str, Any], json_type: str) -> Kind:
    """The column type for one property of a JSON schema. `json_type` is the warehouse's, for arrays and objects."""
    declared = schema.get("type", [])
    types = {declared} if isinstance(declared, str) else set(declared)
    types.discard("null")
    if not types or types & {"array", "object"}:
        return JSON_KINDS[json_type]
    if types == {"string"}:
        return _kind_of_string(schema)
    if types == {"integer"} or (types == {"number"} and schema.get("airbyte_type") == "integer"):
        return INTEGER
    if types <= {"integer", "number"}:
        return NUMBER
    if types == {"boolean"}:
        return BOOLEAN
    return TEXT


def _kind_of_string(schema: dict[str, Any]) -> Kind:
    if schema.get("format") == "date":
        return DATE
    # A wall-clock time is no moment, so it stays as it was written.
    if schema.get("format") == "date-time" and schema.get("airbyte_type") != "timestamp_without_timezone":
        return TIMESTAMP
    return TEXT
