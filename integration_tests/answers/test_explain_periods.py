"""`admob explain` on two periods, and on money that is unattributed."""

import json
from datetime import date

import pytest

from admob_pipeline.common.periods import Period
from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account
from integration_tests.answers.support import UNITY, marts_with_norms, stopped
from integration_tests.pipeline.running import admob

ACCOUNT = Account(rows_per_day=300, history_days=76, has_incident=False, is_noisy=True, app_names=["Kites", "Boats"])
KITES, BOATS = (app.app_id for app in ACCOUNT.app_list()[:2])
BAD_WEEK = Period(date(2026, 6, 8), date(2026, 6, 14))
WEEK_BEFORE = Period(date(2026, 6, 1), date(2026, 6, 7))
APRIL, MAY = Period(date(2026, 4, 1), date(2026, 4, 30)), Period(date(2026, 5, 1), date(2026, 5, 31))
ALL_LATE, ONE_SOURCE_LATE, LATE_AND_DOWN = date(2026, 5, 20), date(2026, 5, 21), date(2026, 5, 22)
LATE = f"""
    date_day = '{ALL_LATE}'
    or (date_day = '{ONE_SOURCE_LATE}' and ad_source_id <> '{UNITY}')
    or (date_day = '{LATE_AND_DOWN}' and ad_source_id = '{UNITY}')
"""
FLAT_WEEK = Period(date(2026, 4, 20), date(2026, 4, 26))


@pytest.fixture(scope="module")
def sandbox():
    sandbox = stopped(ACCOUNT)
    for day in BAD_WEEK.days():
        sandbox.plant_incident(day, {"APP": KITES, "COUNTRY": "US"}, price=0.5)
    for day in FLAT_WEEK.days():
        sandbox.plant_incident(day, {}, price=0.91)
    sandbox.plant_incident(LATE_AND_DOWN, {"APP": KITES}, volume=0.1)
    return sandbox


@pytest.fixture(scope="module")
def warehouse(sandbox, tmp_path_factory):
    return marts_with_norms(sandbox, tmp_path_factory.mktemp("periods"), late=LATE)


def run(warehouse, *arguments):
    return admob("explain", *arguments, "--destination", warehouse)


def explain(warehouse, *arguments):
    return json.loads(run(warehouse, *arguments, "--json").stdout)


def earned(sandbox, period, **where):
    totals = sandbox.totals(by=("DATE", *where), start=period.first, end=period.last)
    return sum(micros for (_, *values), micros in totals.items() if values == list(where.values()))


@pytest.mark.parametrize(
    "options",
    [
        "--last 7",
        "--from 2026-06-08",
        "--from 2026-06-08 --to 2026-06-30",
        "--from 2026-06-08 --to 2026-06-14 --against 2026-06-01..2026-06-07",
    ],
)
def test_a_week_is_set_against_the_one_before_and_its_cause_is_named(sandbox, warehouse, options):
    found = explain(warehouse, *options.split())
    [total], [cause] = found["totals"], found["causes"]
    assert (total["actual_micros"], total["norm_micros"]) == (earned(sandbox, BAD_WEEK), earned(sandbox, WEEK_BEFORE))
    assert total["compared_with"] == [str(day) for day in WEEK_BEFORE.days()]
    assert cause["where"] == {"app_id": KITES, "country": "US"}
    before, after = (earned(sandbox, week, APP=KITES, COUNTRY="US") for week in (WEEK_BEFORE, BAD_WEEK))
    assert cause["change_micros"] == after - before == total["change_micros"] - total["rest_micros"]
    assert cause["price_micros"] / cause["change_micros"] > 0.8
    assert any("aren't finished" in note for note in found["notes"]) == ("06-30" in options)


def test_the_other_period_has_the_same_weekdays(warehouse):
    assert explain(warehouse, "--last", "10")["against"] == {"first": "2026-05-22", "last": "2026-05-31"}


