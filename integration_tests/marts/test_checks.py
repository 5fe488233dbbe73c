"""Each day's standing, whether a month is final, reconciliation and anomalies."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from integration_tests.marts.cases.days import CLOSES, OLD_ZONES, PACIFIC_APRIL_3, STANDINGS
from integration_tests.marts.raw import DETAIL, TOTALS, march, micros_by


def month_of(built, account, first_day=1):
    [row] = [row for row in built.rows("admob__months", account) if row["date_month"] == march(first_day)]
    return row


@pytest.mark.parametrize("account", CLOSES)
def test_a_month_is_final_only_if_each_day_is_settled_and_was_checked_after_the_freeze(built, account):
    reason, make = CLOSES[account]
    rows = [row for row in built.rows("admob__monthly_close", account) if row["date_month"] == march(1)]
    standings = {(row["is_final"], row["not_final_reason"]) for row in [*rows, month_of(built, account)]}
    assert standings == {(reason is None, reason)}
    sent = [row for row in make(account)[TOTALS] if row["date"].month == 3]
    assert micros_by(rows, "app_id") == micros_by(sent, "app_id")


@pytest.mark.parametrize(
    ("account", "moment"),
    [("full month", PACIFIC_APRIL_3), ("Asia/Calcutta", datetime(2025, 4, 2, 18, 30, tzinfo=UTC))],
)
def test_a_month_can_be_final_from_the_start_of_the_3rd_in_the_account_s_zone(built, account, moment):
    assert {row["can_be_final_at"] for row in built.rows("admob__monthly_close", account)} == {moment}


@pytest.mark.parametrize(
    ("account", "first_day", "reason", "days_missing"),
    [
        ("earned nothing", 1, None, 0),
        ("hole in history", 1, "days_missing", 1),
        ("hole in an open month", 1, "month_open", 2),
        ("full month", -27, "days_missing", 28),
        ("full month", 32, "month_open", 0),
    ],
)
def test_a_month_has_a_standing_even_if_the_account_has_no_revenue_or_no_day_in_it(
    built, account, first_day, reason, days_missing
):
    month = month_of(built, account, first_day)
    assert (month["not_final_reason"], month["days_missing"]) == (reason, days_missing)


@pytest.mark.parametrize(
    ("account", "day", "is_finished"),
    [("rhythm", 42, True), ("rhythm", 43, False), ("row lost", 2, False), ("half sent", 1, False)],
)
def test_a_day_is_finished_once_it_is_complete_and_no_longer_arriving(built, account, day, is_finished):
    rows = [row for row in built.rows("admob__days", account) if row["date_day"] == march(day)]
    assert [row["is_finished"] for row in rows if row["stream_name"] == DETAIL] == [is_finished]


@pytest.mark.parametrize("account", STANDINGS)
def test_each_day_s_rows_are_held_to_its_receipt(built, account):
    rows = [row for row in built.rows("admob__days", account) if row["stream_name"] == DETAIL]
    assert [row["standing"] for row in sorted(rows, key=lambda row: row["date_day"])] == STANDINGS[account][0]


def test_a_custom_report_is_held_to_its_receipts_too(built):
    rows = built.rows("admob__days", "custom")
    assert {(row["stream_name"], row["date_day"], row["standing"], row["is_revenue_source"]) for row in rows} == {
        ("by_sdk", march(1), "loaded", False),
        ("by_sdk", march(2), "mismatch", False),
    }


def test_a_report_is_found_without_its_column_of_errors(built):
    assert [row["standing"] for row in built.rows("admob__days", "no errors")] == ["loaded"]


def test_stale_rows_reach_no_mart(built):
    assert micros_by(built.rows("admob__country_report", "stale row")) == {(): 7_000_000}
    assert built.rows("admob__country_report", "emptied before the upgrade") == []


def test_lost_rows_are_a_mismatch_and_nothing_else_is(built):
    rows = [row for row in built.rows("admob__reconciliation") if row["is_mismatch"]]
    assert {(row["publisher_id"], row["date_day"], row["difference_micros"]) for row in rows} == {
        ("row lost", march(2), -1_000_000),
        ("last row lost", march(2), -4_000_000),
        ("day lost", march(2), -7_000_000),
        ("total lost", march(15), 3_000_000),
        ("wrong remainder", march(1), -3_999_999),
        ("wrong remainder", march(2), -3_999_999),
        ("other currency", march(1), 7_000_000),
        ("other currency", march(1), -7_000_000),
    }


@pytest.mark.parametrize("account", ["restated in one sync", "restated, and only the totals synced"])
def test_a_day_that_admob_restated_between_the_two_streams_reads_fails_nothing(built, account):
    [row] = built.rows("admob__reconciliation", account)
    assert (row["difference_micros"], row["is_comparable"], row["is_mismatch"]) == (-2_000_000, False, False)
    assert account not in " ".join(built.results[1].failures)


def test_a_receipt_that_differs_explains_a_difference_which_stays_in_sight(built):
    rows = [row for row in built.rows("admob__reconciliation") if row["is_accepted"]]
    assert [(row["publisher_id"], row["difference_micros"]) for row in rows] == [("differs", 10_000)]


def test_a_day_has_its_earnings_in_the_currency_that_admob_pays(built):
    [row] = [row for row in built.rows("admob__days", "differs") if row["is_revenue_source"]]
    assert (row["account_currency_code"], row["account_earnings"]) == ("EUR", Decimal("6.3"))


def test_both_checks_fail_the_run_and_skip_nothing(built):
    assert [len(result.failures) for result in built.results] == [2, 2, 2]
    second = built.results[1]
    assert all("last row lost, 1 day(s) from 2025-03-02" in failure for failure in second.failures)
    assert built.progress[-1].endswith(f" of {second.models + second.tests + 2})")


def test_only_rows_that_contradict_their_receipts_are_a_mismatch(built):
    expected = {account for account, (standings, _) in STANDINGS.items() if "mismatch" in standings}
    found = {row["publisher_id"] for row in built.rows("admob__days") if row["standing"] == "mismatch"}
    assert found == expected | {"total lost", "custom", "wrong remainder"}


@pytest.mark.parametrize("zone", OLD_ZONES)
def test_a_zone_s_old_spelling_is_understood_and_kept(built, zone):
    rows = built.rows("admob__app_report", zone)
    assert {(row["reporting_time_zone"], row["is_partial_day"]) for row in rows} == {(zone, OLD_ZONES[zone])}


def test_days_that_were_never_read_are_no_anomaly(built):
    assert built.rows("admob__anomalies", "half never read") == []


def test_weeks_without_detail_make_no_row_count_unusual(built):
    assert built.rows("admob__anomalies", "detail began later") == []


def test_detail_in_two_currencies_doubles_no_app_in_the_norms(built):
    rows = [row for row in built.rows("admob__norms", "cut off in a new currency") if row["level"] == "app"]
    assert micros_by(rows, "app_id") == {("a",): 3_000_000, ("b",): 4_000_000}


def test_a_vanished_app_is_the_only_anomaly_despite_weekends_and_today(built):
    rows = built.rows("admob__anomalies", "rhythm")
    assert {(row["date_day"], row["app_id"], row["measure"], row["observed"], row["expected"]) for row in rows} == {
        (march(32), "b", "revenue", 0, Decimal("1.200174")),
        (march(32), "b", "row_count", 0, 12),
    }
