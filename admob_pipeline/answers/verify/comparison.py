"""Compares one reading of an export with an account's earnings, by the date and app columns that it has."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from difflib import get_close_matches

from admob_pipeline.answers.verify import coverage, sums
from admob_pipeline.answers.verify.export import Export, Grain
from admob_pipeline.answers.verify.scope import Options
from admob_pipeline.answers.verify.sums import ByApp, Stored, Sum, agrees, allowance, total
from admob_pipeline.answers.verify.verdict import Difference, Verdict, both_totals
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.periods import Unit, spans
from admob_pipeline.marts.apps import App, plain
from admob_pipeline.marts.days import REVENUE, Days, read_days_in
from admob_pipeline.warehouse import Session

# Totals that are further apart than both of these never agree, even if rounding could explain it.
MOST_GAP_SHARE = Decimal("0.002")
MOST_GAP_STEPS = 25
MOST_CONSOLE_ROWS = 50_000


@dataclass(frozen=True)
class ExportedAccount:
    publisher_id: str
    apps_by_name: Mapping[str, list[App]]


@dataclass(frozen=True)
class Pair:
    """One figure, on both sides."""

    start: date | None  # The first day of its day, week or month. None in a file without dates.
    name: str | None  # Its app's plain name. None for all apps together.
    in_file: Sum
    stored: Sum


def compare(
    session: Session, export: Export, grain: Grain | None, account: ExportedAccount, options: Options
) -> Verdict:
    """Raises `AdmobError` if the two can't be compared."""
    notes = list(export.notes)
    step = sums.rounding_step(export)
    dates = {row.day for row in export.rows if row.day}
    period = coverage.widest_period(dates, grain, options, has_rows=bool(export.rows))
    days = read_days_in(session, REVENUE, period, [account.publisher_id]).get(account.publisher_id, {})
    stored = _read_stored(session, export, account, days, options, notes)
    in_file = _by_start(sums.file_sums(export, step, by_app=stored.has_apps), grain)
    if grain and grain.unit is not Unit.DAY:
        period = coverage.Trimmer(grain, in_file, stored, days, step).trim(period, options, notes)
    groups = coverage.comparable_days(period, grain, account.publisher_id, days, notes)
    if grain:
        starts = {grain.around(day).first for day in period.days()}
        if outside := {day for day in dates if grain.around(day).first not in starts}:
            notes.append(f"Left out the file's rows for {spans(outside)}, which are outside the period.")

    pairs = []
    for start, group in groups.items():
        by_app = _pairs(start, in_file.get(start, {}), _merged(stored.earnings.get(day, {}) for day in group))
        no_app = [stored.no_app[day] for day in group if day in stored.no_app]
        pairs += _allowing_for(no_app, by_app, start, step, options) if no_app else by_app
    compared_days = [day for group in groups.values() for day in group]
    no_app_days = [day for day in compared_days if day in stored.no_app]
    no_app_total = total(stored.no_app[day] for day in no_app_days).amount
    if no_app_days:
        notes.append(
            f"{no_app_total:,.2f} {export.currency_code} of {spans(no_app_days)} belongs to no app in the marts: it is"
            " AdMob's total less its apps. The file may have it under any app, or lack it."
        )
    file_total = total(amount for start in groups for amount in in_file.get(start, {}).values()).amount
    stored_total = total(amount for day in compared_days for amount in stored.earnings.get(day, {}).values()).amount
    if not options.apps:
        stored_total += no_app_total

    wrong = [pair for pair in pairs if not agrees(pair.in_file, pair.stored, step)]
    labels = _labels(export, account.apps_by_name)
    if stored.has_apps:
        _check_names(wrong, pairs, account.apps_by_name, labels)
        if shared := [labels[name] for name, apps in account.apps_by_name.items() if len(apps) > 1]:
            notes.append(f"Added up the apps that share a name: {', '.join(shared)}.")
    differences = [_difference(pair, grain, labels) for pair in wrong]
    if not differences:
        differences = _differences_in_sum(pairs, step)
    if not differences and _is_too_fine(pairs, stored_total, step):
        raise AdmobError(
            f"{both_totals(file_total, stored_total, export.currency_code)} The file's rows are too fine to tell"
            " whether that is rounding. Export the report by date and app alone."
        )
    return Verdict(
        publisher_id=account.publisher_id,
        currency_code=export.currency_code,
        days=compared_days,
        compared=len(pairs),
        agreeing=sum(1 for pair in pairs if pair.in_file.amount and agrees(pair.in_file, pair.stored, step)),
        in_file=file_total,
        in_warehouse=stored_total,
        differences=differences,
        notes=notes,
        advice=_advice(export, account, grain, options),
    )


def _read_stored(
    session: Session, export: Export, account: ExportedAccount, days: Days, options: Options, notes: list[str]
) -> Stored:
    is_filtered = bool(options.apps)
    if all(day.currency_code == export.currency_code for day in days.values() if day.row_count):
        named = account.apps_by_name
        return sums.app_earnings(
            session, account.publisher_id, days, named, by_app=export.has_apps, is_filtered=is_filtered
        )
    if export.has_apps:
        notes.append(f"Compared no single app: in {export.currency_code} the marts have only each day's total.")
    return sums.account_earnings(export.currency_code, days, is_filtered=is_filtered)


def _by_start(by_date: Mapping[date | None, ByApp], grain: Grain | None) -> dict[date | None, ByApp]:
    """A file may name its first week or month by the day on which the export begins."""
    return {grain.around(day).first if grain and day else None: by_app for day, by_app in by_date.items()}


