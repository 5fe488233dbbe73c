"""`admob sync` with the sandbox and the stand-in: the three marts against both of their facts."""

import json
import shlex
from collections import Counter
from decimal import Decimal
from types import SimpleNamespace

import pytest

from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account
from admob_sandbox.google_ads import stand_in_config, totals
from integration_tests.google_ads.support import STAND_IN, assert_view_equals_facts, by_grain, mart
from integration_tests.pipeline.running import admob, run_connector_here, still_sandbox

pytestmark = pytest.mark.full  # The demo is the journey that `make test` takes with Google Ads.

# Longer than the conversion window, so that the second sync leaves some days as they were.
SMALL = {"rows_per_day": 30, "history_days": 20, "has_incident": False}
MAIN = Account(**SMALL)
OTHER = Account(publisher_id="pub-2000000000000002", currency_code="EUR", apps=2, **SMALL)


def sync(sandbox, google_ads_config, destination, folder, *options):
    (folder / "admob.json").write_text(json.dumps(sandbox.config()))
    (folder / "google-ads.json").write_text(json.dumps(google_ads_config))
    arguments = ["--config", folder / "admob.json", "--destination", destination, *options]
    google_ads = ["--google-ads-command", shlex.join(STAND_IN), "--google-ads-config", folder / "google-ads.json"]
    with pytest.MonkeyPatch.context() as patch:
        run_connector_here(patch)
        return admob("sync", *arguments, *google_ads)


def earnings(sandbox):
    """Micros by day, app and currency."""
    return {
        (*key, account.currency_code): micros
        for account in sandbox.accounts
        for key, micros in sandbox.totals(by=("DATE", "APP"), publisher_id=account.publisher_id).items()
    }


def sums(rows, grain, column):
    """As a Counter, to which a zero and a missing key are the same."""
    found = Counter()
    for row in rows:
        found[tuple(row[name] for name in grain)] += row[column]
    return found


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def synced(request, tmp_path_factory):
    """A warehouse after a first sync and a second, restated one. The other account earns euros and spends pounds."""
    folder = tmp_path_factory.mktemp("sync")
    postgres = request.param == "postgres"
    destination = request.getfixturevalue("new_postgres_database")() if postgres else str(folder / "admob.duckdb")
    warehouse = Warehouse.parse(destination)
    with still_sandbox(MAIN, OTHER) as sandbox:
        config = stand_in_config(sandbox)
        main, other = config["customers"]
        other["currency_code"] = "GBP"
        # An agency advertises the first app too, from an account of its own.
        config["customers"].append(main | {"id": 5_550_001_111, "name": "Agency", "apps": main["apps"][:1]})
        first = sync(sandbox, config, destination, folder, "--no-transform")
        assert first.returncode == 0, first.stderr

        config |= {"restated": True, "moved_network": True}
        second = sync(sandbox, config, destination, folder)
        assert second.returncode == 0, second.stderr
        earned = Counter(earnings(sandbox))
    return SimpleNamespace(
        warehouse=warehouse,
        config=config,
        earned=earned,
        ads=mart(warehouse, "google_ads__ad_view"),
        keywords=mart(warehouse, "google_ads__keyword_view"),
        profit=mart(warehouse, "app_profit_report"),
    )


def test_the_ad_view_equals_the_restated_facts(synced):
    assert_view_equals_facts(synced.ads, synced.config, "ad")


def test_the_keyword_view_equals_the_restated_facts(synced):
    assert_view_equals_facts(synced.keywords, synced.config, "keyword")


def test_a_day_that_came_again_under_another_network_is_stored_once(synced):
    [raw] = synced.warehouse.query("select sum(metrics_cost_micros) as cost from google_ads_raw.campaign")
    assert raw == totals(synced.config, lambda _: "cost")
    assert synced.warehouse.query("select 1 from google_ads_raw.campaign where segments_ad_network_type = 'DISCOVER'")


def test_ratios_are_google_s(synced):
    row = next(row for row in synced.ads if row["interactions"] > row["clicks"] > 0 and row["conversions"])
    cost, conversions = row["cost_micros"] / 1e6, float(row["conversions"])
    assert [row["ctr"], row["average_cpc"], row["conversion_rate"], row["cost_per_conversion"]] == pytest.approx(
        [
            row["clicks"] / row["impressions"],
            cost / row["clicks"],
            conversions / row["interactions"],
            cost / conversions,
        ]
    )


