from datetime import date
from unittest.mock import Mock

import pytest

from admob_pipeline.answers.digest import months_so_far
from admob_pipeline.common.periods import Period

TENTH = date(2026, 11, 10)


def month_of_ten_dollars_a_day(*, without):
    days = Period(date(2026, 10, 1), TENTH).days()
    session = Mock()
    session.cursor.fetchall.return_value = [("USD", "pub-1", day, 10_000_000, 0) for day in days if day not in without]
    [month] = months_so_far(session, TENTH)
    return month


@pytest.mark.parametrize(
    ("without", "previous_micros", "text"),
    [
        ([], 100_000_000, "November 1 to 10: $100, +0% on October"),
        (Period(date(2026, 10, 1), date(2026, 11, 3)), None, "November 4 to 10: $70.00"),
        (
            Period(date(2026, 11, 3), date(2026, 11, 6)),
            None,
            "November 1 to 10: $60.00, with figures missing for 2026-11-03 to 2026-11-06",
        ),
    ],
)
def test_days_that_are_not_loaded_are_named_and_do_not_pass_for_a_fall(without, previous_micros, text):
    month = month_of_ten_dollars_a_day(without=without)
    assert (month.previous_micros, month.text) == (previous_micros, text)
