"""A routine sync reads in detail only the days that it must."""

from datetime import timedelta

import pytest

from admob_sandbox import Account, Fault
from integration_tests.connector.harness import TODAY, Table, ago, covers, details, reports

STREAM = "mediation_reports"
YOUNG = {0, 1, 2}


@pytest.fixture
def sandbox(serve):
    return serve(Account(rows_per_day=6, apps=2))


@pytest.fixture
def large(connector):
    """The sandbox's 36 days of 6 rows count as a large lookback."""
    connector.edit_manifest = lambda manifest: manifest["definitions"]["report_stream"]["retriever"].update(
        small_lookback_rows=100
    )


def ages_read(table, connector, sandbox, **settings):
    """Syncs, and gives the age that each day which was read in detail has today."""
    sandbox.requests.clear()
    assert table.sync(connector, sandbox.config(**settings)).code == 0
    today = connector.now.date()
    return {
        age
        for request in details(sandbox)
        for age in range((today - request.end).days, (today - request.start).days + 1)
    }


@pytest.fixture
def table(connector, sandbox):
    table = Table(STREAM)
    table.sync(connector, sandbox.config())
    return table


def test_a_second_sync_reads_the_young_days_and_those_whose_totals_changed(connector, sandbox, table, large):
    sandbox.restate(ago(20))
    sandbox.restate(ago(70), scale=1, remove=0.5)
    assert ages_read(table, connector, sandbox) == YOUNG | {20, 70}
    assert table.revenue() == sandbox.totals(start=ago(90))
    assert len(table.sync(connector, sandbox.config()).receipts(STREAM)) == 91


def test_an_open_day_is_read_however_old(connector, sandbox, large):
    table = Table(STREAM)
    sandbox.inject(Fault.CUT_JSON, times=None, when=covers(ago(70)))
    assert table.sync(connector, sandbox.config()).code == 1
    sandbox.clear_faults()
    assert ages_read(table, connector, sandbox) == YOUNG | {70}
    assert table.revenue() == sandbox.totals(start=ago(90))


@pytest.mark.parametrize(("days", "weekly"), [(1, {7, 14, 21, 28, 35}), (2, {7, 8, 14, 15, 21, 22, 28, 29, 35, 36})])
def test_a_later_day_adds_those_whose_age_has_passed_a_multiple_of_seven(
    connector, sandbox, table, large, days, weekly
):
    connector.now += timedelta(days=days)
    assert ages_read(table, connector, sandbox) == YOUNG | weekly
    assert ages_read(table, connector, sandbox) == YOUNG


def test_a_past_end_date_doesnt_make_every_sync_read_the_lookback(connector, sandbox, large):
    table = Table(STREAM)
    table.sync(connector, sandbox.config(end_date=str(ago(20))))
    assert ages_read(table, connector, sandbox, end_date=str(ago(20))) == set()


def test_a_change_that_moves_no_total_arrives_within_a_week(connector, sandbox, table, large):
    app = sandbox.apps()[0]
    sandbox.rename_app(app.app_id, "Renamed")
    for _ in range(7):
        connector.now += timedelta(days=1)
        table.sync(connector, sandbox.config())
    recent = [row for row in table.rows if row["app_id"] == app.app_id and row["date"] >= str(ago(28))]
    assert {row["app_name"] for row in recent} == {"Renamed"}


@pytest.mark.parametrize(("rows_per_day", "ages"), [(1500, set(range(36))), (1520, YOUNG)])
def test_a_lookback_of_under_50_000_rows_is_read_whole(connector, sandbox, table, rows_per_day, ages):
    """The ledger is made to say that the 33 settled days of the lookback are large."""
    months = table.state[0]["stream"]["stream_state"]["accounts"][sandbox.accounts[0].publisher_id]["months"]
    for day in map(ago, range(3, 36)):
        months[f"{day:%Y-%m}"][day.day - 1][0] = rows_per_day
    assert ages_read(table, connector, sandbox) == ages


