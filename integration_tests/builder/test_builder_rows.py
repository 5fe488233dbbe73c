"""The Builder edition reads what the main connector reads, in the Builder and in a sync."""

import json
from datetime import timedelta
from itertools import cycle, pairwise

import jsonschema
import pytest
import yaml

from admob_sandbox import Sandbox
from integration_tests.builder.edition import (
    MANIFEST,
    REPORTS,
    STREAMS,
    account,
    backend,
    config_for,
    discover,
    read,
    run,
    source,
)
from integration_tests.connector.harness import Connector, reports, revenue

NAMES = ["1e3", "None", 'O\'Neil "[1]" \\ {{ config }}\n', "猫 🐈 <&>", " 2048 "]
ONLY_IN_MAIN = {
    "day_row_number",
    "day_row_count",
    "dimension_key",
    "is_remainder",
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
    with Sandbox([account(rows_per_day=40, app_names=NAMES, currency_code="JPY")]) as sandbox:
        sandbox.edit_rows(with_odd_cells)
        config, connector = config_for(sandbox, 0), Connector(tmp_path)
        ours, main = read(config, *STREAMS), connector.process(connector.arguments("read", config, STREAMS))
    assert (ours.code, main.code) == (0, 0)
    assert len({row.pop("synced_at") for row in ours.rows()}) == 1
    assert {row["app_name"] for row in ours.rows("daily_totals")} > set(NAMES)
    catalog = discover(config)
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


def test_only_full_refresh_is_offered(sandbox):
    catalog = discover(config_for(sandbox, 1))
    assert list(catalog) == STREAMS
    assert all(stream["supported_sync_modes"] == ["full_refresh"] for stream in catalog.values())
    assert not any(stream.get("is_resumable") for stream in catalog.values())


@pytest.mark.parametrize(("days", "days_per_request"), [(0, 7), (4, 1), (13, 7), (14, 7), (15, 7)])
def test_each_day_up_to_the_accounts_today_is_asked_for_once(sandbox, days, days_per_request):
    result = read(config_for(sandbox, days, days_per_request=days_per_request), "daily_totals")
    start, windows = sandbox.today() - timedelta(days), sorted((each.start, each.end) for each in reports(sandbox))
    assert (result.code, windows[0][0], windows[-1][1]) == (0, start, sandbox.today())
    assert all(end + timedelta(1) == following for (_, end), (following, _) in pairwise(windows))
    assert revenue(result.rows(), by=("date", "app_id")) == sandbox.totals(by=("DATE", "APP"), start=start)


def test_half_an_emoji_becomes_a_replacement_character(sandbox):
    day = sandbox.today()
    days = {end: {"year": day.year, "month": day.month, "day": day.day} for end in ("startDate", "endDate")}
    texts = {"DATE": {"value": f"{day:%Y%m%d}"}, "APP": {"value": "a", "displayLabel": "Pebble \ud83d"}}
    report = [{"header": {"dateRange": days}}, {"row": {"dimensionValues": texts}}, {"footer": {}}]
    apps = {"apps": [{"name": "n", "appId": "a", "manualAppInfo": {"displayName": "Pebble \ud83d"}}]}
    sandbox.respond(200, json.dumps(report), when=lambda request: request.kind == "mediation")
    sandbox.respond(200, json.dumps(apps), when=lambda request: request.kind == "apps")
    result = read(config_for(sandbox, 0), "apps", "daily_totals")
    assert result.rows("apps")[0]["display_name"] == result.rows("daily_totals")[0]["app_name"] == "Pebble \ufffd"


def test_apps_are_read_past_the_first_page(sandbox):
    page = {"apps": [{"name": "n", "appId": "first"}], "nextPageToken": "1e3"}
    sandbox.respond(200, page, when=lambda request: request.kind == "apps")
    sandbox.respond(200, {"apps": [{"name": "n", "appId": "second"}]}, when=lambda r: r.query.get("pageToken") == "1e3")
    assert [row["app_id"] for row in read(config_for(sandbox, 0), "apps").rows()] == ["first", "second"]


def test_the_builder_resolves_the_manifest_and_tests_each_stream(sandbox):
    """The Builder saves the manifest as it resolved it, so that is the one that must read."""
    config = config_for(sandbox, 1)
    resolved = backend("resolve_manifest", config)["record"]["data"]["manifest"]
    assert "class_name" not in MANIFEST
    rows = {}
    for stream in STREAMS:
        answer = backend("test_read", config, stream, manifest=yaml.safe_dump(resolved))["record"]["data"]
        assert [log for log in answer["logs"] if log["level"] != "INFO"] == []
        rows[stream] = [row for each in answer["slices"] for page in each["pages"] for row in page["records"]]
    start = sandbox.today() - timedelta(1)
    assert [row["publisher_id"] for row in rows["accounts"]] == [sandbox.accounts[0].publisher_id]
    assert {row["app_id"] for row in rows["apps"]} == {app.app_id for app in sandbox.apps() if app.listed}
    assert revenue(rows["daily_totals"]) == revenue(rows["mediation_reports"]) == sandbox.totals(start=start)
    assert revenue(rows["network_reports"]) == sandbox.totals("network", start=start)


def test_check_passes_until_the_login_is_revoked(sandbox):
    config = config_for(sandbox, 1)
    config["refresh_token"] += " \n"
    assert run("check", config).of("connectionStatus") == [{"status": "SUCCEEDED"}]
    sandbox.revoke(config["refresh_token"].strip())
    result = run("check", config)
    assert [status["status"] for status in result.of("connectionStatus")] == ["FAILED"]
    assert "efresh token" in result.text
    assert config["refresh_token"].strip() not in result.text


def test_the_addresses_are_googles_unless_they_are_set(sandbox, tmp_path):
    config = {key: value for key, value in config_for(sandbox, 1).items() if not key.endswith("_url")}
    filled = source(config).configure(config, str(tmp_path))
    assert filled["api_url"] == "https://admob.googleapis.com"
    assert filled["token_url"] == "https://oauth2.googleapis.com/token"
    assert filled["refusals"] == []


@pytest.mark.parametrize("key", ["api_url", "token_url"])
def test_credentials_go_only_to_google_or_loopback(sandbox, tmp_path, key):
    """Nothing here makes a request: the config is only prepared."""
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
        config = config_for(sandbox, 1, **{key: url}, refusals=[])
        assert len(source(config).configure(config, str(tmp_path))["refusals"]) == (url in refused), url


@pytest.mark.parametrize("key", ["api_url", "token_url"])
def test_a_refused_address_stops_every_command_before_a_request(sandbox, key):
    config = config_for(sandbox, 1)
    config[key] = config[key].replace("//", "//user@")  # Refused, and would reach the sandbox if it weren't.
    answers = [run("check", config).text, read(config, "apps").text, str(backend("test_read", config, "apps"))]
    assert all(f"{key} must be" in answer for answer in answers)
    assert sandbox.requests == []
