"""Rows that exceed AdMob's total get a negative remainder, unless they may be doubled."""

from datetime import timedelta

import pytest

from admob_sandbox import Account, Fault
from integration_tests.connector.harness import Table, ago, details, is_detail, is_totals, revenue

STREAM = "mediation_reports"
FIRST = "pub-1000000000000001"
CUSTOM = {"name": "mine", "report_type": "mediation", "dimensions": ["APP"], "metrics": ["ESTIMATED_EARNINGS"]}


def one_day(sandbox, age, **settings):
    return sandbox.config(start_date=str(ago(age)), end_date=str(ago(age)), custom_reports=[CUSTOM], **settings)


def shift_total(sandbox, change):
    """Changes each total's earnings, or leaves the total out if that gives None."""

    def edit(request, rows):
        for row in rows if is_totals(request) else ():
            cell = row["metricValues"]["ESTIMATED_EARNINGS"]
            if (micros := change(int(cell["microsValue"]))) is None:
                return []
            cell["microsValue"] = str(round(micros))
        return rows

    sandbox.edit_rows(edit)


def test_rows_that_are_always_a_little_over_get_negative_remainders(connector, sandbox):
    sandbox.shorten_detail(-0.009)
    result = connector.read(sandbox.config(initial_sync_days=9), STREAM, "report_days")
    rows = result.rows(STREAM)
    for column, metric in [
        ("estimated_earnings_micros", "ESTIMATED_EARNINGS"),
        ("impressions", "IMPRESSIONS"),
        ("clicks", "CLICKS"),
    ]:
        assert revenue(rows, column=column) == sandbox.totals(metric=metric, start=ago(9))
    remainders = [row for row in rows if row["is_remainder"]]
    assert [row["estimated_earnings"] < 0 and row["impressions"] < 0 for row in remainders] == [True] * 10
    assert [each["remainder_micros"] for each in result.rows("report_days")] == [
        row["estimated_earnings_micros"] for row in remainders
    ]
    assert (result.code, result.summary["rejected_rows"]) == (0, 0)
    (warning,) = result.warnings
    assert f"{sum(row['estimated_earnings_micros'] for row in remainders) / 1e6:,.2f} USD in {STREAM}" in warning


@pytest.mark.full
def test_remainders_of_either_sign_dont_cancel_in_the_warning(connector, sandbox):
    sandbox.shorten_detail(-0.1, days=[ago(4)])
    sandbox.shorten_detail(0.1, days=[ago(5)])
    result = connector.read(sandbox.config(initial_sync_days=5), STREAM)
    short, over = (row["estimated_earnings"] for row in result.rows() if row["is_remainder"])
    assert f"{short:,.2f} USD in {STREAM}, {over:,.2f} USD in {STREAM}" in result.warnings[0]


@pytest.mark.full
@pytest.mark.parametrize(
    ("age", "change", "status"),
    [
        (50, lambda total: total - 7, "whole"),
        (50, lambda total: total - 8, "differs"),
        (50, lambda total: total / 1.012, "differs"),
        (50, lambda total: total / 1.499, "differs"),
        (3, lambda total: total / 1.501, None),
        (2, lambda total: total / 2, "differs"),
    ],
)
def test_a_day_that_exceeds_its_total(connector, sandbox, age, change, status):
    shift_total(sandbox, change)
    table, config = Table("mine"), one_day(sandbox, age)
    (in_rows,) = sandbox.totals(start=ago(age), end=ago(age)).values()
    expected = {"whole": [in_rows], "differs": [round(change(in_rows))], None: []}[status]
    first = table.sync(connector, config)
    assert (first.code, list(table.revenue().values())) == (0 if status else 1, expected)
    assert [receipt["status"] for receipt in first.rows("report_days")] == ([status] if status else [])
    sandbox.requests.clear()
    second = table.sync(connector, config)
    assert (second.code, second.rows("mine")) == (first.code, [])
    assert not status or len(details(sandbox)) == 1  # The ledger holds the difference, so it isn't doubted again.


