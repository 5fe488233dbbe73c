"""The three alerts over time, and the forecast, in simulated studios. Each case is an account."""

import json

import numpy as np
import pytest
from benchmarks.studio_marts import write_studios

from admob_pipeline.answers.alerts import alerts_on
from admob_pipeline.answers.digest import months_so_far
from admob_pipeline.answers.explain import Explainer
from admob_pipeline.common.periods import month_of
from admob_pipeline.warehouse import Warehouse
from benchmarks.studios import make_studio
from integration_tests.pipeline.running import admob

STUDIO = make_studio(np.random.default_rng(11))
START = 130
APP, NETWORK = {"app_id": 1}, {"ad_source_id": 2}
SLIDE = 0.99 ** np.minimum(np.arange(1, 71), 42)
CASES = {
    "ordinary": STUDIO,
    "price": STUDIO.changed("price", APP, START, SLIDE),
    "audience": STUDIO.changed("requests", APP, START, SLIDE**2),
    "market": STUDIO.changed("price", {}, START, SLIDE),
    "always": STUDIO.changed("price", APP, 0, 0.99 ** np.arange(200)),
    "step": STUDIO.changed("price", APP, START, np.full(70, 0.75)),
    "network": STUDIO.changed("price", NETWORK, START, np.zeros(14)),
    "outage": STUDIO.changed("requests", {}, START, np.full(2, 0.05)),
    "halved": STUDIO.changed("requests", {}, START, np.full(70, 0.5)),
    "late": STUDIO,
    "match_rate": STUDIO.changed("match_rate", APP, START, np.full(4, 0.75)),
    "show_rate": STUDIO.changed("show_rate", APP, START, np.full(4, 0.75)),
    "ctr": STUDIO.changed("ctr", {}, START, np.full(4, 2.5)),
    "idle": STUDIO.changed("requests", {}, START - 21, np.zeros(100)),
}
LATE = f"publisher_id = 'late' and ad_source_id = 'source-2' and date_day >= '{STUDIO.day(START)}'"


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    path = tmp_path_factory.mktemp("studios") / "marts.duckdb"
    write_studios(path, CASES, np.random.default_rng(0), LATE)
    return path


@pytest.fixture(scope="module")
def session(warehouse):
    with Warehouse.parse(warehouse).connect(read_only=True) as session:
        yield session


def standing(session, account, days_in, code=None):
    """When the planted change has lasted for this many days."""
    found = alerts_on(Explainer(session), STUDIO.day(START + days_in - 1), [account])
    return [alert for alert in found if code in (None, alert.code)]


@pytest.mark.parametrize(
    ("account", "words"),
    [
        ("price", [" of price~app-01 has slid", "eCPM"]),
        ("audience", ["The revenue of audience~app-01 has slid", "mostly in impressions"]),
        ("market", [" of market has slid", "eCPM"]),
    ],
)
def test_a_slow_decline_is_one_piece_of_news_that_is_not_urgent(session, account, words):
    found = [standing(session, account, days, "slow_decline") for days in (24, 33, 42)]
    assert len({alert.key for alerts in found for alert in alerts}) == 1
    for [alert] in found:
        assert all(word in alert.message for word in words), alert.message
        assert not alert.is_urgent


def test_a_slow_decline_says_when_it_began_and_what_it_costs(session):
    [alert] = standing(session, "price", 42)
    assert any(f"since about {STUDIO.day(START + days)}" in alert.message for days in range(-7, 7))
    last_week = slice(START + 38, START + 45)
    true_cost = (STUDIO.micros - CASES["price"].micros)[last_week].sum() / 7e6
    assert float(alert.message.partition("$")[2].split()[0].replace(",", "")) == pytest.approx(true_cost, rel=0.3)


def test_a_decline_older_than_the_weeks_looked_at_is_not_given_a_false_start(session):
    [alert] = standing(session, "always", 10)
    assert "or earlier" in alert.message


