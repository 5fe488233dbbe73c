"""Passing the page on: its address, downloads, filters, dark mode, phones and paper."""

import re
from collections import Counter

import pytest

from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import (
    DOLLARS,
    EUROS,
    HISTORY_DAYS,
    MARKUP,
    count_in_dollars,
    day,
    days_ago,
    total,
)

APP_REPORT = "admob_marts.admob__app_report"
# The average of red, green and blue: of an element's colour, and of the chart's legend and labels.
BRIGHTNESS = """(node, property) => getComputedStyle(node)[property].match(/\\d+/g).slice(0, 3)
    .reduce((sum, part) => sum + part / 3, 0)"""
LINE_COLOUR = "Chart.getChart('chart').data.datasets.find(own => own.label === 'Period before').borderColor"


def seen(dashboard):
    controls = [
        dashboard.page.input_value(f"#{name}") for name in ("period", "from", "to", "account", "app", "currency")
    ]
    return controls, dashboard.text("scope"), dashboard.text("trend-title"), dashboard.rows("countries")


def test_reload_back_and_a_shared_link_keep_the_whole_view(dashboard, studio, studio_page):
    page, views = dashboard.page, [seen(dashboard)]
    for step in (
        lambda: dashboard.pick(Currency="EUR"),
        lambda: dashboard.pick(Account=DOLLARS),
        lambda: dashboard.pick(App=studio.apps()[1].app_id),
        lambda: dashboard.pick(Period="Last 7 days"),
        lambda: dashboard.pick_days(**days_ago(studio, 20, 3)),
        lambda: page.get_by_role("radio", name="eCPM").check(),
        lambda: dashboard.sort("countries", "Country"),
        lambda: dashboard.click_day(day(studio, 5)),
    ):
        step()
        views.append(seen(dashboard))
        assert views[-1] != views[-2]
    link = page.url
    page.reload()
    dashboard.wait()
    assert seen(dashboard) == views[-1]
    for view in reversed(views[:-1]):
        page.evaluate("new Promise(done => { addEventListener('hashchange', done); history.back(); }).then(() => {})")
        assert seen(dashboard) == view
    assert seen(dashboard.open(studio_page, link.partition("#")[2])) == views[-1]


def test_a_link_to_what_the_page_lacks_says_so(reader, studio_page, studio):
    reader.open(studio_page, "app=gone&period=soon&sort.apps=nothing&day=never&chart=pie")
    assert reader.text("filter-error") == "This page doesn't have the app and period that the link names."
    assert micros(reader.headline("Revenue")[0]) == total(studio, **days_ago(studio, 30))
    assert "No data yet" in reader.open(studio_page, "period=2099-01").text("absence")
    reader.open(studio_page, "period=custom&from=0001-01-01&to=9999-12-31")
    assert micros(reader.headline("Revenue")[0]) == total(studio)
    assert "on or before" in reader.open(studio_page, "period=custom&from=soon").text("filter-error")


def test_every_table_downloads_with_all_its_rows_and_exact_amounts(dashboard, studio):
    sections = dashboard.page.eval_on_selector_all("table", "tables => tables.map(own => own.closest('section').id)")
    assert {"why", "month", "apps", "line-types", "close", "restatements", "profit", "ads", "runs"} <= set(sections)
    files = {section: dashboard.download(section) for section in sections}
    for section, rows in files.items():
        shown = dashboard.all_rows(section)
        assert len(rows) == len(shown)
        for title in {"Revenue", "Cost", "Change"} & {*rows[0]}:
            assert [row[title] or "\N{EN DASH}" for row in rows] == [row[title] for row in shown]
    by_country = studio.totals(by=("COUNTRY",), **days_ago(studio, 30))
    assert {(row["ID"] or None,): micros(row["Revenue"]) for row in files["countries"]} == {
        country: amount for country, amount in by_country.items() if amount
    }
    assert {(row["From"], row["To"], row["Currency"]) for row in files["apps"]} == {
        (str(day(studio, 30)), str(day(studio, 1)), "USD")
    }


def test_names_stay_text_in_a_download(copy, dashboard_of, studio):
    names = ["=SUM(A1)", "+1", " -2", "@cmd", 'Ünï, "quoted"\nゲーム']
    for app, name in zip(studio.apps(), names, strict=True):
        copy.execute(f"update {APP_REPORT} set app_name = %s where app_id = %s", name, app.app_id)
    rows = dashboard_of(copy).download("apps")
    assert {row["App"] for row in rows} == {"'=SUM(A1)", "'+1", "' -2", "'@cmd", names[-1]}
    assert all(re.fullmatch(r"-?\d+\.\d{6}", row["Change"]) for row in rows)


def test_accounts_of_one_currency_add_up_and_can_be_picked_and_told_apart(copy, dashboard_of, studio):
    count_in_dollars(copy, EUROS)
    copy.execute(f"update {APP_REPORT} set app_name = 'Twin' where publisher_id = %s or app_name = %s", EUROS, MARKUP)
    for mart in ("campaign_report", "ad_view"):
        copy.execute(f"update admob_marts.google_ads__{mart} set currency_code = 'USD', customer_name = 'Studio'")
    dashboard, days = dashboard_of(copy), days_ago(studio, 30)
    twins = {row["detail"] for row in dashboard.rows("apps") if row["title"] == "Twin"}
    assert twins == {"Android", f"iOS, {DOLLARS}", f"iOS, {EUROS}"}
    for section in ("campaigns", "ads"):
        rows = dashboard.all_rows(section)
        assert len({re.search(r"Studio \d+-\d+-\d+$", row["detail"])[0] for row in rows}) == 2

    months = Counter()
    for account in (DOLLARS, EUROS):
        for (date,), amount in studio.totals(publisher_id=account).items():
            months.update({(f"{date:%B %Y}", account): amount, (f"{date:%B %Y}", ""): amount})
    assert {(row["title"], row["detail"]): micros(row["Revenue"]) for row in dashboard.rows("close")} == months
    earned = total(studio) + total(studio, publisher_id=EUROS)
    assert micros(dashboard.total("close")["Revenue"]) == earned
    assert sum(micros(row["Revenue"]) for row in dashboard.download("close")) == earned

    for account in (DOLLARS, EUROS):
        dashboard.pick(Account=account)
        totals = {micros(dashboard.total(own)["Revenue"]) for own in ("apps", "ad-units", "countries", "waterfall")}
        assert totals == {total(studio, publisher_id=account, **days)}
        assert dashboard.page.locator("#app option").count() == 1 + len(studio.apps(account))