def test_rows_that_may_be_doubled_fail_the_sync_with_both_figures(connector, sandbox):
    sandbox.shorten_detail(-0.7)
    config, totals = one_day(sandbox, 5), sandbox.totals(start=ago(5), end=ago(5))
    result = connector.read(config, STREAM, "report_days")
    assert (result.code, result.rows(), len(details(sandbox))) == (1, [], 2)
    assert [failure["code"] for failure in result.summary["failures"]] == ["rows_over_total"]
    assert f"rows for {ago(5)} add up to " in result.error
    assert f"its own total is {totals[ago(5),]:,}" in result.error
    percent = float(result.error.rpartition("max_total_difference_percent to ")[2].split()[0])
    assert connector.read(config | {"max_total_difference_percent": percent - 0.02}, STREAM).code == 1
    accepted = connector.read(config | {"max_total_difference_percent": percent}, STREAM)
    assert (accepted.code, revenue(accepted.rows())) == (0, totals)
    assert connector.read(config, STREAM, state=accepted.state).code == 1  # The setting was put back.


@pytest.mark.full
@pytest.mark.parametrize(("percent", "share", "code"), [(1, 0.009, 0), (1, 0.012, 1), (100, 3, 0)])
def test_a_saved_percent_means_what_it_says(connector, sandbox, percent, share, code):
    sandbox.shorten_detail(-share)
    assert connector.read(one_day(sandbox, 5, max_total_difference_percent=percent), STREAM).code == code


@pytest.mark.full
def test_an_excess_that_was_accepted_on_a_young_day_fails_once_it_is_settled(connector, sandbox):
    sandbox.shorten_detail(-1, days=[ago(2)])
    table, config = Table(STREAM), sandbox.config(initial_sync_days=2, lookback_days=0)
    assert table.sync(connector, config).code == 0
    connector.now += timedelta(days=1)
    assert f"rows for {ago(2)} add up to" in table.sync(connector, config).error


@pytest.mark.full
def test_doubled_rows_dont_replace_a_stored_day_that_has_the_same_total(connector, sandbox):
    table, config = Table(STREAM), one_day(sandbox, 5)
    table.sync(connector, config)
    sandbox.shorten_detail(-1)
    result = table.sync(connector, config)
    assert (result.code, result.rows(STREAM)) == (0, [])


@pytest.mark.full
@pytest.mark.parametrize(("micros", "code"), [(1_000_000, 0), (1_000_001, 1)])
def test_one_unit_of_currency_is_always_accepted(connector, sandbox, micros, code):
    shift_total(sandbox, lambda total: total - micros)
    assert connector.read(one_day(sandbox, 9, max_total_difference_percent=0), STREAM).code == code


@pytest.mark.parametrize(("impressions", "code"), [(999, 0), (1000, 1)])
def test_a_day_of_few_impressions_is_tiny_in_any_currency(connector, serve, impressions, code):
    sandbox = serve(Account(currency_code="IDR", rows_per_day=5))

    def worth_a_cent(request, rows):
        rupiah = 150 if is_totals(request) else 153
        rows[0]["metricValues"] = {
            "ESTIMATED_EARNINGS": {"microsValue": f"{rupiah}000000"},
            "IMPRESSIONS": {"integerValue": str(impressions)},
        }
        return rows[:1]

    sandbox.edit_rows(worth_a_cent)
    result = connector.read(one_day(sandbox, 9, max_total_difference_percent=1), STREAM)
    assert (result.code, revenue(result.rows())) == (code, {} if code else {(ago(9),): 150_000_000})


@pytest.mark.full
@pytest.mark.parametrize(("age", "code"), [(2, 0), (3, 1)])
def test_rows_that_have_no_total_get_no_remainder(connector, sandbox, age, code):
    table, config = Table(STREAM), one_day(sandbox, age)
    sandbox.edit_rows(lambda request, rows: [])
    table.sync(connector, config)  # The day is stored as empty, which "adds up" to no total too.
    shift_total(sandbox, lambda total: None)
    result = table.sync(connector, config)
    assert (result.code, table.revenue()) == (code, {} if code else sandbox.totals(start=ago(age), end=ago(age)))
    problems = result.summary["failures"] + result.summary["warnings"]
    assert [problem["code"] for problem in problems] == ["rows_over_total" if code else "no_total"]


@pytest.mark.full
def test_a_second_reading_that_is_false_is_not_taken_for_a_lasting_difference(connector, sandbox):
    shift_total(sandbox, lambda total: total * 1.02)
    sandbox.inject(Fault.VALID_SHORT, when=lambda request: is_detail(request) and len(details(sandbox)) == 2)
    result = connector.read(one_day(sandbox, 50), "mine")
    own_rows = [row for row in result.rows() if not row["is_remainder"]]
    assert (result.code, revenue(own_rows)) == (0, sandbox.totals(start=ago(50), end=ago(50)))
