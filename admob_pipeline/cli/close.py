"""`admob close`"""

from pathlib import Path
from typing import Annotated

import typer

from admob_pipeline.answers.close.closing import close_period
from admob_pipeline.answers.close.figures import Close, status
from admob_pipeline.answers.close.saving import default_path, save, what_was_kept
from admob_pipeline.cli.options import DEFAULT_DESTINATION, DestinationOption
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.files import expand_home
from admob_pipeline.common.periods import parse_months
from admob_pipeline.common.terminal import say
from admob_pipeline.warehouse import Warehouse


def close(
    month: Annotated[str, typer.Argument(metavar="PERIOD", help="Such as 2026-11, 2026-Q4 or 2026.")],
    destination: DestinationOption = DEFAULT_DESTINATION,
    output: Annotated[Path | None, typer.Option(metavar="FILE.xlsx", help="By default, admob-PERIOD.xlsx.")] = None,
    account: Annotated[
        list[str] | None, typer.Option(metavar="PUBLISHER_ID", help="Only this account. Can be repeated.")
    ] = None,
    app: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|ID", help="Only this app, as for a partner's share. Can be repeated."),
    ] = None,
) -> None:
    """Write a workbook for finance: by account, app and ad network, with what was restated.

    A workbook that has other figures is kept, and the new one is written beside it as NAME-v2.xlsx.
    """
    period = parse_months(month)
    if output and output.suffix.lower() != ".xlsx":
        raise AdmobError("The close is a workbook, so --output must end in .xlsx. `admob report` writes other kinds.")
    figures = close_period(Warehouse.parse(destination), period, account or (), app or ())
    saved = save(figures, expand_home(output) if output else default_path(figures))

    whose = f" of {', '.join(app.label for app in figures.chosen_apps)}" if figures.chosen_apps else ""
    totals = ", ".join(f"{total.amount:,} {total.currency_code}" for total in figures.totals)
    say(f"{figures.headline} Earnings{whose}: {totals}. Workbook: {saved.path}")
    if saved.kept:
        say(f"  {what_was_kept(saved)}")
    if len(figures.months) > 1:
        say(*_months(figures))
    for line in (*figures.why_not_final, *figures.notes):
        say(f"  {line}")
    if output and saved.kept:  # A script would go on to send the old workbook.
        raise AdmobError(f"{output} was not overwritten. The new figures are in {saved.path}.")


def _months(figures: Close) -> list[str]:
    from admob_pipeline.cli.display import table  # Rich is slow to load, and one month needs no table.

    rows = []
    for month in figures.months:
        amounts = (total.by_month.get(month.month) for total in figures.totals)
        rows.append([month.month, status(month.is_final), *(None if each is None else f"{each:,}" for each in amounts)])
    return table(["Month", "Status"], [total.currency_code for total in figures.totals], rows)
