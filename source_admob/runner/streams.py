"""The CDK's declarative source, with its mistakes named and its streams fitted to a sync."""

import logging
from collections.abc import Mapping
from typing import Any

from airbyte_cdk.sources.declarative.concurrent_declarative_source import ConcurrentDeclarativeSource
from airbyte_cdk.sources.declarative.models import ConcurrencyLevel
from airbyte_cdk.sources.streams.concurrent.abstract_stream import AbstractStream
from jsonschema import ValidationError

from source_admob.errors import AdmobError
from source_admob.runner.mistakes import Node, located, refused_by_schema, schema_mistake
from source_admob.runner.partitions import by_account, counted
from source_admob.sync import Sync

Definitions = list[dict[str, Any]]


class Runner(ConcurrentDeclarativeSource):
    def __init__(self, *arguments: Any, source_config: dict[str, Any]) -> None:
        try:
            super().__init__(*arguments, source_config=source_config)
        except ValidationError as error:
            manifest = Node(self._source_config)
            mistake = schema_mistake(manifest, self._declarative_component_schema)
            raise mistake or refused_by_schema(error.__cause__, manifest) from None
        except Exception as error:  # noqa: BLE001
            raise located(error, Node(source_config)) from None

    @property
    def concurrency_level(self) -> int:
        """The CDK sizes its pool of workers by this, and doesn't keep it."""
        declared = self._source_config.get("concurrency_level")
        if not declared:
            return self._LOWEST_SAFE_CONCURRENCY_LEVEL
        return int(self._constructor.create_component(ConcurrencyLevel, declared, self._config).get_concurrency_level())

    def streams(self, config: Mapping[str, Any]) -> list[AbstractStream]:
        self.logger.setLevel(logging.WARNING)  # It would log that no record was read from any report.
        try:
            streams = super().streams(config)
        except AdmobError:
            raise
        except Exception as error:  # noqa: BLE001
            raise located(error, Node(self._source_config)) from None
        return [_for_reading(stream, Sync.of(config)) for stream in streams]

    def _create_streams(self, selected_configs: Definitions, all_configs: Definitions) -> list[AbstractStream]:
        """One at a time, so that a mistake can name its stream."""
        streams = []
        for stream in Node({"streams": selected_configs})["streams"].children():
            try:
                streams += super()._create_streams([stream.value], all_configs)
            except Exception as error:  # noqa: BLE001
                raise schema_mistake(stream, self._declarative_component_schema) or located(error, stream) from None
        return streams

    @staticmethod
    def _initialize_cache_for_parent_streams(
        stream_configs: Definitions, all_stream_configs: Definitions | None = None
    ) -> Definitions:
        """No cache: it ignores the login, and the CDK looks for a `requester` that our retrievers needn't have."""
        return stream_configs


def _for_reading(stream: AbstractStream, sync: Sync) -> AbstractStream:
    if stream.name in sync.ledgers:
        return by_account(stream, sync.summary)
    return counted(stream, sync.summary) if stream.name in sync.selected_columns else stream
