"""Opens an export as the console saved it, or as a spreadsheet saved it again, and finds its header and lines."""

import csv
import io
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import chain, islice
from pathlib import Path
from zipfile import ZipFile

from charset_normalizer import from_bytes

from admob_pipeline.answers.verify.headers import money_header
from admob_pipeline.common.errors import AdmobError

MOST_BYTES = 100_000_000
MOST_TITLE_LINES = 20
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
DELIMITERS = "\t;,|"
# How the two kinds of Excel file begin.
XLSX_START, XLS_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

Line = tuple[int, list[str]]  # Its number and its cells.


@dataclass(frozen=True)
class RawTable:
    """The file's cells, as text."""

    header: list[str]
    lines: dict[int, list[str]]  # By line number. Empty lines are left out.


def read_table(path: Path) -> RawTable:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise AdmobError(f"Can't read {path}: {error.strerror}.") from None
    _check_size(path, len(content))
    if content.startswith(XLS_START):
        raise AdmobError(f"{path} is an old or a locked Excel workbook. Save the sheet as .xlsx or as CSV.")
    return _from_workbook(path, content) if content.startswith(XLSX_START) else _from_text(path, content)


def _check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise AdmobError(f"{path} is over {MOST_BYTES // 10**6} MB unpacked. Export the report by date and app alone.")


def _from_text(path: Path, content: bytes) -> RawTable:
    decoded = from_bytes(content, cp_isolation=ENCODINGS, threshold=1).best()
    if decoded is None:
        raise AdmobError(f"{path} isn't text in UTF-16 or UTF-8. Use the console's file, or save it as CSV UTF-8.")
    text = str(decoded)

    def split(delimiter: str) -> Iterator[Line]:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        return _cleaned((reader.line_num, cells) for cells in reader)

    try:
        return _table([split(delimiter) for delimiter in DELIMITERS])
    except csv.Error as error:
        raise AdmobError(f"{path} can't be read as CSV: {error}.") from None


def _from_workbook(path: Path, content: bytes) -> RawTable:
    import openpyxl  # It is slow to load, and most exports are text.

    def read(sheet: openpyxl.worksheet.worksheet.Worksheet) -> Iterator[Line]:
        sheet.reset_dimensions()  # Some programs write a wrong size, and rows past it would be left out.
        rows = enumerate(sheet.iter_rows(values_only=True), 1)
        return _cleaned((number, [_as_text(value) for value in row]) for number, row in rows)

    try:
        _check_size(path, sum(member.file_size for member in ZipFile(io.BytesIO(content)).infolist()))
        with warnings.catch_warnings(action="ignore"):  # They are about styles and other features that aren't read.
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            return _table([read(sheet) for sheet in book.worksheets])
    except AdmobError:
        raise
    except Exception as error:  # noqa: BLE001 - openpyxl passes on whatever its zip and XML readers raise.
        raise AdmobError(f"{path} can't be read as an .xlsx workbook ({error}). Save the sheet as CSV.") from None


def _as_text(value: object) -> str:
    if isinstance(value, datetime):
        return value.date().isoformat()
    if isinstance(value, float) and not value.is_integer():
        return f"{value:.6f}"  # With three decimals it could pass for thousands.
    return "" if value is None else str(value)


def _cleaned(lines: Iterable[tuple[int, Sequence[str]]]) -> Iterator[Line]:
    # Most cells repeat, and then share one text in memory.
    clean = cache(lambda cell: unicodedata.normalize("NFKC", cell).strip())
    for number, written in lines:
        cells = [clean(cell) for cell in written]
        if any(cells):
            yield number, cells


def _table(readings: list[Iterator[Line]]) -> RawTable:
    """From a workbook's sheets, or a text split by each delimiter.

    The header is the widest of their first lines that names a currency.
    """
    headers = []
    for lines in readings:
        top = list(islice(lines, MOST_TITLE_LINES))
        headers += [
            (cells, chain(top[index + 1 :], lines))
            for index, (_, cells) in enumerate(top)
            if any(map(money_header, cells))
        ]
    if not headers:
        raise AdmobError(
            'No header names a currency, as "Estimated earnings (USD)" does. Export a report that has earnings.'
        )
    header, below = max(headers, key=lambda each: sum(map(bool, each[0])))
    return RawTable(header, {number: cells for number, cells in below if cells != header})
