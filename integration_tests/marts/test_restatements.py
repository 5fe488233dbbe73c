"""Changes to a day's revenue are remembered from build to build."""

from collections import Counter
from operator import itemgetter

import pytest

from integration_tests.marts.cases.restatements import RESTATED
from integration_tests.marts.raw import (
    march,
)


@pytest.mark.parametrize("account", RESTATED)
def test_each_change_is_listed_once_and_says_whether_the_month_was_final(built, account):
    rows = [row for row in built.restatements[-1] if row["publisher_id"] == account]
    columns = ["app_id", "ad_source_id", "old_earnings_micros", "new_earnings_micros", "seen_at", "was_final"]
    assert Counter(tuple(row[name] for name in columns) for row in rows) == Counter(RESTATED[account][1])


def test_a_first_build_lists_nothing_and_a_full_refresh_forgets_nothing(built):
    first, second, refreshed = built.restatements
    assert first == []
    assert second
    facts = itemgetter("restatement_id", "date_day", "app_id", "ad_source_id", "change_micros", "seen_at", "was_final")
    assert set(map(facts, second)) <= set(map(facts, refreshed))


def test_a_change_to_a_remainder_is_unattributed(built):
    rows = [row for row in built.restatements[-1] if row["publisher_id"] == "late rows replace a remainder"]
    assert {(row["is_remainder"], row["app_name"], row["ad_source_name"]) for row in rows} == {
        (True, "Unattributed", "Unattributed"),
        (False, "App b", "Source y"),
    }


def test_an_app_that_vanished_keeps_its_name(built):
    rows = [row for row in built.restatements[-1] if row["publisher_id"] == "open month" and row["app_id"] == "b"]
    assert [(row["date_day"], row["app_name"], str(row["change"])) for row in rows] == [
        (march(1), "App b", "-0.000300")
    ]
