"""`admob waterfall`, after a real sync of a studio with faults planted in its mediation."""

import json
from datetime import timedelta
from types import SimpleNamespace

import pytest

from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account
from admob_sandbox.inventory import ad_units
from integration_tests.pipeline.running import admob, run_connector_here, still_sandbox, sync
from integration_tests.services import transform

STUDIO = Account("pub-1000000000000001", rows_per_day=150, history_days=34, apps=3, has_incident=False)
ANDROID, IOS, _ = STUDIO.app_list()
UNITS = ad_units(STUDIO)
IDLE_UNIT = next(unit for unit in UNITS if unit.app == IOS and unit.report_format == "interstitial")
REWARDED = next(unit.group for unit in UNITS if unit.app == ANDROID and unit.report_format == "rewarded")
STREAMS = "apps,ad_units,daily_totals,mediation_reports"


def plant(sandbox, days_ago, where, **change):
    for ago in days_ago:
        sandbox.plant_incident(sandbox.today() - timedelta(ago), where, **change)


def without_idle_unit(request, rows):
    """The unit has no traffic, so leaving its rows out moves no total."""
    return [row for row in rows if row["dimensionValues"].get("AD_UNIT", {}).get("value") != IDLE_UNIT.ad_unit_id]


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def studio(request, tmp_path_factory):
    """`plain` is the answer without the list of mediation groups, which the warehouse then gets."""
    if request.param == "duckdb":
        destination = tmp_path_factory.mktemp("waterfall") / "admob.duckdb"
    else:
        destination = request.getfixturevalue("new_postgres_database")()
    warehouse = Warehouse.parse(destination)

    def run(*options):
        return admob("waterfall", "--destination", destination, *options)

    with still_sandbox(STUDIO) as sandbox, pytest.MonkeyPatch.context() as patch:
        run_connector_here(patch)
        earnings = sandbox.totals(by=("AD_SOURCE_INSTANCE",))
        third_parties = [line for line in REWARDED.lines if not line.source.is_bidding]
        third_parties.sort(key=lambda line: -earnings.get((line.report_id,), 0))
        dead, disabled, tiny, late = third_parties[:4]
        for line in (dead, disabled):
            plant(sandbox, range(35), {"AD_SOURCE_INSTANCE": line.report_id}, price=0.001)
        plant(sandbox, range(35), {"AD_SOURCE_INSTANCE": tiny.report_id}, volume=0)
        plant(sandbox, range(3), {"AD_SOURCE_INSTANCE": late.report_id}, price=0)
        plant(sandbox, range(35), {"AD_UNIT": IDLE_UNIT.ad_unit_id}, volume=0)
        sandbox.edit_rows(without_idle_unit)
        config = sandbox.config(initial_sync_days=34)

        assert sync(config, destination, "--streams", STREAMS).returncode == 0
        plain = json.loads(run("--json").stdout)
        assert sync(config, destination, "--streams", "mediation_groups", "--no-transform").returncode == 0

    # The sandbox has no experiment, no disabled line and no app in review.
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
    assert transform(warehouse, "--select", "admob__mediation_lines+", "admob__app_approvals").failures == []
    return SimpleNamespace(
        sandbox=sandbox,
        warehouse=warehouse,
        run=run,
        plain=plain,
        dead=dead,
        disabled=disabled,
        period={"start": sandbox.today() - timedelta(30), "end": sandbox.today() - timedelta(3)},
    )


def test_dead_lines_are_found_without_the_list_and_banners_and_lines_without_traffic_are_not(studio):
    found = {line["ad_source_instance_id"]: line for line in studio.plain["weak_lines"]}
    assert set(found) == {studio.dead.report_id, studio.disabled.report_id}
    for column, metric in (("ad_requests", "AD_REQUESTS"), ("estimated_earnings_micros", "ESTIMATED_EARNINGS")):
        totals = studio.sandbox.totals(by=("AD_SOURCE", "AD_SOURCE_INSTANCE"), metric=metric, **studio.period)
        for line_id, line in found.items():
            assert line[column] == totals[line["ad_source_id"], line_id]
    assert {line["floor_usd_micros"] for line in found.values()} == {None}


def test_the_period_is_the_last_28_settled_days(studio):
    [period] = studio.plain["periods"]
    assert (period["first_day"], period["last_day"]) == (str(studio.period["start"]), str(studio.period["end"]))


def test_bidding_and_waterfall_add_up_to_the_sandbox_with_and_without_the_list(studio):
    bidders = {line.source.ad_source_id for line in REWARDED.lines if line.source.is_bidding}
    expected = {"bidding": 0, "waterfall": 0}
    for (source,), micros in studio.sandbox.totals(by=("AD_SOURCE",), **studio.period).items():
        expected["bidding" if source in bidders else "waterfall"] += micros
    for found in (studio.plain, json.loads(studio.run("--json").stdout)):
        assert {each["line_type"]: each["estimated_earnings_micros"] for each in found["line_types"]} == expected


def test_the_list_adds_floor_and_variant_and_drops_a_line_that_is_switched_off(studio):
    requests = studio.plain["weak_lines"]
    [count] = [line["ad_requests"] for line in requests if line["ad_source_instance_id"] == studio.dead.report_id]
    text = studio.run().stdout
    assert f"  {studio.dead.name} (floor $42.50, variant B) in Android rewarded: {count:,} requests earned $" in text
    assert text.count("requests earned") == 1


def test_every_line_of_the_list_has_ids_that_join_the_reports(studio):
    rows = studio.warehouse.query("select * from admob_marts.admob__mediation_lines")
    assert {(row["mediation_group_id"], row["ad_source_instance_id"]): row["line_type"] for row in rows} == {
        (unit.group.report_id, line.report_id): "bidding" if line.source.is_bidding else "waterfall"
        for unit in UNITS
        for line in unit.group.lines
    }
    assert all((row["floor_usd"] is None) == (row["line_type"] == "bidding") for row in rows)


def test_an_idle_ad_unit_and_an_unapproved_app_are_named_with_the_app_s_platform(studio):
    assert studio.run().stdout.endswith(
        f"Ad units with no requests:\n  Pebble Quest (iOS): {IDLE_UNIT.name}\n"
        "Apps that aren't approved:\n  Pebble Quest (iOS): it needs your action in AdMob\n"
    )


def test_an_app_is_chosen_by_its_label_and_a_shared_name_is_refused(studio):
    android, ios = (json.loads(studio.run("--json", "--app", f"pebble quest ({p})").stdout) for p in ("android", "ios"))
    kinds = ("weak_lines", "idle_ad_units", "unapproved_apps")
    assert [len(android[kind]) for kind in kinds] == [1, 0, 0]
    assert [len(ios[kind]) for kind in kinds] == [0, 1, 1]
    refusal = studio.run("--app", "Pebble Quest").stderr
    assert '"Pebble Quest (Android)"' in refusal
    assert '"Pebble Quest (iOS)"' in refusal


@pytest.mark.parametrize("arguments", [["waterfall"], ["close", "2026-01"], ["verify", "export.csv"]], ids=" ".join)
def test_missing_marts_are_called_that(arguments, tmp_path):
    """As after a build that stopped half-way."""
    destination = tmp_path / "admob.duckdb"
    Warehouse.parse(destination).execute("create schema admob_marts; create table admob_marts.admob__days (n int)")
    outcome = admob(*arguments, "--destination", destination)
    assert outcome.returncode > 0
    assert "The marts are missing (admob__app_report" in outcome.stderr
