"""One attempt at a request: within Google's quotas, bounded in time and size, and read to its end before it counts."""

import gzip
import io
import logging
import re
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import msgspec
import requests
from airbyte_cdk.sources.streams.call_rate import APIBudget, LimiterSession
from requests.adapters import HTTPAdapter
from requests.auth import AuthBase
from requests.exceptions import InvalidSchema, InvalidURL
from urllib3.exceptions import HTTPError, LocationValueError, ReadTimeoutError

from source_admob.codes import Code
from source_admob.errors import AdmobError, ConfigError
from source_admob.reports.early import Turn
from source_admob.reports.pace import Pace
from source_admob.reports.replies import BrokenReplyError, mend_text, read_refusal
from source_admob.summary import Summary

logger = logging.getLogger(__name__)

MAX_REPLY_BYTES = 512 * 1024 * 1024  # Unpacked. 100,000 indented rows with every field come to about half of this.
CHUNK_BYTES = 1024 * 1024
MOST_WAITING_BYTES = 8 * 1024 * 1024  # A larger body, as when it isn't compressed, waits in a temporary file.
MOST_CONNECTIONS = 100  # Kept for reuse. requests keeps 10, which a raised concurrency_level would pass.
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
    def __init__(self, budget: APIBudget, pace: Pace, timeout: float, summary: Summary) -> None:
        super().__init__(api_budget=budget)
        self._first_timeout = self._timeout = timeout
        self._pace = pace
        self._summary = summary
        self.auth = lambda request: request  # Or requests would send a password from ~/.netrc.
        for scheme in ("https://", "http://"):
            self.mount(scheme, HTTPAdapter(pool_maxsize=MOST_CONNECTIONS))

    def send(  # type: ignore[override]
        self,
        request: requests.PreparedRequest,
        *,
        decode: Decode,
        turn: Turn | None,
        authenticator: AuthBase | None,
        **options: Any,
    ) -> Answer:
        if authenticator:
            authenticator(request)  # For each attempt, since a token can lapse during a wait.
        try:
            with SpooledTemporaryFile(MOST_WAITING_BYTES) as file:
                with self._pace.request():
                    if turn:
                        turn.raise_if_dropped()
                    response, seconds = self._download(request, file, options)
                if turn and response.status_code == requests.codes.ok:
                    turn.wait()
                body = _read(file, is_compressed(response))
            answer = self._answer(response, body, decode)
            answer.as_sent, answer.seconds = body, seconds
            return answer
        finally:
            if turn:
                turn.raise_if_dropped()  # Whatever became of it, a dropped request isn't retried.

    def _download(
        self, request: requests.PreparedRequest, file: IO[bytes], options: dict[str, Any]
    ) -> tuple[requests.Response, float]:
        """Writes the body to the file as it was sent. Also gives the seconds that the reply took."""
        timeout = self._timeout
        # A redirect would carry credentials to an address that nobody checked.
        options |= {"timeout": timeout, "stream": True, "allow_redirects": False}
        started, outcome = time.monotonic(), "no reply"
        try:
            with super().send(request, **options) as response:
                self._slow_down_after(response.status_code)
                for chunk in _within_limit(self._chunks(response, timeout * TIMEOUTS_FOR_A_REPLY)):
                    _write(file, chunk)
            outcome = f"HTTP {response.status_code}, {file.tell()} bytes"
            return response, time.monotonic() - started
        except (requests.ReadTimeout, ReadTimeoutError):
            self._pace.slow_down()
            longer = min(2 * timeout, MOST_PATIENCE * self._first_timeout)
            self._timeout = max(self._timeout, longer)  # Another request may have raised it further.
            cause = f"Google was silent for {timeout:g} s (request_timeout_seconds sets the first wait)"
            raise NoAnswerError(cause, timed_out=True) from None
        except (InvalidURL, InvalidSchema, LocationValueError):  # Their text would show a proxy's password.
            raise ConfigError(
                "The request's address or HTTPS_PROXY can't be used. In a proxy's password, write characters such as "
                "# and / as %23 and %2F."
            ) from None
        except NoAnswerError:
            raise
        except (OSError, HTTPError) as error:
            if advice := _certificate_advice(error):
                self._summary.failed_requests += 1
                raise ConfigError(advice, Code.REQUEST_FAILED) from None
            raise NoAnswerError(f"the connection failed ({error})") from None
        finally:
            seconds = time.monotonic() - started
            self._summary.response_seconds.append(seconds)
            logger.debug("%s %s gave %s in %.3f s", request.method, request.url, outcome, seconds)

    def _chunks(self, response: requests.Response, seconds: float) -> Iterator[bytes]:
        deadline = time.monotonic() + seconds
        while chunk := response.raw.read1(CHUNK_BYTES, decode_content=False):
            yield chunk
            if time.monotonic() > deadline:
                self._pace.slow_down()
                raise NoAnswerError(f"the reply timed out, still unfinished after {seconds:g} s", timed_out=True)

    def _answer(self, response: requests.Response, body: bytearray, decode: Decode) -> Answer:
        answer = Answer()
        answer.status_code, answer.headers, answer.url = response.status_code, response.headers, response.url
        if answer.status_code == requests.codes.ok:
            try:
                answer.value = decode(body)
            except BrokenReplyError as error:
                self._slow_down_after(error.code)
                if error.code != requests.codes.too_many:
                    raise NoAnswerError(str(error), timed_out=error.code in TIMEOUT_CODES) from None
                answer.status_code = requests.codes.too_many  # A quota's error can come after the HTTP 200.
        if answer.status_code != requests.codes.ok:
            answer.value = {"code": answer.status_code, **read_refusal(body)}
        answer.raw = io.BytesIO(msgspec.json.encode(answer.value if isinstance(answer.value, dict) else {}))
        return answer

    def _slow_down_after(self, status: object) -> None:
        if status in (requests.codes.too_many, *TIMEOUT_CODES):
            self._pace.slow_down()


