"""Tracing a dip: changes in money, large movers, a day's causes, the waterfall and restatements."""

import json
import re
from collections import Counter
from datetime import date

import pytest

from admob_pipeline.dashboard import series
from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import (
    DOLLARS,
    SCRIPT,
    YEN,
    count_in_dollars,
    day,
    days_ago,
    dollars,
    total,
    written,
)
from integration_tests.pipeline.running import admob

COUNTRIES = "admob_marts.admob__country_report"


def causes_found(story, on_day):
    found = json.loads(admob("explain", on_day, "--json", f"--destination={story.database}").stdout)
    return [cause for cause in found["causes"] if cause["currency_code"] == "USD"]


def test_clicking_a_day_selects_it_and_compares_it_with_the_same_weekday(dashboard, studio):
    whole_period = dashboard.chart()
    dashboard.click_day(day(studio, 12))
    now, _, before = dashboard.headline("Revenue")
    assert [micros(now), micros(before)] == [total(studio, **days_ago(studio, ago, ago)) for ago in (12, 19)]
    assert written(day(studio, 12)) in dashboard.text("scope")
    assert dashboard.chart() == whole_period

    dashboard.page.keyboard.press("ArrowRight")
    assert micros(dashboard.total("countries")["Revenue"]) == total(studio, **days_ago(studio, 11, 11))
    dashboard.page.get_by_role("button", name="Clear the selected day").click()
    assert micros(dashboard.headline("Revenue")[0]) == total(studio, **days_ago(studio, 30))


def test_tables_sort_by_the_change_in_money_and_show_it_in_impressions_and_ecpm(dashboard, studio):
    dashboard.click_day(day(studio, 12))
    earned, was, impressions, had = (
        Counter(studio.totals(by=("COUNTRY",), metric=metric, **days_ago(studio, ago, ago)))
        for metric in ("ESTIMATED_EARNINGS", "IMPRESSIONS")
        for ago in (12, 19)
    )
    changes = [earned[key] - was[key] for key in {*earned, *was}]
    dashboard.sort("countries", "Change")
    rows = dashboard.all_rows("countries")
    assert [*filter(None, (micros(row["Change"]) for row in rows))] == sorted(filter(None, changes))
    [row], key = [row for row in rows if row["title"] == "United States"], ("US",)
    assert float(row["Impr. change"]) == pytest.approx(impressions[key] / had[key] - 1)
    assert float(row["eCPM change"]) == pytest.approx(earned[key] / impressions[key] / (was[key] / had[key]) - 1)


@pytest.mark.parametrize("is_file_folded", [False, True])
def test_a_large_mover_is_never_folded_away(copy, dashboard_of, studio, monkeypatch, is_file_folded):
    """Iceland earned $500 a week ago, and a cent on other days. Twenty other countries earn a steady $30."""
    copy.execute(f"""
        delete from {COUNTRIES};
        insert into {COUNTRIES} by name
        select date_day, publisher_id, app_id, currency_code, country, 1 as impressions,
            case when country <> 'IS' then 3e7 when date_day = '{day(studio, 8)}' then 5e8 else 1e4 end
                as estimated_earnings_micros
        from admob_marts.admob__app_report, (select 'C' || range as country from range(20) union select 'IS')
        where app_id = '{studio.apps()[0].app_id}'
    """)
    if is_file_folded:
        monkeypatch.setattr(series, "MOST_POINTS", 600)
    dashboard = dashboard_of(copy)
    dashboard.click_day(day(studio, 1))
    changes = {row["title"]: micros(row["Change"]) for row in dashboard.rows("countries")}
    assert changes["Iceland"] == 10_000 - 500_000_000
    assert changes["Other" if is_file_folded else "All the rest"] == 0


def test_an_unusual_day_shows_the_causes_that_explain_finds_and_how_they_add_up(dashboard, story, studio):
    incident = max(studio.incident_days())
    causes = causes_found(story, incident)
    assert written(date.fromisoformat(max(dashboard.chart()["Unusual revenue"]))) in dashboard.text("why-title")
    dashboard.click_day(incident)
    *rows, rest = dashboard.rows("why")
    assert rows[0]["title"] == SCRIPT
    assert [
        [row["title"], *(micros(row[key]) for key in ("Change", "From impressions", "From eCPM"))] for row in rows
    ] == [[cause[key] for key in ("label", "change_micros", "volume_micros", "price_micros")] for cause in causes]
    changes = [micros(row["Change"]) for row in (*rows, rest)]
    earned, *weeks = (total(studio, **days_ago(studio, ago, ago)) for ago in range(11, 40, 7))
    assert sum(changes) == micros(dashboard.total("why")["Change"])
    assert sum(changes) == pytest.approx(earned - sum(sorted(weeks)[1:3]) / 2, abs=1)

    # Each bar is as long as its change, and starts where the one before it ended.
    *steps, whole = (bar.bounding_box() for bar in dashboard.page.locator("#why .step").all())
    scale, reached = whole["width"] / -sum(changes), whole["x"] + whole["width"]
    for step, change in zip(steps, changes, strict=True):
        ends = sorted([reached, reached := reached + change * scale])
        assert [step["x"], step["x"] + step["width"]] == pytest.approx(ends, abs=1.5)


