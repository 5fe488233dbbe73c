"""Raw tables change under built marts."""

from collections import Counter

import pytest

from integration_tests.marts.cases.changes import BEFORE, CHANGES, HISTORIES, LOADERS
from integration_tests.marts.cases.restatements import RESTATED
from integration_tests.marts.raw import (
    MARTS,
    march,
    micros_by,
)

REVENUE_MARTS = {
    "admob__app_report": "app_id",
    "admob__ad_unit_report": "ad_unit_id",
    "admob__ad_source_report": "ad_source_id",
    "admob__ad_source_instance_report": "ad_source_instance_id",
    "admob__country_report": "country",
    "admob__detail": "country",
}


def test_incremental_runs_equal_a_rebuild_in_another_time_zone(built):
    def unchanged(rows):
        return Counter(tuple(sorted(row.items())) for row in rows if row["publisher_id"] not in RESTATED)

    for name in MARTS:
        assert unchanged(built.rows(name)) == unchanged(built.rebuilt[name]), name


def test_an_unchanged_day_is_not_rebuilt(built):
    assert built.left_alone == len(BEFORE)


@pytest.mark.full
def test_a_run_that_fails_halfway_names_the_model(build_once):
    halfway = build_once("postgres").halfway
    [failure] = halfway.failures
    assert failure.startswith("int_admob__placement_days: ")
    assert halfway.models > 0


@pytest.mark.parametrize("account", CHANGES)
def test_each_mart_holds_the_current_rows(built, account):
    expected = {(march(day),): micros for day, micros in CHANGES[account](account)[2].items()}
    for name in REVENUE_MARTS:
        assert micros_by(built.rows(name, account), "date_day") == expected, name


def test_random_histories_give_their_current_rows(built):
    for account, (_, current) in HISTORIES.items():
        for name, column in REVENUE_MARTS.items():
            assert micros_by(built.rows(name, account), "date_day", column) == micros_by(current, "date", column)


def test_a_new_name_reaches_old_days(built):
    for name in REVENUE_MARTS.keys() - {"admob__detail"}:
        assert {row["app_name"] for row in built.rows(name, "renamed")} == {"It's <new>"}
        assert {row["app_label"] for row in built.rows(name, "renamed")} == {
            "It's <new> (Android, renamed, a)",
            "It's <new> (Android, renamed, b)",
        }
    assert {row["ad_unit_name"] for row in built.rows("admob__ad_unit_report", "renamed")} == {"Top"}
    sources = built.rows("admob__ad_source_report", "renamed")
    assert {(row["mediation_group_name"], row["ad_source_name"]) for row in sources} == {("G", "S")}


@pytest.mark.parametrize("how", LOADERS)
def test_a_remainder_is_known_without_its_mark_and_goes_when_its_rows_come(built, how):
    for name in REVENUE_MARTS:
        for case in ("got a remainder", "remainder sent twice"):
            assert micros_by(built.rows(name, f"{case}, {how}"), "is_remainder") == {(False,): 321, (True,): 600_000}
        assert micros_by(built.rows(name, f"remainder filled, {how}"), "is_remainder") == {(False,): 54_000}


def test_currencies_stay_apart(built):
    for name in REVENUE_MARTS:
        assert micros_by(built.rows(name, "new currency"), "currency_code") == {("USD",): 321, ("EUR",): 321}


def test_without_daily_totals_requests_are_unknown_and_not_summed_across_ad_sources(built):
    assert {(row["ad_requests"], row["match_rate"]) for row in built.rows("admob__app_report", "restated")} == {
        (None, None)
    }


def test_rejected_rows_are_listed_until_their_day_is_read_without_them(built):
    def listed(account):
        return {(row["date_day"], row["is_stray"]) for row in built.rows("admob__rejected_rows", account)}

    assert listed("rejected") == {(march(1), False)}
    assert listed("stray") == {(march(1), True), (None, True)}
    assert listed("date rejected, merged") == {(march(1), True)}
    assert listed("rejected, then mended") == set()


def test_nothing_is_written_into_the_package(built):
    assert not built.package_changed
