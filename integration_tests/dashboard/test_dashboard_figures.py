"""What the page shows in a browser, against the sandbox's own totals."""

import re
from collections import Counter
from decimal import Decimal

import pytest

from integration_tests.dashboard import variants
from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import (
    DOLLARS,
    EURO_HISTORY_DAYS,
    EUROS,
    NOTHING,
    day,
    days_ago,
    total,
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
    now, before = headlines(studio, **days_ago(30)), headlines(studio, **days_ago(65, 36))
    for title in now:
        moved = now[title] - before[title] if title == "Match rate" else now[title] / before[title] - 1
        assert list(map(float, dashboard.headline(title))) == pytest.approx([now[title], moved, before[title]], 1e-9)
    earned = total(studio, **days_ago(30))
    assert micros(dashboard.headline("Revenue")[0]) == earned
    assert f"${Decimal(earned + 5000) // 10_000 / 100:,.2f}" in dashboard.text("summary")


@pytest.mark.full
@pytest.mark.parametrize("app_index", [None, 2])
def test_each_table_equals_the_sandbox_to_the_micro(dashboard, studio, app_index):
    app = app_index and studio.apps()[app_index].app_id
    days = days_ago(20, 9)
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


@pytest.mark.full
def test_requests_are_not_added_across_ad_sources(dashboard, studio):
    requests, matched, earned = (
        studio.totals(by=("AD_SOURCE",), metric=metric, **days_ago(30))
        for metric in ("AD_REQUESTS", "MATCHED_REQUESTS", "ESTIMATED_EARNINGS")
    )
    rates = [matched[source] / requests[source] for source in sorted(earned, key=earned.get, reverse=True)]
    assert [float(row["Match rate"]) for row in dashboard.rows("ad-sources")] == pytest.approx(rates)
    assert dashboard.total("ad-sources")["Match rate"] == NOTHING


@pytest.mark.full
def test_the_trend_marks_today_as_partial_and_the_incident_as_unusual(dashboard, studio):
    def daily(metric="ESTIMATED_EARNINGS", unit=1e6, **days):
        return {day.isoformat(): amount / unit for (day,), amount in studio.totals(metric=metric, **days).items()}

    chart = dashboard.chart()
    assert chart["This period"] == daily(**days_ago(30))
    assert chart["Partial day"] == daily(start=day(0))
    assert list(chart["Period before"].values()) == [v for _, v in sorted(daily(**days_ago(65, 36)).items())]
    assert {day.isoformat() for day in studio.incident_days()} <= set(chart["Unusual revenue"])
    assert "Partial day, not in the totals" in dashboard.tip(day(0))
    yesterday = day(1)
    assert [line[:4] for line in dashboard.tip(yesterday).split("\n") if line] == [f"{yesterday:%a},"] * 2

    dashboard.page.get_by_role("radio", name="Impressions").check()
    assert dashboard.chart()["This period"] == daily("IMPRESSIONS", 1, **days_ago(30))


@pytest.mark.full
def test_today_counts_in_a_total_but_never_in_a_change(dashboard, studio):
    dashboard.pick_days(**days_ago(3, 0))
    revenue, moved = dashboard.headline("Revenue")
    assert micros(revenue) == total(studio, **days_ago(3, 0))
    finished_days = total(studio, **days_ago(3)) / total(studio, **days_ago(10, 8)) - 1
    assert [float(moved), float(dashboard.total("countries")["Change %"])] == pytest.approx([finished_days] * 2)
    assert "is partial" in dashboard.text("comparison")

    dashboard.pick_days(**days_ago(0, 0))
    assert len(dashboard.headline("Revenue")) == 1
    assert "no finished day" in dashboard.text("comparison")


@pytest.mark.full
def test_each_currency_has_its_own_figures_and_apps(dashboard, studio):
    dashboard.pick(App=studio.apps()[0].app_id, Currency="EUR")
    earned = total(studio, publisher_id=EUROS, **days_ago(EURO_HISTORY_DAYS))
    assert {micros(dashboard.total(section)["Revenue"]) for section in (*BREAKDOWNS, "profit")} == {earned}
    assert dashboard.page.locator("#app option").count() == 1 + len(studio.apps(EUROS))
    assert "€" in dashboard.text("summary")
    assert "$" not in dashboard.text("figures")


def test_the_monthly_close_equals_each_month_and_says_which_are_final(dashboard, studio):
    months = Counter()
    for (date,), amount in studio.totals().items():
        months[f"{date:%B %Y}"] += amount
    rows = dashboard.rows("close")
    assert {row["title"]: micros(row["Revenue"]) for row in rows} == months
    assert [row["Status"].split()[0] for row in rows] == ["Open", "Provisional", "Final", "Final"]
    assert micros(dashboard.total("close")["Revenue"]) == months.total()


@pytest.mark.full
def test_a_table_is_sorted_from_the_keyboard(dashboard):
    dashboard.page.locator("#apps").get_by_role("button", name="eCPM", exact=True).focus()
    for is_descending in (True, False):
        dashboard.page.keyboard.press("Enter")
        values = [float(row["eCPM"]) for row in dashboard.rows("apps")]
        assert values == sorted(values, reverse=is_descending)


@pytest.mark.full
def test_accounts_of_one_currency_add_up_and_can_be_picked_and_told_apart(variant, studio):
    dashboard, days = variant(variants.joined), days_ago(30)
    for section in ("campaigns", "ads"):
        rows = [row for row in dashboard.all_rows(section) if row["title"] != "Other"]
        assert len({re.search(r"Studio \d+-\d+-\d+$", row["detail"])[0] for row in rows}) == 3

    months = Counter()
    for account in (DOLLARS, EUROS):
        for (date,), amount in studio.totals(publisher_id=account).items():
            months.update({(f"{date:%B %Y}", account): amount, (f"{date:%B %Y}", ""): amount})
    shown = {(row["title"], row["detail"]): micros(row["Revenue"]) for row in dashboard.rows("close")}
    assert Counter(shown) == months  # An account has a row even for a month in which it earned nothing.
    earned = total(studio) + total(studio, publisher_id=EUROS)
    assert micros(dashboard.total("close")["Revenue"]) == earned
    assert sum(micros(row["Revenue"]) for row in dashboard.download("close")) == earned

    for account in (DOLLARS, EUROS):
        dashboard.pick(Account=account)
        totals = {micros(dashboard.total(own)["Revenue"]) for own in ("apps", "ad-units", "countries", "waterfall")}
        assert totals == {total(studio, publisher_id=account, **days)}
        assert dashboard.page.locator("#app option").count() == 1 + len(studio.apps(account))


@pytest.mark.full
def test_name_columns_sort(dashboard):
    dashboard.all_rows("countries")
    for is_descending in (False, True):
        dashboard.sort("countries", "Country")
        names = [row["title"] for row in dashboard.rows("countries")]
        assert names == sorted(names, key=str.casefold, reverse=is_descending)
    newest_first = dashboard.rows("close")
    dashboard.sort("close", "Month")
    assert dashboard.rows("close") == newest_first[::-1]


def test_dates_that_are_missing_or_in_the_wrong_order_show_a_message_that_fits_and_no_figures(dashboard, studio):
    for dates, message in (
        (days_ago(2, 9), "Pick a From date on or before the To date."),
        ({"start": "", "end": day(9)}, "Pick a From date."),
        ({"start": day(9), "end": ""}, "Pick a To date."),
    ):
        dashboard.pick_days(**dates)
        assert dashboard.text("filter-error") == message
        assert dashboard.text("scope") == ""
        assert dashboard.page.is_hidden("#figures")
    dashboard.pick(Period="Last 7 days")
    assert dashboard.page.is_visible("#summary")
    assert micros(dashboard.headline("Revenue")[0]) == total(studio, **days_ago(7))


@pytest.mark.full
def test_sums_stay_exact_past_what_a_float_holds(variant):
    dashboard = variant(variants.unusual).follow("currency=JPY&period=2026")
    assert micros(dashboard.headline("Revenue")[0]) == variants.HUGE * 365


@pytest.mark.full
def test_the_tail_is_folded_into_other_and_each_view_still_names_its_own_countries(variant, studio):
    dashboard, days, app = variant(variants.joined), days_ago(30), studio.apps()[0].app_id
    named = []
    for view, accounts, chosen in (
        ("", (DOLLARS, EUROS), None),
        (f"account={EUROS}", (EUROS,), None),
        (f"account={DOLLARS}", (DOLLARS,), None),
        (f"app={app}", (DOLLARS,), app),
    ):
        dashboard.follow(view)
        earned = Counter()
        for account in accounts:
            for (app_id, country), amount in studio.totals(by=("APP", "COUNTRY"), publisher_id=account, **days).items():
                earned[country] += amount if chosen in (None, app_id) else 0
        countries = dashboard.amounts("countries")
        assert countries["United States"] == earned["US"]
        for section in ("countries", "ad-units", "ad-sources"):
            assert sum(micros(row["Revenue"]) for row in dashboard.rows(section)) == earned.total()
        named.append(len(countries.keys() - {"Other", "Difference from totals"}))
    assert list(countries)[-1] == "Other"
    assert f"names the {named[-1]} countries" in dashboard.text("countries")
    assert named[0] > named[-1]


@pytest.mark.full
def test_marts_alone_give_a_page_without_google_ads_or_false_alarms(variant, studio):
    dashboard = variant(variants.marts_alone)
    assert micros(dashboard.headline("Revenue")[0]) == total(studio, **days_ago(30))
    assert [dashboard.page.is_hidden(f"#{part}") for part in ("google-ads", "currency", "account")] == [True] * 3
    assert dashboard.text("verdict") == "Sync history unknown"
