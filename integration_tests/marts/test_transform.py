"""How `admob sync` runs dbt: its memory, its environment and its end."""

import os
import subprocess
import sys

import psutil
import pytest

from admob_pipeline.warehouse import Warehouse
from integration_tests.marts.long_history import DAYS, MICROS_A_ROW, ROWS_A_DAY, store_long_history
from integration_tests.marts.raw import EARNINGS, noon, read, store
from integration_tests.services import transform


def test_a_failure_before_any_model_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("ADMOB_DUCKDB_MEMORY", "plenty")
    [failure] = transform(Warehouse.parse(tmp_path / "admob.duckdb")).failures
    assert "Memory" in failure
    assert "Traceback" not in failure


@pytest.mark.full
def test_seven_years_of_25_accounts_build_with_default_settings(tmp_path):
    warehouse = Warehouse.parse(tmp_path / "admob.duckdb")
    store_long_history(warehouse, accounts=25)

    assert transform(warehouse).failures == []

    [close] = warehouse.query("select sum(estimated_earnings_micros) as micros from admob_marts.admob__monthly_close")
    assert close["micros"] == 25 * DAYS * ROWS_A_DAY * MICROS_A_ROW


@pytest.mark.full
def test_a_lack_of_memory_names_the_setting(tmp_path, monkeypatch):
    warehouse = Warehouse.parse(tmp_path / "admob.duckdb")
    store_long_history(warehouse, accounts=5)
    monkeypatch.setenv("ADMOB_DUCKDB_MEMORY", "2MB")

    failures = transform(warehouse).failures

    assert failures
    for failure in failures:
        assert "needs more memory than the 2MB that it may use. Raise ADMOB_DUCKDB_MEMORY" in failure


@pytest.mark.full
def test_dbt_gets_no_secret_keeps_its_cache_where_it_is_told_and_ends_when_the_sync_is_killed(tmp_path):
    script = (
        "import sys; from admob_pipeline.transform import Dbt; from admob_pipeline.warehouse import Warehouse\n"
        "with Dbt(Warehouse.parse(sys.argv[1])) as dbt: dbt.build(progress=lambda _: print(flush=True))"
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
