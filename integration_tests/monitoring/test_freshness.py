"""Which old data raises an alert, and what clears it."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from admob_pipeline import AdmobError, ConfigError
from admob_pipeline.common.errors import Failure, SyncFailedError
from admob_pipeline.monitor import check_health
from admob_pipeline.monitor.facts import RECENT_RUNS, Options
from integration_tests.monitoring.history import (
    BUSY,
    DORMANT,
    RUNS,
    alerts,
    fail,
    let_pass,
    succeed,
    sync_apps,
    sync_totals,
)
from integration_tests.monitoring.support import codes, status_json

pytestmark = pytest.mark.usefixtures("duckdb_kept_open")


def test_data_may_be_as_old_as_the_schedule_plus_two_hours(warehouse, destination):
    succeed(warehouse, hours=24)
    let_pass(warehouse, 25.5)
    assert alerts(warehouse) == []

    let_pass(warehouse, 1)
    health = status_json(destination)

    assert codes(health) == ["stale_data"]
    assert {row["state"] for row in health["freshness"]} == {"stale"}


def test_old_rows_alert_unless_their_account_is_no_longer_synced(warehouse):
    last_week = datetime.now(UTC) - timedelta(days=7)
    warehouse.execute(
        "insert into admob_raw.report_days values ('daily_totals', 'pub-sold', '2026-01-01', %s)", last_week
    )
    assert alerts(warehouse) == []
    assert check_health(warehouse).freshness[-1].state == "not_synced"

    warehouse.execute("update admob_raw.report_days set checked_at = %s where publisher_id = %s", last_week, BUSY)

    [alert] = check_health(warehouse).alerts
    assert alert.message.endswith(f": daily_totals of {BUSY}.")


@pytest.mark.parametrize("read", [{"streams": ["apps", "daily_totals"]}, {}], ids=["summary", "no summary"])
def test_a_narrow_sync_clears_no_alert_of_the_streams_that_it_left_out(warehouse, read):
    let_pass(warehouse, 5 * 24)
    for _ in range(2):
        fail(warehouse, AdmobError("No reports."), **read)
    for _ in range(RECENT_RUNS):
        sync_apps(warehouse)

    health = check_health(warehouse)

    assert [(alert.code, re.split(": |\n", alert.message)[-1]) for alert in health.alerts] == [
        ("stale_data", f"daily_totals of {BUSY}, {DORMANT}."),
        ("consecutive_failures", "No reports."),
    ]
    assert len(health.runs) == RECENT_RUNS
    sync_totals(warehouse)
    assert alerts(warehouse) == []


def test_with_only_narrow_syncs_a_stream_is_watched_until_its_table_is_gone(warehouse):
    let_pass(warehouse, 400 * 24)
    warehouse.execute(f"delete from {RUNS}")
    sync_apps(warehouse)
    assert alerts(warehouse) == ["stale_data"]

    warehouse.execute("drop table admob_raw.daily_totals")

    assert alerts(warehouse) == []


def test_a_stream_is_watched_until_a_sync_without_the_streams_option_leaves_it_out(warehouse):
    sync_apps(warehouse)
    let_pass(warehouse, 7)
    sync_totals(warehouse)
    assert alerts(warehouse) == []
    assert check_health(warehouse).freshness[0].state == "not_synced"

    fail(warehouse, AdmobError("No apps."), streams=["apps"])

    assert alerts(warehouse) == ["stale_data"]


def test_a_retired_stream_keeps_no_failure_alive(warehouse):
    sync_apps(warehouse)
    sync_totals(warehouse)
    fail(warehouse, ConfigError("The config is broken."))
    assert alerts(warehouse) == ["sync_failed"]

    succeed(warehouse, options=Options(("daily_totals",)))

    assert alerts(warehouse) == []


def test_marts_alert_when_they_are_too_old_and_newer_data_is_loaded(warehouse, destination):
    warehouse.execute("create table admob_marts.admob__days as select now() - interval '5 hours' as checked_at")
    assert alerts(warehouse) == []

    warehouse.execute("update admob_marts.admob__days set checked_at = now() - interval '7 hours'")
    [alert] = status_json(destination)["alerts"]
    assert alert["code"] == "stale_data"
    assert alert["message"].startswith("The marts hold data read 7.0 hours ago")

    warehouse.execute("update admob_raw.report_days set checked_at = (table admob_marts.admob__days)")
    assert not any("marts" in alert.message for alert in check_health(warehouse).alerts)


def test_google_ads_is_watched_like_a_stream_and_its_failure_holds_until_it_is_mended(warehouse):
    warehouse.execute(
        "create schema google_ads_raw; create table google_ads_raw.campaign as"
        " select date '2026-02-20' as segments_date, now() - interval '9 days' as _airbyte_extracted_at"
    )
    assert check_health(warehouse).google_ads.state == "not_synced"
    failure = Failure("No token.", streams=("campaign",), step="Google Ads")
    fail(warehouse, SyncFailedError([failure]), Options(google_ads=True))
    sync_apps(warehouse)

    health = check_health(warehouse)

    assert (health.failures, str(health.google_ads.last_day)) == ([failure], "2026-02-20")
    assert [alert.message.split(": ")[-1] for alert in health.alerts] == ["google_ads."]
    succeed(warehouse, options=Options(google_ads=True))
    health = check_health(warehouse)
    assert (health.failures, health.alerts, health.google_ads.state) == ([], [], "fresh")
