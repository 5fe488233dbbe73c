"""Google Ads has its own calendar, and profit hides neither a loss nor what it leaves out."""

from datetime import timedelta

import pytest

from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import (
    DOLLARS,
    EUROS,
    GOOGLE_ADS_DAYS,
    HISTORY_DAYS,
    count_in_dollars,
    day,
    days_ago,
    dollars,
    spent,
    total,
    written,
)

PROFIT = "admob_marts.app_profit_report"
NOTHING = "\N{EN DASH}"
SECTIONS = {"campaigns": lambda fact: True, "ads": lambda fact: fact.ad, "keywords": lambda fact: fact.keyword}


@pytest.fixture
def dollar_ads(story):
    return story.google_ads | {"customers": story.google_ads["customers"][:1]}


def assert_costs(dashboard, config, start, end):
    expected = {section: spent(config, is_counted, start, end) for section, is_counted in SECTIONS.items()}
    assert {section: micros(dashboard.total(section)["Cost"]) for section in SECTIONS} == expected


def month_of(date):
    start = date.replace(day=1)
    return {"start": start, "end": (start + timedelta(31)).replace(day=1) - timedelta(1)}


def test_cost_is_for_the_dates_picked_though_admob_began_later(dashboard, dollar_ads, studio):
    for ago in (HISTORY_DAYS, GOOGLE_ADS_DAYS):
        dashboard.pick(Period=f"{day(studio, ago):%B %Y}")
        assert_costs(dashboard, dollar_ads, **month_of(day(studio, ago)))
    assert f"its history begins on {written(day(studio, HISTORY_DAYS))}" in dashboard.text("absence")

    dashboard.pick(Period="All history")
    assert_costs(dashboard, dollar_ads, **days_ago(studio, GOOGLE_ADS_DAYS, 0))
    assert dashboard.page.input_value("#from") == str(day(studio, GOOGLE_ADS_DAYS))
    assert micros(dashboard.headline("Revenue")[0]) == total(studio)
    assert f"begins on {written(day(studio, HISTORY_DAYS))}" in dashboard.text("comparison")
    early_cost = spent(
        dollar_ads, lambda fact: fact.campaign.store_id, **days_ago(studio, GOOGLE_ADS_DAYS, HISTORY_DAYS + 1)
    )
    assert f"Left out: {dollars(early_cost)} of cost" in dashboard.text("profit")


def test_cost_is_the_same_for_an_account_that_began_later(copy, dashboard_of, dollar_ads, studio):
    count_in_dollars(copy, EUROS)
    dashboard = dashboard_of(copy)
    dashboard.click_day(day(studio, 25))
    dashboard.pick(Account=EUROS)
    assert_costs(dashboard, dollar_ads, **days_ago(studio, 25, 25))
    for days in (days_ago(studio, 30), days_ago(studio, 50, 40)):
        dashboard.pick_days(**days)
        assert_costs(dashboard, dollar_ads, **days)


def test_a_loss_is_never_folded_away(copy, dashboard_of, studio):
    """Of 18 apps that spend $10, the first three earn less than that."""
    copy.execute(f"""
        delete from {PROFIT};
        insert into {PROFIT} by name
        select date '{day(studio, 3)}' as date_day, '{DOLLARS}' as publisher_id, 'app-' || number as app_id,
            'Game ' || number as app_name, 'USD' as currency_code, 'matched' as match_status, false as is_remainder,
            number * 3e6 as estimated_earnings_micros, 10e6 as cost_micros, number * 3e6 - 10e6 as profit_micros
        from range(1, 19) as apps(number)
    """)
    dashboard = dashboard_of(copy)

    def last_profits():
        return [(row["title"], float(row["Profit"])) for row in dashboard.rows("profit")[10:]]

    expected = [("Game 3", -1), ("Game 2", -4), ("Game 1", -7), ("All the rest", 2 + 5 + 8 + 11 + 14)]
    assert last_profits() == expected
    dashboard.on_paper()
    assert last_profits() == expected


def test_restatements_that_cut_are_not_netted_against_those_that_add(copy, dashboard_of):
    copy.execute("""
        create or replace table admob_marts.admob__restatements as
        select * exclude (number) replace (
            100 as old_earnings_micros, case when number % 2 = 0 then 99 else 101 end as new_earnings_micros,
            1 as change_micros, chr(65 + number::int) as restatement_id
        )
        from (from admob_marts.admob__restatements where currency_code = 'USD' limit 1), range(20) as copies(number)
    """)
    folded = {row["title"]: micros(row["Change"]) for row in dashboard_of(copy).rows("restatements")[10:]}
    assert folded == {"All other cuts": -5, "All other rises": 5}


def test_what_profit_leaves_out_for_an_account_makes_up_all_campaigns_cost(dashboard, dollar_ads, studio):
    days = days_ago(studio, 30)
    outside = spent(dollar_ads, lambda fact: fact.campaign.store_id == "com.example.cometkitchen", **days)
    without_app = spent(dollar_ads, lambda fact: not fact.campaign.store_id, **days)
    assert "in no AdMob account" not in dashboard.text("profit")
    dashboard.pick(Account=DOLLARS)
    [note] = dashboard.page.locator("#profit .note", has_text="in no AdMob account").all_inner_texts()
    assert dollars(outside) in note
    assert f"{dollars(without_app)} spent on campaigns that promote no app" in dashboard.text("profit")
    counted = micros(dashboard.total("profit")["Cost"])
    assert counted + outside + without_app == micros(dashboard.total("campaigns")["Cost"])


def test_an_app_without_a_store_id_has_an_unknown_cost_and_not_zero(dashboard, studio):
    [app] = [app.app_id for app in studio.apps() if not app.listed]
    earned = total(studio, app=app, **days_ago(studio, 30))
    [row] = [row for row in dashboard.rows("profit") if micros(row["Revenue"]) == earned]
    assert (row["Cost"], row["Profit"]) == (NOTHING, NOTHING)
    assert row["Why there is no profit"].startswith("Cost is unknown")
    assert [row["Cost"] for row in dashboard.download("profit") if row["ID"] == app] == [""]

    dashboard.pick(App=app)
    sums = dashboard.total("profit")
    assert (micros(sums["Revenue"]), sums["Cost"], sums["Profit"]) == (earned, NOTHING, NOTHING)
