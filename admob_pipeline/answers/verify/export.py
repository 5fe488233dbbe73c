"""Finds an export's earnings, dates and apps. In a language that isn't known, what a column holds says what it is."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from itertools import islice
from typing import NamedTuple

from admob_pipeline.answers.verify import headers
from admob_pipeline.answers.verify.cells import (
    NO_AMOUNT,
    is_figure,
    lost_digits,
    read_amounts,
    read_date,
    read_dates,
    read_month,
)
from admob_pipeline.answers.verify.table import RawTable
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.periods import Period, Unit
from admob_pipeline.marts.apps import plain

SAMPLE_LINES = 20
ZERO = Decimal(0)
HALF_CENT = Decimal("0.005")

Lines = dict[int, list[str]]


class Row(NamedTuple):
    day: date | None  # None in an export without that column, as is `app`.
    app: str | None
    amount: Decimal
    lost: Decimal = ZERO  # How far a spreadsheet may have rounded the amount.


@dataclass(frozen=True)
class MoneyColumn:
    index: int
    currency_code: str
    is_guess: bool  # Its header doesn't say that it holds earnings.


@dataclass(frozen=True)
class Grain:
    """What one of an export's dates stands for: a day, a week or a month."""

    unit: Unit
    first_weekday: int = 0  # Of a week. It differs between countries.

    def around(self, day: date) -> Period:
        return self.unit.around(day, self.first_weekday)

    def label(self, first: date) -> str:
        if self.unit is Unit.MONTH:
            return f"{first:%Y-%m}"
        return f"Week of {first}" if self.unit is Unit.WEEK else str(first)


@dataclass(frozen=True)
class Export:
    currency_code: str
    rows: list[Row]
    grains: list[Grain]  # What its dates may stand for. Empty if it has none.
    has_apps: bool
    notes: list[str]


def earnings_columns(table: RawTable) -> list[MoneyColumn]:
    """The one that is called earnings, or else each that may be."""
    money = {index: found for index, name in enumerate(table.header) if (found := headers.money_header(name))}
    for index, (name, currency_code) in money.items():
        if name in headers.EARNINGS:
            return [MoneyColumn(index, currency_code, is_guess=False)]
    guesses = [
        MoneyColumn(index, currency_code, is_guess=True)
        for index, (name, currency_code) in money.items()
        if not headers.RATE.search(name)
    ]
    if not guesses:
        raise AdmobError("The file's money columns are all rates. Export a report that has estimated earnings.")
    # A blank column would agree with marts that have nothing, whatever the file's earnings are.
    return [column for column in guesses if not _is_blank(table, column.index)] or guesses


def read_export(
    table: RawTable,
    earnings: MoneyColumn,
    app_names: Collection[str] = (),
    date_order: str | None = None,
    decimal: str | None = None,
) -> Export:
    header = table.header
    lines = _padded(table, earnings.index)
    notes = [f'Took the column "{header[earnings.index]}" for earnings.'] if earnings.is_guess else []
    dimensions = _dimension_columns(header, lines)
    unknown = [index for index in dimensions if plain(header[index]) not in headers.KNOWN_DIMENSIONS]
    names = set(map(plain, app_names))

    time_index, unit = _time_column(header, lines, unknown)
    if time_index is not None and time_index in unknown:
        notes.append(f'Took the column "{header[time_index]}" for the date.')
    app_index = _named(header, headers.APP)
    if app_index is None:
        app_index = _app_column(lines, unknown, names)
        if app_index is not None:
            notes.append(f'Took the column "{header[app_index]}" for the app.')

    written = _column(lines, earnings.index)
    amounts = read_amounts(written, earnings.currency_code, decimal)
    lost = lost_digits(written.values())
    if any(amount > HALF_CENT for amount in lost.values()):
        notes.append("Some amounts have lost their last digits, as in 1.20E+03. Compared those that are left.")
    label_indexes = {index for index in (*dimensions, time_index, app_index) if index is not None}
    if _ends_in_total(lines, amounts, label_indexes, names):
        notes.append(f"Left out line {lines.popitem()[0]}, which is the total of the others.")

    days: dict[int, date] = {}
    grains: list[Grain] = []
    if time_index is not None:
        days, grains = _read_time(_column(lines, time_index), unit, date_order, notes)
    rows = [
        Row(
            day=days.get(number),
            app=None if app_index is None else cells[app_index],
            amount=amounts[number],
            lost=lost.get(written[number], ZERO),
        )
        for number, cells in lines.items()
    ]
    return Export(earnings.currency_code, rows, grains, app_index is not None, notes)


