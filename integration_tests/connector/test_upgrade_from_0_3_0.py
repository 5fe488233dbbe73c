"""From the state and the tables that release 0.3.0 wrote. It had no negative remainders, and one more flag."""

import gzip
from datetime import timedelta

import pytest

from integration_tests.connector.harness import Result, Table, ago
from integration_tests.connector.release_0_3_0 import record as old

STREAM = old.STREAM


def old_table(path):
    table = Table(STREAM)
    table.load(Result(0, gzip.decompress(path.read_bytes()).decode()))
    assert table.state[0]["stream"]["stream_state"]["version"] == 3
    return table


@pytest.fixture
def sandbox(serve):
    sandbox = serve(old.ACCOUNT)
    old.upset_detail(sandbox)
    return sandbox


def test_only_the_days_that_were_stored_wrong_are_sent_again(connector, sandbox):
    table, config = old_table(old.CONNECTOR_SYNCS), sandbox.config(**old.SETTINGS)
    sandbox.restate(old.WITHDRAWN_DAY, remove=1)
    wrong_days = [old.WITHDRAWN_DAY, *old.OVER_DAYS]
    totals = sandbox.totals(start=ago(100))
    assert sorted(day for (day,), micros in table.revenue().items() if micros != totals.get((day,))) == wrong_days

    connector.now += timedelta(days=1)  # A short day turns 64, and is read again.
    result = table.sync(connector, config)
    assert (result.errors, result.code, table.revenue()) == ([], 0, sandbox.totals(start=ago(100)))
    assert sorted({row["date"] for row in result.rows(STREAM)}) == list(map(str, [*wrong_days, ago(0), ago(-1)]))
    negative = [row["date"] for row in table.rows if row["is_remainder"] and row["estimated_earnings_micros"] < 0]
    assert sorted(negative) == list(map(str, old.OVER_DAYS))
    assert result.stream_state(STREAM)["version"] == 4


@pytest.mark.full
@pytest.mark.parametrize("currency", ["EUR", "USD"])
def test_a_conversion_that_was_killed_is_finished_or_undone(connector, sandbox, currency):
    table = old_table(old.KILLED_CONVERSION)
    assert {row["currency_code"] for row in table.rows} == {"EUR", "USD"}
    assert table.sync(connector, sandbox.config(**old.SETTINGS, currency_code=currency)).code == 0
    assert {row["currency_code"] for row in table.rows} == {currency}
    assert table.revenue() == pytest.approx(sandbox.totals(start=ago(100), currency_code=currency), abs=4)
