"""What the docs tell people to copy."""

import json
import re

import yaml

from admob_sandbox import Account
from integration_tests.connector.harness import ago, revenue
from integration_tests.services import ROOT


def example(page, heading, language):
    """The first block of this language under the heading."""
    section = (ROOT / "docs" / page).read_text(encoding="utf-8").partition(f"# {heading}\n")[2]
    return re.search(f"```{language}\n(.*?)```", section, re.DOTALL)[1]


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
