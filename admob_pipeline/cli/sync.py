"""`admob sync`."""

import shlex
import signal
from pathlib import Path
from typing import Annotated

import typer

from admob_pipeline import AdmobError
from admob_pipeline.cli.options import DEFAULT_CONFIG, DEFAULT_DESTINATION, ConfigOption, DestinationOption, DropOption
from admob_pipeline.cli.progress import show_progress
from admob_pipeline.cli.sync_run import Plan, run_sync
from admob_pipeline.cli.terminal import say
from admob_pipeline.cli.watch import watch
from admob_pipeline.cli.webhook import alerting, webhook_url
from admob_pipeline.config import load_config
from admob_pipeline.warehouse import Warehouse


def sync(
    config: ConfigOption = DEFAULT_CONFIG,
    destination: DestinationOption = DEFAULT_DESTINATION,
    streams: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME,...", help="The AdMob streams to read, instead of the suggested ones."),
    ] = None,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Read history again, back to the first day that is stored.")
    ] = False,
    transform: Annotated[bool, typer.Option(help="Build and test the marts after loading.")] = True,
    google_ads_command: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Runs Airbyte's source-google-ads, to load that too.")
    ] = None,
    google_ads_config: Annotated[Path | None, typer.Option(metavar="FILE", help="That source's JSON config.")] = None,
    repeat: Annotated[bool, typer.Option("--watch", help="Repeat every sync_frequency_hours until stopped.")] = False,
    webhook: Annotated[
        str | None,
        typer.Option(envvar="ADMOB_WEBHOOK_URL", metavar="URL", help="Post the alerts of `admob status` here."),
    ] = None,
    part_rows: Annotated[
        int, typer.Option(min=1, metavar="ROWS", help="Commit after about this many rows. Days are never split.")
    ] = Plan.part_rows,
    drop_percent: DropOption = None,
) -> None:
    """Read AdMob, load it, and build and test the marts."""
    if (google_ads_command is None) != (google_ads_config is None):
        raise AdmobError("Google Ads needs both --google-ads-command and --google-ads-config.")
    if repeat and refresh:
        raise AdmobError("With --watch, --refresh would read all history every time. Run it once by itself.")
    names = tuple(dict.fromkeys(" ".join(streams or []).replace(",", " ").split()))
    if streams and not names:
        raise AdmobError("--streams names no stream. Leave it out to read the suggested ones.")

    google_ads = (_words(google_ads_command or ""), google_ads_config) if google_ads_config else None
    warehouse = Warehouse.parse(destination)
    url = webhook_url(webhook) if webhook else None

    def sync_once() -> None:
        plan = Plan(load_config(config), part_rows, names, refresh, transform, google_ads, drop_percent)
        with alerting(url, warehouse), show_progress() as progress:
            run_sync(plan, warehouse, progress)
            say(f"Synced to {warehouse}.")

    if repeat:
        watch(sync_once, config, say)
    else:
        # A scheduler's SIGTERM then ends the run as Ctrl-C does, and it is recorded as stopped.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        sync_once()


def _words(command: str) -> tuple[str, ...]:
    """Split as a shell would, though none is run. The path of a program is taken whole, spaces and all."""
    try:
        program, *arguments = [command] if Path(command).is_file() else shlex.split(command)
        return str(Path(program).expanduser()) if program.startswith("~") else program, *arguments
    except (ValueError, OSError, RuntimeError):
        raise AdmobError("--google-ads-command must be a program and its arguments, with quotes closed.") from None
