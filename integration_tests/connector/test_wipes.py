"""Airbyte's refreshes and its Clear, which wipe the state."""

import pytest

from admob_sandbox import Account
from integration_tests.connector.harness import Table, ago, revenue

STREAM = "daily_totals"
FIRST_SYNC = {"generation_id": 0, "minimum_generation_id": 0}
REFRESH_THAT_REMOVES = {"generation_id": 2, "minimum_generation_id": 2}
CLEAR_OR_REFRESH_THAT_KEEPS = {"generation_id": 2, "minimum_generation_id": 0}
PYAIRBYTE = {"generation_id": 1, "minimum_generation_id": 1, "destination_sync_mode": "overwrite"}


@pytest.mark.parametrize("entry", [REFRESH_THAT_REMOVES, CLEAR_OR_REFRESH_THAT_KEEPS])
def test_without_a_start_date_a_wiped_report_fails_before_it_sends_anything(connector, sandbox, entry):
    connector.catalog_entry = entry
    result = connector.read(sandbox.config(), STREAM, "apps")
    assert (result.code, result.statuses) == (1, {STREAM: "INCOMPLETE", "apps": "COMPLETE"})
    assert (result.errors[0]["failure_type"], "Set start_date" in result.error) == ("config_error", True)
    assert all(cause in result.error for cause in ("refresh", "Clear", "from Full refresh to Incremental"))
    assert (result.rows(STREAM), result.summary["failures"][0]["code"]) == ([], "needs_start_date")
    assert connector.read(sandbox.config(), STREAM, state=result.state).code == 1  # No state lets the next try pass.


@pytest.mark.full
@pytest.mark.parametrize("entry", [REFRESH_THAT_REMOVES, CLEAR_OR_REFRESH_THAT_KEEPS])
def test_with_a_start_date_all_history_comes_back_and_nothing_warns(connector, sandbox, entry):
    table, connector.catalog_entry = Table(STREAM), entry
    result = table.sync(connector, sandbox.config(start_date=str(ago(110))))
    assert (result.code, result.warnings, table.revenue()) == (0, [], sandbox.totals(start=ago(110)))
    has_tombstones = any(row["_ab_cdc_deleted_at"] for row in result.rows(STREAM))
    assert has_tombstones == (entry is CLEAR_OR_REFRESH_THAT_KEEPS)  # A kept table may have release 0.1.0's ids.
    assert table.sync(connector, sandbox.config()).code == 0  # The state has the first day again.


@pytest.mark.full
@pytest.mark.parametrize(
    ("entry", "sync_mode"),
    [(FIRST_SYNC, "incremental"), (PYAIRBYTE, "incremental"), (REFRESH_THAT_REMOVES, "full_refresh")],
)
def test_other_syncs_without_state_need_no_start_date(connector, sandbox, entry, sync_mode):
    connector.catalog_entry = entry
    result = connector.read(sandbox.config(), STREAM, sync_mode=sync_mode)
    assert (result.code, revenue(result.rows())) == (0, sandbox.totals(start=ago(90)))
    assert f"has no state, and start_date isn't set, so it is read from {ago(90)}" in result.text


@pytest.mark.full
def test_after_a_clear_lagging_detail_gets_its_remainders(connector, sandbox):
    table, connector.catalog_entry = Table(STREAM), CLEAR_OR_REFRESH_THAT_KEEPS
    sandbox.lag_detail(3)
    assert table.sync(connector, sandbox.config(start_date=str(ago(9)))).code == 0
    assert table.revenue() == sandbox.totals(start=ago(9))


@pytest.mark.full
def test_a_refresh_that_keeps_records_doubles_no_day_that_has_expired(connector, sandbox):
    table, config = Table(STREAM), sandbox.config(start_date=str(ago(100)))
    table.sync(connector, config)
    sandbox.expire_history(ago(95), keep_totals=True)
    table.state, connector.catalog_entry = [], CLEAR_OR_REFRESH_THAT_KEEPS
    for result in (table.sync(connector, config), table.sync(connector, config)):
        assert (result.code, table.revenue()) == (0, sandbox.totals(start=ago(100)))
        assert f"{ago(100)} to {ago(96)}: AdMob has totals but no longer any rows" in result.warnings[0]
    emptied, connector.catalog_entry = Table(STREAM), REFRESH_THAT_REMOVES  # As the warning advises after a Clear.
    assert (emptied.sync(connector, config).code, emptied.revenue()) == (0, sandbox.totals(start=ago(100)))


