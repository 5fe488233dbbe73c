"""Requests, replies and errors, and Google's way of laying out JSON."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from typing import Any, Literal

import msgspec

STREAMED_KINDS = ("network", "mediation")
ELEMENT_SEPARATOR = b"\n,\n"
STATUS_NAMES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    501: "UNIMPLEMENTED",
}


@dataclass
class Request:
    """A request that the sandbox received.

    kind: token, consent, accounts, account, apps, ad_units, ad_sources, adapters, mediation_groups, ad_unit_mappings,
        network, mediation or campaign; unknown for any other path.
    query: one value for each name.
    body: the parsed JSON, or the token request's form as a dict; None if there is none or it can't be parsed.
    start, end: a report's days.
    status: None until the reply begins, and so for ever after a hang.
    rows: the rows in a report's reply, before any fault damaged it.
    bytes_sent: the bytes of the reply's body so far, as they went over the wire.
    in_flight: for a report, how many reports were waiting for their replies to begin when it arrived, itself included.
    login: the refresh token that was sent, or that the access token came from.
    headers: with lower-case names.
    received_at: by `time.monotonic`.
    """

    kind: str
    publisher_id: str | None
    method: str
    path: str
    query: dict[str, str]
    body: Any
    start: date | None = None
    end: date | None = None
    status: int | None = None
    rows: int = 0
    bytes_sent: int = 0
    in_flight: int = 0
    login: str | None = None
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    received_at: float = field(default_factory=time.monotonic, repr=False)

    @property
    def access_token(self) -> str:
        scheme, _, token = self.headers.get("authorization", "").partition(" ")
        return token if scheme.lower() == "bearer" else ""

    @property
    def asks_for_gzip(self) -> bool:
        """Google wants the word in both headers."""
        return all("gzip" in self.headers.get(name, "") for name in ("accept-encoding", "user-agent"))

    @property
    def asks_for_compact_json(self) -> bool:
        return self.query.get("prettyPrint") == "false"

    def encode(self, value: Any) -> bytes:
        """JSON for this request's reply: indented, unless it asks otherwise."""
        compact = msgspec.json.encode(value)
        return compact if self.asks_for_compact_json else indented(compact)


@dataclass
class Reply:
    status: int
    chunks: Iterable[bytes]
    headers: Mapping[str, str] = field(default_factory=dict)
    # After the chunks, "drop" closes the connection, and "cut" leaves gzip's end out. "hang" sends nothing.
    ending: Literal["complete", "drop", "cut", "hang"] = "complete"


class ApiError(Exception):
    """An error in the shape that Google's APIs share. `reason` adds an ErrorInfo."""

    def __init__(self, code: int, message: str, reason: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.body: dict[str, Any] = {"error": {"code": code, "message": message, "status": STATUS_NAMES[code]}}
        if reason:
            info = {"reason": reason, "domain": "googleapis.com", "metadata": {"service": "admob.googleapis.com"}}
            self.body["error"]["details"] = [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", **info}]

    def reply(self, request: Request) -> Reply:
        if request.kind in STREAMED_KINDS:
            return Reply(self.code, json_array(request, [self.body]))
        return json_reply(request, self.body, self.code)


def indented(json: bytes) -> bytes:
    return msgspec.json.format(json, indent=2)


def as_chunks(request: Request, body: Any) -> Iterable[bytes]:
    """Text, bytes and an iterator of bytes as they are, and anything else as JSON."""
    if isinstance(body, Iterator):
        return body
    if isinstance(body, str):
        return [body.encode()]
    return [body if isinstance(body, bytes) else request.encode(body)]


def json_reply(request: Request, value: Any, status: int = 200) -> Reply:
    return Reply(status, [request.encode(value) + b"\n"])


def json_array(request: Request, elements: Iterable[Any]) -> Iterator[bytes]:
    """A streamed reply, some hundreds of elements at a time, with each comma on a line of its own."""
    texts: Iterator[bytes] = map(msgspec.json.encode, elements)
    if not request.asks_for_compact_json:
        texts = map(indented, texts)
    before = b"["
    while batch := list(islice(texts, 200)):
        yield before + ELEMENT_SEPARATOR.join(batch)
        before = ELEMENT_SEPARATOR
    yield b"\n]"
