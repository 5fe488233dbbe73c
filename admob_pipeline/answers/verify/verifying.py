"""Tries each way in which an export can be read, and lets the marts' own figures say which is right."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from admob_pipeline.answers.verify import scope
from admob_pipeline.answers.verify.comparison import ExportedAccount, compare
from admob_pipeline.answers.verify.export import Grain, earnings_columns, read_export
from admob_pipeline.answers.verify.scope import Options
from admob_pipeline.answers.verify.table import read_table
from admob_pipeline.answers.verify.verdict import Verdict
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.marts.accounts import choose_accounts
from admob_pipeline.marts.apps import read_apps
from admob_pipeline.warehouse import Session


class Attempt(NamedTuple):
    verdict: Verdict
    guesses: list[str]  # What the file's headers didn't say, such as "which column holds the earnings".


def verify(session: Session, path: Path, options: Options) -> Verdict:
    """Raises `AdmobError` if the two can't be compared.

    Where the file's meaning was guessed, differences are reported only if at least as many figures agree. With fewer,
    the guess is probably what is wrong.
    """
    differing = []
    problems: list[str] = []
    for attempt in _attempts(session, path, options, problems):
        if not attempt.verdict.differences:
            return attempt.verdict
        differing.append(attempt)
    if differing:
        verdict, guesses = max(differing, key=lambda attempt: attempt.verdict.agreeing)
        if not guesses or verdict.agreeing >= len(verdict.differences):
            return verdict
        problems.insert(
            0,
            f"The headers don't say {' or '.join(guesses)}, and most figures differ however they are read. Export"
            " estimated earnings with the console in English, or give these columns their English headers, such as"
            f' "Date" and "Estimated earnings ({verdict.currency_code})".',
        )
    raise AdmobError("\n".join(dict.fromkeys(problems)))


def _attempts(session: Session, path: Path, options: Options, problems: list[str]) -> Iterator[Attempt]:
    """One for each column that may hold earnings and each meaning of the dates. Those that fail add to `problems`."""
    accounts = scope.read_currencies(session, choose_accounts(session, [options.account] if options.account else []))
    every_app = {app_id: app for app_id, app in read_apps(session).items() if app.has_rows}
    given = scope.given_names(options, every_app)
    apps = scope.chosen_apps(options, every_app.values())
    app_names = [*given, *(app.name for app in every_app.values())]
    table = read_table(path)
    for column in earnings_columns(table):
        try:
            export = read_export(table, column, app_names, options.date_order, options.decimal)
            publisher_id = scope.choose_account(export, accounts, apps, given, bool(options.apps))
        except AdmobError as error:
            problems.append(str(error))
            continue
        account = ExportedAccount(publisher_id, scope.apps_by_name(publisher_id, apps, given))
        guesses = ["which column holds the earnings"] if column.is_guess else []
        if len(export.grains) > 1:
            guesses.append("whether a row is a day, a week or a month")
        grains: list[Grain | None] = [*export.grains] or [None]
        for grain in grains:
            try:
                yield Attempt(compare(session, export, grain, account, options), guesses)
            except AdmobError as error:
                problems.append(str(error))
