"""Reads the JSON files that the command line names."""

import json
from pathlib import Path
from typing import Any

from source_admob.errors import ConfigError

MAX_FILE_BYTES = 16 * 1024 * 1024
MAX_STATE_FILE_BYTES = 256 * 1024 * 1024


def read_config(path: str | Path) -> dict[str, Any]:
    """The config as written."""
    config = read_json(path, "config")
    if not isinstance(config, dict):
        raise ConfigError("The config must be a JSON object, with client_id, client_secret and refresh_token.")
    return config


def read_json(path: str | Path, what: str, max_bytes: int = MAX_FILE_BYTES) -> Any:
    """The file's content. An error says where it is wrong and never shows it, since a config holds secrets."""

    def without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        result = dict(pairs)
        for key, value in pairs:
            if result[key] is not value and result[key] != value:
                raise ConfigError(f"The {what} sets {key} twice, to different values. Keep one.")
        return result

    try:
        with Path(path).open("rb") as file:
            content = file.read(max_bytes + 1)
        if len(content) > max_bytes:
            raise ConfigError(f"The {what} file is larger than the limit of {max_bytes // 2**20} MB.")
        return json.loads(content, object_pairs_hook=without_conflicts, strict=False)
    except OSError as error:
        # The argument may be the config itself, passed by mistake.
        named = "" if "{" in str(path) else f" {path}"
        raise ConfigError(f"The {what} file{named} is unreadable: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise ConfigError(f"The {what} file is unreadable, since it isn't valid JSON: {error.msg} ({place}).") from None
    except UnicodeError:
        raise ConfigError(f"The {what} file is unreadable: save it as UTF-8.") from None
    except (ValueError, RecursionError):
        raise ConfigError(f"The {what} file is unreadable: it has an endless number or nesting.") from None
