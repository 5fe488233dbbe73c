"""The dbt project alone, as docs/dbt-package.md tells users to run it, on one stream in another schema."""

import json
import os
import shutil
import subprocess
from functools import partial
from types import SimpleNamespace

import pytest
import yaml

from admob_pipeline.transform import PROJECT
from integration_tests.marts.raw import DATABASES, mart, new_warehouse, placed, read, store, tombstones, totals_of
from integration_tests.services import command

pytestmark = pytest.mark.full

COMMENTS = {
    "duckdb": "select table_name, column_name, comment from duckdb_columns() where schema_name = 'admob_marts'",
    "postgres": """
        select table_name, column_name,
            col_description(cast('admob_marts.' || table_name as regclass), ordinal_position) as comment
        from information_schema.columns where table_schema = 'admob_marts'
    """,
}


def store_daily_totals(warehouse):
    # 07:30 UTC on 2 March is still 1 March in the account's zone. The column says nothing of UTC.
    rows = totals_of(placed(read("account", 1, "2025-03-02 07:30:00", {"a/US/x": 9_007_199_254_740_993})))
    # As a Singer target stores a tombstone when it keeps no metadata.
    rows += [row | {"_ab_cdc_deleted_at": None} for row in tombstones(rows[0], [2])]
    store(warehouse, {"daily_totals": rows}, "airbyte", {"synced_at": "timestamp", "clicks": "decimal(38, 9)"})
    warehouse.execute("alter table airbyte.daily_totals drop column impressions")


def copy_with_persist_docs(folder):
    copy = shutil.copytree(PROJECT, folder / "project")
    settings = yaml.safe_load((copy / "dbt_project.yml").read_text())
    settings["models"]["admob"]["+persist_docs"] = {"relation": True, "columns": True}
    (copy / "dbt_project.yml").write_text(yaml.dump(settings))
    return copy


@pytest.fixture(scope="module", params=DATABASES)
def alone(request, tmp_path_factory, dbt_command):
    """On Postgres the whole project is built with `--empty`, and then the app report with its rows."""
    kind, folder = request.param, tmp_path_factory.mktemp("alone")
    warehouse, project = new_warehouse(kind, request), copy_with_persist_docs(folder)
    store_daily_totals(warehouse)
    if kind == "duckdb":
        # The name of a schema, which DuckDB would confuse with it.
        variables = {"ADMOB_DUCKDB_PATH": str(warehouse.path.rename(folder / "admob_marts.duckdb"))}
    else:
        url = warehouse.parameters
        variables = {"PGHOST": url["host"], "PGPORT": url["port"], "PGUSER": url["user"], "PGDATABASE": url["dbname"]}
    variables |= {"TZ": "America/Los_Angeles", "PGTZ": "America/Los_Angeles", "ADMOB_DBT_TARGET": kind}
    inherited = {name: value for name, value in os.environ.items() if name != "DO_NOT_TRACK" and "DBT_" not in name}
    assert "send_anonymous_usage_stats: false" in (project / "dbt_project.yml").read_text()

    build, environment = ["build", "--vars", "{admob_raw_schema: airbyte}"], inherited | variables

    if kind == "duckdb":
        whole = subprocess.run([command("dbt"), *build], cwd=project, env=environment, capture_output=True, text=True)
        (folder / "admob_marts.duckdb").rename(warehouse.path)
    else:
        run = partial(dbt_command, *build, folder=project, environment=environment)
        whole = run("--empty", "--exclude", "tag:exhaustive")
        filled = run("--select", "+admob__app_report", "--resource-type", "model")
        assert filled.returncode == 0, filled.stdout
    return SimpleNamespace(warehouse=warehouse, project=project, whole=whole)


def test_the_build_passes_with_its_unit_tests_even_if_empty_and_tracks_nobody(alone):
    assert alone.whole.returncode == 0, alone.whole.stdout
    assert "unit tests" in alone.whole.stdout
    assert "WARNING" not in alone.whole.stdout
    assert not (alone.project / ".user.yml").exists()  # dbt writes it to identify a user whom it tracks.


def test_money_is_exact_and_a_column_that_the_table_lacks_is_null(alone):
    [row] = mart(alone.warehouse, "admob__app_report")
    assert (str(row["estimated_earnings"]), row["is_partial_day"]) == ("9007199254.740993", True)
    assert (row["impressions"], row["ecpm"], row["clicks"]) == (None, None, 10)


@pytest.mark.parametrize("alone", ["duckdb"], indirect=True)
def test_marts_of_absent_streams_are_empty_so_that_no_earnings_pass_for_profit(alone):
    google_ads = ["google_ads__campaign_report", "google_ads__ad_view", "google_ads__keyword_view", "app_profit_report"]
    for name in ["admob__country_report", *google_ads]:
        assert mart(alone.warehouse, name) == [], name


def test_persist_docs_gives_every_column_of_the_marts_a_comment(alone):
    columns = alone.warehouse.query(COMMENTS[alone.warehouse.kind])
    assert {"table_name": "admob__ad_unit_report", "column_name": "ad_unit_id", "comment": "The ad unit."} in columns
    assert [column for column in columns if not column["comment"]] == []


def test_a_model_s_sources_in_dbt_docs_are_the_streams_that_it_reads(alone):
    nodes = json.loads((alone.project / "target" / "manifest.json").read_text())["nodes"]
    sources = {
        node["name"]: {stream for source, stream in node["sources"] if source == "admob_streams"}
        for node in nodes.values()
        if node["resource_type"] == "model"
    }
    reports = {"daily_totals", "mediation_reports", "network_reports", "network_ad_type_reports", "campaign_reports"}
    assert {name: streams for name, streams in sources.items() if streams} == {
        "stg_admob__apps": {"apps"},
        "stg_admob__receipts": {"report_days"},
        "stg_admob__reads": reports,
        "stg_admob__days": reports,
        "stg_admob__daily_totals": {"daily_totals"},
        "stg_admob__mediation_reports": {"mediation_reports"},
        "int_admob__placement_days": {"mediation_reports"},
        "admob__detail": {"mediation_reports"},
        "admob__rejected_rows": reports,
        "admob__app_approvals": {"apps"},
        "admob__ad_unit_activity": {"ad_units"},
        "admob__mediation_lines": {"mediation_groups"},
    }
