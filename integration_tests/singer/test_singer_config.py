"""The tap reads a config as the connector does."""

import json

import pytest

from integration_tests.singer.support import DAYS, FIRST, SECOND, by_day, catalog, config, options, revenue
from source_admob.config import load_manifest

TOTALS = catalog("daily_totals")


def test_about_lists_the_connectors_settings_and_marks_secrets(tap):
    about = json.loads(tap("--about", "--format=json", config=None).stdout)

    settings = about["settings"]["properties"]
    in_the_spec = load_manifest()["spec"]["connection_specification"]["properties"]
    assert list(settings) == [name for name in in_the_spec if name != "tables"]  # Only `admob sync` sets that.
    secrets = {name for name, setting in settings.items() if setting.get("secret")}
    assert secrets == {"client_id", "client_secret", "refresh_token", "more_refresh_tokens", "additional_credentials"}
    assert about["capabilities"] == ["catalog", "state", "discover", "about"]


def test_a_config_as_people_write_it_is_read_and_later_files_win(tap, sandbox, tmp_path):
    written = config(sandbox, lookback_days="1", enable_incremental_sync="Yes", currency_code="", publisher_ids=FIRST)
    written["refresh_token"] += "\n"
    (tmp_path / "later.json").write_text(json.dumps({"start_date": f"{DAYS[3]}T00:00:00Z"}))

    output = tap("--config=later.json", config=b"\xef\xbb\xbf" + json.dumps(written).encode(), catalog=TOTALS)

    assert by_day(output.rows("daily_totals")) == revenue(sandbox, [FIRST], start=DAYS[3])


def test_env_wins_over_dotenv_which_wins_over_files(tap, sandbox, tmp_path, monkeypatch):
    settings = config(sandbox)
    monkeypatch.setenv("TAP_ADMOB_ADDITIONAL_CREDENTIALS", json.dumps(settings.pop("additional_credentials")))
    monkeypatch.setenv("TAP_ADMOB_PUBLISHER_IDS", SECOND)
    lines = f"TAP_ADMOB_START_DATE={DAYS[2]}\r\nTAP_ADMOB_PUBLISHER_IDS={FIRST}\r\nTAP_ADMOB_RETRY_ATTEMPTS=\r\n"
    (tmp_path / ".env").write_text(lines, encoding="utf-8-sig")

    output = tap("--config=ENV", config=settings, catalog=TOTALS)

    assert by_day(output.rows("daily_totals")) == revenue(sandbox, [SECOND], start=DAYS[2])


@pytest.mark.parametrize(
    ("variable", "message"),
    [
        ("TAP_ADMOB_ENABLE_INCREMENTAL_SYNC", "enable_incremental_sync must be true or false."),
        ("TAP_ADMOB_LOOKBACK_DAYS", "lookback_days must be a whole number from 0 to 2555."),
    ],
)
def test_a_bad_variable_gets_the_connectors_message(tap, monkeypatch, variable, message):
    monkeypatch.setenv(variable, "ture")

    assert tap("--config=ENV").error == message


def test_a_sync_needs_the_login_that_discovery_does_not(tap, tmp_path):
    assert tap(*options(tmp_path, config={}), config=None).error.startswith("client_id, client_secret, refresh_token")


def test_the_test_option_checks_every_login_and_writes_nothing(tap, sandbox):
    passed = tap("--test")
    sandbox.revoke(sandbox.refresh_tokens[SECOND])
    failed = tap("--test")

    assert (passed.error, passed.stdout) == (None, b"")
    assert "Login 2" in failed.error
