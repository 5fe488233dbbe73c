"""`admob digest`"""

import json
from typing import Annotated

import msgspec
import typer

from admob_pipeline.answers.digest import digest_lines
from admob_pipeline.cli.options import DEFAULT_DESTINATION, DayArgument, DestinationOption, WebhookOption
from admob_pipeline.common.terminal import say
from admob_pipeline.monitor import read_digest
from admob_pipeline.monitor.webhook import post_digest, webhook_url
from admob_pipeline.warehouse import Warehouse


def digest(
    day: DayArgument = None,
    destination: DestinationOption = DEFAULT_DESTINATION,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    post: Annotated[bool, typer.Option("--post", help="Send it to the webhook too.")] = False,
    webhook: WebhookOption = None,
) -> None:
    """Sum up a day against its norm, the month so far and its forecast, the largest movers and the alerts."""
    url = webhook_url(webhook) if post else None
    warehouse = Warehouse.parse(destination)
    found = read_digest(warehouse, day)
    lines, fields = digest_lines(found), msgspec.to_builtins(found)
    if as_json:
        print(json.dumps(fields, indent=2))
    else:
        say(*lines)
    if url:
        post_digest(url, warehouse, lines, fields)
