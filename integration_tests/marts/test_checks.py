"""Each day's standing, the monthly close, reconciliation and anomalies, each case on an account of its own."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest

from admob_pipeline import AdmobError
from admob_pipeline.transform import transform
from integration_tests.marts.raw import (
    APRIL_3,
    DATABASES,
    DETAIL,
    EARNINGS,
    RECEIPTS,
    TOTALS,
    days,
    joined,
    march,
    mart,
    micros_by,
    new_warehouse,
    noon,
    placed,
    read,
    receipts,
    store,
    synced,
    totals_of,
)

MARCH = range(1, 32)
PACIFIC_APRIL_3 = datetime(2025, 4, 3, 7, tzinfo=UTC)


def without(tables, stream, is_lost):
    return tables | {stream: [row for row in tables[stream] if not is_lost(row)]}


def lost(account, day, place=None, stream=DETAIL, numbers=(1, 2, 3)):
    """Complete days, less one of them or one of its rows."""
    return without(
        synced(account, numbers),
        stream,
        lambda row: row["date"] == march(day) and place in (None, row["day_row_number"]),
    )


# Why March is not final, and the tables.
CLOSES = {
    "full month": (None, lambda a: synced(a, MARCH)),
    "unchanged since before the freeze": (None, lambda a: synced(a, MARCH, detail=days(a, MARCH, noon(31)))),
    "empty days": (None, lambda a: synced(a, MARCH, detail=days(a, [5, 6, 20]))),
    "expired": (None, lambda a: synced(a, MARCH, noon(400), days(a, MARCH[3:]), status="expired")),
    "old detail deleted": (None, lambda a: without(synced(a, MARCH), DETAIL, lambda row: row["date"] < march(9))),
    "no receipts": ("no_receipts", lambda a: synced(a, MARCH) | {RECEIPTS: []}),
    "some receipts": ("no_receipts", lambda a: joined(synced(a, [1]) | {RECEIPTS: []}, synced(a, MARCH[1:]))),
    "not checked since the freeze": ("month_open", lambda a: synced(a, MARCH, noon(32) - timedelta(hours=3))),
    "history starts late": ("days_missing", lambda a: synced(a, range(2, 33))),
    "history ends early": ("days_missing", lambda a: synced(a, range(31))),
    "hole in history": ("days_missing", lambda a: synced(a, {*MARCH} - {15})),
    "total lost": ("days_missing", lambda a: lost(a, 15, 1, TOTALS, MARCH)),
    "one day read too soon": ("read_before_freeze", lambda a: joined(synced(a, [1], noon(31)), synced(a, MARCH[1:]))),
    "checked on the 1st, after the freeze": ("days_young", lambda a: synced(a, MARCH, noon(32))),
    "checked late on the 2nd": ("days_young", lambda a: synced(a, MARCH, PACIFIC_APRIL_3 - timedelta(seconds=1))),
    "checked as the 3rd began": (None, lambda a: synced(a, MARCH, PACIFIC_APRIL_3)),
}


def differing(account):
    """AdMob's detail exceeds its own total."""
    detail = days(account, [1], earnings={"a/US/x": 7_010_000})
    over = synced(account, [1], detail=detail, status="differs", total_earnings_micros=7_000_000)
    whole = synced(account, [1], account_currency_code="EUR", account_earnings_micros=6_300_000)
    return whole | {DETAIL: over[DETAIL], RECEIPTS: [over[RECEIPTS][0], whole[RECEIPTS][1]]}


def returned_after_deletion(account):
    tables = without(synced(account, [1, 2, 3], noon(40), days(account, [1, 2, 3])), DETAIL, lambda _: True)
    return joined(tables, {DETAIL: days(account, [1], noon(40)) + days(account, [3])})


def stale(account):
    """The state was lost just as the day shrank."""
    return joined(synced(account, [1]), {DETAIL: days(account, [1], noon(9), EARNINGS | {"b/FR/x": 5})[3:]})


def restamped(account, **columns):
    tables = synced(account, [1])
    return tables | {DETAIL: [row | columns for row in tables[DETAIL]]}


