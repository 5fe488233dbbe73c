"""The page has the same answers as the commands: the month's forecast, slow declines and the waterfall's findings."""

import json
from datetime import date

import pytest

from integration_tests.dashboard import variants
from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import (
    DECEMBER,
    DOLLARS,
    EUROS,
    MARKUP,
    NOTHING,
    NOVEMBER,
    YEN,
    days_ago,
    total,
)
from integration_tests.pipeline.running import admob


def answer(command, database):
    return json.loads(admob(command, "--json", f"--destination={database}").stdout)


def test_a_finished_month_is_called_that_and_has_no_forecast(dashboard, studio):
    dashboard.pick(Period="Last 7 days")
    [row] = dashboard.rows("month")
    assert dashboard.text("month-title") == "December 2026, finished"
    assert [micros(row["Revenue"]), micros(row["The month before"])] == [
        total(studio, **days) for days in (DECEMBER, NOVEMBER)
    ]
    assert "orecast" not in dashboard.text("month")


def test_each_currency_has_its_own_month_and_the_digests_forecast(dashboard, story, studio):
    months = {month["currency_code"]: month for month in answer("digest", story.database)["months"]}
    [row] = dashboard.follow("currency=JPY").rows("month")
    assert dashboard.text("month-title") == "January 2027 so far"
    assert micros(row["Revenue"]) == total(studio, publisher_id=YEN, **days_ago(0, 0))
    assert [micros(row[title]) for title in ("Same days a month before", "Forecast", "Low", "High")] == [
        months["JPY"][f"{name}_micros"] for name in ("previous", "forecast", "low", "high")
    ]

    [row] = dashboard.follow("currency=VND").rows("month")  # It has too little history for a range.
    assert micros(row["Forecast"]) == months["VND"]["forecast_micros"]
    assert "Low" not in row
    assert months["VND"]["forecast_note"] in dashboard.text("month")


@pytest.mark.full
def test_an_account_and_an_app_have_their_own_month(variant, studio):
    dashboard, app = variant(variants.joined), studio.apps()[1].app_id
    for choice, earned in (
        ({}, total(studio, **DECEMBER) + total(studio, publisher_id=EUROS, **DECEMBER)),
        ({"Account": DOLLARS}, total(studio, **DECEMBER)),
        ({"App": app}, total(studio, app=app, **DECEMBER)),
    ):
        dashboard.pick(**choice)
        [row] = dashboard.rows("month")
        assert micros(row["Revenue"]) == earned


@pytest.mark.full
def test_a_shared_fall_is_said_once_as_status_says_it_and_leads_to_its_causes(variant):
    dashboard = variant(variants.fallen)
    [alert] = [alert for alert in answer("status", dashboard.database)["alerts"] if alert["code"] == "revenue_drop"]
    assert dashboard.text("verdict") == "Revenue needs attention"
    [line] = dashboard.page.locator("#notices li").all_inner_texts()
    assert alert["message"].startswith(line.removesuffix(" Show the causes"))
    assert "admob " not in line
    dashboard.page.click("#notices button")
    assert micros(dashboard.rows("why")[0]["From eCPM"]) < 0


@pytest.mark.full
def test_a_slow_decline_is_named_with_its_start_and_cost_and_the_top_stays_calm(variant, studio):
    dashboard, app, began = variant(variants.unusual), studio.apps()[1].app_id, variants.DECLINE_BEGAN
    [row] = dashboard.rows("declines")
    assert (row["title"], row["What fell"]) == (MARKUP, "eCPM")
    assert abs(date.fromisoformat(row["Began"]) - began).days <= 7
    usual_day = total(studio, app=app, **days_ago(7)) / 7
    assert micros(row["Lost each day"]) == pytest.approx(usual_day / 2, rel=0.25)
    assert (dashboard.text("verdict"), dashboard.text("notices")) == ("Data is healthy", "")
    dashboard.pick(App=studio.apps()[0].app_id)
    assert dashboard.rows("declines") == []


@pytest.mark.full
def test_the_waterfalls_findings_are_the_commands(variant, studio):
    dashboard, approved = variant(variants.unusual), studio.apps()[1]
    found = answer("waterfall", dashboard.database)
    lines = [line["text"] for line in found["weak_lines"] if line["publisher_id"] == DOLLARS]
    [app] = found["unapproved_apps"]
    assert lines

    assert [row["Which"] for row in dashboard.all_rows("findings")] == [app["text"], *lines]
    [period] = [period for period in found["periods"] if period["publisher_id"] == DOLLARS]
    days = {"start": date.fromisoformat(period["first_day"]), "end": date.fromisoformat(period["last_day"])}
    ecpms = [own["ecpm"] for own in found["formats"] if own["currency_code"] == "USD"]
    assert [float(row["eCPM"]) for row in dashboard.rows("line-types")] == pytest.approx(ecpms, abs=0.01)
    assert {row["detail"] for row in dashboard.rows("line-types")} == {"Bidding", "Waterfall"}
    assert micros(dashboard.total("line-types")["Revenue"]) == total(studio, **days)

    dashboard.pick(App=approved.app_id)
    assert [row["Which"] for row in dashboard.all_rows("findings")] == lines
    assert dashboard.rows("line-types") == []
    assert "only for all apps together" in dashboard.text("line-types")


@pytest.mark.full
def test_an_ad_units_match_rate_counts_only_the_days_on_which_its_requests_add_up(variant, studio):
    earned, matched, impressions = (
        studio.totals(by=("AD_UNIT",), metric=metric, **days_ago(30))
        for metric in ("ESTIMATED_EARNINGS", "MATCHED_REQUESTS", "IMPRESSIONS")
    )
    dashboard = variant(variants.unusual)
    rows = {micros(row["Revenue"]): row for row in dashboard.all_rows("ad-units")}
    for unit, amount in earned.items():
        rates = [float(rows[amount][title]) for title in ("Match rate", "Show rate")]
        assert rates == pytest.approx([0.25, impressions[unit] / matched[unit]])
    assert dashboard.total("ad-units")["Match rate"] == NOTHING

    dashboard.pick(Period="Last 7 days")
    assert "Match rate" not in dashboard.total("ad-units")
    assert "has no match rate" in dashboard.text("ad-units")
