"""Sends a request through the CDK's retry loop, until it is answered or fails for good."""

import logging
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

from airbyte_cdk.sources.declarative.requesters.error_handlers import DefaultErrorHandler
from airbyte_cdk.sources.streams.http import HttpClient
from requests.auth import AuthBase

from source_admob.client.attempts import Attempts, QuotaWaitedOutError
from source_admob.client.quota import QuotaWaits
from source_admob.client.transport import Answer, Decode, Transport
from source_admob.codes import Code
from source_admob.config import is_loopback
from source_admob.errors import TRANSIENT, AdmobError
from source_admob.reports.early import Turn
from source_admob.summary import Summary

# At DEBUG the CDK's client prints headers and bodies, and it calls every retry a rate limit. Attempts logs the truth.
SILENT = logging.Logger("silent", logging.CRITICAL)
logging.getLogger("airbyte").addFilter(lambda record: record.module != "rate_limiting")


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    decode: Decode
    headers: Any = None
    params: Any = None
    json: Any = None
    data: Any = None
    can_shrink: bool = False  # See Attempts for these two.
    may_be_refused: bool = False
    turn: Turn | None = None  # Of a request that may be sent before its reply is wanted.


@dataclass(frozen=True)
class Sender:
    transport: Transport
    error_handler: DefaultErrorHandler
    summary: Summary
    quota_waits: QuotaWaits
    stopped: threading.Event

    def send(self, request: Request, subject: str, authenticator: AuthBase | None = None) -> Answer:
        attempts = Attempts(
            self.error_handler, self.summary, self.quota_waits, subject, request.can_shrink, request.may_be_refused
        )
        client = HttpClient(subject, SILENT, attempts, session=self.transport, backoff_strategy=attempts)
        # For the transport.
        options: dict[str, Any] = {"decode": request.decode, "turn": request.turn, "authenticator": authenticator}
        if is_loopback(request.url):
            options["proxies"] = dict.fromkeys(("http", "https", "all"), "")
        while not self.stopped.is_set():
            with suppress(QuotaWaitedOutError):
                _, answer = client.send_request(
                    request.method, request.url, options, request.headers, request.params, request.json, request.data
                )
                return cast(Answer, answer)
        raise AdmobError("The sync was stopped.", TRANSIENT, Code.STOPPED)
