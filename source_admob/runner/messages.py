"""Makes the messages that the source sends itself."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import msgspec
from airbyte_cdk import models
from airbyte_cdk.utils import AirbyteTracedException
from airbyte_cdk.utils.stream_status_utils import as_airbyte_message

from source_admob.config import mask

BATCH_ROWS = 200


@dataclass
class Batch:
    """Some of a stream's records, each as JSON. Our commands write these without making a message of each."""

    stream_name: str
    lines: list[bytes]

    @property
    def rows(self) -> list[dict[str, Any]]:
        return [msgspec.json.decode(line) for line in self.lines]


Item = models.AirbyteMessage | Batch


def batches(stream: str, lines: Iterable[bytes]) -> Iterator[Batch]:
    rest = iter(lines)
    while batch := list(islice(rest, BATCH_ROWS)):
        yield Batch(stream, batch)


def state_message(stream: str, state: Mapping[str, Any]) -> models.AirbyteMessage:
    content = models.AirbyteStreamState(models.StreamDescriptor(stream), models.AirbyteStateBlob(state))
    return models.AirbyteMessage(
        models.Type.STATE, state=models.AirbyteStateMessage(models.AirbyteStateType.STREAM, content)
    )


def status_message(stream: str, status: models.AirbyteStreamStatus) -> models.AirbyteMessage:
    return as_airbyte_message(models.StreamDescriptor(stream), status)


def error_message(text: str, failure_type: str, stream: str | None = None) -> models.AirbyteMessage:
    failure = AirbyteTracedException(mask(text), mask(text), models.FailureType(failure_type))
    return failure.as_airbyte_message(models.StreamDescriptor(stream) if stream else None)
