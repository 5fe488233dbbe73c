"""Names that look like markup, and warehouses that are large or unusual."""

import pytest

from admob_pipeline.dashboard import series
from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import DOLLARS, EUROS, MARKUP, SCRIPT, count_in_dollars, days_ago, forget, total

APP_REPORT = "admob_marts.admob__app_report"
PLANTED = "main script, main img, main b, main a"


def test_an_app_named_like_a_script_shows_as_text(dashboard, studio):
    assert {SCRIPT, MARKUP} <= {row["title"] for row in dashboard.rows("apps")}
    for section in ("ad-units", "profit", "ads", "anomalies", "why"):
        assert SCRIPT in dashboard.text(section)
    dashboard.pick(App=f"{SCRIPT} (Android)")
    assert SCRIPT in dashboard.text("scope")
    assert f"{SCRIPT} (Android) earned" in dashboard.tip(studio.incident_days()[0])
    assert dashboard.page.locator(PLANTED).count() == 0


def test_every_other_name_shows_as_text(copy, dashboard_of, studio):
    places = {
        "admob_marts.admob__app_report": ("app_name", "apps"),
        "admob_marts.admob__ad_unit_report": ("ad_unit_name", "ad-units"),
        "admob_marts.admob__ad_source_report": ("ad_source_name", "ad-sources"),
        "admob_marts.admob__country_report": ("country", "countries"),
        "admob_marts.admob__anomalies": ("app_name", "anomalies"),
        "admob_marts.google_ads__ad_view": ("campaign_name", "ads"),
        "admob_marts.google_ads__keyword_view": ("keyword", "keywords"),
        "admob_marts.google_ads__campaign_report": ("customer_name", "campaigns"),
        "admob_marts.admob__ad_source_instance_report": ("ad_source_instance_name", "waterfall"),
        "admob_marts.admob__restatements": ("ad_source_name", "restatements"),
    }
    for table, (column, _) in places.items():
        copy.execute(f"update {table} set {column} = %s", MARKUP)
    dashboard = dashboard_of(copy)
    for _, section in places.values():
        assert MARKUP in dashboard.text(section)
    assert MARKUP in dashboard.tip(studio.incident_days()[0])
    assert dashboard.page.locator(PLANTED).count() == 0


def test_sums_stay_exact_past_what_a_float_holds(copy, dashboard_of):
    each = 2**53 + 1
    copy.execute(f"update {APP_REPORT} set currency_code = 'VND', estimated_earnings_micros = {each}")
    [row] = copy.query(f"select count(*) as found from {APP_REPORT}")
    dashboard = dashboard_of(copy)
    dashboard.pick(Period="All history")
    assert micros(dashboard.headline("Revenue")[0]) == each * row["found"]


def test_the_tail_is_folded_into_other_and_totals_stay_whole(copy, dashboard_of, studio, monkeypatch):
    monkeypatch.setattr(series, "MOST_POINTS", 600)
    monkeypatch.setattr(series, "FEWEST_MEMBERS", 1)
    dashboard, days = dashboard_of(copy), days_ago(studio, 30)
    named = []
    for app in (None, studio.apps()[0].app_id):
        dashboard.pick(App=app or "")
        by_country = studio.totals(by=("APP", "COUNTRY"), **days)
        rows = dashboard.all_rows("countries")
        assert [rows[0]["title"], rows[-1]["title"]] == ["United States", "Other"]
        assert micros(rows[0]["Revenue"]) == sum(
            amount for (app_id, country), amount in by_country.items() if country == "US" and app in (None, app_id)
        )
        assert f"names the {len(rows) - 1} countries" in dashboard.text("countries")
        named.append(len(rows))
        for section in ("countries", "ad-units", "ad-sources"):
            assert sum(micros(row["Revenue"]) for row in dashboard.rows(section)) == total(studio, app=app, **days)
    assert named[0] > named[1]


