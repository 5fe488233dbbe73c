"""Checks the manifest, and cuts it down to the streams that a command needs."""

import inspect
from collections.abc import Collection, Iterator, Mapping
from importlib import import_module
from typing import Any

from airbyte_cdk.sources.declarative.parsers.manifest_reference_resolver import ManifestReferenceResolver

from source_admob.config.custom_reports import report_of
from source_admob.config.manifest import stream_name
from source_admob.errors import ConfigError

OUR_CLASSES = "source_admob."
KEYS_OF_EVERY_COMPONENT = {"type", "class_name", "$parameters"}


class Manifest:
    def __init__(self, written: Mapping[str, Any]) -> None:
        resolved = ManifestReferenceResolver().preprocess_manifest(written)
        # Once references are resolved, the CDK would only spend time on what they pointed to.
        self._manifest = {key: value for key, value in resolved.items() if key not in ("definitions", "schemas")}
        self.check: dict[str, Any] = self._manifest["check"]
        self.built_in_reports: list[str] = []
        for stream in self._manifest["streams"]:
            if "report_type" in stream.get("$parameters", {}):
                report_of(stream["$parameters"], custom_reports=[])  # Refuses an unknown field.
                self.built_in_reports.append(stream_name(stream))
        for component in _our_components(self._manifest):
            _refuse_unknown_keys(component)

    def with_streams(self, names: Collection[str] | None, *, has_custom_reports: bool) -> dict[str, Any]:
        """None means all. A group of streams, which has no name, always stays."""
        streams = self._manifest["streams"]
        if names is not None:
            streams = [stream for stream in streams if stream_name(stream) in ("", *names)]
        dynamic_streams = [
            dynamic
            for dynamic in self._manifest.get("dynamic_streams", [])
            if has_custom_reports or dynamic.get("name") != "custom_reports"
        ]
        return self._manifest | {"streams": streams, "dynamic_streams": dynamic_streams}


def _our_components(node: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(node, list):
        for item in node:
            yield from _our_components(item)
    elif isinstance(node, dict) and node.get("type") not in ("InlineSchemaLoader", "Spec", "DefaultErrorHandler"):
        if str(node.get("class_name")).startswith(OUR_CLASSES):
            yield node
        for value in node.values():
            yield from _our_components(value)


def _refuse_unknown_keys(component: Mapping[str, Any]) -> None:
    """The CDK would drop them in silence. A component obeys the fields that its own classes declare."""
    module, _, name = component["class_name"].rpartition(".")
    obeyed = set(KEYS_OF_EVERY_COMPONENT)
    for each in getattr(import_module(module), name).__mro__:
        if each.__module__.startswith(OUR_CLASSES):
            obeyed.update(inspect.get_annotations(each))
    if unknown := sorted(component.keys() - obeyed):
        raise ConfigError(f"manifest.yaml: {name} can't obey {', '.join(unknown)}. Remove that.")
