"""`admob report`"""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from admob_pipeline.answers.report.asking import ask
from admob_pipeline.answers.report.display import show
from admob_pipeline.answers.report.output import write_csv, writer_for
from admob_pipeline.cli.options import DEFAULT_CONFIG, ConfigOption
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.files import expand_home
from admob_pipeline.common.terminal import printable


def report(
    by: Annotated[
        list[str] | None, typer.Option(metavar="NAMES", help="Such as app,country. Also account, date, week and month.")
    ] = None,
    metrics: Annotated[
        list[str] | None, typer.Option(metavar="NAMES", help="By default, earnings,impressions,clicks,ecpm.")
    ] = None,
    filters: Annotated[
        list[str] | None,
        typer.Option("--filter", metavar="NAME=VALUES", help='Such as country=US,CA or app="Kites". Can be repeated.'),
    ] = None,
    month: Annotated[str | None, typer.Option(metavar="YYYY-MM", help="The period, as a month.")] = None,
    first: Annotated[str | None, typer.Option("--from", metavar="DAY", help="The period's first day.")] = None,
    final: Annotated[str | None, typer.Option("--to", metavar="DAY", help="Its last day. By default, today.")] = None,
    last: Annotated[int | None, typer.Option(metavar="DAYS", help="So many days before today. By default, 30.")] = None,
    compare: Annotated[bool, typer.Option("--compare", help="Set each row beside the period before.")] = False,
    sort: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Such as ecpm or app, or change:asc for the largest losses.")
    ] = None,
    currency: Annotated[str | None, typer.Option(metavar="CODE", help="AdMob converts earnings to it.")] = None,
    report_type: Annotated[
        str, typer.Option("--type", metavar="TYPE", help="mediation (all revenue), network or campaign.")
    ] = "mediation",
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="A .csv, .xlsx, .parquet or .json file.")] = None,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Ask AdMob one question, with no warehouse. Prints a table on a terminal, and CSV in a pipe."""
    path = output and expand_home(output)
    if path and path.resolve() == expand_home(config).resolve():
        raise AdmobError("--output names the config, which holds your login. Choose another file.")
    write = writer_for(path) if path else None
    conditions: dict[str, str] = {}
    for written in filters or ():
        name, _, values = written.partition("=")
        conditions[name] = f"{conditions.get(name, '')},{values}"
    answer = ask(
        config,
        by=",".join(by or ()),
        metrics=",".join(metrics or ()),
        filters=conditions,
        month=month,
        start=first,
        end=final,
        last=last,
        currency=currency,
        report_type=report_type,
        compare=compare,
        sort=sort,
    )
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
