"""What the docs tell people to copy."""

import json
import os
import re
import subprocess
from datetime import timedelta
from pathlib import Path

import duckdb
import pytest
import yaml

from admob_sandbox import Account, Sandbox
from integration_tests.connector.harness import ago, revenue
from integration_tests.services import ROOT, command, tool


def example(page, heading, language, number=0):
    """A block of this language under the heading."""
    section = (ROOT / "docs" / page).read_text(encoding="utf-8").partition(f"# {heading}\n")[2]
    return re.findall(f"```{language}\n(.*?)```", section, re.DOTALL)[number]


@pytest.mark.full
def test_the_custom_report(connector, sandbox):
    report = json.loads(example("admob.md", "Custom reports", "json"))
    rows = connector.read(sandbox.config(custom_reports=[report], initial_sync_days=2), report["name"]).rows()
    assert revenue(rows, by=[])[()] == sandbox.totals(by=["COUNTRY"], start=ago(2))["US",]


def test_a_new_built_in_report_is_a_few_lines_of_yaml(connector, sandbox):
    added = yaml.safe_load(example("architecture.md", "Add a report", "yaml"))
    connector.edit_manifest = lambda manifest: manifest["streams"].extend(added)
    rows = connector.read(sandbox.config(initial_sync_days=2), "format_reports").rows()
    assert revenue(rows, by=["format"]) == sandbox.totals(by=["FORMAT"], start=ago(2))


def test_a_new_stream_asks_each_account_and_counts_in_the_summary(connector, serve):
    sandbox = serve(Account("pub-1", rows_per_day=5), Account("pub-2", rows_per_day=5))
    added = yaml.safe_load(example("architecture.md", "Add another stream", "yaml"))

    def edit(manifest):
        manifest["streams"][3:] = added  # Discovering the others would take most of this test.
        manifest["check"]["stream_names"] = ["apps"]

    connector.edit_manifest = edit
    (catalog,) = connector.discover(sandbox.config()).of("catalog")
    assert catalog["streams"][-1]["source_defined_primary_key"] == [["adUnitId"]]

    result = connector.read(sandbox.config(max_records_per_page=10), "rewards", "ad_units")
    rewarded = [row for row in result.rows("ad_units") if row["ad_format"].startswith("REWARDED")]
    assert {row["publisher_id"] for row in rewarded} == {"pub-1", "pub-2"}
    assert sorted(row["adUnitId"] for row in result.rows("rewards")) == sorted(row["ad_unit_id"] for row in rewarded)
    assert (result.code, result.summary["streams"]["rewards"]["rows"]) == (0, len(rewarded))


@pytest.mark.external
def test_pyairbyte_reads_everything_again_without_keeping_rows_that_have_gone(tmp_path):
    first, again = (example("admob.md", "Run it with PyAirbyte", "python", number) for number in (0, 1))
    path = os.pathsep.join([str(Path(command("source-admob")).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "HOME": str(tmp_path), "AIRBYTE_LOGGING_ROOT": str(tmp_path)}

    def run(script):
        """Each day's micros in the cache, and when its oldest row was sent."""
        arguments = [tool("pyairbyte", "python"), "-P", "-c", script]
        done = subprocess.run(arguments, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        with duckdb.connect(tmp_path / "pyairbyte.duckdb", read_only=True) as cache:
            sums = "select date, sum(estimated_earnings_micros), min(synced_at)::text from mediation_reports group by 1"
            days = cache.execute(sums).fetchall()
        return {(day,): micros for day, micros, _ in days}, {sent_at for _, _, sent_at in days}

    with Sandbox([Account(rows_per_day=20, history_days=10)]) as sandbox:
        start = sandbox.today() - timedelta(5)
        (tmp_path / "secrets").mkdir()
        (tmp_path / "secrets" / "config.json").write_text(json.dumps(sandbox.config(start_date=str(start))))
        micros, first_sync = run(first)
        assert micros == sandbox.totals(start=start)
        sandbox.restate(start, remove=0.5)
        micros, second_sync = run(first.removesuffix("sync()\n") + again)
        assert (micros, first_sync & second_sync) == (sandbox.totals(start=start), set())
