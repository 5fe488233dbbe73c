"""The CDK's declarative source, with one change to how it schedules reports."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from airbyte_cdk.sources.declarative.concurrent_declarative_source import ConcurrentDeclarativeSource
from airbyte_cdk.sources.declarative.models import ConcurrencyLevel
from airbyte_cdk.sources.message import NoopMessageRepository
from airbyte_cdk.sources.streams.concurrent.abstract_stream import AbstractStream
from airbyte_cdk.sources.streams.concurrent.cursor import FinalStateCursor
from airbyte_cdk.sources.streams.concurrent.default_stream import DefaultStream
from airbyte_cdk.sources.streams.concurrent.partitions.partition import Partition
from airbyte_cdk.sources.streams.concurrent.partitions.partition_generator import PartitionGenerator
from airbyte_cdk.sources.types import Record

from source_admob.sync import Sync


class Runner(ConcurrentDeclarativeSource):
    @property
    def concurrency_level(self) -> int:
        """The CDK sizes its pool of workers by this, and doesn't keep it."""
        declared = self._source_config.get("concurrency_level")
        if not declared:
            return self._LOWEST_SAFE_CONCURRENCY_LEVEL
        return int(self._constructor.create_component(ConcurrencyLevel, declared, self._config).get_concurrency_level())

    def streams(self, config: Mapping[str, Any]) -> list[AbstractStream]:
        self.logger.setLevel(logging.WARNING)  # It would log that no record was read from any report.
        reports = Sync.of(config).ledgers
        return [_by_account(stream) if stream.name in reports else stream for stream in super().streams(config)]


def _by_account(report: AbstractStream) -> AbstractStream:
    """Left alone, the runner would read one account's slices at once, in any order, and save the cursor's state."""
    return DefaultStream(
        partition_generator=_AccountPartitions(report),
        name=report.name,
        json_schema=report.get_json_schema,
        primary_key=[],
        cursor_field=None,
        logger=logging.getLogger(f"airbyte.{report.name}"),
        cursor=FinalStateCursor(report.name, None, NoopMessageRepository()),
    )


@dataclass
class _AccountPartitions(PartitionGenerator):
    report: AbstractStream

    def generate(self) -> Iterable[Partition]:
        for _, slices in groupby(self.report.generate_partitions(), key=_publisher_id):
            yield _AccountPartition(list(slices))


@dataclass(eq=False)
class _AccountPartition(Partition):
    """All of one account's slices, for one worker."""

    slices: list[Partition]

    def read(self) -> Iterable[Record]:
        for each in self.slices:
            yield from each.read()

    def to_slice(self) -> Mapping[str, Any] | None:
        return self.slices[0].to_slice()

    def stream_name(self) -> str:
        return self.slices[0].stream_name()

    def __hash__(self) -> int:
        return hash(self.slices[0])


def _publisher_id(partition: Partition) -> str:
    return str((partition.to_slice() or {})["publisher_id"])
