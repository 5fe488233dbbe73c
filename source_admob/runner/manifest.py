"""Resolves and checks the manifest, and cuts it down to the streams that a command needs."""

from collections.abc import Collection, Mapping
from typing import Any

from airbyte_cdk.sources.declarative.parsers.custom_exceptions import CircularReferenceException
from airbyte_cdk.sources.declarative.parsers.manifest_reference_resolver import ManifestReferenceResolver

from source_admob.config.manifest import stream_name
from source_admob.runner.manifest_checks import check_manifest, check_references, class_of, parents_among
from source_admob.runner.mistakes import Node, located
from source_admob.runner.template_lock import lock_templates


class Manifest:
    def __init__(self, written: Mapping[str, Any]) -> None:
        lock_templates()
        check_references(Node(written))
        try:
            resolved = ManifestReferenceResolver().preprocess_manifest(written)
        except CircularReferenceException as error:
            raise located(error, Node(written)) from None
        # Once references are resolved, the CDK would only spend time on what they pointed to.
        self._manifest = {key: value for key, value in resolved.items() if key not in ("definitions", "schemas")}
        manifest = Node(self._manifest)
        components = manifest.components("DeclarativeSource")
        check_manifest(manifest, components)
        for parent in parents_among(components):
            if class_of(parent["retriever"]):
                parent.value["retriever"]["read_for"] = stream_name(parent.stream().value)
        self.check: dict[str, Any] = self._manifest["check"]
        self.built_in_reports = [
            stream_name(stream.value)
            for stream in manifest["streams"].children()
            if class_of(stream["retriever"]) == "ReportRetriever"
        ]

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
