"""Google Ads has its own calendar, and profit hides neither a loss nor what it leaves out."""

from datetime import date

import pytest

from admob_sandbox import google_ads
from integration_tests.dashboard import variants
from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import (
    DOLLARS,
    DONG,
    EUROS,
    GOOGLE_ADS_DAYS,
    HISTORY_DAYS,
    NOTHING,
    day,
    days_ago,
    money,
    spent,
    total,
    written,
)

SECTIONS = {"campaigns": lambda fact: True, "ads": lambda fact: fact.ad, "keywords": lambda fact: fact.keyword}


@pytest.fixture
def dollar_ads(story):
    return story.google_ads | {"customers": story.google_ads["customers"][:1]}


def assert_costs(dashboard, config, start, end):
    expected = {section: spent(config, is_counted, start, end) for section, is_counted in SECTIONS.items()}
    assert {section: micros(dashboard.total(section)["Cost"]) for section in SECTIONS} == expected


@pytest.mark.full
def test_cost_is_for_the_dates_picked_though_admob_began_later(dashboard, dollar_ads, studio):
    dashboard.pick(Period="October 2026")
    assert_costs(dashboard, dollar_ads, date(2026, 10, 1), date(2026, 10, 31))
    dashboard.pick(Period="September 2026")
    assert_costs(dashboard, dollar_ads, date(2026, 9, 1), date(2026, 9, 30))
    assert f"its history begins on {written(day(HISTORY_DAYS))}" in dashboard.text("absence")

    dashboard.pick(Period="All history")
    assert_costs(dashboard, dollar_ads, **days_ago(GOOGLE_ADS_DAYS, 0))
    assert micros(dashboard.headline("Revenue")[0]) == total(studio)
    assert f"begins on {written(day(HISTORY_DAYS))}" in dashboard.text("comparison")


@pytest.mark.full
def test_days_that_only_one_source_has_are_in_profits_totals_but_not_in_its_profit(behind, dollar_ads, story, studio):
    """Google Ads is loaded until ten days ago, and from long before AdMob's first day."""

    dollar_ads |= {"end_date": str(day(10))}
    stores = {app.store_id for app in studio.apps() if app.listed}
    early_cost = spent(
        dollar_ads, lambda f: f.campaign.store_id in stores, **days_ago(GOOGLE_ADS_DAYS, HISTORY_DAYS + 1)
    )
    all_cost = spent(dollar_ads, lambda fact: fact.campaign.store_id, **days_ago(GOOGLE_ADS_DAYS, 10))
    behind.pick(Period="All history")
    [row] = [row for row in behind.rows("profit") if row["title"] == "Days that can't be compared"]
    assert micros(row["Revenue"]) == total(studio, **days_ago(9, 0))
    assert (micros(row["Cost"]), row["Profit"]) == (early_cost, NOTHING)
    whole = behind.total("profit")
    assert whole["Revenue"] == behind.headline("Revenue")[0]
    earned = sum(amount for (when, *_), amount in story.totals_before.items() if when <= day(10))
    assert (micros(whole["Cost"]), micros(whole["Profit"])) == (all_cost, earned - (all_cost - early_cost))


def test_with_cost_in_another_currency_profits_total_is_the_sum_of_its_rows(dashboard, story, studio):
    days, config = days_ago(30), story.google_ads | {"customers": story.google_ads["customers"][-1:]}
    dashboard.follow(f"account={DONG}&period=custom&from={days['start']}&to={days['end']}")
    rows, whole = dashboard.download("profit"), dashboard.total("profit")
    earned = total(studio, publisher_id=DONG, **days)
    assert sum(micros(row["Revenue"]) for row in rows) == micros(whole["Revenue"]) == earned
    assert len(rows) == len(studio.apps(DONG))
    stores = {app.store_id for app in studio.apps(DONG)}
    assert micros(whole["Cost"]) == spent(config, lambda fact: fact.campaign.store_id in stores - {None}, **days)
    assert (whole["Profit"], whole["Return on ad spend"]) == (NOTHING, NOTHING)
    advertised = [row for row in rows if row["Cost currency"] == "CHF"]
    assert {(row["Profit"], row["Revenue currency"]) for row in advertised} == {("", "VND")}
    assert "Currencies differ: earns in VND, spends in CHF" in dashboard.text("profit")

    dashboard.pick(Currency="CHF")
    assert "Currencies differ: earns in VND, spends in CHF" in dashboard.text("profit")
    assert dashboard.text("absence") == "No AdMob account earns in CHF."


