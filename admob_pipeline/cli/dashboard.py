"""`admob dashboard`."""

from pathlib import Path
from typing import Annotated

import typer

from admob_pipeline.cli.options import DEFAULT_DESTINATION, DestinationOption
from admob_pipeline.common.files import expand_home
from admob_pipeline.common.terminal import say
from admob_pipeline.dashboard import write_dashboard
from admob_pipeline.warehouse import Warehouse


def dashboard(
    destination: DestinationOption = DEFAULT_DESTINATION,
    output: Annotated[Path, typer.Option(metavar="FILE", help="The HTML file to write.")] = Path("dashboard.html"),
) -> None:
    """Write the marts as one HTML file that works offline."""
    page = expand_home(output)
    write_dashboard(Warehouse.parse(destination), page)
    say(f"Dashboard: {page.resolve().as_uri()}")
