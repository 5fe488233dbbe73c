"""`admob explain` on two periods, and on money that is unattributed."""

from functools import partial

import pytest

from admob_sandbox.studios import COUNTRIES, FORMATS, SOURCES
from integration_tests.answers import cases
from integration_tests.answers.cases import day

APP = "periods~app-00"
ALL_LATE, MOSTLY_LATE, LATE_AND_DOWN = -17, -16, -15
earned = partial(cases.earned, "periods")


@pytest.fixture
def periods(account):
    return account("periods")


@pytest.mark.parametrize(
    "options",
    [
        "--last 7",
        "--from 2027-01-01",
        "--from 2027-01-01 --to 2027-01-30",
        "--from 2027-01-01 --to 2027-01-07 --against 2026-12-25..2026-12-31",
    ],
)
def test_a_week_is_set_against_the_one_before_and_its_cause_is_named(periods, options):
    found = periods.json("explain", *options.split())
    [total], [cause] = found["totals"], found["causes"]
    assert (total["actual_micros"], total["norm_micros"]) == (earned(0, 6), earned(-7, -1))
    assert total["compared_with"] == [str(day(index)) for index in range(-7, 0)]
    assert cause["where"] == {"app_id": APP, "country": "US"}
    change = earned(0, 6, **cause["where"]) - earned(-7, -1, **cause["where"])
    assert cause["change_micros"] == change == total["change_micros"] - total["rest_micros"]
    assert cause["price_micros"] / cause["change_micros"] > 0.7
    assert any("aren't finished" in note for note in found["notes"]) == ("01-30" in options)


@pytest.mark.parametrize(
    ("options", "first", "last"),
    [
        ("--last 10", "2027-01-23", "2027-02-01"),
        ("--month 2026-12", "2026-11-01", "2026-11-30"),
        ("--month 2027-02", "2027-01-01", "2027-01-15"),
        ("--month 2026-Q4", "2026-07-01", "2026-09-30"),
        ("--month 2027", "2026-01-01", "2026-02-15"),
        ("--month 2027-01 --against 2026-Q4", "2026-10-01", "2026-12-31"),
        ("--from 2027-01-03 --to 2027-01-09 --against last-year", "2026-01-03", "2026-01-09"),
    ],
)
def test_the_other_period(account, options, first, last):
    found = account("january-USD").json("explain", *options.split())
    assert found["against"] == {"first": first, "last": last}
    if "last-year" in options:
        assert found["totals"][0]["norm_micros"] == cases.earned("january-USD", 2 - 365, 8 - 365)


