"""An account's requests wait on Google together, and their replies are still read in order."""

import threading
from collections import Counter

import pytest

from admob_sandbox import Account, Fault
from integration_tests.connector.harness import ago, assert_each_row_once, covers, details, is_detail, revenue
from source_admob.reports.memory import MemoryBudget

STREAM = "mediation_reports"


@pytest.fixture
def large(connector, serve):
    """Serves accounts that need a request for each day."""
    connector.row_cap = 30

    def start(accounts=1, rows_per_day=15):
        made = [Account(f"pub-{number}", rows_per_day=rows_per_day, apps=7) for number in range(accounts)]
        return serve(*made, row_cap=connector.row_cap)

    return start


def hold_until_together(sandbox, count, when):
    """The first `count` such requests get no reply until all of them have come."""
    together, arrivals = threading.Barrier(count, timeout=20), iter(range(9999))
    sandbox.latency = lambda request: when(request) and next(arrivals) < count and 0 * together.wait()


def is_after_first_day(request):
    return is_detail(request) and request.start > ago(19)


def is_part(request):
    return is_detail(request) and "dimensionFilters" in request.body["reportSpec"]


@pytest.mark.parametrize(("accounts", "level"), [(1, 8), (1, 3), (3, 4)])
def test_as_many_requests_wait_as_the_manifest_allows_over_all_accounts(connector, large, accounts, level):
    sandbox, connector.workers = large(accounts), level
    hold_until_together(sandbox, level, is_after_first_day)
    result = connector.read(sandbox.config(initial_sync_days=19), STREAM)
    totals = sum(
        (Counter(sandbox.totals(publisher_id=key, start=ago(19))) for key in sandbox.refresh_tokens), Counter()
    )
    assert (result.code, revenue(result.rows()), sandbox.most_in_flight) == (0, totals, level)
    assert len(details(sandbox)) == 20 * accounts


@pytest.mark.full
def test_days_are_sent_in_order_though_later_replies_come_first(connector, large):
    sandbox = large()
    sandbox.latency = lambda request: 0.3 * (is_detail(request) and request.start == ago(8))
    rows = connector.read(sandbox.config(initial_sync_days=9), STREAM).rows()
    assert [row["date"] for row in rows] == sorted(row["date"] for row in rows)
    assert_each_row_once(rows)


def test_the_parts_of_a_split_day_wait_together(connector, large):
    sandbox = large(rows_per_day=70)
    hold_until_together(sandbox, 3, is_part)
    result = connector.read(sandbox.config(initial_sync_days=1), STREAM)
    assert (result.code, revenue(result.rows())) == (0, sandbox.totals(start=ago(1)))
    assert sandbox.most_in_flight >= 3
    assert_each_row_once(result.rows())


def test_large_replies_are_read_one_at_a_time_however_many_wait(connector, large, monkeypatch):
    held, take = [], MemoryBudget.take

    def take_and_note(budget, share):
        take(budget, share)
        held.append(len(budget._shares))

    monkeypatch.setattr(MemoryBudget, "take", take_and_note)
    sandbox = large(accounts=3)
    hold_until_together(sandbox, 3, is_detail)  # So a request that only waits holds no memory.
    assert connector.read(sandbox.config(initial_sync_days=5), STREAM).code == 0
    assert held == [1] * 18


@pytest.mark.full
@pytest.mark.parametrize("fault", [Fault.RATE_LIMIT, Fault.HANG])
def test_after_a_429_or_a_timeout_requests_go_one_at_a_time(connector, large, fault):
    sandbox = large()
    sandbox.inject(fault, when=is_detail)
    sandbox.latency = 0.02
    result = connector.read(sandbox.config(initial_sync_days=9, request_timeout_seconds=1), STREAM)
    assert (result.code, revenue(result.rows()), sandbox.most_in_flight) == (0, sandbox.totals(start=ago(9)), 1)


@pytest.mark.full
def test_the_slow_pace_ends_after_a_while(connector, large, monkeypatch):
    monkeypatch.setattr("source_admob.reports.pace.SLOW_SECONDS", 0)
    sandbox = large()
    sandbox.inject(Fault.RATE_LIMIT, when=is_detail)
    hold_until_together(sandbox, 8, is_after_first_day)
    assert (connector.read(sandbox.config(initial_sync_days=19), STREAM).code, sandbox.most_in_flight) == (0, 8)


@pytest.mark.full
@pytest.mark.parametrize("ages", [[15], [17, 9], range(11, 19)], ids=["one", "two", "all that wait"])
def test_a_request_that_fails_fails_only_its_own_days(connector, large, ages):
    sandbox = large()
    for age in ages:
        sandbox.inject(Fault.CUT_JSON, times=None, when=covers(ago(age)))
    result = connector.read(sandbox.config(initial_sync_days=19, retry_attempts=1), STREAM)
    others = {key: micros for key, micros in sandbox.totals(start=ago(19)).items() if key[0] not in map(ago, ages)}
    assert (result.code, revenue(result.rows())) == (1, others)
    assert_each_row_once(result.rows())


def test_a_large_reply_that_isnt_compressed_waits_in_a_file(connector, large, monkeypatch):
    monkeypatch.setattr("source_admob.client.transport.MOST_WAITING_BYTES", 100)
    sandbox = large()
    sandbox.behaviour.compresses = False
    assert revenue(connector.read(sandbox.config(initial_sync_days=9), STREAM).rows()) == sandbox.totals(start=ago(9))


def test_a_temporary_folder_that_cant_be_written_is_named(connector, large, monkeypatch, tmp_path):
    monkeypatch.setattr("source_admob.client.transport.MOST_WAITING_BYTES", 2000)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    sandbox = large()
    sandbox.behaviour.compresses = False
    assert "Set TMPDIR" in connector.read(sandbox.config(initial_sync_days=0), STREAM).error
