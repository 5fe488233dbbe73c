"""A tool's result: its command's JSON, how fresh that is, and what was cut to make it fit."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any, Generic, Self, TypeVar

import msgspec

# One client replaces a result of over 50,000 characters with the path of a file, and others add to what they get.
MOST_CHARACTERS = 40_000

T = TypeVar("T")


@dataclass(frozen=True)
class Freshness:
    """When the figures were read from AdMob. Accounts can differ, so there is an oldest and a newest time."""

    answered_at: datetime
    oldest_read_at: datetime | None
    newest_read_at: datetime | None

    @classmethod
    def of(cls, read_times: list[datetime | None]) -> Self:
        known = [time for time in read_times if time]
        return cls(datetime.now(UTC), min(known, default=None), max(known, default=None))


@dataclass(frozen=True)
class Cut:
    """A list of the answer that lost its last items."""

    path: str
    shown: int
    total: int
    text: str


@dataclass(frozen=True, kw_only=True)
class Result(Generic[T]):
    """`answer` is the command's JSON. All of it is there if `cut` is empty."""

    ignored: list[str] = field(default_factory=list)  # A sentence for each argument that the tool doesn't have.
    freshness: Freshness
    cut: list[Cut] = field(default_factory=list)
    answer: T


def as_text(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def cut_to_fit(result: dict[str, Any]) -> None:
    """Shortens the answer's longest list until the whole result fits. No figure changes, so totals stay true."""
    lists = dict(_lists_in(result["answer"]))
    totals = {path: len(items) for path, items in lists.items()}
    while (excess := _length(result) - MOST_CHARACTERS) > 0 and any(lists.values()):
        longest = max(filter(None, lists.values()), key=_length)
        # At most half at a time, since another list may then be the longest.
        share_kept = max(0.5, 1 - excess / _length(longest))
        del longest[int(len(longest) * share_kept) :]
        shown = {path: len(items) for path, items in lists.items() if len(items) < totals[path]}
        result["cut"] = [asdict(_cut(path, count, totals[path])) for path, count in shown.items()]


def _lists_in(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for name, value in fields.items():
        if isinstance(value, list):
            yield prefix + name, value
        elif isinstance(value, dict):
            yield from _lists_in(value, f"{prefix}{name}.")


def _length(value: Any) -> int:
    return len(as_text(value))


def _cut(path: str, shown: int, total: int) -> Cut:
    text = (
        f"`{path}` was cut to the first {shown:,} of its {total:,} items, to keep the result within"
        f" {MOST_CHARACTERS:,} characters. Don't add up what is shown: use the answer's totals, or ask for less."
    )
    return Cut(path, shown, total, text)