# The standing of the detail of each day from 1 March, and the tables.
STANDINGS = {
    "row lost": (["loaded", "mismatch", "loaded"], lambda a: lost(a, 2, 1)),
    "last row lost": (["loaded", "mismatch", "loaded"], lambda a: lost(a, 2, 3)),
    "day lost": (["loaded", "mismatch", "loaded"], lambda a: lost(a, 2)),
    "first day deleted": (["deleted", "loaded", "loaded"], lambda a: lost(a, 1)),
    "restated after its deletion": (["loaded", "deleted", "loaded"], returned_after_deletion),
    "stale row": (["mismatch"], stale),
    "other currency": (["mismatch"], lambda a: restamped(a, currency_code="EUR")),
    "other money": (["mismatch"], lambda a: restamped(a, estimated_earnings_micros=2_333_333)),
    "ahead of its receipt": (["unconfirmed"], lambda a: restamped(a, estimated_earnings_micros=1, synced_at=noon(35))),
    "half sent": (["unconfirmed"], lambda a: synced(a, [1]) | {DETAIL: days(a, [1])[:1], RECEIPTS: []}),
    "differs": (["loaded"], differing),
    "emptied before the upgrade": (
        ["loaded"],
        lambda a: synced(a, [1], detail=[]) | {DETAIL: read(a, 1, noon(9), EARNINGS)},
    ),
    "receipts appended": (["loaded"], lambda a: joined(synced(a, [1]), synced(a, [1], noon(9), detail=[]))),
}
# Each was read at 17:30 UTC on 1 March, which is midnight in Yangon.
OLD_ZONES = {"Asia/Calcutta": True, "Asia/Rangoon": False, "Asia/Saigon": False, "Europe/Kiev": True}


def weeks():
    """Six weeks with weekends of five times the revenue, one day without an app, and a quiet start to today."""
    for day in range(1, 44):
        scale = 0.01 if day == 43 else 5 if march(day).weekday() >= 5 else 1
        earnings = {f"{app}/{country}/x": int(100_000 * scale) + day for app in "ab" for country in "ABCDEFGHIJKL"}
        if day == 32:
            earnings = {key: micros for key, micros in earnings.items() if key.startswith("a")}
        yield from days("rhythm", [day], noon(43), earnings)


def namesakes():
    def app(account, app_id, name, platform):
        return read(account, 1, APRIL_3, {f"{app_id}/US/x": 1}, app_name=name, platform=platform, day_row_count=None)

    apps = {
        "pub-1": [(1, "Solo", "iOS"), (2, "Game", "iOS"), (3, "Game", "Android"), (4, "Unattributed", "iOS")],
        "pub-2": [(5, "Game", "Android"), (6, "Twin", "iOS"), (7, "Twin", "iOS")],
    }
    reads = {account: [row for each in own for row in app(account, *each)] for account, own in apps.items()}
    return {account: placed([*rows[:-1], rows[-1] | {"day_row_count": len(rows)}]) for account, rows in reads.items()}


def other_cases():
    yield synced("rhythm", range(1, 44), noon(43), list(weeks()))
    yield synced("half never read", [*range(-20, 16), *range(32, 40)], noon(52))
    yield without(synced("totals only", [1]) | {DETAIL: []}, RECEIPTS, lambda row: row["stream"] == DETAIL)
    moving = [days("still moving", [32, 33, 34], earnings={"a/US/x": micros}) for micros in (500, 9000)]
    yield {DETAIL: moving[0], TOTALS: totals_of(moving[1])}
    for zone in OLD_ZONES:
        moment = noon(1) + timedelta(hours=5.5)
        yield synced(zone, [1], moment, days(zone, [1], moment, reporting_time_zone=zone))
    yield {"apps": [{"publisher_id": "full month", "app_id": "a", "display_name": "Listed", "synced_at": APRIL_3}]}
    yield from (synced(account, [1], detail=rows) for account, rows in namesakes().items())
    yield synced("one line", [1], detail=days("one line", [1], earnings={"a/US/x": 1, "a/DE/x": 1}))
    custom = days("custom", [1, 2], earnings={"a/US/x": 1}, validation_error="CLICKS is negative", raw_row="{}")
    yield {"by_sdk": custom[:1], RECEIPTS: receipts("by_sdk", "custom", [1, 2], APRIL_3, custom)}


