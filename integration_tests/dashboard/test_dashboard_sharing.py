"""Passing the page on: its address and its downloads."""

import pytest

from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import DOLLARS, HISTORY_DAYS, NOTHING, day, days_ago, total


def seen(dashboard):
    controls = [
        dashboard.page.input_value(f"#{name}") for name in ("period", "from", "to", "account", "app", "currency")
    ]
    return controls, dashboard.text("scope"), dashboard.text("trend-title"), dashboard.rows("countries")


@pytest.mark.full
def test_back_and_a_shared_link_keep_the_whole_view(dashboard, studio, studio_page):
    page, views = dashboard.page, [seen(dashboard)]
    for step in (
        lambda: dashboard.pick(Currency="EUR"),
        lambda: dashboard.pick(Account=DOLLARS),
        lambda: dashboard.pick(App=studio.apps()[1].app_id),
        lambda: dashboard.pick(Period="Last 7 days"),
        lambda: dashboard.pick_days(**days_ago(20, 3)),
        lambda: page.get_by_role("radio", name="eCPM").check(),
        lambda: dashboard.sort("countries", "Country"),
        lambda: dashboard.click_day(day(5)),
    ):
        step()
        views.append(seen(dashboard))
        assert views[-1] != views[-2]
    link = page.url
    for view in reversed(views[:-1]):
        page.evaluate("new Promise(done => { addEventListener('hashchange', done); history.back(); }).then(() => {})")
        assert seen(dashboard) == view
    assert seen(dashboard.open(studio_page, link.partition("#")[2])) == views[-1]


@pytest.mark.full
def test_every_table_downloads_with_all_its_rows_and_exact_amounts(dashboard, studio):
    sections = dashboard.page.eval_on_selector_all("table", "tables => tables.map(own => own.closest('section').id)")
    assert {"why", "month", "apps", "line-types", "close", "restatements", "profit", "ads", "runs"} <= set(sections)
    files = {section: dashboard.download(section) for section in sections}
    for section, rows in files.items():
        shown = dashboard.all_rows(section)
        assert len(rows) == len(shown)
        for title in {"Revenue", "Cost", "Change"} & {*rows[0]}:
            assert [row[title] or NOTHING for row in rows] == [row[title] for row in shown]
    by_country = studio.totals(by=("COUNTRY",), **days_ago(30))
    assert {(row["ID"] or None,): micros(row["Revenue"]) for row in files["countries"]} == {
        country: amount for country, amount in by_country.items() if amount
    }
    assert {(row["From"], row["To"], row["Currency"]) for row in files["apps"]} == {(str(day(30)), str(day(1)), "USD")}


@pytest.mark.full
def test_the_page_is_small_and_carries_its_chart_librarys_licence(dashboard, studio_page):
    assert studio_page.stat().st_size < 2_000_000
    licences = dashboard.page.text_content("#licences")
    assert f"Chart.js {dashboard.page.evaluate('Chart.version')}" in licences
    assert licences.count("Permission is hereby granted") == 2


@pytest.mark.full
def test_a_download_says_which_app_account_and_period_it_holds(dashboard, studio):
    def described(section):
        name, rows = dashboard.named_download(section)
        [contents] = {(row["For account"], row["For app"], row["From"], row["To"]) for row in rows}
        return name, contents

    start, end = str(day(30)), str(day(1))
    assert described("countries") == (
        f"admob_countries_all-accounts_all-apps_USD_{start}_{end}.csv",
        ("All accounts", "All apps", start, end),
    )
    close_name, close_contents = described("close")
    assert close_contents[:3] == ("All accounts", "All apps", str(day(HISTORY_DAYS).replace(day=1)))

    app = studio.apps()[3].app_id
    dashboard.pick(App=app)
    assert described("countries") == (
        f"admob_countries_{DOLLARS}_namesake-ios-{app.partition('~')[2]}_USD_{start}_{end}.csv",
        (DOLLARS, "Namesake (iOS)", start, end),
    )
    name, contents = described("close")
    assert name != close_name
    assert contents == (DOLLARS, "Namesake (iOS)", *close_contents[2:])
    assert described("ads")[1] == ("All accounts", "All apps", start, end)


@pytest.mark.full
def test_a_link_to_what_the_page_lacks_says_so(dashboard, studio):
    dashboard.follow("app=gone&period=soon&sort.apps=nothing&day=never&chart=pie")
    assert dashboard.text("filter-error") == "This page doesn't have the app and period that the link names."
    assert micros(dashboard.headline("Revenue")[0]) == total(studio, **days_ago(30))
    assert "No data yet" in dashboard.follow("period=2099-01").text("absence")
    assert dashboard.page.input_value("#period") == "2099-01"
    assert dashboard.page.is_hidden("#summary")
    assert dashboard.page.is_hidden("#apps")
