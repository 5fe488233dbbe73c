"""Reads what a Singer catalog chooses: streams, columns and replication methods.

Schemas and keys always come from the connector, so a stale or edited catalog can't change a stream's grain.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Struct
from singer_sdk.singerlib.catalog import REPLICATION_FULL_TABLE, REPLICATION_INCREMENTAL

from source_admob.config import ConfigError


@dataclass(frozen=True)
class Choice:
    """How one selected stream is to be synced."""

    full_table: bool = False
    deselected_columns: frozenset[str] = frozenset()


class _Metadata(Struct, frozen=True, rename="kebab"):
    selected: bool | None = None
    selected_by_default: bool | None = None
    replication_method: str | None = None
    forced_replication_method: str | None = None


class _Node(Struct):
    breadcrumb: tuple[str, ...]
    metadata: _Metadata


class _Schema(Struct, frozen=True):
    """Stitch's older catalogs make their selection here, and the SDK's reader drops it."""

    selected: bool | None = None
    properties: dict[str, "_Schema"] = {}


class _Entry(Struct):
    tap_stream_id: str = ""
    stream: str = ""
    selected: bool | None = None
    replication_method: str | None = None
    schema: _Schema = _Schema()
    metadata: list[_Node] = []

    @property
    def name(self) -> str:
        return self.tap_stream_id or self.stream

    def at(self, *breadcrumb: str) -> _Metadata:
        return next((node.metadata for node in self.metadata if node.breadcrumb == breadcrumb), _Metadata())


class _Catalog(Struct):
    streams: list[_Entry]


def read_choices(content: Any, streams: Collection[str]) -> dict[str, Choice]:
    """The selected streams by name. Each must be one of `streams`."""
    try:
        entries = msgspec.convert(content, _Catalog, strict=False).streams
    except msgspec.ValidationError as error:
        raise ConfigError(f"The catalog isn't a Singer catalog ({error}). Make one with --discover.") from None
    choices = {entry.name: _choice(entry) for entry in entries if _is_selected(entry)}
    if unknown := [f'"{name}"' for name in choices if name not in streams]:
        raise ConfigError(
            f"The catalog selects streams that this tap doesn't have: {', '.join(unknown)}. Run --discover again, or "
            "restore the custom report."
        )
    if not choices:
        raise ConfigError('The catalog selects no stream. Set "selected": true in the metadata of those to sync.')
    return choices


def _is_selected(entry: _Entry) -> bool:
    root = entry.at()
    return bool(_first_set(root.selected, entry.selected, entry.schema.selected, root.selected_by_default))


def _choice(entry: _Entry) -> Choice:
    root = entry.at()
    method = root.replication_method or root.forced_replication_method or entry.replication_method
    method = (method or REPLICATION_INCREMENTAL).upper()
    if method not in (REPLICATION_INCREMENTAL, REPLICATION_FULL_TABLE):
        raise ConfigError(f"{entry.name}: the catalog's replication method must be INCREMENTAL or FULL_TABLE.")
    in_metadata = [node.breadcrumb[1] for node in entry.metadata if len(node.breadcrumb) == 2]
    deselected = frozenset(name for name in [*entry.schema.properties, *in_metadata] if _is_deselected(entry, name))
    return Choice(full_table=method == REPLICATION_FULL_TABLE, deselected_columns=deselected)


def _is_deselected(entry: _Entry, column: str) -> bool:
    metadata, schema = entry.at("properties", column), entry.schema.properties.get(column, _Schema())
    return _first_set(metadata.selected, schema.selected, metadata.selected_by_default) is False


def _first_set(*settings: bool | None) -> bool | None:
    return next((setting for setting in settings if setting is not None), None)
