"""The parts of the Airbyte protocol that a destination needs. Every other field and message type is ignored."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from admob_pipeline.common.errors import AdmobError
from source_admob.config import mask


class Stream(msgspec.Struct):
    name: str
    json_schema: dict[str, Any]
    supported_sync_modes: list[str] = []
    source_defined_cursor: bool | None = None
    default_cursor_field: list[str] | None = None
    source_defined_primary_key: list[list[str]] | None = None

    @property
    def is_incremental(self) -> bool:
        return "incremental" in self.supported_sync_modes


class Catalog(msgspec.Struct):
    streams: list[Stream]


class Record(msgspec.Struct, gc=False):
    stream: str
    data: dict[str, Any]
    emitted_at: int


class Descriptor(msgspec.Struct):
    name: str


class StreamState(msgspec.Struct):
    stream_descriptor: Descriptor
    stream_state: msgspec.Raw = msgspec.Raw(b"null")


class State(msgspec.Struct):
    type: str | None = None
    stream: StreamState | None = None


class Error(msgspec.Struct):
    message: str | None = None
    internal_message: str | None = None
    failure_type: str | None = None
    stream_descriptor: Descriptor | None = None

    def __str__(self) -> str:
        return mask(self.message or self.internal_message or "The source failed, and gave no reason.")


class StreamStatus(msgspec.Struct):
    stream_descriptor: Descriptor
    status: str


class Trace(msgspec.Struct):
    error: Error | None = None
    stream_status: StreamStatus | None = None


class Log(msgspec.Struct):
    level: str
    message: str
    summary: dict[str, Any] | None = None


class Message(msgspec.Struct, gc=False):
    record: Record | None = None
    state: State | None = None
    trace: Trace | None = None
    log: Log | None = None
    catalog: Catalog | None = None


_decode = msgspec.json.Decoder(Message).decode


def decode(line: bytes) -> Message:
    """Stray prints count as logs, as in Airbyte. A damaged message is an error: it may have been a record."""
    if line.startswith(b"{"):
        try:
            return _decode(line)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise AdmobError(f"The source was cut off, or sent a damaged message: {error}") from None
    return Message(log=Log("INFO", line.decode(errors="replace").rstrip()))


def configured_catalog(streams: Sequence[Stream], *, incremental: bool) -> bytes:
    """The `--catalog` file. It has no `generation_id`, by which the connector knows that Airbyte's limits apply."""
    entries = []
    for stream in streams:
        resumes = incremental and stream.is_incremental
        entries.append(
            {
                "stream": stream,
                "sync_mode": "incremental" if resumes else "full_refresh",
                "destination_sync_mode": "append_dedup" if resumes else "overwrite",
                "cursor_field": stream.default_cursor_field,
                "primary_key": stream.source_defined_primary_key,
            }
        )
    return msgspec.json.encode({"streams": entries})


def saved_states(states: Mapping[str, str]) -> bytes:
    """The `--state` file, from each stream's state as JSON text."""
    streams = (StreamState(Descriptor(name), msgspec.Raw(state)) for name, state in states.items())
    return msgspec.json.encode([State("STREAM", stream) for stream in streams])
