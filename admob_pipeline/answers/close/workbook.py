"""Lays a close out as a workbook. Every cell is a value, so it reads the same in any program."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cache
from io import BytesIO
from typing import Any

from admob_pipeline.answers.close.figures import Close, Line, MonthStatus, status
from admob_pipeline.common.money import exact
from admob_pipeline.common.periods import parse_months
from admob_pipeline.common.workbooks import new_workbook, write_cell

ABOUT = (
    "These are AdMob's estimated earnings from all ad networks, before its month-end deductions.",
    "Amounts are rounded up or down so that each list adds up to its total.",
)
ABOUT_RESTATEMENTS = "What AdMob changed after its month ended, unrounded. The other sheets have the new figures."
NO_RESTATEMENTS = "No sync has seen a change to a month that had ended."
ABOUT_RATES = "Each rate is the earnings divided by those in the paying currency. A bank's rate will differ."

# In the close of a quarter or a year, each month's column follows "Earnings".
ACCOUNTS = ("Account", "Status", "Currency", "Earnings")
ACCOUNTS_AFTER_MONTHS = ("Paying currency", "Earnings in paying currency", "Unattributed part of earnings")
APPS = ("Account", "App", "Platform", "App ID", "Impressions", "Currency", "Earnings")
NETWORKS = ("Ad network", "Ad source ID", "Impressions", "Currency", "Earnings")
RATES_SHEET = "Rates"
RATES = ("Month", "Account", "Paying currency", "Earnings in paying currency", "Currency", "Earnings", "Implied rate")
RESTATEMENTS = (
    "Day", "Account", "App", "App ID", "Ad network", "Currency", "Old", "New", "Change", "Seen (UTC)", "Was final",
)  # fmt: skip

WIDEST_COLUMN = 48
RED, GREEN, GREY = "#B3261E", "#1B6E3C", "#EEF1F5"


@dataclass(frozen=True)
class TotalRow:
    cells: Sequence[Any]


Rows = Iterable[Sequence[Any] | TotalRow]


def workbook_bytes(close: Close) -> bytes:
    file = BytesIO()
    with new_workbook(file) as book:
        writer = _Writer(book, close)
        made = f"Made on {close.made_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC."
        months = [f"{month.month} ({status(month.is_final)})" for month in _month_columns(close)]
        remarks = [*close.why_not_final, *close.notes, *ABOUT, made]
        writer.sheet("Accounts", remarks, (*ACCOUNTS, *months, *ACCOUNTS_AFTER_MONTHS), _accounts(close))
        writer.sheet("Apps", [], (*APPS, *months), _apps(close))
        writer.sheet("Ad networks", [], (*NETWORKS, *months), _networks(close))
        if close.conversions:
            writer.sheet(RATES_SHEET, [ABOUT_RATES], RATES, map(astuple, close.conversions))
        about = ABOUT_RESTATEMENTS if close.restatements else NO_RESTATEMENTS
        writer.sheet("Restatements", [about], RESTATEMENTS, map(_restatement, close.restatements))
    return file.getvalue()


def _month_columns(close: Close) -> list[MonthStatus]:
    return close.months if len(close.months) > 1 else []


def _earnings(close: Close, line: Line) -> Sequence[Any]:
    """The cells from "Currency" to the last month."""
    return line.currency_code, line.amount, *(line.by_month.get(month.month) for month in _month_columns(close))


def _accounts(close: Close) -> Rows:
    not_final = {account for month in close.months for account in month.accounts_not_final}
    paid: dict[str, Decimal] = {}
    for line in close.accounts:
        paying = (line.paying_currency_code, line.paying_amount)
        its_status = status(line.publisher_id not in not_final).capitalize()
        yield line.publisher_id, its_status, *_earnings(close, line), *paying, line.unattributed
        if line.paying_currency_code and line.paying_amount is not None:
            paid[line.paying_currency_code] = paid.get(line.paying_currency_code, 0) + line.paying_amount
    for total in close.totals:
        yield TotalRow(("Total", None, *_earnings(close, total)))
    reported = {total.currency_code: total.amount for total in close.totals}
    if paid != reported and all(line.paying_currency_code for line in close.accounts):
        empty = [None] * (len(ACCOUNTS) - 1 + len(_month_columns(close)))
        yield from (TotalRow(("Total paid in", *empty, code, amount)) for code, amount in sorted(paid.items()))


def _apps(close: Close) -> Rows:
    for app in close.apps:
        yield app.publisher_id, app.name, app.platform, app.app_id, app.impressions, *_earnings(close, app)
    for total in close.totals:
        yield TotalRow(("Total", None, None, None, None, *_earnings(close, total)))


def _networks(close: Close) -> Rows:
    for network in close.networks:
        yield network.name, network.ad_source_id, network.impressions, *_earnings(close, network)
    for total in close.totals:
        yield TotalRow(("Total", None, None, *_earnings(close, total)))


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
        period = close.period if _month_columns(close) else f"{parse_months(close.period).first:%B %Y}"
        subject = ", ".join(["AdMob", period, *(app.label for app in close.chosen_apps)])
        write_cell(sheet, 0, 0, f"{subject}: {name}", self._style(bold=True, font_size=14))
        color = GREEN if close.is_final else RED
        write_cell(sheet, 1, 0, close.headline, self._style(bold=True, font_color=color))
        for index, note in enumerate(notes):
            write_cell(sheet, 2 + index, 0, note)

    def _write_table(self, sheet: Any, top: int, header: Sequence[str], rows: list[Sequence[Any] | TotalRow]) -> None:
        lines = [row for row in rows if not isinstance(row, TotalRow)]
        totals = [row.cells for row in rows if isinstance(row, TotalRow)]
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
