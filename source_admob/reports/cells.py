"""Decodes a report row's `dimensionValues` and `metricValues`, keeping all that can be read of a bad row."""

import json
from decimal import Decimal
from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct

from source_admob.reports.fields import Kind
from source_admob.reports.report import Report

MICROS = 1_000_000
Int64 = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
Double = Annotated[float, Meta(ge=-9e12, le=9e12)]  # Finite, and within int64 as micros.


class Text(Struct, frozen=True, gc=False, rename="camel"):
    value: str | None = None
    display_label: str | None = None


class Number(Struct, frozen=True, gc=False, rename="camel", forbid_unknown_fields=True):
    """A number under some other key must not pass for a metric that was left out."""

    integer_value: Int64 | None = None
    micros_value: Int64 | None = None
    double_value: Double | None = None

    def as_micros(self) -> int | None:
        """A double is in currency units. A whole number is in micros, as Google documents every amount."""
        if self.micros_value is not None:
            return self.micros_value
        if self.double_value is not None:
            return round(Decimal(repr(self.double_value)).scaleb(6))
        return self.integer_value

    def as_number(self) -> float | None:
        if self.double_value is not None:
            return self.double_value
        return self.integer_value if self.micros_value is None else self.micros_value / MICROS


class Count(Struct, frozen=True, gc=False, rename="camel", forbid_unknown_fields=True):
    integer_value: Int64 | None = None


@cache
def decoder(report: Report) -> msgspec.json.Decoder[Any]:
    """Decodes a sound row into one cell for each of the report's fields, in their order. A missing cell is empty."""
    texts = _struct("Dimensions", {field.name: Text for field in report.dimensions})
    numbers = _struct(
        "Metrics", {field.name: Count if field.kind is Kind.COUNT else Number for field in report.metrics}
    )
    return msgspec.json.Decoder(_struct("Row", {"dimensionValues": texts, "metricValues": numbers}), strict=False)


def _struct(name: str, members: dict[str, type[Struct]]) -> type[Struct]:
    return msgspec.defstruct(name, [(key, shape, shape()) for key, shape in members.items()], frozen=True, gc=False)


def salvage(report: Report, raw: Raw) -> tuple[Any, list[str]]:
    """A row that the decoder refused, without its unreadable cells, and what is wrong with those."""
    faults: list[str] = []

    def read(name: str, value: Any, shape: type, fault: str) -> Any:
        """The value in that shape, or else an empty one."""
        try:
            return msgspec.convert(value, shape | None, strict=False) or shape()
        except ValueError:
            faults.append(f"{name} {fault}")
            return shape()

    row = read("row", _parsed(raw), dict, "is not an object")
    dimension_cells = read("dimensionValues", row.get("dimensionValues"), dict, "is not an object")
    metric_cells = read("metricValues", row.get("metricValues"), dict, "is not an object")
    texts = {
        field.name: read(field.name, dimension_cells.get(field.name), Text, "is not text")
        for field in report.dimensions
    }
    numbers: dict[str, Number | Count] = {}
    for field in report.metrics:
        number = read(field.name, _without_extra_keys(metric_cells.get(field.name)), Number, "is not a number")
        if field.kind is not Kind.COUNT:
            numbers[field.name] = number
        elif (count := number.as_number()) is not None:
            if count == int(count):
                numbers[field.name] = Count(int(count))
            else:
                faults.append(f"{field.name} is not a whole number")
    return decoder(report).decode(msgspec.json.encode({"dimensionValues": texts, "metricValues": numbers})), faults


def _without_extra_keys(cell: Any) -> Any:
    """Unknown keys do no harm beside a known one."""
    if not isinstance(cell, dict):
        return cell
    return {key: cell[key] for key in ("integerValue", "microsValue", "doubleValue") if key in cell} or cell


def as_text(raw: Raw) -> str:
    """The row with its keys in order, since AdMob's own order changes."""
    return json.dumps(_parsed(raw), sort_keys=True, ensure_ascii=False)


def _parsed(raw: Raw) -> Any:
    return json.loads(bytes(raw).decode(errors="replace"))
