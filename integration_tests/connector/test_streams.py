"""Every stream, with default settings."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from jsonschema import Draft7Validator, FormatChecker

from admob_sandbox import Account, Sandbox
from integration_tests.connector.harness import (
    LISTS,
    REPORTS,
    TODAY,
    Connector,
    ago,
    assert_each_row_once,
    details,
    reports,
    revenue,
)
from integration_tests.sandbox.discovery import check_request, report_enums
from source_admob.reports.fields import DIMENSIONS, METRICS, PERIODS

STREAMS = [*LISTS, *REPORTS, "report_days"]
NAMES = ['🎮 Quête "d\'or" \\ \u2028', "{{ config }} {% raw %}", "2048", "None", "['a']", "<b>&amp;</b>"]


def first_day(result):
    """90 days before the account's day when the sync began."""
    began = datetime.fromisoformat(result.summary["synced_at"])
    return began.astimezone(ZoneInfo(Account().time_zone)).date() - timedelta(days=90)


@pytest.fixture(scope="module")
def first_sync(tmp_path_factory):
    """The real process, with only credentials and the sandbox's two URLs."""
    connector = Connector(tmp_path_factory.mktemp("first_sync"))
    now = datetime.now(UTC)
    with Sandbox([Account(rows_per_day=40, app_names=NAMES)], clock=lambda: now) as sandbox:
        result = connector.process(connector.arguments("read", sandbox.config(), STREAMS))
    assert result.code == 0, result.errors
    (catalog,) = connector.discover(sandbox.config()).of("catalog")
    return sandbox, result, {stream["name"]: stream for stream in catalog["streams"]}


@pytest.mark.parametrize(
    ("stream", "report", "metric"),
    [
        ("network_reports", "network", "ESTIMATED_EARNINGS"),
        ("network_ad_type_reports", "network", "ESTIMATED_EARNINGS"),
        ("mediation_reports", "mediation", "ESTIMATED_EARNINGS"),
        ("daily_totals", "mediation", "ESTIMATED_EARNINGS"),
        ("campaign_reports", "campaign", "ESTIMATED_COST"),
    ],
)
def test_each_day_equals_the_sandbox_to_the_micro(first_sync, stream, report, metric):
    sandbox, result, _ = first_sync
    rows, start = result.rows(stream), first_day(result)
    expected = sandbox.totals(report, metric=metric, start=start)
    assert len(expected) >= 90
    assert revenue(rows, column=f"{metric.lower()}_micros") == expected
    assert revenue(rows, column="impressions") == sandbox.totals(report, metric="IMPRESSIONS", start=start)
    assert_each_row_once(rows)


def test_unknown_countries_keep_their_revenue(first_sync):
    sandbox, result, _ = first_sync
    expected = sandbox.totals(by=["COUNTRY"], start=first_day(result))
    assert expected[None,] > 0
    assert revenue(result.rows("mediation_reports"), by=["country"]) == expected


@pytest.mark.parametrize("name", STREAMS)
def test_records_match_their_described_schema_and_key(first_sync, name):
    _, result, streams = first_sync
    schema, rows = streams[name]["json_schema"], result.rows(name)
    validator = Draft7Validator(schema, format_checker=FormatChecker())
    assert rows
    assert {tuple(row) for row in rows} == {tuple(schema["properties"])}
    one_of_each_shape = {tuple(map(type, row.values())): row for row in rows}
    for row in one_of_each_shape.values():
        validator.validate(row)
    assert all(column["description"] for column in schema["properties"].values())
    keys = [tuple(row[column] for (column,) in streams[name]["source_defined_primary_key"]) for row in rows]
    assert all(all(key) for key in keys)
    assert len(set(keys)) == len(keys)


def test_the_catalog_has_thirteen_streams_and_suggests_eight(first_sync):
    streams = first_sync[2]
    assert list(streams) == STREAMS
    suggested = [name for name, stream in streams.items() if stream["json_schema"]["x-suggested"]]
    assert suggested == [*LISTS[:4], "network_reports", "mediation_reports", "daily_totals", "report_days"]
    assert streams["report_days"]["default_cursor_field"] == ["checked_at"]
    assert [name for name, stream in streams.items() if stream.get("default_cursor_field") == ["date"]] == REPORTS
    assert not any(stream["is_resumable"] for stream in streams.values())


