"""Decides what each stream goes on from: its saved state, or nothing."""

from collections.abc import Collection, Mapping
from typing import Any

from airbyte_cdk.models import (
    AirbyteStateMessage,
    ConfiguredAirbyteCatalog,
    ConfiguredAirbyteStream,
    DestinationSyncMode,
    SyncMode,
)
from airbyte_cdk.sources.streams import NO_CURSOR_STATE_KEY

from source_admob.codes import Code
from source_admob.errors import ConfigError
from source_admob.reports import version1
from source_admob.reports.ledger import Ledger
from source_admob.reports.receipts import RECEIPTS_STREAM
from source_admob.reports.resume import resume
from source_admob.sync import Sync

NEEDS_START_DATE = (
    "It has no state, though the connection has had this stream before. Airbyte wipes the state in a refresh or a "
    "Clear, and when the sync mode is switched, as from Full refresh to Incremental. Nothing was sent, because only "
    "the last initial_sync_days would have been read. Set start_date to the first day that you want."
)


def load_ledgers(
    reports: Collection[str],
    catalog: ConfiguredAirbyteCatalog,
    states: list[AirbyteStateMessage],
    config: Mapping[str, Any],
    sync: Sync,
) -> None:
    """Gives each report in the catalog its ledger, or fails it."""
    saved = {_name(message): _content(message) for message in _incremental(catalog, states)}
    for configured in catalog.streams:
        name = configured.stream.name
        if name in reports:
            try:
                sync.ledgers[name] = _ledger(configured, saved.get(name, {}), config, sync)
            except ConfigError as error:
                sync.summary.fail(error, name)


def _ledger(
    configured: ConfiguredAirbyteStream, state: dict[str, Any], config: Mapping[str, Any], sync: Sync
) -> Ledger:
    today = sync.began.date()
    if not state and _was_wiped(configured):
        if not config["start_date"]:
            raise ConfigError(NEEDS_START_DATE, Code.NEEDS_START_DATE)
        if not _removes_records(configured):
            return version1.after_wipe(today)
    return resume(configured.stream.name, state, config, today, sync.summary)


def states_for_the_cdk(
    reports: Collection[str], catalog: ConfiguredAirbyteCatalog, states: list[AirbyteStateMessage]
) -> list[AirbyteStateMessage]:
    """Those of streams that have an ordinary cursor of their own."""
    return [message for message in _incremental(catalog, states) if _name(message) not in (*reports, RECEIPTS_STREAM)]


def _incremental(catalog: ConfiguredAirbyteCatalog, states: list[AirbyteStateMessage]) -> list[AirbyteStateMessage]:
    """The CDK would resume a full refresh too, which would then send only what changed."""
    names = {configured.stream.name for configured in catalog.streams if configured.sync_mode is SyncMode.incremental}
    return [message for message in states if _name(message) in names]


def _was_wiped(configured: ConfiguredAirbyteStream) -> bool:
    """A first sync has generation 0. Each refresh, Clear and full refresh raises it.

    PyAirbyte always sends 1, to overwrite.
    """
    return (
        configured.sync_mode is SyncMode.incremental
        and configured.destination_sync_mode is not DestinationSyncMode.overwrite
        and (configured.generation_id or 0) > 0
    )


def _removes_records(configured: ConfiguredAirbyteStream) -> bool:
    """A Clear removes them too, but looks like a refresh that keeps them."""
    return configured.minimum_generation_id == configured.generation_id


def _name(message: AirbyteStateMessage) -> str:
    return message.stream.stream_descriptor.name if message.stream else ""


def _content(message: AirbyteStateMessage) -> dict[str, Any]:
    blob = message.stream.stream_state if message.stream else None
    return {key: value for key, value in vars(blob).items() if key != NO_CURSOR_STATE_KEY} if blob else {}
