"""The stand-in speaks the Airbyte protocol, with the real source's names, types and keys."""

from collections import Counter
from datetime import date

import jsonschema
import pytest
from airbyte_cdk.models import AirbyteMessageSerializer

from admob_pipeline.google_ads import STREAMS
from admob_sandbox import Account, Sandbox
from admob_sandbox.google_ads import stand_in_config, totals
from integration_tests.google_ads import real_source
from integration_tests.google_ads.support import read, records, stand_in, states


@pytest.fixture(scope="module")
def config():
    return stand_in_config(Sandbox([Account(apps=3)]), start_date="2025-03-01", end_date="2025-03-20")


@pytest.fixture(scope="module")
def discovered(config, tmp_path_factory):
    _, [message] = stand_in("discover", tmp_path_factory.mktemp("discover"), config=config)
    return {stream["name"]: stream for stream in message["catalog"]["streams"]}


@pytest.fixture(scope="module")
def messages(config, tmp_path_factory):
    code, messages = read(tmp_path_factory.mktemp("read"), config | {"restated": True}, STREAMS)
    assert code == 0
    return messages


@pytest.mark.parametrize("name", STREAMS)
@pytest.mark.external
def test_a_stream_has_the_real_source_s_key_cursor_and_field_types(discovered, name):
    ours, real = discovered[name], real_source.catalog()[name]
    for setting in ["source_defined_primary_key", "default_cursor_field", "supported_sync_modes"]:
        assert ours[setting] == real[setting]
    for field, declared in ours["json_schema"]["properties"].items():
        real_field = real_source.fields(name)[field]
        assert real_source.json_type(declared) == real_source.json_type(real_field), field
        assert declared.get("format") == real_field.get("format"), field


@pytest.mark.parametrize("name", STREAMS)
@pytest.mark.external
def test_records_fit_the_real_schema_and_use_every_declared_field(discovered, messages, name):
    sent = records(messages, name)
    validator = jsonschema.Draft7Validator(real_source.catalog()[name]["json_schema"])
    assert [error.message for record in sent for error in validator.iter_errors(record)] == []
    assert set().union(*sent) == set(discovered[name]["json_schema"]["properties"])
    keys = {tuple(record[field] for [field] in discovered[name]["source_defined_primary_key"]) for record in sent}
    assert len(keys) == len(sent)


@pytest.mark.external
def test_headlines_are_serialised_as_the_real_source_does_it(messages):
    field = "ad_group_ad.ad.responsive_search_ad.headlines"
    from_google = {field: [{"text": "A new puzzle every day"}, {"text": "Your café-break game"}]}
    expected = real_source.normalized("ad_group_ad", from_google)[field]
    assert expected in [record.get(field) for record in records(messages, "ad_group_ad")]


def test_every_message_is_valid_protocol(config, messages, tmp_path):
    _, [spec] = stand_in("spec", tmp_path)
    _, [check] = stand_in("check", tmp_path, config=config)
    jsonschema.validate(config, spec["spec"]["connectionSpecification"])
    assert check["connectionStatus"] == {"status": "SUCCEEDED"}
    kinds = {AirbyteMessageSerializer.load(message).type.value for message in [spec, check, *messages]}
    assert kinds == {"SPEC", "CONNECTION_STATUS", "RECORD", "STATE", "TRACE"}


def test_the_data_has_what_breaks_careless_joins(messages):
    rows_a_day = Counter((row["campaign.id"], row["segments.date"]) for row in records(messages, "campaign"))
    assert min(rows_a_day.values()) >= 4
    keywords = {
        (row["ad_group.id"], row["ad_group_criterion.criterion_id"]) for row in records(messages, "keyword_view")
    }
    assert len({criterion for _, criterion in keywords}) < len(keywords)
    [removed] = [row for row in records(messages, "ad_group_criterion") if "deleted_at" in row]
    assert set(removed) == {"ad_group_criterion.resource_name", "deleted_at"}


def test_restating_changes_the_conversions_of_the_last_week_alone(config):
    before, after = (totals(config | {"restated": on}, lambda fact: fact.day, "conversions") for on in (False, True))
    assert [day for day in before if before[day] != after[day]] == [date(2025, 3, day) for day in range(14, 21)]


@pytest.mark.parametrize(("sync_mode", "first_day"), [("incremental", "2025-03-06"), ("full_refresh", "2025-03-01")])
def test_state_limits_a_read_to_the_conversion_window(config, messages, tmp_path, sync_mode, first_day):
    _, again = read(tmp_path, config | {"restated": True}, ["campaign"], states(messages), sync_mode)
    expected = [row for row in records(messages, "campaign") if row["segments.date"] >= first_day]
    assert records(again, "campaign") == expected


def test_a_failing_stream_saves_no_state_and_the_others_go_on(config, tmp_path):
    code, messages = read(tmp_path, config | {"fail_stream": "campaign"}, ["campaign", "customer"])
    assert code == 1
    assert [state["stream"]["stream_descriptor"]["name"] for state in states(messages)] == ["customer"]


def test_a_config_for_the_real_source_is_refused_by_name(tmp_path):
    code, [message] = read(tmp_path, {"credentials": {}}, ["campaign"])
    assert code == 1
    assert "lacks customers" in message["trace"]["error"]["message"]
