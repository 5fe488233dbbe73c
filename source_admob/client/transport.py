"""One attempt at a request: within Google's quotas, bounded in time and size, and read to its end before it counts."""

import gzip
import io
import logging
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import msgspec
import requests
from airbyte_cdk.sources.streams.call_rate import APIBudget, LimiterSession
from requests.auth import AuthBase
from requests.exceptions import InvalidSchema, InvalidURL
from urllib3.exceptions import HTTPError, LocationValueError, ReadTimeoutError

from source_admob.errors import AdmobError, ConfigError
from source_admob.reports.replies import BrokenReplyError, mend_text, read_refusal
from source_admob.summary import Summary

logger = logging.getLogger(__name__)

MAX_REPLY_BYTES = 512 * 1024 * 1024  # Unpacked. 100,000 indented rows with every field come to about half of this.
CHUNK_BYTES = 1024 * 1024
TIMEOUTS_FOR_A_REPLY = 10  # The timeout bounds silence. This bounds a reply that trickles in for ever.
MOST_PATIENCE = 8  # The timeout doubles each time that it runs out, up to this many times the setting.
TIMEOUT_CODES = (408, 504)

Decode = Callable[[bytearray], Any]  # Reads the body of an HTTP 200, or raises BrokenReplyError.


class Answer(requests.Response):
    """A complete reply, decoded as `value`. Its body, which the manifest's templates see, is a page or an error."""

    value: Any = None
    as_sent: bytes | bytearray = b""  # The body, unpacked, before it was decoded.
    seconds: float = 0


class NoAnswerError(requests.RequestException):
    def __init__(self, description: str, *, timed_out: bool = False) -> None:
        super().__init__(description)
        self.timed_out = timed_out


class Transport(LimiterSession):
    def __init__(self, budget: APIBudget, timeout: float, summary: Summary) -> None:
        super().__init__(api_budget=budget)
        self._first_timeout = self._timeout = timeout
        self._summary = summary
        self.auth = lambda request: request  # Or requests would send a password from ~/.netrc.

    def send(  # type: ignore[override]
        self, request: requests.PreparedRequest, *, decode: Decode, authenticator: AuthBase | None, **options: Any
    ) -> Answer:
        if authenticator:
            authenticator(request)  # For each attempt, since a token can lapse during a wait.
        timeout = self._timeout
        # A redirect would carry credentials to an address that nobody checked.
        options |= {"timeout": timeout, "stream": True, "allow_redirects": False}
        started, outcome = time.monotonic(), "no reply"
        try:
            with super().send(request, **options) as response:
                body = _joined(_download(response, timeout * TIMEOUTS_FOR_A_REPLY))
            outcome = f"HTTP {response.status_code}, {len(body)} bytes"
            if is_compressed(response):
                body = _joined(_unpack(body))
            mend_text(body)
            answer = _answer(response, body, decode)
            answer.as_sent, answer.seconds = body, time.monotonic() - started
            return answer
        except (requests.ReadTimeout, ReadTimeoutError):
            self._timeout = min(2 * timeout, MOST_PATIENCE * self._first_timeout)
            cause = f"Google was silent for {timeout:g} s (request_timeout_seconds sets the first wait)"
            raise NoAnswerError(cause, timed_out=True) from None
        except (InvalidURL, InvalidSchema, LocationValueError):  # Their text would show a proxy's password.
            raise ConfigError(
                "The request's address or HTTPS_PROXY can't be used. In a proxy's password, write characters such as "
                "# and / as %23 and %2F."
            ) from None
        except NoAnswerError:
            raise
        except (requests.RequestException, HTTPError) as error:
            advice = ". This machine's clock is behind: set it" if "not yet valid" in str(error) else ""
            raise NoAnswerError(f"the connection failed ({error}){advice}") from None
        finally:
            seconds = time.monotonic() - started
            self._summary.response_seconds.append(seconds)
            logger.debug("%s %s gave %s in %.3f s", request.method, request.url, outcome, seconds)


def is_compressed(response: requests.Response) -> bool:
    return response.headers.get("Content-Encoding", "").lower() == "gzip"


def _download(response: requests.Response, seconds: float) -> Iterator[bytes]:
    deadline = time.monotonic() + seconds
    while chunk := response.raw.read1(CHUNK_BYTES, decode_content=False):
        yield chunk
        if time.monotonic() > deadline:
            raise NoAnswerError(f"the reply timed out, still unfinished after {seconds:g} s", timed_out=True)


def _unpack(body: bytearray) -> Iterator[bytes]:
    """urllib3 would unpack it too, but accepts a stream that is cut off before its checksum."""
    try:
        with gzip.open(io.BytesIO(body)) as file:
            yield from iter(partial(file.read, CHUNK_BYTES), b"")
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise NoAnswerError(f"the compressed reply is broken ({error})") from None


def _joined(chunks: Iterable[bytes]) -> bytearray:
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise AdmobError(
                f"The reply is larger than the limit of {MAX_REPLY_BYTES // 2**20} MB. "
                "AdMob's own replies stay well under it, so check any proxy in between."
            )
    return body


def _answer(response: requests.Response, body: bytearray, decode: Decode) -> Answer:
    answer = Answer()
    answer.status_code, answer.headers, answer.url = response.status_code, response.headers, response.url
    if answer.status_code == requests.codes.ok:
        try:
            answer.value = decode(body)
        except BrokenReplyError as error:
            if error.code != requests.codes.too_many:
                raise NoAnswerError(str(error), timed_out=error.code in TIMEOUT_CODES) from None
            answer.status_code = requests.codes.too_many  # A quota's error can come after the HTTP 200.
    if answer.status_code != requests.codes.ok:
        answer.value = {"code": answer.status_code, **read_refusal(body)}
    answer.raw = io.BytesIO(msgspec.json.encode(answer.value if isinstance(answer.value, dict) else {}))
    return answer
