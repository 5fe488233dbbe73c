"""Reads a column of dates or of money. The whole column decides how, and one that could be read two ways is refused."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import TypeVar

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.periods import YEARS

Cells = Mapping[int, str]  # By line number.
Value = TypeVar("Value")

TIME_OF_DAY = re.compile(r"[ T]0?0:00(:00(\.0+)?)?Z?$| 12:00(:00)? AM$", re.IGNORECASE)
# As a date's parts stand once all that is between them is one space.
CERTAIN_DATES = ("%Y %m %d", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%d %b %y", "%A %B %d %Y", "%a %b %d %Y")
DATE_ORDERS = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), "ymd": ("%y %m %d",)}
MONTHS = ("%Y %m", "%m %Y", "%b %Y", "%B %Y", "%b %y")
# A spreadsheet counts days from this one, and shows the count once a cell has lost its format.
SPREADSHEET_EPOCH = date(1899, 12, 30)
DECIMAL_MARKS = {"point": ".", "comma": ","}
SCIENTIFIC = re.compile(r"[-+]?\d(?:[.,](\d{1,20}))?[eE]([-+]?\d\d?)")
NO_AMOUNT = ("", "-", "\N{EN DASH}", "\N{EM DASH}")


def read_dates(cells: Cells, order: str | None) -> tuple[dict[int, date], list[str]]:
    """The dates, and a note if the order of their parts was worked out."""
    if all(re.fullmatch(r"[45]\d{4}", text) for text in set(cells.values())):
        return {line: SPREADSHEET_EPOCH + timedelta(int(text)) for line, text in cells.items()}, []
    orders = [order] if order else ["dmy", "mdy"]
    chosen, dates = _one_reading(cells, orders, read_date, "a date such as 2026-11-30", "--date-order")
    is_evident = order or all(read_date(text, None) for text in set(cells.values()))
    first = "day" if chosen == "dmy" else "month"
    return dates, [] if is_evident else [f"Read the dates with the {first} first."]


def read_amounts(cells: Cells, currency_code: str, decimal: str | None) -> dict[int, Decimal]:
    def read(text: str, mark: str) -> Decimal | None:
        return _amount(text.replace(currency_code, ""), DECIMAL_MARKS[mark])

    return _one_reading(cells, [decimal] if decimal else [*DECIMAL_MARKS], read, "an amount", "--decimal")[1]


def is_figure(text: str) -> bool:
    """Whether a cell could be a metric's: a number, a percentage, or empty."""
    return any(_amount(text.removesuffix("%"), mark) is not None for mark in DECIMAL_MARKS.values())


def lost_digits(texts: Collection[str]) -> dict[str, Decimal]:
    """For each amount such as 1.20E+03, how far it may be from the one that the spreadsheet rounded."""
    found = {text: match for text in set(texts) if (match := SCIENTIFIC.fullmatch(text))}
    decimals = max((len(match[1] or "") for match in found.values()), default=0)  # Some formats drop zeros.
    return {text: Decimal(5).scaleb(int(match[2]) - decimals - 1) for text, match in found.items()}


def read_date(text: str, order: str | None) -> date | None:
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", TIME_OF_DAY.sub("", text))
    return _parsed(text, (*CERTAIN_DATES, *DATE_ORDERS.get(order or "", ())))


def read_month(text: str) -> date | None:
    """The first day of a month that is written with no day, such as 2026-11 or Nov 2026."""
    return _parsed(re.sub(r"^(\d{4})(\d\d)$", r"\1 \2", text), MONTHS)


def _parsed(text: str, patterns: Collection[str]) -> date | None:
    parts = " ".join(re.split(r"[\s,./年月日년월일-]+", text)).strip()
    for pattern in patterns:
        with suppress(ValueError):
            day = datetime.strptime(parts, pattern).date()  # noqa: DTZ007
            if day.year in YEARS:
                return day
    return None


def _amount(text: str, mark: str) -> Decimal | None:
    text = re.sub(r"^(-?)[A-Z]{1,2}(?=[$¥])", r"\1", text.replace("\N{MINUS SIGN}", "-"))  # As in R$ and US$.
    text = "".join(character for character in text if unicodedata.category(character) != "Sc").strip()
    if text in NO_AMOUNT:
        return Decimal(0)
    if SCIENTIFIC.fullmatch(text):  # It has no thousands, so either mark is the decimal one.
        amount = Decimal(text.replace(",", "."))
        return amount if abs(amount) < 10**15 else None
    between = "[.,' \N{RIGHT SINGLE QUOTATION MARK}]".replace(mark, "")
    # In India, groups before the last have two digits.
    whole = rf"\d{{1,15}}|[1-9]\d{{0,2}}(?:{between}\d{{2,3}}){{0,4}}{between}\d{{3}}"
    if found := re.fullmatch(rf"([-+]?) ?({whole})(?:[{mark}](\d+))?", text):
        return Decimal(f"{found[1]}{re.sub(between, '', found[2])}.{found[3] or 0}")
    return None


def _one_reading(
    cells: Cells, ways: list[str], read: Callable[[str, str], Value | None], what: str, option: str
) -> tuple[str, dict[int, Value]]:
    """The way that reads every cell, and its values. If two ways do and they disagree, the user must say which."""
    texts = set(cells.values())
    readings = {way: {text: value for text in texts if (value := read(text, way)) is not None} for way in ways}
    best = max(ways, key=lambda way: len(readings[way]))
    for line, text in cells.items():
        if text not in readings[best]:
            is_mixed = any(text in reading for reading in readings.values())
            problem = "isn't written as the rest of its column is" if is_mixed else f"isn't {what}"
            raise AdmobError(f'Line {line}: "{text[:60]}" {problem}. Use the file as the console saved it.')
    rivals = [way for way in ways if way != best and len(readings[way]) == len(texts)]
    for other in rivals:
        for line, text in cells.items():
            if readings[other][text] != readings[best][text]:
                raise AdmobError(
                    f'Line {line}: "{text}" could be {readings[best][text]} ({option} {best})'
                    f" or {readings[other][text]} ({option} {other}), and no other line settles it. Say which."
                )
    return best, {line: readings[best][text] for line, text in cells.items()}
