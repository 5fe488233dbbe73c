"""Prints lines and warnings, in which text from outside is safe to show."""

import logging
import sys
import unicodedata

from source_admob.config import mask

# Controls, lone surrogates, and line and paragraph separators.
UNSAFE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
# These reorder the text that follows them.
DIRECTION_OVERRIDES = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def printable(text: str) -> str:
    """One line, in which each character that would steer a terminal is spelt out, as in `\\x1b`."""
    return "".join(
        ascii(character)[1:-1]
        if unicodedata.category(character) in UNSAFE_CATEGORIES or character in DIRECTION_OVERRIDES
        else character
        for character in text
    )


def say(*lines: str) -> None:
    """Print at once, as text."""
    print(*map(printable, lines), sep="\n", flush=True)


class _WarnOnce(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        text = record.getMessage()
        if text not in self._shown:
            self._shown.add(text)
            print(printable(mask(f"Warning: {text}")), file=sys.stderr)


def show_config_warnings() -> None:
    """Each once, however often the config is read."""
    for name in ("source_admob.config", "admob_pipeline.common.config"):
        logging.getLogger(name).handlers = [_WarnOnce()]
