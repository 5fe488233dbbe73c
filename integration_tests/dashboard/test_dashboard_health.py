"""The page never looks healthier than its data."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from admob_pipeline import AdmobError
from admob_pipeline.monitor.runs import recorded_run
from integration_tests.dashboard.browser import Reader, micros
from integration_tests.dashboard.studio import (
    DOLLARS,
    EUROS,
    MARKUP,
    YEN,
    count_in_dollars,
    day,
    days_ago,
    forget,
    sync,
    total,
    written,
)

DAYS = "admob_marts.admob__days"
CLOSE = "admob_marts.admob__monthly_close"


def test_a_clean_sync_is_healthy_and_says_nothing_of_the_failure_that_it_mended(dashboard, studio):
    assert dashboard.text("verdict") == "Data is healthy"
    assert dashboard.text("notices") == ""
    assert {row["State"] for row in dashboard.all_rows("freshness")} == {"Fresh"}
    assert [row["Result"] for row in dashboard.rows("runs")] == ["Succeeded", "Failed", "Succeeded"]
    assert "permission" not in dashboard.page.inner_text("body")
    assert "Agrees" in dashboard.text("checks")
    assert studio.incident_days()[0].isoformat() in dashboard.text("anomalies")


def test_one_refused_report_is_said_at_the_top_with_what_is_behind(reader, story, studio):
    top = reader.open(story.page_when_behind).top()
    assert reader.text("verdict") == "The last sync failed"
    assert "Behind: mediation_reports of" in top
    assert f"The detail of {DOLLARS}, {EUROS}, and {YEN} ends on {written(day(studio, 4))}." in top
    assert "healthy" not in top


def test_detail_that_ends_early_is_not_compared_and_admob_is_not_blamed(reader, story, studio):
    reader.open(story.page_when_behind).pick(Period="Last 7 days")
    for section in ("ad-units", "ad-sources", "countries", "waterfall"):
        assert f"No comparison: the detail of {DOLLARS} ends on {written(day(studio, 4))}." in reader.text(section)
        assert "Change" not in reader.total(section)
        assert "daily totals" not in reader.text(section)
        assert micros(reader.total(section)["Revenue"]) == total(studio, **days_ago(studio, 7, 4))
    moved = total(studio, **days_ago(studio, 7)) - total(studio, **days_ago(studio, 14, 8))
    assert micros(reader.total("apps")["Change"]) == moved

    reader.pick_days(**days_ago(studio, 7, 4))
    assert "Change" in reader.total("ad-sources")
    assert "ends on" not in reader.text("ad-sources")


def test_the_page_says_where_google_ads_data_ends(reader, story, studio):
    end = written(day(studio, 10))
    assert f"Google Ads data ends on {end}." in reader.open(story.page_when_behind).top()
    for section in ("profit", "campaigns", "ads", "keywords"):
        assert re.search(f"Google Ads data of .* ends on {end}", reader.text(section))
    reader.pick_days(**days_ago(studio, 20, 10))
    assert "ends on" not in reader.text("google-ads")


def test_google_ads_that_stopped_is_not_healthy_though_no_sync_failed(copy, dashboard_of, studio):
    for mart, ago in (("campaign_report", 10), ("ad_view", 12)):
        copy.execute(f"delete from admob_marts.google_ads__{mart} where date_day > %s", day(studio, ago))
    dashboard = dashboard_of(copy)
    assert dashboard.text("verdict") == "Some data is behind"
    assert f"This table's Google Ads data ends on {written(day(studio, 12))}." in dashboard.text("ads")


def test_a_failure_of_google_ads_is_said_at_the_top(copy, dashboard_of, studio):
    sync(studio, copy.path, "--no-transform", "--google-ads-command=false", google_ads={}, exit_code=1)
    dashboard = dashboard_of(copy)
    assert dashboard.text("verdict") == "The last sync failed"
    assert "Behind: Google Ads data" in dashboard.top()


def test_dead_logins_are_each_said_once_however_often_they_fail(copy, dashboard_of, studio):
    first, *others = tokens = [studio.add_login(account) for account in (DOLLARS, EUROS, YEN)]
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
    assert [behind.count(account) for account in (DOLLARS, EUROS, YEN)] == [1, 1, 1]
    assert dashboard.page.inner_text("body").count("The refresh token is expired or revoked") == 1


def test_a_drop_in_revenue_is_said_at_the_top_but_not_blamed_on_the_data(copy, dashboard_of, studio):
    for mart in ("days", "norms", "app_report", "ad_source_report", "detail"):
        copy.execute(
            f"update admob_marts.admob__{mart} set estimated_earnings_micros = 1 where date_day = %s", day(studio, 2)
        )
    dashboard = dashboard_of(copy)
    assert dashboard.text("verdict") == "Revenue needs attention"
    assert f"admob explain {day(studio, 2)}" in dashboard.text("notices")


def test_a_failures_cause_shows_as_text(copy, dashboard_of):
    with pytest.raises(AdmobError), copy.lock() as locked, recorded_run(locked):
        raise AdmobError(MARKUP)
    assert MARKUP in dashboard_of(copy).text("notices")


def test_an_old_page_says_how_old_it_is_even_if_it_was_left_open(chromium, studio_page):
    with chromium.browser.new_context() as context:  # A context has one clock for all its pages.
        reader = Reader(context.new_page())
        reader.page.clock.install(time=datetime.now(UTC))
        assert reader.open(studio_page).text("verdict") == "Data is healthy"
        reader.page.clock.fast_forward(int(timedelta(days=7, minutes=5).total_seconds() * 1000))
        for _ in ("left open", "opened now"):
            assert reader.text("verdict") == "This page is 7 days old"
            assert {row["State"] for row in reader.rows("freshness")} == {"Stale"}
            reader.open(studio_page)
    assert reader.troubles == []


def test_apps_that_spend_in_another_currency_stay_in_profit_with_the_reason(copy, dashboard_of, studio):
    app, days = studio.apps()[0].app_id, days_ago(studio, 30)
    copy.execute(f"""
        create or replace table admob_marts.app_profit_report as
        with split as (
            select * replace (null::bigint as profit_micros, 'different_currencies' as match_status)
            from admob_marts.app_profit_report where app_id = '{app}'
        )
        select * replace (0 as cost_micros) from split
        union all select * replace ('GBP' as currency_code, 0 as estimated_earnings_micros, 7 as cost_micros) from split
        union all from admob_marts.app_profit_report where app_id is distinct from '{app}'
    """)
    dashboard = dashboard_of(copy)
    for currency in ("GBP", "USD"):
        dashboard.pick(Currency=currency)
        [row] = [row for row in dashboard.download("profit") if row["ID"] == app]
        assert (row["Profit"], row["Revenue currency"], row["Cost currency"]) == ("", "USD", "GBP")
        assert (micros(row["Revenue"]), micros(row["Cost"])) == (total(studio, app=app, **days), 7 * 30)
        assert "Currencies differ: earns in USD, spends in GBP" in dashboard.text("profit")
        assert "only one source" not in dashboard.text("profit")
    assert micros(dashboard.total("profit")["Revenue"]) == total(studio, **days) - total(studio, app=app, **days)


def test_a_total_says_that_it_leaves_out_apps_in_other_currencies(dashboard):
    assert "5 of 8 apps" in dashboard.page.inner_text("#summary .card")
    assert "5 of 8 apps" in dashboard.text("scope")
    assert "the others earn in EUR and JPY" in dashboard.text("comparison")
    assert {dashboard.total(section)["detail"] for section in ("apps", "countries", "close")} == {"5 of 8 apps"}
    dashboard.pick(Account=DOLLARS)
    assert "of 8 apps" not in dashboard.page.inner_text("body")


def test_a_month_stays_picked_for_an_app_whose_account_has_not_reached_it(copy, dashboard_of, studio):
    month = studio.today().replace(day=1)
    count_in_dollars(copy, YEN)
    forget(copy, f"publisher_id = '{DOLLARS}' and date_day >= '{month}'")
    copy.execute(
        "delete from admob_marts.admob__monthly_close where date_month = %s and publisher_id = %s", month, DOLLARS
    )
    dashboard = dashboard_of(copy)
    dashboard.pick(Period=f"{month:%B %Y}", App=studio.apps()[0].app_id)
    assert dashboard.page.input_value("#period") == f"{month:%Y-%m}"
    assert f"No data yet: the history of {DOLLARS} ends on {written(month - timedelta(1))}." == dashboard.text(
        "absence"
    )
    assert dashboard.page.is_hidden("#summary")
    assert dashboard.page.is_hidden("#apps")


def test_an_account_that_fell_behind_or_began_late_fakes_no_change(copy, dashboard_of, studio):
    count_in_dollars(copy, EUROS)
    forget(copy, f"publisher_id = '{EUROS}' and date_day not between '{day(studio, 20)}' and '{day(studio, 10)}'")
    dashboard = dashboard_of(copy)
    ends = f"history of {EUROS} ends on {written(day(studio, 10))}."
    assert f"The {ends}" in dashboard.top()
    assert day(studio, 9).isoformat() in dashboard.chart()["Partial day"]
    for days in (days_ago(studio, 7), days_ago(studio, 3), days_ago(studio, 11, 9)):
        dashboard.pick_days(**days)
        assert f"No comparison: the {ends}" in dashboard.text("comparison")
        assert len(dashboard.headline("Revenue")) == 1
    dashboard.pick_days(**days_ago(studio, 14, 10))
    assert f"No comparison: the history of {EUROS} begins" in dashboard.text("comparison")

    dashboard.pick_days(**days_ago(studio, 2))  # It is in neither period.
    assert f"The {ends}" in dashboard.text("comparison")
    assert micros(dashboard.headline("Revenue")[2]) == total(studio, **days_ago(studio, 9, 8))
    dashboard.pick_days(**days_ago(studio, 12, 10))
    assert len(dashboard.headline("Revenue")) == 3
    dashboard.pick(Period="Last 7 days", App=studio.apps(DOLLARS)[0].app_id)
    assert len(dashboard.headline("Revenue")) == 3


def test_a_day_without_a_receipt_is_not_taken_for_an_empty_one(copy, dashboard_of, studio):
    forget(copy, f"date_day = '{day(studio, 3)}'")
    dashboard = dashboard_of(copy)
    assert f"No comparison: the history of {DOLLARS} lacks {written(day(studio, 3))}." in dashboard.text("comparison")
    assert "not loaded" in dashboard.tip(day(studio, 3))
    assert dashboard.text("verdict") == "Some data is behind"


def test_a_dormant_account_is_not_behind_and_its_real_drop_is_shown(dashboard, studio):
    dashboard.pick(Period="Last 7 days", Account=YEN)
    now, _, before = dashboard.headline("Revenue")
    assert micros(now) == total(studio, publisher_id=YEN, **days_ago(studio, 7)) > 0
    assert micros(before) == total(studio, publisher_id=YEN, **days_ago(studio, 14, 8))
    assert YEN not in dashboard.text("comparison")
    chart = dashboard.chart()
    assert chart["This period"][day(studio, 1).isoformat()] == 0
    assert chart["Partial day"] == {studio.today().isoformat(): 0}


def test_a_day_that_is_empty_so_far_in_one_account_is_still_partial(copy, dashboard_of, studio):
    count_in_dollars(copy, YEN)
    copy.execute(
        f"update {DAYS} set is_arriving = false where publisher_id = %s", DOLLARS
    )  # As if it were a day ahead.
    assert list(dashboard_of(copy).chart()["Partial day"]) == [studio.today().isoformat()]


def test_trouble_in_the_data_is_shown(copy, dashboard_of, studio):
    odd = day(studio, 10)
    copy.execute("update admob_marts.admob__reconciliation set is_mismatch = true where date_day = %s", odd)
    copy.execute("insert into admob_marts.admob__rejected_rows (id) values ('a'), ('b'), ('c')")
    copy.execute("delete from admob_marts.admob__country_report where country = 'US'")
    dashboard = dashboard_of(copy)
    assert "Data needs attention" in dashboard.page.inner_text("header")
    assert odd.isoformat() in dashboard.text("checks")
    assert "3 rows failed validation" in dashboard.text("checks")
    assert "less than its daily totals" in dashboard.text("countries")
    assert "daily totals" not in dashboard.text("ad-units")


def test_an_accepted_difference_is_not_called_agreement(copy, dashboard_of, studio):
    copy.execute(
        "update admob_marts.admob__reconciliation set is_accepted = true where date_day = %s and publisher_id = %s",
        days_ago(studio, 10)["start"],
        DOLLARS,
    )
    checks = dashboard_of(copy).text("checks")
    assert "AdMob's own reports differ on 1 of" in checks
    assert "Agrees" not in checks


def test_a_stream_that_failed_is_not_called_fresh(reader, story):
    rows = reader.open(story.page_when_behind).all_rows("freshness")
    assert {row["State"] for row in rows if row["title"] == "mediation_reports"} == {"Failed"}
    assert {row["State"] for row in rows if row["title"] in ("daily_totals", "google_ads")} == {"Fresh"}


def test_an_open_month_says_that_an_account_lacks_days(copy, dashboard_of, studio):
    month_end = studio.today().replace(day=1) - timedelta(1)
    last_read = month_end - timedelta(3)
    count_in_dollars(copy, EUROS)
    copy.execute(f"""
        delete from {DAYS} where publisher_id = '{EUROS}';
        insert into {DAYS} select * replace ('{EUROS}' as publisher_id) from {DAYS}
        where publisher_id = '{DOLLARS}' and date_day <= '{last_read}';
        delete from {CLOSE} where date_month <> '{month_end.replace(day=1)}' or publisher_id <> '{DOLLARS}';
        update {CLOSE} set is_final = false, frozen_at = now() + interval 1 day;
        insert into {CLOSE} select * replace ('{EUROS}' as publisher_id, null as app_id) from {CLOSE};
    """)
    dashboard = dashboard_of(copy)
    missing = f"Not final: 3 days are missing, as the history ends on {written(last_read)}"
    assert {row["detail"]: row["Status"] for row in dashboard.rows("close")} == {
        "": "Incomplete 1 of 2 accounts",
        DOLLARS: "Open Not final: AdMob can still change it",
        EUROS: f"Incomplete {missing}",
    }
    assert dashboard.download("close")[1]["Reason"] == missing
