"""Refuses, when the manifest loads, what the CDK would drop in silence or fail on only in the middle of a sync."""

import inspect
import re
from collections.abc import Collection
from difflib import get_close_matches
from functools import cache, reduce
from http import HTTPStatus
from importlib import import_module
from operator import getitem
from typing import Any, get_type_hints

import msgspec
from airbyte_cdk.sources.declarative.interpolation.jinja import JinjaInterpolation
from airbyte_cdk.sources.declarative.models import declarative_component_schema as cdk_models
from jinja2 import TemplateSyntaxError

from source_admob.config.custom_reports import check_report
from source_admob.config.manifest import stream_name
from source_admob.errors import ConfigError
from source_admob.runner.mistakes import Component, Node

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
PLAIN_TYPES = (int, str, list[str], dict[str, list[str]], dict[str, Any] | None)
# All that the CDK gives to one template or another.
TEMPLATE_VARIABLES = {
    *("config", "parameters", "stream_slice", "stream_partition", "stream_interval", "record", "value", "path"),
    *("response", "headers", "request_url", "next_page_token", "last_record", "last_page_size", "page_size"),
    *("creation_response", "polling_response", "download_target", "session_token", "property", "raw_schema"),
    *("components_values", "stream_template_config"),
}


class Filter(msgspec.Struct, forbid_unknown_fields=True):
    dimension: str
    values: list[str]


class ReportParameters(msgspec.Struct, forbid_unknown_fields=True):
    """A misspelt one, such as `filter`, would give another report than was meant."""

    name: str
    report_type: str
    dimensions: list[str]
    metrics: list[str]
    filters: list[Filter] = []
    about: str = ""
    suggested: bool = True
    receipts_in_account_currency: bool = False


def check_references(written: Node) -> None:
    for text in written.texts(in_schemas=True):
        if text.key == "$ref" or text.value.startswith("#/"):
            start, *keys = text.value.split("/")
            try:
                reduce(getitem, [int(key) if key.isdigit() else key for key in keys], {"#": written.value}[start])
            except (LookupError, TypeError):
                advice = 'A reference looks like "#/definitions/requester" or "#/streams/0".'
                raise text.mistake(f"there is nothing at {text.value}. {advice}") from None


def check_manifest(manifest: Node, components: list[Component]) -> None:
    """Takes it with its references resolved. Raises a ConfigError for the first mistake."""
    for text in manifest.texts():
        _check_template(text)
    for component in components:
        _check_component(component)
    _check_requesters([each for each in components if class_of(each.node) == "AdmobRequester"])
    for stream in manifest["streams"].children():
        if class_of(stream["retriever"]) == "ReportRetriever":
            _check_report(stream)
        elif class_of(stream["retriever"]) == "ListRetriever":
            _check_list(stream)
    for parent in parents_among(components):
        if class_of(parent["retriever"]) not in ("", "ListRetriever"):
            reason = "since a sync reads only its days that changed. Use a list, such as apps."
            raise parent.mistake(f"{stream_name(parent.value)} can't be a parent, {reason}")
    _check_names(manifest)


def class_of(component: Node) -> str:
    """Its name, if it is one of our classes."""
    class_name = str(component["class_name"].value)
    return class_name.rpartition(".")[2] if class_name.startswith(OUR_CLASSES) else ""


def parents_among(components: list[Component]) -> list[Node]:
    """The streams that SubstreamPartitionRouters read."""
    return [component.node["stream"] for component in components if component.type == "ParentStreamConfig"]


def _check_template(text: Node) -> None:
    if text.key in ("description", "about") or not ("{{" in text.value or "{%" in text.value):
        return
    try:
        variables = JinjaInterpolation._find_undeclared_variables(text.value)
    except TemplateSyntaxError as error:
        raise text.mistake(f"the template is unreadable: {error.message}") from None
    for name in sorted(variables - TEMPLATE_VARIABLES):
        raise text.mistake(f"a template has no variable {name}. {_suggestion(name, TEMPLATE_VARIABLES)}".strip())


def _check_component(component: Component) -> None:
    node, kind = component.node, component.type
    if kind and not _keys_of(kind):
        raise node["type"].mistake(f"the CDK has no component {kind}. {_suggestion(kind, dir(cdk_models))}".strip())
    if "class_name" in node.value:
        _check_custom_component(component)
    elif kind.startswith("Custom"):
        raise node.mistake(f"a {kind} needs a class_name.")
    elif node.parent:  # The CDK itself refuses an unknown key at the top.
        _refuse_other_keys(node, kind, _keys_of(kind))


@cache
def _keys_of(kind: str) -> set[str]:
    """Those of one of the CDK's components. Empty if it has no such component."""
    fields = getattr(getattr(cdk_models, kind, None), "__fields__", {})
    return {"type", "$parameters", *(field.alias for field in fields.values())} if fields else set()


