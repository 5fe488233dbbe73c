"""Bounds the rows that the workers hold together, however many workers there are."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class MemoryBudget:
    def __init__(self, full_replies: float) -> None:
        self._full_replies = full_replies
        self._shares: list[float] = []
        self._freed = threading.Condition()

    @contextmanager
    def reserve(self, share: float) -> Iterator[None]:
        """Waits until there is room for this share of a full reply, and holds it."""
        with self._freed:
            self._freed.wait_for(lambda: sum(self._shares) + share <= self._full_replies)
            self._shares.append(share)
        try:
            yield
        finally:
            with self._freed:
                self._shares.remove(share)
                self._freed.notify_all()
