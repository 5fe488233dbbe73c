"""The answers on marts that `admob sync` built from the sandbox, in each database.

The first account has faults planted in its mediation, and the second one's detail lags. Between two syncs, AdMob
restates a day of a closed month, every eCPM falls, and one app collapses.
"""

import csv
import io
import json
import shlex
from datetime import date
from types import SimpleNamespace

import pytest

from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account
from admob_sandbox.inventory import ad_units
from integration_tests.monitoring.support import webhook_server
from integration_tests.pipeline.running import admob, ago, run_connector_here, still_sandbox, sync
from integration_tests.services import transform

pytestmark = pytest.mark.full

HISTORY_DAYS = 45  # The tests' clock says 15 June, so May is whole and final.
RESTATED = date(2027, 5, 10)
PLAIN = {"history_days": HISTORY_DAYS, "has_incident": False}
STUDIO = Account("pub-1000000000000001", rows_per_day=150, apps=3, app_names=["Kites <&>"] * 2, **PLAIN)
LAGGING = Account("pub-2", currency_code="EUR", rows_per_day=20, apps=2, app_names=["Tugs", "Barges"], **PLAIN)
ANDROID, IOS, _ = STUDIO.app_list()
UNITS = ad_units(STUDIO)
IDLE_UNIT = next(unit for unit in UNITS if unit.app == IOS and unit.report_format == "interstitial")
REWARDED = next(unit.group for unit in UNITS if unit.app == ANDROID and unit.report_format == "rewarded")
REPORTS = "daily_totals,mediation_reports"


def plant(sandbox, days_ago, where, **change):
    for days in days_ago:
        sandbox.plant_incident(ago(sandbox, days), where, **change)


def without_idle_unit(request, rows):
    """The unit has no traffic, so leaving its rows out moves no total."""
    return [row for row in rows if row["dimensionValues"].get("AD_UNIT", {}).get("value") != IDLE_UNIT.ad_unit_id]


def plant_weak_lines(sandbox):
    earnings = sandbox.totals(by=("AD_SOURCE_INSTANCE",))
    third_parties = [line for line in REWARDED.lines if not line.source.is_bidding]
    third_parties.sort(key=lambda line: -earnings.get((line.report_id,), 0))
    dead, disabled, tiny, late = third_parties[:4]
    always = range(HISTORY_DAYS + 1)
    for line in (dead, disabled):
        plant(sandbox, always, {"AD_SOURCE_INSTANCE": line.report_id}, price=0.001)
    plant(sandbox, always, {"AD_SOURCE_INSTANCE": tiny.report_id}, volume=0)
    plant(sandbox, range(3), {"AD_SOURCE_INSTANCE": late.report_id}, price=0)
    plant(sandbox, always, {"AD_UNIT": IDLE_UNIT.ad_unit_id}, volume=0)
    sandbox.edit_rows(without_idle_unit)
    return dead, disabled


def edit_lists(warehouse, dead, disabled):
    """The sandbox has no experiment, no disabled line and no app in review."""
    [group] = warehouse.query(
        "select mediation_group_lines from admob_raw.mediation_groups where mediation_group_id = %s", REWARDED.group_id
    )
    settings = json.loads(group["mediation_group_lines"])
    settings[dead.line_id] |= {"experiment_variant": "VARIANT_B", "cpm_micros": "42500000"}
    settings[disabled.line_id]["state"] = "DISABLED"
    warehouse.execute(
        "update admob_raw.mediation_groups set mediation_group_lines = %s where mediation_group_id = %s",
        json.dumps(settings),
        REWARDED.group_id,
    )
    warehouse.execute("update admob_raw.apps set app_approval_state = 'ACTION_REQUIRED' where app_id = %s", IOS.app_id)


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def synced(request, tmp_path_factory):
    """`plain` is the waterfall without the list of mediation groups, which the warehouse then gets."""
    if request.param == "duckdb":
        destination = tmp_path_factory.mktemp("synced") / "admob.duckdb"
    else:
        destination = request.getfixturevalue("new_postgres_database")()

    def run(*arguments):
        return admob(*arguments, "--destination", destination)

    def load(streams, *options):
        config = sandbox.config(initial_sync_days=HISTORY_DAYS, lookback_days=HISTORY_DAYS)
        outcome = sync(config, destination, "--streams", streams, "--webhook", webhook.url, *options)
        assert outcome.returncode == 0, outcome

    with still_sandbox(STUDIO, LAGGING) as sandbox, webhook_server() as webhook, pytest.MonkeyPatch.context() as patch:
        run_connector_here(patch)
        dead, disabled = plant_weak_lines(sandbox)
        sandbox.lag_detail(3, "pub-2")
        load(f"apps,ad_units,mediation_groups,{REPORTS}", "--no-transform")
        warehouse = Warehouse.parse(destination)
        edit_lists(warehouse, dead, disabled)
        warehouse.execute("alter table admob_raw.mediation_groups rename to set_aside")
        assert transform(warehouse, "--resource-type", "model").failures == []
        plain = json.loads(run("waterfall", "--account", STUDIO.publisher_id, "--json").stdout)
        warehouse.execute("alter table admob_raw.set_aside rename to mediation_groups")

        sandbox.restate(RESTATED, scale=1.25)
        for account in sandbox.accounts:
            sandbox.plant_incident(ago(sandbox, 2), {}, account.publisher_id, price=0.65)
        sandbox.plant_incident(ago(sandbox, 2), {"APP": ANDROID.app_id}, volume=0.25)
        load(REPORTS)
        load("daily_totals", "--no-transform")
        yield SimpleNamespace(
            sandbox=sandbox,
            warehouse=warehouse,
            posts=webhook.posts,
            run=run,
            waterfall=lambda *options: run("waterfall", "--account", STUDIO.publisher_id, *options),
            plain=plain,
            dead=dead,
            disabled=disabled,
            dropped=ago(sandbox, 2),
            period={"start": ago(sandbox, 30), "end": ago(sandbox, 3)},
        )


