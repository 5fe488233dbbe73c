"""The failures that a user can read and act on."""

import logging

from source_admob.codes import Code

logger = logging.getLogger(__name__)

# The Airbyte protocol's failure types.
CONFIG = "config_error"
SYSTEM = "system_error"
TRANSIENT = "transient_error"


class AdmobError(Exception):
    """Says what happened and what to do next. Whoever reports it adds the stream, the account and the days."""

    code = Code.BAD_REPLY  # Each class has its usual one.

    def __init__(self, cause: str, failure_type: str = SYSTEM, code: Code | None = None) -> None:
        super().__init__(cause)
        self.failure_type = failure_type
        self.code = code or self.code


class ConfigError(AdmobError):
    """No retry can mend this: only the user can."""

    def __init__(self, cause: str, code: Code = Code.BAD_CONFIG) -> None:
        super().__init__(cause, CONFIG, code)


class AccessError(AdmobError):
    """This login can't make the request. Another one may."""

    code = Code.NO_ACCESS


class RequestFailedError(AdmobError):
    """This request failed for good. One for other days may succeed."""

    code = Code.REQUEST_FAILED


class QuotaError(AdmobError):
    """Google's quota stays used up for longer than a sync waits. No other request would fare better."""

    code = Code.QUOTA_USED_UP


class IgnoredError(AdmobError):
    """Google refused a request, and the manifest says to IGNORE that refusal."""

    def __init__(self, cause: str, status: int) -> None:
        super().__init__(cause, CONFIG, Code.REFUSED)
        self.status = status


class SyncFailedError(AdmobError):
    """Ends a sync whose failures have each been reported."""


class TooLargeError(Exception):
    """A report reaches the row cap, or keeps timing out or getting 429. It should be asked for in smaller parts."""


def is_expected(error: Exception) -> bool:
    """Whether it is one of ours, or the CDK's wrapping of one."""
    return isinstance(error, AdmobError) or isinstance(error.__cause__, AdmobError)


def explained(error: Exception) -> AdmobError:
    """Any exception as one that a user can read. An unexpected one is logged with its traceback."""
    for candidate in (error, error.__cause__):
        if isinstance(candidate, AdmobError):
            return candidate
    logger.error("The connector failed unexpectedly.", exc_info=error)
    cause = f"The connector failed unexpectedly ({type(error).__name__}). Please report it, with the log."
    return AdmobError(cause, SYSTEM, Code.UNEXPECTED)
