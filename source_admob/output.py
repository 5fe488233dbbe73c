"""Writes the Airbyte protocol. Everything that leaves the process passes here, and has its secrets masked."""

import logging
import time
from collections import Counter
from contextlib import suppress
from typing import Any, BinaryIO

import msgspec
from airbyte_cdk.models import AirbyteMessageSerializer, AirbyteStateStats

from source_admob.config import mask
from source_admob.runner.messages import Batch, Item

# Debug lines appear only when asked for, and then as INFO, which Airbyte's log viewer shows.
LEVELS = {logging.CRITICAL: "FATAL", logging.ERROR: "ERROR", logging.WARNING: "WARN"}
FREE_TEXT = frozenset({"message", "internal_message", "stack_trace", "cause"})


class OutputClosed(BaseException):
    """Nobody reads stdout any more. No handler of a stream's errors may catch this."""


class Output(logging.Handler):
    def __init__(self, stream: BinaryIO) -> None:
        super().__init__()
        self._stream = stream
        self._records_since_state: Counter[str] = Counter()

    def write(self, item: Item) -> None:
        if isinstance(item, Batch):
            self._write_records(item)
            return
        if item.state and item.state.stream:
            count = self._records_since_state.pop(item.state.stream.stream_descriptor.name, 0)
            item.state.sourceStats = AirbyteStateStats(recordCount=float(count))
        message = AirbyteMessageSerializer.dump(item)
        self._send(msgspec.json.encode(message if item.state else _masked(message)) + b"\n")

    def emit(self, record: logging.LogRecord) -> None:
        log = {"level": LEVELS.get(record.levelno, "INFO"), "message": self.format(record)}
        summary = {"summary": record.summary} if hasattr(record, "summary") else {}
        with suppress(OutputClosed):  # In a worker, it would hang the CDK's runner. The next `write` raises it.
            self._send(msgspec.json.encode(_masked({"type": "LOG", "log": log | summary})) + b"\n")

    def _write_records(self, batch: Batch) -> None:
        self._records_since_state[batch.stream_name] += len(batch.lines)
        stream, now = msgspec.json.encode(batch.stream_name), time.time_ns() // 1_000_000
        head, tail = b'{"type":"RECORD","record":{"stream":%s,"emitted_at":%d,"data":' % (stream, now), b"}}\n"
        self._send(b"".join([head, (tail + head).join(batch.lines), tail]))

    def _send(self, lines: bytes) -> None:
        self.acquire()  # Workers log while records are written.
        try:
            self._stream.write(lines)
            self._stream.flush()
        except OSError as error:
            raise OutputClosed(error) from None
        finally:
            self.release()


def _masked(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _masked(item, name) for name, item in value.items()}
    if isinstance(value, str) and key in FREE_TEXT:
        return mask(value).encode(errors="replace").decode()
    if isinstance(value, list):
        return [_masked(item) for item in value]
    return value