def is_compressed(response: requests.Response) -> bool:
    return response.headers.get("Content-Encoding", "").lower() == "gzip"


def _certificate_advice(error: Exception) -> str | None:
    """What to do, if the error is about a certificate. No retry mends those."""
    if refusal := re.search(r"certificate verify failed: (.+?)\.? \(", str(error)):
        return (
            f"Google's certificate can't be verified ({refusal[1]}). If a proxy or firewall signs HTTPS traffic, set "
            "REQUESTS_CA_BUNDLE to a PEM file with its authority's certificate. If the dates are at fault, set this "
            "machine's clock."
        )
    if re.search("TLS CA certificate bundle|NO_CERTIFICATE_OR_CRL_FOUND", str(error)):
        return "REQUESTS_CA_BUNDLE must be the path of a PEM file with a certificate. In Docker, mount that file too."
    return None


def _write(file: IO[bytes], chunk: bytes) -> None:
    try:
        file.write(chunk)
    except OSError as error:
        cause = (
            f"A large reply can't wait in a temporary file ({error}). Set TMPDIR to a writable folder that has room."
        )
        raise ConfigError(cause) from None


def _read(file: IO[bytes], is_packed: bool) -> bytearray:
    """urllib3 would unpack the body too, but accepts one that is cut off before its checksum."""
    file.seek(0)
    source = gzip.GzipFile(fileobj=file, mode="rb") if is_packed else file
    body = bytearray()
    try:
        for chunk in _within_limit(iter(partial(source.read, CHUNK_BYTES), b"")):
            body += chunk
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise NoAnswerError(f"the compressed reply is broken ({error})") from None
    mend_text(body)
    return body


def _within_limit(chunks: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > MAX_REPLY_BYTES:
            raise AdmobError(
                f"The reply is larger than the limit of {MAX_REPLY_BYTES // 2**20} MB. "
                "AdMob's own replies stay well under it, so check any proxy in between."
            )
        yield chunk
