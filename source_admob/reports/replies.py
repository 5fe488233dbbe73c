"""Decodes Google's replies strictly. The CDK's decoder turns a broken reply into no records, and carries on."""

import re
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import Raw, Struct

# An escaped backslash, a whole emoji, or half of one.
ESCAPE = re.compile(rb"\\(?:\\|u[dD][89abAB]..\\u[dD][c-fC-F]..|(u[dD][89a-fA-F]..))")


class BrokenReplyError(Exception):
    """An HTTP 200 that isn't a complete answer. Nothing in it may be used."""

    def __init__(self, description: str, code: object = None) -> None:
        super().__init__(description)
        self.code = code  # Of an error that came inside it.


@dataclass
class Reply:
    """A complete report. Its rows stay undecoded views of the body, which is what keeps memory low."""

    rows: list[Raw]
    currency_code: str | None = None
    warnings: list[dict[str, Any]] = field(default_factory=list)


class _Header(Struct, rename="camel"):
    localization_settings: dict[str, Any] = {}


class _Footer(Struct, rename="camel"):
    warnings: list[dict[str, Any]] = []
    matching_row_count: int = 0


class _Element(Struct, gc=False):
    row: Raw = Raw()
    header: _Header | None = None
    footer: _Footer | None = None
    error: Any = None


def mend_text(body: bytearray) -> None:
    """Turn half an emoji, as in a name that was cut, into the replacement character. It isn't valid text."""
    if b"\\" not in body:
        return
    for escape in ESCAPE.finditer(body):
        if escape[1]:
            body[escape.start(1) : escape.end(1)] = b"ufffd"


def read_report(body: bytearray) -> Reply:
    elements = _decode(body, list[_Element])
    for element in elements:
        if element.error is not None:
            raise _reported(element.error)
    headers = [element.header for element in elements if element.header]
    if len(headers) != 1 or not (footer := elements[-1].footer):
        raise BrokenReplyError("the report lacks its header or footer, so it is incomplete")
    rows = [element.row for element in elements if element.row]
    if footer.matching_row_count and not rows:  # Otherwise it proves nothing: Google says that the two may differ.
        raise BrokenReplyError("the report has no rows, though its footer counts some")
    return Reply(rows, headers[0].localization_settings.get("currencyCode"), footer.warnings)


def read_campaign_report(body: bytearray) -> Reply:
    return Reply(_decode(_collection(body, "rows"), list[Raw]))


def read_page(body: bytearray, collection: str) -> dict[str, Any]:
    """One page of a list, with its items checked to be objects. With no `collection`, any object but an error."""
    if not collection:
        return read_object(body) if _decode(body, dict[str, Raw]) else {}
    items = _decode(_collection(body, collection), list[dict[str, Any]])
    return {**_decode(body, dict[str, Any]), collection: items}


def read_object(body: bytearray) -> dict[str, Any]:
    value: dict[str, Any] = _decode(body, dict[str, Any])
    if "error" in value or not value:
        raise _reported(value.get("error"))
    return value


def read_refusal(body: bytearray) -> dict[str, str]:
    """An error from the API or the token endpoint, in the one shape that the manifest's filters read."""
    try:
        content = msgspec.json.decode(body)
    except (ValueError, RecursionError):
        content = None  # Such as a proxy's page of HTML.
    if isinstance(content, list) and content:  # Reports wrap their errors in an array.
        content = content[-1]
    match content:
        case {"error": str(reason), **rest}:
            words = (str(rest[key]) for key in ("error_description", "error_subtype") if key in rest)
            return {"reason": reason, "message": " ".join(words)}
        case {"error": dict(error)}:
            return {"reason": _reason(error), "message": str(error.get("message", ""))}
    return {"reason": "", "message": ""}


def _reason(error: dict[str, Any]) -> str:
    """The first reason among an error's details, or else its status."""
    for details in (error.get("details"), error.get("errors")):
        if isinstance(details, list):
            for detail in details:
                if isinstance(detail, dict) and "reason" in detail:
                    return str(detail["reason"])
    return str(error.get("status", ""))


def _collection(body: bytearray, key: str) -> Raw:
    """The array under `key`. Google leaves an empty one out, but an object of other things is not an empty list."""
    members = _decode(body, dict[str, Raw])
    if "error" in members:
        raise _reported(_decode(members["error"], Any))
    if key not in members and members.keys() - {"nextPageToken"}:
        raise BrokenReplyError(f"the reply has no {key}")
    return Raw(members.get(key, b"[]"))


def _decode(body: bytearray | Raw, shape: Any) -> Any:
    try:
        return msgspec.json.decode(body, type=shape, strict=False)
    except (ValueError, RecursionError) as error:
        raise BrokenReplyError(f"the reply isn't the JSON expected ({error})") from None


def _reported(error: Any) -> BrokenReplyError:
    if not isinstance(error, dict):
        error = {"message": error}
    return BrokenReplyError(f"the reply holds an error ({error.get('message')})", error.get("code"))
