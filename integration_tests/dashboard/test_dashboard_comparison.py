"""The reader chooses the period to compare with."""

from datetime import timedelta

from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import day, days_ago, total


def assert_compared(dashboard, studio, now, before):
    assert micros(dashboard.headline("Revenue")[2]) == total(studio, **before)
    for section in ("apps", "countries"):
        assert micros(dashboard.total(section)["Change"]) == total(studio, **now) - total(studio, **before)


def test_the_days_just_before_are_used_by_the_headlines_the_chart_the_tables_and_the_files(dashboard, studio):
    dashboard.pick(**{"Compare with": "The days just before"})
    before = days_ago(studio, 60, 31)
    assert_compared(dashboard, studio, days_ago(studio, 30), before)
    daily = [micros / 1e6 for _, micros in sorted(studio.totals(**before).items())]
    assert list(dashboard.chart()["Period before"].values()) == daily
    assert "The days just before" in dashboard.text("legend")
    assert dashboard.download("apps")[0]["Change against"] == f"{before['start']} to {before['end']}"


def test_any_first_day_can_be_chosen_and_a_link_keeps_it(dashboard, studio):
    dashboard.pick(Period="Last 7 days", **{"Compare with": "Days that begin on"})
    dashboard.page.get_by_label("First day to compare with").fill(str(day(studio, 50)))
    dashboard.page.reload()
    dashboard.wait()
    assert_compared(dashboard, studio, days_ago(studio, 7), days_ago(studio, 50, 44))
    dashboard.click_day(day(studio, 5))
    assert_compared(dashboard, studio, days_ago(studio, 5, 5), days_ago(studio, 48, 48))


def test_a_month_before_has_the_same_dates(dashboard, studio):
    start = day(studio, 8).replace(day=1)
    earlier = (start - timedelta(1)).replace(day=1)
    now, before = ({"start": first, "end": first + timedelta(4)} for first in (start, earlier))
    dashboard.pick(**{"Compare with": "A month before"})
    dashboard.pick_days(**now)
    assert_compared(dashboard, studio, now, before)


def test_a_comparison_that_would_mislead_is_refused_with_the_reason(reader, studio_page, studio):
    for fragment, reason in {
        "against=year": "begins on",
        f"against={day(studio, 40)}": "the two periods overlap",
        "period=last-90&against=month": "longer than a month",
    }.items():
        reader.open(studio_page, fragment)
        assert reason in reader.text("comparison").partition("No comparison: ")[2]
        assert len(reader.headline("Revenue")) == 1