def test_the_latest_days_have_causes_and_other_days_say_how_to_get_them(dashboard, story, studio):
    dashboard.pick(Period="Last 7 days")
    dashboard.page.locator("#why-days button").last.click()
    assert written(day(studio, 1)) in dashboard.text("why-title")
    assert f"earned {dollars(total(studio, **days_ago(studio, 1)))}" in dashboard.text("why")
    labels = [cause["label"] for cause in causes_found(story, day(studio, 1))]
    assert [row["title"] for row in dashboard.rows("why")][:-1] == labels
    assert ("Nothing stands out" in dashboard.text("why")) == (not labels)
    dashboard.page.locator("#why-days button").first.click()
    assert written(day(studio, 7)) in dashboard.text("scope")

    dashboard.pick(Period="Last 30 days", App=studio.apps()[0].app_id)
    assert dashboard.text("why-lead").startswith(f"{SCRIPT} (Android) earned")
    dashboard.pick(App="")
    dashboard.click_day(day(studio, 25))
    assert f"admob explain {day(studio, 25)}" in dashboard.text("why")


def test_a_day_on_which_every_app_lost_a_third_is_unusual_too(copy, dashboard_of, studio):
    for mart in ("days", "norms", "detail"):
        copy.execute(
            f"update admob_marts.admob__{mart} set estimated_earnings_micros = estimated_earnings_micros * 0.62"
            " where date_day = %s",
            day(studio, 25),
        )
    dashboard = dashboard_of(copy)
    assert day(studio, 25).isoformat() in dashboard.chart()["Unusual revenue"]
    dashboard.click_day(day(studio, 25))
    assert micros(dashboard.rows("why")[0]["From eCPM"]) < 0


def test_the_waterfalls_lines_equal_the_sandbox(dashboard, studio):
    earned, requests, matched, impressions = (
        studio.totals(by=("MEDIATION_GROUP", "AD_SOURCE_INSTANCE"), metric=metric, **days_ago(studio, 30))
        for metric in ("ESTIMATED_EARNINGS", "AD_REQUESTS", "MATCHED_REQUESTS", "IMPRESSIONS")
    )
    rows = {micros(row["Revenue"]): row for row in dashboard.all_rows("waterfall")}
    assert set(rows) - {0} == set(earned.values()) - {0}
    for line in filter(earned.get, earned):
        group = sum(amount for other, amount in earned.items() if other[0] == line[0])
        titles = ("Share of group", "Match rate", "Show rate", "Per 1,000 requests")
        assert [float(rows[earned[line]][title]) for title in titles] == pytest.approx(
            [
                earned[line] / group,
                matched[line] / requests[line],
                impressions[line] / matched[line],
                earned[line] / requests[line] / 1000,
            ]
        )


def test_what_was_restated_is_listed_old_and_new(dashboard, story, studio):
    now = studio.totals(by=("DATE", "APP", "AD_SOURCE"))
    changed = [(str(key[0]), old, now[key]) for key, old in story.totals_before.items() if old != now[key]]
    shown = [(row["Day"], micros(row["Old"]), micros(row["New"])) for row in dashboard.all_rows("restatements")]
    assert sorted(shown) == sorted(changed) != []
    assert micros(dashboard.total("restatements")["Change"]) == sum(new - old for _, old, new in changed)
    dashboard.pick(Period="Last 7 days")
    assert dashboard.rows("restatements") == []
    assert f"Other periods have {len(changed)} restatements" in dashboard.text("restatements")


def test_an_app_is_given_its_own_causes_or_the_command_and_never_another_apps(dashboard, story, studio):
    incident, (fallen, other) = max(studio.incident_days()), studio.apps()[:2]
    dashboard.pick(App=fallen.app_id)
    dashboard.click_day(incident)
    earned = total(studio, app=fallen.app_id, start=incident, end=incident)
    assert dashboard.text("why-lead").startswith(f"{SCRIPT} (Android) earned {dollars(earned)}")

    dashboard.pick(App=other.app_id)
    assert dashboard.rows("why") == []
    assert SCRIPT not in dashboard.text("why")
    assert "has no causes" in dashboard.text("why-lead")
    arguments = re.search(r'Run "admob (.*)"', dashboard.text("why-lead"))[1].split()
    [found] = json.loads(admob(*arguments, "--json", f"--destination={story.database}").stdout)["totals"]
    assert found["actual_micros"] == total(studio, app=other.app_id, start=incident, end=incident)


def test_an_account_is_never_given_another_accounts_causes(copy, dashboard_of, studio):
    count_in_dollars(copy, YEN)
    dashboard, incident = dashboard_of(copy), max(studio.incident_days())
    dashboard.click_day(incident)
    dashboard.pick(Account=YEN)
    assert dashboard.rows("why") == []
    assert f'"admob explain {incident} --account {YEN}"' in dashboard.text("why-lead")
    dashboard.pick(Account=DOLLARS)
    assert dashboard.rows("why")[0]["title"] == SCRIPT
