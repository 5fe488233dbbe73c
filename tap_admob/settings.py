"""The connector's settings, as Singer tools describe and supply them."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from dotenv import dotenv_values

from source_admob.config import ConfigError

FORM_KEYS = {"airbyte_secret", "airbyte_hidden", "group", "groups", "order", "pattern_descriptor", "always_show"}
PIPELINES_KEY = "tables"  # Only `admob sync` sets it.


def settings_schema(spec: Mapping[str, Any]) -> dict[str, Any]:
    """The spec without Airbyte's form layout, and with its secrets marked as the SDK marks them."""
    schema = {key: value for key, value in spec.items() if key not in FORM_KEYS}
    if "properties" in spec:
        settings = {name: item for name, item in spec["properties"].items() if name != PIPELINES_KEY}
        schema["properties"] = {name: settings_schema(item) for name, item in settings.items()}
    if "items" in spec:
        schema["items"] = settings_schema(spec["items"])
    # Meltano stores a list as one setting, so a list that holds a secret is one.
    item_fields = schema.get("items", {}).get("properties", {}).values()
    if spec.get("airbyte_secret") or any(field.get("secret") for field in item_fields):
        schema |= {"secret": True, "writeOnly": True}
    return schema


def from_environment(keys: Iterable[str]) -> dict[str, Any]:
    """The settings in the environment or else in ./.env, left as text for the connector to read.

    The SDK's parser takes a misspelt boolean for false, and puts a bad number's value in a traceback.
    """
    try:
        variables = {**dotenv_values(".env", encoding="utf-8-sig"), **os.environ}
    except UnicodeError:
        raise ConfigError("The .env file is unreadable: save it as UTF-8.") from None
    except OSError as error:
        raise ConfigError(f"The .env file is unreadable: {error.strerror}.") from None
    names = {key: f"TAP_ADMOB_{key.upper()}" for key in keys}
    return {key: variables[name] for key, name in names.items() if name in variables}
