"""The dbt project alone, as docs/dbt-package.md tells users to run it, and how `transform` reaches a database."""

import os
import shutil
import subprocess
import sys

import psutil
import pytest

from admob_pipeline.transform import PROJECT
from admob_pipeline.warehouse import Warehouse
from integration_tests.marts.long_history import DAYS, MICROS_A_ROW, ROWS_A_DAY, store_long_history
from integration_tests.marts.raw import (
    DATABASES,
    mart,
    new_warehouse,
    noon,
    placed,
    read,
    store,
    tombstones,
    totals_of,
)
from integration_tests.services import command, transform

EARNINGS = {"a/US/x": 9_007_199_254_740_993}


@pytest.mark.full
@pytest.mark.parametrize("kind", DATABASES)
def test_plain_dbt_build_passes_on_one_stream_in_another_schema(kind, request, tmp_path):
    warehouse = new_warehouse(kind, request)
    # 07:30 UTC on 2 March is still 1 March in the account's zone. The column says nothing of UTC.
    rows = totals_of(placed(read("account", 1, "2025-03-02 07:30:00", EARNINGS)))
    # As a Singer target stores a tombstone when it keeps no metadata.
    rows += [row | {"_ab_cdc_deleted_at": None} for row in tombstones(rows[0], [2])]
    store(warehouse, {"daily_totals": rows}, "airbyte", {"synced_at": "timestamp", "impressions": "decimal(38, 9)"})
    if kind == "duckdb":
        variables = {"ADMOB_DUCKDB_PATH": str(warehouse.path.rename(tmp_path / "admob_marts.duckdb"))}
    else:
        url = warehouse.parameters
        variables = {"PGHOST": url["host"], "PGPORT": url["port"], "PGUSER": url["user"], "PGDATABASE": url["dbname"]}
    zone = {"TZ": "America/Los_Angeles", "PGTZ": "America/Los_Angeles"}
    environment = {name: value for name, value in os.environ.items() if name != "DO_NOT_TRACK" and "DBT_" not in name}
    copy = shutil.copytree(PROJECT, tmp_path / "project")
    assert "send_anonymous_usage_stats: false" in (copy / "dbt_project.yml").read_text()

    build = subprocess.run(
        [command("dbt"), "build", "--vars", "{admob_raw_schema: airbyte}"],
        cwd=copy,
        env=environment | variables | zone | {"ADMOB_DBT_TARGET": kind},
        capture_output=True,
        text=True,
    )

    assert build.returncode == 0, build.stdout
    assert "unit tests" in build.stdout
    assert "WARNING" not in build.stdout
    assert not (copy / ".user.yml").exists()  # dbt writes it to identify a user whom it tracks.
    if kind == "duckdb":
        (tmp_path / "admob_marts.duckdb").rename(warehouse.path)
    [row] = mart(warehouse, "admob__app_report")
    assert (str(row["estimated_earnings"]), row["is_partial_day"]) == ("9007199254.740993", True)
    # Without Google Ads, no earnings pass for profit.
    google_ads = ["google_ads__campaign_report", "google_ads__ad_view", "google_ads__keyword_view", "app_profit_report"]
    for name in ["admob__country_report", *google_ads]:
        assert mart(warehouse, name) == [], name


def test_a_failure_before_any_model_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("ADMOB_DUCKDB_MEMORY", "plenty")
    [failure] = transform(Warehouse.parse(tmp_path / "admob.duckdb")).failures
    assert "Memory" in failure
    assert "Traceback" not in failure


def test_seven_years_of_25_accounts_build_with_default_settings(tmp_path):
    warehouse = Warehouse.parse(tmp_path / "admob.duckdb")
    store_long_history(warehouse, accounts=25)

    assert transform(warehouse).failures == []

    [close] = warehouse.query("select sum(estimated_earnings_micros) as micros from admob_marts.admob__monthly_close")
    assert close["micros"] == 25 * DAYS * ROWS_A_DAY * MICROS_A_ROW


def test_seven_years_build_on_postgres_and_build_again(postgres_url):
    """With the joins that Postgres would choose by itself, the time grows with the square of the days."""
    warehouse = Warehouse.parse(postgres_url)
    store_long_history(warehouse, accounts=2)

    assert transform(warehouse).failures == transform(warehouse).failures == []

    [norms] = warehouse.query("select count(*) as days from admob_marts.admob__norms where level = 'account'")
    assert norms["days"] == 2 * DAYS


def test_a_lack_of_memory_names_the_setting(tmp_path, monkeypatch):
    warehouse = Warehouse.parse(tmp_path / "admob.duckdb")
    store_long_history(warehouse, accounts=5)
    monkeypatch.setenv("ADMOB_DUCKDB_MEMORY", "2MB")

    failures = transform(warehouse).failures

    assert failures
    for failure in failures:
        assert "needs more memory than the 2MB that it may use. Raise ADMOB_DUCKDB_MEMORY" in failure


def test_dbt_gets_no_secret_keeps_its_cache_where_it_is_told_and_ends_when_the_sync_is_killed(tmp_path):
    script = (
        "import sys; from admob_pipeline import transform, warehouse;"
        "transform.transform(warehouse.Warehouse.parse(sys.argv[1]), progress=lambda _: print(flush=True))"
    )
    warehouse = Warehouse.parse(tmp_path / "admob.duckdb")
    store(warehouse, {"mediation_reports": read("account", 1, noon(9), EARNINGS)})
    env = os.environ | {"TMPDIR": tmp_path, "ADMOB_DBT_CACHE": tmp_path / "cache", "ADMOB_REFRESH_TOKEN": "1//secret"}
    with subprocess.Popen([sys.executable, "-c", script, str(warehouse)], stdout=subprocess.PIPE, env=env) as sync:
        sync.stdout.readline()
        [dbt] = [child for child in psutil.Process(sync.pid).children() if "dbt_process" in child.cmdline()[-1]]
        dbt.suspend()
        its_environment = dbt.environ()
        sync.kill()
    dbt.resume()
    # This waits for the file, so it would see every mart if dbt had carried on.
    assert not warehouse.has_table("admob_marts", "admob__monthly_close")
    assert (tmp_path / "cache" / "duckdb" / "partial_parse.msgpack").exists()
    assert "1//secret" not in its_environment.values()
