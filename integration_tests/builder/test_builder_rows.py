"""The Builder edition reads what the main connector reads, in the Builder and in a sync."""

import json
import re
from datetime import timedelta
from itertools import cycle

import jsonschema
import pytest

from admob_sandbox import Account, Sandbox
from fixed_clock import NEW_YEAR, at
from integration_tests.builder.edition import (
    MANIFEST,
    REPORTS,
    STREAMS,
    backend,
    config_for,
    discover,
    read,
    run,
    source,
    with_only,
)
from integration_tests.connector.harness import Connector, details, is_detail, reports, revenue
from integration_tests.services import ROOT

VERSION = re.search(r"source-admob/(\S+) \(gzip\)", (ROOT / "manifest.yaml").read_text())[1]
NAMES = ["1e3", "None", 'O\'Neil "[1]" \\ {{ config }}\n', "猫 🐈 <&>", " 2048 "]
ONLY_IN_MAIN = {
    "day_row_number",
    "day_row_count",
    "dimension_key",
    "_ab_cdc_deleted_at",
    "validation_error",
    "raw_row",
}
ODD_CELLS = [
    ("IMPRESSION_RPM", {"doubleValue": 1.0000005}),
    ("IMPRESSION_RPM", {"doubleValue": 2.5e-06}),
    ("IMPRESSION_RPM", {"microsValue": "1230000"}),
    ("OBSERVED_ECPM", {"integerValue": "7"}),
    ("OBSERVED_ECPM", {}),
    ("MATCH_RATE", {"doubleValue": 0}),
    ("MATCH_RATE", {"doubleValue": "0.25"}),
    ("CLICKS", {"integerValue": 0}),
    ("CLICKS", None),
]


def with_odd_cells(_, rows):
    ordered = sorted(rows, key=lambda row: json.dumps(row["dimensionValues"], sort_keys=True))
    for row, (name, cell) in zip(ordered, cycle(ODD_CELLS)):
        if name in row["metricValues"]:
            row["metricValues"][name] = cell
    return rows


def test_rows_and_schemas_are_the_main_connectors(tmp_path):
    with Sandbox([Account(rows_per_day=40, app_names=NAMES, currency_code="JPY")]) as sandbox:
        sandbox.shorten_detail(0.1)
        sandbox.edit_rows(with_odd_cells)
        config, connector = config_for(sandbox, 0), Connector(tmp_path)
        ours, main = read(config, *STREAMS), connector.read(config, *STREAMS)
    assert (ours.code, main.code) == (0, 0)
    assert len({row.pop("synced_at") for row in ours.rows()}) == 1
    assert {row.get("app_name") for row in ours.rows("daily_totals")} > set(NAMES)
    assert sum(row.get("is_remainder", 0) for row in ours.rows()) == len(REPORTS)
    catalog = discover(config)
    assert list(catalog) == STREAMS
    for stream in STREAMS:
        expected = []
        for row in main.rows(stream):
            key = {"id": row["dimension_key"]} if stream in REPORTS else {}
            expected.append({name: row[name] for name in row.keys() - ONLY_IN_MAIN - {"synced_at"}} | key)
        (key,), schema = catalog[stream]["source_defined_primary_key"][0], catalog[stream]["json_schema"]
        assert expected
        nulls = dict.fromkeys(expected[0])  # The CDK leaves them out of its messages.
        assert {row[key]: nulls | row for row in ours.rows(stream)} == {row[key]: row for row in expected}
        assert len(ours.rows(stream)) == len(expected)
        assert schema["properties"].keys() == {*expected[0], "synced_at"}
        jsonschema.validate(ours.rows(stream), {"items": schema})
        assert catalog[stream]["supported_sync_modes"] == ["full_refresh"]
        assert not catalog[stream].get("is_resumable")


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Los_Angeles"])
def test_each_day_up_to_the_accounts_today_is_asked_for_once(zone):
    with at(NEW_YEAR), Sandbox([Account(time_zone=zone, rows_per_day=10, history_days=10)]) as sandbox:
        result = read(config_for(sandbox, 2, days_per_request=7), "daily_totals")  # 0.3.0 had that setting.
        days = [sandbox.today() - timedelta(ago) for ago in (2, 1, 0)]
        assert sorted((each.start, each.end) for each in details(sandbox)) == [(day, day) for day in days]
        assert revenue(result.rows(), by=("date", "app_id")) == sandbox.totals(by=("DATE", "APP"), start=days[0])
    assert result.code == 0
    for request in reports(sandbox):
        assert (request.asks_for_gzip, request.asks_for_compact_json) == (True, True)
        assert request.headers["user-agent"] == f"source-admob-builder/{VERSION} (gzip)"