@pytest.mark.parametrize("kill_after", [None, 6])
def test_a_refresh_that_keeps_records_leaves_no_remainder_whose_rows_have_come(connector, sandbox, kill_after):
    table, config = Table(STREAM), sandbox.config(start_date=str(ago(9)))
    sandbox.shorten_detail(0.2, days=[ago(9), ago(5)])
    table.sync(connector, config)
    sandbox.shorten_detail(0)
    table.state, connector.catalog_entry = [], CLEAR_OR_REFRESH_THAT_KEEPS
    if kill_after:  # Just after the STATE that opens the first day, which then shrinks by more than a tenth.
        assert table.sync(connector, config, kill_after=kill_after).of("state")
        sandbox.hide_app(sandbox.apps()[0].app_id)
        table.sync(connector, config | {"end_date": str(ago(9))})
        assert table.revenue()[ago(9),] == sandbox.totals()[ago(9),]
        sandbox.show_app(sandbox.apps()[0].app_id)
    assert (table.sync(connector, config).code, table.revenue()) == (0, sandbox.totals(start=ago(9)))
    assert table.sync(connector, config).rows(STREAM) == []


@pytest.mark.full
def test_a_day_may_lose_a_tenth_of_its_rows_just_at_a_wipe(connector, serve):
    sandbox, table = serve(Account(rows_per_day=200)), Table("mediation_reports")
    config = sandbox.config(start_date=str(ago(5)), end_date=str(ago(5)))
    before = len(table.sync(connector, config).rows("mediation_reports"))
    sandbox.restate(ago(5), remove=0.05)
    table.state, connector.catalog_entry = [], CLEAR_OR_REFRESH_THAT_KEEPS
    assert (table.sync(connector, config).code, table.revenue()) == (0, sandbox.totals(start=ago(5), end=ago(5)))
    assert len(table.rows) < before - 1


@pytest.mark.full
def test_a_kill_after_a_wipe_doesnt_make_empty_days_look_withdrawn(connector, serve):
    sandbox, table = serve(Account(rows_per_day=3, history_days=2)), Table(STREAM)
    config, connector.catalog_entry = sandbox.config(start_date=str(ago(20))), CLEAR_OR_REFRESH_THAT_KEEPS
    assert table.sync(connector, config, kill_after=8).of("state")
    result = table.sync(connector, config)
    assert (result.code, result.warnings, table.revenue()) == (0, [], sandbox.totals())


def test_the_advice_for_a_state_that_is_too_large_works(connector, serve, monkeypatch):
    sandbox, table = serve(Account("pub-1", rows_per_day=3), Account("pub-2", rows_per_day=3)), Table(STREAM)
    config, connector.catalog_entry = sandbox.config(start_date=str(ago(29))), FIRST_SYNC
    table.sync(connector, config)
    monkeypatch.setattr("source_admob.runner.checkpoints.MAX_STATE_BYTES", 2200)
    config["publisher_ids"] = ["pub-1"]
    error = table.sync(connector, config).error
    assert "with publisher_ids. A state keeps the accounts that are left out" in error
    assert "set start_date to the first day that you want, and then clear the stream" in error
    cleared, connector.catalog_entry = Table(STREAM), CLEAR_OR_REFRESH_THAT_KEEPS
    assert (cleared.sync(connector, config).code, cleared.revenue()) == (0, sandbox.totals(start=ago(29)))


def test_a_day_that_looked_expired_at_the_wipe_still_gets_its_tombstone(connector, serve):
    sandbox, table = serve(Account(rows_per_day=1, apps=1)), Table(STREAM)
    config = sandbox.config(start_date=str(ago(70)), end_date=str(ago(69)))
    table.sync(connector, config)
    sandbox.restate(ago(70), remove=1)
    table.state, connector.catalog_entry = [], CLEAR_OR_REFRESH_THAT_KEEPS
    table.sync(connector, config)
    assert (ago(70),) in table.revenue()
    assert table.sync(connector, config | {"start_date": str(ago(71))}).code == 0
    assert table.revenue() == sandbox.totals(start=ago(71), end=ago(69))
