"""`admob waterfall`"""

import json
from typing import Annotated

import msgspec
import typer

from admob_pipeline.answers.waterfall import findings, wording
from admob_pipeline.cli.options import DEFAULT_DESTINATION, DestinationOption
from admob_pipeline.common.terminal import say
from admob_pipeline.warehouse import Warehouse


def waterfall(
    destination: DestinationOption = DEFAULT_DESTINATION,
    account: Annotated[str | None, typer.Option(metavar="PUBLISHER_ID", help="Look at this account alone.")] = None,
    app: Annotated[
        str | None, typer.Option(metavar="NAME|ID", help="Look at this app, and the mediation groups that serve it.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List mediation lines that earn next to nothing, ad units with no requests, and apps that aren't approved."""
    with Warehouse.parse(destination).connect(read_only=True) as session:
        found = findings.waterfall(session, account=account, app=app)
    if as_json:
        print(json.dumps(msgspec.to_builtins(found), indent=2))
    else:
        say(*wording.lines(found))
