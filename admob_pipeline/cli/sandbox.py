"""`admob sandbox`."""

import shlex
import signal
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from admob_pipeline.common.config import read_config_file, write_config
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.files import expand_home
from admob_pipeline.common.terminal import say
from admob_pipeline.login.saved import logins_in
from admob_sandbox import Account, Sandbox

SANDBOX_CONFIG = Path("secrets/sandbox.json")
TOKEN_PREFIX = "1//sandbox-"
LOGIN_KEYS = ("refresh_token", "additional_credentials", "more_refresh_tokens")
FIRST_PUBLISHER_NUMBER = 1_000_000_000_000_001


def sandbox(
    config: Annotated[Path, typer.Option(metavar="FILE", help="Where to write a config for it.")] = SANDBOX_CONFIG,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 0,
    accounts: Annotated[int, typer.Option(min=1, max=50, help="How many accounts, each with its own login.")] = 1,
    rows_per_day: Annotated[int, typer.Option(min=1, max=500_000, help="Rows of the mediation report.")] = 200,
    history_days: Annotated[int, typer.Option(min=0, max=2_555, help="Days of data before today.")] = 120,
    seed: Annotated[int, typer.Option(help="Another seed gives other figures.")] = 0,
) -> None:
    """Serve a made-up AdMob API on this machine until Ctrl-C, and write a config for it."""
    settings = _settings_to_keep(config)
    studios = [
        Account(f"pub-{FIRST_PUBLISHER_NUMBER + index}", rows_per_day=rows_per_day, history_days=history_days)
        for index in range(accounts)
    ]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        try:
            server = stack.enter_context(Sandbox(studios, seed=seed, port=port))
        except OSError as error:
            raise AdmobError(f"Can't listen on port {port}: {error.strerror}. Choose another --port.") from None
        write_config(config, settings | server.config())
        say(f"The sandbox is serving at {server.url}. Ctrl-C stops it. In another terminal, try:")
        say(f"  source-admob check --config {shlex.quote(str(config))}")
        say(f"  admob sync --config {shlex.quote(str(config))} --destination sandbox.duckdb")
        while True:
            signal.pause()


def _settings_to_keep(path: Path) -> dict[str, Any]:
    """What the user added to an earlier sandbox config. Any other file is left alone."""
    if not expand_home(path).exists():
        return {}
    with suppress(AdmobError):
        settings = read_config_file(path)
        logins = logins_in({key: settings.pop(key, "") for key in LOGIN_KEYS}).values()
        if logins and all(login["refresh_token"].startswith(TOKEN_PREFIX) for login in logins):
            return settings
    raise AdmobError(f"{path} exists and is not a sandbox config, so it was left alone. Choose another --config.")
