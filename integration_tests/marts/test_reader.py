"""Every command opens the marts in one way, and reads what they say of apps and months."""

from datetime import date
from types import SimpleNamespace

import pytest

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.periods import Period
from admob_pipeline.marts import find_app, open_marts, read_apps, read_months
from admob_pipeline.warehouse import Warehouse
from integration_tests.pipeline.running import admob
from integration_tests.pipeline.test_upgrade import restore

each_command = pytest.mark.parametrize(
    "command", ["close 2025-03", "dashboard", "digest", "explain", "verify export.csv", "waterfall"]
)


@pytest.fixture
def warehouse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "export.csv").write_text("Date,Estimated earnings (USD)\n2025-03-01,7.00\n")
    return Warehouse.parse(tmp_path / "admob.duckdb")


def refusal(command, warehouse):
    done = admob(*command.split(), "--destination", warehouse)
    assert done.returncode
    return " ".join(done.stderr.split())


@each_command
def test_a_command_says_that_a_sync_is_writing(warehouse, command):
    warehouse.execute("create schema admob_marts")
    with warehouse.lock():
        assert "A sync is writing to" in refusal(command, warehouse)


@each_command
def test_a_command_says_that_the_marts_are_missing(warehouse, command):
    warehouse.execute("create schema admob_marts")
    assert "The marts are missing (admob__days" in refusal(command, warehouse)


@each_command
@pytest.mark.parametrize("release", ["0.1.0", "0.3.0"])
def test_a_command_says_that_an_earlier_release_built_the_marts(warehouse, command, release):
    restore(SimpleNamespace(warehouse=warehouse), release, "finished")
    assert "An earlier release built these marts. Run `admob sync`" in refusal(command, warehouse)


def test_an_app_has_the_label_of_the_marts_and_a_namesake_without_rows_is_in_nobody_s_way(built):
    with open_marts(built.warehouse) as session:
        apps = read_apps(session).values()
    assert find_app("solo", apps).label == "Solo (iOS)"
    assert find_app("Solo (Android)", apps).app_id == "8"
    with pytest.raises(AdmobError, match=r'Say which: "Twin \(iOS, pub-2, 6\)" or "Twin \(iOS, pub-2, 7\)"'):
        find_app("Twin", apps)


def test_months_are_those_that_the_period_touches(built):
    with open_marts(built.warehouse) as session:
        months = read_months(session, Period(date(2025, 2, 28), date(2025, 3, 1)), ["full month"])
    assert [(month.date_month.month, month.not_final_reason) for month in months] == [(2, "days_missing"), (3, None)]
