"""A tool's result: its command's JSON, how fresh that is, and what was cut to make it fit."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

# Assistants refuse or drop a result that is much longer.
MAX_CHARACTERS = 50_000

T = TypeVar("T")


class Freshness(Struct):
    """When the figures were read from AdMob. Accounts can differ, so there is an oldest and a newest time."""

    answered_at: datetime
    oldest_read_at: datetime | None
    newest_read_at: datetime | None

    @classmethod
    def of(cls, read_times: list[datetime | None]) -> "Freshness":
        known = [time for time in read_times if time]
        return cls(datetime.now(UTC), min(known, default=None), max(known, default=None))


class Cut(Struct):
    """A list of the answer that lost its last items."""

    path: str
    shown: int
    total: int
    text: str


class Result(Struct, Generic[T]):
    """`answer` is the command's JSON. All of it is there if `cut` is empty."""

    freshness: Freshness
    cut: list[Cut]
    answer: T


def result_of(answer: dict[str, Any], freshness: Freshness) -> dict[str, Any]:
    """Shortens the answer's longest list, in place, until the answer fits. No figure changes, so totals stay true."""
    lists = dict(_lists_in(answer))
    totals = {path: len(items) for path, items in lists.items()}
    while (excess := _length(answer) - MAX_CHARACTERS) > 0 and any(lists.values()):
        longest = max(lists.values(), key=_length)
        # At most half at a time, since another list may then be the longest.
        share_kept = max(0.5, 1 - excess / _length(longest))
        del longest[int(len(longest) * share_kept) :]
    cuts = [_cut(path, len(items), totals[path]) for path, items in lists.items() if len(items) < totals[path]]
    return msgspec.to_builtins(Result(freshness, cuts, answer))


def _lists_in(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for name, value in fields.items():
        if isinstance(value, list):
            yield prefix + name, value
        elif isinstance(value, dict):
            yield from _lists_in(value, f"{prefix}{name}.")


def _length(value: Any) -> int:
    return len(msgspec.json.encode(value).decode())


def _cut(path: str, shown: int, total: int) -> Cut:
    text = (
        f"`{path}` was cut to the first {shown:,} of its {total:,} items, to keep the answer within"
        f" {MAX_CHARACTERS:,} characters. Don't add up what is shown: use the answer's totals, or ask for less."
    )
    return Cut(path, shown, total, text)
