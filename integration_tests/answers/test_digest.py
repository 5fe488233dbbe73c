"""The digest, `explain` and the alerts over time, after real syncs into each database."""

import json
from datetime import timedelta
from statistics import median
from types import SimpleNamespace

import pytest

from admob_pipeline.common.periods import Period, month_of
from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account
from integration_tests.answers.support import ADMOB_NETWORK
from integration_tests.monitoring.support import webhook_server
from integration_tests.pipeline.running import admob, ago, still_sandbox, sync

SLIDING = Account("pub-1", rows_per_day=60, history_days=85, apps=3, has_incident=False, app_names=["Kites <&>", "B"])
LAGGING = Account("pub-2", rows_per_day=30, history_days=40, apps=2, has_incident=False, currency_code="EUR")
KITES = SLIDING.app_list()[0].app_id
SLIDE_DAYS = 42


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def synced(request, tmp_path_factory):
    """An app's eCPM falls by 1% a day. By the second sync a network has paid nothing for days, and detail lags."""
    if request.param == "postgres":
        warehouse = request.getfixturevalue("new_postgres_database")()
    else:
        warehouse = tmp_path_factory.mktemp("digest") / "admob.duckdb"

    def run(*arguments):
        return admob(*arguments, "--destination", warehouse)

    def load():
        config = sandbox.config(start_date=str(ago(sandbox, SLIDING.history_days)))
        outcome = sync(config, warehouse, "--streams", "apps,daily_totals,mediation_reports")
        assert outcome.returncode == 0, outcome.stdout + outcome.stderr

    with still_sandbox(SLIDING, LAGGING) as sandbox:
        for days in range(SLIDE_DAYS + 1):
            sandbox.plant_incident(ago(sandbox, days), {"APP": KITES}, "pub-1", price=0.99 ** (SLIDE_DAYS + 1 - days))
        sandbox.lag_detail(3, "pub-2")
        load()
        first_status = run("status", "--json")

        sources = sandbox.totals(by=("AD_SOURCE",), publisher_id="pub-1")
        [network] = max((key for key in sources if key != (ADMOB_NETWORK,)), key=sources.get)
        for days in range(6):
            sandbox.plant_incident(ago(sandbox, days), {"AD_SOURCE": network}, "pub-1", price=0)
        load()
    return SimpleNamespace(sandbox=sandbox, warehouse=warehouse, run=run, first_status=first_status, network=network)


def earned(sandbox, period, publisher_id="pub-1"):
    return sum(sandbox.totals(publisher_id=publisher_id, start=period.first, end=period.last).values())


def test_a_slow_decline_is_listed_and_leaves_the_warehouse_healthy(synced):
    status = json.loads(synced.first_status.stdout)
    assert (synced.first_status.returncode, status["healthy"], status["anomalies"]) == (0, True, [])
    [alert] = status["alerts"]
    assert alert["code"] == "slow_decline"
    assert "Kites <&>" in alert["message"]
    assert any(str(ago(synced.sandbox, SLIDE_DAYS + days)) in alert["message"] for days in range(-3, 5))


def test_a_network_that_pays_nothing_fails_the_status(synced):
    outcome = synced.run("status", "--json")
    [alert] = [each for each in json.loads(outcome.stdout)["alerts"] if each["code"] == "ad_source_drop"]
    assert outcome.returncode == 1
    assert alert["key"] == f"ad_source_drop/pub-1/{synced.network}/{ago(synced.sandbox, 5)}"


def test_explain_names_a_sliding_app_and_its_start(synced):
    found = json.loads(synced.run("explain", ago(synced.sandbox, 7), "--account", "pub-1", "--json").stdout)
    assert "Kites <&> has slid" in found["notes"][-1]
    assert " since about " in found["notes"][-1]


