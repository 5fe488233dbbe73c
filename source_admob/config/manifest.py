"""Reads the manifest."""

import pickle
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml


def load_manifest() -> dict[str, Any]:
    """The caller's own copy."""
    return dict(pickle.loads(_parsed_once()))


def stream_names(manifest: Mapping[str, Any]) -> list[str]:
    """Those of the built-in streams."""
    return [stream_name(_resolved(manifest, stream)) for stream in manifest["streams"]]


def stream_name(stream: Mapping[str, Any]) -> str:
    return str(stream.get("name") or stream.get("$parameters", {}).get("name", ""))


def _resolved(manifest: Mapping[str, Any], node: Mapping[str, Any] | str) -> dict[str, Any]:
    """With the keys that it takes from its `$ref`. The CDK's own resolver would have to load the whole CDK."""
    own = {"$ref": node} if isinstance(node, str) else dict(node)
    if "$ref" not in own:
        return own
    target: Any = manifest
    for key in own.pop("$ref").removeprefix("#/").split("/"):
        target = target[int(key)] if isinstance(target, list) else target[key]
    return _resolved(manifest, target) | own


@cache
def _parsed_once() -> bytes:
    """Pickled, since unpickling is the quickest way to a deep copy."""
    package = Path(__file__).parent.parent
    path = package / "manifest.yaml"  # In a wheel.
    if not path.exists():
        path = package.parent / "manifest.yaml"  # In a checkout.
    return pickle.dumps(yaml.load(path.read_bytes(), yaml.CSafeLoader))
