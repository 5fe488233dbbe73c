"""What the page shows in a browser, against the sandbox's own totals."""

from collections import Counter
from datetime import timedelta
from decimal import Decimal

import pytest

from admob_sandbox import google_ads
from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import (
    DOLLARS,
    EURO_HISTORY_DAYS,
    EUROS,
    HISTORY_DAYS,
    day,
    days_ago,
    total,
    written,
)

BREAKDOWNS = {"apps": "APP", "ad-units": "AD_UNIT", "ad-sources": "AD_SOURCE", "countries": "COUNTRY"}


def headlines(studio, **where):
    metrics = ("ESTIMATED_EARNINGS", "IMPRESSIONS", "AD_REQUESTS", "MATCHED_REQUESTS")
    earned, impressions, requests, matched = (total(studio, metric, **where) for metric in metrics)
    return {
        "Revenue": earned / 1e6,
        "Impressions": impressions,
        "eCPM": earned / impressions / 1000,
        "Match rate": matched / requests,
    }


def test_headlines_compare_the_last_30_finished_days_with_the_same_weekdays_before(dashboard, studio):
    now, before = headlines(studio, **days_ago(studio, 30)), headlines(studio, **days_ago(studio, 65, 36))
    for title in now:
        moved = now[title] - before[title] if title == "Match rate" else now[title] / before[title] - 1
        assert list(map(float, dashboard.headline(title))) == pytest.approx([now[title], moved, before[title]], 1e-9)
    earned = total(studio, **days_ago(studio, 30))
    assert micros(dashboard.headline("Revenue")[0]) == earned
    assert f"${Decimal(earned + 5000) // 10_000 / 100:,.2f}" in dashboard.text("summary")


@pytest.mark.parametrize("app_index", [None, 2])
def test_each_table_equals_the_sandbox_to_the_micro(dashboard, studio, app_index):
    app = app_index and studio.apps()[app_index].app_id
    days = days_ago(studio, 20, 9)
    dashboard.pick(App=app or "")
    dashboard.pick_days(**days)
    for section, dimension in BREAKDOWNS.items():
        expected = Counter()
        for key, amount in studio.totals(by=tuple(dict.fromkeys(("APP", dimension))), **days).items():
            expected[key[-1]] += amount if app in (None, key[0]) else 0
        assert micros(dashboard.total(section)["Revenue"]) == expected.total()
        assert sum(micros(row["Revenue"]) for row in dashboard.rows(section)) == expected.total()
        shown = [micros(row["Revenue"]) for row in dashboard.all_rows(section)]
        assert list(filter(None, shown)) == sorted(filter(None, expected.values()), reverse=True)


def test_rows_are_named_for_people(dashboard, studio):
    by_country = studio.totals(by=("COUNTRY",), **days_ago(studio, 30))
    countries = {row["title"]: micros(row["Revenue"]) for row in dashboard.all_rows("countries")}
    assert countries["United States"] == by_country["US",]
    assert countries["Unknown country"] == by_country[None,]

    first, second, third = studio.apps()[2:]
    namesakes = {row["detail"]: micros(row["Revenue"]) for row in dashboard.rows("apps") if row["title"] == "Namesake"}
    details = {"iOS": second} | {f"Android, {DOLLARS}, {app.app_id}": app for app in (first, third)}
    assert namesakes == {text: total(studio, app=app.app_id, **days_ago(studio, 30)) for text, app in details.items()}


def test_requests_are_not_added_across_ad_sources(dashboard, studio):
    requests, matched, earned = (
        studio.totals(by=("AD_SOURCE",), metric=metric, **days_ago(studio, 30))
        for metric in ("AD_REQUESTS", "MATCHED_REQUESTS", "ESTIMATED_EARNINGS")
    )
    rates = [matched[source] / requests[source] for source in sorted(earned, key=earned.get, reverse=True)]
    assert [float(row["Match rate"]) for row in dashboard.rows("ad-sources")] == pytest.approx(rates)
    assert dashboard.total("ad-sources")["Match rate"] == "\N{EN DASH}"


