"""A config as people really write it gives the clean result, or a message that names the cause."""

import json

import pytest

from source_admob.config import clean as cleaned
from source_admob.config import mask, read_config
from source_admob.errors import ConfigError
from unit_tests.connector.google import CONFIG, PUBLISHER

REPORT = {"name": "mine", "report_type": "network", "dimensions": ["APP"], "metrics": ["CLICKS"]}


def test_defaults():
    assert cleaned(CONFIG) == CONFIG | {
        "tables": [],
        "more_refresh_tokens": "",
        "additional_credentials": [],
        "publisher_ids": [],
        "start_date": "",
        "end_date": "",
        "initial_sync_days": 90,
        "lookback_days": 35,
        "currency_code": "",
        "custom_reports": [],
        "enable_incremental_sync": True,
        "max_total_difference_percent": 50,
        "max_records_per_page": 1000,
        "request_timeout_seconds": 30,
        "retry_attempts": 3,
        "enable_debug_logging": False,
        "sync_frequency_hours": 4,
        "api_url": "https://admob.googleapis.com",
        "token_url": "https://oauth2.googleapis.com/token",
    }


@pytest.mark.parametrize(
    ("key", "written", "clean"),
    [
        ("refresh_token", " 1//token\r\n", "1//token"),
        ("refresh_token", '"1//token"', "1//token"),
        ("client_secret", "'the-secret'\r", "the-secret"),
        ("client_id", '"an-id",', "an-id"),
        ("client_id", "\u201can-id\u201d", "an-id"),
        ("start_date", '"2026-03-04"', "2026-03-04"),
        ("end_date", '""', ""),
        ("lookback_days", '"7"', 7),
        ("publisher_ids", '"pub-1", "pub-2"', ["pub-1", "pub-2"]),
        ("publisher_ids", """'["pub-1"]'""", ["pub-1"]),
        ("lookback_days", " 7 ", 7),
        ("lookback_days", "0", 0),
        ("lookback_days", 7.0, 7),
        ("lookback_days", "", 35),
        ("lookback_days", None, 35),
        ("request_timeout_seconds", "2.5", 2.5),
        ("enable_incremental_sync", "False", False),
        ("enable_debug_logging", "true", True),
        ("start_date", "2026-03-04T23:30:00-08:00", "2026-03-04"),
        ("start_date", "2026-03-04 00:00:00Z", "2026-03-04"),
        ("start_date", "2026/3/4", "2026-03-04"),
        ("start_date", 20260304, "2026-03-04"),
        ("start_date", "28.11.2025", "2025-11-28"),
        ("start_date", "11/28/2025", "2025-11-28"),
        ("start_date", "04/04/2026", "2026-04-04"),
        ("start_date", "Nov 3, 2025", "2025-11-03"),
        ("start_date", "3 November 2025 10:00", "2025-11-03"),
        ("end_date", " ", ""),
        ("more_refresh_tokens", ["1//a", " 1//b"], "1//a 1//b"),
        ("currency_code", "eur ", "EUR"),
        ("publisher_ids", [f"ca-app-{PUBLISHER}~123", f"accounts/{PUBLISHER}", PUBLISHER.upper(), ""], [PUBLISHER]),
        ("publisher_ids", "pub-1, ca-app-pub-2\n1234567890123456", ["pub-1", "pub-2", PUBLISHER]),
        ("publisher_ids", '["pub-1"]', ["pub-1"]),
        ("additional_credentials", [{"refresh_token": ""}], []),
        (
            "custom_reports",
            json.dumps([REPORT | {"dimensions": "app, ad unit"}]),
            [REPORT | {"dimensions": ["APP", "AD_UNIT"], "filters": []}],
        ),
        ("api_url", "https://admob.googleapis.com/v1/", "https://admob.googleapis.com"),
        ("api_url", "http://localhost:8080/", "http://localhost:8080"),
        ("token_url", "http://[::1]:8080/token", "http://[::1]:8080/token"),
    ],
)
def test_everyday_forms(key, written, clean):
    assert cleaned(CONFIG | {key: written})[key] == clean


