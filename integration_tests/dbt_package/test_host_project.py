"""The package inside a studio's own dbt project, on Airbyte's tables, built before and after a restatement."""

import json
import re
import subprocess
from collections import Counter
from contextlib import nullcontext
from datetime import timedelta
from decimal import Decimal
from graphlib import TopologicalSorter
from pathlib import Path
from types import SimpleNamespace

import pytest

from admob_pipeline.transform import PROJECT
from admob_sandbox.google_ads import totals
from integration_tests.dbt_package import warehouses
from integration_tests.dbt_package.studio import PREFIX, Studio, git_package
from integration_tests.services import tool

pytestmark = pytest.mark.external

MARTS = "dbt_dev_admob_marts"
GRAIN_TESTS = "test_name:unique_grain"
REPORTS = {
    "APP": ("admob__app_report", "app_id"),
    "AD_UNIT": ("admob__ad_unit_report", "ad_unit_id"),
    "AD_SOURCE": ("admob__ad_source_report", "ad_source_id"),
    "AD_SOURCE_INSTANCE": ("admob__ad_source_instance_report", "ad_source_instance_id"),
    "COUNTRY": ("admob__country_report", "country"),
}


def start(kind, folder, request):
    dbt = request.getfixturevalue("dbt_command")
    if kind == "duckdb":
        return nullcontext(warehouses.DuckDB(folder, dbt))
    if kind == "postgres":
        return nullcontext(warehouses.Postgres(request.getfixturevalue("new_postgres_database")(), dbt))
    return getattr(warehouses, kind)(folder)


@pytest.fixture(scope="module", params=["duckdb", "postgres", "bigquery", "snowflake"])
def built(request, syncs, tmp_path_factory):
    """On DuckDB the package comes from git, and Google Ads is left off."""
    kind, folder = request.param, tmp_path_factory.mktemp(request.param)
    with start(kind, folder, request) as warehouse:
        if kind == "duckdb":
            studio = Studio(folder, warehouse, git_package(folder / "source-admob"))
        else:
            studio = Studio(folder, warehouse, {"local": str(PROJECT)}, google_ads_raw_schema="ads")
        warehouse.store("airbyte", PREFIX, syncs.first["admob"])
        warehouse.store("ads", "", syncs.first["google_ads"])
        studio.dbt("run")
        first_run = studio.artifact("manifest")
        warehouse.store("airbyte", PREFIX, syncs.second["admob"])
        warehouse.store("ads", "", syncs.second["google_ads"])
        # The emulators are slow, and the models are the same SQL as on the others, where their grain is tested.
        output = studio.dbt("build", *(["--exclude", GRAIN_TESTS] if kind in ("bigquery", "snowflake") else []))
        manifests = [first_run, studio.artifact("manifest")]
        yield SimpleNamespace(kind=kind, studio=studio, output=output, manifests=manifests, select=warehouse.select)


def only_on(kind):
    return pytest.mark.parametrize("built", [kind], indirect=True)


def as_text(sums):
    return {tuple(part if part is None else str(part) for part in (*key, value)) for key, value in sums.items()}


def test_the_marts_equal_the_sandbox_to_the_micro(built, syncs):
    queries = [
        f"select date_day, {column}, estimated_earnings from {MARTS}.{name}" for name, column in REPORTS.values()
    ]

    def summed(entries):
        """By day and key, but a day with a remainder only by day, since part of it belongs to no key."""
        sums = Counter()
        for day, key, micros in entries:
            sums[str(day), "any" if str(day) in map(str, syncs.shortfalls) else key] += micros
        return sums

    for dimension, rows in zip(REPORTS, built.select(queries), strict=True):
        found = summed((day, key, Decimal(earnings).scaleb(6)) for day, key, earnings in rows)
        assert found == summed((*key, micros) for key, micros in syncs.revenue[dimension].items()), dimension


def test_what_the_detail_lacks_or_has_too_much_is_unattributed(built, syncs):
    remainders, close = built.select(
        [
            f"select date_day, estimated_earnings_micros from {MARTS}.admob__country_report"
            " where is_remainder and app_name = 'Unattributed'",
            f"select distinct month_unattributed_micros from {MARTS}.admob__monthly_close",
        ]
    )
    expected = {
        str(day): share * sum(micros for key, micros in syncs.after.items() if key[0] == day)
        for day, share in syncs.shortfalls.items()
    }
    assert {day: int(micros) for day, micros in remainders} == pytest.approx(expected, abs=10)
    assert close == [(str(sum(int(micros) for _, micros in remainders)),)]


def test_each_line_that_earned_is_among_the_lines_of_the_mediation_groups(built, syncs):
    [listed] = built.select([f"select ad_source_instance_id from {MARTS}.admob__mediation_lines"])
    assert {(line,) for _, line in syncs.revenue["AD_SOURCE_INSTANCE"]} <= set(listed)


def test_the_month_is_final_and_its_restatements_are_kept(built, syncs):
    close, restated = built.select(
        [
            f"select date_month, cast(sum(estimated_earnings_micros) as bigint) from {MARTS}.admob__monthly_close"
            " where is_final and cast(frozen_at as date) > date_month group by 1",
            f"select date_day, app_id, ad_source_id, change_micros from {MARTS}.admob__restatements where was_final",
        ]
    )
    assert close == [(str(syncs.month), str(sum(syncs.after.values())))]
    changes = {key: syncs.after.get(key, 0) - micros for key, micros in syncs.before.items()}
    assert len({key[0] for key, change in changes.items() if change}) == 2
    assert set(restated) == as_text({key: change for key, change in changes.items() if change})