def forget_old_zones(warehouse):
    """Makes this database refuse them, as Postgres does on a system without the legacy names."""
    warehouse.execute(f"""
        alter function pg_catalog.timezone(text, timestamptz) rename to any_timezone;
        create function pg_catalog.timezone(text, timestamptz) returns timestamp language sql
            return any_timezone(case when $1 in {tuple(OLD_ZONES)} then 'Unknown/Zone' else $1 end, $2)
    """)
    with pytest.raises(AdmobError, match="not recognized"):
        warehouse.query("select now() at time zone 'Asia/Calcutta'")


@pytest.fixture(scope="module", params=DATABASES)
def built(request):
    warehouse = new_warehouse(request.param, request)
    cases = [make(account) for account, (_, make) in (CLOSES | STANDINGS).items()]
    store(warehouse, joined(*cases, *other_cases()))
    warehouse.execute("create view admob_raw.current_by_sdk as select * from admob_raw.by_sdk")
    if request.param == "postgres":
        forget_old_zones(warehouse)
    progress = []
    result = transform(warehouse, progress=progress.append)
    return SimpleNamespace(warehouse=warehouse, result=result, progress=progress)


@pytest.mark.parametrize("account", CLOSES)
def test_a_month_is_final_only_if_each_day_is_settled_and_was_checked_after_the_freeze(built, account):
    reason, make = CLOSES[account]
    rows = [row for row in mart(built.warehouse, "admob__monthly_close", account) if row["date_month"] == march(1)]
    assert {(row["is_final"], row["not_final_reason"]) for row in rows} == {(reason is None, reason)}
    sent = [row for row in make(account)[TOTALS] if row["date"].month == 3]
    assert micros_by(rows, "app_id") == micros_by(sent, "app_id")


@pytest.mark.parametrize(
    ("account", "moment"),
    [("full month", PACIFIC_APRIL_3), ("Asia/Calcutta", datetime(2025, 4, 2, 18, 30, tzinfo=UTC))],
)
def test_a_month_can_be_final_from_the_start_of_the_3rd_in_the_account_s_zone(built, account, moment):
    assert {row["can_be_final_at"] for row in mart(built.warehouse, "admob__monthly_close", account)} == {moment}


@pytest.mark.parametrize("account", STANDINGS)
def test_each_day_s_rows_are_held_to_its_receipt(built, account):
    rows = [row for row in mart(built.warehouse, "admob__days", account) if row["stream_name"] == DETAIL]
    assert [row["standing"] for row in sorted(rows, key=lambda row: row["date_day"])] == STANDINGS[account][0]


def test_a_custom_report_is_held_to_its_receipts_too(built):
    rows = mart(built.warehouse, "admob__days", "custom")
    assert {(row["stream_name"], row["date_day"], row["standing"], row["is_revenue_source"]) for row in rows} == {
        ("by_sdk", march(1), "loaded", False),
        ("by_sdk", march(2), "mismatch", False),
    }


def test_stale_rows_reach_no_mart(built):
    assert micros_by(mart(built.warehouse, "admob__country_report", "stale row")) == {(): 7_000_000}
    assert mart(built.warehouse, "admob__country_report", "emptied before the upgrade") == []


def test_lost_rows_are_a_mismatch_and_nothing_else_is(built):
    rows = [row for row in mart(built.warehouse, "admob__reconciliation") if row["is_mismatch"]]
    assert {(row["publisher_id"], row["date_day"], row["difference_micros"]) for row in rows} == {
        ("row lost", march(2), -1_000_000),
        ("last row lost", march(2), -4_000_000),
        ("day lost", march(2), -7_000_000),
        ("total lost", march(15), 3_000_000),
        ("other currency", march(1), 7_000_000),
        ("other currency", march(1), -7_000_000),
    }


def test_a_receipt_that_differs_explains_a_difference_which_stays_in_sight(built):
    rows = [row for row in mart(built.warehouse, "admob__reconciliation") if row["is_accepted"]]
    assert [(row["publisher_id"], row["difference_micros"]) for row in rows] == [("differs", 10_000)]


def test_a_day_has_its_earnings_in_the_currency_that_admob_pays(built):
    [row] = [row for row in mart(built.warehouse, "admob__days", "differs") if row["is_revenue_source"]]
    assert (row["account_currency_code"], row["account_earnings"]) == ("EUR", Decimal("6.3"))


