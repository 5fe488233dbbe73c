"""`admob sync`."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from admob_pipeline.cli.display import show_progress
from admob_pipeline.cli.options import (
    DEFAULT_CONFIG,
    DEFAULT_DESTINATION,
    ConfigOption,
    DestinationOption,
    DropOption,
    WebhookOption,
)
from admob_pipeline.common.config import load_config
from admob_pipeline.common.errors import AdmobError, RefusedError
from admob_pipeline.common.files import expand_home
from admob_pipeline.common.terminal import say
from admob_pipeline.google_ads import GoogleAds
from admob_pipeline.monitor.webhook import webhook_url
from admob_pipeline.sync.after_sync import AfterSync
from admob_pipeline.sync.run import Plan, run_sync
from admob_pipeline.sync.watch import watch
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
    webhook: WebhookOption = None,
    digest: Annotated[
        bool, typer.Option("--digest", envvar="ADMOB_POST_DIGEST", help="Post each day's digest to the webhook, once.")
    ] = False,
    dashboard: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write the dashboard there after each sync.")
    ] = None,
    part_rows: Annotated[
        int, typer.Option(min=1, metavar="ROWS", help="Commit after about this many rows. Days are never split.")
    ] = Plan.part_rows,
    drop_percent: DropOption = None,
) -> None:
    """Read AdMob, load it, and build and test the marts."""
    if repeat and refresh:
        raise AdmobError("With --watch, --refresh would read all history every time. Run it once by itself.")
    stream_names = _stream_names(streams)
    google_ads = GoogleAds.from_options(google_ads_command, google_ads_config)
    warehouse = Warehouse.parse(destination)
    after_sync = AfterSync(
        warehouse,
        webhook_url=webhook_url(webhook) if webhook or digest else None,
        posts_digest=digest,
        dashboard=expand_home(dashboard) if dashboard else None,
    )

    def read_plan() -> Plan:
        return Plan(load_config(config), part_rows, stream_names, refresh, transform, google_ads, drop_percent)

    if repeat:
        watch(lambda: _sync(read_plan(), warehouse), after_sync.run, config, say)
        return

    # A scheduler's SIGTERM then ends the run as Ctrl-C does, and it is recorded as stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    plan = read_plan()
    try:
        _sync(plan, warehouse)
    except Exception as error:
        if not isinstance(error, RefusedError):
            after_sync.run()
        raise
    after_sync.run()


def _sync(plan: Plan, warehouse: Warehouse) -> None:
    with show_progress() as progress:
        run_sync(plan, warehouse, progress)
    say(f"Synced to {warehouse}.")


def _stream_names(options: list[str] | None) -> tuple[str, ...]:
    """Each name once. --streams can be repeated, and commas or spaces can part the names."""
    names = [name for option in options or [] for name in option.replace(",", " ").split()]
    if options and not names:
        raise AdmobError("--streams names no stream. Leave it out to read the suggested ones.")
    return tuple(dict.fromkeys(names))
