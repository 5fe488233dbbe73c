"""Entry point of the `admob` command. It is installed even when the packages that it needs are not."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated

from admob_pipeline.common.errors import AdmobError, needing_extra
from admob_pipeline.common.terminal import printable, show_config_warnings
from admob_pipeline.common.version import VERSION
from source_admob.config import mask

# Each command, with its line in `admob --help`. It is the function of that name in the module of that name, in `cli`.
COMMANDS = {
    "demo": "Run the whole job against a sandbox, with no account.",
    "login": "Sign in to AdMob and write the config.",
    "doctor": "Check that syncs will work, in words that are safe to post.",
    "sync": "Read AdMob, load it, and build and test the marts.",
    "status": "Show the warehouse's health.",
    "dashboard": "Write the marts as one HTML file that works offline.",
    "digest": "Sum up yesterday, the month so far and the alerts.",
    "explain": "Say why revenue changed.",
    "waterfall": "List mediation lines, ad units and apps to look at.",
    "report": "Ask AdMob one question, with no warehouse.",
    "close": "Write the workbook of a month, a quarter or a year.",
    "verify": "Compare an export from AdMob's console with the warehouse.",
    "mcp": "Serve these answers to an AI assistant, read-only.",
    "sandbox": "Serve a made-up AdMob API on this machine.",
}


class _WithoutPandas:
    """The CDK installs pandas, which DuckDB and Arrow then load in case a value is a data frame.

    That was measured at 0.2 CPU-seconds and 40 MB, about a quarter of `admob status`. Neither has a switch for it, and
    Arrow fails on a None in `sys.modules`.
    """

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name, name=name)


def main(arguments: list[str] | None = None) -> None:
    if os.name != "posix":
        sys.exit("The admob command runs on Linux and macOS. On Windows, run it under WSL.")
    if arguments is None:  # The process is ours alone.
        sys.meta_path.insert(0, _WithoutPandas())
        # NumPy's further threads gain nothing on our small matrices, and use CPU while they wait.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Skips Python's last garbage collection, which takes a tenth of a short command's time.
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # An app's name may not fit the log's encoding.
    show_config_warnings()
    try:
        with needing_extra():
            _run(sys.argv[1:] if arguments is None else arguments)
    except AdmobError as error:
        sys.exit("\n".join(map(printable, mask(f"Error: {error}").split("\n"))))
    except KeyboardInterrupt:  # While a command's libraries load.
        sys.exit(130)


def _run(arguments: list[str]) -> None:
    """Imports only the command that is asked for, since each has slow libraries of its own."""
    import typer

    def show_version(is_asked: bool) -> None:
        if is_asked:
            print(f"admob {VERSION}")
            raise typer.Exit

    def admob(
        version: Annotated[bool, typer.Option("--version", callback=show_version, help="Print the version.")] = False,
    ) -> None:
        """Load Google AdMob into DuckDB or Postgres, build tested marts, and get answers from them."""

    # Typer's own tracebacks can show local variables, and those hold secrets.
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(admob)
    asked_for = next((argument for argument in arguments if not argument.startswith("-")), None)
    for name, summary in COMMANDS.items():
        command = getattr(import_module(f"admob_pipeline.cli.{name}"), name) if name == asked_for else _only_listed
        app.command(name, short_help=summary)(command)
    app(arguments, prog_name="admob")


def _only_listed() -> None:
    """Stands for a command that this process names in its help and never runs."""


if __name__ == "__main__":
    main()
