"""`admob status`, on small warehouses whose runs the real audit trail recorded."""

import re
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path
from unittest.mock import Mock

import duckdb

from admob_pipeline import AdmobError
from admob_pipeline.answers.alerts import Alert
from admob_pipeline.common.errors import Failure, SyncFailedError
from admob_pipeline.monitor import check_health
from admob_pipeline.monitor.runs import recorded_run
from admob_pipeline.warehouse import Warehouse
from fixed_clock import at
from integration_tests.monitoring.history import (
    BUSY,
    DORMANT,
    RUNS,
    alerts,
    fail,
    let_pass,
    succeed,
    summary,
)
from integration_tests.monitoring.support import codes, status_json
from integration_tests.pipeline.running import admob
from source_admob.config import hide_credentials

# Holds the warehouse as a sync does, until it is killed.
ENDLESS_SYNC = """
import sys
from admob_pipeline.monitor.runs import recorded_run
from admob_pipeline.warehouse import Warehouse
warehouse = Warehouse.parse(sys.argv[1])
with warehouse.lock() as locked, recorded_run(locked), locked.connect():
    print("running", flush=True)
    sys.stdin.read()
"""


@contextmanager
def endless_sync(destination):
    arguments = [sys.executable, "-c", ENDLESS_SYNC, destination]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"running\n"
            yield
        finally:
            process.kill()


def test_a_healthy_warehouse_shows_each_account_and_exits_with_zero(warehouse, destination):
    health = status_json(destination)

    assert codes(health) == []
    assert [(row["publisher_id"], row["stream"], row["last_day"], row["state"]) for row in health["freshness"]] == [
        (BUSY, "daily_totals", "2026-03-04", "fresh"),
        (DORMANT, "daily_totals", "2026-03-04", "fresh"),
    ]
    assert [(run["status"], run["summary"]) for run in health["runs"]] == [("succeeded", summary())]
    assert health["reconciliation"] == {"settled_days": 1, "mismatches": [], "accepted_days": 0}


def test_two_failures_in_a_row_alert_until_a_sync_succeeds(warehouse, destination):
    fail(warehouse, AdmobError("First."))
    assert alerts(warehouse) == []

    hide_credentials({"additional_credentials": [{"refresh_token": "1//token"}]})
    fail(warehouse, ValueError("100% of 1//token was refused\0"))
    health = status_json(destination)

    assert codes(health) == ["consecutive_failures"]
    assert [run["error"] for run in health["runs"]] == [r"ValueError: 100% of **** was refused\x00", "First.", None]
    succeed(warehouse)
    assert alerts(warehouse) == []


def test_over_two_percent_of_requests_failing_alerts(warehouse, destination):
    succeed(warehouse, failed_requests=2)
    assert alerts(warehouse) == []

    succeed(warehouse, failed_requests=3)

    assert codes(status_json(destination)) == ["request_errors"]


def test_one_failed_request_alerts_only_if_it_keeps_happening(warehouse):
    warehouse.execute(f"delete from {RUNS}")
    succeed(warehouse, failed_requests=1, requests=20)
    assert alerts(warehouse) == []

    succeed(warehouse, failed_requests=1, requests=20)
    [alert] = check_health(warehouse).alerts
    assert alert.message.startswith("2 of 40 requests (5.0%) failed in the last 2 reads")
    assert "dead login" in alert.message

    succeed(warehouse, requests=20)
    assert alerts(warehouse) == []
    succeed(warehouse)
    succeed(warehouse, failed_requests=1, requests=20)
    assert alerts(warehouse) == []


def test_a_sync_that_took_over_two_hours_alerts(warehouse, destination):
    warehouse.execute(f"update {RUNS} set duration_seconds = 7200")
    assert alerts(warehouse) == []

    warehouse.execute(f"update {RUNS} set duration_seconds = 7201")

    assert codes(status_json(destination)) == ["slow_sync"]


def test_a_revenue_mismatch_alerts_and_is_shown_to_the_micro(warehouse, destination):
    warehouse.execute(
        "insert into admob_marts.admob__reconciliation values"
        " ('2026-03-02', 'pub-1', 'USD', 12345678901.000001, 12345678901.000101, -100, true, true, false)"
    )

    done = admob("status", env={"ADMOB_DESTINATION": destination})

    assert done.returncode == 1
    assert "revenue_mismatch" in done.stdout
    assert "2026-03-02 pub-1 12345678901.000001 12345678901.000101 USD" in " ".join(done.stdout.split())
    assert "postgres-test-password" not in done.stdout


def test_an_accepted_difference_is_shown_and_raises_no_alert(warehouse, destination):
    assert "accepted" not in admob("status", "--destination", destination).stdout.split("Reconciliation")[1]
    warehouse.execute(
        "insert into admob_marts.admob__reconciliation values"
        " ('2026-03-02', 'pub-1', 'USD', 8, 3, 5000000, true, false, true)"
    )

    health = status_json(destination)

    assert codes(health) == []
    assert health["reconciliation"] == {"settled_days": 2, "mismatches": [], "accepted_days": 1}
    assert "On 1, AdMob disagrees with itself by an accepted" in admob("status", "--destination", destination).stdout