def test_the_trend_marks_today_as_partial_and_the_incident_as_unusual(dashboard, studio):
    def daily(metric="ESTIMATED_EARNINGS", unit=1e6, **days):
        return {day.isoformat(): amount / unit for (day,), amount in studio.totals(metric=metric, **days).items()}

    chart = dashboard.chart()
    assert chart["This period"] == daily(**days_ago(studio, 30))
    assert chart["Partial day"] == daily(start=studio.today())
    assert list(chart["Period before"].values()) == [v for _, v in sorted(daily(**days_ago(studio, 65, 36)).items())]
    assert {day.isoformat() for day in studio.incident_days()} <= set(chart["Unusual revenue"])
    assert "Partial day, not in the totals" in dashboard.tip(studio.today())
    yesterday = day(studio, 1)
    assert [line[:4] for line in dashboard.tip(yesterday).split("\n") if line] == [f"{yesterday:%a},"] * 2

    dashboard.page.get_by_role("radio", name="Impressions").check()
    assert dashboard.chart()["This period"] == daily("IMPRESSIONS", 1, **days_ago(studio, 30))


def test_today_counts_in_a_total_but_never_in_a_change(dashboard, studio):
    dashboard.pick_days(**days_ago(studio, 3, 0))
    revenue, moved = dashboard.headline("Revenue")
    assert micros(revenue) == total(studio, **days_ago(studio, 3, 0))
    finished_days = total(studio, **days_ago(studio, 3)) / total(studio, **days_ago(studio, 10, 8)) - 1
    assert [float(moved), float(dashboard.total("countries")["Change %"])] == pytest.approx([finished_days] * 2)
    assert "is partial" in dashboard.text("comparison")

    dashboard.pick_days(**days_ago(studio, 0, 0))
    assert len(dashboard.headline("Revenue")) == 1
    assert "no finished day" in dashboard.text("comparison")


def test_there_is_no_comparison_with_days_before_the_history(dashboard, studio):
    dashboard.pick_days(**days_ago(studio, HISTORY_DAYS // 2))
    assert len(dashboard.headline("Revenue")) == 3
    dashboard.pick_days(**days_ago(studio, HISTORY_DAYS // 2 + 1, 2))
    assert len(dashboard.headline("Revenue")) == 1
    assert f"begins on {written(day(studio, HISTORY_DAYS))}" in dashboard.text("comparison")
    assert "Change" not in dashboard.total("apps")
    assert "Period before" not in dashboard.chart()


def test_dates_in_the_wrong_order_show_a_message_and_no_figures(dashboard, studio):
    dashboard.pick_days(**days_ago(studio, 2, 9))
    assert "on or before" in dashboard.page.get_by_role("alert").inner_text()
    assert dashboard.page.is_hidden("#summary")
    dashboard.pick(Period="Last 7 days")
    assert dashboard.page.is_visible("#summary")
    assert micros(dashboard.headline("Revenue")[0]) == total(studio, **days_ago(studio, 7))


def test_each_currency_has_its_own_figures_and_apps(dashboard, studio):
    dashboard.pick(App=studio.apps()[0].app_id, Currency="EUR")
    earned = total(studio, publisher_id=EUROS, **days_ago(studio, EURO_HISTORY_DAYS))
    assert {micros(dashboard.total(section)["Revenue"]) for section in (*BREAKDOWNS, "profit")} == {earned}
    assert dashboard.page.locator("#app option").count() == 1 + len(studio.apps(EUROS))
    assert "€" in dashboard.text("summary")
    assert "$" not in dashboard.page.inner_text("main")


def test_the_monthly_close_equals_each_month_and_says_which_are_final(dashboard, studio):
    months = Counter()
    for (date,), amount in studio.totals().items():
        months[f"{date:%B %Y}"] += amount
    rows = dashboard.rows("close")
    assert {row["title"]: micros(row["Revenue"]) for row in rows} == months
    assert rows[0]["Status"].startswith("Open")
    assert micros(dashboard.total("close")["Revenue"]) == months.total()

    last_month = f"{studio.today().replace(day=1) - timedelta(1):%B %Y}"
    dashboard.pick(Period=last_month)
    assert micros(dashboard.headline("Revenue")[0]) == months[last_month]


def test_google_ads_sections_equal_the_stand_in(dashboard, story, studio):
    config, days = dict(story.google_ads), days_ago(studio, 30)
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


def test_a_table_is_sorted_from_the_keyboard(dashboard):
    dashboard.page.locator("#apps").get_by_role("button", name="eCPM", exact=True).focus()
    for is_descending in (True, False):
        dashboard.page.keyboard.press("Enter")
        values = [float(row["eCPM"]) for row in dashboard.rows("apps")]
        assert values == sorted(values, reverse=is_descending)
