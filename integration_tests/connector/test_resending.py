"""Sending everything again keeps the ledger's places and its guards. Only a refresh may change a definition."""

import re

import pytest

from admob_sandbox import Account
from integration_tests.connector.harness import Table, ago, revenue

CUSTOM = {"name": "mine", "report_type": "mediation", "dimensions": ["COUNTRY"], "metrics": ["ESTIMATED_EARNINGS"]}
WAYS = ["setting", pytest.param("resend", marks=pytest.mark.full), "refresh"]


def again(table, connector, config, way, **options):
    if way != "setting":
        table.flag(way)
    return table.sync(connector, config | {"enable_incremental_sync": way != "setting"}, **options)


@pytest.mark.parametrize("way", WAYS)
def test_everything_is_sent_with_tombstones(connector, sandbox, way):
    table, config = Table("mine"), sandbox.config(custom_reports=[CUSTOM])
    table.sync(connector, config)
    sandbox.restate(ago(50), remove=0.8)
    result = again(table, connector, config, way)
    assert revenue(result.rows("mine")) == table.revenue() == sandbox.totals(start=ago(90))
    assert table.sync(connector, config).rows("mine") == []


@pytest.mark.parametrize("way", WAYS)
def test_only_a_refresh_may_change_the_definition(connector, sandbox, way):
    table, config = Table("mine"), sandbox.config(custom_reports=[CUSTOM], initial_sync_days=10)
    table.sync(connector, config)
    changed = config | {"custom_reports": [CUSTOM | {"dimensions": []}]}
    before, result = table.rows, again(table, connector, changed, way)
    if way == "refresh":
        assert table.rows == connector.read(changed, "mine").rows() != before
    else:
        assert (result.code, table.rows) == (1, before)
        assert re.search("would mix. Give the changed report a new name.*set start_date.*Clear.*lost", result.error)


def test_a_refresh_that_is_cut_off_is_finished_by_the_next_sync(connector, sandbox):
    table, config = Table("mine"), sandbox.config(custom_reports=[CUSTOM])
    table.sync(connector, config)
    changed = config | {"custom_reports": [CUSTOM | {"dimensions": ["APP"]}]}
    again(table, connector, changed, "refresh", kill_after=100)
    assert {"app_id" in row for row in table.rows} == {True, False}
    assert table.sync(connector, config).code == 1
    assert table.sync(connector, changed).code == 0
    assert table.revenue(["app_id"]) == sandbox.totals(by=["APP"], start=ago(90))


def test_a_new_definition_leaves_no_row_of_the_old_one(connector, sandbox):
    table, config = Table("mine"), sandbox.config(custom_reports=[CUSTOM], start_date=str(ago(100)))
    table.sync(connector, config)
    nowhere = CUSTOM | {"filters": [{"dimension": "COUNTRY", "values": ["AQ"]}]}
    result = again(table, connector, config | {"custom_reports": [nowhere], "end_date": str(ago(9))}, "refresh")
    assert (result.code, table.rows) == (0, [])
    assert "No row matches the filters" in result.warnings[-1]


@pytest.mark.parametrize("way", WAYS)
def test_an_account_that_lost_its_login_is_not_forgotten(connector, serve, way):
    sandbox, table = serve(Account("pub-1", rows_per_day=5), Account("pub-2", rows_per_day=5)), Table("daily_totals")
    table.sync(connector, sandbox.config(initial_sync_days=3))
    result = again(table, connector, sandbox.config(initial_sync_days=3, additional_credentials=[]), way)
    assert "of pub-2: No login can read it" in result.error
    assert {row["publisher_id"] for row in result.rows("daily_totals")} == {"pub-1"}
