"""A plain sum is AdMob's total even when its rows aren't."""

import re
from collections import Counter
from datetime import UTC, date, datetime

import pytest

from admob_sandbox import Account, Fault
from integration_tests.connector.harness import Table, ago, assert_each_row_once, covers, is_detail, is_totals, revenue

STREAM = "mediation_reports"
FIRST = "pub-1000000000000001"
CUSTOM = {"name": "mine", "report_type": "mediation", "dimensions": ["APP"], "metrics": ["ESTIMATED_EARNINGS"]}


def remainders(rows):
    return {day: micros for (day,), micros in revenue([row for row in rows if row.get("is_remainder")]).items()}


def assert_admobs_own_rows(table, sandbox):
    assert table.revenue(["date", "app_id"]) == sandbox.totals(by=["DATE", "APP"], start=ago(90))


@pytest.fixture
def stored(connector, sandbox):
    table = Table(STREAM)
    assert table.sync(connector, sandbox.config()).code == 0
    return table


def earn_under_a_dollar(sandbox):
    for (day,), micros in sandbox.totals(start=ago(90)).items():
        sandbox.restate(day, scale=500_000 / micros)


def test_lagging_detail_gets_remainders_until_its_rows_come(connector, sandbox):
    table, totals = Table(STREAM), sandbox.totals(start=ago(90))
    sandbox.lag_detail(3)
    for result in (table.sync(connector, sandbox.config()), table.sync(connector, sandbox.config())):
        assert (result.code, table.revenue(), len(result.warnings)) == (0, totals, 1)
        assert remainders(table.rows) == {ago(days): totals[ago(days),] for days in range(3)}
    assert result.rows(STREAM) == []
    sandbox.lag_detail(0)
    result = table.sync(connector, sandbox.config())
    assert (result.code, result.warnings, remainders(table.rows)) == (0, [], {})
    assert_admobs_own_rows(table, sandbox)


def test_a_remainder_is_the_last_row_of_its_day_and_its_receipt_counts_it(connector, sandbox):
    day, config = ago(9), sandbox.config(start_date=str(ago(9)), end_date=str(ago(9)))
    keys = set()
    for share in (0.1, 0.3):
        sandbox.shorten_detail(share)
        sandbox.restate(day, remove=share)  # The remainder's place changes.
        result = connector.read(config, STREAM, "report_days")
        *own, remainder = rows = result.rows(STREAM)
        assert_each_row_once(rows)
        rest = {
            column: sandbox.totals(metric=metric, start=day, end=day)[day,] - revenue(own, column=column)[day,]
            for column, metric in [
                ("estimated_earnings_micros", "ESTIMATED_EARNINGS"),
                ("impressions", "IMPRESSIONS"),
                ("clicks", "CLICKS"),
            ]
        }
        assert remainder == dict.fromkeys(own[0]) | rest | {
            **{
                key: own[0][key]
                for key in ("publisher_id", "date", "currency_code", "reporting_time_zone", "synced_at")
            },
            **{key: remainder[key] for key in ("id", "dimension_key")},
            "estimated_earnings": rest["estimated_earnings_micros"] / 1e6,
            "day_row_number": len(rows),
            "day_row_count": len(rows),
            "is_remainder": True,
        }
        assert {row["is_remainder"] for row in own} == {False}
        assert remainder["dimension_key"] not in {row["dimension_key"] for row in own}
        keys.add(remainder["dimension_key"])
        receipt = result.receipts(STREAM)[FIRST, day]
        assert (receipt["status"], receipt["row_count"]) == ("differs", len(rows))
        assert receipt["remainder_micros"] == rest["estimated_earnings_micros"]
        assert receipt["estimated_earnings_micros"] == receipt["total_earnings_micros"] == revenue(rows)[day,]
    assert len(keys) == 1


@pytest.mark.full
def test_each_of_a_remainders_amounts_has_its_own_sign(connector, sandbox):
    def fewer_impressions(request, rows):
        for row in rows if is_totals(request) else ():
            row["metricValues"]["IMPRESSIONS"] = {"integerValue": "1"}
        return rows

    sandbox.shorten_detail(0.1)
    sandbox.edit_rows(fewer_impressions)
    rows = connector.read(sandbox.config(initial_sync_days=0), STREAM).rows()
    assert rows[-1]["impressions"] < 0 < rows[-1]["estimated_earnings_micros"]
    assert revenue(rows, column="impressions") == {(ago(0),): 1}