def test_a_live_sync_shows_as_running_without_hiding_alerts_and_counts_as_failed_once_killed(warehouse, destination):
    fail(warehouse, AdmobError("First."))
    let_pass(warehouse, 7)

    with endless_sync(destination):
        during = status_json(destination)
    after = status_json(destination)

    assert [run["status"] for run in during["runs"]] == ["running", "failed", "succeeded"]
    assert codes(during) == ["stale_data"]
    assert [run["status"] for run in after["runs"]] == ["failed", "failed", "succeeded"]
    assert codes(after) == ["stale_data", "consecutive_failures"]
    succeed(warehouse)
    killed = warehouse.query(f"select status, error from {RUNS} where finished_at is null")
    assert killed == [{"status": "failed", "error": after["runs"][0]["error"]}]


def test_a_monitor_that_may_not_open_the_lock_still_sees_a_live_sync(tmp_path, monkeypatch):
    def open_all_but_the_lock(path, *arguments, open_path=Path.open, **options):
        if path.suffix == ".lock":
            raise PermissionError
        return open_path(path, *arguments, **options)

    with endless_sync(destination := str(tmp_path / "admob.duckdb")):
        monkeypatch.setattr(Path, "open", open_all_but_the_lock)
        assert [run["status"] for run in status_json(destination)["runs"]] == ["running"]


def test_a_fault_in_judging_the_stored_figures_does_not_stop_the_sync_that_would_replace_them(tmp_path, monkeypatch):
    monkeypatch.setattr("admob_pipeline.monitor.runs.read_facts", Mock(side_effect=ZeroDivisionError))
    warehouse = Warehouse.parse(tmp_path / "admob.duckdb")
    succeed(warehouse)
    assert warehouse.query(f"select status from {RUNS}") == [{"status": "succeeded"}]


def test_ctrl_c_while_the_libraries_load_ends_the_command_quietly(monkeypatch):
    monkeypatch.setattr("admob_pipeline.__main__.import_module", Mock(side_effect=KeyboardInterrupt))
    done = admob("status")
    assert (done.returncode, done.stderr) == (130, "")


def test_a_sync_still_going_after_two_hours_alerts(warehouse):
    with warehouse.lock() as locked, recorded_run(locked):
        assert alerts(warehouse) == []
        with at(datetime.now(UTC) + timedelta(hours=3)):
            [alert] = check_health(warehouse).alerts

    assert (alert.code, alert.message) == ("slow_sync", "A sync has been running for 3.0 hours; the limit is 2.")


def test_names_and_errors_print_as_text(warehouse, destination):
    name = '[bold red]Tom\'s "Quest"[/] [/x] :smile: \\ <b>'
    warehouse.execute(
        "insert into admob_marts.admob__anomalies values ('2027-06-03', 'pub-1', 'a', %s, 'USD', 'revenue', 1.5, 1200)",
        f"{name}\x1b[2J\n\u202e",
    )
    fail(warehouse, AdmobError(f"{name}\x1b]0;title\x07"))

    done = admob("status", "--destination", destination)

    assert done.returncode == 0
    assert f"{name}\\x1b[2J\\n\\u202e 1.50 USD 1,200.00 USD" in " ".join(done.stdout.split())
    assert f"{name}\\x1b]0;title\\x07" in done.stdout
    assert "\x1b" not in done.stdout


def test_a_missing_file_alerts_and_is_not_created(tmp_path):
    assert codes(status_json(str(tmp_path / "admob.duckdb"))) == ["warehouse_unavailable"]
    assert list(tmp_path.iterdir()) == []


def test_a_warehouse_that_has_never_synced_alerts_and_is_left_empty(destination):
    warehouse = Warehouse.parse(destination)
    warehouse.execute("select 1")

    assert codes(status_json(destination)) == ["never_synced"]
    assert not warehouse.has_table("admob_raw", "admob_sync_runs")


def test_status_shares_the_file_with_another_reader(tmp_path):
    path = str(tmp_path / "admob.duckdb")
    fail(Warehouse.parse(path), AdmobError("First."))

    with duckdb.connect(path, read_only=True):
        assert [run["error"] for run in status_json(path)["runs"]] == ["First."]


def test_a_slow_decline_is_listed_and_leaves_the_warehouse_healthy(warehouse, destination, monkeypatch):
    findings = [Alert("slow_decline", "Game has slid.", "slow_decline/pub-1/game", is_urgent=False)]
    monkeypatch.setattr("admob_pipeline.monitor.reading.MAIN_MARTS", ())
    monkeypatch.setattr("admob_pipeline.monitor.reading.revenue_alerts", lambda *_: findings)

    health, done = status_json(destination), admob("status", "--destination", destination)

    assert (codes(health), health["healthy"], done.returncode) == (["slow_decline"], True, 0)
    assert done.stdout.splitlines()[1] == "  slow_decline: Game has slid."
    findings.append(Alert("ad_source_drop", "A network stopped paying.", "ad_source_drop/pub-1/1"))
    assert not status_json(destination)["healthy"]


