"""Lays a month's close out as a workbook. Every cell is a value, so it reads the same in any program."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cache
from io import BytesIO
from typing import Any

from admob_pipeline.answers.close.figures import Close
from admob_pipeline.common.money import exact
from admob_pipeline.common.workbooks import new_workbook, write_cell

ABOUT = (
    "These are AdMob's estimated earnings from all ad networks, before its month-end deductions.",
    "Amounts are rounded up or down so that each list adds up to its total.",
)
ABOUT_RESTATEMENTS = "What AdMob changed after the month ended, unrounded. The other sheets have the new figures."
NO_RESTATEMENTS = "No sync has seen a change since the month ended."

ACCOUNTS = (
    "Account", "Status", "Currency", "Earnings", "Paying currency", "Earnings in paying currency",
    "Unattributed part of earnings",
)  # fmt: skip
APPS = ("Account", "App", "Platform", "App ID", "Impressions", "Currency", "Earnings")
NETWORKS = ("Ad network", "Ad source ID", "Impressions", "Currency", "Earnings")
RESTATEMENTS = (
    "Day", "Account", "App", "App ID", "Ad network", "Currency", "Old", "New", "Change", "Seen (UTC)", "Was final",
)  # fmt: skip

WIDEST_COLUMN = 48
RED, GREEN, GREY = "#B3261E", "#1B6E3C", "#EEF1F5"


@dataclass(frozen=True)
class Total:
    cells: Sequence[Any]


Rows = Iterable[Sequence[Any] | Total]


def workbook_bytes(close: Close) -> bytes:
    file = BytesIO()
    with new_workbook(file) as book:
        writer = _Writer(book, close)
        made = f"Made on {close.made_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC."
        writer.sheet("Accounts", [*close.why_not_final, *close.notes, *ABOUT, made], ACCOUNTS, _accounts(close))
        writer.sheet("Apps", [], APPS, _apps(close))
        writer.sheet("Ad networks", [], NETWORKS, _networks(close))
        about = ABOUT_RESTATEMENTS if close.restatements else NO_RESTATEMENTS
        writer.sheet("Restatements", [about], RESTATEMENTS, map(_restatement, close.restatements))
    return file.getvalue()


def _accounts(close: Close) -> Rows:
    paid: dict[str, Decimal] = {}
    for line in close.accounts:
        status = "Final" if line.is_final else "Not final"
        paying = (line.paying_currency_code, line.paying_amount)
        yield line.publisher_id, status, line.currency_code, line.amount, *paying, line.unattributed
        if line.paying_currency_code and line.paying_amount is not None:
            paid[line.paying_currency_code] = paid.get(line.paying_currency_code, 0) + line.paying_amount
    for code, total in close.totals.items():
        yield Total(("Total", None, code, total))
    if paid != close.totals and all(line.paying_currency_code for line in close.accounts):
        yield from (Total(("Total paid in", None, None, None, code, total)) for code, total in sorted(paid.items()))


def _apps(close: Close) -> Rows:
    for app in close.apps:
        yield app.publisher_id, app.name, app.platform, app.app_id, app.impressions, app.currency_code, app.amount
    for code, total in close.totals.items():
        yield Total(("Total", None, None, None, None, code, total))


def _networks(close: Close) -> Rows:
    for network in close.networks:
        yield network.name, network.ad_source_id, network.impressions, network.currency_code, network.amount
    for code, total in close.totals.items():
        yield Total(("Total", None, None, code, total))


def _restatement(row: dict[str, Any]) -> Sequence[Any]:
    names = ("date_day", "publisher_id", "app_label", "app_id", "ad_source_name", "currency_code")
    amounts = (exact(row[name]) for name in ("old_earnings_micros", "new_earnings_micros", "change_micros"))
    return (
        *(row[name] for name in names),
        *amounts,
        row["seen_at"].astimezone(UTC),
        "Yes" if row["was_final"] else "No",
    )


class _Writer:
    def __init__(self, book: Any, close: Close) -> None:
        self._book = book
        self._close = close
        self._style = cache(lambda **properties: book.add_format(properties))

    def sheet(self, name: str, notes: list[str], header: Sequence[str], rows: Rows) -> None:
        sheet = self._book.add_worksheet(name)
        self._write_top(sheet, name, notes)
        header_row = len(notes) + 3  # After the title, the headline, the notes and an empty row.
        self._write_table(sheet, header_row, header, list(rows))
        if len(notes) < 2:  # More would fill the screen.
            sheet.freeze_panes(header_row + 1, 0)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(header_row)

    def _write_top(self, sheet: Any, name: str, notes: list[str]) -> None:
        close = self._close
        subject = ", ".join(["AdMob", f"{close.month.first:%B %Y}", *(app.label for app in close.chosen_apps)])
        write_cell(sheet, 0, 0, f"{subject}: {name}", self._style(bold=True, font_size=14))
        color = RED if close.why_not_final else GREEN
        write_cell(sheet, 1, 0, close.headline, self._style(bold=True, font_color=color))
        for index, note in enumerate(notes):
            write_cell(sheet, 2 + index, 0, note)

    def _write_table(self, sheet: Any, top: int, header: Sequence[str], rows: list[Sequence[Any] | Total]) -> None:
        lines = [row for row in rows if not isinstance(row, Total)]
        totals = [row.cells for row in rows if isinstance(row, Total)]
        # An empty row keeps the totals out of a sort or a filter.
        for first_row, part, is_bold in ((top + 1, lines, False), (top + len(lines) + 2, totals, True)):
            for index, cells in enumerate(part, first_row):
                for column, value in enumerate(cells):
                    write_cell(sheet, index, column, value, self._style(bold=is_bold, num_format=_number_format(value)))
        for column, title in enumerate(header):
            values = [cells[column] for cells in (*lines, *totals) if column < len(cells)]
            is_numeric = any(isinstance(value, int | Decimal) for value in values)
            placing = {"align": "right", "indent": 2} if is_numeric else {"align": "left"}
            write_cell(sheet, top, column, title, self._style(bold=True, bottom=1, bg_color=GREY, **placing))
            width = max([len(title) + 2, *map(_width, values)])
            sheet.set_column(column, column, min(width, WIDEST_COLUMN) + 3)
        sheet.autofilter(top, 0, top + len(lines), len(header) - 1)


def _width(value: Any) -> int:
    return len(f"{value:,}" if isinstance(value, int | Decimal) else str(value or ""))


def _number_format(value: Any) -> str:
    match value:
        case Decimal():  # It has as many decimals as it should show.
            return f"#,##0.{'0' * -int(value.as_tuple().exponent)}".rstrip(".")
        case int():
            return "#,##0"
        case datetime():
            return "yyyy-mm-dd hh:mm"
        case date():
            return "yyyy-mm-dd"
    return "@"
