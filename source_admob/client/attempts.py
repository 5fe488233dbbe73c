"""Tells the CDK's retry loop what each attempt at one request came to, as the manifest's error handler judges it."""

import logging
import time
from dataclasses import dataclass
from typing import Any

import requests
from airbyte_cdk.sources.declarative.requesters.error_handlers import DefaultErrorHandler
from airbyte_cdk.sources.streams.http.error_handlers import (
    BackoffStrategy,
    ErrorHandler,
    ErrorResolution,
    ResponseAction,
)
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from source_admob.client.quota import MAX_WAIT_SECONDS, QuotaWaits
from source_admob.client.transport import TIMEOUT_CODES, Answer, NoAnswerError
from source_admob.codes import Code
from source_admob.config import mask
from source_admob.errors import (
    CONFIG,
    SYSTEM,
    TRANSIENT,
    AccessError,
    AdmobError,
    IgnoredError,
    QuotaError,
    RequestFailedError,
    TooLargeError,
)
from source_admob.summary import Summary

logger = logging.getLogger(__name__)

MAX_BACKOFF_SECONDS = 60
MAX_CAUSE_LENGTH = 500
TIMEOUTS_BEFORE_SHRINKING = 2
RATE_LIMITS_BEFORE_SHRINKING = 3


class QuotaWaitedOutError(Exception):
    """The request can be made afresh. In the CDK's loop, this wait would use up a retry."""


class TokenRefusedError(AccessError):
    """A fresh token may be accepted."""


@dataclass
class Attempts(ErrorHandler, BackoffStrategy):
    declared: DefaultErrorHandler
    summary: Summary
    quota_waits: QuotaWaits
    subject: str  # Begins each log line.
    can_shrink: bool = False  # The caller would rather ask for less than wait.
    may_be_refused: bool = False  # A refusal is an answer to the question, not a failed request.
    _failures: int = 0
    _timeouts: int = 0
    _rate_limits: int = 0
    _quota_seconds: float = 0
    _cause: str = ""

    @property
    def max_retries(self) -> int:
        return int(self.declared.max_retries or 0)

    @property
    def max_time(self) -> int:
        return 24 * 60 * 60  # Only the number of retries ends them.

    def interpret_response(self, outcome: Any) -> ErrorResolution:
        """Returns only to succeed or to retry. The CDK's own errors would show the request's body."""
        if not isinstance(outcome, Answer):
            self.summary.failed_requests += 1
            self._cause = f"{_shortened(str(outcome))}."
            return self._retry(timed_out=isinstance(outcome, NoAnswerError) and outcome.timed_out)
        if outcome.status_code == requests.codes.ok:
            return ErrorResolution(ResponseAction.SUCCESS)
        return self._interpret_refusal(outcome)

    def backoff_time(self, response_or_exception: Any, attempt_count: int) -> float:
        asked = _retry_after(response_or_exception) if isinstance(response_or_exception, Answer) else None
        wait = self.declared.backoff_time(response_or_exception, attempt_count) or 1
        if wait != asked:
            wait = min(wait, MAX_BACKOFF_SECONDS)
        elif wait > MAX_WAIT_SECONDS:
            raise self._too_long()
        logger.warning("%s: %s Trying again in about %.0f s.", self.subject, self._cause, wait)
        self.summary.retries += 1
        return wait

    def _interpret_refusal(self, answer: Answer) -> ErrorResolution:
        status, resolution = answer.status_code, self.declared.interpret_response(answer)
        googles_words = [f"HTTP {status}", answer.value["reason"], answer.value["message"]]
        self._cause = f"{resolution.error_message or ''} ({_shortened(' '.join(filter(None, googles_words)))})".strip()
        if resolution.response_action in (ResponseAction.IGNORE, ResponseAction.SUCCESS):
            raise IgnoredError(self._cause, status)
        if not (self.may_be_refused and status in (400, 401, 403)):
            self.summary.failed_requests += 1
        failure_type = resolution.failure_type.value if resolution.failure_type else SYSTEM
        match resolution.response_action:
            case ResponseAction.RETRY:
                return self._retry(timed_out=status in TIMEOUT_CODES)
            case ResponseAction.RATE_LIMITED:
                self._wait_out_quota(answer)
                raise QuotaWaitedOutError
            case ResponseAction.REFRESH_TOKEN_THEN_RETRY:
                raise TokenRefusedError(self._cause, CONFIG)
            case ResponseAction.SPLIT_REQUEST_WINDOW:
                raise RequestFailedError(self._cause, failure_type)
        if status in (401, 403):
            raise AccessError(self._cause, failure_type)
        raise AdmobError(self._cause, failure_type, Code.REFUSED)

    def _retry(self, *, timed_out: bool) -> ErrorResolution:
        is_last = self._failures >= self.max_retries
        if timed_out:
            self._timeouts += 1
            if self.can_shrink and (is_last or self._timeouts >= TIMEOUTS_BEFORE_SHRINKING):
                raise TooLargeError
        if is_last:
            cause = f"gave up after {self._failures} retries: {self._cause} The next sync tries again."
            raise RequestFailedError(cause, TRANSIENT)
        self._failures += 1
        return ErrorResolution(ResponseAction.RETRY)

    def _wait_out_quota(self, answer: Answer) -> None:
        self._rate_limits += 1
        wait = self.backoff_time(answer, self._rate_limits)
        self._quota_seconds = self.quota_waits.so_far(self._quota_seconds) + wait
        if self._quota_seconds > self.quota_waits.most_seconds:
            raise self._too_long()
        time.sleep(wait)
        self.quota_waits.note(self._quota_seconds)
        if self.can_shrink and self._rate_limits >= RATE_LIMITS_BEFORE_SHRINKING:
            raise TooLargeError

    def _too_long(self) -> QuotaError:
        seconds = self.quota_waits.most_seconds
        limit = f"{seconds / 60:g} minutes" if seconds > 60 else f"{seconds:g} seconds"
        return QuotaError(f"the wait would pass {limit}. {self._cause}", TRANSIENT)


def _retry_after(answer: Answer) -> float | None:
    """Also rewrites the header in seconds, or removes it, since WaitTimeFromHeader can't read a date."""
    try:
        seconds = Retry().parse_retry_after(answer.headers.pop("Retry-After"))
    except (KeyError, InvalidHeader, ValueError, OverflowError):
        return None
    answer.headers["Retry-After"] = str(seconds)
    return seconds


def _shortened(text: str) -> str:
    return mask(text)[:MAX_CAUSE_LENGTH]  # Masked first, since a secret that was cut wouldn't be recognised.