def _merged(parts: Iterable[ByApp]) -> ByApp:
    merged: ByApp = defaultdict(Sum)
    for by_app in parts:
        for name, amount in by_app.items():
            merged[name] += amount
    return merged


def _pairs(start: date | None, in_file: ByApp, stored: ByApp) -> list[Pair]:
    names = sorted({*in_file, *stored}, key=lambda name: name or "")
    return [Pair(start, name, in_file.get(name, Sum()), stored.get(name, Sum())) for name in names]


def _allowing_for(
    no_app: list[Sum], pairs: list[Pair], start: date | None, step: Decimal, options: Options
) -> list[Pair]:
    """The figures to compare where the marts hold money under no app, which the file may hold under any."""
    in_file = total(pair.in_file for pair in pairs)
    if in_file.rows and all(agrees(pair.in_file, pair.stored, step) for pair in pairs):
        return pairs  # The console has it under no app either.
    # A day's amount is negative where its apps exceed its total.
    least = total(each for each in no_app if each.amount < 0).amount
    most = total(each for each in no_app if each.amount > 0).amount
    explained, others = [], []
    for pair in pairs:
        excess = pair.in_file.amount - pair.stored.amount
        rounding = allowance(pair.in_file, pair.stored, step)
        if least - rounding <= excess <= most + rounding:
            explained.append(pair)
        else:
            others.append(pair)
    if others:
        return [*others, *(pair for pair in explained if agrees(pair.in_file, pair.stored, step))]
    if options.apps:
        raise AdmobError(
            f"Some earnings{f' of {start}' if start else ''} belong to no app in the marts, so the part of the chosen"
            " apps isn't known. Sync again, choose other days, or export all apps."
        )
    return [Pair(start, None, in_file, total(pair.stored for pair in pairs) + total(no_app))]


def _summed_figures(pairs: list[Pair]) -> tuple[Sum, Sum]:
    """The two sides of all figures that have several rows in the file. A figure of one row is checked to the cent."""
    summed = [pair for pair in pairs if pair.in_file.rows > 1]
    return total(pair.in_file for pair in summed), total(pair.stored for pair in summed)


def _differences_in_sum(pairs: list[Pair], step: Decimal) -> list[Difference]:
    """Figures can each be within their rounding, and yet all be off in the same direction."""
    in_file, stored = _summed_figures(pairs)
    return [] if agrees(in_file, stored, step) else [Difference("The figures together", in_file.amount, stored.amount)]


def _is_too_fine(pairs: list[Pair], stored_total: Decimal, step: Decimal) -> bool:
    in_file, stored = _summed_figures(pairs)
    return abs(in_file.amount - stored.amount) > max(MOST_GAP_SHARE * stored_total, MOST_GAP_STEPS * step)


def _labels(export: Export, apps_by_name: Mapping[str, list[App]]) -> dict[str, str]:
    """For each plain name: as the file writes it, or else as the marts do."""
    in_marts = {name: apps[0].label if len(apps) == 1 else apps[0].name for name, apps in apps_by_name.items()}
    return in_marts | {plain(name): name for name in {row.app for row in export.rows if row.app}}


def _check_names(
    wrong: list[Pair], pairs: list[Pair], apps_by_name: Mapping[str, list[App]], labels: Mapping[str, str]
) -> None:
    """A difference that may only come from taking a name for the wrong app is no finding."""
    most_rows: Counter[str | None] = Counter()
    for pair in pairs:
        most_rows[pair.name] = max(most_rows[pair.name], pair.in_file.rows)
    problems = []
    for name in dict.fromkeys(pair.name for pair in wrong if pair.name is not None and pair.in_file.rows):
        label = labels.get(name, name)
        if name not in apps_by_name:
            similar = [app for each in get_close_matches(name, apps_by_name, n=1) for app in apps_by_name[each]]
            hint = _choices(similar) or "see admob__app_report"
            problems.append(f'No app is called "{label}". If it was renamed, add --name "{label}=APP_ID" ({hint}).')
        elif most_rows[name] < len(apps_by_name[name]):
            choices = _choices(apps_by_name[name])
            problems.append(f'"{label}" could be {choices}. Add --name "{label}=APP_ID" for each that the file holds.')
    if problems:
        raise AdmobError("\n".join(problems))


def _choices(apps: list[App]) -> str:
    return " or ".join(f"{app.app_id} for {app.label}" for app in apps)


def _difference(pair: Pair, grain: Grain | None, labels: Mapping[str, str]) -> Difference:
    words = [grain.label(pair.start)] if grain and pair.start else []
    if pair.name:
        words.append(labels.get(pair.name, pair.name))
    in_file = pair.in_file.amount if pair.in_file.rows else None
    return Difference(" ".join(words) or "All days", in_file, pair.stored.amount)


def _advice(export: Export, account: ExportedAccount, grain: Grain | None, options: Options) -> list[str]:
    advice = [
        f"Compared with all ad sources of {account.publisher_id}.",
        "If AdMob has restated these since, sync and export again.",
        "If the export was filtered by app, add --app.",
    ]
    if grain and grain.unit is not Unit.DAY and not (options.first and options.last):
        advice.append(f"If it begins or ends inside a {grain.unit}, add --from and --to.")
    if len(export.rows) >= MOST_CONSOLE_ROWS:
        advice.append(f"The console shows at most {MOST_CONSOLE_ROWS:,} rows, so this export may be cut.")
    return advice
