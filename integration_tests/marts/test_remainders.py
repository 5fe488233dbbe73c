"""AdMob's total for a day less its rows, which every mart keeps with its sign."""

import pytest

from integration_tests.marts.cases.remainders import REMAINDER
from integration_tests.marts.raw import DETAIL, TOTALS, march, micros_by

NAMES = {
    "admob__ad_unit_report": ["app", "ad_unit"],
    "admob__ad_source_report": ["app", "mediation_group", "ad_source"],
    "admob__ad_source_instance_report": ["app", "mediation_group", "ad_source", "ad_source_instance"],
    "admob__country_report": ["app"],
}


@pytest.mark.parametrize("account", ["marked", "unmarked"])
@pytest.mark.parametrize("name", [*NAMES, "admob__detail"])
def test_each_mart_of_the_detail_adds_up_to_admob_s_total(built, name, account):
    rows = [row for row in built.rows(name, account) if row["date_day"] == march(1)]
    assert micros_by(rows, "is_remainder") == {(False,): 3_000_000, (True,): REMAINDER}
    assert sum(row["impressions"] for row in rows) == 2500


@pytest.mark.parametrize("name", NAMES)
def test_a_remainder_has_null_ids_and_is_named_unattributed(built, name):
    [row] = built.rows(name, "no detail")
    assert {(row[f"{kind}_id"], row[f"{kind}_name"]) for kind in NAMES[name]} == {(None, "Unattributed")}
    assert (row["app_label"], row["estimated_earnings"]) == ("Unattributed", 7)


def test_a_remainder_is_not_an_unknown_country(built):
    assert micros_by(built.rows("admob__country_report", "marked"), "country", "is_remainder") == {
        ("US", False): 2_000_000,
        (None, False): 4_000_000,
        (None, True): 8_000_000,
    }


@pytest.mark.parametrize("name", ["admob__app_report", "admob__monthly_close"])
def test_revenue_by_app_is_unattributed_only_where_daily_totals_lacks_the_app_too(built, name):
    assert micros_by(built.rows(name, "no detail"), "app_name") == {("App a",): 3_000_000, ("App b",): 4_000_000}
    assert micros_by(built.rows(name, "short totals"), "app_id", "app_name", "is_remainder") == {
        ("a", "App a", False): 3_000_000,
        (None, "Unattributed", True): REMAINDER,
    }


def test_a_rejected_row_without_an_app_is_no_remainder(built):
    assert micros_by(built.rows("admob__app_report", "rejected without an app"), "app_name", "is_remainder") == {
        (None, False): 3,
        ("Unattributed", True): REMAINDER,
    }


@pytest.mark.parametrize("account", ["marked", "unmarked"])
def test_each_day_gives_its_unattributed_amount(built, account):
    rows = built.rows("admob__days", account)
    assert {(row["stream_name"], row["standing"], row["unattributed_micros"]) for row in rows} == {
        (DETAIL, "loaded", REMAINDER),
        ("daily_totals", "loaded", 0),
    }


@pytest.mark.parametrize(
    ("account", "micros"),
    [
        ("marked", 2 * REMAINDER),
        ("short totals", REMAINDER),
        ("over", -27_000),
        ("over and short", -22_000),
        ("over in both streams", -27_000),
        ("over in detail, short by app", -27_000),
    ],
)
def test_the_month_gives_its_unattributed_amount_once_though_both_streams_may_have_it(built, account, micros):
    assert {row["month_unattributed_micros"] for row in built.rows("admob__monthly_close", account)} == {micros}


def test_a_remainder_reconciles_and_excuses_no_difference(built):
    def judged(account):
        columns = ["difference_micros", "unattributed_micros", "is_accepted", "is_mismatch"]
        return {tuple(row[name] for name in columns) for row in built.rows("admob__reconciliation", account)}

    assert judged("marked") == {(0, REMAINDER, False, False)}
    assert judged("wrong remainder") == {(-3_999_999, 1, False, True)}


@pytest.mark.parametrize("name", [*NAMES, "admob__detail"])
def test_a_negative_remainder_brings_each_mart_of_the_detail_down_to_admob_s_total(built, name):
    rows = built.rows(name, "over")
    assert micros_by(rows, "is_remainder") == {(False,): 3_000_000, (True,): -27_000}
    assert [sum(row[count] for row in rows) for count in ("impressions", "clicks")] == [1500, 15]


@pytest.mark.parametrize("name", ["admob__app_report", "admob__monthly_close"])
def test_a_negative_remainder_of_daily_totals_is_in_the_revenue_by_app(built, name):
    rows = built.rows(name, "over in both streams")
    assert {(row["app_label"], str(row["estimated_earnings"])) for row in rows if row["is_remainder"]} == {
        ("Unattributed", "-0.009000")
    }
    assert micros_by(rows) == {(): 2_973_000}


def test_a_day_with_a_negative_remainder_is_loaded_and_reconciles_and_has_no_rejected_row(built):
    days = built.rows("admob__days", "over")
    assert {(row["stream_name"], row["standing"], row["unattributed_micros"]) for row in days} == {
        (DETAIL, "loaded", -27_000),
        (TOTALS, "loaded", 0),
    }
    [row] = built.rows("admob__reconciliation", "over")
    assert (row["is_comparable"], row["difference_micros"], row["unattributed_micros"]) == (True, 0, -27_000)
    assert built.rows("admob__rejected_rows", "over") == []


def test_a_negative_remainder_is_no_weak_line(built):
    rows = built.rows("admob__waterfall_lines", "over")
    assert {(row["line_type"], row["is_weak"], row["group_earnings_share"]) for row in rows} == {
        ("waterfall", False, 1 / 3),
        ("waterfall", False, 2 / 3),
        ("unattributed", False, 1),
    }