def test_the_month_can_be_final_from_the_3rd_in_the_account_s_zone(built, syncs):
    third = (syncs.month + timedelta(31)).replace(day=3)
    moment = built.studio.warehouse.literal(f"{third} 00:00:00+05:30", "date-time")
    [months] = built.select(
        [f"select distinct date_month from {MARTS}.admob__monthly_close where can_be_final_at = {moment}"]
    )
    assert months == [(str(syncs.month),)]


def test_google_ads_is_off_until_its_schema_is_named_and_then_counts_a_resent_day_once(built, syncs):
    if built.kind == "duckdb":
        assert "google_ads" not in built.output
        return
    campaigns, ads = built.select(
        [
            f"select date_day, campaign_id, cost_micros from {MARTS}.google_ads__campaign_report",
            f"select headlines, cast(sum(cost_micros) as bigint) from {MARTS}.google_ads__ad_view group by 1",
        ]
    )
    assert set(campaigns) == as_text(totals(syncs.ads, lambda fact: (fact.day, fact.campaign.id)))
    assert set(ads) == as_text(totals(syncs.ads, lambda fact: fact.ad and (" | ".join(fact.ad.headlines),)))


def test_the_host_keeps_its_schemas_and_its_macros(built, syncs):
    models = [node for node in built.manifests[1]["nodes"].values() if node["resource_type"] == "model"]
    assert {node["schema"] for node in models} == {"dbt_dev", "dbt_dev_finance", "dbt_dev_admob_staging", MARTS}
    [[[micros]]] = built.select(["select cast(micros as bigint) from dbt_dev_finance.studio_revenue"])
    assert micros == str(sum(syncs.after.values()) + 1)
    assert "WARNING" not in built.output


@only_on("postgres")
@pytest.mark.parametrize("mistake", [{"admob_stream_prefix": ""}, {"google_ads_raw_schema": "add"}], ids=str)
def test_a_mistyped_place_fails_before_anything_is_replaced(built, mistake):
    [name] = mistake
    marts = ["google_ads__campaign_report"] if "google" in name else [mart for mart, _ in REPORTS.values()]
    counts = [f"select count(*) from {MARTS}.{mart}" for mart in marts]
    before = built.select(counts)
    selection = ["--select", *(f"+{mart}" for mart in marts)]
    assert name in built.studio.dbt("run", "--full-refresh", *selection, "--vars", json.dumps(mistake), fails=True)
    assert built.select(counts) == before


@only_on("postgres")
def test_every_model_and_column_is_described_and_nothing_else_is(built):
    stored = "select table_name, column_name from information_schema.columns where table_schema like 'dbt_dev_admob%'"
    models = [
        node
        for node in built.manifests[1]["nodes"].values()
        if node["unique_id"].startswith("model.admob.") and node["config"]["materialized"] != "ephemeral"
    ]
    described = {
        (model["name"], name)
        for model in models
        for name, column in model["columns"].items()
        if model["description"] and column["description"]
    }
    assert described == set(built.select([stored])[0])


@only_on("duckdb")
def test_the_sources_say_how_fresh_they_are(built):
    built.studio.dbt("source", "freshness")
    results = {result["unique_id"].split(".")[-1]: result for result in built.studio.artifact("sources")["results"]}
    assert results.keys() == {"apps", "daily_totals", "mediation_reports", "report_days"}
    assert {result["status"] for result in results.values()} == {"pass"}


@only_on("bigquery")
def test_large_models_are_partitioned_by_day_and_a_routine_run_adds_only_the_restated_one(built):
    nodes = built.manifests[1]["nodes"].values()
    large = [node for node in nodes if node["config"]["materialized"] == "incremental"]
    assert {node["config"]["partition_by"]["field"] for node in large} == {"date_day"}
    for node in large:
        if node["name"] != "int_admob__revenue_history":
            assert len(set(re.findall(r"date '([-\d]+)'", node["compiled_code"]))) == 1, node["name"]


@only_on("bigquery")
def test_google_s_analyser_accepts_every_model_test_and_hook_and_finds_money_exact(built, syncs, tmp_path):
    types = dict(zip(warehouses.KINDS, warehouses.BigQuery.types, strict=True))
    tables = {
        prefix + stream: {name: types[kind] for name, kind in columns.items()}
        for prefix, source in [(PREFIX, "admob"), ("", "google_ads")]
        for stream, (columns, _) in syncs.second[source].items()
    }
    statements = []
    for manifest in built.manifests:
        nodes = (manifest["nodes"].get(name, {}) for name in TopologicalSorter(manifest["parent_map"]).static_order())
        statements += [
            (node["resource_type"] == "model" and node["name"], node["compiled_code"])
            for node in nodes
            if node.get("compiled_code")
        ]
    hooks = [sql for sql in built.studio.statements() if re.search(r"^\s*(update|delete from) `", sql, re.MULTILINE)]
    assert hooks
    statements = list(dict.fromkeys([*statements, *((None, sql) for sql in [*hooks, "select 1::int"])]))
    (tmp_path / "sql.json").write_text(json.dumps({"tables": tables, "statements": statements}))
    script = [tool("zetasql", "python"), "-P", Path(__file__).with_name("analyse.py"), tmp_path / "sql.json"]

    done = subprocess.run(script, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    verdict = json.loads(done.stdout)
    *refusals, (control, _) = verdict["refusals"]
    assert (refusals, control) == ([], "select 1::int")
    columns = [
        column for table, columns in verdict["types"].items() if table not in tables for column in columns.items()
    ]
    assert {kind for name, kind in columns if name.endswith("_micros")} == {"TYPE_INT64"}
    assert {kind for name, kind in columns if re.search("(earnings|^cost|^profit|^change)$", name)} == {"TYPE_NUMERIC"}
