"""Compares the earnings in an export from AdMob's console with the marts, by the date and app columns that it has."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path

from babel.numbers import get_currency_precision

from admob_pipeline import AdmobError
from admob_pipeline.answers.apps import App, plain, read_apps
from admob_pipeline.answers.days import Days, choose_accounts, mart, spans
from admob_pipeline.answers.marts import require_marts
from admob_pipeline.answers.money import exact
from admob_pipeline.answers.verify import scope
from admob_pipeline.answers.verify.export import Export, read_export
from admob_pipeline.answers.verify.scope import Options
from admob_pipeline.warehouse import Session

CENT = Decimal("0.01")

Key = tuple[date | None, str | None]  # A day and an app's plain name, as far as they are compared.


@dataclass(frozen=True)
class Difference:
    day: date | None
    app: str | None
    in_file: Decimal | None  # None where the file has no such row.
    in_warehouse: Decimal


@dataclass(frozen=True)
class Verdict:
    publisher_id: str
    currency_code: str
    days: list[date]
    compared: int
    total: Decimal  # the warehouse's
    differences: list[Difference]
    notes: list[str]


def verify(session: Session, path: Path, options: Options) -> Verdict:
    """Raises `AdmobError` if the two can't be compared."""
    require_marts(session, "days", "app_report")
    accounts = choose_accounts(session, [options.account] if options.account else [])
    every_app = read_apps(session)
    given = scope.given_names(options, every_app)
    export = read_export(path, [*given, *(app.name for app in every_app.values())], options.date_order, options.decimal)
    apps = scope.chosen_apps(options, every_app.values())
    account = scope.settle_account(export, accounts, apps, given, bool(options.apps))
    notes = list(export.notes)
    days = {
        day: accounts[account][day] for day in scope.settle_days(export, account, accounts[account], options, notes)
    }
    named = scope.apps_by_name(account, apps, given)
    is_converted = any(day.currency_code != export.currency_code for day in days.values() if day.row_count)
    by_app = export.has_apps and not is_converted
    if is_converted:
        stored = _account_earnings(export, days, options, notes)
    else:
        stored = _app_earnings(session, export, account, days, named, options)
    in_file: dict[Key, list[Decimal]] = defaultdict(list)
    for row in export.rows:
        if row.day is None or row.day in days:
            in_file[row.day, plain(row.app or "") if by_app else None].append(row.amount)
    keys = sorted({*in_file, *stored}, key=lambda key: (key[0] or date.min, key[1] or ""))
    step = _step(export)
    wrong = [key for key in keys if not _agrees(in_file.get(key, []), stored.get(key, []), step)]
    labels = {name: each[0].name if each[1:] else each[0].label for name, each in named.items()} | {
        plain(r.app): r.app for r in export.rows if r.app
    }
    if by_app:
        _check_names(wrong, in_file, named, labels)
        if shared := [labels[name] for name, each in named.items() if len(each) > 1]:
            notes.append(f"Added up the apps that share a name: {', '.join(shared)}.")
    differences = [
        Difference(
            key[0],
            None if key[1] is None else labels.get(key[1], key[1]),
            sum(in_file[key], Decimal(0)) if key in in_file else None,
            exact(sum(stored.get(key, []))),
        )
        for key in wrong
    ]
    total = exact(sum(map(sum, stored.values())))
    return Verdict(account, export.currency_code, list(days), len(keys), total, differences, notes)


def lines(verdict: Verdict) -> Iterator[str]:
    yield from verdict.notes
    of = f"{verdict.publisher_id}, {spans(set(verdict.days))}"
    if not verdict.differences:
        yield f"Agrees: {verdict.total:,.2f} {verdict.currency_code} in {verdict.compared:,} figures of {of}."
        return
    yield f"Differs in {len(verdict.differences):,} of {verdict.compared:,} figures, in {verdict.currency_code}:"
    for each in verdict.differences:
        what = " ".join(str(part) for part in (each.day, each.app) if part) or "All days"
        in_file = "no row" if each.in_file is None else f"{each.in_file:,.2f}"
        change = (each.in_file or 0) - each.in_warehouse
        yield f"  {what}: {in_file} in the file, {each.in_warehouse:,.2f} in the warehouse ({change:+,.2f})"
    yield (
        f"Compared with all ad sources of {verdict.publisher_id}. If AdMob has restated these since, sync and export"
        " again. If the export was filtered by app, add --app."
    )


