"""The ways in which a reply can go wrong, and the queue of those that are waiting to happen."""

import gzip
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from admob_sandbox.messages import ELEMENT_SEPARATOR, STREAMED_KINDS, ApiError, Reply, Request, json_reply
from admob_sandbox.wire import GZIP

TRICKLE_SECONDS = 0.1

Answer = Callable[[Request], Reply]
Condition = Callable[[Request], object]


class Fault(Enum):
    RATE_LIMIT = auto()
    """429 with no Retry-After."""
    RATE_LIMIT_RETRY_AFTER = auto()
    """429 with Retry-After."""
    UNAVAILABLE_HTML = auto()
    """503 with an HTML body."""
    TOKEN_EXPIRES = auto()
    """The access token that was sent stops working: 401. Passes over token requests."""
    CUT_JSON = auto()
    """A well-formed HTTP reply with only the first half of the JSON."""
    CUT_GZIP = auto()
    """The same half, but if it is compressed, the gzip stream stops there too, with no end."""
    DROPPED_CONNECTION = auto()
    """The connection closes halfway through the body."""
    MISSING_FOOTER = auto()
    """A valid array with half of the rows and no footer. Passes over all but network and mediation reports."""
    ERROR_ELEMENT = auto()
    """HTTP 200, half of the rows, then an error; for a list or campaign report, the error alone. Passes over tokens."""
    EMPTY_BODY = auto()
    """HTTP 200 with no body."""
    HANG = auto()
    """No reply, until the client leaves or the sandbox stops."""
    HTML_200 = auto()
    """HTTP 200 with an HTML body, as from a captive portal."""
    TRICKLE = auto()
    """HTTP 200, then a byte every tenth of a second, until the client leaves or the sandbox stops."""
    VALID_EMPTY = auto()
    """A header and an empty footer, as for days with no traffic. Passes over all but network and mediation reports."""
    EMPTY_WITH_COUNT = auto()
    """A header, no rows, and a footer that counts the missing rows. Passes over the same."""
    VALID_SHORT = auto()
    """A header, half of the rows, and a footer that counts that half. Passes over the same."""

    def can_strike(self, request: Request) -> bool:
        if self in (Fault.MISSING_FOOTER, Fault.VALID_EMPTY, Fault.EMPTY_WITH_COUNT, Fault.VALID_SHORT):
            return request.kind in STREAMED_KINDS
        if self in (Fault.TOKEN_EXPIRES, Fault.ERROR_ELEMENT):
            return request.kind not in ("token", "consent")
        return True


def html_reply(status: int, text: str) -> Reply:
    page = f"<!DOCTYPE html>\n<html lang=en>\n<title>{status}</title>\n<p>{text}</p>\n</html>\n"
    return Reply(status, [page.encode()], {"Content-Type": "text/html; charset=UTF-8"})


def faulty_reply(fault: Fault, request: Request, answer: Answer, seconds: float) -> Reply:
    """What is sent in place of `answer(request)`."""
    quota = ApiError(429, "Resource has been exhausted (e.g. check quota).", "RATE_LIMIT_EXCEEDED")
    match fault:
        case Fault.RATE_LIMIT:
            return quota.reply(request)
        case Fault.RATE_LIMIT_RETRY_AFTER:
            return replace(quota.reply(request), headers={"Retry-After": f"{seconds:g}"})
        case Fault.UNAVAILABLE_HTML:
            return html_reply(503, "The service is unavailable. Please try again in 30 seconds.")
        case Fault.HTML_200:
            return html_reply(200, "Sign in to use this network.")
        case Fault.EMPTY_BODY:
            return Reply(200, [])
        case Fault.HANG:
            return Reply(200, [], ending="hang")
        case Fault.TRICKLE:
            return Reply(200, _trickle(b"[" if request.kind in STREAMED_KINDS else b"{"))
        case Fault.TOKEN_EXPIRES:
            return answer(request)
        case _:
            return _damaged(fault, request, answer(request))


def _trickle(first: bytes) -> Iterator[bytes]:
    yield first
    while True:
        time.sleep(TRICKLE_SECONDS)
        yield b" "


def _damaged(fault: Fault, request: Request, reply: Reply) -> Reply:
    body = b"".join(reply.chunks)
    if reply.headers == GZIP:  # It was kept compressed.
        body, reply = gzip.decompress(body), replace(reply, headers={})
    if fault is Fault.CUT_GZIP:
        return replace(reply, chunks=[body[: len(body) // 2]], ending="cut")
    if fault is Fault.CUT_JSON:
        return replace(reply, chunks=[body[: len(body) // 2]])
    if fault is Fault.DROPPED_CONNECTION:
        return replace(reply, chunks=[body[: len(body) // 2]], ending="drop")
    if reply.status != 200:
        return replace(reply, chunks=[body])
    error = ApiError(500, "Internal error encountered.").body
    if request.kind not in STREAMED_KINDS:
        return json_reply(request, error)
    header, *rows, _ = body.split(ELEMENT_SEPARATOR)
    half = rows[: len(rows) // 2]
    rest = {
        Fault.MISSING_FOOTER: half,
        Fault.ERROR_ELEMENT: [*half, request.encode(error)],
        Fault.VALID_EMPTY: [request.encode(_footer(0))],
        Fault.EMPTY_WITH_COUNT: [request.encode(_footer(len(rows)))],
        Fault.VALID_SHORT: [*half, request.encode(_footer(len(half)))],
    }[fault]
    return Reply(200, [ELEMENT_SEPARATOR.join([header, *rest]), b"\n]"])


def _footer(rows: int) -> dict[str, dict[str, str]]:
    return {"footer": {"matchingRowCount": str(rows)} if rows else {}}


@dataclass
class Injection:
    answer: Answer
    times: int | None
    when: Condition


class Injections:
    """Conditions are tried one request at a time, oldest first, so that they may keep state."""

    def __init__(self) -> None:
        self._waiting: list[Injection] = []
        self._lock = threading.RLock()

    def add(self, injection: Injection) -> None:
        with self._lock:
            self._waiting.append(injection)

    def clear(self) -> None:
        with self._lock:
            self._waiting = []

    def take(self, request: Request) -> Answer | None:
        with self._lock:
            for injection in self._waiting:
                if injection.times != 0 and injection.when(request):
                    if injection.times is not None:
                        injection.times -= 1
                    return injection.answer
        return None
