"""Bounds the rows that the workers hold together, however many workers there are."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class MemoryBudget:
    """Room for one full reply."""

    def __init__(self) -> None:
        self._shares: list[float] = []
        self._freed = threading.Condition()

    def take(self, share: float) -> None:
        """Waits until there is room for this share of a full reply."""
        with self._freed:
            self._freed.wait_for(lambda: sum(self._shares) + share <= 1)
            self._shares.append(share)

    def give_back(self, share: float) -> None:
        with self._freed:
            self._shares.remove(share)
            self._freed.notify_all()


class MemoryShare:
    """What one reader needs of the budget for the days that it is reading. It needs none until a reply arrives."""

    def __init__(self, budget: MemoryBudget) -> None:
        self._budget = budget
        self._share = 0.0
        self._is_taken = False

    @contextmanager
    def expect(self, share: float) -> Iterator[None]:
        """Within this, the first `take` takes the share, and the end gives it back."""
        self._share = share
        try:
            yield
        finally:
            if self._is_taken:
                self._budget.give_back(share)
                self._is_taken = False

    def take(self) -> None:
        if not self._is_taken:
            self._budget.take(self._share)
            self._is_taken = True
