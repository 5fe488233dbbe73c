"""A row that fails validation is still sent, and moves nothing."""

import json
from datetime import timedelta

import pytest

from admob_sandbox import Account
from integration_tests.connector.harness import TODAY, Table, ago, assert_each_row_once, covers, is_detail, revenue

STREAM = "mediation_reports"


def plant(sandbox, day, part, name, cell):
    """Sets one cell of the row that earned most on that day. Returns a list that then holds the row."""
    planted = []

    def edit(request, rows):
        if covers(day)(request):
            row = max(
                (row for row in rows if row["dimensionValues"]["DATE"]["value"] == f"{day:%Y%m%d}"),
                key=lambda row: int(row["metricValues"].get("ESTIMATED_EARNINGS", {}).get("microsValue", 0)),
            )
            row[part][name] = cell
            planted.append(row)
        return rows

    sandbox.edit_rows(edit)
    return planted


@pytest.mark.full
@pytest.mark.parametrize(
    ("value", "day"),
    [("20620101", "2062-01-01"), (f"{ago(88):%Y%m%d}", str(ago(88))), ("20260231", None), (None, None)],
)
def test_a_wild_date_belongs_to_no_day_and_adds_to_no_sum(connector, sandbox, value, day):
    planted = plant(sandbox, ago(1), "dimensionValues", "DATE", {"value": value} if value else {})
    result = connector.read(sandbox.config(), STREAM)
    (stray,) = [row for row in result.rows() if row["validation_error"]]
    assert (result.code, result.summary["rejected_rows"], list(result.cursors().values())) == (0, 1, [str(TODAY)])
    assert (stray["date"], stray["day_row_count"], json.loads(stray["raw_row"])) == (
        day or str(next(filter(covers(ago(1)), sandbox.requests)).start),  # Every record has a date.
        None,
        planted[0],
    )
    assert stray["validation_error"].startswith("DATE")
    assert (stray["day_row_number"], stray["estimated_earnings_micros"], stray["impressions"]) == (None, None, None)
    missing = int(planted[0]["metricValues"]["ESTIMATED_EARNINGS"]["microsValue"])
    assert revenue(result.rows(), by=[]) == sandbox.totals(by=[], start=ago(90))
    assert [row["estimated_earnings_micros"] for row in result.rows() if row["is_remainder"]] == [missing]
    assert_each_row_once([row for row in result.rows() if row["id"] != stray["id"]])
    assert sum(row["id"] == stray["id"] for row in result.rows()) == 1


def test_negative_earnings_are_flagged_and_never_altered(connector, sandbox):
    plant(sandbox, ago(3), "metricValues", "ESTIMATED_EARNINGS", {"microsValue": "-1250000"})
    rows = connector.read(sandbox.config(max_total_difference_percent=100), STREAM).rows()
    (row,) = [row for row in rows if row["validation_error"]]
    assert (row["estimated_earnings_micros"], row["estimated_earnings"]) == (-1_250_000, -1.25)
    assert row["validation_error"] == "ESTIMATED_EARNINGS is negative"
    assert_each_row_once(rows)


def spoil_clicks(sandbox, count, when=is_detail):
    """Makes the clicks of the first rows of each reply unreadable."""

    def edit(request, rows):
        for row in rows[:count] if when(request) else ():
            row["metricValues"]["CLICKS"] = {"integerValue": "x"}
        return rows

    sandbox.edit_rows(edit)


@pytest.mark.parametrize(("rows_per_day", "bad", "code"), [(36, 9, 0), (36, 10, 1), (1000, 15, 0), (1000, 25, 1)])
def test_ten_bad_rows_that_are_over_two_percent_fail_each_sync(connector, serve, rows_per_day, bad, code):
    sandbox, table = serve(Account(rows_per_day=rows_per_day)), Table(STREAM)
    spoil_clicks(sandbox, bad)
    config = sandbox.config(start_date=str(ago(50)), end_date=str(ago(50)))
    for result in (table.sync(connector, config), table.sync(connector, config)):
        assert result.code == code
        assert f"{bad} of {len(table.rows):,} rows failed validation" in (result.error if code else result.warnings[0])
    assert table.revenue() == sandbox.totals(start=ago(50), end=ago(50))


@pytest.mark.full
def test_days_with_too_many_bad_rows_stay_open_outside_the_lookback(connector, sandbox):
    table, config = Table(STREAM), sandbox.config(initial_sync_days=10, lookback_days=0)
    spoil_clicks(sandbox, 15, when=covers(ago(10)))
    assert [table.sync(connector, config).code for _ in range(2)] == [1, 1]
    sandbox.clear_faults()
    assert table.sync(connector, config).code == 0
    assert not any(row["validation_error"] for row in table.rows)


