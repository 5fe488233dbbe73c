"""Why a sync failed, as data: each cause once, with all that it touches."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from admob_pipeline import AdmobError, ConfigError
from source_admob.config import mask

NO_RETRY = "config_error"


@dataclass(frozen=True)
class Failure:
    cause: str
    failure_type: str = "system_error"
    """As in the Airbyte protocol."""
    streams: tuple[str, ...] = ()
    publisher_ids: tuple[str, ...] = ()
    step: str = "sync"
    """AdMob, Google Ads, marts, or sync for what stopped them all."""

    @classmethod
    def of(cls, error: BaseException, step: str = "sync") -> "Failure":
        if isinstance(error, AdmobError):
            return cls(mask(str(error)), error.failure_type, step=step)
        if isinstance(error, KeyboardInterrupt):
            return cls("The sync was stopped before it finished.")
        return cls(mask(f"{type(error).__name__}: {error}"))

    def __str__(self) -> str:
        """Such as "apps, ad_units of pub-1: the cause"."""
        text = self.cause
        if touched := [", ".join(names) for names in (self.streams, self.publisher_ids) if names]:
            text = f"{' of '.join(touched)}: {text}"
        if self.step == "Google Ads":
            text = f"{self.step}: {text}"
        return text


class RefusedError(ConfigError):
    """A load was refused for what it was asked to do, before it changed anything."""


class SyncFailedError(AdmobError):
    def __init__(self, failures: list[Failure]) -> None:
        super().__init__("\n  ".join(["The sync failed.", *map(str, failures)]))
        self.failures = failures


def merged(failures: Iterable[Failure]) -> list[Failure]:
    """One failure for each step and cause, with the streams and accounts of all that share them."""
    by_cause: dict[tuple[str, str], Failure] = {}
    for failure in failures:
        earlier = by_cause.get((failure.step, failure.cause), failure)
        by_cause[failure.step, failure.cause] = replace(
            earlier,
            streams=tuple(sorted({*earlier.streams, *failure.streams})),
            publisher_ids=tuple(sorted({*earlier.publisher_ids, *failure.publisher_ids})),
        )
    return list(by_cause.values())
