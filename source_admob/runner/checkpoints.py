"""Sends a report's days between two STATE messages: one that marks them open, and one that closes them."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping

import msgspec
from airbyte_cdk.models import AirbyteMessage

from source_admob.codes import Code
from source_admob.errors import ConfigError
from source_admob.reports.advice import START_AFRESH
from source_admob.reports.delivery import Delivery
from source_admob.reports.ledger import Ledger
from source_admob.reports.receipts import RECEIPTS_STREAM
from source_admob.runner.handover import Handover
from source_admob.runner.messages import Item, batches, state_message

MAX_STATE_BYTES = 9_000_000  # Airbyte passes all streams' states through one request of at most 10 MB.

# A STATE holds every account. One pair for each delivery would grow with the square of the accounts, so small
# deliveries wait until they are this many times the state's size, or this large, or have waited this long.
STATE_SIZES_TO_GATHER = 20
MOST_BYTES_TO_GATHER = 32_000_000
MOST_SECONDS_TO_GATHER = 60
RECEIPT_BYTES = 350


class Checkpoints:
    def __init__(
        self, ledgers: Mapping[str, Ledger], synced_at: str, *, sends_receipts: bool, is_airbyte: bool
    ) -> None:
        self._receipts_sent = 0
        self._ledgers = ledgers
        self._synced_at = synced_at
        self._sends_receipts = sends_receipts
        self._is_airbyte = is_airbyte
        self._waiting: dict[str, list[tuple[str, Delivery]]] = defaultdict(list)  # Each with its publisher id.
        self._waiting_bytes = dict.fromkeys(ledgers, 0)
        self._last_sent = dict.fromkeys(ledgers, time.monotonic())
        self._state_bytes = {stream: len(msgspec.json.encode(ledger.as_state())) for stream, ledger in ledgers.items()}

    def take(self, handover: Handover) -> Iterator[Item]:
        stream, delivery = handover.stream_name, handover.delivery
        self._waiting[stream].append((handover.publisher_id, delivery))
        self._waiting_bytes[stream] += delivery.record_bytes + RECEIPT_BYTES * len(delivery.receipts)
        enough = min(STATE_SIZES_TO_GATHER * self._state_bytes[stream], MOST_BYTES_TO_GATHER)
        if self._waiting_bytes[stream] >= enough or time.monotonic() - self._last_sent[stream] > MOST_SECONDS_TO_GATHER:
            yield from self.send_waiting(stream)
        handover.taken.set()

    def send_waiting(self, stream: str) -> Iterator[Item]:
        ledger, waiting = self._ledgers[stream], self._waiting.pop(stream, [])
        self._waiting_bytes[stream], self._last_sent[stream] = 0, time.monotonic()
        records = [lines for _, delivery in waiting for lines in delivery.records]
        if records:
            for publisher_id, delivery in waiting:
                ledger.update(publisher_id, delivery.before)
            yield self.state_of(stream)
        for lines in records:
            for batch in batches(stream, lines):
                ledger.records += len(batch.lines)
                yield batch
        receipts = [receipt for _, delivery in waiting for receipt in delivery.receipts] if self._sends_receipts else []
        yield from batches(RECEIPTS_STREAM, map(msgspec.json.encode, receipts))
        for publisher_id, delivery in waiting:
            ledger.update(publisher_id, delivery.after)
        if records:
            yield self.state_of(stream)
        if receipts:
            self._receipts_sent += len(receipts)
            yield self.state_of_receipts()

    def state_of(self, stream: str) -> AirbyteMessage:
        state = self._ledgers[stream].as_state()
        self._state_bytes[stream] = len(msgspec.json.encode(state))
        if self._is_airbyte and sum(self._state_bytes.values()) > MAX_STATE_BYTES:
            raise ConfigError(
                "The state of these accounts and reports would pass Airbyte's limit of 10 MB. Split the accounts "
                "over several connections, with publisher_ids. A state keeps the accounts that are left out, so in "
                f"this connection, for each report, {START_AFRESH}",
                Code.BAD_STATE,
            )
        return state_message(stream, state)

    def state_of_receipts(self) -> AirbyteMessage:
        """Nothing resumes from it. It has a count, since two equal states may have no record between them."""
        return state_message(RECEIPTS_STREAM, {"checked_at": self._synced_at, "records": self._receipts_sent})