def test_a_renamed_campaign_has_its_new_name_on_days_that_were_not_read_again(synced):
    raw = synced.warehouse.query("select campaign_name from google_ads_raw.campaign")
    assert {"Search: studio site", "Search: all games"} <= {row["campaign_name"] for row in raw}
    search_ads = [row for row in synced.ads if row["ad_type"] == "RESPONSIVE_SEARCH_AD"]
    assert {row["campaign_name"] for row in search_ads + synced.keywords} == {"Search: all games"}


def test_a_keyword_has_the_status_of_its_own_ad_group_and_a_removed_one_keeps_its_text(synced):
    assert {(row["ad_group_name"], row["keyword"], row["match_type"], row["status"]) for row in synced.keywords} == {
        ("Puzzle players", "free mobile games", "BROAD", "ENABLED"),
        ("Puzzle players", "daily puzzle", "EXACT", "ENABLED"),
        ("Commuters", "free mobile games", "BROAD", "PAUSED"),
        ("Commuters", "games for the train", "PHRASE", "ENABLED"),
        ("Commuters", "offline games", "PHRASE", "REMOVED"),
    }


def test_an_ad_goes_by_its_name_or_else_its_headlines(synced):
    assert {
        (row["ad_name"], row["headlines"], row["status"]) for row in synced.ads if row["customer_name"] == "Agency"
    } == {
        ("Spring offer", 'Say "one more level"', "ENABLED"),
        (*["A new puzzle every day | Your café-break game"] * 2, "ENABLED"),
        (*["Games for the train | No signal needed"] * 2, "PAUSED"),
        (*["Pebble Quest (Android) | Free to install"] * 2, "ENABLED"),
    }


def test_the_profit_report_has_every_micro_of_earnings_and_app_campaign_cost_once(synced):
    def listing(fact):
        return fact.campaign.store_id and (fact.day, fact.campaign.store_id, fact.campaign.customer["currency_code"])

    by_grain(synced.profit, ["date_day", "app_id", "app_store_id", "currency_code"], "profit")
    spent = Counter(totals(synced.config, listing))
    assert sums(synced.profit, ["date_day", "app_store_id", "currency_code"], "cost_micros") == spent
    assert sums(synced.profit, ["date_day", "app_id", "currency_code"], "estimated_earnings_micros") == synced.earned


def test_profit_is_exact_and_never_spans_currencies(synced):
    apps, [euro_app, unlisted_euro_app] = MAIN.app_list(), OTHER.app_list()
    expected = {(app.app_id, "USD"): "matched" for app in apps} | {
        (apps[4].app_id, "USD"): "no_spend",
        (apps[6].app_id, "USD"): "no_store_id",
        (unlisted_euro_app.app_id, "EUR"): "no_store_id",
        (euro_app.app_id, "EUR"): "different_currencies",
        (euro_app.app_id, "GBP"): "different_currencies",
        (None, "USD"): "no_admob_app",
        (None, "GBP"): "no_admob_app",
    }
    # Just after midnight, AdMob has nothing yet for today.
    rows = [row for row in synced.profit if row["date_day"].isoformat() < synced.config["end_date"]]
    assert {((row["app_id"], row["currency_code"]), row["match_status"]) for row in rows} == set(expected.items())
    for row in rows:
        earned, cost = (Decimal(row[name]) / 1_000_000 for name in ("estimated_earnings_micros", "cost_micros"))
        comparable = row["app_id"] != euro_app.app_id
        assert (row["estimated_earnings"], row["cost"]) == (earned, cost)
        assert row["profit"] == (earned - cost if comparable else None)
        assert row["return_on_ad_spend"] == (pytest.approx(float(earned / cost)) if comparable and cost else None)


def test_a_google_ads_failure_keeps_the_admob_load_and_the_next_sync_catches_up(tmp_path):
    warehouse = Warehouse.parse(tmp_path / "admob.duckdb")
    with still_sandbox(MAIN) as sandbox:
        config = stand_in_config(sandbox)
        failed = sync(sandbox, config | {"fail_stream": "campaign"}, str(warehouse), tmp_path)
        assert failed.returncode == 1
        assert "Google Ads" in failed.stderr
        assert "told to fail while reading campaign" in failed.stderr
        grain = ["date_day", "app_id", "currency_code"]
        assert by_grain(mart(warehouse, "admob__app_report"), grain, "estimated_earnings_micros") == earnings(sandbox)

        assert sync(sandbox, config, str(warehouse), tmp_path, "--no-transform").returncode == 0
    [loaded] = warehouse.query("select sum(metrics_cost_micros) as cost from google_ads_raw.campaign")
    assert loaded == totals(config, lambda _: "cost")
