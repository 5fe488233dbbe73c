"""Writes an answer as CSV, XLSX, Parquet or JSON, with exact amounts."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

import msgspec

from admob_pipeline.answers.report.answer import Answer
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.files import replacing
from admob_pipeline.common.workbooks import new_workbook, write_cell

FORMULA_STARTS = ("=", "+", "-", "@")
MOST_SHEET_ROWS = 1_048_575


class _UnixLineEnds:
    """The csv module quotes a carriage return only if its own line ending has one, so that is taken off afterwards."""

    def __init__(self, file: TextIO) -> None:
        self._file = file

    def write(self, line: str) -> None:
        self._file.write(line.removesuffix("\r\n") + "\n")


def write_csv(answer: Answer, file: TextIO) -> None:
    writer = csv.writer(_UnixLineEnds(file), lineterminator="\r\n")
    writer.writerow(answer.columns)
    writer.writerows(map(_csv_cell, row.values()) for row in answer.rows)


def writer_for(path: Path) -> Callable[[Answer], None]:
    """Refuses an unknown kind of file before AdMob is asked."""
    writers = {".csv": _csv, ".xlsx": _xlsx, ".parquet": _parquet, ".json": _json}
    if path.suffix.lower() not in writers:
        raise AdmobError(f"--output must end in one of {', '.join(writers)}.")

    def write(answer: Answer) -> None:
        with replacing(path) as draft:
            writers[path.suffix.lower()](answer, draft)

    return write


def _csv_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str) and (value.startswith(("\t", "\r", "\n")) or value.lstrip().startswith(FORMULA_STARTS)):
        return f"'{value}"
    return value


def _csv(answer: Answer, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(answer, file)


def _json(answer: Answer, path: Path) -> None:
    encode = msgspec.json.Encoder(decimal_format="number").encode
    path.write_bytes(b"[" + b",\n".join(map(encode, answer.rows)) + b"]\n")


def _parquet(answer: Answer, path: Path) -> None:
    import pyarrow.parquet  # It is slow to load, and only this kind of file needs it.

    pyarrow.parquet.write_table(answer.table, path)


def _xlsx(answer: Answer, path: Path) -> None:
    if len(answer.rows) > MOST_SHEET_ROWS:
        raise AdmobError(f"A sheet can't hold these {len(answer.rows):,} rows. Write a .csv or .parquet file.")
    with new_workbook(path) as book:
        sheet = book.add_worksheet("AdMob")
        sheet.write_row(0, 0, list(answer.columns), book.add_format({"bold": True}))
        for index, row in enumerate(answer.rows, 1):
            for column, value in enumerate(row.values()):
                write_cell(sheet, index, column, value)
        sheet.autofit()
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(answer.rows), len(answer.columns) - 1)