@pytest.mark.full
def test_cost_is_the_same_for_an_account_that_began_later(variant, dollar_ads):
    dashboard = variant(variants.troubled)
    dashboard.click_day(day(25))
    dashboard.pick(Account=EUROS)
    assert_costs(dashboard, dollar_ads, **days_ago(25, 25))
    for days in (days_ago(30, 13), days_ago(80, 70)):
        dashboard.pick_days(**days)
        assert_costs(dashboard, dollar_ads, **days)


@pytest.mark.full
def test_a_loss_is_never_folded_away(variant):
    dashboard = variant(variants.unusual)

    def last_profits():
        return [(row["detail"] or row["title"], float(row["Profit"])) for row in dashboard.rows("profit")[10:]]

    expected = [("app-3", -1), ("app-2", -4), ("app-1", -7), ("All the rest", 2 + 5 + 8 + 11 + 14)]
    assert last_profits() == expected
    dashboard.on_paper()
    assert last_profits() == expected


@pytest.mark.full
def test_what_profit_leaves_out_for_an_account_makes_up_all_campaigns_cost(dashboard, dollar_ads, studio):
    days = days_ago(30)
    outside = spent(dollar_ads, lambda fact: fact.campaign.store_id == "com.example.cometkitchen", **days)
    without_app = spent(dollar_ads, lambda fact: not fact.campaign.store_id, **days)
    assert "in no AdMob account" not in dashboard.text("profit")
    dashboard.pick(Account=DOLLARS)
    [note] = dashboard.page.locator("#profit .note", has_text="in no AdMob account").all_inner_texts()
    assert money(outside) in note
    assert f"{money(without_app)} spent on campaigns that promote no app" in dashboard.text("profit")
    counted = micros(dashboard.total("profit")["Cost"])
    assert counted + outside + without_app == micros(dashboard.total("campaigns")["Cost"])


@pytest.mark.full
def test_an_app_without_a_store_id_has_an_unknown_cost_and_not_zero(dashboard, studio):
    [app] = [app.app_id for app in studio.apps() if not app.listed]
    earned = total(studio, app=app, **days_ago(30))
    [row] = [row for row in dashboard.rows("profit") if micros(row["Revenue"]) == earned]
    assert (row["Cost"], row["Profit"]) == (NOTHING, NOTHING)
    assert row["Why there is no profit"].startswith("Cost is unknown")
    assert [row["Cost"] for row in dashboard.download("profit") if row["ID"] == app] == [""]

    dashboard.pick(App=app)
    sums = dashboard.total("profit")
    assert (micros(sums["Revenue"]), sums["Cost"], sums["Profit"]) == (earned, NOTHING, NOTHING)


@pytest.mark.full
def test_google_ads_sections_equal_the_stand_in(dashboard, story, studio):
    config, days = dict(story.google_ads), days_ago(30)
    config["customers"] = config["customers"][:1]

    def spent(by, metric="cost_micros"):
        return google_ads.totals(config, lambda f: by(f) if days["start"] <= f.day <= days["end"] else None, metric)

    def ad(fact):
        return fact.ad and (fact.ad_group.id, fact.ad.id)

    for section, by in (("ads", ad), ("keywords", lambda fact: fact.keyword and (fact.ad_group.id, fact.keyword.id))):
        costs = [micros(row["Cost"]) for row in dashboard.all_rows(section)]
        assert costs == sorted(spent(by).values(), reverse=True)
    cost, clicks, impressions, interactions, conversions = (
        float(sum(spent(ad, metric).values()))
        for metric in ("cost_micros", "clicks", "impressions", "interactions", "conversions")
    )
    ratios = [float(dashboard.total("ads")[title]) for title in ("CTR", "Avg. CPC", "Conv. rate", "Cost / conv.")]
    expected = [clicks / impressions, cost / 1e6 / clicks, conversions / interactions, cost / 1e6 / conversions]
    assert ratios == pytest.approx(expected)

    assert micros(dashboard.total("campaigns")["Cost"]) == sum(spent(lambda fact: fact.campaign.id).values())

    app_costs = spent(lambda fact: fact.campaign.id if fact.ad and not fact.keyword else None)
    assert micros(dashboard.total("profit")["Profit"]) == total(studio, **days) - sum(app_costs.values())
    assert [row["title"] for row in dashboard.rows("profit") if "not in AdMob" in row["detail"]] == [
        "com.example.cometkitchen"
    ]
