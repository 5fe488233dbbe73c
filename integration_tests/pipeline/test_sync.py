"""`admob sync` from the sandbox to the marts, through the troubles that a warehouse meets in its life."""

import shutil
import subprocess
from collections import Counter
from datetime import timedelta

import pytest

from admob_sandbox import Account, Fault
from integration_tests.pipeline.running import ago, on_both_databases, still_sandbox
from integration_tests.services import postgres_program

pytestmark = pytest.mark.usefixtures("connector_here")

APPS = "admob__app_report"
MARTS = {
    "admob__app_report": {"APP": "app_id"},
    "admob__ad_unit_report": {"AD_UNIT": "ad_unit_id"},
    "admob__country_report": {"APP": "app_id", "COUNTRY": "country"},
    "admob__ad_source_report": {"APP": "app_id", "MEDIATION_GROUP": "mediation_group_id", "AD_SOURCE": "ad_source_id"},
}


@pytest.fixture
def sandbox():
    with still_sandbox(Account(rows_per_day=20, history_days=60)) as sandbox:
        yield sandbox


def sandbox_marts(sandbox, start):
    return {mart: sandbox.totals(by=("DATE", *grain), start=start) for mart, grain in MARTS.items()}


def assert_marts(user, expected):
    for mart, grain in MARTS.items():
        assert user.micros(f"admob_marts.{mart}", "date_day", *grain.values()) == expected[mart], mart
    months = Counter()
    for (day, app), micros in expected["admob__app_report"].items():
        months[day.replace(day=1), app] += micros
    assert user.micros("admob_marts.admob__monthly_close", "date_month", "app_id") == dict(months)


def is_detail(request):
    return request.start and len(request.body["reportSpec"]["dimensions"]) > 1


def first_day_asked(sandbox):
    """For mediation_reports, which alone asks for ad sources."""
    reports = [request for request in sandbox.requests if request.kind == "mediation"]
    return min(request.start for request in reports if "AD_SOURCE" in request.body["reportSpec"]["dimensions"])


@pytest.mark.full
def test_marts_equal_the_sandbox_after_restatements_a_failing_window_and_the_deletion_of_old_detail(user, sandbox):
    start = ago(sandbox, 20)
    user.save(sandbox.config(start_date=str(start), retry_attempts=0, lookback_days=5))
    user.sync()
    assert_marts(user, sandbox_marts(sandbox, start))

    sandbox.restate(ago(sandbox, 9), scale=1.2, remove=0.3)
    sandbox.restate(ago(sandbox, 6), remove=1.0)
    user.sync("--no-transform")
    sandbox.restate(start, scale=2)
    expected, unreadable = sandbox_marts(sandbox, start), ago(sandbox, 3)
    assert ago(sandbox, 6) not in {key[0] for key in expected["admob__app_report"]}
    sandbox.restate(unreadable, scale=3, remove=0.5)
    sandbox.inject(Fault.CUT_JSON, times=None, when=lambda r: is_detail(r) and r.start <= unreadable <= r.end)
    assert "daily_totals, mediation_reports, network_reports of pub-" in user.sync(exit_code=1)
    assert_marts(user, expected)
    sandbox.clear_faults()

    kept_from = ago(sandbox, 10)
    for table in ("mediation_reports", "network_reports"):
        user.warehouse.execute(f"delete from admob_raw.{table} where date < %s", kept_from)
    sandbox.restate(ago(sandbox, 15), scale=1.5)
    user.sync()
    assert_marts(user, sandbox_marts(sandbox, kept_from) | {APPS: sandbox_marts(sandbox, start)[APPS]})
    assert [run["status"] for run in user.status()["runs"]] == ["succeeded", "failed", "succeeded", "succeeded"]
    assert list(user.home.iterdir()) == list(user.temporary.iterdir()) == []


@on_both_databases
def test_a_restored_backup_carries_on_from_its_own_state(user, sandbox, request):
    start, backed_up_to = ago(sandbox, 40), ago(sandbox, 20)
    config = sandbox.config(start_date=str(start), lookback_days=2)
    user.save(config | {"end_date": str(backed_up_to)})
    user.load("mediation_reports")
    if user.warehouse.kind == "duckdb":
        restored = shutil.copy(user.warehouse.path, user.folder / "my backup's copy (1).v2.db")
    else:
        dump, restored = user.folder / "backup", request.getfixturevalue("new_postgres_database")()
        subprocess.run([postgres_program("pg_dump"), "-Fc", "-f", dump, user.destination], check=True)
        subprocess.run([postgres_program("pg_restore"), "--exit-on-error", "-d", restored, dump], check=True)
    user.save(config)
    user.load("mediation_reports")

    user.destination = str(restored)
    sandbox.requests.clear()
    user.load("mediation_reports")
    assert first_day_asked(sandbox) == backed_up_to - timedelta(2)
    assert user.micros("admob_raw.mediation_reports", "date") == sandbox.totals(start=start)


@pytest.mark.usefixtures("duckdb_kept_open")
@pytest.mark.full
def test_a_refresh_recovers_from_a_new_currency_and_a_new_definition_over_all_stored_history(user, sandbox):
    start = ago(sandbox, 50)
    report = {"name": "by_place", "report_type": "mediation", "dimensions": ["APP"], "metrics": ["ESTIMATED_EARNINGS"]}
    user.save(sandbox.config(start_date=str(start), custom_reports=[report]))
    user.load("daily_totals,by_place")

    changed = [report | {"dimensions": ["COUNTRY"]}]
    user.save(sandbox.config(initial_sync_days="5", currency_code="EUR", custom_reports=changed))
    assert "admob sync --refresh" in user.load("daily_totals,by_place", exit_code=1)
    user.load("daily_totals,by_place", "--refresh")
    user.load("daily_totals,by_place")
    for table, dimension, column in ("daily_totals", "APP", "app_id"), ("by_place", "COUNTRY", "country"):
        expected = sandbox.totals(by=("DATE", dimension), start=start, currency_code="EUR")
        assert user.micros(f"admob_raw.{table}", "date", column) == expected
        assert list(user.micros(f"admob_raw.{table}", "currency_code")) == [("EUR",)]

    nowhere = [report | {"filters": [{"dimension": "COUNTRY", "values": ["AQ"]}]}]
    user.save(sandbox.config(custom_reports=nowhere))
    user.load("by_place", "--refresh")
    assert user.micros("admob_raw.by_place", "date") == {}


@pytest.mark.full
def test_streams_that_were_read_on_either_side_of_a_restatement_fail_no_build(user, sandbox):
    def is_for_daily_totals(request):
        return request.kind == "mediation" and set(request.body["reportSpec"]["dimensions"]) == {"DATE", "APP"}

    user.save(sandbox.config(initial_sync_days=40))
    sandbox.before(is_for_daily_totals, lambda: sandbox.restate(ago(sandbox, 6), scale=1.005))
    user.sync()
    for days in range(10, 40):
        sandbox.restate(ago(sandbox, days), scale=0.97)

    user.sync("--streams", "daily_totals")

    assert user.micros(f"admob_marts.{APPS}", "date_day") == sandbox.totals(start=ago(sandbox, 40))
    assert "revenue_mismatch" not in [alert["code"] for alert in user.status()["alerts"]]
