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
from source_admob.runner.manifest import Manifest
from source_admob.runner.messages import Batch, state_message
from source_admob.runner.streams import Runner

STREAM = "report"
world = SimpleNamespace(waiting=[])  # For the classes below, which the CDK builds.


def catalog(generation):
    modes = models.SyncMode.incremental, models.DestinationSyncMode.append_dedup
    streams = [models.AirbyteStream(name, {}, []) for name in (STREAM, "report_days")]
    return models.ConfiguredAirbyteCatalog(
        [
            models.ConfiguredAirbyteStream(each, *modes, generation_id=generation, minimum_generation_id=0)
            for each in streams
        ]
    )


@dataclass
class Requester:
    def ask(self, stream_slice, decode, can_shrink, turn):
        """Requests wait together, each in its thread. They are answered in turn, so that a seed repeats."""
        if turn:
            world.waiting.append(turn)
            world.has_overlapped |= len(world.waiting) > 1
            try:
                turn.wait()
            finally:
                world.waiting.remove(turn)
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
            "concurrency_level": {"type": "ConcurrencyLevel", "default_concurrency": 1},  # One account at a time.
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

    resolved = {}

    def resolve_once(written):
        if id(written) not in resolved:
            with mock.patch("source_admob.runner.manifest.check_manifest"):  # It would refuse the router above.
                resolved[id(written)] = Manifest(written)
        return resolved[id(written)]

    stack = ExitStack()
    stack.enter_context(mock.patch("source_admob.source.Manifest", resolve_once))
    stack.enter_context(mock.patch("source_admob.sync.datetime", Clock))
    stack.enter_context(mock.patch.object(Runner, "_pre_process_manifest", expand_once))
    stack.enter_context(mock.patch.object(Runner, "concurrency_level", property(lambda _: world.requests_at_once)))
    stack.enter_context(mock.patch.object(Runner, "_validate_source", return_value=None))
    stack.enter_context(
        mock.patch.object(cdk, "get_declarative_component_schema", cache(cdk.get_declarative_component_schema))
    )
    return stack


@dataclass
class Output:
    items: list = field(default_factory=list)  # (stream, record) and (None, state), in their order.
    failures: list = field(default_factory=list)  # As in the summary.

    def records(self, stream):
        return [item for name, item in self.items if name == stream]


def sync(source, config, state, generation):
    output, logger = Output(), mock.Mock(spec=["info", "warning"])
    world.has_overlapped = False
    with suppress(SyncFailedError), mock.patch("source_admob.runner.ending.logger", logger):
        for item in source.read_batches(config, catalog(generation), [state_message(STREAM, state).state]):
            if isinstance(item, Batch):
                output.items += [(item.stream_name, row) for row in item.rows]
            elif item.state and item.state.stream.stream_descriptor.name == STREAM:
                output.items.append((None, vars(item.state.stream.stream_state)))
    output.failures = logger.info.call_args.kwargs["extra"]["summary"]["failures"]
    return output
