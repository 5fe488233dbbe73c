"""The outcome of a comparison, and its words."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from admob_pipeline.common.periods import spans


@dataclass(frozen=True)
class Difference:
    what: str  # Such as "2026-11-30 Kites".
    in_file: Decimal | None  # None where the file has no such row.
    in_warehouse: Decimal


@dataclass(frozen=True)
class Verdict:
    publisher_id: str
    currency_code: str
    days: list[date]
    compared: int  # How many figures.
    agreeing: int  # How many of them agree and aren't zero.
    in_file: Decimal  # The total of those days.
    in_warehouse: Decimal
    differences: list[Difference]
    notes: list[str]
    advice: list[str]  # What to check if they differ.


def both_totals(in_file: Decimal, in_warehouse: Decimal, code: str) -> str:
    change = round(in_file, 2) - round(in_warehouse, 2)
    return f"Total: {in_file:,.2f} {code} in the file, {in_warehouse:,.2f} {code} in the warehouse ({change:+,.2f})."


def lines(verdict: Verdict) -> Iterator[str]:
    yield from verdict.notes
    yield both_totals(verdict.in_file, verdict.in_warehouse, verdict.currency_code)
    if not verdict.differences:
        scope = f"{verdict.publisher_id}, {spans(set(verdict.days))}"
        yield f"Agrees: {verdict.in_warehouse:,.2f} {verdict.currency_code} in {verdict.compared:,} figures of {scope}."
        return
    yield f"Differs in {len(verdict.differences):,} of {verdict.compared:,} figures, in {verdict.currency_code}:"
    for each in verdict.differences:
        in_file = "no row" if each.in_file is None else f"{each.in_file:,.2f}"
        change = (each.in_file or 0) - each.in_warehouse
        yield f"  {each.what}: {in_file} in the file, {each.in_warehouse:,.2f} in the warehouse ({change:+,.2f})"
    yield " ".join(verdict.advice)