def test_name_columns_sort(dashboard):
    dashboard.all_rows("countries")
    for is_descending in (False, True):
        dashboard.sort("countries", "Country")
        names = [row["title"] for row in dashboard.rows("countries")]
        assert names == sorted(names, key=str.casefold, reverse=is_descending)
    newest_first = dashboard.rows("close")
    dashboard.sort("close", "Month")
    assert dashboard.rows("close") == newest_first[::-1]


def test_dark_mode_follows_the_system_but_paper_stays_light(dashboard):
    page = dashboard.page

    def is_dark():
        ink, card = (page.locator("#apps").evaluate(BRIGHTNESS, name) for name in ("color", "backgroundColor"))
        assert abs(ink - card) > 150
        return ink > card

    light_line = page.evaluate(LINE_COLOUR)
    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    page.wait_for_function(f"light => {LINE_COLOUR} !== light", arg=light_line)
    assert is_dark()
    page.evaluate(f"addEventListener('beforeprint', () => window.printed = {LINE_COLOUR})")
    page.pdf(page_ranges="1")
    assert page.evaluate("printed") == light_line
    assert is_dark()
    page.emulate_media(media="print")
    assert not is_dark()


def test_on_a_phone_names_stay_in_view_and_tooltips_and_errors_fit(reader, story, studio):
    page = reader.page

    def fits(selector):
        boxes = [own.bounding_box() for own in page.locator(selector).all()]
        return boxes and all(0 <= box["x"] <= box["x"] + box["width"] <= 390 for box in boxes)

    page.set_viewport_size({"width": 390, "height": 740})
    reader.open(story.page_when_behind)
    assert fits("#notices li")
    for ago in (30, 12, 0):
        reader.tip(day(studio, ago))
        assert fits("#tip")
    reader.sort("apps", "Match rate")
    assert page.locator("#apps .scroll").evaluate("own => own.scrollLeft") > 300
    assert fits("#apps th[scope=row]")
    assert fits("#apps td:last-child")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    reader.pick_days(**days_ago(studio, 2, 9))
    assert fits("#filter-error")
    page.set_viewport_size({"width": 360, "height": 740})
    assert reader.open(story.page_when_behind).page.evaluate("document.documentElement.scrollWidth") == 360


def test_paper_has_every_month_and_every_column(copy, dashboard_of):
    copy.execute("""
        create or replace table admob_marts.admob__monthly_close as
        select * replace (cast(date_month - to_months(back::int) as date) as date_month)
        from admob_marts.admob__monthly_close, range(14) as months(back)
        where date_month = (select max(date_month) from admob_marts.admob__monthly_close)
    """)
    dashboard = dashboard_of(copy)
    assert [row["title"] for row in dashboard.rows("close")][10:] == ["All the rest"]
    dashboard.on_paper()
    rows = dashboard.rows("close")
    assert len({row["title"] for row in rows} - {"All the rest"}) == len(rows) == 14
    assert sum(micros(row["Revenue"]) for row in rows) == micros(dashboard.total("close")["Revenue"])
    too_wide = "own => own.filter(box => box.scrollWidth > box.clientWidth).map(box => box.parentElement.id)"
    assert dashboard.page.eval_on_selector_all(".scroll", too_wide) == []


def test_the_page_is_small_and_carries_its_chart_librarys_licence(dashboard, studio_page):
    assert studio_page.stat().st_size < 2_000_000
    licences = dashboard.page.text_content("#licences")
    assert f"Chart.js {dashboard.page.evaluate('Chart.version')}" in licences
    assert licences.count("Permission is hereby granted") == 2


def test_a_download_says_which_app_account_and_period_it_holds(dashboard, studio):
    def described(section):
        name, rows = dashboard.named_download(section)
        [contents] = {(row["For account"], row["For app"], row["From"], row["To"]) for row in rows}
        return name, contents

    start, end = str(day(studio, 30)), str(day(studio, 1))
    assert described("countries") == (
        f"admob_countries_all-accounts_all-apps_USD_{start}_{end}.csv",
        ("All accounts", "All apps", start, end),
    )
    close_name, close_contents = described("close")
    assert close_contents[:3] == ("All accounts", "All apps", str(day(studio, HISTORY_DAYS).replace(day=1)))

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


@pytest.mark.parametrize("dates", ["from=2026-12-10&to=2026-12-01", "from=2026-02-31&to=2026-12-01", "to=2026-12-01"])
def test_a_link_with_impossible_dates_shows_only_the_error(reader, studio_page, dates):
    reader.open(studio_page, f"period=custom&{dates}")
    assert reader.text("filter-error") == "Pick a From date on or before the To date."
    assert reader.text("scope") == ""
    assert "JavaScript" not in reader.page.inner_text("body")
    assert reader.page.is_hidden("#figures")
