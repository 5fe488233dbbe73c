"""Runs builder/manifest.yaml as Airbyte does: on the CDK's own source class, with custom components forbidden."""

import json
import tempfile
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import yaml
from airbyte_cdk import AirbyteEntrypoint
from airbyte_cdk.connector_builder.main import handle_request
from airbyte_cdk.sources.declarative.concurrent_declarative_source import ConcurrentDeclarativeSource
from airbyte_cdk.sources.declarative.parsers.manifest_reference_resolver import ManifestReferenceResolver

from integration_tests.connector.harness import Result
from integration_tests.services import ROOT

MANIFEST = yaml.load((ROOT / "builder" / "manifest.yaml").read_text(), yaml.CSafeLoader)
REPORTS = ["daily_totals", "network_reports", "mediation_reports"]
STREAMS = ["accounts", "apps", *REPORTS]


def config_for(sandbox, days, **settings):
    return sandbox.config(start_date=str(sandbox.today() - timedelta(days)), **settings)


def with_only(*streams, manifest=MANIFEST):
    """The manifest without its other streams, which the CDK would spend most of a small sync on."""
    resolved = ManifestReferenceResolver().preprocess_manifest(manifest)
    resolved = {key: value for key, value in resolved.items() if key not in ("definitions", "schemas")}
    return resolved | {"streams": [stream for stream in resolved["streams"] if stream["name"] in streams]}


def source(config, manifest=MANIFEST):
    return ConcurrentDeclarativeSource(config=config, source_config=manifest, custom_components_trusted=False)


@contextmanager
def arguments(verb, config, streams):
    stream = {"json_schema": {}, "supported_sync_modes": ["full_refresh"]}
    modes = {"sync_mode": "full_refresh", "destination_sync_mode": "overwrite"}
    files = {"config": config}
    if verb == "read":
        files["catalog"] = {"streams": [{"stream": {"name": name, **stream}, **modes} for name in streams]}
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_text(json.dumps(content))
        yield [verb, *(f"--{name}={folder}/{name}" for name in files)]


def run(verb, config, streams=(), manifest=MANIFEST):
    """An exception ends the real process with a last trace and exit code 1, and so it does here."""
    lines, code = [], 0
    with arguments(verb, config, streams) as words:
        try:
            lines.extend(AirbyteEntrypoint(source(config, manifest)).run(AirbyteEntrypoint.parse_args(words)))
        except Exception as error:  # noqa: BLE001
            lines.append(json.dumps({"trace": {"error": {"message": getattr(error, "message", None) or str(error)}}}))
            code = 1
    return Result(code, "".join(f"{line}\n" for line in lines))


def read(config, *streams):
    return run("read", config, streams, with_only(*streams))


def discover(config):
    """Each stream of the catalog, by name."""
    (catalog,) = run("discover", config).of("catalog")
    return {stream["name"]: stream for stream in catalog["streams"]}


def backend(command, config, *streams, manifest=MANIFEST):
    """The answer of the Connector Builder's backend. On import, it also rewrites a manifest for its pages."""
    injected = {"__command": command, "__injected_declarative_manifest": manifest}
    flags = dict.fromkeys(["__should_normalize", "__should_migrate"], command == "resolve_manifest")
    with arguments("read", config | injected | flags, streams) as words:
        return json.loads(handle_request(words))
