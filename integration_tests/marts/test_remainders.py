"""Revenue that is in AdMob's total for a day and in none of its rows. Each case has an account of its own."""

import pytest

from admob_pipeline.transform import transform
from integration_tests.marts.raw import (
    APRIL_3,
    DATABASES,
    DETAIL,
    days,
    joined,
    march,
    mart,
    micros_by,
    new_warehouse,
    placed,
    read,
    store,
    synced,
    totals_of,
    with_remainder,
)

# Of a total of 7,000,000 micros. The second row's country is unknown.
ATTRIBUTED, REMAINDER = {"a/US/x": 1_000_000, "a//y": 2_000_000}, 4_000_000
NAMES = {
    "admob__ad_unit_report": ["app", "ad_unit"],
    "admob__ad_source_report": ["app", "mediation_group", "ad_source"],
    "admob__ad_source_instance_report": ["app", "mediation_group", "ad_source", "ad_source_instance"],
    "admob__country_report": ["app"],
}


def short_day(account, day, micros=REMAINDER, is_remainder=True):
    return with_remainder(read(account, day, APRIL_3, ATTRIBUTED), micros, is_remainder=is_remainder)


def short_detail(account, **remainder):
    """Two days for which daily_totals knows every app."""
    detail = placed(short_day(account, 1, **remainder)) + placed(short_day(account, 2, **remainder))
    return synced(account, [1, 2], detail=detail, totals=totals_of(days(account, [1, 2])), status="differs")


def no_detail(account):
    remainder = short_day(account, 1, 7_000_000)[-1] | {"day_row_count": 1}
    return synced(account, [1], detail=placed([remainder]), totals=totals_of(days(account, [1])), status="differs")


def short_totals(account):
    return synced(account, [1], detail=placed(short_day(account, 1)), status="differs")


def rejected_without_app(account):
    [rejected] = read(account, 1, APRIL_3, {"/US/x": 3}, app_id=None, app_name=None, validation_error="No APP")
    detail = placed(with_remainder([rejected], REMAINDER, is_remainder=True))
    return synced(account, [1], detail=detail, totals=[]) | {"report_days": []}


@pytest.fixture(scope="module", params=DATABASES)
def built(request):
    warehouse = new_warehouse(request.param, request)
    tables = joined(
        short_detail("marked"),
        short_detail("unmarked", is_remainder=None),
        short_detail("wrong remainder", micros=1),
        no_detail("no detail"),
        short_totals("short totals"),
        rejected_without_app("rejected"),
    )
    store(warehouse, tables)
    [failure] = transform(warehouse).failures
    assert "disagree beyond rounding on settled days: wrong remainder, 2 day(s)" in failure
    return warehouse


@pytest.mark.parametrize("account", ["marked", "unmarked"])
@pytest.mark.parametrize("name", [*NAMES, "admob__detail"])
def test_each_mart_of_the_detail_adds_up_to_admob_s_total(built, name, account):
    rows = [row for row in mart(built, name, account) if row["date_day"] == march(1)]
    assert micros_by(rows, "is_remainder") == {(False,): 3_000_000, (True,): REMAINDER}
    assert sum(row["impressions"] for row in rows) == 2500


@pytest.mark.parametrize("name", NAMES)
def test_a_remainder_has_null_ids_and_is_named_unattributed(built, name):
    [row] = mart(built, name, "no detail")
    assert {(row[f"{kind}_id"], row[f"{kind}_name"]) for kind in NAMES[name]} == {(None, "Unattributed")}
    assert (row["app_label"], row["estimated_earnings"]) == ("Unattributed", 7)


def test_a_remainder_is_not_an_unknown_country(built):
    assert micros_by(mart(built, "admob__country_report", "marked"), "country", "is_remainder") == {
        ("US", False): 2_000_000,
        (None, False): 4_000_000,
        (None, True): 8_000_000,
    }


@pytest.mark.parametrize("name", ["admob__app_report", "admob__monthly_close"])
def test_revenue_by_app_is_unattributed_only_where_daily_totals_lacks_the_app_too(built, name):
    assert micros_by(mart(built, name, "no detail"), "app_name") == {("App a",): 3_000_000, ("App b",): 4_000_000}
    assert micros_by(mart(built, name, "short totals"), "app_id", "app_name", "is_remainder") == {
        ("a", "App a", False): 3_000_000,
        (None, "Unattributed", True): REMAINDER,
    }


def test_a_rejected_row_without_an_app_is_no_remainder(built):
    assert micros_by(mart(built, "admob__app_report", "rejected"), "app_name", "is_remainder") == {
        (None, False): 3,
        ("Unattributed", True): REMAINDER,
    }


@pytest.mark.parametrize("account", ["marked", "unmarked"])
def test_each_day_gives_its_unattributed_amount(built, account):
    rows = mart(built, "admob__days", account)
    assert {(row["stream_name"], row["standing"], row["unattributed_micros"]) for row in rows} == {
        (DETAIL, "loaded", REMAINDER),
        ("daily_totals", "loaded", 0),
    }


@pytest.mark.parametrize(("account", "micros"), [("marked", 2 * REMAINDER), ("short totals", REMAINDER)])
def test_the_month_gives_its_unattributed_amount_once_though_both_streams_may_have_it(built, account, micros):
    assert {row["month_unattributed_micros"] for row in mart(built, "admob__monthly_close", account)} == {micros}


def test_a_remainder_reconciles_and_excuses_no_difference(built):
    def judged(account):
        columns = ["difference_micros", "unattributed_micros", "is_accepted", "is_mismatch"]
        return {tuple(row[name] for name in columns) for row in mart(built, "admob__reconciliation", account)}

    assert judged("marked") == {(0, REMAINDER, False, False)}
    assert judged("wrong remainder") == {(-3_999_999, 1, False, True)}
