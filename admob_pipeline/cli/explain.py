"""`admob explain`"""

import json
from typing import Annotated

import msgspec
import typer

from admob_pipeline.answers.explain import explain_revenue, lines
from admob_pipeline.cli.options import DEFAULT_DESTINATION, DayArgument, DestinationOption
from admob_pipeline.common.terminal import say
from admob_pipeline.warehouse import Warehouse


def explain(
    day: DayArgument = None,
    destination: DestinationOption = DEFAULT_DESTINATION,
    month: Annotated[str | None, typer.Option(metavar="PERIOD", help="Such as 2026-11, 2026-Q4 or 2026.")] = None,
    start: Annotated[str | None, typer.Option("--from", metavar="DAY", help="Explain a period from this day.")] = None,
    end: Annotated[
        str | None, typer.Option("--to", metavar="DAY", help="Its last day. By default, the last finished one.")
    ] = None,
    last: Annotated[int | None, typer.Option(metavar="N", help="Explain the last N finished days.")] = None,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="PERIOD",
            help="A day, month, quarter, year, FIRST..LAST or last-year. By default, the period just before.",
        ),
    ] = None,
    account: Annotated[str | None, typer.Option(metavar="PUBLISHER_ID", help="Look at this account alone.")] = None,
    app: Annotated[str | None, typer.Option(metavar="NAME|ID", help="Look at this app alone.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Say why revenue differs from a day's norm, or from another period's. Exit code 1 if it can't be compared."""
    warehouse = Warehouse.parse(destination)
    found = explain_revenue(
        warehouse, day, month=month, start=start, end=end, last=last, against=against, account=account, app=app
    )
    if as_json:
        print(json.dumps(msgspec.to_builtins(found), indent=2))
    else:
        say(*lines(found))
    raise typer.Exit(0 if found.totals else 1)
