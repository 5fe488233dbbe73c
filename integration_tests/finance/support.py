"""What the tests of `report`, `close`, `verify` and the MCP server share."""

import csv
import io
import json
from decimal import ROUND_HALF_UP, Decimal

from rich.console import Console

from admob_pipeline.answers.report.display import show
from integration_tests.pipeline.running import admob

ADMOB_NETWORK, UNITY = "5450213213286189855", "4970775877303683148"
STEPS = {"USD": Decimal("0.01"), "EUR": Decimal("0.01"), "JPY": Decimal(1)}


def money(micros, currency_code="USD"):
    return (Decimal(micros) / 10**6).quantize(STEPS[currency_code], ROUND_HALF_UP)


def run_report(sandbox, folder, *options):
    """Runs the command, and adds the `rows` of its CSV to the outcome."""
    (folder / "config.json").write_text(json.dumps(sandbox.config()))
    outcome = admob("report", "--config", folder / "config.json", *options)
    outcome.rows = list(csv.DictReader(io.StringIO(outcome.stdout, newline="")))
    return outcome


def by_key(rows, key, column="estimated_earnings_micros"):
    return {row[key]: int(row[column]) for row in rows}


def on_terminal(answer):
    console = Console(file=io.StringIO(), force_terminal=True, _environ={"TERM": "dumb"})
    show(answer, console)
    return console.file.getvalue()
