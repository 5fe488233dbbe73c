"""Plain dbt on Google Ads tables as Airbyte loads them."""

import json
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from admob_pipeline.google_ads import STREAMS
from admob_pipeline.transform import dbt_environment
from admob_sandbox import Account, Sandbox
from admob_sandbox.google_ads import stand_in_config, totals
from integration_tests.google_ads import real_source
from integration_tests.google_ads.support import (
    ASSETS,
    TRAFFIC,
    assert_view_equals_facts,
    by_grain,
    mart,
    read,
    records,
    states,
)
from integration_tests.marts.raw import DATABASES, new_warehouse, store

pytestmark = pytest.mark.external

FIRST_READ = datetime(2025, 3, 21, tzinfo=UTC)


def as_airbyte_rows(sent, started_at, sync_id=None):
    """Each record has a time of its own."""
    meta = json.dumps({"changes": [], "sync_id": sync_id} if sync_id else {})
    return [
        {name.replace(".", "_"): json.dumps(value) if isinstance(value, list) else value for name, value in row.items()}
        | {"_airbyte_extracted_at": started_at + timedelta(milliseconds=number), "_airbyte_meta": meta}
        for number, row in enumerate(sent)
    ]


def airbyte_types(kind):
    types = {"integer": "bigint", "number": "decimal(38, 9)", "array": "jsonb" if kind == "postgres" else "json"}
    return {
        name.replace(".", "_"): types.get(real_source.json_type(field), "varchar")
        for stream in STREAMS
        for name, field in real_source.fields(stream).items()
    } | {"segments_date": "date", "_airbyte_extracted_at": "timestamptz", "_airbyte_meta": types["array"]}


def odd_ads():
    """Ads of every type that has headlines, and some whose headlines can't be read, each with what should show."""
    cases = [
        ({name: ASSETS}, 'Café | It\'s "free"') if real_source.json_type(field) == "array" else ({name: name}, name)
        for name, field in real_source.fields("ad_group_ad").items()
        if name.endswith(("headline", "headlines")) and "long_headline" not in name
    ]
    parts = {f"ad_group_ad.ad.expanded_text_ad.headline_part{number}": str(number) for number in (1, 2, 3)}
    unreadable = [{"ad_group_ad.ad.app_ad.headlines": value} for value in ([], ['text: "Not JSON"'], "null")]
    cases += [(parts, "1 | 2 | 3"), *((ad, None) for ad in unreadable)]
    return [(ad | {"ad_group.id": 1, "ad_group_ad.ad.id": number}, shown) for number, (ad, shown) in enumerate(cases)]


@pytest.fixture(scope="module", params=DATABASES)
def appended(request, tmp_path_factory, dbt_command):
    """Marts from two syncs in Append mode, in a schema of the user's own, with no AdMob revenue."""
    folder = tmp_path_factory.mktemp("airbyte")
    warehouse = new_warehouse(request.param, request)
    config = stand_in_config(Sandbox([Account(apps=2)]), start_date="2025-03-01", end_date="2025-03-18")
    _, first = read(folder, config, STREAMS)
    config |= {"restated": True, "moved_network": True, "end_date": "2025-03-25"}
    _, second = read(folder, config, STREAMS, states(first))
    # The newer rows are stored first, and twice. Airbyte numbers its syncs, however close; PyAirbyte doesn't.
    tables = {}
    for name in STREAMS:
        pause, ids = (timedelta(minutes=1), [7, 8]) if name == "campaign" else (timedelta(hours=1), [None, None])
        tables[name] = as_airbyte_rows(records(second, name) * 2, FIRST_READ + pause, ids[1])
        tables[name] += as_airbyte_rows(records(first, name), FIRST_READ, ids[0])
    tables["ad_group_ad"] += as_airbyte_rows([ad for ad, _ in odd_ads()], FIRST_READ)
    store(warehouse, tables, "airbyte", airbyte_types(request.param))
    store(warehouse, {"apps": [{"publisher_id": "account", "app_id": "a", "synced_at": FIRST_READ}]})
    options = ["--select", "+tag:google_ads", "--indirect-selection", "cautious"]
    options += ["--exclude-resource-type", "unit_test", "--vars", "{google_ads_raw_schema: airbyte}"]
    build = dbt_command("build", *options, folder=folder, environment=dbt_environment(warehouse, folder))
    assert build.returncode == 0, build.stdout
    return SimpleNamespace(warehouse=warehouse, config=config)


@pytest.mark.parametrize("item", ["ad", "keyword"])
def test_a_view_counts_only_the_last_read_of_appended_rows(appended, item):
    assert_view_equals_facts(mart(appended.warehouse, f"google_ads__{item}_view"), appended.config, item)


def test_the_campaign_report_has_all_cost_once_though_it_moved_to_another_network(appended):
    rows = mart(appended.warehouse, "google_ads__campaign_report")
    for metric in [*TRAFFIC, "conversions"]:
        expected = totals(appended.config, lambda fact: (fact.day, fact.campaign.id), metric)
        assert by_grain(rows, ["date_day", "campaign_id"], metric) == expected, metric


def test_the_campaign_report_says_what_the_ad_view_lacks(appended):
    rows = [row for row in mart(appended.warehouse, "google_ads__campaign_report") if row["cost_without_ads"]]
    expected = totals(appended.config, lambda fact: None if fact.ad else (fact.day, "PERFORMANCE_MAX"))
    assert expected
    assert by_grain(rows, ["date_day", "channel_type"], "cost_without_ads_micros") == expected


def test_appended_history_gives_the_last_name_and_status(appended):
    rows = [row for row in mart(appended.warehouse, "google_ads__keyword_view") if row["keyword"] == "offline games"]
    assert {(row["campaign_name"], row["status"]) for row in rows} == {("Search: all games", "REMOVED")}


def test_spend_is_kept_but_is_no_loss_while_admob_is_not_loaded(appended):
    rows = mart(appended.warehouse, "app_profit_report")
    expected = totals(appended.config, lambda fact: fact.campaign.store_id and "all")
    assert {"all": sum(row["cost_micros"] for row in rows)} == expected
    assert {(row["match_status"], row["profit"]) for row in rows} == {("outside_loaded_days", None)}


def test_headlines_are_found_for_every_type_of_ad(appended):
    rows = appended.warehouse.query(
        "select headlines from admob_staging.stg_google_ads__ad_group_ad where ad_group_id = 1 order by ad_id"
    )
    assert [row["headlines"] for row in rows] == [shown for _, shown in odd_ads()]
