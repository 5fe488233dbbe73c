"""Writes Singer messages to stdout, a batch of records at a time."""

import sys
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct
from singer_sdk.contrib.msgspec import MsgSpecWriter, encoder
from singer_sdk.singerlib import Message, StateMessage

from source_admob.errors import AdmobError


class _Record(Struct, tag="RECORD", gc=False):
    stream: str
    record: dict[str, Any]
    time_extracted: str


class Writer(MsgSpecWriter):
    def __init__(self) -> None:
        super().__init__()
        self._stdout = sys.stdout  # During a sync, sys.stdout is pointed away from it.

    def write_message(self, message: Message) -> None:
        """The SDK's own state is left out: it would replace the connector's with an empty bookmark."""
        if not isinstance(message, StateMessage):
            self._send(self.format_message(message))

    def write_state(self, bookmarks: dict[str, Any]) -> None:
        self._send(self.format_message(StateMessage({"bookmarks": bookmarks})))

    def write_records(self, stream: str, rows: list[dict[str, Any]]) -> None:
        now = datetime.now(UTC).isoformat(timespec="microseconds")
        self._send(encoder.encode_lines([_Record(stream, row, now) for row in rows]))

    def _send(self, lines: bytes | bytearray) -> None:
        try:
            self._stdout.buffer.write(lines)
            self._stdout.buffer.flush()
        except OSError as error:
            raise AdmobError(f"The sync stopped, since stdout can't be written to: {error.strerror}.") from None
