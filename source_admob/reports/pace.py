"""Bounds the requests that a whole sync has waiting on Google."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil

SLOW_SECONDS = 120  # Google's quotas count by the minute.


class Pace:
    def __init__(self, most_requests: int) -> None:
        self.most_requests = most_requests
        self._slow_until = 0.0
        self._requests = 0
        self._readers = 0
        self._changed = threading.Condition()

    def slow_down(self) -> None:
        """After a 429 or a timeout, requests go one at a time for a while."""
        self._slow_until = time.monotonic() + SLOW_SECONDS

    @contextmanager
    def request(self) -> Iterator[None]:
        """Waits until one more request may be sent, and counts it until its reply has arrived."""
        with self._changed:
            self._changed.wait_for(lambda: self._requests < self._limit())
            self._requests += 1
        try:
            yield
        finally:
            with self._changed:
                self._requests -= 1
                self._changed.notify_all()

    @contextmanager
    def reader(self) -> Iterator[None]:
        """Counts one account's report while it is being read."""
        with self._changed:
            self._readers += 1
        try:
            yield
        finally:
            with self._changed:
                self._readers -= 1

    def requests_for_each_reader(self) -> int:
        """An even share, which also bounds the replies that have arrived and aren't read yet."""
        return ceil(self._limit() / max(1, self._readers))

    def _limit(self) -> int:
        return 1 if time.monotonic() < self._slow_until else self.most_requests
