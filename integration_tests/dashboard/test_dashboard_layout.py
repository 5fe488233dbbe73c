"""On a phone, in the dark and on paper, what answers the question is in view and no figure is broken."""

import pytest

from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import day, days_ago

STACKED = ("why", "month", "restatements", "close", "profit", "freshness", "anomalies")
FONT_SIZE = "node => parseFloat(getComputedStyle(node).fontSize)"
# The average of red, green and blue in one of an element's colours.
BRIGHTNESS = """(node, property) => getComputedStyle(node)[property].match(/\\d+/g).slice(0, 3)
    .reduce((sum, part) => sum + part / 3, 0)"""
LINE_COLOUR = "Chart.getChart('chart').data.datasets.find(own => own.label === 'Period before').borderColor"


@pytest.mark.parametrize(("view", "shortest"), [("currency=VND", "₫100,000,000"), ("period=last-7", "$100.00")])
def test_headlines_fit_and_are_larger_than_their_labels_at_every_width(dashboard, view, shortest):
    page = dashboard.follow(view).page
    assert len(page.inner_text(".amount")) >= len(shortest)
    for width in (320, 390, 545, 765, 1185):
        dashboard.on_a_phone(width)
        assert dashboard.cut_off("#summary data") == []
        assert page.eval_on_selector(".amount", FONT_SIZE) > page.eval_on_selector("#summary dt", FONT_SIZE) + 2


@pytest.mark.full
def test_long_amounts_fit_on_a_phone_and_on_paper(dashboard):
    dashboard.follow("currency=VND").on_a_phone()
    assert dashboard.cut_off("#close td data") == []
    dashboard.page.wait_for_function("() => document.documentElement.scrollWidth === 360")
    dashboard.on_paper()
    assert dashboard.cut_off(".card data") == []


@pytest.mark.full
def test_on_a_phone_amounts_and_reasons_are_in_view(dashboard):
    dashboard.on_a_phone()
    for section in STACKED:
        assert dashboard.cut_off(f"#{section} td") == []
        assert dashboard.page.locator(f"#{section} .scroll").evaluate("own => own.scrollWidth <= own.clientWidth")
    for section, title in (("why", "From eCPM"), ("restatements", "Change"), ("close", "Revenue"), ("profit", "Cost")):
        assert dashboard.cut_off(f"#{section} td[data-title='{title}'] data") == []
    assert dashboard.cut_off("#close .status") == []
    for section, title in (("apps", "Change"), ("countries", "Change"), ("campaigns", "Cost"), ("ads", "Cost")):
        assert dashboard.cut_off(f"#{section} td[data-title='{title}'] data") == []


@pytest.mark.full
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


@pytest.mark.full
def test_on_a_phone_names_stay_in_view_and_tooltips_and_errors_fit(behind):
    page = behind.page

    def fits(selector):
        boxes = [own.bounding_box() for own in page.locator(selector).all()]
        return boxes and all(0 <= box["x"] <= box["x"] + box["width"] <= 390 for box in boxes)

    behind.on_a_phone(390)
    page.wait_for_function("() => document.documentElement.scrollWidth === 390")  # The chart shrinks a moment later.
    assert fits("#notices li")
    for ago in (30, 12, 0):
        behind.tip(day(ago))
        assert fits("#tip")
    behind.sort("apps", "Match rate")
    assert page.locator("#apps .scroll").evaluate("own => own.scrollLeft") > 300
    assert fits("#apps th[scope=row]")
    assert fits("#apps td:last-child")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    behind.pick_days(**days_ago(2, 9))
    assert fits("#filter-error")
    behind.follow("").on_a_phone()
    page.wait_for_function("() => document.documentElement.scrollWidth === 360")


@pytest.mark.full
def test_paper_has_every_month_and_every_column(dashboard):
    dashboard.follow("currency=JPY")
    # The first month isn't final, and so stays in sight.
    assert [row["title"] for row in dashboard.rows("close")][10:] == ["November 2025", "All the rest"]
    dashboard.on_paper()
    rows = dashboard.rows("close")
    assert len({row["title"] for row in rows} - {"All the rest"}) == len(rows) == 15
    assert sum(micros(row["Revenue"]) for row in rows) == micros(dashboard.total("close")["Revenue"])
    too_wide = "own => own.filter(box => box.scrollWidth > box.clientWidth).map(box => box.parentElement.id)"
    assert dashboard.page.eval_on_selector_all(".scroll", too_wide) == []