def test_an_apps_drop_a_shared_fall_and_a_changed_month_alert_and_are_posted_once(synced):
    status = synced.run("status", "--json")
    own, shared, changed = alerts = json.loads(status.stdout)["alerts"]
    assert (status.returncode, own["app_id"]) == (1, ANDROID.app_id)
    assert shared["key"] == f"revenue_drop/{synced.dropped}"
    assert changed["message"].startswith(
        f"2027-05 was final for {STUDIO.publisher_id}, and AdMob has restated {RESTATED}: +"
    )
    assert [post["alerts"] for post in synced.posts] == [alerts]
    relaxed = json.loads(synced.run("status", "--json", "--drop-percent", 95).stdout)
    assert [alert["code"] for alert in relaxed["alerts"]] == ["closed_month_changed"]


def test_explain_names_the_app_and_its_command_for_versions_runs(synced, tmp_path):
    assert json.loads(synced.run("explain", synced.dropped, "--json").stdout)["causes"][0]["where"] == {
        "app_id": ANDROID.app_id
    }
    note = json.loads(synced.run("explain", synced.dropped, "--app", ANDROID.app_id, "--json").stdout)["notes"][-1]
    (tmp_path / "config.json").write_text(json.dumps(synced.sandbox.config()))
    outcome = admob(*shlex.split(note.split("`")[1])[1:], "--config", tmp_path / "config.json")
    versions = [row for row in csv.DictReader(io.StringIO(outcome.stdout)) if row["app_version_name"]]
    earned = synced.sandbox.totals(by=("DATE", "APP"))[synced.dropped, ANDROID.app_id]
    assert sum(int(row["estimated_earnings_micros"]) for row in versions) == earned, outcome


def test_late_detail_blames_no_app(synced):
    found = json.loads(synced.run("explain", synced.dropped, "--account", "pub-2", "--json").stdout)
    assert [cause for cause in found["causes"] if cause["where"]] == []
    assert found["totals"][0]["unattributed_micros"] == synced.sandbox.totals(publisher_id="pub-2")[synced.dropped,]
    of_app = synced.run("explain", synced.dropped, "--app", "Tugs")
    assert (of_app.returncode, "The amount under no app in pub-2" in of_app.stdout) == (1, True)
    movers = json.loads(synced.run("digest", "--json").stdout)["movers"]
    assert [each for each in movers if each["publisher_id"] == "pub-2"] == []
    assert "Several apps" in synced.run("explain", "--app", "Kites <&>").stderr


def test_the_digest_is_posted_as_text_and_as_json(synced):
    with webhook_server() as server:
        outcome = synced.run("digest", "--post", "--webhook", server.url)
    [post] = server.posts
    assert "Kites <&>" in outcome.stdout
    assert post["text"] == outcome.stdout.strip().replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert {alert["code"] for alert in post["digest"]["alerts"]} == {"revenue_drop", "closed_month_changed"}
    so_far = synced.sandbox.totals(start=date(2027, 6, 1), end=date.fromisoformat(post["digest"]["day"]))
    assert post["digest"]["months"][1]["actual_micros"] == sum(so_far.values())
    with webhook_server(500) as server:
        assert "HTTP 500" in synced.run("digest", "--post", "--webhook", server.url).stderr


