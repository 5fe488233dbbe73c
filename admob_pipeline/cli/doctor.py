"""`admob doctor`"""

import sys
from typing import Annotated

import typer

from admob_pipeline.cli.options import DEFAULT_CONFIG, ConfigOption
from admob_pipeline.common.terminal import say
from admob_pipeline.doctor import findings
from admob_pipeline.doctor.diagnose import diagnose


def doctor(
    config: ConfigOption = DEFAULT_CONFIG,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Check that syncs will work, and that AdMob behaves as we assume. The exit code is 1 if they won't.

    It only reads. Its output has no token, id, name or amount, so you can post it in a bug report.
    """
    if sys.stderr.isatty():
        print("Asking AdMob. This takes about a minute.", file=sys.stderr)
    diagnosis = diagnose(config)
    if as_json:
        print(findings.as_json(diagnosis))
    else:
        say(*findings.as_lines(diagnosis))
    raise typer.Exit(1 if diagnosis.problems else 0)
