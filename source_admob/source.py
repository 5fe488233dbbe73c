"""The Airbyte source. The CDK builds its streams from manifest.yaml, and the CDK's runner reads them."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from airbyte_cdk import models
from airbyte_cdk.sources import Source
from airbyte_cdk.utils import AirbyteTracedException

from source_admob.config import DIMENSIONS, METRICS, clean, load_manifest, mask, read_config
from source_admob.errors import AdmobError
from source_admob.runner import check, states
from source_admob.runner.ending import ending
from source_admob.runner.manifest import Manifest
from source_admob.runner.messages import Batch, Item
from source_admob.runner.relay import Relay
from source_admob.runner.streams import Runner
from source_admob.sync import Sync

Config = Mapping[str, Any]
States = list[models.AirbyteStateMessage]


class SourceAdmob(Source):
    """Each method takes the config as the user wrote it."""

    check_config_against_spec = False  # `clean` does that. It accepts more forms, and its messages show no values.
    read_config = staticmethod(read_config)  # type: ignore[assignment]

    def __init__(self, manifest: dict[str, Any] | None = None) -> None:
        self.manifest = manifest or load_manifest()

    def configure(self, config: Config, temp_dir: str) -> Config:
        """The CDK's own would write the secrets to a file."""
        return config

    def spec(self, logger: logging.Logger) -> models.ConnectorSpecification:
        manifest = Manifest(self.manifest).with_streams((), has_custom_reports=False)
        spec = Runner(source_config=manifest).spec(logger)
        form = spec.connectionSpecification["properties"]["custom_reports"]["items"]["properties"]
        form["dimensions"]["items"]["enum"] = list(DIMENSIONS)
        form["metrics"]["items"]["enum"] = list(METRICS)
        form["filters"]["items"]["properties"]["dimension"]["enum"] = [
            name for name, dimension in DIMENSIONS.items() if name != "DATE" and dimension.reports != {"campaign"}
        ]
        return spec

    def check(self, logger: logging.Logger, config: Config) -> models.AirbyteConnectionStatus:
        """Syncs the streams that the manifest's `check` names, for every account, and sends nothing."""
        with _as_the_cdks_error():
            manifest = Manifest(self.manifest)
            streams = manifest.check["stream_names"]
            config = clean(clean(config) | manifest.check.get("config_overrides", {}))
            sync = Sync(config)
            catalog = models.ConfiguredAirbyteCatalog([_full_refresh(name) for name in streams])
            try:
                check.run_until_deadline(lambda: _read(manifest, config, catalog, [], sync), sync.summary)
                return check.status_of(sync, streams)
            finally:
                sync.stopped.set()

    def discover(self, logger: logging.Logger, config: Config) -> models.AirbyteCatalog:
        with _as_the_cdks_error():
            config = clean(config)
            catalog = _runner(Manifest(self.manifest), config, Sync(config)).discover(logger, config)
        for stream in catalog.streams:
            stream.is_resumable = False  # A full refresh that resumed from state would send only what changed.
            stream.json_schema.setdefault("x-suggested", True)
        return catalog

    def read(
        self,
        logger: logging.Logger,
        config: Config,
        catalog: models.ConfiguredAirbyteCatalog,
        state: States | None = None,
    ) -> Iterator[models.AirbyteMessage]:
        with _as_the_cdks_error():
            for item in self.read_batches(config, catalog, state or []):
                if not isinstance(item, Batch):
                    yield item
                    continue
                for row in item.rows:
                    record = models.AirbyteRecordMessage(item.stream_name, row, time.time_ns() // 1_000_000)
                    yield models.AirbyteMessage(models.Type.RECORD, record=record)

    def read_batches(self, config: Config, catalog: models.ConfiguredAirbyteCatalog, state: States) -> Iterator[Item]:
        """What `read` yields, with its records still in batches of JSON. Our own commands write those as they are."""
        config = clean(config)
        sync = Sync(config)
        try:
            yield from _read(Manifest(self.manifest), config, catalog, state, sync)
            yield from ending(sync, [configured.stream.name for configured in catalog.streams])
        finally:
            sync.stopped.set()


def _read(
    manifest: Manifest, config: Config, catalog: models.ConfiguredAirbyteCatalog, state: States, sync: Sync
) -> Iterator[Item]:
    """Runs the catalog's streams. Their failures go to the sync's summary."""
    reports = [*manifest.built_in_reports, *(report["name"] for report in config["custom_reports"])]
    for configured in catalog.streams:
        sync.selected_columns[configured.stream.name] = list(configured.stream.json_schema.get("properties", ()))
    states.load_ledgers(reports, catalog, state, config, sync)
    failed = {stream for problem in sync.summary.failures for stream in problem.streams}
    to_run = replace(catalog, streams=[each for each in catalog.streams if each.stream.name not in failed])
    runner = _runner(manifest, config, sync, to_run, states.states_for_the_cdk(reports, catalog, state))
    sync.pace.most_requests = runner.concurrency_level
    yield from Relay(sync, catalog).items(runner.read(runner.logger, config, to_run), to_run)


def _runner(
    manifest: Manifest,
    config: Config,
    sync: Sync,
    catalog: models.ConfiguredAirbyteCatalog | None = None,
    state: States | None = None,
) -> Runner:
    """Building it makes no request. Given a catalog, it spends no time on the other streams."""
    names = {configured.stream.name for configured in catalog.streams} if catalog else None
    custom_reports = [report for report in config["custom_reports"] if names is None or report["name"] in names]
    return Runner(
        catalog,
        {**config, "custom_reports": custom_reports, "sync": sync},
        state,
        source_config=manifest.with_streams(names, has_custom_reports=bool(custom_reports)),
    )


def _full_refresh(name: str) -> models.ConfiguredAirbyteStream:
    stream = models.AirbyteStream(name, {}, [models.SyncMode.full_refresh])
    return models.ConfiguredAirbyteStream(stream, models.SyncMode.full_refresh, models.DestinationSyncMode.append)


@contextmanager
def _as_the_cdks_error() -> Iterator[None]:
    """The CDK's entry point shows the message only of this kind of exception."""
    try:
        yield
    except AdmobError as error:
        text = mask(str(error))
        raise AirbyteTracedException(text, text, models.FailureType(error.failure_type)) from error
