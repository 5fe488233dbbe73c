"""Turns the config as written into the clean one that the manifest's templates and the components read."""

import ipaddress
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from source_admob.config import custom_reports
from source_admob.config.coercion import coerce
from source_admob.config.manifest import load_manifest, stream_names
from source_admob.config.secrets import CREDENTIALS, WORD, hide_credentials
from source_admob.errors import ConfigError
from source_admob.reports.calendar import KEPT_DAYS

PUBLISHER_ID = re.compile(r"(?:accounts/)?(?:(?:ca-app-|ca-)?pub-|(?=\d{16}$))(\d+)(?:[~/]\d+)?", re.ASCII)
# Narrower than any URL parser, so that no two parsers can disagree about the host.
URL = re.compile(r"(?P<origin>https?://(?P<host>[a-z0-9.-]+|\[::1\])(:\d{1,5})?)(/[\w./-]*)?", re.ASCII)
LATEST_ZONE = timedelta(hours=14)
MASKED = re.compile(r"\*+")


def clean(written: Mapping[str, Any]) -> dict[str, Any]:
    """Every key of the spec with a value of its type, and no other key."""
    manifest = load_manifest()
    spec = manifest["spec"]["connection_specification"]
    hide_credentials(written)
    config: dict[str, Any] = coerce(written, spec)
    hide_credentials(config)  # Some may have been inside a string of JSON.
    config["additional_credentials"] = _logins(config, spec["properties"]["additional_credentials"]["maxItems"])
    config["publisher_ids"] = _publisher_ids(config["publisher_ids"])
    config["currency_code"] = _currency(config["currency_code"])
    config["custom_reports"] = custom_reports.checked(config["custom_reports"], stream_names(manifest))
    for key in ("api_url", "token_url"):
        config[key] = _trusted_url(key, config[key], spec["properties"][key]["default"])
    config["api_url"] = re.sub(r"/v1(beta)?$", "", config["api_url"])
    _check_days(config["start_date"], config["end_date"])
    return config


def is_loopback(url: str) -> bool:
    match = URL.fullmatch("/".join(url.split("/")[:3]))  # All that comes before the path.
    host = match["host"].strip("[]") if match else ""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _logins(config: Mapping[str, Any], most: int) -> list[dict[str, str]]:
    """additional_credentials, then more_refresh_tokens."""
    for key in (*CREDENTIALS, "more_refresh_tokens"):
        if MASKED.fullmatch(config[key]):
            raise ConfigError(f"{key} holds only the asterisks that stand for a hidden secret. Enter it again.")
    tokens = WORD.findall(config["more_refresh_tokens"])
    logins = [login for login in config["additional_credentials"] if not any(map(MASKED.fullmatch, login.values()))]
    if len(logins) < len(config["additional_credentials"]) and not tokens:
        raise ConfigError(
            "additional_credentials holds asterisks, which Airbyte saves in place of secrets in a list when the source "
            "is edited. Enter those refresh tokens in More refresh tokens (more_refresh_tokens), which survives edits."
        )
    known = {login["refresh_token"] for login in [config, *logins]}
    new = [token for token in dict.fromkeys(tokens) if token not in known]
    if len(logins) + len(new) > most:
        raise ConfigError(f"more_refresh_tokens and additional_credentials pass the limit of {most} further logins.")
    return logins + [{"refresh_token": token, "client_id": "", "client_secret": ""} for token in new]


def _trusted_url(key: str, url: str, default: str) -> str:
    """Otherwise whoever may edit the config could have its stored secrets sent to them."""
    match, google = URL.fullmatch(url), URL.fullmatch(default)
    if not (match and google and (match["origin"] == google["origin"] or is_loopback(url))):
        raise ConfigError(f"{key} must be {default} or a loopback address, since credentials are sent to it.")
    return url.rstrip("/")


def _publisher_ids(written: list[str]) -> list[str]:
    matches = [PUBLISHER_ID.fullmatch(part.lower()) for item in written for part in WORD.findall(item)]
    if None in matches:
        raise ConfigError(f"publisher_ids: entry {matches.index(None) + 1} must look like pub-1234567890123456.")
    return list(dict.fromkeys(f"pub-{match[1]}" for match in matches if match))


def _currency(code: str) -> str:
    if code and not re.fullmatch("[A-Za-z]{3}", code):
        raise ConfigError("currency_code must be a three-letter ISO 4217 code, such as USD.")
    return code.upper()


def _check_days(start: str, end: str) -> None:
    if start and end and end < start:
        raise ConfigError(f"end_date ({end}) is before start_date ({start}).")
    latest_today = (datetime.now(UTC) + LATEST_ZONE).date()
    if end and end < str(latest_today - timedelta(days=KEPT_DAYS)):
        raise ConfigError("end_date is over seven years ago, and AdMob keeps no reports that old.")
    if start and start > str(latest_today):
        raise ConfigError(
            f"start_date ({start}) is in the future. Correct it, or this machine's clock if that is behind."
        )