def _is_blank(table: RawTable, index: int) -> bool:
    cells = (cells[index] for cells in table.lines.values() if index < len(cells))
    return all(cell in NO_AMOUNT or not cell.strip("0.,") for cell in cells)


def _padded(table: RawTable, earnings_index: int) -> Lines:
    """Programs leave out a line's last cells when they are empty."""
    width = len(table.header)
    lines = {}
    for number, cells in table.lines.items():
        if len(cells) <= earnings_index or any(cells[width:]):
            raise AdmobError(f"Line {number} has {len(cells)} cells, and the header has {width}.")
        lines[number] = cells + [""] * (width - len(cells)) if len(cells) < width else cells
    return lines


def _column(lines: Lines, index: int) -> dict[int, str]:
    return {number: cells[index] for number, cells in lines.items()}


def _dimension_columns(header: list[str], lines: Lines) -> list[int]:
    """The console puts them before its metrics. One that was moved further right is known by holding no figures."""
    first_money = next(index for index, name in enumerate(header) if headers.money_header(name))
    sample = list(islice(lines.values(), SAMPLE_LINES))
    return [
        index
        for index, name in enumerate(header)
        if index < first_money or not (headers.money_header(name) or any(is_figure(cells[index]) for cells in sample))
    ]


def _named(header: list[str], names: Collection[str]) -> int | None:
    return next((index for index, name in enumerate(header) if plain(name) in names), None)


def _app_column(lines: Lines, unknown: list[int], names: set[str]) -> int | None:
    for index in unknown:
        if any(plain(text) in names for text in set(_column(lines, index).values())):
            return index
    return None


def _time_column(header: list[str], lines: Lines, unknown: list[int]) -> tuple[int | None, Unit | None]:
    """The finest of the columns that hold dates, and its unit if its header says."""
    if (index := _named(header, headers.DATE)) is not None:
        return index, Unit.DAY
    units: dict[int | None, Unit | None] = dict.fromkeys(unknown)
    units |= {_named(header, headers.WEEK): Unit.WEEK, _named(header, headers.MONTH): Unit.MONTH}
    dated = [index for index in units if index is not None and _holds_dates(lines, index)]
    if not dated:
        return None, None
    finest = max(dated, key=lambda index: len(set(_column(lines, index).values())))
    return finest, units[finest]


def _holds_dates(lines: Lines, index: int) -> bool:
    sample = [cells[index] for cells in islice(lines.values(), SAMPLE_LINES)]
    dates = [text for text in sample if read_date(text, "dmy") or read_date(text, "mdy") or read_month(text)]
    return 2 * len(dates) > len(sample)


def _read_time(
    cells: dict[int, str], unit: Unit | None, date_order: str | None, notes: list[str]
) -> tuple[dict[int, date], list[Grain]]:
    """Each line's date, and what the dates may stand for."""
    as_month = cache(read_month)
    months = {number: month for number, text in cells.items() if (month := as_month(text))}
    if unit is not Unit.DAY and len(months) == len(cells):
        return months, [Grain(Unit.MONTH)]
    days, said = read_dates(cells, date_order)
    notes += said
    if unit is Unit.DAY:
        return days, [Grain(Unit.DAY)]
    grains = _possible_grains(set(days.values()))
    return days, [grain for grain in grains if grain.unit is unit] or grains


def _possible_grains(dates: Collection[date]) -> list[Grain]:
    """Those that the dates fit, finest first. The earliest may be where the export begins, inside its week or month."""
    later = sorted(set(dates))[1:] or list(dates)
    grains = [Grain(Unit.DAY)]
    if len({day.weekday() for day in later}) == 1:
        grains.append(Grain(Unit.WEEK, later[0].weekday()))
    if {day.day for day in later} == {1}:
        grains.append(Grain(Unit.MONTH))
    # Each date must have a week or a month to itself.
    return [grain for grain in grains if len({grain.around(day) for day in set(dates)}) == len(set(dates))]


def _ends_in_total(lines: Lines, amounts: dict[int, Decimal], labels: set[int], names: set[str]) -> bool:
    """The console adds no total, but people do."""
    if len(lines) < 2:
        return False
    *others, last = amounts.values()
    texts = [plain(lines[max(lines)][index]) for index in labels]
    is_labelled = bool(texts) and all(headers.TOTAL.fullmatch(text) and text not in names for text in texts)
    return is_labelled and abs(sum(others) - last) <= HALF_CENT * len(amounts)
