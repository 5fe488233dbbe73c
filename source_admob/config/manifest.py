"""Reads the manifest."""

import pickle
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from source_admob.errors import ConfigError


def load_manifest() -> dict[str, Any]:
    """The caller's own copy."""
    return dict(pickle.loads(_parsed_once()))


def stream_names(manifest: Mapping[str, Any]) -> list[str]:
    """Those of the built-in streams. A broken reference is left for the runner, which says where it is."""
    names = []
    for stream in manifest["streams"]:
        with suppress(LookupError, TypeError, ValueError, AttributeError, RecursionError):
            names.append(stream_name(_resolved(manifest, stream)))
    return names


def stream_name(stream: Any) -> str:
    """Empty if it has none."""
    match stream:
        case {"name": str(name)} | {"$parameters": {"name": str(name)}}:
            return name
    return ""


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
    try:
        with path.open("rb") as file:
            manifest = yaml.load(file, yaml.CSafeLoader)
    except yaml.YAMLError as error:
        raise ConfigError(f"manifest.yaml isn't valid YAML: {' '.join(str(error).split())}") from None
    match manifest:
        case {"streams": list(), "spec": {"connection_specification": {"properties": dict()}}}:
            return pickle.dumps(manifest)
    raise ConfigError("manifest.yaml needs a list of streams, and a spec with connection_specification.properties.")
