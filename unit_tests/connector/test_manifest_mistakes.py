"""A mistake in the manifest is refused before any request, with its stream and its key."""

import dpath
import pytest

from source_admob.config import load_manifest
from source_admob.config import manifest as manifest_file
from source_admob.config.manifest import stream_name
from source_admob.errors import ConfigError
from source_admob.runner.manifest import Manifest
from unit_tests.connector.google import CONFIG

GONE = object()
REPORT, REQUESTER = "definitions/report_stream", "definitions/requester"
FILTER = "definitions/error_handler/response_filters/0"


def under(parent):
    config = {"type": "ParentStreamConfig", "stream": parent, "parent_key": "id", "partition_field": "id"}
    router = {"type": "SubstreamPartitionRouter", "parent_stream_configs": [config]}
    return {"$ref": "#/definitions/list_stream/retriever", "partition_router": router}


def change(manifest, path, value):
    """In a manifest that is cut down to accounts, apps, ad_units and daily_totals."""
    manifest["streams"][3:] = [each for each in manifest["streams"] if stream_name(each) == "daily_totals"]
    if value is GONE:
        dpath.delete(manifest, path)
    else:
        dpath.new(manifest, [int(key) if key.isdigit() else key for key in path.split("/")], value)


@pytest.mark.parametrize(
    ("path", "value", "place", "problem"),
    [
        (f"{REQUESTER}/use_cache", True, "accounts, retriever.partition_router", "can't obey use_cache. Remove"),
        (f"{REQUESTER}/request_body_data", "a", "accounts, retriever", "AdmobRequester can't obey request_body_data"),
        ("streams/1/primary_keys", ["a"], "apps", "can't obey primary_keys. Did you mean primary_key?"),
        ("streams/1/primary_key", ["id"], "apps, primary_key", "its schema must have those columns"),
        ("streams/1/schema_loader/schema", "#/schemas/app", "apps, schema_loader.schema", "there is nothing at"),
        ("streams/1/$ref", "definitions/list_stream", "apps, $ref", "there is nothing at"),
        ("streams/2/retriever", under("#/streams/apps"), "ad_units, retriever.partition_router", 'or "#/streams/0"'),
        ("streams/2/retriever", under("#/streams/2"), "ad_units, retriever.partition_router", "Circular"),
        ("streams/1/$parameters/api_version", GONE, "apps, retriever.pages", "url: it needs api_version"),
        ("streams/1/schema_loader/type", "InlineSchemaLoder", "apps, schema_loader.type", "InlineSchemaLoader?"),
        ("streams/1/$parameters/column_sources", {"a": "b"}, "apps, retriever.column_sources", "Expected `array`"),
        ("streams/2/$parameters/name", "apps", "apps, name", "a name of its own"),
        ("streams/0/retriever/class_name", "source_admob.Gone", "accounts, retriever.class_name", "can't be imported"),
        ("streams/2/retriever", under("#/streams/3"), "ad_units, retriever.partition_router", "daily_totals can't be"),
        ("streams/3/$parameters/metrics", ["CLICK"], "daily_totals, $parameters", "Did you mean CLICKS?"),
        ("streams/3/$parameters/metrics", GONE, "daily_totals, $parameters", "missing required field `metrics`"),
        ("streams/3/$parameters/filter", [], "daily_totals, $parameters", "unknown field `filter`"),
        (f"{REPORT}/retriever/row_cap", "many", "daily_totals, retriever.row_cap", "Expected `int`"),
        (f"{REPORT}/retriever/partition_router", GONE, "daily_totals, retriever.partition_router", "each_account"),
        (f"{REPORT}/incremental_sync/clamping", {}, "daily_totals, incremental_sync", "can't obey clamping"),
        (f"{REPORT}/incremental_sync/step", "{{ confg.a }}", "daily_totals, incremental_sync.step", "mean config?"),
        (f"{REPORT}/incremental_sync/step", "{{ a }", "daily_totals, incremental_sync.step", "unreadable"),
        (
            f"{REPORT}/retriever/requester/authenticator",
            {"$ref": "#/definitions/authenticator", "access_token_name": "ticket"},
            "daily_totals, retriever.requester.authenticator",
            "need one authenticator",
        ),
        (f"{FILTER}/http_codes", [200], "accounts, retriever", "never HTTP 200"),
    ],
)
def test_loading_names_the_stream_and_the_key(path, value, place, problem):
    manifest = load_manifest()
    change(manifest, path, value)
    with pytest.raises(ConfigError) as refusal:
        Manifest(manifest)
    assert str(refusal.value).startswith(f"manifest.yaml, stream {place}")
    assert problem in str(refusal.value)


@pytest.mark.parametrize(
    ("path", "value", "place", "problem"),
    [
        (f"{REPORT}/incremental_sync/cursor_field", GONE, "incremental_sync", "'cursor_field' is a required"),
        (f"{REPORT}/incremental_sync/step", "weekly", "incremental_sync.step", "weekly"),
        (f"{REPORT}/retriever/row_cap", GONE, "", "row_cap"),
        (f"{FILTER}/action", "WAIT", "retriever.partition_router", "0.action: 'WAIT' is not one of"),
    ],
)
def test_what_the_cdk_refuses_names_them_too(connector, google, path, value, place, problem):
    connector.edit_manifest = lambda manifest: change(manifest, path, value)
    result = connector.read(CONFIG, "daily_totals")
    assert (result.code, result.errors[0]["failure_type"], google.mock.call_count) == (1, "config_error", 0)
    assert result.error.startswith(f"manifest.yaml, stream daily_totals, {place}".removesuffix(", "))
    assert problem in result.error


def test_broken_yaml_is_refused_with_its_line(tmp_path, monkeypatch):
    (tmp_path / "manifest.yaml").write_text("streams:\n  - name: a\n   type: b\n")
    monkeypatch.setattr(manifest_file, "__file__", str(tmp_path / "config" / "manifest.py"))
    with pytest.raises(ConfigError, match=r"isn't valid YAML.*line 3"):
        manifest_file._parsed_once.__wrapped__()