@pytest.mark.full
@pytest.mark.parametrize(("micros", "expected"), [(7, {}), (8, {ago(5): 8})])
def test_rounding_gets_no_remainder(connector, sandbox, micros, expected):
    def raise_total(request, rows):
        for cell in (row["metricValues"]["ESTIMATED_EARNINGS"] for row in rows if is_totals(request)):
            cell["microsValue"] = str(int(cell["microsValue"]) + micros)
        return rows

    sandbox.edit_rows(raise_total)
    rows = connector.read(sandbox.config(start_date=str(ago(5)), end_date=str(ago(5))), "daily_totals").rows()
    assert (remainders(rows), len(rows) - len(expected)) == (expected, 7)


@pytest.mark.full
def test_detail_that_is_always_short_gives_the_total_and_one_warning_with_the_amount(connector, serve):
    sandbox = serve(Account("pub-1", rows_per_day=20), Account("pub-2", rows_per_day=20))
    sandbox.shorten_detail(0.02, "pub-1")
    sandbox.shorten_detail(0.05, "pub-2")
    streams = [STREAM, "daily_totals"]
    first = connector.read(sandbox.config(), *streams)
    totals = Counter(sandbox.totals(start=ago(90))) + Counter(sandbox.totals(publisher_id="pub-2", start=ago(90)))
    for state in (None, first.state):
        result = connector.read(sandbox.config(), *streams, state=state)
        (warning,) = result.warnings
        assert (result.code, bool(result.rows())) == (0, state is None)
        for stream in streams:
            assert revenue(first.rows(stream)) == totals
            amount = re.search(f"([0-9,.]+) USD in {stream}", warning)[1].replace(",", "")
            assert float(amount) == pytest.approx(sum(remainders(first.rows(stream)).values()) / 1e6, abs=0.005)


@pytest.mark.full
def test_detail_that_is_short_in_the_first_sync_only_is_whole_after_the_next(connector, sandbox):
    table = Table(STREAM)
    sandbox.shorten_detail(0.009)
    assert (table.sync(connector, sandbox.config()).code, table.revenue()) == (0, sandbox.totals(start=ago(90)))
    sandbox.shorten_detail(0)
    result = table.sync(connector, sandbox.config())
    assert {receipt["status"] for receipt in result.receipts(STREAM).values()} == {"whole"}
    assert_admobs_own_rows(table, sandbox)


@pytest.mark.full
@pytest.mark.parametrize("empty_sync", [0, 1])
def test_a_tiny_account_loses_nothing_when_one_syncs_detail_is_empty(connector, sandbox, empty_sync):
    earn_under_a_dollar(sandbox)
    table = Table(STREAM)
    for number in range(3):
        sandbox.clear_faults()
        sandbox.inject(Fault.VALID_EMPTY, times=None if number == empty_sync else 0, when=is_detail)
        assert (table.sync(connector, sandbox.config()).code, table.revenue()) == (0, sandbox.totals(start=ago(90)))
        if number > 0:
            assert_admobs_own_rows(table, sandbox)


@pytest.mark.full
def test_a_report_by_serving_restriction_adds_up_to_the_total(connector, serve):
    connector.now = datetime(2021, 3, 25, 12, tzinfo=UTC)
    sandbox = serve(Account(rows_per_day=40))
    report = CUSTOM | {"dimensions": ["SERVING_RESTRICTION"]}
    result = connector.read(sandbox.config(custom_reports=[report], initial_sync_days=30), "mine")
    totals, rest = sandbox.totals(start=date(2021, 2, 23)), remainders(result.rows())
    assert (result.code, revenue(result.rows())) == (0, totals)
    assert rest[date(2021, 3, 12)] == totals[date(2021, 3, 12),]
    assert 0 < rest[date(2021, 3, 13)] < totals[date(2021, 3, 13),]


@pytest.mark.full
def test_a_backfill_of_days_that_have_only_totals_gets_remainders_which_follow_those_totals(connector, sandbox):
    table, config = Table(STREAM), sandbox.config(start_date=str(ago(110)))
    sandbox.expire_history(ago(90), keep_totals=True)
    for _ in range(2):
        assert (table.sync(connector, config).code, table.revenue()) == (0, sandbox.totals(start=ago(110)))
        assert set(remainders(table.rows)) == {ago(days) for days in range(91, 111)}
        sandbox.restate(ago(100))
        table.flag("resend")  # This opens the days. A stored remainder still doesn't count as AdMob's rows.