def test_a_folded_file_still_names_each_accounts_own_countries(copy, dashboard_of, studio, monkeypatch):
    monkeypatch.setattr(series, "MOST_POINTS", 600)
    monkeypatch.setattr(series, "FEWEST_MEMBERS", 1)
    count_in_dollars(copy, EUROS)
    dashboard, days = dashboard_of(copy), days_ago(studio, 30)
    for choice, accounts in (("", (DOLLARS, EUROS)), (DOLLARS, (DOLLARS,)), (EUROS, (EUROS,))):
        dashboard.pick(Account=choice)
        by_country = [studio.totals(by=("COUNTRY",), publisher_id=account, **days) for account in accounts]
        rows = {row["title"]: micros(row["Revenue"]) for row in dashboard.all_rows("countries")}
        assert rows["United States"] == sum(own["US",] for own in by_country)
        assert sum(rows.values()) == sum(sum(own.values()) for own in by_country)


def test_a_month_is_called_final_only_when_the_mart_says_so(copy, dashboard_of):
    copy.execute("""
        create or replace table admob_marts.admob__monthly_close as
        select 'pub-1' as publisher_id, 'app' as app_id, 'USD' as currency_code, 1 as estimated_earnings_micros,
            1 as impressions, 0 as month_unattributed_micros, 31 as days_in_month,
            timestamptz '2024-09-01' as frozen_at, timestamptz '2024-09-03 07:00Z' as can_be_final_at, *
        from (
            values (date '2024-08-01', false, 31, 'read_before_freeze'), ('2024-07-01', true, 31, null),
                ('2024-05-01', false, 12, 'days_missing'), ('2024-03-01', false, 31, 'no_receipts'),
                ('2024-01-01', false, 31, 'days_young')
        ) as months (date_month, is_final, days_read, not_final_reason)
    """)
    assert {row["title"]: row["Status"] for row in dashboard_of(copy).rows("close")} == {
        "August 2024": "Provisional Not final: some days were last read before AdMob froze it",
        "July 2024": "Final Every day was read after AdMob froze it",
        "May 2024": "Incomplete Not final: 19 days are missing",
        "March 2024": "Unconfirmed Not final: report_days has no receipts for it",
        "January 2024": "Provisional Not final: its last days settle at 2024-09-03 07:00 UTC",
    }


def test_money_that_cannot_be_compared_is_left_out_of_profit_and_named(copy, dashboard_of, studio):
    copy.execute(
        "update admob_marts.app_profit_report set profit_micros = null where date_day < %s",
        days_ago(studio, 10)["start"],
    )
    dashboard = dashboard_of(copy)
    assert micros(dashboard.total("profit")["Revenue"]) == total(studio, **days_ago(studio, 10))
    left_out = dashboard.text("profit").split("Left out: $")[1].split()[0].replace(",", "")
    assert micros(left_out) == pytest.approx(total(studio, **days_ago(studio, 30, 11)), abs=5000)


def test_marts_alone_give_a_page_without_google_ads_or_false_alarms(copy, dashboard_of, studio):
    copy.execute("drop schema admob_raw cascade")
    for mart in ("ad_view", "keyword_view", "campaign_report"):
        copy.execute(f"drop table admob_marts.google_ads__{mart}")
    copy.execute(f"delete from admob_marts.app_profit_report; delete from {APP_REPORT} where currency_code <> 'USD'")
    dashboard = dashboard_of(copy)
    assert micros(dashboard.headline("Revenue")[0]) == total(studio, **days_ago(studio, 30))
    assert dashboard.page.is_hidden("#google-ads")
    assert dashboard.page.is_hidden("#currency")
    assert dashboard.page.is_hidden("#account")
    assert "Sync history unknown" in dashboard.page.inner_text("header")


def test_a_history_of_only_today_is_shown_as_partial(copy, dashboard_of, studio):
    forget(copy, f"date_day < '{studio.today()}'")
    dashboard = dashboard_of(copy)
    assert list(map(micros, dashboard.headline("Revenue"))) == [total(studio, start=studio.today())]
    assert list(dashboard.chart()) == ["Partial day"]
