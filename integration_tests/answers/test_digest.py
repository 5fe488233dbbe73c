"""`admob digest` and its forecast, in the simulated studios."""

from statistics import median

import pytest

from admob_pipeline.answers.digest import months_so_far
from integration_tests.answers.cases import JANUARY, day, earned


def test_the_digests_figures_are_those_of_the_facts(studio):
    digest = studio("ordinary").json("digest", day(19))
    [total], [month], mover = digest["totals"], digest["months"], digest["movers"][0]
    own, *earlier = (earned("ordinary", 19 - 7 * weeks) for weeks in range(5))
    assert (total["actual_micros"], total["norm_micros"]) == (own, int(median(earlier)))
    assert (month["actual_micros"], month["previous_micros"]) == (
        earned("ordinary", 0, 19),
        earned("ordinary", -31, -12),
    )
    weeks = [earned("ordinary", last - 6, last, app_id=mover["app_id"]) for last in (19, 12)]
    assert [mover["actual_micros"], mover["previous_micros"]] == weeks


def test_the_forecast_is_each_weekdays_median_and_its_range_narrows(studio):
    early, late = (studio("ordinary").json("digest", day(index))["months"][0] for index in (2, 24))
    medians = [median(earned("ordinary", 3 + weekday - 7 * weeks) for weeks in (1, 2, 3)) for weekday in range(7)]
    assert early["forecast_micros"] == earned("ordinary", 0, 2) + 4 * sum(medians)
    assert late["low_micros"] < earned("ordinary", 0, 30) < late["high_micros"]
    assert 0 < late["high_micros"] - late["low_micros"] < (early["high_micros"] - early["low_micros"]) / 2


@pytest.mark.parametrize(
    ("name", "index", "has_forecast", "line"),
    [
        ("ordinary", -121, False, "  No forecast. It needs two weeks of history."),
        ("ordinary", -110, True, ". A range needs more history."),
        ("halved", 0, False, "  No forecast. The level of revenue has just moved."),
    ],
)
def test_a_forecast_or_a_range_that_cannot_be_trusted_is_left_out_and_says_why(studio, name, index, has_forecast, line):
    [month] = studio(name).json("digest", day(index))["months"]
    assert (month["forecast_micros"] is not None, month["low_micros"], month["high_micros"]) == (
        has_forecast,
        None,
        None,
    )
    assert f"{line}\n" in studio(name).run("digest", day(index)).stdout
    assert (month["previous_micros"] is None) == (name == "ordinary")


def test_the_forecast_returns_at_the_new_level(session):
    assert months_so_far(session, day(9), "halved")[0].forecast_micros is None
    assert months_so_far(session, day(20), "halved")[0].forecast_micros == pytest.approx(
        earned("halved", 0, 30), rel=0.05
    )


def test_an_account_that_has_stopped_earning_is_forecast_nothing(session):
    assert months_so_far(session, day(3), "idle")[0].forecast_micros == 0


def test_an_apps_month_is_not_compared_with_days_on_which_rows_exceeded_their_total(session):
    [of_app], [of_account] = (months_so_far(session, day(3), "exceeded", app) for app in ("exceeded~app-00", None))
    assert (of_app.previous_micros, of_account.previous_micros) == (None, earned("exceeded", -31, -28))


def test_each_currency_has_its_own_day_causes_and_month_and_a_finished_month_has_no_forecast(studio):
    """Tokyo has finished 1 January, and the others 31 December."""
    turn_of_the_year = studio(*JANUARY[1:], until=(0, -1))
    digest = turn_of_the_year.json("digest")
    assert [(each["currency_code"], each["day"]) for each in digest["totals"]] == [
        ("JPY", "2027-01-01"),
        ("USD", "2026-12-31"),
    ]
    yen, dollars = digest["months"]
    assert (yen["actual_micros"], yen["is_finished"], yen["forecast_micros"]) == (earned("january-JPY", 0), False, None)
    assert (dollars["actual_micros"], dollars["previous_micros"]) == (
        earned("january-USD", -31, -1),
        earned("january-USD", -61, -32),
    )
    assert (dollars["is_finished"], dollars["forecast_micros"], dollars["low_micros"]) == (True, None, None)

    text = turn_of_the_year.run("digest").stdout.partition("Last 7 days")[0]
    in_yen, _, in_dollars = text.partition("AdMob in USD on Thursday 2026-12-31\n")
    assert in_yen.startswith("AdMob in JPY on Friday 2027-01-01\n¥")
    assert "\n  Everything" in in_yen
    assert ("$" in in_yen, "¥" in in_dollars, "orecast" in in_dollars) == (False, False, False)
    assert f"\nDecember: ${dollars['actual_micros'] / 1e6:,.0f}, " in in_dollars


def test_the_digest_of_an_earlier_day_has_that_days_alerts_and_stays_short(studio):
    several = studio("always", "outage", "network", "show_rate", "ordinary")
    codes = {alert["code"] for alert in several.json("digest", day(1))["alerts"]}
    assert codes == {"revenue_drop", "ad_source_drop", "rate_change", "slow_decline"}
    lines = several.run("digest", day(1)).stdout.splitlines()
    assert len(lines) <= 20
    assert max(map(len, lines)) <= 120


def test_a_digest_that_cannot_be_made_or_posted_fails_and_says_why(studio):
    assert "no webhook" in studio("ordinary").run("digest", "--post").stderr
    assert "The last finished day is" in studio("ordinary").run("digest", day(100)).stderr
