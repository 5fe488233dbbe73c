"""Masks secrets in text. The CDK's filter misses credentials inside lists, and escaped ones."""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote_plus

CREDENTIALS = ("client_id", "client_secret", "refresh_token")
SECRET_KEY = re.compile(r"(client_id|secret|tokens?|password|key)$", re.IGNORECASE)
# Google issues nothing this short, and hiding a placeholder such as "id" would garble every message.
MIN_LENGTH = 8
WORD = re.compile(r"""[^\s,;"'\u2018\u2019\u201c\u201d]+""")  # One value of a list, without any quotes.

_hidden: set[str] = set()


def hide(secret: str) -> None:
    """Have `mask` hide this from now on, and each word of it, since a value may be a list of tokens."""
    for word in (secret.strip(), *WORD.findall(secret)):
        if len(word) >= MIN_LENGTH:
            _hidden.update({word, quote_plus(word, errors="replace"), json.dumps(word)[1:-1]})


def hide_credentials(config: Any, key: str = "") -> None:
    """Hide every credential at any depth of a config, valid or not."""
    if isinstance(config, Mapping):
        for name, value in config.items():
            hide_credentials(value, name)
    elif isinstance(config, list):
        for item in config:
            hide_credentials(item, key)
    elif isinstance(config, str) and SECRET_KEY.search(key):
        hide(config)


def mask(text: str) -> str:
    for secret in sorted(_hidden, key=len, reverse=True):
        text = text.replace(secret, "****")
    return text