def test_app_names_arrive_unchanged(first_sync):
    _, result, _ = first_sync
    assert [app["display_name"] for app in result.rows("apps")] == NAMES
    assert {row["app_name"] for row in result.rows("mediation_reports")} >= set(NAMES)


def test_every_request_is_in_googles_discovery_documents(first_sync):
    sandbox = first_sync[0]
    assert len({request.kind for request in sandbox.requests}) == 11
    for request in sandbox.requests:
        check_request(request)


def test_one_token_and_one_account_list_serve_every_stream(first_sync):
    kinds = [request.kind for request in first_sync[0].requests]
    assert (kinds.count("token"), kinds.count("accounts")) == (1, 1)


def test_the_summary_and_the_log_give_true_counts(first_sync):
    sandbox, result, _ = first_sync
    summary = result.summary
    assert (summary["status"], summary["requests"], summary["error_rate"]) == ("succeeded", len(sandbox.requests), 0)
    assert {row.get("synced_at") or row["checked_at"] for row in result.rows()} == {summary["synced_at"]}
    for stream in LISTS + REPORTS:
        (account,) = summary["streams"][stream]["accounts"].values()
        assert (account["rows"], account["days"]) == (len(result.rows(stream)), 91 if stream in REPORTS else 0)
        assert f"Read {account['rows']} records from {stream} stream" in result.text


@pytest.mark.parametrize("report", ["network", "mediation", "campaign"])
def test_the_field_list_is_googles(report):
    dimensions = {name for name, field in DIMENSIONS.items() if report in field.reports}
    assert dimensions == report_enums(report, "dimensions") - set(PERIODS)
    assert {name for name, field in METRICS.items() if report in field.reports} == report_enums(report, "metrics")


@pytest.mark.parametrize("stream", REPORTS)
def test_a_small_account_needs_at_most_ten_requests(connector, sandbox, stream):
    assert connector.read(sandbox.config(), stream).code == 0
    asked = [
        request.start + timedelta(n)
        for request in details(sandbox)
        for n in range((request.end - request.start).days + 1)
    ]
    assert sorted(asked) == [ago(days) for days in range(90, -1, -1)]
    assert len(reports(sandbox)) <= 10


def test_small_pages_give_the_same_lists(connector, sandbox):
    connector.workers = 1
    whole = connector.read(sandbox.config(), *LISTS[:6])
    paged = connector.read(sandbox.config(max_records_per_page=2), *LISTS[:6])
    assert paged.rows() == whole.rows()
    assert sum("pageToken" in request.query for request in sandbox.requests) > 5


def test_custom_reports_sync_with_their_filters(connector, sandbox):
    custom = [
        {"name": "by_unit", "report_type": "network", "dimensions": ["ad_unit"], "metrics": ["estimated_earnings"]},
        {
            "name": "true",
            "report_type": "Mediation",
            "dimensions": ["app_version_name"],
            "metrics": ["ESTIMATED_EARNINGS", "AD_LOAD_LATENCY"],
            "filters": [{"dimension": "country", "values": ["us"]}, {"dimension": "PLATFORM", "values": ["ANDROID"]}],
        },
    ]
    result = connector.read(sandbox.config(custom_reports=custom), "by_unit", "true")
    assert revenue(result.rows("by_unit"), by=["app_id"]) == sandbox.totals("network", ["APP"], start=ago(90))
    expected = sandbox.totals(by=["COUNTRY", "PLATFORM"], start=ago(90))["US", "Android"]
    assert revenue(result.rows("true"), by=[]) == {(): expected}
    assert_each_row_once(result.rows("true"))
    for request in sandbox.requests:
        check_request(request)


def test_a_currency_converts_earnings_and_never_relabels_campaigns(connector, sandbox):
    sandbox.data_delayed = True
    result = connector.read(sandbox.config(currency_code="eur"), "daily_totals", "campaign_reports")
    expected = sandbox.totals(by=["DATE", "APP"], start=ago(90), currency_code="EUR")
    assert revenue(result.rows("daily_totals"), by=["date", "app_id"]) == expected
    assert {row["currency_code"] for row in result.rows("daily_totals")} == {"EUR"}
    assert {row["currency_code"] for row in result.rows("campaign_reports")} == {"USD"}
    (warning,) = result.warnings  # None for the conversion, which was asked for.
    assert re.search(f"pub-1000000000000001, \\S+ to {TODAY}: AdMob warns DATA_DELAYED", warning)
