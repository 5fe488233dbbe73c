"""Bookmarks and tables that earlier releases wrote, after a sync that finished or was killed."""

import gzip
import json

import pytest

from admob_sandbox import Sandbox
from integration_tests.connector.fixtures import connector  # noqa: F401
from integration_tests.connector.harness import NOW, ago
from integration_tests.connector.release_0_2_0 import record as release_0_2_0
from integration_tests.connector.release_0_3_0 import record as release_0_3_0
from integration_tests.singer.release_0_1_0.record import ACCOUNT, DAYS, MESSAGES
from integration_tests.singer.support import Output, by_day, catalog, last_state, load, query, target_url, upserted

pytestmark = pytest.mark.usefixtures("connector")  # For its clock, by which the recorded days are recent.

STREAM = "mediation_reports"
CATALOG = catalog(STREAM, "report_days")
OLD_LINES = MESSAGES.read_bytes().splitlines(keepends=True)
OLD = Output(MESSAGES.read_bytes()).messages
KILLED = 13  # Six rows past the old sync's first bookmark, in the middle of a day.


@pytest.fixture
def sandbox():
    with Sandbox([ACCOUNT], clock=lambda: NOW) as sandbox:
        yield sandbox


@pytest.fixture
def sync(tap, sandbox):
    return lambda state, catalog=CATALOG: tap(config=sandbox.config(**DAYS), catalog=catalog, state=state)


@pytest.fixture
def totals(sandbox):
    days = {(ACCOUNT.publisher_id, str(day)): micros for (day,), micros in sandbox.totals().items()}
    return {key: micros for key, micros in days.items() if DAYS["start_date"] <= key[1] <= DAYS["end_date"]}


@pytest.mark.parametrize("old", [OLD, OLD[:KILLED]], ids=["finished", "killed"])
def test_no_total_changes_when_the_upgrading_sync_is_killed(sync, totals, old):
    assert by_day(upserted(OLD, STREAM)) == totals
    upgrade = sync(last_state(old)).messages
    assert by_day(upserted(old + upgrade, STREAM)) == totals

    for count in (5, len(upgrade) // 2, len(upgrade) - 3):
        loaded = old + upgrade[:count]
        loaded += sync(last_state(loaded)).messages
        assert by_day(upserted(loaded, STREAM)) == totals, count
    assert sync(last_state(upgrade)).rows(STREAM) == []


def test_full_table_upgrades_an_old_bookmark_too(sync, totals):
    upgrade = sync(last_state(OLD), catalog(STREAM, **{"replication-method": "FULL_TABLE"}))

    assert by_day(upserted(OLD + upgrade.messages, STREAM)) == totals


@pytest.mark.external
@pytest.mark.parametrize(("old_lines", "upgrade_lines"), [(None, None), (KILLED, None), (None, 10)])
def test_a_table_in_postgres_upgrades(sync, totals, tmp_path, postgres_url, old_lines, upgrade_lines):
    def into_postgres(lines):
        printed = load("target-postgres", tmp_path, {"sqlalchemy_url": target_url(postgres_url)}, b"".join(lines))
        return json.loads(printed.splitlines()[-1])

    state = into_postgres(OLD_LINES[:old_lines])
    if upgrade_lines:
        state = into_postgres(sync(state).stdout.splitlines(keepends=True)[:upgrade_lines])
        assert by_day(query(postgres_url, f"select * from melty.{STREAM}")) != totals
    into_postgres([sync(state).stdout])

    assert by_day(query(postgres_url, f"select * from melty.{STREAM}")) == totals
    query(postgres_url, f"delete from melty.{STREAM} where _sdc_deleted_at is not null returning id")
    rows = query(postgres_url, f"select * from melty.{STREAM}")
    assert by_day(rows) == totals
    assert {row["dimension_key"] for row in rows} == {row["id"] for row in upserted(OLD, STREAM)}


def test_a_bookmark_of_release_0_2_0_sends_only_the_days_that_were_stored_short(tap):
    old = Output(gzip.decompress(release_0_2_0.TAP_SYNC.read_bytes())).messages
    with Sandbox([release_0_2_0.ACCOUNT], clock=lambda: NOW) as sandbox:
        sandbox.edit_rows(release_0_2_0.shorten)
        upgrade = tap(config=sandbox.config(**release_0_2_0.SETTINGS), catalog=CATALOG, state=last_state(old))
        expected = sandbox.totals(start=ago(60))

    assert [row["date"] for row in upgrade.rows(STREAM) if row["is_remainder"]] == list(
        map(str, release_0_2_0.SHORT_DAYS)
    )
    assert len({row["date"] for row in upgrade.rows(STREAM)}) == 2
    loaded = by_day(upserted(old + upgrade.messages, STREAM))
    assert {day: micros for (_, day), micros in loaded.items()} == {
        str(day): micros for (day,), micros in expected.items()
    }


def test_a_bookmark_of_release_0_3_0_sends_only_the_days_that_were_stored_over_their_totals(tap):
    old = Output(gzip.decompress(release_0_3_0.TAP_SYNC.read_bytes())).messages
    with Sandbox([release_0_3_0.ACCOUNT], clock=lambda: NOW) as sandbox:
        release_0_3_0.upset_detail(sandbox)
        upgrade = tap(config=sandbox.config(**release_0_3_0.SETTINGS), catalog=CATALOG, state=last_state(old))
        expected = {str(day): micros for (day,), micros in sandbox.totals(start=ago(100)).items()}

    assert sorted({row["date"] for row in upgrade.rows(STREAM)}) == list(map(str, release_0_3_0.OVER_DAYS))
    assert {day: micros for (_, day), micros in by_day(upserted(old + upgrade.messages, STREAM)).items()} == expected
