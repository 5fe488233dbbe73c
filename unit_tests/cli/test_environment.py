"""The config's keys as environment variables."""

import json
from pathlib import Path

import pytest

from admob_pipeline import ConfigError
from admob_pipeline.common.config import DEFAULT_CONFIG, load_config
from source_admob.config import mask

LOGIN = {"client_id": "the-id", "client_secret": "the-secret", "refresh_token": "1//from-a-variable"}
REPORT = {"name": "by_format", "report_type": "mediation", "dimensions": ["FORMAT"], "metrics": ["CLICKS"]}


@pytest.fixture
def export(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def export(**settings):
        for key, value in settings.items():
            monkeypatch.setenv(f"ADMOB_{key.upper()}", value)

    return export


def saved(path, settings):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(settings))
    return path


def test_variables_alone_give_the_config_that_a_file_would(export):
    typed = {"lookback_days": 0, "enable_incremental_sync": False, "publisher_ids": ["pub-1", "pub-2"]}
    from_file = load_config(saved(Path("config.json"), LOGIN | typed | {"custom_reports": [REPORT]}))

    export(**LOGIN, lookback_days="0", enable_incremental_sync="false", publisher_ids="pub-1, pub-2\r", start_date="")
    export(custom_reports=json.dumps([REPORT]))

    assert load_config() == from_file
    assert mask("1//from-a-variable") == "****"


def test_variables_may_keep_their_quotes_as_in_dockers_env_file(export):
    export(**{key: f'"{value}"' for key, value in LOGIN.items()}, lookback_days="'7'")
    assert load_config().items() >= (LOGIN | {"lookback_days": 7}).items()


@pytest.mark.parametrize("path", [DEFAULT_CONFIG, Path("other.json")])
def test_variables_fill_in_only_what_the_file_lacks(export, path):
    export(**LOGIN, lookback_days="9", enable_incremental_sync="true", currency_code="EUR", retry_attempts="1")
    written = {"client_id": "filed", "client_secret": " ", "refresh_token": None}
    saved(path, written | {"lookback_days": 0, "enable_incremental_sync": False})

    config = load_config(path, {"retry_attempts": 2})

    assert [config[key] for key in LOGIN] == ["filed", "the-secret", "1//from-a-variable"]
    assert (config["lookback_days"], config["enable_incremental_sync"]) == (0, False)
    assert (config["currency_code"], config["retry_attempts"]) == ("EUR", 2)


def test_a_file_that_was_named_must_exist(export):
    export(**LOGIN)
    with pytest.raises(ConfigError, match=r"no config at confg\.json"):
        load_config(Path("confg.json"))


def test_with_no_file_the_message_says_what_is_missing(export):
    with pytest.raises(ConfigError, match=r"admob login.*ADMOB_REFRESH_TOKEN"):
        load_config()

    export(client_id="the-id", client_secret="the-secret", refresh_token="")

    with pytest.raises(ConfigError, match="refresh_token must be filled in"):
        load_config()


def test_a_misspelt_variable_is_named_and_the_commands_own_are_not(export, caplog):
    export(**LOGIN, publisher_id="pub-1", currency="EUR")
    export(destination="a", webhook_url="a", drop_percent="a", duckdb_memory="a", dbt_cache="a", post_digest="a")

    assert load_config()["publisher_ids"] == []
    assert sorted(caplog.messages) == [
        "Ignoring the variable ADMOB_CURRENCY. Did you mean ADMOB_CURRENCY_CODE?",
        "Ignoring the variable ADMOB_PUBLISHER_ID. Did you mean ADMOB_PUBLISHER_IDS?",
    ]


def test_a_variable_that_the_file_overrules_is_named_without_its_value(export, caplog):
    export(**LOGIN, lookback_days="9")
    saved(DEFAULT_CONFIG, LOGIN | {"refresh_token": "1//old", "lookback_days": 9})

    assert load_config()["refresh_token"] == "1//old"
    [warning] = caplog.messages
    assert warning.startswith("Ignoring the variable ADMOB_REFRESH_TOKEN, because secrets/config.json has another")
    assert "1//" not in warning