@pytest.mark.full
def test_half_an_emoji_becomes_a_replacement_character(sandbox):
    day = sandbox.today()
    days = {end: {"year": day.year, "month": day.month, "day": day.day} for end in ("startDate", "endDate")}
    texts = {"DATE": {"value": f"{day:%Y%m%d}"}, "APP": {"value": "a", "displayLabel": "Pebble \ud83d"}}
    report = [{"header": {"dateRange": days}}, {"row": {"dimensionValues": texts}}, {"footer": {}}]
    apps = {"apps": [{"name": "n", "appId": "a", "manualAppInfo": {"displayName": "Pebble \ud83d"}}]}
    sandbox.respond(200, json.dumps(report), when=is_detail)
    sandbox.respond(200, json.dumps(apps), when=lambda request: request.kind == "apps")
    result = read(config_for(sandbox, 0), "apps", "daily_totals")
    assert result.rows("apps")[0]["display_name"] == result.rows("daily_totals")[0]["app_name"] == "Pebble \ufffd"


@pytest.mark.full
def test_apps_are_read_past_the_first_page(sandbox):
    page = {"apps": [{"name": "n", "appId": "first"}], "nextPageToken": "1e3"}
    sandbox.respond(200, page, when=lambda request: request.kind == "apps")
    sandbox.respond(200, {"apps": [{"name": "n", "appId": "second"}]}, when=lambda r: r.query.get("pageToken") == "1e3")
    assert [row["app_id"] for row in read(config_for(sandbox, 0), "apps").rows()] == ["first", "second"]


@pytest.mark.full
def test_the_builder_resolves_the_manifest_and_tests_each_stream(sandbox):
    """The Builder saves the manifest as it resolved it, so that is the one that must read."""
    config = config_for(sandbox, 0)
    resolved = backend("resolve_manifest", config)["record"]["data"]["manifest"]
    assert "class_name" not in str(MANIFEST)
    rows = {}
    for stream in STREAMS:
        answer = backend("test_read", config, stream, manifest=with_only(stream, manifest=resolved))["record"]["data"]
        assert [log for log in answer["logs"] if log["level"] != "INFO"] == []
        rows[stream] = [row for each in answer["slices"] for page in each["pages"] for row in page["records"]]
    start = sandbox.today()
    assert [row["publisher_id"] for row in rows["accounts"]] == [sandbox.accounts[0].publisher_id]
    assert {row["app_id"] for row in rows["apps"]} == {app.app_id for app in sandbox.apps() if app.listed}
    assert revenue(rows["daily_totals"]) == revenue(rows["mediation_reports"]) == sandbox.totals(start=start)
    assert revenue(rows["network_reports"]) == sandbox.totals("network", start=start)


def test_check_passes_until_the_login_is_revoked(sandbox):
    config = config_for(sandbox, 1)
    config["refresh_token"] += " \n"
    manifest = with_only("daily_totals")
    assert run("check", config, manifest=manifest).of("connectionStatus") == [{"status": "SUCCEEDED"}]
    sandbox.revoke(config["refresh_token"].strip())
    result = run("check", config, manifest=manifest)
    assert [status["status"] for status in result.of("connectionStatus")] == ["FAILED"]
    assert "efresh token" in result.text
    assert config["refresh_token"].strip() not in result.text


def prepared(folder, **config):
    """The config as the manifest's templates see it. This makes no request."""
    return source(config, with_only()).configure(config, str(folder))


def test_a_start_over_seven_years_ago_is_moved_up(tmp_path):
    assert prepared(tmp_path, start_date="2000-01-01")["first_day"] == "2020-06-15"


def test_the_addresses_are_googles_unless_they_are_set(tmp_path):
    filled = prepared(tmp_path, start_date="2027-01-01")
    assert filled["api_url"] == "https://admob.googleapis.com"
    assert filled["token_url"] == "https://oauth2.googleapis.com/token"
    assert filled["refusals"] == []


@pytest.mark.parametrize("key", ["api_url", "token_url"])
def test_credentials_go_only_to_google_or_loopback(tmp_path, key):
    google = {"api_url": "admob.googleapis.com", "token_url": "oauth2.googleapis.com"}[key]
    accepted = [f"https://{google}/v1", "http://localhost:1/a", "http://[::1]:1", "http://127.0.0.9/"]
    refused = ["https://a.invalid", f"http://{google}", f"https://{google}.invalid", f"https://{google}@a.invalid"]
    refused += [
        "http://127.0.0.1.invalid",
        "http://127.0.0.256",
        "http://localhost\\@a.invalid",
        "http://localhost/\n@a",
    ]
    for url in accepted + refused:
        assert len(prepared(tmp_path, **{key: url}, refusals=[])["refusals"]) == (url in refused), url


@pytest.mark.parametrize("key", ["api_url", "token_url"])
def test_a_refused_address_stops_every_command_before_a_request(sandbox, key):
    config = config_for(sandbox, 1)
    config[key] = config[key].replace("//", "//user@")  # Refused, and would reach the sandbox if it weren't.
    answers = [
        run("check", config, manifest=with_only("daily_totals")).text,
        read(config, "apps").text,
        str(backend("test_read", config, "apps", manifest=with_only("apps"))),
    ]
    assert all(f"{key} must be" in answer for answer in answers)
    assert sandbox.requests == []
