"""Wraps a stream's partitions, which are what the CDK's runner gives to its workers."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from airbyte_cdk.models import FailureType
from airbyte_cdk.sources.message import NoopMessageRepository
from airbyte_cdk.sources.streams.concurrent.abstract_stream import AbstractStream
from airbyte_cdk.sources.streams.concurrent.cursor import Cursor, FinalStateCursor
from airbyte_cdk.sources.streams.concurrent.default_stream import DefaultStream
from airbyte_cdk.sources.streams.concurrent.partitions.partition import Partition
from airbyte_cdk.sources.streams.concurrent.partitions.partition_generator import PartitionGenerator
from airbyte_cdk.sources.types import Record
from airbyte_cdk.utils import AirbyteTracedException

from source_admob.components.requester import publisher_id_of
from source_admob.errors import IgnoredError, explained, is_expected
from source_admob.runner.mistakes import failure_in_manifest
from source_admob.summary import AccountSummary, Summary

_counting = threading.Lock()


def by_account(report: AbstractStream, summary: Summary) -> AbstractStream:
    """Left alone, the runner would read one account's slices at once, in any order, and save the cursor's state."""

    def partitions() -> Iterator[Partition]:
        with _reporting_to(AccountSummary(summary, report.name, "")):
            for _, slices in groupby(report.generate_partitions(), key=_publisher_id):
                yield _Partitions(list(slices))

    return _with_partitions(report, partitions, FinalStateCursor(report.name, None, NoopMessageRepository()))


def counted(stream: AbstractStream, summary: Summary) -> AbstractStream:
    """Any other stream's rows and failures go to the summary, with their account if its slices have one."""

    def partitions() -> Iterator[Partition]:
        with _reporting_to(AccountSummary(summary, stream.name, "")):
            for partition in stream.generate_partitions():
                yield _CountedPartition([partition], AccountSummary(summary, stream.name, _publisher_id(partition)))

    return _with_partitions(stream, partitions, stream.cursor)


def _with_partitions(
    stream: AbstractStream, partitions: Callable[[], Iterator[Partition]], cursor: Cursor
) -> AbstractStream:
    return DefaultStream(
        partition_generator=_Generator(partitions),
        name=stream.name,
        json_schema=stream.get_json_schema,
        primary_key=[],
        cursor_field=None,
        logger=logging.getLogger(f"airbyte.{stream.name}"),
        cursor=cursor,
        block_simultaneous_read=stream.block_simultaneous_read,
    )


@dataclass
class _Generator(PartitionGenerator):
    partitions: Callable[[], Iterator[Partition]]

    def generate(self) -> Iterable[Partition]:
        return self.partitions()


@dataclass(eq=False)
class _Partitions(Partition):
    """One worker reads these, in order."""

    partitions: list[Partition]

    def read(self) -> Iterable[Record]:
        for each in self.partitions:
            yield from each.read()

    def to_slice(self) -> Mapping[str, Any] | None:
        return self.partitions[0].to_slice()

    def stream_name(self) -> str:
        return self.partitions[0].stream_name()

    def __hash__(self) -> int:
        return hash(self.partitions[0])


@dataclass(eq=False)
class _CountedPartition(_Partitions):
    summary: AccountSummary

    def read(self) -> Iterable[Record]:
        with _reporting_to(self.summary):
            if self.summary.publisher_id:
                self._count(0)  # An account that has no rows is in the summary too.
            try:
                for record in super().read():
                    self._count(1)
                    yield record
            except IgnoredError as refusal:
                self.summary.warn(refusal.code, str(refusal))

    def _count(self, rows: int) -> None:
        with _counting:
            self.summary.tally.rows += rows


@contextmanager
def _reporting_to(summary: AccountSummary) -> Iterator[None]:
    """A failure is raised again, in the form whose words the runner keeps, so that no cursor moves past it."""
    try:
        yield
    except Exception as error:
        failure = explained(error) if is_expected(error) else failure_in_manifest(error)
        if not failure:
            raise
        summary.fail(failure)
        raise AirbyteTracedException(str(failure), str(failure), FailureType(failure.failure_type)) from None


def _publisher_id(partition: Partition) -> str:
    return publisher_id_of(partition.to_slice() or {})
