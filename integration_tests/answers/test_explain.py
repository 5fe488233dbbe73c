"""`admob explain` on a day, in the simulated studios."""

from datetime import UTC, datetime
from statistics import median

import pytest

from admob_pipeline.answers.explain import Figure, volume_and_price
from admob_pipeline.warehouse import Warehouse
from admob_sandbox.studios import COUNTRIES, FORMATS, SOURCES, app_id
from fixed_clock import at
from integration_tests.answers.cases import INCIDENTS, day, earned

NAMES = {
    "app_id": [app_id("incidents", n) for n in range(2)],
    "format": FORMATS,
    "ad_source_id": SOURCES,
    "country": COUNTRIES,
}


@pytest.fixture
def incidents(account):
    return account("incidents")


def true_change(index, where):
    own, *earlier = (earned("incidents", index - 7 * weeks, **where) for weeks in range(5))
    return own - median(earlier)


@pytest.mark.parametrize("index", INCIDENTS)
def test_the_planted_slices_are_named_and_add_up(incidents, index):
    found = incidents.json("explain", day(index))
    causes, [total] = found["causes"], found["totals"]
    planted = [{axis: NAMES[axis][place] for axis, place in where.items()} for _, where, _ in INCIDENTS[index]]
    assert [cause["where"] for cause in causes] == planted
    assert causes[0]["change_micros"] == pytest.approx(true_change(index, planted[0]), abs=0.5)
    assert total["change_micros"] == pytest.approx(true_change(index, {}), abs=0.5)
    assert sum(cause["change_micros"] for cause in causes) + total["rest_micros"] == total["change_micros"]
    assert abs(total["rest_micros"]) < 0.15 * total["norm_micros"]
    for cause, (measure, _, _) in zip(causes, INCIDENTS[index], strict=True):
        assert cause["volume_micros"] + cause["price_micros"] == cause["change_micros"]
        assert cause["price_micros" if measure == "price" else "volume_micros"] / cause["change_micros"] > 0.7


def test_a_cause_is_one_sentence_with_both_figures_and_an_apps_name_cannot_steer_the_terminal(incidents):
    _, cause, rest = incidents.run("explain", day(-1)).stdout.splitlines()
    assert cause.startswith(f"  {SOURCES[0]} in United States, in Kites\\x1b[2J: -$")
    where = {"app_id": NAMES["app_id"][0], "ad_source_id": SOURCES[0], "country": "US"}
    own, *earlier = (earned("incidents", -1 - 7 * weeks, measure="impressions", **where) for weeks in range(5))
    assert "; eCPM fell " in cause
    assert cause.endswith(f" {abs(own / int(median(earlier)) - 1):.0%}")
    assert rest.startswith("  The rest: ")


@pytest.mark.parametrize(("shown", "words"), [(942, "impressions fell 6%"), (1004, "impressions held")])
def test_only_a_figure_that_rounds_to_no_change_has_held(shown, words):
    assert volume_and_price(Figure(10_000, 7 * shown), Figure(1000, shown)) == f"eCPM fell 30%, {words}"


@pytest.mark.parametrize("index", [-13, -5], ids=["plain", "a week after an incident"])
def test_on_an_ordinary_day_nothing_stands_out(incidents, index):
    outcome = incidents.run("explain", day(index))
    assert (outcome.returncode, outcome.stdout.splitlines()[1:]) == (0, ["  Nothing stands out."])


def test_the_default_is_the_last_finished_day_and_a_third_party_may_be_late(incidents):
    found = incidents.json("explain")
    assert found["day"] == "2027-01-01"
    assert "can report a day late" in found["notes"][0]


def test_yesterday_is_the_accounts(incidents):
    with at(datetime(2026, 12, 31, 23, tzinfo=UTC)):
        assert incidents.json("explain", "Yesterday")["day"] == "2026-12-30"


@pytest.mark.parametrize(
    ("index", "reason"), [(1, "was still arriving"), (-99, "isn't loaded"), (-44, "in the four weeks before")]
)
def test_a_day_that_cannot_be_compared_says_why(incidents, index, reason):
    outcome = incidents.run("explain", day(index))
    assert (outcome.returncode, len(outcome.stdout.splitlines()), reason in outcome.stdout) == (1, 1, True)


def test_one_app_can_be_looked_at_alone(incidents):
    app = NAMES["app_id"][1]
    found = incidents.json("explain", day(-4), "--app", app.upper())
    assert (found["causes"][0]["where"], found["notes"]) == ({"app_id": app}, [])
    assert found["totals"][0]["actual_micros"] == earned("incidents", -4, app_id=app)


def test_an_apps_drop_says_that_versions_cannot_be_seen(incidents):
    app = NAMES["app_id"][0]
    [note] = incidents.json("explain", day(-12), "--app", app)["notes"]
    assert note.startswith("The marts have no app versions")
    period = f"--from {day(-12)} --to {day(-12)} --against {day(-19)}..{day(-19)}"
    assert note.endswith(f"`admob report --by app_version_name --filter app={app} {period}`.")


def test_accounts_are_compared_by_currency_each_on_the_weeks_that_it_has(studio):
    accounts = studio("steady", "young", "sizes", "january-JPY")
    Warehouse.parse(accounts.path).execute(
        "update admob_marts.admob__days set is_complete = false where publisher_id = 'sizes'"
    )
    found = accounts.json("explain", day(0))
    causes = [(cause["currency_code"], cause["where"]) for cause in found["causes"]]
    assert (causes[0], ("JPY", {}) in causes) == (("USD", {"publisher_id": "young"}), True)
    _, dollars = found["totals"]
    assert dollars["publisher_ids"] == ["steady", "young"]
    assert dollars["actual_micros"] == earned("steady", 0) + earned("young", 0)
    assert dollars["norm_micros"] == pytest.approx(2 * earned("steady", 0), rel=0.1)
    assert found["notes"] == ["The detail of 2027-01-01 isn't loaded for sizes. It comes from mediation_reports."]


def test_a_day_that_earned_nothing_is_explained(account):
    [cause] = account("idle").json("explain", day(-21))["causes"]
    assert (cause["where"], cause["price_micros"], cause["change_micros"]) == ({}, 0, -cause["norm_micros"])


def test_rows_that_exceed_their_total_leave_the_total_right_and_are_called_that(account):
    found = account("exceeds").json("explain")
    [total], cause = found["totals"], found["causes"][0]
    assert total["actual_micros"] == earned("exceeds", 0)
    assert total["unattributed_micros"] == pytest.approx(-0.05 * earned("exceeds", 0), rel=1e-4)
    assert found["notes"] == [
        f"-${-total['unattributed_micros'] / 1e6:,.0f} is unattributed: AdMob's rows exceed its total."
    ]
    assert cause["where"] == {"app_id": "exceeds~app-01"}


def test_no_app_is_blamed_when_the_rows_stop_exceeding_their_total(account):
    assert account("exceeded").json("explain", day(0))["causes"] == []
    of_app = account("exceeded").run("explain", day(0), "--app", "exceeded~app-00")
    assert (of_app.returncode, "to $0.00, so one app's total can't be compared" in of_app.stdout) == (1, True)
