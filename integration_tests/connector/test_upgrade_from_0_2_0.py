"""From the state, the bookmark and the tables that release 0.2.0 wrote. It had no remainders."""

import gzip

import pytest

from integration_tests.connector.harness import Result, Table, ago
from integration_tests.connector.release_0_2_0.record import (
    ACCOUNT,
    CONNECTOR_SYNC,
    SETTINGS,
    SHORT_DAYS,
    STREAM,
    shorten,
)

OLD_LINES = gzip.decompress(CONNECTOR_SYNC.read_bytes()).splitlines(keepends=True)


def old_table(lines=None):
    table = Table(STREAM)
    table.load(Result(0, b"".join(OLD_LINES[:lines]).decode()))
    assert table.state[0]["stream"]["stream_state"]["version"] == 2
    return table


@pytest.mark.full
@pytest.mark.parametrize("is_still_short", [True, False])
@pytest.mark.parametrize("schema", ["refreshed", "not refreshed", "refreshed later"])
def test_only_the_days_that_were_stored_short_are_sent_again(connector, serve, schema, is_still_short):
    sandbox, table = serve(ACCOUNT), old_table()
    old_columns, totals = list(table.rows[0]), sandbox.totals(start=ago(60))
    assert sorted(key for key, micros in table.revenue().items() if micros != totals[key]) == [
        (day,) for day in SHORT_DAYS
    ]
    sandbox.edit_rows(shorten if is_still_short else None)
    connector.columns = [*old_columns, "is_remainder"] if schema == "refreshed" else old_columns
    result = table.sync(connector, sandbox.config(**SETTINGS))
    assert (result.code, table.revenue()) == (0, totals)
    assert sorted({row["date"] for row in result.rows(STREAM)}) == list(map(str, SHORT_DAYS))
    assert sum(row["app_id"] is None for row in table.rows) == (2 if is_still_short else 0)
    if schema == "refreshed later":
        connector.columns = [*old_columns, "is_remainder"]
    assert table.sync(connector, sandbox.config(**SETTINGS)).rows(STREAM) == []


def test_a_sync_that_was_killed_in_the_middle_of_a_day_is_finished(connector, serve):
    sandbox, table = serve(ACCOUNT), old_table(lines=100)
    for days in range(40, 60):
        sandbox.restate(ago(days), remove=0.4)
    assert table.sync(connector, sandbox.config(**SETTINGS)).code == 0
    assert table.revenue() == sandbox.totals(start=ago(60))
