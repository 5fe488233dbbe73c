"""Streams with the CDK's own SubstreamPartitionRouter, under our lists, for accounts that each have their own login."""

import pytest

from admob_sandbox import Account

ACCOUNTS = ["pub-1", "pub-2"]
ACCOUNT_OF_THE_APP = "{{ stream_partition.parent_slice.publisher_id }}"
UNDER_APPS = {
    "type": "SubstreamPartitionRouter",
    "parent_stream_configs": [
        {"type": "ParentStreamConfig", "stream": "#/streams/1", "parent_key": "app_id", "partition_field": "app_id"}
    ],
}
COLUMNS = {"type": "object", "properties": {"adUnitId": {"type": "string"}}}
ORDINARY = {
    "type": "DeclarativeStream",
    "name": "units_of_apps",
    "retriever": {
        "type": "SimpleRetriever",
        "partition_router": UNDER_APPS,
        "requester": {
            "$ref": "#/definitions/requester",
            "url": f"{{{{ config.api_url }}}}/v1/accounts/{ACCOUNT_OF_THE_APP}/adUnits",
        },
        "paginator": "#/definitions/pages/retriever/paginator",
        "record_selector": {
            "type": "RecordSelector",
            "extractor": {"type": "DpathExtractor", "field_path": ["adUnits"]},
            "record_filter": {"type": "RecordFilter", "condition": "{{ record.appId == stream_partition.app_id }}"},
        },
    },
    "schema_loader": {"type": "InlineSchemaLoader", "schema": COLUMNS},
}


@pytest.fixture
def sandbox(serve, connector):
    connector.edit_manifest = lambda manifest: manifest["streams"].append(ORDINARY)
    return serve(*(Account(publisher_id, apps=3, rows_per_day=5) for publisher_id in ACCOUNTS))


def rows_by_account(result, stream):
    return {key: tally["rows"] for key, tally in result.summary["streams"][stream]["accounts"].items()}


def test_a_child_of_apps_reads_every_account_and_sends_its_parent_once(connector, sandbox):
    result = connector.read(sandbox.config(max_records_per_page=3), "units_of_apps", "apps", "ad_units")
    assert result.code == 0
    expected = sorted(row["ad_unit_id"] for row in result.rows("ad_units"))
    assert sorted(row["adUnitId"] for row in result.rows("units_of_apps")) == expected
    assert sorted(row["publisher_id"] for row in result.rows("apps")) == sorted(ACCOUNTS * 2)
    assert rows_by_account(result, "apps") == dict.fromkeys(ACCOUNTS, 2)
    assert rows_by_account(result, "units_of_apps") == dict.fromkeys(ACCOUNTS, len(expected) / 2)
    assert result.summary["rows"] == len(result.rows())


@pytest.mark.parametrize("kind", ["apps", "ad_units"])
@pytest.mark.full
def test_a_failure_in_the_parent_or_the_child_is_the_childs_and_stops_no_other_account(connector, sandbox, kind):
    sandbox.respond(403, {}, times=None, when=lambda request: request.kind == kind and "pub-1" in request.path)
    result = connector.read(sandbox.config(), "units_of_apps")
    assert (result.code, result.statuses) == (1, {"units_of_apps": "INCOMPLETE"})
    (error,) = result.errors
    assert error["message"].startswith("units_of_apps of pub-1: This user's AdMob role is too narrow")
    assert {row["name"].split("/")[1] for row in result.rows()} == {"pub-2"}
    assert list(result.summary["streams"]) == ["units_of_apps"]


@pytest.mark.full
def test_each_account_serves_an_ordinary_stream_past_an_account_that_no_login_reads(connector, sandbox):
    url = "{{ config.api_url }}/v1/accounts/{{ stream_partition.publisher_id }}"
    retriever = {
        "type": "SimpleRetriever",
        "partition_router": "#/definitions/each_account",
        "requester": {"$ref": "#/definitions/requester", "url": url},
        "record_selector": {"type": "RecordSelector", "extractor": {"type": "DpathExtractor", "field_path": []}},
    }
    stream = ORDINARY | {"name": "raw_accounts", "retriever": retriever}
    connector.edit_manifest = lambda manifest: manifest["streams"].append(stream)
    sandbox.revoke(sandbox.refresh_tokens["pub-1"])
    result = connector.read(sandbox.config(publisher_ids=ACCOUNTS), "raw_accounts")
    assert result.error.startswith("raw_accounts of pub-1: No login can read it.")
    assert (result.code, [row["publisherId"] for row in result.rows()]) == (1, ["pub-2"])


