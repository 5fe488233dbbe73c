"""One of the connector's streams, as a Singer stream."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from airbyte_cdk.models import AirbyteStream, ConfiguredAirbyteStream, DestinationSyncMode, SyncMode
from singer_sdk import Stream, Tap
from singer_sdk.helpers.types import Context
from singer_sdk.mapper import SameRecordTransform, StreamMap
from singer_sdk.singerlib import Metadata, MetadataMapping, Schema, SchemaMessage
from singer_sdk.singerlib.catalog import REPLICATION_FULL_TABLE

from source_admob.reports.receipts import RECEIPTS_STREAM
from tap_admob.catalog import Choice

MICRO = Decimal("0.000001")
LIST_BOOKKEEPING = ("publisher_id", "synced_at")
AIRBYTE_DELETED = "_ab_cdc_deleted_at"
SINGER_DELETED = "_sdc_deleted_at"


class AdmobStream(Stream):
    """`relay` is the tap's method that syncs streams."""

    def __init__(self, tap: Tap, discovered: AirbyteStream, relay: Callable[[Sequence["AdmobStream"]], None]) -> None:
        self._discovered = discovered
        self._relay = relay
        columns = discovered.json_schema.get("properties", {})
        self._columns = {_singer_name(name): column for name, column in columns.items()}
        schema = Schema.from_dict({**discovered.json_schema, "properties": self._columns})
        super().__init__(tap, schema, discovered.name)
        self._money_columns = [name for name in self._columns if f"{name}_micros" in self._columns]
        self._is_report = SINGER_DELETED in self._columns
        self.selected_by_default = discovered.json_schema["x-suggested"]
        self.primary_keys = [column for (column,) in discovered.source_defined_primary_key or []]
        if SyncMode.incremental in discovered.supported_sync_modes and discovered.default_cursor_field:
            (self.replication_key,) = discovered.default_cursor_field
        else:
            self.forced_replication_method = REPLICATION_FULL_TABLE

    @cached_property
    def metadata(self) -> MetadataMapping:
        """As discovered, this has no `selected`: that is the user's to write."""
        metadata = MetadataMapping.get_standard_metadata(
            schema=self.schema,
            key_properties=self.primary_keys,
            valid_replication_keys=[self.replication_key] if self.replication_key else None,
            replication_method=self.forced_replication_method,
            selected_by_default=self.selected_by_default,
        )
        for name, column in self._columns.items():
            node = metadata["properties", name]
            node.selected_by_default = True
            if self._is_always_sent(name, column):
                node.inclusion = Metadata.InclusionType.AUTOMATIC
        return metadata

    @property
    def stream_maps(self) -> list[StreamMap]:
        """The SDK's dry run takes its SCHEMA message from here. There are no maps, only the selected columns."""
        return [SameRecordTransform(self.name, self.schema_message().schema, self.primary_keys, None)]

    @property
    def has_bookmark(self) -> bool:
        """A report keeps its bookmark under FULL_TABLE too, since that says which rows to withdraw."""
        if self._is_report:
            return True
        return self.name != RECEIPTS_STREAM and self.replication_method != REPLICATION_FULL_TABLE

    @property
    def resends(self) -> bool:
        return self._is_report and self.replication_method == REPLICATION_FULL_TABLE

    def choose(self, choice: Choice | None) -> None:
        """Follow the catalog. Without a choice, the stream is deselected."""
        if choice:
            for name in choice.deselected_columns:
                self.metadata["properties", name].selected = False
            if choice.full_table:
                self.forced_replication_method = REPLICATION_FULL_TABLE
        self.selected = choice is not None

    def schema_message(self) -> SchemaMessage:
        cursor = [self.replication_key] if self.replication_key else None
        return SchemaMessage(self.name, self._selected_part(self.schema), self.primary_keys, cursor)

    def configured(self) -> ConfiguredAirbyteStream:
        """It has only the selected columns, so that the connector sends its days again when they change."""
        stream = replace(self._discovered, json_schema=self._selected_part(self._discovered.json_schema))
        mode = SyncMode.incremental if self.has_bookmark else SyncMode.full_refresh
        return ConfiguredAirbyteStream(stream, mode, DestinationSyncMode.append)

    def conform(self, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Make money an exact decimal, and keep the selected columns, by Singer's names. The rest is typed already."""
        for name in self._money_columns:
            micros_name = f"{name}_micros"
            for row in rows:
                if (micros := row.get(micros_name)) is not None:
                    row[name] = MICRO * micros
        if self._is_report:
            for row in rows:
                row[SINGER_DELETED] = row.pop(AIRBYTE_DELETED)
        for name in self._columns:
            if not self.mask["properties", name]:
                for row in rows:
                    row.pop(name, None)
        return rows

    def get_records(self, context: Context | None) -> Iterable[dict[str, Any]]:
        """The SDK's dry run syncs a stream alone. The relay writes all of its records, so none is left to return."""
        self._relay([self])
        return ()

    def _is_always_sent(self, name: str, column: dict[str, Any]) -> bool:
        """Of a report only metrics can be deselected, and of a receipt nothing."""
        if self._is_report or self.name == RECEIPTS_STREAM:
            return not column.get("x-metric")
        return name in LIST_BOOKKEEPING

    def _selected_part(self, schema: dict[str, Any]) -> dict[str, Any]:
        columns = schema.get("properties", {})
        selected = {name: columns[name] for name in columns if self.mask["properties", _singer_name(name)]}
        return schema | {"properties": selected}


def _singer_name(column: str) -> str:
    return SINGER_DELETED if column == AIRBYTE_DELETED else column
