"""The errors that a user can act on, and a sync's failures as data.

`AdmobError` and `ConfigError` are the connector's own, so one `except` catches them wherever they were raised.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from source_admob.config import AdmobError as AdmobError
from source_admob.config import ConfigError as ConfigError
from source_admob.config import mask

NO_RETRY = "config_error"  # The Airbyte protocol's type for a failure that only the user can mend.
GOOGLE_ADS_STEP, MARTS_STEP = "Google Ads", "marts"


@dataclass(frozen=True)
class Failure:
    """One cause, with all that it touches."""

    cause: str
    failure_type: str = "system_error"
    """As in the Airbyte protocol."""
    streams: tuple[str, ...] = ()
    publisher_ids: tuple[str, ...] = ()
    step: str = "sync"
    """AdMob, Google Ads, marts, or sync for what stopped them all."""
    days: str | None = None
    """In the connector's words, such as "2026-03-01 to 2026-03-04"."""
    code: str | None = None
    """The connector's stable word for the kind of failure, if it came from there."""

    @classmethod
    def of(cls, error: BaseException, step: str = "sync") -> "Failure":
        if isinstance(error, AdmobError):
            return cls(mask(str(error)), error.failure_type, step=step)
        if isinstance(error, KeyboardInterrupt):
            return cls("The sync was stopped before it finished.")
        return cls(mask(f"{type(error).__name__}: {error}"))

    def __str__(self) -> str:
        """Such as "daily_totals, network_reports of pub-1, 2026-03-01: the cause"."""
        touched = " of ".join(", ".join(names) for names in (self.streams, self.publisher_ids) if names)
        if self.days:
            touched = f"{touched}, {self.days}"
        text = f"{touched}: {self.cause}" if touched else self.cause
        if self.step == GOOGLE_ADS_STEP:
            text = f"{self.step}: {text}"
        return text


class RefusedError(ConfigError):
    """A load was refused for what it was asked to do, before it changed anything."""


class SyncFailedError(AdmobError):
    def __init__(self, failures: list[Failure]) -> None:
        super().__init__("\n  ".join(["The sync failed.", *map(str, failures)]))
        self.failures = failures


def merged(failures: Iterable[Failure]) -> list[Failure]:
    """One failure for each step, cause and days, with the streams and accounts of all that share them."""
    by_cause: dict[tuple[str, str, str | None], Failure] = {}
    for failure in failures:
        key = failure.step, failure.cause, failure.days
        earlier = by_cause.get(key, failure)
        by_cause[key] = replace(
            earlier,
            streams=tuple(sorted({*earlier.streams, *failure.streams})),
            publisher_ids=tuple(sorted({*earlier.publisher_ids, *failure.publisher_ids})),
        )
    return list(by_cause.values())


@contextmanager
def needing_extra() -> Iterator[None]:
    """Explains a failed import, since the `admob` command is installed even without the packages that it needs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise AdmobError(
            f"The admob command needs the `pipeline` extra (missing: {error.name}).\n"
            "Install it from the project's folder with: pip install '.[pipeline]'\n"
            "or, wherever you installed from, as: airbyte-source-admob[pipeline]"
        ) from None
