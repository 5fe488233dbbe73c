"""From the state and tables that release 0.1.0 wrote, whose ids were hashes of the dimensions."""

import gzip
import json
from datetime import timedelta
from pathlib import Path

import duckdb
import pytest

from admob_sandbox import Fault
from integration_tests.connector.harness import Result, Table, ago, covers, revenue
from integration_tests.connector.release_0_1_0.record import ACCOUNTS, SETTINGS, oddities

STREAM = "daily_totals"
BY = ["publisher_id", "date"]
OLD_LINES = gzip.decompress((Path(__file__).parent / "release_0_1_0" / "sync.jsonl.gz").read_bytes()).splitlines(True)
# The view that release 0.1.0's docs told people to make.
OLD_VIEW = """
select date, sum(estimated_earnings_micros) from (
    select *,
        max(case when day_row_count is not null then synced_at end)
            over (partition by publisher_id, date) as complete_at,
        row_number() over (partition by id order by synced_at desc) as recency
    from read_json(?, sample_size = -1) where validation_error::text is null or validation_error::text not like 'DATE%'
) where recency = 1 and (complete_at is null or synced_at >= complete_at) and publisher_id = 'pub-1' group by date
"""


@pytest.fixture
def sandbox(serve):
    sandbox = serve(*ACCOUNTS)
    sandbox.edit_rows(oddities)
    return sandbox


def old_table(stream=STREAM, lines=None, deletes=True):
    table = Table(stream, deletes)
    table.load(Result(0, b"".join(OLD_LINES[:lines]).decode()))
    return table


def facts(sandbox):
    return {
        (publisher_id, day): micros
        for publisher_id in sandbox.refresh_tokens
        for (day,), micros in sandbox.totals(publisher_id=publisher_id, start=ago(100)).items()
    }


@pytest.mark.full
@pytest.mark.parametrize("old_lines", [None, 30, 300], ids=["whole", "killed in pub-1", "killed in pub-2"])
@pytest.mark.parametrize(("kill_after", "deletes"), [(None, True), (12, True), (500, False)])
def test_no_total_changes_and_nothing_doubles(connector, sandbox, deletes, old_lines, kill_after):
    table, config = old_table(lines=old_lines, deletes=deletes), sandbox.config(**SETTINGS)
    assert table.state[0]["stream"]["stream_state"]["version"] == 1
    assert old_lines or table.revenue(BY) == facts(sandbox)
    if kill_after:
        assert table.sync(connector, config, kill_after=kill_after).code == -9
    assert table.sync(connector, config).code == 0
    assert table.revenue(BY) == facts(sandbox)
    assert table.sync(connector, config).rows(STREAM) == []


@pytest.mark.full
def test_repeated_rows_and_rows_without_a_date_lose_their_old_ids_too(connector, sandbox):
    table = old_table("campaign_reports")
    dated = [row for row in table.rows if row["date"]]
    assert len(dated) == len(table.rows) - 2
    assert table.sync(connector, sandbox.config(**SETTINGS)).code == 0
    assert len(table.rows) == len(dated) + 2
    assert table.revenue([], column="estimated_cost_micros") == revenue(dated, [], "estimated_cost_micros")


@pytest.mark.full
def test_days_that_admob_no_longer_has_keep_their_old_rows(connector, sandbox):
    table = old_table()
    sandbox.expire_history(ago(95), "pub-1", keep_totals=True)
    result = table.sync(connector, sandbox.config(**SETTINGS))
    assert (result.code, table.revenue(BY)) == (0, facts(sandbox))
    assert result.receipts(STREAM)["pub-1", ago(96)]["status"] == "expired"


@pytest.mark.full
def test_a_day_before_the_start_loses_its_old_ids_when_the_start_moves_back(connector, sandbox):
    table = old_table()
    for start in (ago(10), ago(100)):
        assert table.sync(connector, sandbox.config(start_date=str(start))).code == 0
        assert table.revenue(BY) == facts(sandbox)


@pytest.mark.full
def test_a_young_day_that_came_short_loses_the_rest_of_its_old_ids_later(connector, sandbox):
    table, config = old_table(), sandbox.config(start_date=str(ago(1)), end_date=str(ago(1)))
    sandbox.inject(Fault.VALID_SHORT, times=None, when=covers(ago(1)))
    assert table.sync(connector, config).receipts(STREAM)["pub-1", ago(1)]["status"] == "differs"
    sandbox.clear_faults()
    table.sync(connector, config)
    assert table.revenue(BY) == facts(sandbox)


def test_airbytes_refresh_that_keeps_records_is_an_upgrade(connector, sandbox):
    table = old_table()
    table.state, connector.catalog_entry = [], {"generation_id": 2, "minimum_generation_id": 0}
    result = table.sync(connector, sandbox.config(**SETTINGS))
    assert (result.code, table.revenue(BY)) == (0, facts(sandbox))


@pytest.mark.full
def test_a_remainder_never_stands_in_for_rows_that_are_stored_under_old_ids(connector, sandbox):
    table, config = old_table(), sandbox.config(**SETTINGS)
    sandbox.lag_detail(3, "pub-1")
    result = table.sync(connector, config)
    assert (result.code, table.revenue(BY)) == (1, facts(sandbox))  # The source can't know that they add up.
    assert f"pub-1, {ago(2)} to {ago(0)}: AdMob has totals but no rows" in result.error
    sandbox.lag_detail(0, "pub-1")
    assert (table.sync(connector, config).code, table.revenue(BY)) == (0, facts(sandbox))


@pytest.mark.full
def test_a_new_currency_at_the_upgrade_is_refused_for_old_rows_that_admob_no_longer_has(connector, sandbox):
    table = old_table()
    sandbox.expire_history(ago(95), "pub-1")
    result = table.sync(connector, sandbox.config(**SETTINGS, currency_code="EUR"))
    assert f"pub-1, {ago(100)} to {ago(96)}: The currency has changed from USD to EUR" in result.error
    currencies = {(row["publisher_id"], row["currency_code"]) for row in table.rows}
    assert currencies == {("pub-1", "USD"), ("pub-2", "EUR")}


@pytest.mark.full
def test_a_day_that_was_empty_at_the_upgrade_blocks_no_currency_once_it_is_old(connector, sandbox):
    table, config = old_table(), sandbox.config(**SETTINGS)
    sandbox.restate(ago(88), "pub-1", remove=1)
    table.by_id = {key: row for key, row in table.by_id.items() if row["date"] != str(ago(88))}
    assert table.sync(connector, config).code == 0
    connector.now += timedelta(days=5)
    assert table.sync(connector, config | {"enable_incremental_sync": False}).code == 0
    assert table.sync(connector, config | {"currency_code": "EUR"}).code == 0
    assert {row["currency_code"] for row in table.rows} == {"EUR"}


@pytest.mark.full
@pytest.mark.parametrize("mode", ["append", "deduped"])
def test_the_old_view_of_current_rows_still_gives_the_right_totals(connector, sandbox, tmp_path, mode):
    table, config = old_table(), sandbox.config(**SETTINGS)
    log = table.rows + table.sync(connector, config).rows(STREAM)
    sandbox.restate(ago(2), scale=1.5, remove=0.6)
    sandbox.restate(ago(40), remove=1)
    log += table.sync(connector, config).rows(STREAM)
    (tmp_path / "rows.json").write_text(json.dumps(log if mode == "append" else table.rows))
    found = duckdb.connect().execute(OLD_VIEW, [str(tmp_path / "rows.json")]).fetchall()
    assert {(day,): micros for day, micros in found if micros} == sandbox.totals(start=ago(100))
