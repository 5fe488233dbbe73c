"""A plain sum of the user's table is right, and a sync sends only the days that changed."""

import random
from datetime import timedelta

import pytest

from admob_sandbox import Account, Fault
from integration_tests.connector.harness import REPORTS, Table, ago, covers, details, is_totals, revenue

STREAM = "mediation_reports"
FIRST = "pub-1000000000000001"
CUSTOM = {"name": "mine", "report_type": "mediation", "dimensions": ["APP"], "metrics": ["ESTIMATED_EARNINGS"]}


@pytest.fixture
def table(connector, sandbox):
    table = Table(STREAM)
    assert table.sync(connector, sandbox.config()).code == 0
    sandbox.requests.clear()
    return table


def days_sent(result, stream=STREAM):
    return sorted({row["date"] for row in result.rows(stream)})


@pytest.mark.parametrize("deletes", [True, False])
def test_restatements_withdrawn_rows_emptied_days_and_their_return(connector, sandbox, deletes):
    table, config = Table(STREAM, deletes), sandbox.config()
    table.sync(connector, config)
    changes = {ago(3): {"remove": 0.3, "scale": 1}, ago(20): {"remove": 0.5}, ago(45): {}, ago(60): {"remove": 1}}
    for day, change in changes.items():
        sandbox.restate(day, **change)
    for _ in ("restated", "undone"):
        result = table.sync(connector, config)
        assert (result.code, days_sent(result)) == (0, sorted(map(str, changes)))
        assert table.revenue(["date", "country"]) == sandbox.totals(by=["DATE", "COUNTRY"], start=ago(90))
        assert table.revenue(column="clicks") == sandbox.totals(metric="CLICKS", start=ago(90))
        for day in changes:
            sandbox.undo_restatements(day)


def test_a_tombstone_has_its_place_and_adds_nothing(connector, sandbox, table):
    (last,) = [row for row in table.rows if row["date"] == str(ago(9)) and row["day_row_count"]]
    sandbox.restate(ago(9), remove=1)
    result = table.sync(connector, sandbox.config())
    assert [row["day_row_number"] for row in result.rows(STREAM)] == list(range(1, last["day_row_count"] + 1))
    assert result.rows(STREAM)[-1] == dict.fromkeys(last) | {
        **{key: last[key] for key in ("id", "publisher_id", "date", "day_row_number", "currency_code")},
        **dict.fromkeys(["estimated_earnings", "estimated_earnings_micros", "ad_requests", "matched_requests"], 0),
        **dict.fromkeys(["impressions", "clicks"], 0),
        **dict.fromkeys(["synced_at", "_ab_cdc_deleted_at"], result.summary["synced_at"]),
    }


@pytest.mark.full
def test_a_second_sync_sends_no_row_though_admob_shuffles(connector, serve):
    sandbox, draw = serve(shuffle=True), random.Random(0)

    def spoil(request, rows):  # raw_row has keys in an order too.
        for row in rows if request.kind == "campaign" else ():
            if row["dimensionValues"]["DATE"]["value"] == f"{ago(4):%Y%m%d}":
                row["metricValues"]["CLICKS"] = dict(draw.sample([("integerValue", "x"), ("note", "y")], 2))
        return rows

    sandbox.edit_rows(spoil)
    first = connector.read(sandbox.config(), *REPORTS)
    connector.now += timedelta(seconds=1)
    second = connector.read(sandbox.config(), *REPORTS, state=first.state)
    assert (first.summary["rejected_rows"] > 0, second.code, second.rows()) == (True, 0, [])
    assert (
        second.summary["requests"] == 2 + 4 * 2 + 2
    )  # A token and the account; totals and detail; 36 days of campaigns.


@pytest.mark.full
@pytest.mark.parametrize(("history_days", "days"), [(120, 5), (120, 7), (0, 1)])
def test_the_last_days_can_be_withdrawn(connector, serve, history_days, days):
    sandbox, table = serve(Account(rows_per_day=20, history_days=history_days)), Table(STREAM)
    table.sync(connector, sandbox.config())
    for number in range(days):
        sandbox.restate(ago(number), remove=1)
    result = table.sync(connector, sandbox.config())
    assert (result.code, table.revenue()) == (0, sandbox.totals(start=ago(90)))
    (warning,) = result.warnings
    named = f"{ago(days - 1)} to {ago(0)}" if days > 1 else str(ago(0))
    assert warning.startswith(f"{STREAM} of {FIRST}, {named}: AdMob no longer has rows or totals")


