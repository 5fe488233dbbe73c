"""`admob report` by quarter and year, and against another period, on 2 January 2027."""

from datetime import UTC, date, datetime
from functools import partial

import pytest

import admob_pipeline
from admob_pipeline.answers.report.asking import ask
from admob_pipeline.answers.report.options import Options
from admob_sandbox import Account
from fixed_clock import NEW_YEAR, at
from integration_tests.finance.support import by_key, on_terminal, run_report
from integration_tests.pipeline.running import still_sandbox

pytestmark = pytest.mark.usefixtures("connector_here")

SMALL = {"rows_per_day": 4, "apps": 1, "has_incident": False}
PREVIOUS = "previous_estimated_earnings_micros"


@pytest.fixture(scope="module")
def sandbox():
    with at(datetime(2027, 1, 2, 20, tzinfo=UTC)), still_sandbox(Account(history_days=460, **SMALL)) as sandbox:
        yield sandbox


@pytest.fixture
def report(sandbox, tmp_path):
    return partial(run_report, sandbox, tmp_path)


def earned(sandbox, first, last=None, **options):
    days = {"start": date.fromisoformat(first), "end": date.fromisoformat(last or first)}
    return sum(sandbox.totals(**days, **options).values())


def test_quarters_and_years_add_up_and_those_cut_short_are_marked(sandbox, report):
    rows = report("--by", "year,quarter", "--from", "2026-09-20").rows
    assert [
        (row["year"], row["quarter"], int(row["estimated_earnings_micros"]), row["is_partial"]) for row in rows
    ] == [
        ("2026", "2026-Q3", earned(sandbox, "2026-09-20", "2026-09-30"), "true"),
        ("2026", "2026-Q4", earned(sandbox, "2026-10-01", "2026-12-31"), "false"),
        ("2027", "2027-Q1", earned(sandbox, "2027-01-01", "2027-01-02"), "true"),
    ]


@pytest.mark.full
def test_a_whole_year_is_one_row_that_is_not_partial(sandbox, report):
    [year] = report("--by", "year", "--month", "2026").rows
    assert (year["year"], year["is_partial"]) == ("2026", "false")
    assert int(year["estimated_earnings_micros"]) == earned(sandbox, "2026-01-01", "2026-12-31")


def test_a_quarter_is_compared_with_the_one_before_month_by_month(sandbox, report):
    outcome = report("--by", "month", "--month", "2026-Q4", "--compare")
    assert by_key(outcome.rows, "month", PREVIOUS) == {
        "2026-10": earned(sandbox, "2026-07-01", "2026-07-31"),
        "2026-11": earned(sandbox, "2026-08-01", "2026-08-31"),
        "2026-12": earned(sandbox, "2026-09-01", "2026-09-30"),
    }
    assert "Compared with 2026-07-01 to 2026-09-30" in outcome.stderr


def test_a_month_is_compared_with_all_of_the_month_before_day_by_day(sandbox, report):
    outcome = report("--by", "date", "--month", "2026-11", "--compare")
    previous = by_key(outcome.rows, "date", PREVIOUS)
    assert sum(previous.values()) == earned(sandbox, "2026-10-01", "2026-10-31")
    assert (previous["2026-11-15"], previous[""]) == (earned(sandbox, "2026-10-15"), earned(sandbox, "2026-10-31"))
    assert "The period has 30 days, and the one that it is compared with 31." in outcome.stderr


def test_a_running_month_is_compared_with_the_same_days_of_the_one_before(sandbox):
    answer = ask(sandbox.config(), Options(month="2027-01", metrics="earnings,ecpm", compare=True))
    [row] = answer.rows
    assert row[PREVIOUS] == earned(sandbox, "2026-12-01", "2026-12-02")
    assert row["observed_ecpm_change"] == row["observed_ecpm"] - row["previous_observed_ecpm"] != 0
    headings = on_terminal(answer).splitlines()[0].split()
    assert headings == ["currency_code", "estimated_earnings", "previous", "change", "%", "observed_ecpm", "%"]


def test_last_year_is_the_same_calendar_days_and_the_months_between_are_not_read(sandbox, report):
    sandbox.requests.clear()
    rows = report("--by", "date", "--last", 2, "--against", "last-year").rows
    assert by_key(rows, "date") == {day: earned(sandbox, day) for day in ("2026-12-31", "2027-01-01")}
    assert by_key(rows, "date", PREVIOUS) == {
        "2026-12-31": earned(sandbox, "2025-12-31"),
        "2027-01-01": earned(sandbox, "2026-01-01"),
    }
    ranges = [each.body["reportSpec"]["dateRange"] for each in sandbox.requests if each.kind == "mediation"]
    assert max((date(**each["endDate"]) - date(**each["startDate"])).days for each in ranges) < 7


@pytest.mark.parametrize(
    ("against", "first", "last"),
    [
        pytest.param("2026-10", "2026-10-01", "2026-10-31", marks=pytest.mark.full),
        ("2026-11-20..2026-11-22", "2026-11-20", "2026-11-22"),  # It overlaps the period.
        pytest.param("yesterday", "2027-01-01", "2027-01-01", marks=pytest.mark.full),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_any_period_can_be_named_and_each_side_is_whole(sandbox, against, first, last):
    table = admob_pipeline.report(sandbox.config(), by="week", start="2026-11-21", end="2026-11-30", against=against)
    assert sum(table["estimated_earnings_micros"].to_pylist()) == earned(sandbox, "2026-11-21", "2026-11-30")
    assert sum(table[PREVIOUS].to_pylist()) == earned(sandbox, first, last)


def test_a_year_that_has_begun_only_in_tokyo_has_only_its_rows(tmp_path):
    tokyo = Account("pub-2000000000000002", "Asia/Tokyo", "JPY", history_days=3, **SMALL)
    with at(NEW_YEAR), still_sandbox(Account(history_days=3, **SMALL), tokyo) as sandbox:
        rows = run_report(sandbox, tmp_path, "--by", "account", "--month", "2028").rows
    assert by_key(rows, "publisher_id") == {
        tokyo.publisher_id: earned(sandbox, "2028-01-01", publisher_id=tokyo.publisher_id)
    }