@pytest.mark.full
def test_a_child_with_a_cursor_saves_none_for_the_account_that_failed(connector, sandbox):
    cursor = {"cursor_field": "day", "datetime_format": "%Y-%m-%d", "start_datetime": "2026-01-01"}
    child = ORDINARY | {
        "incremental_sync": {"type": "DatetimeBasedCursor", **cursor},
        "transformations": [{"type": "AddFields", "fields": [{"path": ["day"], "value": "2026-02-02"}]}],
    }
    connector.edit_manifest = lambda manifest: manifest["streams"].append(child)
    sandbox.respond(403, {}, times=None, when=lambda request: request.path.endswith("pub-2/adUnits"))
    result = connector.read(sandbox.config(), "units_of_apps")
    saved = result.stream_state("units_of_apps")["states"]
    days = {(each["partition"]["parent_slice"]["publisher_id"], each["cursor"]["day"]) for each in saved}
    assert (result.code, ("pub-2", "2026-02-02") in days, ("pub-1", "2026-02-02") in days) == (1, False, True)


@pytest.mark.full
def test_an_empty_reply_and_an_ignored_refusal_give_no_rows(connector, sandbox):
    def edit(manifest):
        ignore = {"type": "HttpResponseFilter", "http_codes": [404], "action": "IGNORE", "error_message": "Gone."}
        manifest["definitions"]["error_handler"]["response_filters"].insert(0, ignore)
        manifest["streams"].append(ORDINARY)

    connector.edit_manifest = edit
    sandbox.respond(200, {}, times=None, when=lambda request: request.path.endswith("pub-1/adUnits"))
    sandbox.respond(404, {}, times=None, when=lambda request: request.path.endswith("pub-2/adUnits"))
    result = connector.read(sandbox.config(), "units_of_apps")
    assert (result.code, rows_by_account(result, "units_of_apps")) == (0, dict.fromkeys(ACCOUNTS, 0))
    assert [warning.partition(":")[0] for warning in result.warnings] == ["units_of_apps of pub-2"]


@pytest.mark.full
def test_a_list_can_be_a_child_too(connector, sandbox):
    child = {
        "$ref": "#/definitions/list_stream",
        "primary_key": ["app_id", "ad_source_id"],
        "retriever": {"$ref": "#/definitions/list_stream/retriever", "partition_router": UNDER_APPS},
        "schema_loader": {
            "type": "InlineSchemaLoader",
            "schema": {"type": "object", "properties": {"app_id": {}, "ad_source_id": {}}},
        },
        "$parameters": {"name": "sources_of_apps", "api_version": "v1beta", "collection": "adSources"},
    }
    connector.edit_manifest = lambda manifest: manifest["streams"].append(child)
    result = connector.read(sandbox.config(), "sources_of_apps", "apps", "ad_sources")
    assert sorted(tuple(row.values()) for row in result.rows("sources_of_apps")) == sorted(
        (app["app_id"], source["ad_source_id"])
        for app in result.rows("apps")
        for source in result.rows("ad_sources")
        if app["publisher_id"] == source["publisher_id"]
    )
    assert (result.code, sorted(rows_by_account(result, "sources_of_apps"))) == (0, ACCOUNTS)


@pytest.mark.full
@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            {
                "partition_router": [],
                "requester": {"$ref": "#/definitions/requester", "url": "{{ config.api_url }}/v1"},
            },
            "units_of_apps: manifest.yaml: AdmobRequester needs to know the account.",
        ),
        (
            {"requester": ORDINARY["retriever"]["requester"] | {"url": "{{ config.api_url }}/v1/accounts/pub-1/units"}},
            "check its url and $parameters in manifest.yaml",
        ),
        (
            {"requester": ORDINARY["retriever"]["requester"] | {"url": "{{ config.server.url }}"}},
            "manifest.yaml: the template `{{ config.server.url }}` failed: 'dict object' has no attribute 'server'.",
        ),
    ],
)
def test_a_mistake_that_shows_only_in_a_sync_is_named(connector, sandbox, edit, message):
    child = ORDINARY | {"retriever": ORDINARY["retriever"] | edit}
    connector.edit_manifest = lambda manifest: manifest["streams"].append(child)
    (error,) = connector.read(sandbox.config(), "units_of_apps").errors
    assert error["message"].startswith("units_of_apps")
    assert message in error["message"]
