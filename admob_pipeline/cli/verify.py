"""`admob verify`"""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from admob_pipeline.answers.verify import verifying
from admob_pipeline.answers.verify.scope import Options
from admob_pipeline.answers.verify.verdict import lines
from admob_pipeline.cli.options import DEFAULT_DESTINATION, DestinationOption
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.files import expand_home
from admob_pipeline.common.periods import parse_ends
from admob_pipeline.common.terminal import printable, say
from admob_pipeline.marts import open_marts
from admob_pipeline.warehouse import Warehouse

AGREES, DIFFERS, NOT_COMPARED = 0, 1, 2


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


def verify(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="A report exported from AdMob's console: CSV or .xlsx.", readable=False),
    ],
    destination: DestinationOption = DEFAULT_DESTINATION,
    month: Annotated[str | None, typer.Option(metavar="PERIOD", help="The export's month, quarter or year.")] = None,
    first: Annotated[str | None, typer.Option("--from", metavar="DAY", help="The period's first day.")] = None,
    last: Annotated[str | None, typer.Option("--to", metavar="DAY", help="The period's last day.")] = None,
    account: Annotated[str | None, typer.Option(metavar="PUBLISHER_ID", help="The account that it is of.")] = None,
    app: Annotated[
        list[str] | None, typer.Option(metavar="NAME|ID", help="It was filtered to this app. Can be repeated.")
    ] = None,
    name: Annotated[
        list[str] | None, typer.Option(metavar="NAME=APP_ID", help="Which app a name in it means. Can be repeated.")
    ] = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="How to read a date such as 01/02/2026.")] = None,
    decimal: Annotated[DecimalMark | None, typer.Option(help="What stands before an amount's decimals.")] = None,
) -> None:
    """Compare an export from AdMob's console with the warehouse. Exit code 0: agrees; 1: differs; 2: can't compare."""
    try:
        options = Options(*parse_ends(month, first, last), account, app or (), name or (), date_order, decimal)
        with open_marts(Warehouse.parse(destination), "app_report") as session:
            verdict = verifying.verify(session, expand_home(file), options)
    except AdmobError as error:
        print(*map(printable, f"Can't compare. {error}".split("\n")), sep="\n", file=sys.stderr)
        raise typer.Exit(NOT_COMPARED) from None
    say(*lines(verdict))
    raise typer.Exit(DIFFERS if verdict.differences else AGREES)
