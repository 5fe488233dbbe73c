"""The two sides of a comparison, each summed with how far rounding may have moved it.

The console rounds each row by up to half a cent, but those errors mostly cancel: 10,000 rows get $1.50, and not $50.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from babel.numbers import get_currency_precision

from admob_pipeline.answers.verify.export import Export
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.money import exact
from admob_pipeline.marts.apps import App, plain
from admob_pipeline.marts.days import Days, mart
from admob_pipeline.warehouse import Session

CENT = Decimal("0.01")
MICRO = exact(1)
# The errors of N rows have a standard deviation of 0.29 steps times the root of N. This is five times that.
STEPS_PER_ROOT = Decimal("1.5")


@dataclass(frozen=True, slots=True)
class Sum:
    amount: Decimal = Decimal(0)
    rows: int = 0
    cancelling_rows: int = 0  # Those that are as likely to have been rounded up as down.
    other_rounding: Decimal = Decimal(0)  # The most that all other rounding can come to.

    def __add__(self, other: "Sum") -> "Sum":
        return Sum(
            self.amount + other.amount,
            self.rows + other.rows,
            self.cancelling_rows + other.cancelling_rows,
            self.other_rounding + other.other_rounding,
        )


# By an app's plain name. Where apps aren't compared, the one key is None.
ByApp = dict[str | None, Sum]


@dataclass(frozen=True)
class Stored:
    """An account's earnings in the marts, by day."""

    earnings: dict[date, ByApp]
    no_app: dict[date, Sum]  # The total less all apps. Unless apps are compared or chosen, `earnings` has it.
    has_apps: bool


def total(sums: Iterable[Sum]) -> Sum:
    return sum(sums, Sum())


def rounding_step(export: Export) -> Decimal:
    """What the file's amounts were rounded to. A spreadsheet drops zeros, so the digits that show don't say."""
    if get_currency_precision(export.currency_code):
        return CENT
    return Decimal(1) if all(row.amount == row.amount.to_integral_value() for row in export.rows) else CENT


def allowance(in_file: Sum, stored: Sum, step: Decimal) -> Decimal:
    """How far rounding may have moved the two apart."""
    rows = Decimal(in_file.cancelling_rows)
    rounding = step * min(rows / 2, STEPS_PER_ROOT * rows.sqrt()) + in_file.other_rounding
    return max(rounding, step / 2) + stored.other_rounding  # The console may leave out a row that rounds to nothing.


def agrees(in_file: Sum, stored: Sum, step: Decimal) -> bool:
    return abs(in_file.amount - stored.amount) <= allowance(in_file, stored, step)


def file_sums(export: Export, step: Decimal, *, by_app: bool) -> dict[date | None, ByApp]:
    """By the date that the file gives."""
    groups = defaultdict(list)
    for row in export.rows:
        groups[row.day, row.app].append(row)
    sums: dict[date | None, ByApp] = defaultdict(lambda: defaultdict(Sum))
    for (day, app), rows in groups.items():
        amount = sum((row.amount for row in rows), Decimal(0))
        # Rows of 0.00 and 0.01 can all have been rounded the same way.
        tiny = sum(abs(row.amount) <= step for row in rows)
        other_rounding = tiny * step / 2 + len(rows) * MICRO + sum(row.lost for row in rows)
        sums[day][plain(app or "") if by_app else None] += Sum(amount, len(rows), len(rows) - tiny, other_rounding)
    return sums


def app_earnings(
    session: Session, account: str, days: Days, named: Mapping[str, list[App]], *, by_app: bool, is_filtered: bool
) -> Stored:
    """`named` are the apps that the export is of, and `days` those that it may be of."""
    names = {app.app_id: name for name, apps in named.items() for app in apps}
    earnings: dict[date, ByApp] = defaultdict(lambda: defaultdict(Sum))
    no_app: dict[date, Sum] = defaultdict(Sum)
    rows = session.query(
        f"select date_day, app_id, estimated_earnings_micros as micros from {mart('app_report')}"
        " where publisher_id = %s and date_day between %s and %s",
        account,
        min(days, default=date.max),
        max(days, default=date.min),
    )
    for row in rows:
        amount = _stored_row(row["micros"])
        if row["app_id"] is None and (by_app or is_filtered):
            no_app[row["date_day"]] += amount
        elif row["app_id"] in names or not is_filtered:
            earnings[row["date_day"]][names.get(row["app_id"], "") if by_app else None] += amount
    return Stored(dict(earnings), dict(no_app), by_app)


def account_earnings(currency_code: str, days: Days, *, is_filtered: bool) -> Stored:
    """Where the marts are converted, the receipts still have each day's total in the account's own currency."""
    filled = [day for day in days.values() if day.row_count]
    if is_filtered or any(day.account_currency_code != currency_code for day in filled):
        held = " and ".join(sorted({day.currency_code for day in filled}))
        raise AdmobError(
            f"The file is in {currency_code}, and the marts have these earnings of {filled[0].publisher_id} in"
            f" {held}. Check --account, or export them in {held}."
        )
    earnings: dict[date, ByApp] = {
        day.date_day: {None: _stored_row(day.account_earnings_micros or 0)} for day in filled
    }
    return Stored(earnings, no_app={}, has_apps=False)


def _stored_row(micros: int) -> Sum:
    return Sum(exact(micros), rows=1, other_rounding=MICRO)  # AdMob rounds each row to a micro.
