"""`admob login`"""

from pathlib import Path
from typing import Annotated

import typer

from admob_pipeline.cli.options import DEFAULT_CONFIG, ConfigOption
from admob_pipeline.common.terminal import say
from admob_pipeline.login.flow import log_in


def login(
    client_file: Annotated[
        Path, typer.Argument(metavar="CLIENT_FILE", help="The OAuth client's JSON, downloaded from Google Cloud.")
    ],
    config: ConfigOption = DEFAULT_CONFIG,
    browser: Annotated[
        bool, typer.Option(help="Open a browser here. Without one, open the printed address on any machine.")
    ] = True,
) -> None:
    """Sign in to AdMob and write the config.

    Run it again to add another account, or to replace a login that was revoked or has expired.
    """
    log_in(client_file, config, open_browser=browser, say=say)