def _check_custom_component(component: Component) -> None:
    node = component.node
    module, _, name = str(node.value["class_name"]).rpartition(".")
    try:
        custom_class = getattr(import_module(module), name)
    except (ImportError, AttributeError, ValueError) as error:
        raise node["class_name"].mistake(f"this class can't be imported: {error}.") from None
    if not class_of(node):
        return
    fields = _fields_of(custom_class)
    _refuse_other_keys(node, name, fields.keys() | KEYS_OF_EVERY_COMPONENT)
    for key, value in {**component.parameters, **node.value}.items():
        try:
            if fields.get(key) in PLAIN_TYPES:
                msgspec.convert(value, fields[key])
            elif key in fields and key in node.value and fields[key] is not Any:
                msgspec.convert(value, dict)  # A component.
        except msgspec.ValidationError as error:
            raise node[key].mistake(f"{error}.") from None


@cache
def _fields_of(custom_class: type) -> dict[str, Any]:
    """A component obeys the fields that its own classes declare, and not those that it inherits from the CDK."""
    ours = [each for each in custom_class.__mro__ if each.__module__.startswith(OUR_CLASSES)]
    types = get_type_hints(custom_class)
    return {name: types[name] for each in ours for name in inspect.get_annotations(each)}


def _check_requesters(requesters: list[Component]) -> None:
    for component in requesters:
        requester = component.node
        if not requester["url"].value:
            raise requester.mistake("AdmobRequester needs a url.")
        if requester["http_method"].value not in (None, "GET", "POST"):
            raise requester["http_method"].mistake("it must be GET or POST.")
        for name in re.findall(r"parameters\.(\w+)", str(requester["url"].value)):
            if name not in component.parameters:
                raise requester["url"].mistake(f"it needs {name} in the stream's $parameters.")
        for key in ("authenticator", "error_handler"):
            if not requester[key]["type"].value:
                raise requester[key].mistake(f'AdmobRequester needs one with a type, such as "#/definitions/{key}".')
        if requester["authenticator"].value != requesters[0].node["authenticator"].value:
            raise requester["authenticator"].mistake(
                "a login has one token, so all AdmobRequesters need one authenticator."
            )
        for each in requester["error_handler"]["response_filters"].children():
            if any(code.value == HTTPStatus.OK for code in each["http_codes"].children()):
                raise each["http_codes"].mistake("AdmobRequester's filters judge only refusals, and never HTTP 200.")


def _check_report(stream: Node) -> None:
    parameters = stream["$parameters"]
    try:
        msgspec.convert(parameters.value, ReportParameters)
        check_report(parameters.value)
    except (msgspec.ValidationError, ConfigError) as error:
        raise parameters.mistake(str(error)) from None
    cursor, router = stream["incremental_sync"], stream["retriever"]["partition_router"]
    if not isinstance(cursor.value, dict):
        raise cursor.mistake("a report needs a DatetimeBasedCursor.")
    _refuse_other_keys(cursor, "a report's cursor", KEYS_OF_A_REPORTS_CURSOR)
    if ("step" in cursor.value) != ("cursor_granularity" in cursor.value):
        raise cursor.mistake("step and cursor_granularity need each other.")
    if class_of(router) != "AccountRouter":
        raise router.mistake('a report is read by account, so this must be "#/definitions/each_account".')


def _check_list(stream: Node) -> None:
    if not stream["retriever"]["partition_router"].value:
        raise stream["retriever"].mistake('a list needs a partition_router, such as "#/definitions/each_account".')
    match stream["schema_loader"].value:
        case {"schema": {"properties": dict(columns)}}:
            key = stream["primary_key"]
            if not (isinstance(key.value, list) and key.value and all(str(name) in columns for name in key.value)):
                raise key.mistake("a list needs one, as in [app_id], and its schema must have those columns.")
        case _:
            raise stream["schema_loader"].mistake("a list needs an InlineSchemaLoader whose schema has properties.")


def _check_names(manifest: Node) -> None:
    names: list[str] = []
    for stream in manifest["streams"].children():
        name = stream_name(stream.value)
        if stream["type"].value == "ConditionalStreams":
            continue
        if not name or name in names:
            raise stream["name"].mistake("each stream needs a name of its own.")
        names.append(name)
    check = manifest["check"]
    if not check["stream_names"].children():
        raise check.mistake("it needs a list of stream_names.")
    if not isinstance(check.value.get("config_overrides", {}), dict):
        raise check["config_overrides"].mistake("it must hold keys and their values.")
    for checked in check["stream_names"].children():
        if checked.value not in names:
            raise checked.mistake(f"there is no stream {checked.value}.")


def _refuse_other_keys(component: Node, name: str, obeyed: Collection[str]) -> None:
    for key in component.value:
        if key not in obeyed:
            raise component.mistake(f"{name} can't obey {key}. {_suggestion(str(key), obeyed) or 'Remove that.'}")


def _suggestion(written: str, known: Collection[str]) -> str:
    close = get_close_matches(written, known, n=1, cutoff=0.8)
    return f"Did you mean {close[0]}?" if close else ""
