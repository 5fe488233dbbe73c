"""The order of an answer's rows."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from admob_pipeline.answers.report.answer import FIGURES, Kind, Row
from admob_pipeline.answers.report.question import ACCOUNT, TIME_UNITS, Question, field_names
from admob_pipeline.common.errors import AdmobError
from source_admob.config import METRICS

# What --compare adds for each metric, by the word that chooses it.
COMPARISONS = {"change_percent": "{}_change_percent", "change": "{}_change", "previous": "previous_{}"}


class Step(NamedTuple):
    column: str
    is_descending: bool = False


def choose_order(sort: str | None, question: Question, columns: Mapping[str, Kind]) -> list[Step]:
    """By `sort` if it is given, then by time, and then with the largest of the first metric first."""
    currency = Step("currency_code")  # Amounts in different currencies can't be ranked together.
    steps = [Step(name.lower()) for name in question.by if name in TIME_UNITS]
    steps += [currency, Step(METRICS[question.metrics[0]].column, is_descending=True)]
    steps += [Step(name) for name, kind in columns.items() if kind is Kind.TEXT]
    if not sort:
        return steps
    written, _, direction = sort.strip().lower().partition(":")
    if "," in written or direction not in ("", "asc", "desc"):
        raise AdmobError("--sort takes one column, and then :asc or :desc if you like, as in earnings:asc.")
    column = _column(written.strip(), question, columns)
    chosen = Step(column, direction == "desc" if direction else columns[column] in FIGURES)
    return [currency, chosen, *steps] if columns[column] in (Kind.MONEY, Kind.MICROS) else [chosen, *steps]


def in_order(rows: list[Row], steps: list[Step]) -> list[Row]:
    """Empty cells come last, in either direction."""
    for step in reversed(steps):
        filled = [row for row in rows if row[step.column] is not None]
        filled.sort(key=partial(_sort_key, step.column), reverse=step.is_descending)
        rows = filled + [row for row in rows if row[step.column] is None]
    return rows


def _sort_key(column: str, row: Row) -> Any:
    value = row[column]
    return value.casefold() if isinstance(value, str) else value


def _column(written: str, question: Question, columns: Mapping[str, Kind]) -> str:
    """It may be a column's name, a short name such as ecpm, or one such as change or ecpm_change."""
    candidates = [written]
    pattern = "{}"
    for word, its_pattern in COMPARISONS.items():
        if word in written:
            pattern = its_pattern
            written = written.replace(word, "").strip("_") or question.metrics[0]
            break
    if names := field_names(written, question.report["report_type"]):
        name = "publisher_id" if names[-1] == ACCOUNT else names[-1].lower()
        candidates += [pattern.format(column) for column in (f"{name}_label", f"{name}_name", name)]
    for candidate in candidates:
        if candidate in columns:
            return candidate
    offered = ", ".join(name for name, kind in columns.items() if kind is not Kind.MICROS)
    raise AdmobError(f'--sort "{candidates[0]}" is no column of this answer. It has {offered}.')
