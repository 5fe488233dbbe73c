"""`admob close`"""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from admob_pipeline.answers.close.closing import close_month
from admob_pipeline.answers.close.saving import default_path, save, what_was_kept
from admob_pipeline.cli.options import DEFAULT_DESTINATION, DestinationOption
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.files import expand_home
from admob_pipeline.common.periods import parse_months
from admob_pipeline.common.terminal import say
from admob_pipeline.warehouse import Warehouse


def close(
    month: Annotated[str, typer.Argument(metavar="MONTH", help="Such as 2026-11.")],
    destination: DestinationOption = DEFAULT_DESTINATION,
    output: Annotated[Path | None, typer.Option(metavar="FILE.xlsx", help="By default, admob-MONTH.xlsx.")] = None,
    account: Annotated[
        list[str] | None, typer.Option(metavar="PUBLISHER_ID", help="Only this account. Can be repeated.")
    ] = None,
    app: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|ID", help="Only this app, as for a partner's share. Can be repeated."),
    ] = None,
) -> None:
    """Write a month's workbook for finance: by account, app and ad network, with what was restated.

    A workbook that has other figures is kept, and the new one is written beside it as NAME-v2.xlsx.
    """
    period = parse_months(month)
    if output and output.suffix.lower() != ".xlsx":
        raise AdmobError("The close is a workbook, so --output must end in .xlsx. `admob report` writes other kinds.")
    with Warehouse.parse(destination).connect(read_only=True) as session:
        figures = close_month(session, period, datetime.now(UTC), account or (), app or ())
    saved = save(figures, expand_home(output) if output else default_path(figures))

    whose = f" of {', '.join(app.label for app in figures.chosen_apps)}" if figures.chosen_apps else ""
    totals = ", ".join(f"{total:,} {code}" for code, total in figures.totals.items())
    say(f"{figures.headline} Earnings{whose}: {totals}. Workbook: {saved.path}")
    if saved.kept:
        say(f"  {what_was_kept(saved)}")
    for line in (*figures.why_not_final, *figures.notes):
        say(f"  {line}")
    if output and saved.kept:  # A script would go on to send the old workbook.
        raise AdmobError(f"{output} was not overwritten. The new figures are in {saved.path}.")
