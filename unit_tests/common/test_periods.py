from datetime import date

import pytest

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.periods import compared_with, parse_period


@pytest.mark.parametrize(
    ("written", "days", "name"),
    [
        ("2026-11-30", "2026-11-30", "2026-11-30"),
        (" 2028/2 ", "2028-02-01 to 2028-02-29", "2028-02"),
        ("2026-Q4", "2026-10-01 to 2026-12-31", "2026-Q4"),
        ("2026q1", "2026-01-01 to 2026-03-31", "2026-Q1"),
        ("2026", "2026-01-01 to 2026-12-31", "2026"),
        ("2026-11-01..2027-01-31", "2026-11-01 to 2027-01-31", "2026-11-01 to 2027-01-31"),
    ],
)
def test_a_period_is_read_as_users_write_it(written, days, name):
    assert (str(parse_period(written)), parse_period(written).name) == (days, name)


@pytest.mark.parametrize("written", ["", "2026-13", "2026-Q5", "Q4", "1126", "202611", "11/2026", "2026-02-30"])
def test_what_is_no_period_is_refused(written):
    with pytest.raises(AdmobError, match="is not a period"):
        parse_period(written)


@pytest.mark.parametrize(
    ("asked", "against", "until", "expected"),
    [
        ("2026-12", None, None, "2026-11-01 to 2026-11-30"),
        ("2026-11", None, date(2026, 11, 30), "2026-10-01 to 2026-10-31"),
        ("2026-11", None, date(2026, 11, 12), "2026-10-01 to 2026-10-12"),
        ("2026-03", None, date(2026, 3, 30), "2026-02-01 to 2026-02-28"),
        ("2027-Q1", None, None, "2026-10-01 to 2026-12-31"),
        ("2026-Q2", None, date(2026, 5, 10), "2026-01-01 to 2026-02-10"),
        ("2026", None, date(2027, 1, 1), "2025-01-01 to 2025-12-31"),
        ("2026-11-10..2026-11-19", None, None, "2026-10-27 to 2026-11-05"),
        ("2029-02", "last-year", None, "2028-02-01 to 2028-02-29"),
        ("2028-02-29", "last-year", None, "2027-02-28"),
        ("2027", "Last year", date(2027, 1, 5), "2026-01-01 to 2026-01-05"),
        ("2026-12", "2026-Q3", date(2026, 12, 5), "2026-07-01 to 2026-09-30"),
    ],
)
def test_the_period_to_compare_with(asked, against, until, expected):
    assert str(compared_with(parse_period(asked), against, until=until)) == expected