@pytest.mark.full
def test_the_failure_for_bad_rows_ends_once_good_days_dilute_them(connector, serve):
    sandbox, table = serve(Account(rows_per_day=20, history_days=200)), Table(STREAM)
    config = sandbox.config(initial_sync_days=0, lookback_days=0)
    spoil_clicks(sandbox, 12, when=covers(TODAY))
    assert table.sync(connector, config).code == 1
    connector.now += timedelta(days=60)
    assert [table.sync(connector, config).code for _ in range(2)] == [0, 0]


@pytest.mark.full
def test_one_negative_row_of_a_one_app_account_is_marked_and_sent(connector, serve):
    sandbox = serve(Account(rows_per_day=5, apps=1))

    def refund(request, rows):  # In the totals too.
        for row in (row for row in rows if row["dimensionValues"]["DATE"]["value"] == f"{ago(5):%Y%m%d}"):
            row["metricValues"]["ESTIMATED_EARNINGS"] = {"microsValue": "-5"}
        return rows

    sandbox.edit_rows(refund)
    result = connector.read(sandbox.config(initial_sync_days=35), "daily_totals")
    assert (result.code, len(result.rows()), result.summary["rejected_rows"]) == (0, 36, 1)
    assert revenue(result.rows()) == sandbox.totals(start=ago(35)) | {(ago(5),): -5}


@pytest.mark.full
def test_a_small_account_of_bad_rows_fails_alone(connector, serve):
    sandbox = serve(Account("pub-1", rows_per_day=3, apps=1), Account("pub-2", rows_per_day=400))
    spoil_clicks(sandbox, 99, when=lambda request: is_detail(request) and request.publisher_id == "pub-1")
    result = connector.read(sandbox.config(initial_sync_days=5), STREAM)
    assert 0 < result.summary["rejected_rows"] < 0.02 * result.summary["rows"]
    assert [failure["publisher_ids"] for failure in result.summary["failures"]] == [["pub-1"]]
    # Its rows are out, so their currency counts, though its days are open.
    config = sandbox.config(currency_code="EUR", publisher_ids=["pub-1"], start_date=str(ago(2)))
    changed = connector.read(config, STREAM, state=result.state)
    assert f"pub-1, {ago(5)} to {ago(3)}: The currency" in changed.error


def test_unreadable_earnings_in_rows_and_totals_never_agree_on_nothing(connector, sandbox):
    spoiled = {"metricValues": {"ESTIMATED_EARNINGS": {"microsValue": "?"}}}
    sandbox.edit_rows(lambda _, rows: [row | spoiled for row in rows])
    result = connector.read(sandbox.config(initial_sync_days=0), "daily_totals")
    assert (result.code, result.rows()) == (1, [])
    assert "total is unreadable" in result.error


@pytest.mark.full
def test_an_unreadable_total_fails_only_its_own_day(connector, sandbox):
    def spoil(request, rows):
        for row in rows:
            if row["dimensionValues"]["DATE"]["value"] == f"{ago(80):%Y%m%d}":
                row["metricValues"]["ESTIMATED_EARNINGS"] = {"microsValue": "?"}
        return rows

    sandbox.edit_rows(spoil)
    result = connector.read(sandbox.config(), "daily_totals")
    assert f"{ago(80)}: AdMob's total is unreadable" in result.error
    assert revenue(result.rows()) == sandbox.totals(start=ago(90), end=ago(81)) | sandbox.totals(start=ago(79))


@pytest.mark.full
def test_a_metric_that_is_absent_from_every_row_gets_a_warning(connector, sandbox):
    def without_ecpm(_, rows):
        for row in rows:
            row["metricValues"].pop("OBSERVED_ECPM", None)
        return rows

    config = sandbox.config(start_date=str(ago(9)), end_date=str(ago(7)))
    assert connector.read(config, STREAM).warnings == []
    sandbox.edit_rows(without_ecpm)
    (warning,) = connector.read(config, STREAM).warnings
    assert "AdMob left OBSERVED_ECPM out of every row" in warning


@pytest.mark.full
def test_a_stray_keeps_its_id_from_sync_to_sync(connector, sandbox):
    plant(sandbox, ago(9), "dimensionValues", "DATE", {})
    ids = []
    for _ in range(2):
        config = sandbox.config(start_date=str(ago(9 + len(ids) * 5)), end_date=str(ago(9)))
        ids += [row["id"] for row in connector.read(config, STREAM).rows() if row["validation_error"]]
    assert ids == [ids[0]] * 2


def test_no_share_of_rows_with_negative_earnings_fails_a_sync(connector, sandbox):
    def refund_all(_, rows):
        for cell in (row["metricValues"]["ESTIMATED_EARNINGS"] for row in rows):
            cell["microsValue"] = f"-{cell['microsValue']}"
        return rows

    sandbox.edit_rows(refund_all)
    result = connector.read(sandbox.config(initial_sync_days=3), "daily_totals")
    assert (result.code, result.summary["rejected_rows"]) == (0, 28)
    assert revenue(result.rows()) == {key: -micros for key, micros in sandbox.totals(start=ago(3)).items()}
    assert "28 rows have negative earnings" in result.warnings[0]
