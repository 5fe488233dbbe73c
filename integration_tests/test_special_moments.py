"""A sync at the moments when calendars disagree, for one account in Los Angeles and one in Tokyo."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest

from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account, Sandbox
from fixed_clock import SPECIAL_MOMENTS, at
from integration_tests.connector.harness import Connector, revenue
from integration_tests.pipeline.running import admob, sync

LOS_ANGELES, TOKYO = "pub-1000000000000001", "pub-2000000000000002"
TODAY = {
    "new_year": {LOS_ANGELES: date(2027, 12, 31), TOKYO: date(2028, 1, 1)},
    "leap_day": {LOS_ANGELES: date(2028, 2, 29), TOKYO: date(2028, 3, 1)},
    "clocks_go_forward": {LOS_ANGELES: date(2027, 3, 14), TOKYO: date(2027, 3, 15)},
    "clocks_go_back": {LOS_ANGELES: date(2027, 11, 7), TOKYO: date(2027, 11, 8)},
}
HISTORY_DAYS = 8


@pytest.fixture
def sandbox(moment):
    accounts = [
        Account(LOS_ANGELES, "America/Los_Angeles", rows_per_day=10, apps=2, history_days=HISTORY_DAYS),
        Account(TOKYO, "Asia/Tokyo", "JPY", rows_per_day=10, apps=2, history_days=HISTORY_DAYS),
    ]
    with at(SPECIAL_MOMENTS[moment]), Sandbox(accounts) as sandbox:
        yield sandbox


def days_until(today):
    return [today - timedelta(back) for back in range(HISTORY_DAYS, -1, -1)]


@pytest.mark.parametrize("moment", TODAY)
def test_the_connector_reads_each_account_up_to_its_own_today(moment, sandbox, tmp_path):
    result = Connector(tmp_path).read(sandbox.config(initial_sync_days=HISTORY_DAYS), "daily_totals")

    assert result.cursors() == {account: str(today) for account, today in TODAY[moment].items()}
    for account, today in TODAY[moment].items():
        sent = revenue(row for row in result.rows("daily_totals") if row["publisher_id"] == account)
        assert sorted(day for (day,) in sent) == days_until(today)
        assert sent == sandbox.totals(publisher_id=account)


@pytest.mark.usefixtures("connector_here")
@pytest.mark.parametrize(
    ("moment", "kind"),
    [
        ("new_year", "duckdb"),
        pytest.param("leap_day", "duckdb", marks=pytest.mark.full),
        pytest.param("clocks_go_forward", "duckdb", marks=pytest.mark.full),
        pytest.param("clocks_go_back", "postgres", marks=pytest.mark.full),
    ],
)
def test_the_marts_finish_each_accounts_own_yesterday_and_the_status_is_healthy(
    moment, kind, sandbox, request, tmp_path
):
    destination = tmp_path / "admob.duckdb" if kind == "duckdb" else request.getfixturevalue("postgres_url")

    done = sync(sandbox.config(initial_sync_days=HISTORY_DAYS), destination)

    assert done.returncode == 0, done.stdout + done.stderr
    rows = Warehouse.parse(destination).query("select * from admob_marts.admob__days where is_revenue_source")
    for account, today in TODAY[moment].items():
        days = {row["date_day"]: row for row in rows if row["publisher_id"] == account}
        assert sorted(days) == days_until(today)
        assert [day for day, row in days.items() if row["is_partial_day"]] == [today]
        assert max(day for day, row in days.items() if row["is_finished"]) == today - timedelta(1)
        micros = {(day,): row["estimated_earnings_micros"] for day, row in days.items()}
        assert micros == sandbox.totals(publisher_id=account)
        assert SPECIAL_MOMENTS[moment] < days[today]["checked_at"] < datetime.now(UTC)
    status = admob("status", "--json", "--destination", destination)
    assert (status.returncode, json.loads(status.stdout)["alerts"]) == (0, [])
