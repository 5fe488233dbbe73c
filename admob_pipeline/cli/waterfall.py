"""`admob waterfall`"""

import json
from collections.abc import Iterator, Sequence
from typing import Annotated

import msgspec
import typer

from admob_pipeline.answers import waterfall as answer
from admob_pipeline.cli.display import table
from admob_pipeline.cli.options import DEFAULT_DESTINATION, DestinationOption
from admob_pipeline.common.money import format_money
from admob_pipeline.common.terminal import say
from admob_pipeline.marts import open_marts
from admob_pipeline.warehouse import Warehouse

MOST_SHOWN = 20  # Of each kind of finding.


def waterfall(
    destination: DestinationOption = DEFAULT_DESTINATION,
    account: Annotated[str | None, typer.Option(metavar="PUBLISHER_ID", help="Look at this account alone.")] = None,
    app: Annotated[
        str | None, typer.Option(metavar="NAME|ID", help="Look at this app, and the mediation groups that serve it.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List mediation lines that earn next to nothing, ad units with no requests, and apps that aren't approved."""
    with open_marts(Warehouse.parse(destination), *answer.WATERFALL_MARTS) as session:
        found = answer.waterfall(session, account=account, app=app)
    if as_json:
        print(json.dumps(msgspec.to_builtins(found), indent=2))
    else:
        say(*_lines(found))


def _lines(found: answer.Waterfall) -> Iterator[str]:
    if found.periods:
        first_day = min(period.first_day for period in found.periods)
        last_day = max(period.last_day for period in found.periods)
        yield f"Bidding against waterfall, {first_day} to {last_day}:"
        rows = [*map(_row, found.formats), *map(_row, found.line_types)]
        yield from table(("Format", "Lines"), ("Earnings", "Share", "eCPM"), rows)
        yield from _section("Lines that cost requests and earn next to nothing", [x.text for x in found.weak_lines])
        if not found.weak_lines:
            yield "No line costs requests and earns next to nothing."
    yield from _section("Ad units with no requests", [unit.text for unit in found.idle_ad_units])
    yield from _section("Apps that aren't approved", [app.text for app in found.unapproved_apps])
    yield from found.notes


def _row(sums: answer.LineType) -> tuple[str | None, ...]:
    """An eCPM over all formats would only show which of them a type of line serves."""
    return (
        (sums.format or "all").replace("_", " ").capitalize(),
        sums.line_type.capitalize(),
        format_money(sums.estimated_earnings_micros, sums.currency_code),
        None if sums.earnings_share is None else f"{sums.earnings_share:z.0%}",
        None if sums.ecpm is None or not sums.format else format_money(round(sums.ecpm * 1e6), sums.currency_code),
    )


def _section(title: str, findings: Sequence[str]) -> Iterator[str]:
    if findings:
        yield f"{title}:"
    yield from (f"  {text}" for text in findings[:MOST_SHOWN])
    if len(findings) > MOST_SHOWN:
        yield f"  And {len(findings) - MOST_SHOWN:,} more. Add --json for all, or choose an --account or an --app."