def test_the_second_sync_rebuilt_the_norms_of_the_changed_days(synced):
    rows = synced.warehouse.query(
        "select date_day, estimated_earnings_micros as micros from admob_marts.admob__norms"
        " where level = 'account' and publisher_id = %s and date_day <= %s order by date_day",
        STUDIO.publisher_id,
        synced.dropped,
    )
    totals = synced.sandbox.totals(end=synced.dropped)
    assert [(row["date_day"], row["micros"]) for row in rows] == sorted((day, n) for (day,), n in totals.items())


def test_dead_lines_are_found_without_the_list_and_banners_and_lines_without_traffic_are_not(synced):
    found = {line["ad_source_instance_id"]: line for line in synced.plain["weak_lines"]}
    assert set(found) == {synced.dead.report_id, synced.disabled.report_id}
    for column, metric in (("ad_requests", "AD_REQUESTS"), ("estimated_earnings_micros", "ESTIMATED_EARNINGS")):
        totals = synced.sandbox.totals(by=("AD_SOURCE", "AD_SOURCE_INSTANCE"), metric=metric, **synced.period)
        for line_id, line in found.items():
            assert line[column] == totals[line["ad_source_id"], line_id]
    assert {line["floor_usd_micros"] for line in found.values()} == {None}


def test_the_period_is_the_last_28_settled_days(synced):
    [period] = synced.plain["periods"]
    assert (period["first_day"], period["last_day"]) == (str(synced.period["start"]), str(synced.period["end"]))


def test_bidding_and_waterfall_add_up_to_the_sandbox_with_and_without_the_list(synced):
    bidders = {line.source.ad_source_id for line in REWARDED.lines if line.source.is_bidding}
    expected = {"bidding": 0, "waterfall": 0}
    for (source,), micros in synced.sandbox.totals(by=("AD_SOURCE",), **synced.period).items():
        expected["bidding" if source in bidders else "waterfall"] += micros
    for found in (synced.plain, json.loads(synced.waterfall("--json").stdout)):
        assert {each["line_type"]: each["estimated_earnings_micros"] for each in found["line_types"]} == expected


def test_the_list_adds_floor_and_variant_and_drops_a_line_that_is_switched_off(synced):
    requests = synced.plain["weak_lines"]
    [count] = [line["ad_requests"] for line in requests if line["ad_source_instance_id"] == synced.dead.report_id]
    text = synced.waterfall().stdout
    assert f"  {synced.dead.name} (floor $42.50, variant B) in Android rewarded: {count:,} requests earned $" in text
    assert text.count("requests earned") == 1


def test_every_line_of_the_list_has_ids_that_join_the_reports(synced):
    rows = synced.warehouse.query(
        "select * from admob_marts.admob__mediation_lines where publisher_id = %s", STUDIO.publisher_id
    )
    assert {(row["mediation_group_id"], row["ad_source_instance_id"]): row["line_type"] for row in rows} == {
        (unit.group.report_id, line.report_id): "bidding" if line.source.is_bidding else "waterfall"
        for unit in UNITS
        for line in unit.group.lines
    }
    assert all((row["floor_usd"] is None) == (row["line_type"] == "bidding") for row in rows)


def test_an_idle_ad_unit_and_an_unapproved_app_are_named_with_the_app_s_platform(synced):
    assert synced.waterfall().stdout.endswith(
        f"Ad units with no requests:\n  Kites <&> (iOS): {IDLE_UNIT.name}\n"
        "Apps that aren't approved:\n  Kites <&> (iOS): it needs your action in AdMob\n"
    )


def test_an_app_is_chosen_by_its_label_and_a_shared_name_is_refused(synced):
    android, ios = (
        json.loads(synced.waterfall("--json", "--app", f"kites <&> ({p})").stdout) for p in ("android", "ios")
    )
    kinds = ("weak_lines", "idle_ad_units", "unapproved_apps")
    assert [len(android[kind]) for kind in kinds] == [1, 0, 0]
    assert [len(ios[kind]) for kind in kinds] == [0, 1, 1]
    refusal = synced.waterfall("--app", "Kites <&>").stderr
    assert '"Kites <&> (Android)"' in refusal
    assert '"Kites <&> (iOS)"' in refusal
