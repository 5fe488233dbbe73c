"""What becomes of a day, and when it is read: each rule alone, with no sync around it."""

from datetime import date, timedelta

import pytest

from source_admob.reports.due import due_days
from source_admob.reports.ledger import Day, Ledger, Status
from source_admob.reports.period import Period
from source_admob.reports.places import Reading
from source_admob.reports.report import EARNINGS, Fetched, Report
from source_admob.reports.totals import Totals
from source_admob.reports.verdicts import Judge, Verdict

TODAY = date(2026, 6, 15)
UNIT = 1_000_000
NEW, STORED, ONLY_A_REMAINDER = Day(), Day(places=5), Day(places=1, remainder=-UNIT)


def ago(days):
    return TODAY - timedelta(days)


def judge_of(totals, percent=50, metrics=("ESTIMATED_EARNINGS", "IMPRESSIONS"), impressions=5000):
    """`totals` has the micros of each age that has a total."""
    report = Report.of({"report_type": "mediation", "dimensions": ["APP"], "metrics": metrics, "filters": []})
    records = [
        {"date": str(ago(age)), EARNINGS: micros, "impressions": impressions, "validation_error": None}
        for age, micros in totals.items()
    ]
    period = Period(TODAY, first=ago(200), last=TODAY, lookback_first=ago(35), lookback_days=35)
    asked = Totals(lambda query: Fetched(len(records), records), report, row_cap=1000)
    asked.ask(period.days)
    return Judge(report, period, asked, Ledger(), percent, salt=b"")


def rows(micros, count=5):
    return Reading(rows=[b""] * count, earnings=micros, impressions=5000)


def closed(judge, age, **fields):
    """A stored day whose total hasn't changed since."""
    return Day(places=5, totals_digest=judge.totals.digest(ago(age), 5, b""))._replace(**fields)


@pytest.mark.parametrize(
    ("age", "totals", "stored", "expected"),
    [
        (61, {}, STORED, Verdict.EXPIRED),
        (61, {60: UNIT}, STORED, Verdict.EXPIRED),
        (61, {62: UNIT}, STORED, Verdict.EMPTIED),
        (60, {}, STORED, Verdict.EMPTIED),
        (60, {}, NEW, Verdict.WHOLE),
        (61, {61: UNIT}, STORED, Verdict.EXPIRED),
        (61, {61: UNIT}, Day(has_old_ids=True), Verdict.EXPIRED),
        (61, {61: UNIT}, NEW, Verdict.DIFFERS),
        (60, {60: UNIT}, STORED, Verdict.MISSING),
        (3, {3: UNIT}, STORED, Verdict.MISSING),
        (3, {3: UNIT}, ONLY_A_REMAINDER, Verdict.DIFFERS),
        (3, {3: -9 * UNIT}, NEW, Verdict.DIFFERS),
        (2, {2: UNIT}, STORED, Verdict.DIFFERS),
        (2, {2: UNIT}, Day(has_old_ids=True), Verdict.MISSING),
    ],
)
def test_a_day_without_rows(age, totals, stored, expected):
    assert judge_of(totals).verdict(ago(age), stored, Reading()) is expected


@pytest.mark.parametrize(
    ("age", "micros", "settings", "expected"),
    [
        (3, 10 * UNIT - 5, {}, Verdict.WHOLE),
        (3, 10 * UNIT + 5, {}, Verdict.WHOLE),
        (3, 10 * UNIT - 6, {}, Verdict.DIFFERS),
        (3, 10 * UNIT + 6, {}, Verdict.DIFFERS),
        (3, 1, {}, Verdict.DIFFERS),
        (3, 15 * UNIT, {}, Verdict.DIFFERS),
        (3, 15 * UNIT + 1, {}, Verdict.TOO_MUCH),
        (2, 99 * UNIT, {}, Verdict.DIFFERS),
        (3, 99 * UNIT, {"percent": 100}, Verdict.DIFFERS),
        (3, 11 * UNIT, {"percent": 1}, Verdict.DIFFERS),
        (3, 11 * UNIT + 1, {"percent": 1}, Verdict.TOO_MUCH),
        (3, 99 * UNIT, {"impressions": 999}, Verdict.DIFFERS),
        (3, 99 * UNIT, {"impressions": 1000}, Verdict.TOO_MUCH),
        (3, 99 * UNIT, {"metrics": ["ESTIMATED_EARNINGS"]}, Verdict.TOO_MUCH),
    ],
)
def test_rows_beside_a_total_of_ten(age, micros, settings, expected):
    assert judge_of({age: 10 * UNIT}, **settings).verdict(ago(age), NEW, rows(micros)) is expected


@pytest.mark.parametrize("remainder", [2 * UNIT, -2 * UNIT])
@pytest.mark.parametrize(
    ("units", "expected"), [(7, Verdict.WORSE), (9, Verdict.DIFFERS), (12, Verdict.DIFFERS), (13, Verdict.WORSE)]
)
def test_the_reading_that_is_closer_to_the_same_total_wins(remainder, units, expected):
    judge = judge_of({9: 10 * UNIT})
    stored = closed(judge, 9, status=Status.DIFFERS, remainder=remainder)
    assert judge.verdict(ago(9), stored, rows(units * UNIT)) is expected


@pytest.mark.parametrize(("age", "expected"), [(2, Verdict.NO_TOTAL), (3, Verdict.TOO_MUCH)])
def test_rows_without_a_total_get_no_remainder(age, expected):
    judge, reading = judge_of({}), rows(10 * UNIT)
    assert (judge.verdict(ago(age), NEW, reading), judge.shortfall(ago(age), reading).remainder) == (expected, {})


@pytest.mark.parametrize(("percent", "expected"), [(50, Verdict.MISSING), (100, Verdict.WHOLE)])
def test_a_report_without_earnings_needs_rows_for_a_total(percent, expected):
    assert judge_of({9: UNIT}, percent, metrics=["IMPRESSIONS"]).verdict(ago(9), NEW, Reading()) is expected


@pytest.mark.parametrize(
    ("age", "days_since_last_sync", "stored", "is_due"),
    [
        (2, 0, {}, True),
        (3, 0, {}, False),
        (14, 1, {}, True),
        (15, 1, {}, False),
        (42, 1, {}, False),
        (99, 0, {"totals_digest": "another"}, True),
        (99, 0, {"rereads": 1}, True),
        (99, 0, {"status": Status.DIFFERS, "difference": 99}, True),
        (99, 0, {"status": Status.EXPIRED}, True),
        (64, 1, {}, False),
        (64, 1, {"remainder": 9}, True),
        (64, 0, {"remainder": 9}, False),
        (65, 1, {"remainder": 9}, False),
        (130, 3, {"remainder": -9}, True),
    ],
)
def test_when_a_stored_day_is_read(age, days_since_last_sync, stored, is_due):
    judge = judge_of({age: UNIT})
    days = {ago(age): closed(judge, age, **stored)}
    assert bool(due_days(days, judge, ago(days_since_last_sync), small_lookback_rows=0)) == is_due


@pytest.mark.parametrize(("first_total", "is_due"), [(101, True), (99, False)])
def test_an_expired_day_is_read_once_an_earlier_day_has_a_total(first_total, is_due):
    judge = judge_of({first_total: UNIT})
    days = {ago(100): closed(judge, 100, status=Status.EXPIRED)}
    assert bool(due_days(days, judge, TODAY, small_lookback_rows=0)) == is_due