@pytest.mark.full
def test_a_kill_while_a_remainder_is_sent_doesnt_make_it_count_as_admobs_rows(connector, sandbox):
    table, config = Table(STREAM), sandbox.config(start_date=str(ago(100)), end_date=str(ago(100)))
    sandbox.expire_history(ago(90), keep_totals=True)
    messages = connector.read(config, STREAM, "report_days").messages
    kinds = [message["type"] for message in messages if "log" not in message]
    assert (table.sync(connector, config, kill_after=kinds.index("RECORD")).code, table.rows, bool(table.state)) == (
        -9,
        [],
        True,
    )
    assert (table.sync(connector, config).code, table.revenue()) == (0, sandbox.totals(start=ago(100), end=ago(100)))


@pytest.mark.full
def test_a_worse_reading_never_replaces_a_better_one(connector, sandbox):
    table, config = Table(STREAM), sandbox.config(initial_sync_days=5)
    sizes = []
    for share in (0.2, 0.3, 1, 0.1, 0, 0.1):
        sandbox.shorten_detail(share)
        result = table.sync(connector, config)
        assert (result.code, table.revenue(), len(result.receipts(STREAM))) == (0, sandbox.totals(start=ago(5)), 6)
        sizes.append(round(sum(remainders(table.rows).values()) / sum(table.revenue().values()), 2))
    assert sizes == [0.2, 0.2, 0.2, 0.1, 0, 0]


@pytest.mark.full
def test_a_short_reading_replaces_a_stored_day_whose_total_has_changed(connector, sandbox, stored):
    sandbox.restate(ago(50), scale=1.5)
    sandbox.shorten_detail(0.1)
    assert (stored.sync(connector, sandbox.config()).code, stored.revenue()) == (0, sandbox.totals(start=ago(90)))
    assert list(remainders(stored.rows)) == [ago(50)]


def test_a_young_days_rows_that_vanish_while_its_total_changes_give_way_to_a_remainder(connector, sandbox, stored):
    sandbox.restate(ago(2))
    sandbox.shorten_detail(1, days=[ago(2)])
    assert (stored.sync(connector, sandbox.config()).code, stored.revenue()) == (0, sandbox.totals(start=ago(90)))
    assert [row["is_remainder"] for row in stored.rows if row["date"] == str(ago(2))] == [True]


@pytest.mark.full
def test_a_settled_days_rows_are_never_replaced_by_a_remainder_alone(connector, sandbox, stored):
    before = stored.rows
    sandbox.restate(ago(3))
    sandbox.shorten_detail(1, days=[ago(3)])
    for _ in range(2):
        result = stored.sync(connector, sandbox.config())
        assert (result.code, stored.rows, (FIRST, ago(3)) in result.receipts(STREAM)) == (1, before, False)
        assert f"{ago(3)}: AdMob has totals but no rows" in result.error


@pytest.mark.full
def test_the_user_can_give_up_the_rows_of_a_settled_day(connector, sandbox, stored):
    sandbox.restate(ago(9))
    sandbox.shorten_detail(1, days=[ago(9)])
    assert "set max_total_difference_percent to 100" in stored.sync(connector, sandbox.config()).error
    assert stored.sync(connector, sandbox.config(max_total_difference_percent=100)).code == 0
    assert (stored.sync(connector, sandbox.config()).code, stored.revenue()) == (0, sandbox.totals(start=ago(90)))


def test_days_that_are_over_half_unattributed_are_named_and_fail_nothing_even_with_no_state(connector, sandbox):
    for age, share in [(3, 0.49), (4, 0.6), (6, 1)]:
        sandbox.shorten_detail(share, days=[ago(age)])
    result = connector.read(sandbox.config(initial_sync_days=9), STREAM)
    assert (result.code, revenue(result.rows())) == (0, sandbox.totals(start=ago(9)))
    (warning,) = result.summary["warnings"]
    assert warning["code"] == "remainders"
    assert f"over half of the total in {STREAM} of {FIRST}, {ago(6)}, {ago(4)}: compare" in warning["cause"]


@pytest.mark.full
def test_a_report_without_earnings_gets_no_remainder(connector, sandbox):
    config = sandbox.config(custom_reports=[CUSTOM | {"metrics": ["IMPRESSIONS"]}], initial_sync_days=5)
    sandbox.shorten_detail(0.3)
    result = connector.read(config, "mine", "report_days")
    assert (result.code, {row["is_remainder"] for row in result.rows("mine")}) == (0, {False})
    assert {(each["status"], each["remainder_micros"]) for each in result.rows("report_days")} == {("whole", None)}
    sandbox.inject(Fault.VALID_EMPTY, times=None, when=covers(ago(5)))
    assert f"{ago(5)}: AdMob has totals but no rows" in connector.read(config, "mine").error
