"""State: which days a later sync reads."""

from datetime import UTC, date, datetime, timedelta

import pytest

from admob_sandbox import Account, Fault
from integration_tests.connector.harness import TODAY, Table, ago, covers, details, revenue

STREAM = "daily_totals"
FIRST = "pub-1000000000000001"
CUSTOM = {
    "name": "mine",
    "report_type": "network",
    "dimensions": ["APP", "COUNTRY"],
    "metrics": ["CLICKS", "IMPRESSIONS"],
}


def state_of(stream_state, stream=STREAM):
    return [{"type": "STREAM", "stream": {"stream_descriptor": {"name": stream}, "stream_state": stream_state}}]


def days_asked(sandbox, publisher_id=FIRST):
    """The first and last day asked for in detail since the last call."""
    requests = [request for request in details(sandbox) if request.publisher_id == publisher_id]
    sandbox.requests[:] = [request for request in sandbox.requests if request not in requests]
    return min(request.start for request in requests), max(request.end for request in requests)


def loaded(stream, *results):
    table = Table(stream)
    for result in results:
        table.load(result)
    return table.revenue()


def test_a_second_sync_picks_up_a_day_restated_33_days_ago(connector, sandbox):
    first = connector.read(sandbox.config(), "mediation_reports")
    before = sandbox.totals(start=ago(90))
    sandbox.restate(ago(33), scale=1.2, remove=0.3)
    sandbox.requests.clear()
    connector.now += timedelta(seconds=1)
    second = connector.read(sandbox.config(), "mediation_reports", state=first.state)
    assert days_asked(sandbox) == (ago(35), TODAY)
    assert loaded("mediation_reports", first, second) == sandbox.totals(start=ago(90)) != before


def test_accounts_at_both_ends_of_the_world_get_their_own_today(connector, serve):
    connector.now = datetime(2026, 6, 15, 11, 0, tzinfo=UTC)
    east, west = Account("pub-1", "Pacific/Kiritimati", rows_per_day=5), Account("pub-2", "Etc/GMT+12", rows_per_day=5)
    sandbox = serve(east, west)
    result = connector.read(sandbox.config(end_date="2026-12-01", initial_sync_days=3), STREAM)
    assert days_asked(sandbox, "pub-1") == (date(2026, 6, 13), date(2026, 6, 16))
    assert days_asked(sandbox, "pub-2") == (date(2026, 6, 11), date(2026, 6, 14))
    assert result.cursors() == {"pub-1": "2026-06-16", "pub-2": "2026-06-14"}


@pytest.mark.parametrize(
    ("settings", "sync_mode"), [({}, "full_refresh"), ({"enable_incremental_sync": "false"}, "incremental")]
)
def test_a_full_refresh_sends_everything_again(connector, sandbox, settings, sync_mode):
    first = connector.read(sandbox.config(), STREAM)
    second = connector.read(sandbox.config(**settings), STREAM, state=first.state, sync_mode=sync_mode)
    assert second.rows() == first.rows()


@pytest.mark.parametrize("day", [90, 89, 50, 0])
def test_a_day_that_failed_in_the_first_load_comes_with_the_next_sync(connector, sandbox, day):
    sandbox.inject(Fault.CUT_JSON, times=None, when=covers(ago(day)))
    first = connector.read(sandbox.config(), STREAM)
    assert first.code == 1
    sandbox.clear_faults()
    connector.now += timedelta(days=5)  # The default start has moved on meanwhile.
    second = connector.read(sandbox.config(lookback_days=0), STREAM, state=first.state)
    assert loaded(STREAM, first, second) == sandbox.totals(start=ago(90))


def test_state_stays_when_a_day_of_the_lookback_fails(connector, sandbox):
    first = connector.read(sandbox.config(), STREAM)
    connector.now += timedelta(days=10)
    sandbox.inject(Fault.UNAVAILABLE_HTML, times=None, when=covers(ago(33)))
    second = connector.read(sandbox.config(), STREAM, state=first.state)
    assert (second.code, second.cursors()) == (1, {FIRST: str(TODAY)})


def test_a_pause_longer_than_the_first_load_leaves_no_gap(connector, serve):
    sandbox = serve(Account(rows_per_day=5, history_days=400))
    first = connector.read(sandbox.config(), STREAM)
    sandbox.requests.clear()
    connector.now += timedelta(days=200)
    connector.read(sandbox.config(), STREAM, state=first.state)
    assert days_asked(sandbox) == (ago(35), ago(-200))


def test_a_killed_backfill_resumes(connector, serve):
    sandbox = serve(Account(rows_per_day=5, apps=1, history_days=500))
    config = sandbox.config(initial_sync_days=500)
    first = connector.read(config, STREAM, kill_after=400)
    sandbox.requests.clear()
    connector.now += timedelta(seconds=1)
    second = connector.read(config, STREAM, state=first.state)
    assert ago(300) < days_asked(sandbox)[0] < ago(100)
    assert loaded(STREAM, first, second) == sandbox.totals()


