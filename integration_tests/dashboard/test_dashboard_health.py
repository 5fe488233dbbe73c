"""The page never looks healthier than its data."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from integration_tests.dashboard import variants
from integration_tests.dashboard.browser import Reader, micros
from integration_tests.dashboard.studio import (
    DOLLARS,
    DONG,
    EUROS,
    POUNDS,
    YEN,
    day,
    days_ago,
    sync,
    total,
    written,
)

ACCOUNTS = (DOLLARS, EUROS, YEN, POUNDS, DONG)


def test_a_clean_sync_is_healthy_and_says_nothing_of_the_failure_that_it_mended(dashboard, studio):
    assert dashboard.text("verdict") == "Data is healthy"
    assert dashboard.text("notices") == ""
    assert {row["State"] for row in dashboard.all_rows("freshness")} == {"Fresh"}
    assert [row["Result"] for row in dashboard.rows("runs")] == ["Succeeded", "Failed", "Succeeded"]
    assert "permission" not in dashboard.page.inner_text("body")
    assert "Agrees" in dashboard.text("checks")
    assert studio.incident_days()[0].isoformat() in dashboard.text("anomalies")


@pytest.mark.full
def test_one_refused_report_is_said_at_the_top_with_what_is_behind(behind):
    top = behind.top()
    assert behind.text("verdict") == "The last sync failed"
    assert "Behind: mediation_reports of" in top
    assert f"The detail of {DOLLARS}, {EUROS}, {YEN}, {POUNDS}, and {DONG} ends on {written(day(4))}." in top
    assert re.search(
        r"2026-\d\d-\d\d to 2027-01-02: This user's AdMob role is too narrow", top
    )  # The days it is about.
    assert "healthy" not in top


@pytest.mark.full
def test_detail_that_ends_early_is_not_compared_and_admob_is_not_blamed(behind, studio):
    behind.pick(Period="Last 7 days")
    for section in ("ad-units", "ad-sources", "countries", "waterfall"):
        assert f"No comparison: the detail of {DOLLARS} ends on {written(day(4))}." in behind.text(section)
        assert "Change" not in behind.total(section)
        assert "Unattributed" not in behind.text(section)
    moved = total(studio, **days_ago(7)) - total(studio, **days_ago(14, 8))
    assert micros(behind.total("apps")["Change"]) == moved

    behind.pick_days(**days_ago(7, 4))
    assert "Change" in behind.total("ad-sources")
    assert "ends on" not in behind.text("ad-sources")


@pytest.mark.full
def test_the_page_says_where_google_ads_data_ends(behind):
    end = written(day(10))
    assert f"Google Ads data ends on {end}." in behind.top()
    for section in ("profit", "campaigns", "ads", "keywords"):
        assert re.search(f"Google Ads data of .* ends on {end}", behind.text(section))
    behind.pick_days(**days_ago(20, 10))
    assert "ends on" not in behind.text("google-ads")


@pytest.mark.full
def test_a_failure_of_google_ads_is_said_at_the_top(copy, dashboard_of, studio):
    sync(studio, copy.path, "--no-transform", "--google-ads-command=false", ads={}, exit_code=1)
    dashboard = dashboard_of(copy)
    assert dashboard.text("verdict") == "The last sync failed"
    assert "Behind: Google Ads data" in dashboard.top()


@pytest.mark.full
def test_dead_logins_are_each_said_once_however_often_they_fail(copy, dashboard_of, studio):
    first, *others = tokens = [studio.add_login(account) for account in ACCOUNTS]
    for token in tokens:
        studio.revoke(token)
    logins = {"refresh_token": first, "additional_credentials": [{"refresh_token": token} for token in others]}
    said = []
    for _ in range(2):
        sync(studio, copy.path, "--no-transform", exit_code=1, **logins)
        dashboard = dashboard_of(copy)
        assert dashboard.text("verdict") == "The last sync failed"
        said.append(dashboard.page.locator("#notices li").all_inner_texts())
    assert said[0] == said[1]
    assert len(said[1]) == 2  # The logins are dead, and so no login can read the accounts.
    behind = " ".join(line.partition("Behind:")[2] for line in said[1])
    assert [behind.count(account) for account in ACCOUNTS] == [1] * 5
    assert dashboard.page.inner_text("body").count("The refresh token is expired or revoked") == 1


@pytest.mark.full
def test_an_old_page_says_how_old_it_is_even_if_it_was_left_open(chromium, studio_page):
    with chromium.browser.new_context() as context:  # A context has one clock for all its pages.
        reader = Reader(context.new_page())
        reader.page.clock.install(time=datetime.now(UTC))
        assert reader.open(studio_page).text("verdict") == "Data is healthy"
        reader.page.clock.fast_forward(int(timedelta(days=7, minutes=5).total_seconds() * 1000))
        assert reader.text("verdict") == "This page is 7 days old"
        assert {row["State"] for row in reader.rows("freshness")} == {"Stale"}
        notice = reader.page.query_selector("#notices .notice")
        reader.page.clock.fast_forward(120_000)
        assert notice.is_visible()  # So a list that the reader has opened stays open.
    assert reader.troubles == []


@pytest.mark.full
def test_a_total_says_that_it_leaves_out_apps_in_other_currencies(dashboard):
    assert "5 of 16 apps" in dashboard.page.inner_text("#summary .card")
    assert "5 of 16 apps" in dashboard.text("scope")
    others = re.search(r"the others earn in (.*), and currencies", dashboard.text("comparison"))[1]
    assert set(re.findall("[A-Z]{3}", others)) == {"EUR", "GBP", "JPY", "VND"}
    assert {dashboard.total(section)["detail"] for section in ("apps", "countries", "close")} == {"5 of 16 apps"}
    dashboard.pick(Account=DOLLARS)
    assert "of 16 apps" not in dashboard.page.inner_text("body")


@pytest.mark.full
def test_a_dormant_account_is_not_behind_and_its_real_drop_is_shown(dashboard, studio):
    dashboard.pick(Period="Last 7 days", Account=EUROS)
    now, _, before = dashboard.headline("Revenue")
    assert micros(now) == total(studio, publisher_id=EUROS, **days_ago(7)) > 0
    assert micros(before) == total(studio, publisher_id=EUROS, **days_ago(14, 8))
    assert EUROS not in dashboard.text("comparison")
    chart = dashboard.chart()
    assert chart["This period"][day(1).isoformat()] == 0
    assert chart["Partial day"] == {day(0).isoformat(): 0}


@pytest.mark.full
def test_a_stream_that_failed_is_not_called_fresh(behind):
    rows = behind.all_rows("freshness")
    assert {row["State"] for row in rows if row["title"] == "mediation_reports"} == {"Failed"}
    assert {row["State"] for row in rows if row["title"] in ("daily_totals", "google_ads")} == {"Fresh"}


@pytest.mark.full
def test_trouble_in_the_data_is_shown(variant):
    dashboard = variant(variants.troubled)
    checks = dashboard.text("checks")
    assert "Data needs attention" in dashboard.top()
    assert day(10).isoformat() in checks
    assert "3 rows failed validation" in checks
    assert "AdMob's own reports differ on 1 of" in checks
    assert "Agrees" not in checks


@pytest.mark.full
def test_google_ads_that_stopped_is_named(variant):
    dashboard = variant(variants.troubled)
    assert f"Google Ads data ends on {written(day(10))}." in dashboard.top()
    assert f"This table's Google Ads data ends on {written(day(12))}." in dashboard.text("ads")


@pytest.mark.full
def test_an_account_that_fell_behind_fakes_no_change_and_no_whole_month(variant, studio):
    dashboard, ends = variant(variants.troubled), f"ends on {written(day(10))}"
    assert f"The history of {EUROS} {ends}." in dashboard.top()
    assert day(9).isoformat() in dashboard.chart()["Partial day"]
    assert f"No comparison: the history of {EUROS} {ends}." in dashboard.text("comparison")
    assert len(dashboard.headline("Revenue")) == 1
    assert {row["detail"]: row["Status"] for row in dashboard.rows("close") if row["title"] == "December 2026"} == {
        "": "Incomplete 1 of 2 accounts",
        DOLLARS: "Provisional Not final: its last days settle at 2027-01-03 08:00 UTC",
        EUROS: f"Incomplete Not final: its history {ends}",
    }
    assert f"Not final: its history {ends}" in [row["Reason"] for row in dashboard.download("close")]

    dashboard.pick(App=studio.apps()[0].app_id)
    assert len(dashboard.headline("Revenue")) == 3
    dashboard.follow(f"period=2027-01&account={EUROS}")
    assert dashboard.text("absence") == f"No data yet: the history of {EUROS} {ends}."


@pytest.mark.full
def test_an_old_month_that_is_not_loaded_is_in_sight_in_the_close(variant):
    rows = variant(variants.troubled).follow("currency=JPY").rows("close")
    [february] = [row for row in rows if row["title"] == "February 2026"]
    assert (february["Status"], micros(february["Revenue"])) == ("Incomplete Not final: 28 days are missing", 0)


@pytest.mark.full
def test_a_gap_that_is_too_small_to_show_is_in_the_download(variant):
    dashboard = variant(variants.troubled).follow("currency=JPY")
    rows = dashboard.download("countries")
    assert len(rows) == len(dashboard.all_rows("countries")) + 1
    assert sum(micros(row["Revenue"]) for row in rows) == micros(dashboard.headline("Revenue")[0])


@pytest.mark.full
def test_a_day_without_a_receipt_is_not_taken_for_an_empty_one(variant):
    dashboard = variant(variants.troubled).follow("currency=GBP&period=last-7")
    lacks = f"history of {POUNDS} lacks {written(day(3))}."
    assert f"No comparison: the {lacks}" in dashboard.text("comparison")
    assert f"The {lacks}" in dashboard.top()
    assert "not loaded" in dashboard.tip(day(3))