@pytest.mark.parametrize(
    ("key", "written"),
    [
        ("client_secret", " "),
        ("refresh_token", ["a"]),
        ("start_date", "03/04/2026"),
        ("start_date", "3.4.2026"),
        ("start_date", "11/28/25"),
        ("start_date", "Nov 2025"),
        ("start_date", "2025-13-01"),
        ("start_date", "2026-02-30"),
        ("client_secret", "**********"),
        ("more_refresh_tokens", " ".join(f"1//{n}" for n in range(201))),
        ("max_total_difference_percent", 101),
        ("start_date", "2999-01-01"),
        ("start_date", 1772582400),
        ("end_date", "2025-12-31"),
        ("initial_sync_days", 2556),
        ("initial_sync_days", "1.000"),
        ("lookback_days", -1),
        ("lookback_days", 1.5),
        ("lookback_days", True),
        ("request_timeout_seconds", "nan"),
        ("enable_incremental_sync", "maybe"),
        ("currency_code", "dollars"),
        ("publisher_ids", ["my account"]),
        ("additional_credentials", [{"client_id": "a"}]),
        ("custom_reports", [REPORT | {"name": f"r{n}"} for n in range(51)]),
        ("api_url", "https://example.com"),
        ("api_url", "http://admob.googleapis.com"),
        ("api_url", "https://admob.googleapis.com.example.com"),
        ("api_url", "http://127.0.0.1.example.com"),
        ("token_url", "https://oauth2.googleapis.com@example.com/token"),
        ("token_url", "http://example.com\\@127.0.0.1/token"),
        ("token_url", "https://oauth2.googleapis.com:8443/token"),
    ],
)
def test_a_bad_value_is_refused_by_its_key(key, written):
    with pytest.raises(ConfigError, match=key):
        cleaned(CONFIG | {"start_date": "2026-01-01", key: written})


@pytest.mark.parametrize(
    ("edit", "advice"),
    [
        ({"dimensions": ["CONTRY"]}, '"CONTRY" is unknown. Did you mean COUNTRY'),
        ({"dimensions": ["AD_SOURCE"]}, "AD_SOURCE belongs to mediation reports"),
        ({"dimensions": ["CLICKS"]}, "Move it to metrics"),
        ({"dimensions": ["week"]}, "WEEK isn't offered"),
        ({"dimensions": ["MONTH"]}, "MONTH isn't offered"),
        ({"dimensions": ["AD_TYPE"], "metrics": ["AD_REQUESTS"]}, "can't combine AD_TYPE with AD_REQUESTS"),
        ({"metrics": []}, "metrics .* must be filled in"),
        ({"report_type": "sales"}, "Use mediation, network, campaign"),
        ({"report_type": "campaign", "dimensions": ["AD_NAME"]}, "Add AD_ID"),
        (
            {"report_type": "campaign", "dimensions": [], "filters": [{"dimension": "COUNTRY", "values": ["US"]}]},
            "Remove the filters",
        ),
        ({"filters": [{"dimension": "APP", "values": ["My game"]}]}, "Use IDs"),
        ({"filters": [{"dimension": "COUNTRY", "values": ["Germany"]}]}, "two-letter codes"),
        ({"filters": [{"dimension": "COUNTRY", "values": [code]} for code in ("US", "FR")]}, "two filters"),
        ({"filters": [{"dimension": "COUNTRY", "values": ["uk"]}]}, "such as US and GB"),
        ({"filters": [{"dimension": "PLATFORM", "values": ["iPhone"]}]}, "Use Android or iOS"),
        ({"report_type": "mediation", "filters": [{"dimension": "AD_SOURCE", "values": ["AdMob Network"]}]}, "Use IDs"),
        ({"name": "My {{ report }}"}, "name is invalid"),
        ({"name": "apps"}, "name is taken"),
        ({"name": "earlier"}, "name is taken"),
    ],
)
def test_a_bad_custom_report_is_refused_by_name(edit, advice):
    report = REPORT | edit
    with pytest.raises(ConfigError, match=advice) as refusal:
        cleaned(CONFIG | {"custom_reports": [REPORT | {"name": "earlier"}, report]})
    assert f'"{report["name"]}"' in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_with_a_byte_order_mark_is_read(tmp_path, encoding):
    (tmp_path / "config.json").write_text(json.dumps(CONFIG), encoding)
    assert read_config(tmp_path / "config.json") == CONFIG