def test_a_dormant_account_moves_on(connector, serve):
    sandbox = serve(Account(rows_per_day=0))
    result = connector.read(sandbox.config(), STREAM)
    assert (result.code, result.rows(), result.cursors()) == (0, [], {FIRST: str(TODAY)})


@pytest.mark.parametrize("edit", [{"start_date": str(ago(110))}, {"initial_sync_days": 110}])
def test_an_earlier_start_backfills_once(connector, sandbox, edit):
    first = connector.read(sandbox.config(), STREAM)
    second = connector.read(sandbox.config(**edit), STREAM, state=first.state)
    assert revenue(second.rows()) == sandbox.totals(start=ago(110), end=ago(91))
    sandbox.requests.clear()
    connector.read(sandbox.config(**edit), STREAM, state=second.state)
    assert days_asked(sandbox) == (ago(35), TODAY)


def test_days_that_a_later_start_skipped_come_when_it_moves_back(connector, sandbox):
    early = {"start_date": str(ago(100))}
    first = connector.read(sandbox.config(**early, end_date=str(ago(80))), STREAM)
    second = connector.read(sandbox.config(start_date=str(ago(5))), STREAM, state=first.state)
    assert any("skips the days" in warning for warning in second.warnings)
    third = connector.read(sandbox.config(**early), STREAM, state=second.state)
    assert loaded(STREAM, first, second, third) == sandbox.totals(start=ago(100))


def test_one_day_can_be_read_alone(connector, sandbox):
    result = connector.read(sandbox.config(start_date=str(ago(7)), end_date=str(ago(7))), STREAM)
    assert revenue(result.rows()) == sandbox.totals(start=ago(7), end=ago(7))


def test_a_start_before_admobs_seven_years_is_clamped(connector, serve):
    sandbox = serve(Account(rows_per_day=0))
    result = connector.read(sandbox.config(start_date="0001-01-01"), STREAM)
    assert days_asked(sandbox) == (ago(2555), TODAY)
    assert any("seven years" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    ("edit", "is_same"),
    [
        ({"dimensions": ["country", "DATE", "app"], "metrics": ["IMPRESSIONS", "CLICKS"]}, True),
        ({"dimensions": ["APP"]}, False),
        ({"metrics": ["CLICKS"]}, False),
        ({"report_type": "mediation"}, False),
        ({"filters": [{"dimension": "COUNTRY", "values": ["US"]}]}, False),
    ],
)
def test_a_changed_custom_report_fails_its_stream(connector, sandbox, edit, is_same):
    first = connector.read(sandbox.config(custom_reports=[CUSTOM], initial_sync_days=2), "mine")
    config = sandbox.config(custom_reports=[CUSTOM | edit], initial_sync_days=2)
    second = connector.read(config, "mine", "apps", state=first.state)
    assert second.statuses == {"mine": "COMPLETE" if is_same else "INCOMPLETE", "apps": "COMPLETE"}
    assert is_same or ("Give the changed report a new name" in second.error and not second.rows("mine"))


def test_a_cursor_in_the_future_is_refused(connector, sandbox):
    stored = {"version": 1, "accounts": {FIRST: {"start_date": "2026-01-01", "date": "2062-01-01"}}}
    result = connector.read(sandbox.config(), STREAM, state=state_of(stored))
    assert result.code == 1
    assert "2062-01-01, is in the future" in result.error


def test_a_clock_that_is_days_behind_is_named_and_costs_nothing(connector, sandbox):
    table = Table(STREAM)
    table.sync(connector, sandbox.config())
    connector.now -= timedelta(days=4)
    result = table.sync(connector, sandbox.config())
    assert f"clock says that today is {ago(4)}. If the clock is behind, set it" in result.error
    connector.now += timedelta(days=4)
    result = table.sync(connector, sandbox.config())
    assert (result.code, result.rows(STREAM)) == (0, [])


@pytest.mark.parametrize(
    "state",
    [
        b"",
        b'[{"type": "STR',
        {"date": "2026-06-01"},
        [{"type": "LEGACY", "data": {"date": "2026-06-01"}}],
        state_of({"date": "2026-06-01"}),
        state_of({"version": 99, "accounts": {}}),
        state_of({"version": 1, "accounts": {FIRST: {"start_date": "2026-01-01", "date": "soon"}}}),
    ],
)
def test_unreadable_state_is_an_error(connector, sandbox, state):
    result = connector.read(sandbox.config(), STREAM, state=state)
    assert (result.code, sandbox.requests) == (1, [])
    assert "unreadable" in result.error


def test_one_streams_unreadable_state_stops_no_other_and_is_not_replaced(connector, sandbox):
    result = connector.read(sandbox.config(), STREAM, "network_reports", state=state_of({"date": "2026-06-01"}))
    assert result.statuses == {STREAM: "INCOMPLETE", "network_reports": "COMPLETE"}
    assert [state["stream"]["stream_descriptor"]["name"] for state in result.state] == ["network_reports"]