def test_both_checks_fail_the_run_and_skip_nothing(built):
    assert len(built.result.failures) == 2
    assert any("last row lost, 1 day(s) from 2025-03-02" in failure for failure in built.result.failures)
    assert built.progress[-1].endswith(f" of {built.result.models + built.result.tests + 2})")


@pytest.mark.parametrize("zone", OLD_ZONES)
def test_a_zone_s_old_spelling_is_understood_and_kept(built, zone):
    rows = mart(built.warehouse, "admob__app_report", zone)
    assert {(row["reporting_time_zone"], row["is_partial_day"]) for row in rows} == {(zone, OLD_ZONES[zone])}


def test_days_that_were_never_read_are_no_anomaly(built):
    assert mart(built.warehouse, "admob__anomalies", "half never read") == []


def test_a_vanished_app_is_the_only_anomaly_despite_weekends_and_today(built):
    rows = mart(built.warehouse, "admob__anomalies", "rhythm")
    assert {(row["date_day"], row["app_id"], row["measure"], row["observed"], row["expected"]) for row in rows} == {
        (march(32), "b", "revenue", 0, Decimal("1.200174")),
        (march(32), "b", "row_count", 0, 12),
    }


def test_an_app_that_is_not_listed_is_kept_under_its_label(built):
    rows = mart(built.warehouse, "admob__app_report", "full month")
    assert {(row["app_name"], row["platform"]) for row in rows} == {("Listed", "Android"), ("App b", "Android")}


@pytest.mark.parametrize("name", ["admob__app_report", "admob__ad_source_report", "admob__monthly_close"])
def test_namesake_apps_are_told_apart_by_platform_and_then_account(built, name):
    rows = [row for account in ("pub-1", "pub-2") for row in mart(built.warehouse, name, account)]
    assert {row["app_id"]: (row["app_name"], row["app_label"]) for row in rows} == {
        "1": ("Solo", "Solo"),
        "2": ("Game", "Game (iOS)"),
        "3": ("Game", "Game (Android, pub-1)"),
        "4": ("Unattributed", "Unattributed (iOS)"),
        "5": ("Game", "Game (Android, pub-2)"),
        "6": ("Twin", "Twin (iOS, pub-2, 6)"),
        "7": ("Twin", "Twin (iOS, pub-2, 7)"),
    }


def test_an_ad_unit_has_a_match_rate_only_where_no_request_is_counted_twice(built):
    def figures(account):
        [row] = [row for row in mart(built.warehouse, "admob__ad_unit_report", account) if row["app_id"] == "a"]
        return [row[name] for name in ("ad_requests", "matched_requests", "match_rate", "show_rate")]

    assert figures("one line") == [4000, 3000, 0.75, 2 / 3]
    assert figures("stale row") == [None, 3000, None, 2 / 3]


def test_requests_come_from_daily_totals_even_without_detail(built):
    rows = mart(built.warehouse, "admob__app_report", "totals only")
    assert {(row["app_id"], row["estimated_earnings"], row["ad_requests"], row["match_rate"]) for row in rows} == {
        ("a", Decimal(3), 2000, 0.75),
        ("b", Decimal(4), 2000, 0.75),
    }


def test_each_line_of_a_waterfall_has_its_share_and_rates(built):
    rows = mart(built.warehouse, "admob__ad_source_instance_report", "stale row")
    rates = ["group_earnings_share", "match_rate", "show_rate", "ecpm", "request_rpm"]
    assert {(row["app_id"], row["ad_source_instance_name"]): [row[rate] for rate in rates] for row in rows} == {
        ("a", "Line x"): [1 / 3, 0.75, 2 / 3, 1, 0.5],
        ("a", "Line y"): [2 / 3, 0.75, 2 / 3, 2, 1],
        ("b", "Line x"): [1, 0.75, 2 / 3, 4, 2],
    }


def test_a_custom_report_s_rejected_rows_are_listed_once_despite_a_view_on_it(built):
    rows = mart(built.warehouse, "admob__rejected_rows")
    assert [(row["stream_name"], row["raw_row"]) for row in rows] == [("by_sdk", "{}")]
