"""`admob report`"""

import io
import sys
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from admob_pipeline.answers.report.asking import ask
from admob_pipeline.answers.report.display import show
from admob_pipeline.answers.report.options import Option, given, takes_options
from admob_pipeline.answers.report.output import write_csv, writer_for
from admob_pipeline.cli.options import DEFAULT_CONFIG, ConfigOption
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.files import expand_home
from admob_pipeline.common.terminal import printable


def _as_option(option: Option) -> Any:
    if option.kind in (list, dict):
        return Annotated[
            list[str] | None,
            typer.Option(f"--{option.name}", metavar=option.metavar, help=f"{option.help} Can be repeated."),
        ]
    return Annotated[option.kind | None, typer.Option(f"--{option.name}", metavar=option.metavar, help=option.help)]


@takes_options(_as_option)
def report(
    *,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="A .csv, .xlsx, .parquet or .json file.")] = None,
    config: ConfigOption = DEFAULT_CONFIG,
    **options: Any,
) -> None:
    """Ask AdMob one question, with no warehouse. Prints a table on a terminal, and CSV in a pipe."""
    path = output and expand_home(output)
    if path and path.resolve() == expand_home(config).resolve():
        raise AdmobError("--output names the config, which holds your login. Choose another file.")
    write = writer_for(path) if path else None
    filters = defaultdict(list)
    for written in options["filters"] or ():
        name, _, values = written.partition("=")
        filters[name].append(values)
    answer = ask(config, given(options | {"filters": filters}))
    notes = [f"Warning: {warning}" for warning in answer.warnings]
    if answer.compared_with and (write or not sys.stdout.isatty()):
        notes.append(f"Compared with {answer.compared_with}")
    if write:
        write(answer)
        notes.append(f"Wrote {len(answer.rows):,} rows to {path}")
    elif sys.stdout.isatty():
        show(answer, Console())
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        write_csv(answer, sys.stdout)
    if not answer.rows:
        notes.append("AdMob has no rows for this question.")
    for note in notes:
        print(printable(note), file=sys.stderr)
