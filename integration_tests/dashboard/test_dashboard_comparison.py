"""The reader chooses the period, and the one to compare it with. unit_tests/dashboard has the rules for their days."""

import json
from datetime import date

import pytest

from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import (
    DECEMBER,
    DOLLARS,
    HISTORY_DAYS,
    NOVEMBER,
    YEN,
    day,
    days_ago,
    total,
    written,
)
from integration_tests.pipeline.running import admob

AGAINST = "Compare with"


def length(days):
    return (days["end"] - days["start"]).days + 1


def assert_compared(dashboard, studio, now, before, publisher_id=DOLLARS):
    earned, earlier = (total(studio, publisher_id=publisher_id, **days) for days in (now, before))
    revenue, moved, revenue_before = dashboard.headline("Revenue")
    assert (micros(revenue), micros(revenue_before)) == (earned, earlier)
    assert float(moved) == pytest.approx((earned / length(now)) / (earlier / length(before)) - 1)
    for section in ("apps", "countries"):
        assert micros(dashboard.total(section)["Change"]) == earned - earlier * length(now) // length(before)
    assert ("compared by the day" in dashboard.text("comparison")) == (length(now) != length(before))


@pytest.mark.full
def test_the_period_before_is_used_by_the_headlines_the_chart_the_tables_and_the_files(dashboard, studio):
    dashboard.pick(**{AGAINST: "The period before"})
    before = days_ago(60, 31)
    assert_compared(dashboard, studio, days_ago(30), before)
    daily = [micros / 1e6 for _, micros in sorted(studio.totals(**before).items())]
    assert list(dashboard.chart()["Period before"].values()) == daily
    assert "The period before" in dashboard.text("legend")
    assert dashboard.download("apps")[0]["Change against"] == f"{before['start']} to {before['end']}"


def test_december_is_compared_with_all_of_november_by_the_day_as_explain_does(dashboard, story, studio):
    dashboard.pick(Period="December 2026")
    assert_compared(dashboard, studio, DECEMBER, NOVEMBER)
    assert "in 30 days" in dashboard.text("summary")
    for choice in ("A month before", "November 2026"):
        dashboard.pick(**{AGAINST: choice})
        assert_compared(dashboard, studio, DECEMBER, NOVEMBER)

    options = ("--month=2026-12", "--against=2026-11", f"--account={DOLLARS}", f"--destination={story.database}")
    [explained] = json.loads(admob("explain", "--json", *options).stdout)["totals"]
    assert micros(dashboard.total("apps")["Change"]) == explained["change_micros"]


@pytest.mark.full
def test_any_two_ranges_are_compared_and_a_link_keeps_them(dashboard, studio):
    dashboard.pick(Period="Last 7 days", **{AGAINST: "Chosen days"})
    dashboard.page.get_by_label("First day to compare with").fill(str(day(50)))
    dashboard.page.get_by_label("Last day to compare with").fill(str(day(5)))
    link = dashboard.page.url.partition("#")[2]
    assert_compared(dashboard.follow("").follow(link), studio, days_ago(7), days_ago(50, 5))
    dashboard.click_day(day(5))
    assert_compared(dashboard, studio, days_ago(5, 5), days_ago(48, 48))


def test_a_year_before_december_is_december(dashboard, studio):
    dashboard.pick(Currency="JPY", Period="December 2026", **{AGAINST: "A year before"})
    assert_compared(dashboard, studio, DECEMBER, {"start": date(2025, 12, 1), "end": date(2025, 12, 31)}, YEN)


@pytest.mark.full
def test_quarters_and_years_are_periods(dashboard, studio):
    dashboard.pick(Currency="JPY", Period="Q2 2026")
    first = {"start": date(2026, 1, 1), "end": date(2026, 3, 31)}
    assert_compared(dashboard, studio, {"start": date(2026, 4, 1), "end": date(2026, 6, 30)}, first, YEN)
    dashboard.pick(Period="2026")
    earned = total(studio, publisher_id=YEN, start=date(2026, 1, 1), end=date(2026, 12, 31))
    assert micros(dashboard.headline("Revenue")[0]) == micros(dashboard.total("countries")["Revenue"]) == earned


@pytest.mark.full
def test_there_is_no_comparison_with_days_before_the_history(dashboard):
    dashboard.pick_days(**days_ago(HISTORY_DAYS // 2))
    assert len(dashboard.headline("Revenue")) == 3
    dashboard.pick_days(**days_ago(HISTORY_DAYS // 2 + 1, 2))
    assert len(dashboard.headline("Revenue")) == 1
    assert f"No comparison: the history of {DOLLARS} begins on {written(day(HISTORY_DAYS))}" in dashboard.text(
        "comparison"
    )
    assert "Change" not in dashboard.total("apps")
    assert "Period before" not in dashboard.chart()
