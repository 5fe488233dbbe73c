"""The files that Airbyte and its users read beside the connector agree with the connector."""

import io
import json
import tomllib
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
import yaml
from airbyte_cdk.models.connector_metadata import ConnectorLanguage, MetadataFile

from integration_tests.packaging.samples import (
    SAMPLES,
    assert_synced,
    messages,
    sample,
    small_sandbox,
    write_samples,
)
from integration_tests.services import ROOT
from source_admob.run import main

METADATA = yaml.safe_load((ROOT / "metadata.yaml").read_text())["data"]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def connector(*arguments):
    output = io.BytesIO()
    assert main(list(map(str, arguments)), output) == 0
    return output.getvalue().decode()


@pytest.fixture(scope="module")
def suggested_streams():
    """The built-in ones, by name."""
    [catalog] = messages(connector("discover", "--config", SAMPLES / "invalid_config.json"), "catalog")
    return {stream["name"]: stream for stream in catalog["streams"] if stream["json_schema"]["x-suggested"]}


def test_metadata_describes_this_release():
    metadata = MetadataFile.from_file(ROOT / "metadata.yaml").data
    assert metadata.language is ConnectorLanguage.PYTHON
    assert metadata.dockerImageTag == PROJECT["version"]
    assert METADATA["license"] == PROJECT["license"]
    assert METADATA["remoteRegistries"]["pypi"]["packageName"] == PROJECT["name"]


def test_the_user_agent_names_this_release():
    headers = yaml.safe_load((ROOT / "manifest.yaml").read_text())["definitions"]["headers"]
    assert headers["User-Agent"] == f"source-admob/{PROJECT['version']} (gzip)"


def test_metadata_allows_the_hosts_that_the_connector_calls():
    settings = yaml.safe_load((ROOT / "manifest.yaml").read_text())["spec"]["connection_specification"]["properties"]
    hosts = {urlsplit(settings[key]["default"]).hostname for key in ("api_url", "token_url")}
    assert set(METADATA["allowedHosts"]["hosts"]) == hosts


def test_metadata_suggests_the_streams_that_discover_does(suggested_streams):
    assert METADATA["suggestedStreams"]["streams"] == list(suggested_streams)


def test_the_workflow_builds_for_arm64_and_tries_the_newest_cdk_weekly():
    workflow = yaml.safe_load((ROOT / ".github/workflows/ci.yml").read_text())
    jobs = workflow["jobs"]["check"]["strategy"]["matrix"]["include"]
    assert {job["runner"] for job in jobs if job["command"] == "make image-test"} == {
        "ubuntu-24.04",
        "ubuntu-24.04-arm",
    }
    assert workflow[True]["schedule"]  # YAML reads the key `on` as true.
    assert workflow["jobs"]["newest-cdk"]["steps"][-1]["run"] == "make newest-cdk-test"


def test_the_release_workflow_publishes_both_images_and_only_after_ci_passes():
    jobs = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text())["jobs"]
    built = {ROOT / image["dockerfile"] for image in jobs["images"]["strategy"]["matrix"]["include"]}
    assert built == {ROOT / "Dockerfile", ROOT / "deploy/Dockerfile"}
    assert jobs["check"]["uses"] == "./.github/workflows/ci.yml"
    assert (jobs["images"]["needs"], jobs["release"]["needs"]) == (["check", "wheel"], "images")


def test_the_icon_is_a_square_svg():
    icon = ElementTree.parse(ROOT / METADATA["icon"]).getroot()
    assert icon.tag == "{http://www.w3.org/2000/svg}svg"
    assert int(icon.get("width")) == int(icon.get("height"))


def test_the_sample_catalog_has_the_suggested_streams_with_their_keys_and_cursors(suggested_streams):
    entries = {entry["stream"]["name"]: entry for entry in sample("configured_catalog")["streams"]}
    assert list(entries) == list(suggested_streams)
    for name, stream in suggested_streams.items():
        assert entries[name]["stream"]["supported_sync_modes"] == stream["supported_sync_modes"]
        assert entries[name]["sync_mode"] == stream["supported_sync_modes"][-1]
        assert entries[name]["primary_key"] == stream["source_defined_primary_key"]
        assert entries[name].get("cursor_field") == stream.get("default_cursor_field")


def test_a_read_with_the_samples_goes_on_from_the_sample_state(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [saved] = [entry["stream"] for entry in sample("sample_state")]
    [(publisher_id, account)] = saved["stream_state"]["accounts"].items()
    with small_sandbox(history_days=20) as sandbox:
        write_samples(tmp_path, sandbox)
        config = json.loads((tmp_path / "config.json").read_text()) | {"start_date": account["start_date"]}
        (tmp_path / "config.json").write_text(json.dumps(config))
        files = ("--config", "config.json", "--catalog", "catalog.json", "--state", SAMPLES / "sample_state.json")
        output = connector("read", *files)

    assert_synced(output, sandbox)
    written = [state["stream"] for state in messages(output, "state")]
    *_, last = (state["stream_state"] for state in written if state["stream_descriptor"] == saved["stream_descriptor"])
    assert last["accounts"][publisher_id].keys() == account.keys()
    assert last["records"] > saved["stream_state"]["records"]
