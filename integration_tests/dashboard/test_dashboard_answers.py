"""The page has the same answers as the commands: the month's forecast, slow declines and the waterfall's findings."""

import json
from datetime import date

import pytest

from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import DOLLARS, EUROS, MARKUP, count_in_dollars, day, days_ago, total
from integration_tests.pipeline.running import admob

NOTHING = "\N{EN DASH}"


def answer(command, database):
    return json.loads(admob(command, "--json", f"--destination={database}").stdout)


def month_so_far(studio):
    return {"start": day(studio, 1).replace(day=1), "end": day(studio, 1)}


def test_the_month_so_far_has_the_digests_forecast_whatever_the_period(dashboard, story, studio):
    [month] = [month for month in answer("digest", story.database)["months"] if month["currency_code"] == "USD"]
    dashboard.pick(Period="Last 7 days")
    [row] = dashboard.rows("month")
    assert dashboard.text("month-title") == f"{day(studio, 1):%B %Y} so far"
    assert micros(row["Revenue"]) == total(studio, **month_so_far(studio))
    assert [micros(row[title]) for title in ("Same days a month before", "Forecast", "Low", "High")] == [
        month[f"{name}_micros"] for name in ("previous", "forecast", "low", "high")
    ]


def test_an_account_and_an_app_have_their_own_month(copy, dashboard_of, studio):
    count_in_dollars(copy, EUROS)
    dashboard, days, app = dashboard_of(copy), month_so_far(studio), studio.apps()[1].app_id
    for choice, earned in (
        ({}, total(studio, **days) + total(studio, publisher_id=EUROS, **days)),
        ({"Account": DOLLARS}, total(studio, **days)),
        ({"App": app}, total(studio, app=app, **days)),
    ):
        dashboard.pick(**choice)
        [row] = dashboard.rows("month")
        assert micros(row["Revenue"]) == earned <= micros(row["Forecast"])


def test_a_slow_decline_is_named_with_its_start_and_cost_and_the_top_stays_calm(copy, dashboard_of, studio):
    """The app loses 1.5% of its eCPM a day for five weeks."""
    app, began = studio.apps()[1].app_id, day(studio, 36)
    copy.execute(f"""
        update admob_marts.admob__norms
        set estimated_earnings_micros = estimated_earnings_micros * (1 - 0.015 * (date_day - date '{began}'))
        where app_id = '{app}' and date_day > '{began}'
    """)
    dashboard = dashboard_of(copy)
    [row] = dashboard.rows("declines")
    assert (row["title"], row["What fell"]) == (MARKUP, "eCPM")
    assert abs(date.fromisoformat(row["Began"]) - began).days <= 7
    usual_day = total(studio, app=app, **days_ago(studio, 7)) / 7
    assert micros(row["Lost each day"]) == pytest.approx(usual_day / 2, rel=0.25)
    assert (dashboard.text("verdict"), dashboard.text("notices")) == ("Data is healthy", "")
    dashboard.pick(App=studio.apps()[0].app_id)
    assert dashboard.rows("declines") == []


def test_the_waterfalls_findings_are_the_commands(copy, dashboard_of, studio):
    unapproved, approved = studio.apps()[:2]
    copy.execute("""
        update admob_marts.admob__waterfall_lines set is_weak = ad_source_name = 'AppLovin';
        update admob_marts.admob__app_approvals set approval_state = 'APPROVED'
    """)
    copy.execute(
        "update admob_marts.admob__app_approvals set approval_state = 'IN_REVIEW' where app_id = %s", unapproved.app_id
    )
    found = answer("waterfall", copy.path)
    lines = [line["text"] for line in found["weak_lines"] if line["publisher_id"] == DOLLARS]
    [app] = found["unapproved_apps"]
    assert lines

    dashboard = dashboard_of(copy)
    assert [row["Which"] for row in dashboard.all_rows("findings")] == [app["text"], *lines]
    [period] = [period for period in found["periods"] if period["publisher_id"] == DOLLARS]
    days = {"start": date.fromisoformat(period["first_day"]), "end": date.fromisoformat(period["last_day"])}
    assert {row["title"] for row in dashboard.rows("line-types")} == {"Bidding", "Waterfall"}
    assert micros(dashboard.total("line-types")["Revenue"]) == total(studio, **days)

    dashboard.pick(App=approved.app_id)
    assert [row["Which"] for row in dashboard.all_rows("findings")] == lines
    assert dashboard.rows("line-types") == []
    assert f"admob waterfall --app {approved.app_id}" in dashboard.text("line-types")


def test_an_ad_units_match_rate_counts_only_the_days_on_which_its_requests_add_up(copy, dashboard_of, studio):
    copy.execute(
        "update admob_marts.admob__ad_unit_report"
        " set ad_requests = case when date_day < %s then 4 * matched_requests end",
        day(studio, 10),
    )
    earned, matched, impressions = (
        studio.totals(by=("AD_UNIT",), metric=metric, **days_ago(studio, 30))
        for metric in ("ESTIMATED_EARNINGS", "MATCHED_REQUESTS", "IMPRESSIONS")
    )
    dashboard = dashboard_of(copy)
    rows = {micros(row["Revenue"]): row for row in dashboard.all_rows("ad-units")}
    for unit, amount in earned.items():
        rates = [float(rows[amount][title]) for title in ("Match rate", "Show rate")]
        assert rates == pytest.approx([0.25, impressions[unit] / matched[unit]])
    assert dashboard.total("ad-units")["Match rate"] == NOTHING

    dashboard.pick(Period="Last 7 days")
    assert "Match rate" not in dashboard.total("ad-units")
    assert "has no match rate" in dashboard.text("ad-units")
