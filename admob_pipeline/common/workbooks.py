"""Excel workbooks in which users' text stays text."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError


@contextmanager
def new_workbook(file: Path | BytesIO) -> Iterator[Workbook]:
    """It is written when the block ends. A failure to write is an `OSError`, as for any other file."""
    try:
        with Workbook(file, {"default_date_format": "yyyy-mm-dd", "remove_timezone": True, "in_memory": True}) as book:
            yield book
    except FileCreateError as error:
        raise error.args[0] from None


def write_cell(sheet: Any, row: int, column: int, value: Any, style: Any = None) -> None:
    if not isinstance(value, str):
        sheet.write(row, column, value, style)
    elif value.startswith("<r>"):
        # XlsxWriter takes such text for its own XML, unless it comes in parts.
        styles = [style] if style else []
        sheet.write_rich_string(row, column, value[0], value[1], value[2:], *styles)
    else:
        sheet.write_string(row, column, value, style)