@pytest.mark.full
@pytest.mark.parametrize("stream", [STREAM, "campaign_reports"])
def test_over_seven_emptied_days_are_removed_only_when_asked(connector, sandbox, stream):
    table = Table(stream)
    table.sync(connector, sandbox.config())
    before = table.rows
    gone = {f"{ago(days):%Y%m%d}" for days in range(2, 10)}  # For campaigns, these lie in two of the cursor's slices.
    sandbox.edit_rows(lambda _, rows: [row for row in rows if row["dimensionValues"]["DATE"]["value"] not in gone])
    result = table.sync(connector, sandbox.config())
    assert (result.code, table.rows) == (1, before)
    assert f"nothing for 8 stored days, {ago(9)} to {ago(2)}. None was removed" in result.error
    assert table.sync(connector, sandbox.config(max_total_difference_percent=100)).code == 0
    assert table.rows == [row for row in before if row["date"].replace("-", "") not in gone]


@pytest.mark.full
@pytest.mark.parametrize(
    ("fault", "struck"),
    [(Fault.VALID_EMPTY, {0, 1}), (Fault.VALID_EMPTY, {0, 2}), (Fault.VALID_EMPTY, {1, 4}), (Fault.VALID_EMPTY, {2})]
    + [(Fault.VALID_SHORT, {number}) for number in range(4)],
)
def test_false_replies_in_a_first_sync_lose_nothing(connector, sandbox, fault, struck):
    numbers = iter(range(999))
    sandbox.inject(fault, times=None, when=lambda _: next(numbers) in struck)
    result = connector.read(sandbox.config(), STREAM)
    assert (result.code, revenue(result.rows())) == (0, sandbox.totals(start=ago(90)))


@pytest.mark.full
@pytest.mark.parametrize("flag", [None, "refresh"])
@pytest.mark.parametrize("when", [is_totals, covers(ago(20))], ids=["totals", "detail"])
def test_an_empty_reply_after_a_pause_or_in_a_refresh_loses_nothing(connector, serve, flag, when):
    sandbox, table = serve(Account(rows_per_day=10, history_days=200)), Table(STREAM)
    table.sync(connector, sandbox.config())
    connector.now += timedelta(days=30)
    if flag:
        table.flag(flag)
    sandbox.inject(Fault.VALID_EMPTY, when=when)
    assert (table.sync(connector, sandbox.config()).code, table.revenue()) == (0, sandbox.totals(start=ago(90)))


@pytest.mark.full
def test_totals_and_detail_that_are_both_empty_once_remove_nothing(connector, sandbox, table):
    config = sandbox.config(start_date=str(ago(5)))
    sandbox.inject(Fault.VALID_EMPTY, times=3)
    result = table.sync(connector, config)
    assert (result.code, result.rows(STREAM)) == (0, [])


@pytest.mark.full
def test_a_cap_that_admob_hides_loses_no_money_and_is_named(connector, serve):
    sandbox = serve(Account(rows_per_day=400), row_cap=100)
    config = sandbox.config(start_date=str(ago(5)), end_date=str(ago(5)))
    result = connector.read(config, STREAM)
    assert (result.code, len(result.rows()), len(details(sandbox))) == (0, 101, 2)
    assert revenue(result.rows()) == sandbox.totals(start=ago(5), end=ago(5))
    assert f"over half of the total in {STREAM} of {FIRST}, {ago(5)}" in result.warnings[0]


@pytest.mark.full
def test_an_account_that_is_a_day_ahead_of_utc_sends_nothing_twice(connector, serve):
    connector.now += timedelta(hours=5)
    sandbox, table = serve(Account(time_zone="Asia/Tokyo", rows_per_day=5)), Table(STREAM)
    table.sync(connector, sandbox.config())
    assert table.sync(connector, sandbox.config()).rows(STREAM) == []