def test_a_sliding_app_is_the_first_cause_against_the_weeks_before_its_slide(synced):
    """One day against its norm wouldn't do: the norm slides too, so most days show no cause."""
    now, before = (Period.ending(ago(synced.sandbox, days), 14) for days in (7, 7 + SLIDE_DAYS))
    periods = ("--from", now.first, "--to", now.last, "--against", f"{before.first}..{before.last}")
    found = json.loads(synced.run("explain", *periods, "--account", "pub-1", "--json").stdout)
    assert found["causes"][0]["where"] == {"app_id": KITES}


def test_explain_takes_yesterday_in_the_accounts_zone(synced):
    found = json.loads(synced.run("explain", "Yesterday", "--json").stdout)
    # Midnight may have passed since the sandbox's clock was stopped.
    assert found["day"] in (str(ago(synced.sandbox, 1)), str(synced.sandbox.today()))


def test_late_detail_blames_no_app(synced):
    day = ago(synced.sandbox, 2)
    found = json.loads(synced.run("explain", day, "--account", "pub-2", "--json").stdout)
    assert found["causes"] == []
    assert found["totals"][0]["unattributed_micros"] == earned(synced.sandbox, Period(day, day), "pub-2")
    of_app = synced.run("explain", day, "--app", LAGGING.app_list()[0].app_id)
    assert (of_app.returncode, "belongs to no app in pub-2" in of_app.stdout) == (1, True)
    assert "pub-2" not in str(json.loads(synced.run("status", "--json").stdout)["alerts"])


def test_the_digests_figures_are_the_sandboxs(synced):
    sandbox, day = synced.sandbox, ago(synced.sandbox, 2)
    digest = json.loads(synced.run("digest", day, "--json").stdout)
    assert [total["currency_code"] for total in digest["totals"]] == ["EUR", "USD"]
    own, *earlier = (earned(sandbox, Period.ending(day - timedelta(weeks=weeks), 1)) for weeks in range(5))
    assert (digest["totals"][1]["actual_micros"], digest["totals"][1]["norm_micros"]) == (own, int(median(earlier)))

    month, before = digest["months"][1], month_of(day.replace(day=1) - timedelta(1))
    assert month["actual_micros"] == earned(sandbox, Period(day.replace(day=1), day))
    assert month["previous_micros"] == earned(sandbox, Period(before.first, before.days()[: day.day][-1]))
    assert month["actual_micros"] <= month["low_micros"] <= month["forecast_micros"] <= month["high_micros"]

    mover = digest["movers"][0]
    weeks = (sandbox.totals(by=("APP",), start=day - timedelta(n + 6), end=day - timedelta(n)) for n in (0, 7))
    assert [mover["actual_micros"], mover["previous_micros"]] == [week[mover["app_id"],] for week in weeks]
    assert not [each for each in digest["movers"] if each["publisher_id"] == "pub-2" and each["change_micros"] < 0]


def test_the_digest_is_posted_as_text_and_as_json(synced):
    with webhook_server() as server:
        outcome = synced.run("digest", "--post", "--webhook", server.url)
    [post] = server.posts
    assert "Kites <&>" in outcome.stdout
    assert post["text"] == outcome.stdout.strip().replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert {"slow_decline", "ad_source_drop"} <= {alert["code"] for alert in post["digest"]["alerts"]}


def test_a_digest_that_cannot_be_made_or_posted_fails_and_says_why(synced):
    with webhook_server(500) as server:
        assert "HTTP 500" in synced.run("digest", "--post", "--webhook", server.url).stderr
    assert "no webhook" in synced.run("digest", "--post").stderr
    assert "The last finished day is" in synced.run("digest", synced.sandbox.today()).stderr


def test_the_second_sync_rebuilt_the_norms_of_the_changed_days(synced):
    rows = Warehouse.parse(synced.warehouse).query(
        "select date_day, estimated_earnings_micros as micros from admob_marts.admob__norms"
        " where level = 'account' and publisher_id = 'pub-1' and date_day <= %s order by date_day",
        ago(synced.sandbox, 2),
    )
    totals = synced.sandbox.totals(publisher_id="pub-1", end=ago(synced.sandbox, 2))
    assert [(row["date_day"], row["micros"]) for row in rows] == sorted((day, n) for (day,), n in totals.items())
