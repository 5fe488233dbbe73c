"""Checks the manifest, and cuts it down to the streams that a command needs."""

import inspect
from collections.abc import Collection, Iterator, Mapping
from http import HTTPStatus
from importlib import import_module
from typing import Any

from airbyte_cdk.sources.declarative.parsers.manifest_reference_resolver import ManifestReferenceResolver

from source_admob.config.custom_reports import report_of
from source_admob.config.manifest import stream_name
from source_admob.errors import ConfigError

OUR_CLASSES = "source_admob."
KEYS_OF_EVERY_COMPONENT = {"type", "class_name", "$parameters"}
KEYS_OF_A_REPORTS_CURSOR = {
    "type",
    "cursor_field",
    "datetime_format",
    "start_datetime",
    "end_datetime",
    "lookback_window",
    "cursor_granularity",
    "step",
}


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
                _refuse_other_keys("A report's cursor", stream["incremental_sync"], KEYS_OF_A_REPORTS_CURSOR)
                self.built_in_reports.append(stream_name(stream))
        components = list(_our_components(self._manifest))
        for component in components:
            module, _, name = component["class_name"].rpartition(".")
            _refuse_other_keys(name, component, _keys_of(getattr(import_module(module), name)))
        _check_requesters([component for component in components if "authenticator" in component])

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


def _keys_of(component: type) -> set[str]:
    """A component obeys the fields that its own classes declare, and not those that it inherits from the CDK."""
    ours = [each for each in component.__mro__ if each.__module__.startswith(OUR_CLASSES)]
    return KEYS_OF_EVERY_COMPONENT.union(*map(inspect.get_annotations, ours))


def _refuse_other_keys(name: str, declared: Mapping[str, Any], obeyed: set[str]) -> None:
    """The CDK would drop them in silence."""
    if others := sorted(declared.keys() - obeyed):
        raise ConfigError(f"manifest.yaml: {name} can't obey {', '.join(others)}. Remove that.")


def _check_requesters(requesters: list[Mapping[str, Any]]) -> None:
    for requester in requesters:
        if requester["authenticator"] != requesters[0]["authenticator"]:
            raise ConfigError("manifest.yaml: a login has one token, so all AdmobRequesters need one authenticator.")
        for each in requester.get("error_handler", {}).get("response_filters", ()):
            if HTTPStatus.OK in each.get("http_codes", ()):
                raise ConfigError("manifest.yaml: AdmobRequester's filters judge only refusals, and never HTTP 200.")
