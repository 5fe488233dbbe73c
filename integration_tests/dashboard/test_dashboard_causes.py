"""Tracing a dip: changes in money, large movers, a day's causes, the waterfall and restatements."""

import json
from collections import Counter
from datetime import date

import pytest

from integration_tests.dashboard import variants
from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import (
    ALL_APPS_FELL,
    APP_FELL,
    DOLLARS,
    EUROS,
    MARKUP,
    ORDINARY,
    SCRIPT,
    day,
    days_ago,
    money,
    total,
    written,
)
from integration_tests.pipeline.running import admob


def causes_found(story, on_day):
    found = json.loads(admob("explain", on_day, "--json", f"--destination={story.database}").stdout)
    return [cause for cause in found["causes"] if cause["currency_code"] == "USD"]


@pytest.mark.full
def test_clicking_a_day_selects_it_and_compares_it_with_the_same_weekday(dashboard, studio):
    whole_period = dashboard.chart()
    dashboard.click_day(day(12))
    now, _, before = dashboard.headline("Revenue")
    assert [micros(now), micros(before)] == [total(studio, **days_ago(ago, ago)) for ago in (12, 19)]
    assert written(day(12)) in dashboard.text("scope")
    assert dashboard.chart() == whole_period

    dashboard.page.keyboard.press("ArrowRight")
    assert micros(dashboard.total("countries")["Revenue"]) == total(studio, **days_ago(11, 11))
    dashboard.page.get_by_role("button", name="Clear the selected day").click()
    assert micros(dashboard.headline("Revenue")[0]) == total(studio, **days_ago(30))


@pytest.mark.full
def test_tables_sort_by_the_change_in_money_and_show_it_in_impressions_and_ecpm(dashboard, studio):
    dashboard.click_day(day(12))
    earned, was, impressions, had = (
        Counter(studio.totals(by=("COUNTRY",), metric=metric, **days_ago(ago, ago)))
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
    earned, *weeks = (total(studio, **days_ago(ago, ago)) for ago in range(11, 40, 7))
    assert sum(changes) == micros(dashboard.total("why")["Change"])
    assert sum(changes) == pytest.approx(earned - sum(sorted(weeks)[1:3]) / 2, abs=1)

    # Each bar is as long as its change, and starts where the one before it ended.
    *steps, whole = (bar.bounding_box() for bar in dashboard.page.locator("#why .step").all())
    scale, reached = whole["width"] / -sum(changes), whole["x"] + whole["width"]
    for step, change in zip(steps, changes, strict=True):
        ends = sorted([reached, reached := reached + change * scale])
        assert [step["x"], step["x"] + step["width"]] == pytest.approx(ends, abs=1.5)


@pytest.mark.full
def test_the_latest_days_have_causes(dashboard, story, studio):
    dashboard.pick(Period="Last 7 days")
    dashboard.page.locator("#why-days button").last.click()
    assert written(day(1)) in dashboard.text("why-title")
    assert f"earned {money(total(studio, **days_ago(1)))}" in dashboard.text("why")
    labels = [cause["label"] for cause in causes_found(story, day(1))]
    assert [row["title"] for row in dashboard.rows("why")][:-1] == labels
    assert ("Nothing stands out" in dashboard.text("why")) == (not labels)
    dashboard.page.locator("#why-days button").first.click()
    assert written(day(7)) in dashboard.text("scope")

    dashboard.pick(Period="Last 30 days", App=studio.apps()[0].app_id)
    assert dashboard.text("why-lead").startswith(f"{SCRIPT} (Android) earned")


@pytest.mark.full
def test_the_waterfalls_lines_equal_the_sandbox(dashboard, studio):
    earned, requests, matched, impressions = (
        studio.totals(by=("MEDIATION_GROUP", "AD_SOURCE_INSTANCE"), metric=metric, **days_ago(30))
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


@pytest.mark.full
def test_restatements_that_cut_are_not_netted_against_those_that_add(variant):
    folded = {row["title"]: micros(row["Change"]) for row in variant(variants.unusual).rows("restatements")[10:]}
    assert folded == {"All other cuts": -5, "All other rises": 5}


@pytest.mark.parametrize(("change", "rest"), [(variants.unusual, "All the rest"), (variants.joined, "Other")])
@pytest.mark.full
def test_a_large_mover_is_never_folded_away(variant, change, rest):
    dashboard = variant(change).follow(f"account={DOLLARS}&day={day(1)}")
    changes = {row["title"]: micros(row["Change"]) for row in dashboard.rows("countries")}
    assert changes["Iceland"] == 10_000 - 500_000_000
    assert rest in changes


@pytest.mark.full
def test_a_day_on_which_every_app_lost_a_third_is_unusual_too(dashboard):
    assert day(ALL_APPS_FELL).isoformat() in dashboard.chart()["Unusual revenue"]
    dashboard.click_day(day(ALL_APPS_FELL))
    assert micros(dashboard.rows("why")[0]["From eCPM"]) < 0


def test_an_app_that_fell_by_two_fifths_is_marked_and_explained_though_its_account_fell_little(dashboard, studio):
    app, fall = studio.apps()[1].app_id, day(APP_FELL)
    earned, before = (total(studio, **days_ago(ago, ago)) for ago in (APP_FELL, APP_FELL + 7))
    assert earned > 0.8 * before
    for view in ("", f"app={app}"):
        assert fall.isoformat() in dashboard.follow(view).chart()["Unusual revenue"]
        assert f"{MARKUP} (iOS) earned" in dashboard.tip(fall)
        dashboard.click_day(fall)
        assert micros(dashboard.rows("why")[0]["From impressions"]) < 0
        assert MARKUP in dashboard.text("why")


@pytest.mark.full
def test_a_day_without_causes_names_its_largest_changes_and_no_command(dashboard, studio):
    earned, before = (studio.totals(by=("COUNTRY",), **days_ago(ago, ago)) for ago in (ORDINARY, ORDINARY + 7))
    changes = [earned.get(key, 0) - before.get(key, 0) for key in {*earned, *before}]
    largest = max(changes) if sum(changes) > 0 else min(changes)
    sign = "+$" if largest > 0 else "-$"
    dashboard.click_day(day(ORDINARY))
    assert f"revenue changed by {money(abs(sum(changes)), sign)}" in dashboard.text("why-lead")
    assert f"({money(abs(largest), sign)}) among countries" in dashboard.text("why-lead")
    assert "admob " not in dashboard.page.inner_text("main")


@pytest.mark.full
def test_an_app_is_given_its_own_causes_and_never_another_apps(dashboard, studio):
    incident, (fallen, _, other, *_) = max(studio.incident_days()), studio.apps()
    dashboard.pick(App=fallen.app_id)
    dashboard.click_day(incident)
    earned = total(studio, app=fallen.app_id, start=incident, end=incident)
    assert dashboard.text("why-lead").startswith(f"{SCRIPT} (Android) earned {money(earned)}")

    dashboard.pick(App=other.app_id)
    assert dashboard.rows("why") == []
    assert SCRIPT not in dashboard.text("why")
    assert "has no causes" in dashboard.text("why-lead")


@pytest.mark.full
def test_an_account_is_never_given_another_accounts_causes(variant, studio):
    dashboard = variant(variants.joined).follow(f"day={max(studio.incident_days())}&account={EUROS}")
    assert dashboard.rows("why") == []
    assert "has no causes" in dashboard.text("why-lead")
    dashboard.pick(Account=DOLLARS)
    assert dashboard.rows("why")[0]["title"] == SCRIPT
