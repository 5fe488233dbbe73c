"""One sync of the real source, on the CDK's runner and cursor. Only HTTP is left out, to keep it quick."""

import json
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from types import SimpleNamespace
from unittest import mock

from airbyte_cdk import models
from airbyte_cdk.sources.declarative import concurrent_declarative_source as cdk

from integration_tests.connector.simulation.admob import DIMENSIONS
from source_admob import SourceAdmob
from source_admob.components.accounts import AccountRouter
from source_admob.config import load_manifest
from source_admob.errors import SyncFailedError
from source_admob.runner.messages import Batch, state_message
from source_admob.runner.streams import Runner

STREAM = "report"
CATALOG = models.ConfiguredAirbyteCatalog(
    [
        models.ConfiguredAirbyteStream(
            models.AirbyteStream(name, {}, []), models.SyncMode.incremental, models.DestinationSyncMode.append_dedup
        )
        for name in (STREAM, "report_days")
    ]
)
world = SimpleNamespace(admob=None, accounts=None, now=None)  # For the classes below, which the CDK builds.


@dataclass
class Requester:
    def ask(self, stream_slice, decode, can_shrink, turn):
        if turn:
            turn.wait()  # Several requests wait here at once. They are answered in turn, so that a seed repeats.
        return SimpleNamespace(value=decode(world.admob.answer(dict(stream_slice), can_shrink)))


@dataclass
class Router(AccountRouter):
    listed: None = None
    by_id: None = None

    def list_accounts(self, login):
        return [{"publisher_id": key, "currency_code": "USD", "reporting_time_zone": "UTC"} for key in world.accounts]


class Clock(datetime):
    @classmethod
    def now(cls, tz):
        return world.now


@cache
def source(row_cap, step, small_lookback_rows):
    manifest = load_manifest()
    report = manifest["definitions"]["report_stream"]
    report["incremental_sync"]["step"] = f"P{step}D"
    report["retriever"] |= {
        "row_cap": row_cap,
        "small_lookback_rows": small_lookback_rows,
        "requester": {"type": "CustomRequester", "class_name": f"{__name__}.Requester"},
        "partition_router": {"type": "CustomPartitionRouter", "class_name": f"{__name__}.Router"},
    }
    parameters = {
        "name": STREAM,
        "report_type": "mediation",
        "dimensions": DIMENSIONS,
        "metrics": ["ESTIMATED_EARNINGS"],
    }
    receipts = manifest["streams"][-1] | {"schema_loader": {"type": "InlineSchemaLoader", "schema": {}}}
    return SourceAdmob(
        {
            "version": manifest["version"],
            "check": manifest["check"],
            "streams": [report | {"$parameters": parameters}, receipts],
            "concurrency_level": {"type": "ConcurrencyLevel", "default_concurrency": 1},  # So that a seed repeats.
        }
    )


def patched():
    """Sets the clock, and has the CDK check and expand each manifest only once."""
    expanded = {}

    def expand_once(runner, manifest, expand=Runner._pre_process_manifest):
        key = json.dumps(manifest)
        if key not in expanded:
            expanded[key] = expand(runner, manifest)
            cdk.validate_manifest(expanded[key], runner._declarative_component_schema)
        return expanded[key]

    stack = ExitStack()
    stack.enter_context(mock.patch("source_admob.sync.datetime", Clock))
    stack.enter_context(mock.patch.object(Runner, "_pre_process_manifest", expand_once))
    stack.enter_context(mock.patch.object(Runner, "_validate_source", return_value=None))
    stack.enter_context(
        mock.patch.object(cdk, "get_declarative_component_schema", cache(cdk.get_declarative_component_schema))
    )
    return stack


@dataclass
class Output:
    items: list = field(default_factory=list)  # (stream, record) and (None, state), in their order.
    failures: list = field(default_factory=list)
    warnings: list = field(default_factory=list)

    def records(self, stream):
        return [item for name, item in self.items if name == stream]


def sync(source, config, state):
    output = Output()
    logger = SimpleNamespace(warning=lambda _, text: output.warnings.append(text), info=lambda *_, **__: None)
    with suppress(SyncFailedError), mock.patch("source_admob.runner.ending.logger", logger):
        for item in source.read_batches(config, CATALOG, [state_message(STREAM, state).state]):
            if isinstance(item, Batch):
                output.items += [(item.stream_name, row) for row in item.rows]
            elif item.state and item.state.stream.stream_descriptor.name == STREAM:
                output.items.append((None, vars(item.state.stream.stream_state)))
            elif item.trace and item.trace.error:
                output.failures.append(item.trace.error.message)
    return output