def test_months_of_different_lengths_are_compared_by_the_day(periods):
    [total] = periods.json("explain", "--month", "2026-12")["totals"]
    assert (total["actual_micros"], total["norm_micros"]) == (earned(-31, -1), earned(-61, -32) * 31 // 30)
    printed = periods.run("explain", "--month", "2026-12").stdout
    assert f"on ${earned(-61, -32) / 30e6:,.0f} a day in 2026-11-01 to 2026-11-30" in printed
    assert "31 and 30 days, so they are compared by the day" in printed


def test_days_that_the_marts_lack_are_named_and_do_not_count_as_zero(periods):
    found = periods.json("explain", "--from", day(-60), "--to", day(-47))
    assert found["totals"][0]["norm_micros"] == earned(-66, -61) * 14 // 6
    assert f"{day(-74)} to {day(-67)}" in found["notes"][0]
    assert periods.run("explain", "--month", "2026-01").returncode == 1


def test_when_no_part_stands_out_it_says_where_the_change_is_largest(periods):
    options = ("explain", "--from", day(-42), "--to", day(-36))
    [cause] = periods.json(*options)["causes"]
    [(column, value)] = cause["where"].items()
    apps = [f"periods~app-0{number}" for number in range(7)]
    values = {"app_id": apps, "format": FORMATS, "ad_source_id": SOURCES, "country": COUNTRIES}[column]
    rises = {each: earned(-42, -36, **{column: each}) - earned(-49, -43, **{column: each}) for each in values}
    assert (cause["stands_out"], cause["change_micros"]) == (False, max(rises.values())) == (False, rises[value])
    assert "No part stands out. Overall, impressions rose " in periods.run(*options).stdout


def test_a_sliding_app_is_the_first_cause_against_the_weeks_before_its_slide(account):
    """The other apps grew by as much as it lost, so the total gives no hint."""
    options = ("--from", day(28), "--to", day(41), "--against", f"{day(-14)}..{day(-1)}")
    cause = account("sliding").json("explain", *options)["causes"][0]
    assert (cause["where"], cause["stands_out"]) == ({"app_id": "sliding~app-01"}, True)
    before, now = (cases.earned("sliding", first, first + 13, **cause["where"]) for first in (-14, 28))
    assert cause["change_micros"] == now - before
    assert cause["price_micros"] / cause["change_micros"] > 0.8


def test_a_slow_decline_is_named_only_where_it_bears_on_the_question(account):
    def declines(*options):
        return [note for note in account("price").json("explain", *options)["notes"] if "has slid" in note]

    since_its_start = ("--from", day(28), "--to", day(41), "--against", f"{day(-14)}..{day(-1)}")
    for options in (since_its_start, (day(41), "--app", "price~app-01")):
        [note] = declines(*options)
        assert " of price~app-01 has slid" in note
    assert declines("--from", day(-60), "--to", day(29)) == []


def test_a_seasonal_fall_is_given_no_slow_decline(account):
    assert "has slid" not in account("january-USD").run("explain", "--from", day(0), "--to", day(13)).stdout


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("2026-12-01 --last 7", "only one of"),
        ("--month 2026-12 --from 2026-12-02", "only one of"),
        ("--to 2026-12-02", "needs --from"),
        ("--last 0", "1 to 3,660"),
        ("--from 2000-01-01", "at most 3,660"),
        ("--from 2026-12-02 --to 2026-12-01", "before it begins"),
        ("--last 7 --against May", "is not a period"),
    ],
)
def test_options_that_make_no_period_are_refused(periods, options, reason):
    outcome = periods.run("explain", *options.split())
    assert (outcome.returncode, outcome.stdout, reason in outcome.stderr) == (1, "", True)


@pytest.mark.parametrize(
    "options",
    [
        f"{day(ALL_LATE)}",
        f"{day(MOSTLY_LATE)}",
        f"{day(ALL_LATE)} --app periods~app-01",
        f"--from {day(-19)} --to {day(MOSTLY_LATE)}",
        f"{day(MOSTLY_LATE + 7)} --against {day(MOSTLY_LATE)}",
    ],
    ids=["all of a day", "most of a day", "one app", "a period", "the other period"],
)
def test_nothing_is_blamed_for_money_that_is_only_unattributed(periods, options):
    found = periods.json("explain", *options.split())
    # The detail of source-2 is in on time, and it may have had a good day.
    blamed = [
        each for each in found["causes"] if each["where"] != {"ad_source_id": "source-2"} or each["change_micros"] < 0
    ]
    assert [cause for cause in blamed if cause["where"]] == []
    assert abs(found["totals"][0]["change_micros"]) < 0.2 * found["totals"][0]["norm_micros"]


def test_the_unattributed_amount_is_given(periods):
    found, micros = periods.json("explain", day(ALL_LATE)), earned(ALL_LATE)
    assert found["totals"][0]["unattributed_micros"] == found["totals"][0]["actual_micros"] == micros
    assert found["notes"][0].startswith(f"${micros / 1e6:,.0f} is unattributed")


def test_a_real_drop_is_named_beside_late_detail_but_not_for_the_late_money(periods):
    [cause] = periods.json("explain", day(LATE_AND_DOWN))["causes"]
    assert cause["where"] == {"app_id": APP}
    true_change = earned(LATE_AND_DOWN, app_id=APP) - cause["norm_micros"]
    assert true_change <= cause["change_micros"] < true_change / 2
