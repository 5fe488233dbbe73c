"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from admob_pipeline.common.config import DEFAULT_CONFIG as DEFAULT_CONFIG

DEFAULT_DESTINATION = "admob.duckdb"

ConfigOption = Annotated[
    Path,
    typer.Option(
        "--config",
        metavar="FILE",
        help="The connector's JSON config. Variables such as ADMOB_REFRESH_TOKEN fill in what it lacks.",
    ),
]
DayArgument = Annotated[
    str | None,
    typer.Argument(metavar="[DAY]", help="Such as 2026-11-30, or yesterday. By default, the last finished day."),
]
DestinationOption = Annotated[
    str,
    typer.Option(
        "--destination",
        envvar="ADMOB_DESTINATION",
        metavar="FILE|URL",
        help="A DuckDB file or a postgresql:// URL. Give a URL that holds a password in the environment variable.",
    ),
]
DropOption = Annotated[
    float | None,
    typer.Option(
        envvar="ADMOB_DROP_PERCENT", min=1, max=100, metavar="N", help="Alert when revenue is N% under its norm (30)."
    ),
]
WebhookOption = Annotated[
    str | None,
    typer.Option(
        "--webhook",
        envvar="ADMOB_WEBHOOK_URL",
        metavar="URL",
        help="Where to post alerts and digests. Give it in the environment variable, since it is a secret.",
    ),
]
