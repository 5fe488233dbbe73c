"""Finds where a mistake in the manifest is, and says so. The CDK's own errors name neither the stream nor the key."""

import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from airbyte_cdk.sources.declarative.interpolation.jinja import JinjaInterpolation
from airbyte_cdk.sources.declarative.parsers.manifest_component_transformer import DEFAULT_MODEL_TYPES
from airbyte_cdk.utils import AirbyteTracedException
from jsonschema import Draft7Validator

from source_admob.codes import Code
from source_admob.config.manifest import stream_name
from source_admob.errors import AdmobError, ConfigError, is_expected

JSON_SCHEMA_KEYS = {"schema", "schemas", "connection_specification", "base_schema"}
# What these keys hold is data, in which a `type` names no component.
DATA_KEYS = {"$parameters", "request_body_json", "value", "config_overrides", *JSON_SCHEMA_KEYS}


@dataclass(slots=True)
class Node:
    """A value of the manifest, and the way to it."""

    value: Any
    key: str | int = ""
    parent: "Node | None" = None

    def __getitem__(self, key: str) -> "Node":
        """Its value is None if there is no such key."""
        return Node(self.value.get(key) if isinstance(self.value, dict) else None, key, self)

    def children(self) -> list["Node"]:
        if isinstance(self.value, dict):
            return [Node(value, key, self) for key, value in self.value.items()]
        if isinstance(self.value, list):
            return [Node(value, index, self) for index, value in enumerate(self.value)]
        return []

    def texts(self, *, in_schemas: bool = False) -> list["Node"]:
        """Every string from here down."""
        found = []
        for child in self.children():
            if isinstance(child.value, str):
                found.append(child)
            elif in_schemas or child.key not in JSON_SCHEMA_KEYS:
                found += child.texts(in_schemas=in_schemas)
        return found

    def components(self, default_type: str = "", inherited: Mapping[str, Any] | None = None) -> list["Component"]:
        """Every component from here down, each after those inside it."""
        if not isinstance(self.value, dict):
            return [each for item in self.children() for each in item.components(default_type, inherited)]
        kind = str(self.value.get("type", "" if "class_name" in self.value else default_type))
        own = self.value.get("$parameters", {})
        if not isinstance(own, dict):
            raise self["$parameters"].mistake("it must hold keys and their values.")
        parameters = {**(inherited or {}), **own}
        found = []
        for key, value in self.value.items():
            if isinstance(value, dict | list) and key not in DATA_KEYS:
                found += self[key].components(DEFAULT_MODEL_TYPES.get(f"{kind}.{key}", ""), parameters)
        return [*found, Component(self, kind, parameters)] if kind or "class_name" in self.value else found

    def stream(self) -> "Node":
        """The stream that this is in, or else the whole manifest."""
        if not self.parent or self.parent.key in ("streams", "dynamic_streams"):
            return self
        return self.parent.stream()

    def mistake(self, problem: str) -> ConfigError:
        """Such as "manifest.yaml, stream apps, retriever.pages: ..."."""
        stream = self.stream()
        place = ["manifest.yaml"]
        if stream.parent:
            place.append(f"stream {stream_name(stream.value) or f'#/{stream.parent.key}/{stream.key}'}")
        keys: list[str] = []
        node = self
        while node.parent and node is not stream:
            keys.insert(0, str(node.key))
            node = node.parent
        if keys:
            place.append(".".join(keys))
        return ConfigError(f"{', '.join(place)}: {problem}")


@dataclass(slots=True)
class Component:
    node: Node
    type: str
    parameters: Mapping[str, Any]  # Its own, and those of the components around it.


def located(error: Exception, within: Node) -> ConfigError:
    """An error from building part of the manifest, at the first of that part's values that it quotes, if any."""
    problem = _words_of(error)
    quoted = [text for text in within.texts() if text.value and text.value == _failed_template(error)]
    if not quoted and not isinstance(error, AdmobError):
        words = {word.strip("'\".,:()[]") for word in problem.split()}
        quoted = [text for text in within.texts() if text.value in words or repr(text.value) in problem]
        quoted = [text for text in quoted if text.key not in ("type", "name", "class_name")]
    return min(quoted, key=lambda text: problem.find(text.value), default=within).mistake(problem)


def schema_mistake(within: Node, cdk_schema: Mapping[str, Any]) -> ConfigError | None:
    """The innermost component that breaks the CDK's schema. Asked about a whole stream, it blames every alternative."""
    definitions = cdk_schema["definitions"]
    for component in within.components():
        if component.type in definitions:
            validator = Draft7Validator({"definitions": definitions, "$ref": f"#/definitions/{component.type}"})
            for error in validator.iter_errors(component.node.value):
                return refused_by_schema(error, component.node)
    return None


def refused_by_schema(error: Any, node: Node) -> ConfigError:
    """`error` is jsonschema's, about this node."""
    for key in error.path:
        node = Node(node.value[key], key, node)
    quotes_a_whole_part = error.context or isinstance(error.instance, Mapping | list)
    if error.validator in ("required", "additionalProperties") or not quotes_a_whole_part:
        return node.mistake(f"{error.message}.")
    if isinstance(error.instance, dict) and "type" not in error.instance:
        return node.mistake("it needs a type.")
    return node.mistake("the CDK takes no value of this kind here.")


def failure_in_manifest(error: Exception) -> AdmobError | None:
    """If one of the manifest's templates or CDK components failed in a sync. Whoever reports it adds the stream."""
    if isinstance(error, AirbyteTracedException) and error.message and not is_expected(error):
        return AdmobError(error.message, error.failure_type.value, Code.REQUEST_FAILED)
    if template := _failed_template(error):
        return ConfigError(f"manifest.yaml: the template `{template}` failed: {_words_of(error)}")
    return None


def _failed_template(error: Exception) -> str:
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code is JinjaInterpolation.eval.__code__:
            return str(frame.f_locals["input_str"])
    return ""


def _words_of(error: Exception) -> str:
    """The CDK ends an error about a template with the whole config."""
    text = f"it needs {error}" if isinstance(error, KeyError) else str(error)
    return text.partition(". Context:")[0].removeprefix("manifest.yaml: ").removesuffix(".") + "."
