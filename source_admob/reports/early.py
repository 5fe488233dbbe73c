"""Sends an account's next requests early, so that they wait on Google together.

Only the waiting overlaps. Replies are unpacked and read one by one, in the order of a sync that sends nothing early.
"""

import threading
from collections.abc import Iterable
from concurrent.futures import Future
from typing import Protocol

from source_admob.reports.memory import MemoryShare
from source_admob.reports.pace import Pace
from source_admob.reports.report import Fetched, Query


class DroppedError(Exception):
    """Ends a request whose reply nobody wants any more."""


class Turn:
    """Holds a request's thread back, once its reply has arrived, until the reader gets to it."""

    def __init__(self) -> None:
        self.reply_arrived = threading.Event()
        self.may_be_read = threading.Event()
        self._is_dropped = False

    def wait(self) -> None:
        self.reply_arrived.set()
        self.may_be_read.wait()
        self.raise_if_dropped()

    def drop(self) -> None:
        self._is_dropped = True
        self.may_be_read.set()

    def raise_if_dropped(self) -> None:
        if self._is_dropped:
            raise DroppedError


class FetchInTurn(Protocol):
    def __call__(self, query: Query, turn: Turn | None = None) -> Fetched:
        """Without a turn, the reply is read as soon as it has arrived."""


class EarlyRequests:
    """One account's requests for detail. A reply takes its share of memory only when its turn comes."""

    def __init__(self, fetch: FetchInTurn, pace: Pace, memory: MemoryShare) -> None:
        self._fetch = fetch
        self._pace = pace
        self._memory = memory
        self._sent: dict[Query, tuple[Turn, Future[Fetched]]] = {}

    @property
    def has_room(self) -> bool:
        return len(self._sent) < self._pace.requests_for_each_reader()

    def send(self, query: Query) -> None:
        if query not in self._sent:
            turn, outcome = Turn(), Future[Fetched]()
            self._sent[query] = turn, outcome
            threading.Thread(target=self._run, args=(query, turn, outcome), daemon=True).start()

    def fetch(self, query: Query) -> Fetched:
        """The answer, whether or not the query was sent early."""
        self.send(query)
        turn, outcome = self._sent.pop(query)
        turn.reply_arrived.wait()
        self._memory.take()
        turn.may_be_read.set()
        return outcome.result()

    def drop(self, queries: Iterable[Query | None]) -> None:
        for query in self._sent.keys() & set(queries):
            turn, _ = self._sent.pop(query)
            turn.drop()

    def drop_all(self) -> None:
        self.drop(self._sent)

    def _run(self, query: Query, turn: Turn, outcome: Future[Fetched]) -> None:
        try:
            outcome.set_result(self._fetch(query, turn))
        except Exception as error:  # noqa: BLE001  # The reader gets it.
            outcome.set_exception(error)
        finally:
            turn.reply_arrived.set()
