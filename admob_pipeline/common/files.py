"""Writes an answer to a file: whole or not at all, and with users' text as text."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from admob_pipeline.common.errors import AdmobError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` if the block succeeds."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".admob-") as folder:
            yield Path(folder, path.name)
            Path(folder, path.name).replace(path)
    except (OSError, FileCreateError) as error:
        raise AdmobError(f"Can't write {path}: {getattr(error, 'strerror', None) or error}.") from None


def new_workbook(file: Path | BytesIO) -> Workbook:
    return Workbook(file, {"default_date_format": "yyyy-mm-dd", "remove_timezone": True, "in_memory": True})


def write_cell(sheet: Any, row: int, column: int, value: Any, style: Any = None) -> None:
    if not isinstance(value, str):
        sheet.write(row, column, value, style)
    elif value.startswith("<r>"):
        # XlsxWriter takes such text for its own XML, unless it comes in parts.
        styles = [style] if style else []
        sheet.write_rich_string(row, column, value[0], value[1], value[2:], *styles)
    else:
        sheet.write_string(row, column, value, style)
