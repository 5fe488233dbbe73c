"""Makes text from Google, the network or a config safe to post in public.

No pattern can recognise every id, name or amount, so a word is shown only if it is on a list of harmless ones.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from source_admob.config import DIMENSIONS, METRICS, load_manifest

HIDDEN = "[hidden]"
PUNCTUATION = ".,:;!?()`'\""
QUOTED = re.compile(r""""[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w)""")
MOST_WORDS_IN_A_NAME = 5
# The only numbers that are shown.
PUBLIC_NUMBERS = (
    r"\bHTTP [1-5]\d\d\b(?![.,]?\d)",
    r"\bLogin \d{1,3}\b(?![.,]?\d)",
    r"\bline \d{1,4}, column \d{1,4}\b",
    r"(?<!\S)\d{1,3}(?:\.\d)? (?:retries|s|seconds|minutes)\b",
)
FIELD_NAME = re.compile(r"[a-z][A-Za-z_]{0,49}|[A-Z_]{1,50}")  # As in matchingRowCount or DATA_DELAYED.


class Scrubber:
    def __init__(self) -> None:
        manifest = load_manifest()
        advice = set(_texts_under("error_message", manifest))
        settings = manifest["spec"]["connection_specification"]["properties"]
        prose = [*advice, *_texts_under("description", manifest), Path(__file__).with_name("words.txt").read_text()]
        words = (word.strip(PUNCTUATION) for text in prose for word in text.split())
        self._field_names = {*DIMENSIONS, *METRICS, *settings}
        self._public_words = {word.lower() for word in (*words, *self._field_names) if not re.search(r"\d", word)}
        whole_advice = map(re.escape, sorted(advice, key=len, reverse=True))
        self._public_passage = re.compile(f"({'|'.join([*whole_advice, *PUBLIC_NUMBERS])})")
        self._names: set[str] = set()

    def hide_names(self, names: Iterable[str]) -> None:
        """These are hidden even where they consist of harmless words, like an app named Daily Report."""
        self._names.update(name.strip().lower() for name in names if name.strip())

    def scrub(self, text: str) -> str:
        """The connector's own advice stays whole. Of the rest, only harmless words do."""
        passages = self._public_passage.split(text)  # The public ones are at the odd places.
        passages[::2] = map(self._keep_public_words, passages[::2])
        scrubbed = " ".join("".join(passages).split())
        return re.sub(rf"{re.escape(HIDDEN)}(?: {re.escape(HIDDEN)})+", HIDDEN, scrubbed)

    def field_name(self, name: object) -> str:
        """A key or type in one of AdMob's replies. Those have no digits, and ids and secrets do."""
        is_public = isinstance(name, str) and FIELD_NAME.fullmatch(name) and name.lower() not in self._names
        return str(name) if is_public else HIDDEN

    def _keep_public_words(self, text: str) -> str:
        present = [name for name in tuple(self._names) if name in text.lower()]
        for name in sorted(present, key=len, reverse=True):
            text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", HIDDEN, text, flags=re.IGNORECASE)
        text = QUOTED.sub(self._quoted, text)
        return re.sub(r"[^\s()]+", self._word, text)

    def _quoted(self, match: re.Match[str]) -> str:
        """A few words in quotes are probably a name. A sentence is one error inside another."""
        inside = match[0][1:-1]
        return match[0] if inside in self._field_names or len(inside.split()) > MOST_WORDS_IN_A_NAME else HIDDEN

    def _word(self, match: re.Match[str]) -> str:
        word = match[0].strip(PUNCTUATION)
        parts = word.lower().split("_")  # As in PERMISSION_DENIED.
        is_public = not word or word.lower() in self._public_words or self._public_words.issuperset(parts)
        return match[0] if is_public else match[0].replace(word, HIDDEN, 1)


def _texts_under(key: str, node: Any) -> Iterator[str]:
    """The text of every member with this key, at any depth."""
    if isinstance(node, list):
        for item in node:
            yield from _texts_under(key, item)
    elif isinstance(node, dict):
        if isinstance(node.get(key), str):
            yield node[key].strip()
        yield from _texts_under(key, list(node.values()))
