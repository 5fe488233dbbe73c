"""The logins in a config, as the connector reads them, and how they are written back."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from source_admob.config import CREDENTIALS, clean

# Where a config has its first login, and its further ones.
FIRST = "refresh_token"
FURTHER = "additional_credentials"

Login = dict[str, str]  # Each of CREDENTIALS.


def text_of(settings: Mapping[str, Any], key: str) -> str:
    return str(settings.get(key) or "").strip()


def settings_in(config: Mapping[str, Any]) -> dict[str, Any]:
    """The config as the connector understands it, though the first login may be missing, or asterisks."""
    missing = [key for key in CREDENTIALS if not text_of(config, key).strip("*")]
    settings = clean({**config, **dict.fromkeys(missing, "-")})
    return settings | {key: text_of(config, key) for key in missing}


def logins_in(config: Mapping[str, Any]) -> dict[str, Login]:
    """Each by its place in the config. A further login that names no client has the first one's."""
    settings = settings_in(config)
    further = {entry["refresh_token"]: entry for entry in settings[FURTHER]} | _further_as_written(config)
    entries = {FIRST: settings} | {f"{FURTHER}[{index}]": entry for index, entry in enumerate(further.values())}
    return {
        place: {key: text_of(entry, key) or settings[key] for key in CREDENTIALS}
        for place, entry in entries.items()
        if text_of(entry, "refresh_token")
    }


def with_logins(config: Mapping[str, Any], logins: Sequence[Login]) -> dict[str, Any]:
    """The config with these in place of its own. Whatever else it holds is kept, such as a note beside a login."""
    first, *others = logins
    written = _further_as_written(config)
    result = {**config, **first}
    if config.get("more_refresh_tokens"):  # Those logins are among the others.
        del result["more_refresh_tokens"]
    if others or config.get(FURTHER):
        result[FURTHER] = [_entry(login, first, written.get(login["refresh_token"], {})) for login in others]
    return result


def _entry(login: Login, first: Login, old_entry: Mapping[str, Any]) -> dict[str, Any]:
    """A further login, which names its client only where that isn't the first login's."""
    notes = {key: value for key, value in old_entry.items() if key not in CREDENTIALS}
    client = {key: login[key] for key in ("client_id", "client_secret") if login[key] not in ("", first[key])}
    return {**notes, **client, "refresh_token": login["refresh_token"]}


def _further_as_written(config: Mapping[str, Any]) -> dict[str, Any]:
    """The further logins by token, with the notes and the asterisks that the connector leaves out."""
    value: Any = config.get(FURTHER)
    with suppress(TypeError, ValueError):  # It may be JSON inside a string.
        value = json.loads(value)
    entries = value if isinstance(value, list) else [value]
    return {text_of(entry, "refresh_token"): entry for entry in entries if isinstance(entry, dict)}
