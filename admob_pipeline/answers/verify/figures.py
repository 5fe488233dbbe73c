"""The two sides of a comparison, each summed with how far rounding may have moved it."""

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


@dataclass(frozen=True, slots=True)
class Sum:
    amount: Decimal = Decimal(0)
    rows: int = 0
    rounding: Decimal = Decimal(0)

    def __add__(self, other: "Sum") -> "Sum":
        return Sum(self.amount + other.amount, self.rows + other.rows, self.rounding + other.rounding)


# By an app's plain name. Where apps aren't compared, the one key is None.
ByApp = dict[str | None, Sum]


@dataclass(frozen=True)
class Stored:
    """An account's earnings in the marts, by day."""

    earnings: dict[date, ByApp]
    unattributed: dict[date, Sum]  # Where apps are compared or chosen. Otherwise it is part of `earnings`.
    has_apps: bool


def total(sums: Iterable[Sum]) -> Sum:
    return sum(sums, Sum())


def rounding_step(export: Export) -> Decimal:
    """What the file's amounts were rounded to. A spreadsheet drops zeros, so the digits that show don't say."""
    if get_currency_precision(export.currency_code):
        return CENT
    return Decimal(1) if all(row.amount == row.amount.to_integral_value() for row in export.rows) else CENT


def allowance(in_file: Sum, stored: Sum, step: Decimal) -> Decimal:
    """The console rounds each of its rows, and may leave out one that rounds to nothing."""
    return max(in_file.rounding, step / 2) + stored.rounding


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
        rounding = len(rows) * (step / 2 + MICRO) + sum(row.lost for row in rows)
        sums[day][plain(app or "") if by_app else None] += Sum(amount, len(rows), rounding)
    return sums


def app_earnings(
    session: Session, account: str, days: Days, named: Mapping[str, list[App]], *, by_app: bool, is_filtered: bool
) -> Stored:
    """`named` are the apps that the export is of, and `days` those that it may be of."""
    names = {app.app_id: name for name, apps in named.items() for app in apps}
    earnings: dict[date, ByApp] = defaultdict(lambda: defaultdict(Sum))
    unattributed: dict[date, Sum] = defaultdict(Sum)
    rows = session.query(
        f"select date_day, app_id, estimated_earnings_micros as micros from {mart('app_report')}"
        " where publisher_id = %s and date_day between %s and %s",
        account,
        min(days, default=date.max),
        max(days, default=date.min),
    )
    for row in rows:
        amount = Sum(exact(row["micros"]), 1, MICRO)  # AdMob rounds each row to a micro.
        if row["app_id"] is None and (by_app or is_filtered):
            unattributed[row["date_day"]] += amount
        elif row["app_id"] in names or not is_filtered:
            earnings[row["date_day"]][names.get(row["app_id"], "") if by_app else None] += amount
    return Stored(dict(earnings), dict(unattributed), by_app)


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
        day.date_day: {None: Sum(exact(day.account_earnings_micros or 0), 1, MICRO)} for day in filled
    }
    return Stored(earnings, unattributed={}, has_apps=False)
