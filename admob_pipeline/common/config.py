"""The connector's config as the `admob` commands take it: a file, with the environment filling in what that lacks."""

import json
import logging
import os
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from admob_pipeline.common.errors import ConfigError
from admob_pipeline.common.files import expand_home, replacing
from source_admob.config import CREDENTIALS, clean, load_manifest, read_config

DEFAULT_CONFIG = Path("secrets/config.json")
VARIABLE_PREFIX = "ADMOB_"
# Other variables share the prefix, so only one that is this like a key's is taken for a slip.
LEAST_LIKENESS = 0.75

logger = logging.getLogger(__name__)


def load_config(path: Path = DEFAULT_CONFIG, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The config as the connector understands it. Its secrets are masked from now on.

    Only the default file may be missing: any other path was typed by the user, who expects it to be read.
    `overrides` holds a command's own settings, which replace both the file's and the environment's.
    """
    variables = settings_in_environment()
    is_optional = path == DEFAULT_CONFIG and any(key in variables for key in CREDENTIALS)
    written = {} if is_optional and not os.path.lexists(path) else read_config_file(path)
    lacking = {key: value for key, value in variables.items() if _is_blank(written.get(key))}
    for key, value in variables.items():
        if key not in lacking and value.strip() != str(written[key]).strip():
            logger.warning(
                "Ignoring the variable %s, because %s has another %s. To use the variable, remove that from the file.",
                VARIABLE_PREFIX + key.upper(),
                path,
                key,
            )
    return clean({**written, **lacking, **(overrides or {})})


def read_config_file(path: Path) -> dict[str, Any]:
    """One file's content, as it was written."""
    if not os.path.lexists(expand_home(path)):
        advice = "Check the path, or run `admob login`."
        if path == DEFAULT_CONFIG:
            advice += " Without a file, set ADMOB_CLIENT_ID, ADMOB_CLIENT_SECRET and ADMOB_REFRESH_TOKEN."
        raise ConfigError(f"There is no config at {path}. {advice}")
    return read_config(expand_home(path))


def write_config(path: Path, config: Mapping[str, Any]) -> None:
    with replacing(path, private=True) as draft:
        text = json.dumps(config, indent=2, ensure_ascii=False)
        draft.write_text(f"{text}\n", encoding="utf-8", errors="backslashreplace")


def settings_in_environment() -> dict[str, str]:
    """Each key's variable is its name in capitals, as in ADMOB_START_DATE. An empty one counts as unset."""
    settings = {}
    for variable, value in os.environ.items():
        if not variable.startswith(VARIABLE_PREFIX) or not value.strip():
            continue
        key = variable.removeprefix(VARIABLE_PREFIX).lower()
        if key in _config_keys():
            settings[key] = value
        elif close := get_close_matches(key, _config_keys(), n=1, cutoff=LEAST_LIKENESS):
            logger.warning("Ignoring the variable %s. Did you mean %s?", variable, VARIABLE_PREFIX + close[0].upper())
    return settings


@cache
def _config_keys() -> list[str]:
    return list(load_manifest()["spec"]["connection_specification"]["properties"])


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
