"""On 1 January, the eCPM of every app in three accounts falls by 30%."""

import re

import pytest

from integration_tests.answers.cases import FAILING, JANUARY, day, earned
from integration_tests.answers.support import standing, status

FAILED_APP = "failing-USD~app-03"
KEY = "revenue_drop/2027-01-01"


def test_a_shared_fall_is_one_urgent_alert_with_last_years(studio):
    [alert] = status(studio(*JANUARY, until=(2, 2, 2)))
    assert (alert["code"], alert["key"], "is_urgent" in alert) == ("revenue_drop", KEY, False)
    found = re.match(
        r"Revenue fell (\d+)% across 3 accounts from 2027-01-01 to 2027-01-03\. A year before, it fell (\d+)%\.",
        alert["message"],
    )
    assert [int(percent) for percent in found.groups()] == pytest.approx([30, 20], abs=5)
    assert f"${earned('january-USD', 0, 2) / 1e6:,.0f}" in alert["message"]
    assert "~app" not in alert["message"]


def test_it_keeps_its_key_while_it_lasts_and_is_never_told_again_as_a_slow_decline(session):
    keys = [[alert.key for alert in standing(session, " ".join(JANUARY), index)] for index in (0, 6, 13, 27, 34, 44)]
    assert keys == [[KEY], [KEY], [KEY], [], [], []]


@pytest.mark.parametrize("until", [(-1, 0, -1), (3, 4, 3)], ids=["on the first day", "later"])
def test_an_account_in_an_earlier_time_zone_does_not_make_it_new(studio, until):
    assert [alert["key"] for alert in status(studio(*JANUARY, until=until))] == [KEY]


def test_an_app_that_fails_meanwhile_has_its_own_alert_first_in_the_digest(studio):
    failing = studio(*FAILING)
    own, shared = failing.json("digest", day(5))["alerts"]
    assert (own["app_id"], own["key"], shared["key"]) == (
        FAILED_APP,
        f"revenue_drop/failing-USD/{FAILED_APP}/{day(4)}",
        KEY,
    )
    text = failing.run("digest", day(4)).stdout
    assert f"Alerts:\n  {FAILED_APP} earned $" in text
    assert f"Tuesday\n  {FAILED_APP}: -$" in text
    assert "First cause: Everything" not in text


def test_an_outage_in_january_is_news_again(session):
    shared = [alert.key for alert in standing(session, " ".join(FAILING), 11) if alert.publisher_id is None]
    assert shared == [f"revenue_drop/{day(11)}"]
