"""Judging the client file and merging into the config. Nothing here makes a request."""

import json

import pytest

from admob_pipeline import AdmobError
from admob_pipeline.login import saved
from admob_pipeline.login.client import read_client, with_endpoints

GOOGLE = {
    "client_id": "id",
    "client_secret": "hunter2",
    "auth_uri": "https://accounts.google.com/o/oauth2/auth",
    "token_uri": "https://oauth2.googleapis.com/token",
    "redirect_uris": ["http://localhost"],
}
LOCAL = GOOGLE | {"auth_uri": "http://127.0.0.1:1/auth", "token_uri": "http://127.0.0.1:1/token"}
OLD, NEW = ({"client_id": name, "client_secret": f"{name}-secret"} for name in ("old", "new"))


@pytest.fixture
def client_of(tmp_path):
    def read(content):
        (tmp_path / "client.json").write_text(json.dumps(content), encoding="utf-8-sig")
        return read_client(tmp_path / "client.json")

    return read


@pytest.mark.parametrize("token_uri", [GOOGLE["token_uri"], "https://accounts.google.com/o/oauth2/token"])
def test_a_client_from_google_adds_no_address_to_the_config(client_of, token_uri):
    client = client_of({"installed": GOOGLE | {"token_uri": token_uri}})

    assert client.token_uri == "https://oauth2.googleapis.com/token"
    assert with_endpoints({"api_url": ""}, client, has_logins=True) == {"api_url": ""}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"type": "service_account", "private_key": "hunter2"}, "service-account key"),
        ({"client_id": "id", "client_secret": "hunter2", "refresh_token": "r"}, "not an OAuth client file"),
        ({"installed": "hunter2"}, "not an OAuth client file"),
        ({"installed": GOOGLE | {"client_secret": None}}, "no client_secret"),
        ({"web": GOOGLE | {"redirect_uris": ["https://app.invalid/callback"]}}, "web client"),
        ({"web": GOOGLE | {"redirect_uris": ["http://localhost:80800/"]}}, "web client"),
        ({"web": GOOGLE | {"redirect_uris": None}}, "web client"),
        ({"installed": GOOGLE | {"auth_uri": "https://accounts.invalid/auth"}}, "must both be Google's"),
        *(
            ({"installed": base | {"token_uri": uri}}, "must both be Google's")
            for base in (GOOGLE, LOCAL)
            for uri in (
                "http://oauth2.googleapis.com/token",
                "https://oauth2.googleapis.com.invalid/token",
                "https://oauth2.googleapis.com@other.invalid/token",
                "http://other.invalid\\@127.0.0.1/token",
                "http://127.0.0.1.invalid/token",
                "http://[",
            )
        ),
    ],
)
def test_a_file_that_cannot_or_must_not_be_used_is_explained(client_of, content, cause):
    with pytest.raises(AdmobError, match=cause) as raised:
        client_of(content)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("settings", "config", "cause"),
    [
        (GOOGLE, {"token_url": LOCAL["token_uri"]}, "different servers"),
        (LOCAL, {}, "different servers"),
        (GOOGLE, {"api_url": "https://admob.invalid"}, "api_url"),
    ],
)
def test_saved_logins_are_never_pointed_at_another_server(client_of, settings, config, cause):
    with pytest.raises(AdmobError, match=cause):
        saved.settings_in(with_endpoints(config, client_of({"installed": settings}), has_logins=True))


def test_logins_keep_their_notes_and_the_client_that_they_inherited_when_the_first_is_replaced():
    config = {**OLD, "refresh_token": "dead", "additional_credentials": [{"refresh_token": "b", "note": "backup"}]}
    _, backup = saved.logins_in(config).values()

    assert saved.with_logins(config, [NEW | {"refresh_token": "c"}, backup]) == {
        **NEW,
        "refresh_token": "c",
        "additional_credentials": [{"refresh_token": "b", "note": "backup", **OLD}],
    }


@pytest.mark.parametrize("form", [lambda entry: [entry], lambda entry: entry, json.dumps])
@pytest.mark.parametrize("entry", [{"refresh_token": "b", "client_secret": "*****"}, {"refresh_token": "a", **OLD}])
def test_writing_the_logins_back_loses_none_and_no_note(entry, form):
    config = NEW | {"refresh_token": "a", "more_refresh_tokens": "c", "additional_credentials": form(entry | {"n": 1})}

    further = saved.with_logins(config, list(saved.logins_in(config).values()))["additional_credentials"]

    assert sorted(further, key=len) == [{"refresh_token": "c"}, entry | {"n": 1}]


def test_a_blank_template_is_filled_in():
    blank = {"client_id": "", "refresh_token": " ", "additional_credentials": "", "lookback_days": 7}

    assert saved.logins_in(blank) == {}
    assert saved.with_logins(blank, [NEW | {"refresh_token": "c"}]) == blank | NEW | {"refresh_token": "c"}


@pytest.mark.parametrize(
    "written",
    [
        "pub-1000000000000001; accounts/pub-2",
        '["ca-app-pub-1000000000000001~7", "PUB-2"]',
        [1000000000000001, None, " ", "pub-2"],
        ["1000000000000001, pub-2"],
    ],
)
def test_publisher_ids_are_recognised_in_each_form_that_the_connector_takes(written):
    assert saved.settings_in({"publisher_ids": written})["publisher_ids"] == ["pub-1000000000000001", "pub-2"]


@pytest.mark.parametrize(
    "written", [{"refresh_token": "b"}, '{"refresh_token": "b"}', [None, {}, {"refresh_token": "b"}]]
)
def test_further_logins_are_recognised_in_each_form_that_the_connector_takes(written):
    assert [each["refresh_token"] for each in saved.logins_in({"additional_credentials": written}).values()] == ["b"]


@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1beta/"])
def test_a_version_on_the_api_url_is_dropped(suffix):
    assert saved.settings_in({"api_url": f"http://127.0.0.1:1{suffix}"})["api_url"] == "http://127.0.0.1:1"