def test_status_and_each_run_name_the_version_and_a_run_that_recorded_none_still_shows(warehouse, destination):
    warehouse.execute(f"alter table {RUNS} drop column version")
    assert [run["version"] for run in status_json(destination)["runs"]] == [None]

    succeed(warehouse)

    health, installed = status_json(destination), version("airbyte-source-admob")
    assert (health["version"], [run["version"] for run in health["runs"]]) == (installed, [installed, None])


def store_days(warehouse, *days):
    """Each is a stream, an account, a date, a currency, unattributed micros, and whether it is settled."""
    warehouse.execute(
        """
        create table admob_marts.admob__days (
            stream_name text, publisher_id text, date_day date, currency_code text, unattributed_micros bigint,
            is_settled boolean, estimated_earnings_micros bigint default 4000000000, checked_at timestamptz
        )
        """
    )
    columns = "stream_name, publisher_id, date_day, currency_code, unattributed_micros, is_settled, checked_at"
    insert = f"insert into admob_marts.admob__days ({columns}) values (%s, %s, %s, %s, %s, %s, now())"
    for day in days:
        warehouse.execute(insert, *day)


def test_a_recent_settled_day_that_is_over_half_unattributed_alerts(warehouse, destination):
    half = 2_000_000_000
    store_days(
        warehouse,
        ("mediation_reports", "pub-1", "2027-06-14", "USD", 2 * half, False),
        ("network_reports", "pub-1", "2027-06-10", "USD", 2 * half, True),
        ("mediation_reports", "pub-1", "2027-06-09", "USD", half, True),
        ("mediation_reports", "pub-1", "2027-06-08", "USD", -half // 2, True),
        ("mediation_reports", "pub-1", "2027-05-10", "USD", 2 * half, True),
        ("mediation_reports", "pub-1", "2027-05-11", "USD", half + 1, True),
        ("mediation_reports", "pub-2", "2027-06-01", "USD", half + 1, True),
        ("daily_totals", "pub-2", "2027-06-01", "USD", half + 1, True),
    )

    [alert] = status_json(destination)["alerts"]

    assert (alert["code"], alert["key"]) == ("revenue_mismatch", "revenue_mismatch/pub-2/2027-06-01")
    assert "on 2 settled day(s) of the last 35, most recently 2027-06-01 in daily_totals of pub-2" in alert["message"]


def test_only_recent_anomalies_are_shown(warehouse, destination):
    anomaly = "insert into admob_marts.admob__anomalies values (%s, 'pub-1', 'a', 'Game', 'USD', 'revenue', 1, 9)"
    warehouse.execute(anomaly, "2026-06-12")
    assert "Anomalies in the last 35 days: none." in admob("status", "--destination", destination).stdout

    warehouse.execute(anomaly, "2027-06-12")

    assert [each["date_day"] for each in status_json(destination)["anomalies"]] == ["2027-06-12"]


def test_unattributed_earnings_are_given_for_each_stream_and_currency_with_their_sign(warehouse, destination):
    store_days(
        warehouse,
        ("mediation_reports", "pub-1", "2026-03-01", "USD", 0, True),
        ("mediation_reports", "pub-1", "2026-03-02", "USD", 1_001_000_001, True),
        ("mediation_reports", "pub-1", "2026-03-03", "USD", -500_000, True),
        ("mediation_reports", "pub-2", "2026-03-02", "USD", 2_000_000, True),
        ("mediation_reports", "pub-3", "2026-03-02", "JPY", 300_000_000, True),
        ("network_reports", "pub-1", "2026-03-02", "USD", -70_000, True),
    )

    health, text = status_json(destination), admob("status", "--destination", destination).stdout

    assert health["unattributed"][0] == {
        "stream": "mediation_reports",
        "publisher_id": "pub-1",
        "currency_code": "USD",
        "unattributed_micros": 1_000_500_001,
        "days": 2,
        "first_day": "2026-03-02",
        "last_day": "2026-03-03",
    }
    assert re.findall(r"Unattributed in (.*?), on", text) == [
        "mediation_reports: 300 JPY",
        "mediation_reports: 1,002.500001 USD",
        "network_reports: -0.07 USD",
    ]
    assert codes(health) == []


def test_marts_that_a_failed_build_left_out_are_called_missing(warehouse, destination):
    fail(warehouse, SyncFailedError([Failure("dbt ran out of memory.", step="marts")]))

    done = admob("status", "--destination", destination)

    assert done.returncode == 1
    assert "marts_missing: The marts are missing, since their build failed: admob__days, admob__detail" in done.stdout
    assert "dbt ran out of memory." in done.stdout
    assert "unavailable" not in done.stdout


def test_a_warehouse_that_is_only_loaded_is_healthy_and_says_that_it_has_no_marts(warehouse, destination):
    warehouse.execute("drop schema admob_marts cascade")

    done = admob("status", "--destination", destination)

    assert done.returncode == 0
    assert "The marts are missing" in done.stdout