@pytest.mark.parametrize(("account", "days_in"), [("price", 70), ("step", 25), ("outage", 8)])
def test_a_slide_that_has_ended_or_a_sudden_fall_is_no_slow_decline(session, account, days_in):
    assert standing(session, account, days_in, "slow_decline") == []


def test_a_network_that_stops_paying_is_one_piece_of_news_that_is_urgent_for_a_week(session):
    found = [standing(session, "network", days, "ad_source_drop") for days in (0, 1, 5, 10, 17)]
    assert [[alert.is_urgent for alert in alerts] for alerts in found] == [[], [True], [True], [False], []]
    assert len({alert.key for alerts in found for alert in alerts}) == 1
    assert found[2][0].message.startswith(f"source-2 paid $0.00 from {STUDIO.day(START)} to {STUDIO.day(START + 4)}")
    assert found[2][0].message.endswith("Its ads are still shown.")


def test_an_outage_of_the_whole_account_blames_no_network(session):
    assert {alert.code for alert in standing(session, "outage", 2)} == {"revenue_drop"}


@pytest.mark.parametrize("account", ["ordinary", "late"])
def test_ordinary_days_and_a_network_whose_detail_is_late_raise_nothing(session, account):
    assert [alert for days in (1, 5, 24, 42) for alert in standing(session, account, days)] == []


@pytest.mark.parametrize(
    ("account", "words"),
    [
        ("match_rate", "The match rate of match_rate~app-01 fell to "),
        ("show_rate", "The show rate of show_rate~app-01 fell to "),
        ("ctr", "The CTR of ctr~app-00 jumped to "),
    ],
)
def test_a_changed_rate_is_one_piece_of_news(session, account, words):
    [first], [later] = (standing(session, account, days, "rate_change") for days in (1, 4))
    assert first.key == later.key
    assert first.message.startswith(words)
    assert standing(session, account, 7, "rate_change") == []


def test_the_digest_of_an_earlier_day_has_that_days_alerts_and_stays_short(warehouse):
    options = ("digest", STUDIO.day(START + 1), "--destination", warehouse)
    codes = {alert["code"] for alert in json.loads(admob(*options, "--json").stdout)["alerts"]}
    assert codes == {"revenue_drop", "ad_source_drop", "rate_change", "slow_decline"}
    lines = admob(*options).stdout.splitlines()
    assert len(lines) <= 20
    assert max(map(len, lines)) <= 120


def test_the_forecast_is_near_the_months_revenue_and_becomes_it(session):
    month = month_of(STUDIO.day(START))
    first = (month.first - STUDIO.first_day).days
    true_total = STUDIO.micros[first : first + len(month)].sum()
    early, late, last = (months_so_far(session, month.days()[index], "ordinary")[0] for index in (1, 24, -1))
    assert early.forecast_micros == pytest.approx(true_total, rel=0.06)
    assert 0 < late.high_micros - late.low_micros < (early.high_micros - early.low_micros) / 2
    assert last.low_micros == last.high_micros == last.actual_micros == pytest.approx(true_total, rel=0.005)


def test_an_account_that_has_stopped_earning_is_forecast_next_to_nothing(session):
    day = month_of(STUDIO.day(START + 25)).first
    [idle], [ordinary] = (months_so_far(session, day, account) for account in ("idle", "ordinary"))
    assert idle.forecast_micros < 0.05 * ordinary.forecast_micros


def test_the_forecast_follows_a_fall_that_lasts(session):
    day = STUDIO.day(START + 8)
    first = (day.replace(day=1) - STUDIO.first_day).days
    true_total = CASES["halved"].micros[first : first + len(month_of(day))].sum()
    assert months_so_far(session, day, "halved")[0].forecast_micros == pytest.approx(true_total, rel=0.1)


def test_a_new_account_has_no_forecast(session):
    [month] = months_so_far(session, STUDIO.day(9), "ordinary")
    assert (month.forecast_micros, month.previous_micros) == (None, None)