def _app_earnings(
    session: Session, export: Export, account: str, days: Days, named: Mapping[str, list[App]], options: Options
) -> dict[Key, list[int]]:
    names = {app.app_id: name for name, apps in named.items() for app in apps}
    stored: dict[Key, list[int]] = defaultdict(list)
    for row in session.query(
        f"select date_day, app_id, estimated_earnings_micros as micros from {mart('app_report')}"
        " where publisher_id = %s and date_day between %s and %s",
        account,
        min(days),
        max(days),
    ):
        if row["date_day"] in days and (row["app_id"] in names or not options.apps):
            name = names.get(row["app_id"], "") if export.has_apps else None
            stored[row["date_day"] if export.has_dates else None, name].append(row["micros"])
    return stored


def _account_earnings(export: Export, days: Days, options: Options, notes: list[str]) -> dict[Key, list[int]]:
    """Where the marts are converted, the receipts still have each day's total in the account's own currency."""
    filled = [day for day in days.values() if day.row_count]
    held = " and ".join(sorted({day.currency_code for day in filled}))
    if options.apps or any(day.account_currency_code != export.currency_code for day in filled):
        raise AdmobError(
            f"The file is in {export.currency_code}, and the marts have these earnings of {filled[0].publisher_id} in"
            f" {held}. Check --account, or export them in {held}."
        )
    if export.has_apps:
        notes.append(f"Compared no single app: in {export.currency_code} the marts have only each day's total.")
    stored: dict[Key, list[int]] = defaultdict(list)
    for day in filled:
        stored[day.date_day if export.has_dates else None, None].append(day.account_earnings_micros or 0)
    return stored


def _step(export: Export) -> Decimal:
    """What the file's amounts were rounded to. A spreadsheet drops zeros, so the digits that show don't say."""
    is_whole = all(row.amount == row.amount.to_integral_value() for row in export.rows)
    return Decimal(1) if is_whole and not get_currency_precision(export.currency_code) else CENT


def _agrees(in_file: list[Decimal], stored: list[int], step: Decimal) -> bool:
    """The console rounds each of its rows, and AdMob each of ours to a micro."""
    allowed = step / 2 * max(1, len(in_file)) + exact(len(in_file) + len(stored))
    return abs(sum(in_file) - exact(sum(stored))) <= allowed


def _check_names(
    wrong: list[Key], in_file: Mapping[Key, list[Decimal]], named: Mapping[str, list[App]], labels: Mapping[str, str]
) -> None:
    """A difference that may only come from taking a name for the wrong app is no finding."""
    most_rows: Counter[str] = Counter()
    for (_, name), amounts in in_file.items():
        most_rows[name or ""] = max(most_rows[name or ""], len(amounts))
    problems = []
    for name in dict.fromkeys(key[1] or "" for key in wrong if key in in_file):
        label = labels.get(name, name)
        if name not in named:
            close = [app for each in get_close_matches(name, named, n=1) for app in named[each]]
            hint = " or ".join(f"{app.app_id} for {app.label}" for app in close) or "see admob__app_report"
            problems.append(f'No app is called "{label}". If it was renamed, add --name "{label}=APP_ID" ({hint}).')
        elif most_rows[name] < len(named[name]):
            choices = " or ".join(f"{app.app_id} ({app.platform})" for app in named[name])
            problems.append(f'"{label}" could be {choices}. Add --name "{label}=APP_ID" for each that the file holds.')
    if problems:
        raise AdmobError("\n".join(problems))