def test_months_of_different_lengths_are_compared_by_the_day(sandbox, warehouse):
    options = ("--month", "2026-05", "--against", "2026-04")
    [total] = explain(warehouse, *options)["totals"]
    assert (total["actual_micros"], total["norm_micros"]) == (earned(sandbox, MAY), earned(sandbox, APRIL) * 31 // 30)
    printed = run(warehouse, *options).stdout
    assert f"on ${earned(sandbox, APRIL) / 30e6:,.0f} a day in 2026-04-01 to 2026-04-30" in printed
    assert "31 and 30 days, so they are compared by the day" in printed


def test_days_that_the_marts_lack_are_named_and_do_not_count_as_zero(sandbox, warehouse):
    found = explain(warehouse, "--from", "2026-04-06", "--to", "2026-04-19")
    stored = Period(date(2026, 3, 31), date(2026, 4, 5))
    assert found["totals"][0]["norm_micros"] == earned(sandbox, stored) * 14 // 6
    assert "2026-03-23 to 2026-03-30" in found["notes"][0]
    assert run(warehouse, "--month", "2026-01").returncode == 1


def test_when_no_part_stands_out_it_says_where_the_change_is_largest(sandbox, warehouse):
    options = ("--from", "2026-04-27", "--to", "2026-05-03")
    [cause] = explain(warehouse, *options)["causes"]
    [(column, value)] = cause["where"].items()
    dimension = column.removesuffix("_id").upper()
    before = sandbox.totals(by=(dimension,), start=FLAT_WEEK.first, end=FLAT_WEEK.last)
    after = sandbox.totals(by=(dimension,), start=date(2026, 4, 27), end=date(2026, 5, 3))
    rises = {key: after[key] - before[key] for key in after}
    assert (cause["stands_out"], cause["change_micros"]) == (False, max(rises.values())) == (False, rises[value,])
    assert "No part stands out. Overall, eCPM rose " in run(warehouse, *options).stdout


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("2026-06-01 --last 7", "only one of"),
        ("--month 2026-05 --from 2026-05-02", "only one of"),
        ("--to 2026-05-02", "needs --from"),
        ("--last 0", "1 to 3,660"),
        ("--from 2000-01-01", "at most 3,660"),
        ("--from 2026-05-02 --to 2026-05-01", "before it begins"),
        ("--last 7 --against May", "two days or a month"),
    ],
)
def test_options_that_make_no_period_are_refused(warehouse, options, reason):
    outcome = run(warehouse, *options.split())
    assert (outcome.returncode, outcome.stdout, reason in outcome.stderr) == (1, "", True)


@pytest.mark.parametrize(
    "options",
    [
        f"{ALL_LATE}",
        f"{ONE_SOURCE_LATE}",
        f"{ALL_LATE} --app Boats",
        "--from 2026-05-18 --to 2026-05-21",
        f"2026-05-28 --against {ONE_SOURCE_LATE}",
    ],
    ids=["all of a day", "most of a day", "one app", "a period", "the other period"],
)
def test_nothing_is_blamed_for_money_that_is_only_unattributed(warehouse, options):
    found = explain(warehouse, *options.split())
    blamed = [cause for cause in found["causes"] if cause["where"]]
    # Unity's detail is in on time, and it did have a good day.
    assert [cause for cause in blamed if cause["where"] != {"ad_source_id": UNITY} or cause["change_micros"] < 0] == []
    assert abs(found["totals"][0]["change_micros"]) < 0.2 * found["totals"][0]["norm_micros"]


def test_the_unattributed_amount_is_given(sandbox, warehouse):
    found = explain(warehouse, ALL_LATE)
    micros = earned(sandbox, Period(ALL_LATE, ALL_LATE))
    assert found["totals"][0]["unattributed_micros"] == found["totals"][0]["actual_micros"] == micros
    assert found["notes"][0].startswith(f"${micros / 1e6:,.0f} is unattributed")


def test_a_real_drop_is_named_beside_late_detail_but_not_for_the_late_money(sandbox, warehouse):
    [cause] = explain(warehouse, LATE_AND_DOWN)["causes"]
    assert cause["where"] == {"app_id": KITES}
    true_change = earned(sandbox, Period(LATE_AND_DOWN, LATE_AND_DOWN), APP=KITES) - cause["norm_micros"]
    assert true_change <= cause["change_micros"] < true_change / 2


def test_without_the_norms_it_says_that_the_marts_are_missing(tmp_path):
    Warehouse.parse(tmp_path / "empty.duckdb").execute("select 1")
    for command in ("explain", "digest"):
        assert "The marts are missing" in admob(command, "--destination", tmp_path / "empty.duckdb").stderr