@pytest.mark.full
@pytest.mark.parametrize(("lookback_days", "first_day"), [(0, 2), (10, 10)])
def test_the_lookback_and_the_last_three_days_are_read_in_detail(connector, sandbox, table, lookback_days, first_day):
    table.sync(connector, sandbox.config(lookback_days=lookback_days))
    assert [(request.start, request.end) for request in details(sandbox)] == [(ago(first_day), ago(0))]


@pytest.mark.parametrize("metric", ["ESTIMATED_EARNINGS", "IMPRESSIONS"])
def test_an_app_that_appears_while_a_split_day_is_read(connector, serve, metric):
    connector.row_cap = 200
    sandbox = serve(Account(rows_per_day=500, apps=4), row_cap=200)
    report = CUSTOM | {"dimensions": ["AD_UNIT", "AD_SOURCE_INSTANCE", "COUNTRY"], "metrics": [metric]}
    sandbox.hide_app(sandbox.apps()[1].app_id, until=lambda request: "dimensionFilters" in str(request.body))
    result = connector.read(
        sandbox.config(custom_reports=[report], start_date=str(ago(5)), end_date=str(ago(5))), "mine"
    )
    found = revenue(result.rows(), column="impressions" if metric == "IMPRESSIONS" else "estimated_earnings_micros")
    assert (result.code, found) == (0, sandbox.totals(metric=metric, start=ago(5), end=ago(5)))
    assert len({row["app_id"] for row in result.rows()}) == 4


@pytest.mark.full
def test_an_empty_part_of_a_split_day_is_read_again(connector, serve):
    connector.row_cap = 200
    sandbox = serve(Account(rows_per_day=500), row_cap=200)
    sandbox.inject(Fault.VALID_EMPTY, when=lambda request: "dimensionFilters" in str(request.body))
    result = connector.read(sandbox.config(initial_sync_days=0), STREAM)
    assert (result.code, revenue(result.rows())) == (0, sandbox.totals(start=ago(0)))


@pytest.mark.full
def test_a_report_without_earnings_follows_its_counts(connector, sandbox):
    table, config = Table("mine"), sandbox.config(custom_reports=[CUSTOM | {"metrics": ["IMPRESSIONS", "MATCH_RATE"]}])
    sandbox.inject(Fault.VALID_EMPTY, when=covers(ago(70)))
    table.sync(connector, config)
    sandbox.restate(ago(60), remove=0.5)
    result = table.sync(connector, config)
    assert table.revenue(column="impressions") == sandbox.totals(metric="IMPRESSIONS", start=ago(90))
    assert result.receipts("mine")[FIRST, ago(60)]["estimated_earnings_micros"] is None


@pytest.mark.full
def test_days_outside_the_start_and_end_are_never_asked_for_or_forgotten(connector, sandbox, table):
    sandbox.restate(ago(50), remove=0.5)
    result = table.sync(connector, sandbox.config(start_date=str(ago(20)), end_date=str(ago(10))))
    assert {(request.start, request.end) for request in sandbox.requests if request.start} == {(ago(20), ago(10))}
    assert (result.rows(STREAM), len(result.receipts(STREAM))) == ([], 11)
    assert days_sent(table.sync(connector, sandbox.config(start_date=str(ago(90))))) == [str(ago(50))]
    assert table.revenue() == sandbox.totals(start=ago(90))


def test_a_kill_while_a_day_grows_leaves_no_row_behind_when_it_shrinks_again(connector, sandbox):
    table, config = Table(STREAM), sandbox.config(start_date=str(ago(5)), end_date=str(ago(5)))
    sandbox.restate(ago(5), scale=1, remove=0.6)
    table.sync(connector, config)
    before = len(table.rows)
    sandbox.undo_restatements(ago(5))
    table.sync(connector, config, kill_after=20)
    assert len(table.rows) > before
    sandbox.restate(ago(5), scale=1, remove=0.6)
    table.sync(connector, config)
    assert (len(table.rows), table.revenue()) == (before, sandbox.totals(start=ago(5), end=ago(5)))
