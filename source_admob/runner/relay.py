"""Turns what the CDK's runner yields into the sync's output."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator

import msgspec
from airbyte_cdk.models import AirbyteMessage, AirbyteStreamStatus, ConfiguredAirbyteCatalog
from airbyte_cdk.utils import AirbyteTracedException

from source_admob.codes import Code
from source_admob.errors import SYSTEM, AdmobError, ConfigError
from source_admob.reports.receipts import RECEIPTS_STREAM
from source_admob.runner.checkpoints import Checkpoints
from source_admob.runner.handover import Handover
from source_admob.runner.messages import Batch, Item, status_message
from source_admob.sync import Sync

logger = logging.getLogger(__name__)

NO_SUCH_STREAM = "The source has no such stream. Refresh the source's schema, or restore the custom report."


class Relay:
    """Holds back the runner's statuses, since it would call report_days complete before its receipts are out."""

    def __init__(self, sync: Sync, catalog: ConfiguredAirbyteCatalog) -> None:
        self._sync = sync
        self._streams = [configured.stream.name for configured in catalog.streams]
        self._started: set[str] = set()
        self._records: Counter[str] = Counter()
        self._runner_failed = False
        self._checkpoints = Checkpoints(
            sync.ledgers,
            sync.summary.synced_at,
            sends_receipts=RECEIPTS_STREAM in self._streams,
            is_airbyte=any(configured.generation_id is not None for configured in catalog.streams),
        )

    def items(self, from_runner: Iterable[AirbyteMessage], to_run: ConfiguredAirbyteCatalog) -> Iterator[Item]:
        """`to_run` has the streams that the runner was given."""
        for status in (AirbyteStreamStatus.STARTED, AirbyteStreamStatus.RUNNING):
            for stream in self._streams:
                yield status_message(stream, status)
        try:
            for message in from_runner:
                for item in self._relayed(message):
                    if isinstance(item, Batch):
                        self._records[item.stream_name] += len(item.lines)
                    yield item
        except AirbyteTracedException:
            if not self._runner_failed:  # Otherwise it only sums up the errors that it has sent.
                raise
        for configured in to_run.streams:
            if configured.stream.name not in self._started:
                self._sync.summary.fail(ConfigError(NO_SUCH_STREAM, Code.NO_SUCH_STREAM), configured.stream.name)
        if RECEIPTS_STREAM in self._streams:
            yield self._checkpoints.state_of_receipts()
        for stream in self._streams:
            logger.info("Read %d records from %s stream", self._records[stream], stream)

    def _relayed(self, message: AirbyteMessage) -> Iterator[Item]:
        if isinstance(message, Handover):
            yield from self._checkpoints.take(message)
        elif message.record:
            yield Batch(message.record.stream, [msgspec.json.encode(message.record.data)])
        elif message.trace and (status := message.trace.stream_status):
            stream = status.stream_descriptor.name
            if status.status is AirbyteStreamStatus.STARTED:
                self._started.add(stream)
            elif status.status is not AirbyteStreamStatus.RUNNING and stream in self._sync.ledgers:
                yield from self._checkpoints.send_waiting(stream)
                yield self._checkpoints.state_of(stream)
        elif message.trace and (error := message.trace.error):
            self._runner_failed = True
            failure_type = error.failure_type.value if error.failure_type else SYSTEM
            failure = AdmobError(error.message, failure_type, Code.REQUEST_FAILED)
            self._sync.summary.fail(failure, error.stream_descriptor.name if error.stream_descriptor else "")
        elif not _is_state_of_receipts(message):
            yield message


def _is_state_of_receipts(message: AirbyteMessage) -> bool:
    saved = message.state.stream if message.state else None
    return saved is not None and saved.stream_descriptor.name == RECEIPTS_STREAM
