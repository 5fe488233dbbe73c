"""`admob explain`, on incidents planted in a noisy sandbox."""

import json
from datetime import date, timedelta
from statistics import median

import pytest

from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account
from benchmarks.explain_marts import COLUMNS
from integration_tests.answers.support import ADMOB_NETWORK, UNITY, marts_with_norms, stopped
from integration_tests.pipeline.running import admob

ACCOUNT = Account(rows_per_day=600, history_days=45, has_incident=False, is_noisy=True, app_names=["Kites\x1b[2J", "B"])
FIRST, SECOND = (app.app_id for app in ACCOUNT.app_list()[:2])
# Each day's incidents, largest first.
PLANTED = {
    date(2026, 6, 14): [({"AD_SOURCE": UNITY}, {"volume": 0})],
    date(2026, 6, 13): [({"APP": FIRST, "AD_SOURCE": ADMOB_NETWORK, "COUNTRY": "US"}, {"price": 0.3})],
    date(2026, 6, 12): [({"FORMAT": "rewarded"}, {"price": 0.4}), ({"APP": SECOND}, {"volume": 0.3})],
    date(2026, 6, 11): [({}, {"volume": 0.6})],
    date(2026, 6, 10): [({"APP": SECOND}, {"volume": 2.5})],
    date(2026, 6, 2): [({"APP": FIRST}, {"volume": 0.1})],
}


@pytest.fixture(scope="module")
def sandbox():
    sandbox = stopped(ACCOUNT)
    for day, incidents in PLANTED.items():
        for where, factor in incidents:
            sandbox.plant_incident(day, where, **factor)
    return sandbox


@pytest.fixture(scope="module")
def warehouse(sandbox, tmp_path_factory):
    return marts_with_norms(sandbox, tmp_path_factory.mktemp("explain"))


def explain(warehouse, *arguments):
    return json.loads(admob("explain", *arguments, "--json", "--destination", warehouse).stdout)


def true_change(sandbox, day, where):
    totals = sandbox.totals(by=("DATE", *where))
    own, *earlier = (totals.get((day - timedelta(weeks=weeks), *where.values()), 0) for weeks in range(5))
    return own - median(earlier)


@pytest.mark.parametrize("day", PLANTED, ids=str)
def test_the_planted_slices_are_named_and_add_up(sandbox, warehouse, day):
    found = explain(warehouse, day)
    causes, [total] = found["causes"], found["totals"]
    assert [cause["where"] for cause in causes] == [
        {COLUMNS[k]: v for k, v in where.items()} for where, _ in PLANTED[day]
    ]
    assert causes[0]["change_micros"] == pytest.approx(true_change(sandbox, day, PLANTED[day][0][0]), abs=0.5)
    assert total["change_micros"] == pytest.approx(true_change(sandbox, day, {}), abs=0.5)
    assert sum(cause["change_micros"] for cause in causes) + total["rest_micros"] == total["change_micros"]
    assert abs(total["rest_micros"]) < 0.15 * total["norm_micros"]
    for cause, (_, [measure]) in zip(causes, PLANTED[day], strict=True):
        assert cause["volume_micros"] + cause["price_micros"] == cause["change_micros"]
        assert cause[f"{measure}_micros"] / cause["change_micros"] > 0.7


def test_a_cause_is_one_sentence_and_an_apps_name_cannot_steer_the_terminal(warehouse):
    _, cause, rest = admob("explain", "2026-06-13", "--destination", warehouse).stdout.splitlines()
    assert cause.startswith("  AdMob Network in United States, in Kites\\x1b[2J: -$")
    assert "; eCPM fell 70%, impressions " in cause
    assert rest.startswith("  The rest: ")


@pytest.mark.parametrize("day", ["2026-06-08", "2026-06-09"], ids=["plain", "a week after an incident"])
def test_on_an_ordinary_day_nothing_stands_out(warehouse, day):
    outcome = admob("explain", day, "--destination", warehouse)
    assert (outcome.returncode, outcome.stdout.splitlines()[1:]) == (0, ["  Nothing stands out."])


def test_the_default_is_the_last_finished_day_and_a_third_party_may_be_late(warehouse):
    found = explain(warehouse)
    assert found["day"] == "2026-06-14"
    assert "can report a day late" in found["notes"][0]


@pytest.mark.parametrize(
    ("day", "reason"),
    [("2026-06-15", "was still arriving"), ("2026-01-01", "isn't loaded"), ("2026-05-03", "in the four weeks before")],
)
def test_a_day_that_cannot_be_compared_says_why(warehouse, day, reason):
    outcome = admob("explain", day, "--destination", warehouse)
    assert (outcome.returncode, len(outcome.stdout.splitlines()), reason in outcome.stdout) == (1, 1, True)


def test_one_app_can_be_looked_at_alone(sandbox, warehouse):
    found = explain(warehouse, "2026-06-10", "--app", "b")
    assert found["causes"][0]["where"] == {"app_id": SECOND}
    assert found["totals"][0]["actual_micros"] == sandbox.totals(by=("DATE", "APP"))[date(2026, 6, 10), SECOND]
    assert "Several apps" in admob("explain", "--app", "Turbo Llama", "--destination", warehouse).stderr


def test_accounts_are_compared_by_currency_each_on_the_weeks_that_it_has(tmp_path):
    day, small = date(2026, 6, 12), {"rows_per_day": 40, "apps": 2, "has_incident": False}
    old, young, lagging = (Account(f"pub-{n}", history_days=days, **small) for n, days in enumerate((35, 18, 35)))
    sandbox = stopped(old, young, lagging, Account("pub-4", currency_code="JPY", history_days=35, **small))
    sandbox.restate(day, "pub-4", scale=0.5)
    warehouse = marts_with_norms(sandbox, tmp_path)
    Warehouse.parse(warehouse).execute(
        "update admob_marts.admob__days set is_complete = false where publisher_id = 'pub-2'"
    )
    found = explain(warehouse, day)
    assert [(cause["currency_code"], cause["where"]) for cause in found["causes"]] == [("JPY", {})]
    _, dollars = found["totals"]
    assert dollars["publisher_ids"] == ["pub-0", "pub-1"]
    assert dollars["actual_micros"] == sum(sandbox.totals(publisher_id=each)[day,] for each in ("pub-0", "pub-1"))
    assert abs(dollars["change_micros"]) < 0.1 * dollars["norm_micros"]
    assert found["notes"] == ["The detail of 2026-06-12 isn't loaded for pub-2. It comes from mediation_reports."]


@pytest.mark.parametrize("rows", [1, 40])
def test_a_day_with_no_rows_at_all_is_explained(tmp_path, rows):
    sandbox = stopped(Account(rows_per_day=rows, history_days=32, has_incident=False))
    sandbox.restate(date(2026, 6, 13), remove=1)
    [cause] = explain(marts_with_norms(sandbox, tmp_path), "2026-06-13")["causes"]
    assert (cause["where"], cause["price_micros"], cause["change_micros"]) == ({}, 0, -cause["norm_micros"])