def test_a_report_without_totals_reads_its_whole_lookback(connector, serve, large):
    sandbox, table = serve(Account(rows_per_day=100)), Table("campaign_reports")
    table.sync(connector, sandbox.config())
    assert sum(row["date"] >= str(ago(35)) for row in table.rows) > 200
    assert ages_read(table, connector, sandbox) == set(range(36))


def test_a_day_that_differs_in_the_same_way_again_is_believed(connector, sandbox, large):
    table = Table(STREAM)
    sandbox.shorten_detail(0.1, days=[ago(70)])
    table.sync(connector, sandbox.config())
    assert [70 in ages_read(table, connector, sandbox) for _ in range(2)] == [True, False]


def test_a_day_that_keeps_differing_in_new_ways_is_read_for_three_syncs_running(connector, sandbox, large):
    table, was_read = Table(STREAM), []
    for share in (0.45, 0.4, 0.3, 0.2, 0.1):
        sandbox.shorten_detail(share, days=[ago(70)])
        was_read.append(70 in ages_read(table, connector, sandbox))
    assert was_read == [True, True, True, True, False]


def test_a_young_day_that_came_short_is_read_again_once_it_is_settled(connector, sandbox):
    table, config = Table(STREAM), sandbox.config(initial_sync_days=2, lookback_days=0)
    sandbox.shorten_detail(0.3)
    for _ in range(2):
        table.sync(connector, config)
    sandbox.shorten_detail(0)
    connector.now += timedelta(days=5)
    table.sync(connector, config)
    assert table.revenue(["date", "app_id"]) == sandbox.totals(by=["DATE", "APP"], start=ago(2))


def test_a_young_day_that_came_short_and_then_worse_is_still_read_once_it_is_settled(connector, sandbox):
    table, config = Table(STREAM), sandbox.config(lookback_days=0)
    sandbox.shorten_detail(0.2)
    table.sync(connector, config)
    sandbox.lag_detail(3)
    table.sync(connector, config)
    sandbox.lag_detail(0)
    sandbox.shorten_detail(0)
    connector.now += timedelta(days=10)
    assert table.sync(connector, config).code == 0
    assert [row["date"] for row in table.rows if row["is_remainder"] and row["date"] >= str(ago(2))] == []


@pytest.mark.full
def test_ten_small_accounts_take_two_requests_for_each_report(connector, serve):
    sandbox = serve(*(Account(f"pub-{number}", rows_per_day=5, apps=2) for number in range(10)))
    streams = [STREAM, "network_reports", "daily_totals", "report_days"]
    state = connector.read(sandbox.config(), *streams).state
    for account in sandbox.accounts:
        sandbox.restate(TODAY, account.publisher_id)
    connector.now += timedelta(days=1)
    sandbox.requests.clear()
    assert (connector.read(sandbox.config(), *streams, state=state).code, len(reports(sandbox))) == (0, 60)


def test_a_remainder_is_read_again_when_its_age_passes_a_power_of_two(connector, sandbox):
    table, days = Table(STREAM), {"start_date": str(ago(50)), "lookback_days": 0}
    sandbox.shorten_detail(0.1, days=[ago(50)])
    for _ in range(2):
        table.sync(connector, sandbox.config(**days))
    sandbox.shorten_detail(0)
    connector.now += timedelta(days=13)
    assert 63 not in ages_read(table, connector, sandbox, **days)
    connector.now += timedelta(days=1)
    sandbox.inject(Fault.CUT_JSON, times=None, when=covers(ago(50)))
    assert table.sync(connector, sandbox.config(**days)).code == 1  # It then stays due.
    sandbox.clear_faults()
    assert ages_read(table, connector, sandbox, **days) == YOUNG | {64}
    assert table.revenue(["date", "app_id"]) == sandbox.totals(by=["DATE", "APP"], start=ago(50))
