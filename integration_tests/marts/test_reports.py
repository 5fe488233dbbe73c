"""Names, labels, counts and rates in the reports."""

from decimal import Decimal

import pytest

from integration_tests.marts.raw import MARTS

COUNTED_MARTS = [name for name in MARTS if name.endswith(("_report", "_detail", "_days", "_close"))]


def test_an_app_that_is_not_listed_is_kept_under_its_label(built):
    rows = built.rows("admob__app_report", "full month")
    assert {(row["app_name"], row["platform"]) for row in rows} == {("Listed", "Android"), ("App b", "Android")}


@pytest.mark.parametrize("name", ["admob__app_report", "admob__ad_source_report", "admob__monthly_close"])
def test_namesake_apps_are_told_apart_by_platform_and_then_account(built, name):
    rows = [row for account in ("pub-1", "pub-2") for row in built.rows(name, account)]
    assert {row["app_id"]: (row["app_name"], row["app_label"]) for row in rows} == {
        "1": ("Solo", "Solo (iOS)"),
        "2": ("Game", "Game (iOS)"),
        "3": ("Game", "Game (Android, pub-1)"),
        "4": ("Unattributed", "Unattributed (iOS)"),
        "5": ("Game", "Game (Android, pub-2)"),
        "6": ("Twin", "Twin (iOS, pub-2, 6)"),
        "7": ("Twin", "Twin (iOS, pub-2, 7)"),
    }


def test_an_app_that_is_only_listed_has_a_label_and_counts_as_a_namesake(built):
    rows = [*built.rows("admob__apps", "pub-1"), *built.rows("admob__apps", "full month")]
    assert {(row["app_label"], row["app_store_id"], row["has_rows"]) for row in rows} >= {
        ("Solo (iOS)", None, True),
        ("Solo (Android)", "store.8", False),
        ("Listed", "store.a", True),
    }


@pytest.mark.parametrize("name", COUNTED_MARTS)
def test_a_count_that_was_unticked_is_null_and_one_that_admob_left_out_is_zero(built, name):
    unticked = built.rows(name, "unticked")
    assert {row[column] for row in unticked for column in {"impressions", "ecpm", "ad_requests"} & row.keys()} == {None}
    assert all(row["clicks"] > 0 for row in unticked)
    left_out = built.rows(name, "left out")
    assert {row["clicks"] for row in left_out} == {0, 10}


def test_an_ad_unit_has_a_match_rate_only_where_no_request_is_counted_twice(built):
    def figures(account):
        [row] = [row for row in built.rows("admob__ad_unit_report", account) if row["app_id"] == "a"]
        return [row[name] for name in ("ad_requests", "matched_requests", "match_rate", "show_rate")]

    assert figures("one line") == [4000, 3000, 0.75, 2 / 3]
    assert figures("stale row") == [None, 3000, None, 2 / 3]


def test_requests_come_from_daily_totals_even_without_detail(built):
    rows = built.rows("admob__app_report", "totals only")
    assert {(row["app_id"], row["estimated_earnings"], row["ad_requests"], row["match_rate"]) for row in rows} == {
        ("a", Decimal(3), 2000, 0.75),
        ("b", Decimal(4), 2000, 0.75),
    }


def test_each_line_of_a_waterfall_has_its_share_and_rates(built):
    rows = built.rows("admob__ad_source_instance_report", "stale row")
    rates = ["group_earnings_share", "match_rate", "show_rate", "ecpm", "request_rpm"]
    assert {(row["app_id"], row["ad_source_instance_name"]): [row[rate] for rate in rates] for row in rows} == {
        ("a", "Line x"): [1 / 3, 0.75, 2 / 3, 1, 0.5],
        ("a", "Line y"): [2 / 3, 0.75, 2 / 3, 2, 1],
        ("b", "Line x"): [1, 0.75, 2 / 3, 4, 2],
    }


def test_a_custom_report_s_rejected_rows_are_listed_once_despite_a_view_on_it(built):
    rows = built.rows("admob__rejected_rows", "custom")
    assert [(row["stream_name"], row["raw_row"]) for row in rows] == [("by_sdk", "{}")]
