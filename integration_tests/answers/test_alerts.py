"""Each kind of alert about revenue, in the simulated studios."""

from datetime import UTC, datetime

import pytest

from admob_pipeline.answers.alerts import unusual_days
from admob_pipeline.warehouse import Warehouse
from integration_tests.answers.cases import day, earned
from integration_tests.answers.support import standing, status


def test_an_account_that_loses_two_fifths_alerts_once_unless_the_share_is_set_higher(studio):
    accounts = studio("two-fifths", "steady")
    [alert] = status(accounts)
    assert (alert["code"], alert["publisher_id"], alert["day"]) == ("revenue_drop", "two-fifths", "2027-01-01")
    amount = f"${earned('two-fifths', 0) / 1e6:,.0f}"
    assert alert["message"].startswith(f"The account two-fifths earned {amount} on Friday 2027-01-01, ")
    assert status(accounts, "--drop-percent", 50) == []
    assert status(accounts, now=datetime(2027, 1, 7, tzinfo=UTC)) == []  # The account is no longer synced.


def test_an_app_alerts_only_if_its_loss_matters_to_the_account(session):
    [alert] = standing(session, "sizes", 0)
    assert (alert.app_id, alert.day) == ("sizes~app-01", day(0))
    assert alert.text.startswith("sizes~app-01 earned $")
    assert "admob explain" not in alert.text


def test_an_accounts_only_app_is_named(session):
    [alert] = standing(session, "only-app", 0)
    assert alert.message.startswith("only-app~app-00 earned $0.00 on Friday 2027-01-01, 100% under")


@pytest.mark.parametrize("account", ["old-drop", "young", "arriving"])
def test_an_old_drop_a_young_account_and_a_day_that_is_still_arriving_raise_nothing(session, account):
    assert standing(session, account, 0) == []


def test_third_parties_get_a_day_to_report(session):
    assert standing(session, "early", 0) == []
    assert [alert.code for alert in standing(session, "silent", 0)] == ["revenue_drop", *["ad_source_drop"] * 4]


def test_an_alert_and_explain_name_the_same_app(studio):
    """The app fell by 41%, and its account by far less."""
    largest = studio("largest")
    [alert] = status(largest)
    assert alert["app_id"] == "largest~app-00"
    assert alert["message"].endswith(f" See `{alert['command']}`.")
    for arguments in (alert["command"].split()[1:], ["explain", alert["day"]]):
        cause = largest.json(*arguments)["causes"][0]
        assert (cause["where"], cause["stands_out"]) == ({"app_id": alert["app_id"]}, True)
    with Warehouse.parse(largest.path).connect(read_only=True) as session:
        assert [(row.date_day, row.app_id) for row in unusual_days(session)] == [(day(0), alert["app_id"])]


def test_an_alert_on_a_day_with_nothing_unattributed_does_not_speak_of_it(studio):
    """The weeks before had remainders."""
    [alert] = status(studio("was-short"))
    assert alert["message"].startswith(
        f"was-short~app-01 earned ${earned('was-short', 0, app_id=alert['app_id']) / 1e6:.0f} "
    )
    assert "unattributed" not in alert["message"]
    assert "no app" not in alert["message"]


def test_rows_that_exceed_their_total_neither_hide_a_drop_nor_make_one(session):
    [alert] = standing(session, "exceeds", 0)
    assert (alert.app_id, "unattributed" in alert.message) == ("exceeds~app-01", False)
    # Every app is 31% under its norm, but only because the rows of the weeks before were 45% over.
    assert [alert for index in (-1, 0, 7) for alert in standing(session, "exceeded", index)] == []


@pytest.mark.parametrize(
    ("account", "words"),
    [
        ("price", [" of price~app-01 has slid", "eCPM"]),
        ("audience", ["The revenue of audience~app-01 has slid", "mostly in impressions"]),
        ("market", [" of market has slid", "eCPM"]),
        ("market market-2", [" of market has slid", " of market-2 has slid"]),
    ],
)
def test_a_slow_decline_is_one_piece_of_news_that_is_not_urgent(session, account, words):
    found = [standing(session, account, index, "slow_decline") for index in (23, 32, 41)]
    assert len({alert.key for alerts in found for alert in alerts}) == 1
    for [alert] in found:
        assert all(word in alert.message for word in words), alert.message
        assert not alert.is_urgent


def test_a_slow_decline_says_when_it_began_and_what_it_costs(session):
    [alert] = standing(session, "price", 41)
    assert any(f"since about {day(index)}" in alert.message for index in range(-7, 7))
    true_cost = (earned("ordinary", 38, 44) - earned("price", 38, 44)) / 7e6
    assert float(alert.message.partition("$")[2].split()[0].replace(",", "")) == pytest.approx(true_cost, rel=0.3)


def test_a_decline_older_than_the_weeks_looked_at_is_not_given_a_false_start(session):
    [alert] = standing(session, "always", 9)
    assert "or earlier" in alert.message


@pytest.mark.parametrize(("account", "index"), [("price", 69), ("step", 24), ("outage", 7)])
def test_a_slide_that_has_ended_or_a_sudden_fall_is_no_slow_decline(session, account, index):
    assert standing(session, account, index, "slow_decline") == []


def test_a_network_that_stops_paying_is_one_piece_of_news_that_is_urgent_for_a_week(session):
    found = [standing(session, "network", index, "ad_source_drop") for index in (-1, 0, 4, 9, 16)]
    assert [[alert.is_urgent for alert in alerts] for alerts in found] == [[], [True], [True], [False], []]
    assert len({alert.key for alerts in found for alert in alerts}) == 1
    assert found[2][0].message.startswith(f"source-2 paid $0.00 from {day(0)} to {day(4)}")
    assert found[2][0].message.endswith("Its ads are still shown.")


def test_an_outage_of_the_whole_account_blames_no_network(session):
    assert [alert.code for alert in standing(session, "outage", 1)] == ["revenue_drop"]


@pytest.mark.parametrize("account", ["ordinary", "late"])
def test_ordinary_days_and_a_network_whose_detail_is_late_raise_nothing(session, account):
    assert [alert for index in (0, 4, 23, 41) for alert in standing(session, account, index)] == []


@pytest.mark.parametrize(
    ("account", "words"),
    [
        ("match_rate", "The match rate of match_rate~app-01 fell to "),
        ("show_rate", "The show rate of show_rate~app-01 fell to "),
        ("ctr", "The CTR across ctr jumped to "),
    ],
)
def test_a_changed_rate_is_one_piece_of_news(session, account, words):
    [first], [later] = (standing(session, account, index, "rate_change") for index in (0, 3))
    assert first.key == later.key
    assert first.message.startswith(words)
    assert standing(session, account, 6, "rate_change") == []
