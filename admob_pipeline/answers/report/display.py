"""Shows an answer on a terminal, with money rounded."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from admob_pipeline.answers.report.answer import FIGURES, Answer, Kind, Row
from admob_pipeline.common.money import rounded
from admob_pipeline.common.terminal import printable

MOST_SHOWN_ROWS = 1000


def show(answer: Answer, console: Console) -> None:
    headings = _headings(answer)
    columns = (
        Column(heading, justify="right" if answer.columns[name] in FIGURES else "left", no_wrap=True)
        for name, heading in headings.items()
    )
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in answer.rows[:MOST_SHOWN_ROWS]:
        table.add_row(*(Text(_cell(row, name, answer.columns[name])) for name in headings))
    if len(answer.rows) > len(answer.totals):
        for total in answer.totals:
            _, *cells = (_cell(total, name, answer.columns[name]) for name in headings)
            table.add_row("Total", *cells, style="bold")
    console.size = (10_000, console.height)  # A line is better wrapped by the terminal than a figure cut short.
    console.print(table)
    if answer.first_day:
        compared = f", beside {answer.compared_with}" if answer.compared_with else ""
        console.print(f"From {answer.first_day} to {answer.last_day}{compared}", highlight=False)
    if (more := len(answer.rows) - MOST_SHOWN_ROWS) > 0:
        console.print(f"The totals include {more:,} more rows. For all of them, add --output or a pipe.")


def _headings(answer: Answer) -> dict[str, str]:
    """The columns to show. Of a comparison, the first metric has all its figures and the others their percentage."""
    described = [name for name, kind in answer.columns.items() if kind not in FIGURES]
    described = [name for name in described if name not in ("app_label", "is_partial")]
    headings = {name: name for name in _without_needless_ids(described, answer.rows)}
    metrics = [name for name, kind in answer.columns.items() if kind in FIGURES and kind is not Kind.MICROS]
    for name in metrics:
        if name.endswith("_change_percent"):
            headings[name] = "%"
        elif name == f"previous_{metrics[0]}":
            headings[name] = "previous"
        elif name == f"{metrics[0]}_change":
            headings[name] = "change"
        elif not name.startswith("previous_") and not name.endswith("_change"):
            headings[name] = name
    if any(row.get("is_partial") for row in answer.rows):
        headings["is_partial"] = ""
    return headings


def _without_needless_ids(columns: list[str], rows: Sequence[Row]) -> list[str]:
    """An id shows only where the rows couldn't be told apart without it."""
    for column in list(columns):
        name_column = column.removesuffix("_id") + "_name"
        if column.endswith("_id") and name_column in columns:
            others = [other for other in columns if other != column]
            is_named = all(row[name_column] or not row[column] for row in rows)
            if is_named and len({tuple(_value(row, other) for other in others) for row in rows}) == len(rows):
                columns = others
    return columns


def _value(row: Row, name: str) -> object:
    return row.get("app_label" if name == "app_name" else name)


def _cell(row: Row, name: str, kind: Kind) -> str:
    value = _value(row, name)
    if value is None:
        return ""
    sign = "+" if name.endswith("_change") else ""
    match kind:
        case Kind.MONEY:
            return f"{rounded(row[f'{name}_micros'], row['currency_code']):{sign},}"
        case Kind.COUNT:
            return f"{value:{sign},}"
        case Kind.FRACTION:
            return f"{value:{sign}.2%}"
        case Kind.SECONDS:
            return f"{value:{sign}.3f}"
        case Kind.PERCENT:
            return f"{value:+,.1f}%"
        case Kind.BOOLEAN:
            return "partial" if value else ""
    return printable(str(value))
