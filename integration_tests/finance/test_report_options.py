"""`admob report` with --compare, --sort and filters by name, and what it marks in its rows."""

from datetime import date, timedelta
from decimal import Decimal
from functools import partial

import pytest

from admob_pipeline.answers.report.asking import ask
from admob_pipeline.answers.report.options import Options
from admob_sandbox import Account
from integration_tests.finance.support import UNITY, by_key, on_terminal, run_report
from integration_tests.pipeline.running import ago, still_sandbox

pytestmark = pytest.mark.usefixtures("connector_here")

SMALL = {"rows_per_day": 16, "history_days": 110, "has_incident": False}
FIRST = Account("pub-1000000000000001", apps=3, app_names=["Kites", "Kites", "Tugs, the Game"], **SMALL)
SECOND = Account("pub-2000000000000002", apps=2, app_names=["Kites", "2048"], **SMALL)
THIRD = Account("pub-3000000000000003", apps=1, app_names=["Solo"], **SMALL)
KITES_ANDROID, KITES_IOS, TUGS = (app.app_id for app in FIRST.app_list())


@pytest.fixture(scope="module")
def sandbox():
    with still_sandbox(FIRST, SECOND, THIRD) as sandbox:
        yield sandbox


@pytest.fixture
def report(sandbox, tmp_path):
    return partial(run_report, sandbox, tmp_path)


def micros(sandbox, by, start, end):
    """Over all accounts, by one dimension."""
    sums = {}
    for account in sandbox.accounts:
        for (key,), amount in sandbox.totals(by=(by,), publisher_id=account.publisher_id, start=start, end=end).items():
            sums[key] = sums.get(key, 0) + amount
    return sums


def test_each_row_stands_beside_the_period_before_and_an_app_that_stopped_keeps_its_row(sandbox, report):
    for days in range(11, 21):
        sandbox.plant_incident(ago(sandbox, days), {"APP": TUGS}, volume=0)
    outcome = report("--by", "app", "--to", ago(sandbox, 11), "--last", 10, "--compare", "--sort", "change:asc")
    now, before = (micros(sandbox, "APP", ago(sandbox, first), ago(sandbox, first - 9)) for first in (20, 30))
    assert by_key(outcome.rows, "app_id") == now
    assert by_key(outcome.rows, "app_id", "previous_estimated_earnings_micros") == before
    changes = by_key(outcome.rows, "app_id", "estimated_earnings_change_micros")
    assert list(changes.items()) == sorted(((app, now[app] - before[app]) for app in now), key=lambda pair: pair[1])
    assert (outcome.rows[0]["app_id"], outcome.rows[0]["estimated_earnings_change_percent"]) == (TUGS, "-100.0")
    assert f"Compared with {ago(sandbox, 30)} to {ago(sandbox, 21)}" in outcome.stderr


def test_figures_sort_with_the_largest_first_and_names_by_the_alphabet(sandbox, report):
    ecpms = [Decimal(row["observed_ecpm"]) for row in report("--by", "app", "--last", 2, "--sort", "eCPM").rows]
    assert ecpms == sorted(set(ecpms), reverse=True)
    answer = ask(sandbox.config(), Options(by="app", last=1, sort="app"))
    assert [row["app_label"] for row in answer.rows] == [
        "2048",
        f"Kites (Android, {FIRST.publisher_id})",
        f"Kites (Android, {SECOND.publisher_id})",
        "Kites (iOS)",
        "Solo",
        "Tugs, the Game",
    ]
    text = on_terminal(answer)  # It tells namesakes apart without an id.
    assert ("Kites (iOS)" in text, "ca-app-" in text) == (True, False)


def test_filters_take_names_even_with_a_comma_or_of_digits(sandbox, report):
    outcome = report("--by", "app", "--last", 2, "--filter", f"app=tugs, the game,Kites (iOS),2048,{KITES_ANDROID}")
    earned = micros(sandbox, "APP", ago(sandbox, 2), ago(sandbox, 1))
    wanted = (TUGS, KITES_IOS, KITES_ANDROID, SECOND.app_list()[1].app_id)
    assert by_key(outcome.rows, "app_id") == {app_id: earned[app_id] for app_id in wanted}


@pytest.mark.full
def test_filters_take_the_names_of_ad_sources_and_countries(sandbox, report):
    filters = ("--filter", "ad_source=unity ads", "--filter", "country=United States")
    [row] = report("--last", 2, *filters, "--filter", f"account={FIRST.publisher_id}").rows
    earned = sandbox.totals(by=("AD_SOURCE", "COUNTRY"), start=ago(sandbox, 2), end=ago(sandbox, 1))
    assert int(row["estimated_earnings_micros"]) == earned[UNITY, "US"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Kites", '"Kites (iOS)"'),
        pytest.param("Kites (Android)", f'"Kites (Android, {SECOND.publisher_id})"', marks=pytest.mark.full),
        pytest.param("Sollo", '"Solo"?', marks=pytest.mark.full),
    ],
)
def test_a_name_that_means_several_apps_or_none_is_refused_with_the_choices(report, name, cause):
    outcome = report("--last", 1, "--filter", f"app={name}")
    assert (outcome.returncode, outcome.stdout) == (1, "")
    assert cause in outcome.stderr


def test_a_filter_warns_about_spelling_only_if_no_account_has_rows_and_then_once(sandbox, report):
    period = ("--to", ago(sandbox, 5), "--last", 2)
    assert report(*period, "--filter", f"app={KITES_IOS}").stderr == ""
    assert report(*period, "--filter", "format=baner").stderr.count("must be spelled") == 1


def test_weeks_that_the_period_cuts_short_are_marked(sandbox):
    monday = ago(sandbox, 28 + sandbox.today().weekday())
    period = {"start": monday + timedelta(4), "end": monday + timedelta(22)}
    weeks = ask(sandbox.config(), Options(by="week", **period))
    assert [row["is_partial"] for row in weeks.rows] == [True, False, False, True]
    shown = on_terminal(weeks).splitlines()
    assert [date.fromisoformat(line[:10]) - monday for line in shown if "partial" in line] == [
        timedelta(0),
        timedelta(21),
    ]


@pytest.mark.full
def test_months_that_the_period_cuts_short_and_days_that_are_still_arriving_are_marked(sandbox, report):
    months = report("--by", "month", "--from", "2027-04-29").rows
    assert [row["is_partial"] for row in months] == ["true", "false", "true"]
    first, *_, today = report("--by", "date", "--from", ago(sandbox, 2)).rows
    assert (first["is_partial"], today["is_partial"]) == ("false", "true")
