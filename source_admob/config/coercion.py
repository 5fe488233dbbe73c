"""Reads values as people write them into the types that the spec declares.

Messages name the key and never repeat its value, which may be a secret pasted into the wrong field.
"""

import json
import logging
import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from difflib import get_close_matches
from typing import Any

from dateutil.parser import parse

from source_admob.errors import ConfigError

logger = logging.getLogger(__name__)

BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
# What else is in the token.json that Google's libraries save, which works as a config.
GOOGLES_KEYS = {"token", "token_uri", "scopes", "expiry", "universe_domain", "account", "rapt_token", "type"}
# `docker run --env-file` keeps the quotes around a value, and so does copying one out of a JSON file.
QUOTED = re.compile(r"""("[^"]*"|'[^']*'|\u201c[^\u201d]*\u201d|\u2018[^\u2019]*\u2019),?""")


def coerce(value: Any, schema: Mapping[str, Any], key: str = "") -> Any:
    """The clean value. An empty one gives its default, or else an empty list or string."""
    if isinstance(value, str):
        value = unquoted(value)
    if value is None or value == "":
        return schema.get("default", [] if schema.get("type") == "array" else "")
    match schema.get("type"):
        case "object":
            return _object(value, schema, key)
        case "array":
            return _array(value, schema, key)
        case "boolean" if str(value).lower() in BOOLEANS:
            return BOOLEANS[str(value).lower()]
        case "boolean":
            raise ConfigError(f"{key} must be true or false.")
        case "integer" | "number":
            return _number(value, schema, key)
    if key == "more_refresh_tokens" and isinstance(value, list):
        value = " ".join(coerce(item, schema, key) for item in value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ConfigError(f"{key} must be text, in quotes.")
    return _date(str(value), key) if schema.get("format") == "date" else str(value)


def unquoted(text: str) -> str:
    """Without the spaces, invisible marks and quotes around it."""
    text = text.strip().strip("\ufeff\u200b")
    quoted = QUOTED.fullmatch(text)
    return quoted[1][1:-1].strip() if quoted else text


def _object(value: Any, schema: Mapping[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        needed = f", with {', '.join(schema['required'])}" if "required" in schema else ""
        raise ConfigError(f"{key or 'The config'} must be a JSON object{needed}.")
    if "properties" not in schema:
        return dict(value)
    prefix = f"{key}." if key else ""
    known = schema["properties"]
    for name in value:
        if name not in known and name not in GOOGLES_KEYS:
            close = get_close_matches(name[:50].lower(), known, n=1)
            logger.warning(
                "Ignoring the unknown key %s%s.%s", prefix, name, f" Did you mean {close[0]}?" if close else ""
            )
    result = {name: coerce(value.get(name), item, prefix + name) for name, item in known.items()}
    if key and not any(result.values()):
        return {}  # A row of a form that was added and left blank.
    if missing := [prefix + name for name in schema.get("required", ()) if not result[name]]:
        named = f' of "{result["name"]}"' if result.get("name") else ""
        raise ConfigError(f"{', '.join(missing)}{named} must be filled in.")
    return result


def _array(value: Any, schema: Mapping[str, Any], key: str) -> list[Any]:
    if isinstance(value, str) and value[0] in "[{":
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            raise ConfigError(f"{key} looks like JSON inside a string, but isn't valid JSON.") from None
    elif isinstance(value, str):
        value = re.split(r"[,;\n]", value)
    if not isinstance(value, list):
        value = [value]
    if len(value) > schema.get("maxItems", math.inf):
        raise ConfigError(f"{key} has {len(value)} entries, and the limit is {schema['maxItems']}.")
    items = (coerce(item, schema.get("items", {}), f"{key}[{index}]") for index, item in enumerate(value))
    return [item for item in items if item]


def _number(value: Any, schema: Mapping[str, Any], key: str) -> float:
    whole = schema["type"] == "integer"
    low, high = schema.get("minimum", -math.inf), schema.get("maximum", math.inf)
    text = str(value)
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        raise ConfigError(f"{key} is ambiguous: write the number without a thousands separator.")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not (math.isfinite(number) and low <= number <= high) or (whole and not number.is_integer()):
        limits = f"from {low} to {high}" if high < math.inf else f"of at least {low}"
        raise ConfigError(f"{key} must be a {'whole ' if whole else ''}number {limits}.")
    return int(number) if number.is_integer() else number


def _date(text: str, key: str) -> str:
    """The day as written. A timestamp's time and zone are dropped, since report days are in the account's zone."""
    iso = re.sub(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)", lambda day: f"{day[1]}-{day[2]:0>2}-{day[3]:0>2}", text)
    try:
        if re.match(r"\d{4}-\d|\d{5}", iso) or not re.search(r"\b\d{4}\b", text):
            return datetime.fromisoformat(iso.upper().removesuffix(" UTC")).date().isoformat()
        # Read twice, with opposite guesses, which agree only if the text leaves nothing to guess.
        guesses = ((True, datetime(2000, 1, 1, tzinfo=UTC)), (False, datetime(2004, 3, 3, tzinfo=UTC)))
        days = {parse(text[:100], dayfirst=first, default=rest, ignoretz=True).date() for first, rest in guesses}
    except (ValueError, OverflowError):
        raise ConfigError(f"{key} must be a real day, such as 2026-11-28.") from None
    if len(days) > 1:
        raise ConfigError(f"{key} is ambiguous: write the day year first, as YYYY-MM-DD.")
    return days.pop().isoformat()