def test_further_tokens_in_quotes_are_read_and_masked():
    logins = cleaned(CONFIG | {"more_refresh_tokens": '"1//the-second" "1//the-third"'})["additional_credentials"]
    assert [login["refresh_token"] for login in logins] == ["1//the-second", "1//the-third"]
    assert mask("1//the-second, 1//the-third") == "****, ****"


def test_an_unknown_key_is_ignored_with_one_warning(connector):
    result = connector.read(CONFIG | {"publisher_id": PUBLISHER})
    assert (result.code, result.warnings) == (0, ["Ignoring the unknown key publisher_id. Did you mean publisher_ids?"])


def test_googles_token_file_is_a_config(caplog):
    saved = {"token": "ya29.an-old-token", "token_uri": "https://oauth2.googleapis.com/token", "scopes": ["admob"]}
    saved |= {"universe_domain": "googleapis.com", "account": "", "expiry": "2026"}
    assert (cleaned(CONFIG | saved), caplog.messages) == (cleaned(CONFIG), [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(CONFIG).encode()[:-1], "line 1, column"),
        (json.dumps(CONFIG).encode() + b"\xff", "UTF-8"),
        (json.dumps([CONFIG]).encode(), "JSON object"),
        (json.dumps(CONFIG).encode()[:-1] + b', "client_secret": "the-other-secret"}', "client_secret twice"),
        (CONFIG | {"client_secret": {"value": "the-client-secret"}}, "client_secret must be text"),
        (CONFIG | {"start_date": "the-misplaced-secret"}, "start_date"),
        (CONFIG | {"additional_credentials": ["1//the-second-token"]}, "additional_credentials[0]"),
    ],
)
def test_a_bad_config_fails_before_any_request_and_shows_no_secret(connector, google, content, cause):
    check, read = connector.check(content), connector.read(content, "apps")
    assert (check.of("connectionStatus")[0]["status"], read.code, google.mock.call_count) == ("FAILED", 1, 0)
    assert cause in read.error
    assert read.errors[0]["failure_type"] == "config_error"
    assert not any(part in check.text + read.text for part in ("-secret", "-token"))


def test_the_form_has_help_order_groups_drop_downs_and_secrets(connector):
    (spec,) = connector.run(["spec"]).of("spec")
    fields = spec["connectionSpecification"]["properties"]
    groups = {group["id"] for group in spec["connectionSpecification"]["groups"]}
    assert [field["order"] for field in fields.values()] == list(range(len(fields)))
    assert all(field["title"] and field["description"] and field["group"] in groups for field in fields.values())
    for login in (fields, fields["additional_credentials"]["items"]["properties"]):
        assert [key for key, field in login.items() if field.get("airbyte_secret")] in (
            [*CONFIG, "more_refresh_tokens"],
            ["refresh_token", "client_id", "client_secret"],
        )
    assert fields["additional_credentials"]["airbyte_hidden"]
    assert spec["documentationUrl"].startswith("https://")
    report = fields["custom_reports"]["items"]["properties"]
    assert ("AD_SOURCE" in report["dimensions"]["items"]["enum"], "CLICKS" in report["metrics"]["items"]["enum"]) == (
        True,
        True,
    )
