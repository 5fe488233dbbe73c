"""Gathers what a sync did, for the one machine-readable message that ends it."""

import time
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field
from datetime import date
from decimal import Decimal
from statistics import fmean
from typing import Any

from source_admob.codes import Code
from source_admob.errors import CONFIG, SYSTEM, TRANSIENT, AdmobError
from source_admob.reports.calendar import name_days

# Airbyte retries a sync unless its first error is a config error.
ORDER_OF_FAILURES = (CONFIG, SYSTEM, TRANSIENT)


@dataclass
class Tally:
    """One account in one stream. Its days are those read, empty ones too, and its rows those sent."""

    rows: int = 0
    rejected_rows: int = 0
    tombstones: int = 0
    days: int = 0
    days_sent: int = 0
    first_day: str | None = None
    last_day: str | None = None

    def add_day(self, day: date) -> None:
        self.days += 1
        self.first_day = min(self.first_day or str(day), str(day))
        self.last_day = max(self.last_day or str(day), str(day))


@dataclass
class Problem:
    """A warning or a failure: one cause, with all that it touches."""

    code: Code
    cause: str
    failure_type: str = ""
    streams: set[str] = field(default_factory=set)
    publisher_ids: set[str] = field(default_factory=set)
    days: set[date] = field(default_factory=set)

    def touch(self, stream: str, publisher_id: str, days: Iterable[date]) -> None:
        if stream:
            self.streams.add(stream)
        if publisher_id:
            self.publisher_ids.add(publisher_id)
        self.days.update(days)

    def __str__(self) -> str:
        """Such as "daily_totals of pub-1, pub-2, 2026-03-01 to 2026-03-04: Google's servers failed."."""
        owners = [", ".join(sorted(names)) for names in (self.streams, self.publisher_ids) if names]
        subject = " of ".join(owners)
        if self.days:
            subject += f", {name_days(self.days)}"
        return f"{subject}: {self.cause}" if subject else self.cause

    def as_dict(self) -> dict[str, Any]:
        return {
            "code": self.code.value,
            "cause": self.cause,
            "streams": sorted(self.streams),
            "publisher_ids": sorted(self.publisher_ids),
            "days": name_days(self.days),
        }


@dataclass(frozen=True)
class Remainders:
    """Those of one account in one report."""

    stream: str
    publisher_id: str
    currency_code: str
    micros_by_day: dict[date, int]
    over_half: list[date]  # The days of which the remainder is over half.


@dataclass
class Summary:
    synced_at: str
    streams: dict[str, dict[str, Tally]] = field(default_factory=dict)
    response_seconds: list[float] = field(default_factory=list)
    failed_requests: int = 0
    retries: int = 0
    token_refreshes: int = 0
    failovers: int = 0
    remainders: list[Remainders] = field(default_factory=list)
    accounts_done: list[tuple[str, str]] = field(default_factory=list)  # Each stream and account that has ended.
    _warnings: dict[str, Problem] = field(default_factory=dict)
    _failures: dict[str, Problem] = field(default_factory=dict)
    _started: float = field(default_factory=time.monotonic)

    def warn(self, code: Code, cause: str, stream: str = "", publisher_id: str = "", days: Iterable[date] = ()) -> None:
        self._warnings.setdefault(cause, Problem(code, cause)).touch(stream, publisher_id, days)

    def fail(self, error: AdmobError, stream: str = "", publisher_id: str = "", days: Iterable[date] = ()) -> None:
        problem = self._failures.setdefault(str(error), Problem(error.code, str(error), error.failure_type))
        problem.touch(stream, publisher_id, days)

    @property
    def warnings(self) -> list[Problem]:
        warnings = list(self._warnings.values())
        if self.remainders:
            warnings.append(_warning_of(self.remainders))
        return warnings

    @property
    def failures(self) -> list[Problem]:
        return sorted(self._failures.values(), key=lambda problem: ORDER_OF_FAILURES.index(problem.failure_type))

    def as_dict(self) -> dict[str, Any]:
        seconds = sorted(self.response_seconds) or [0.0]
        streams: dict[str, dict[str, Any]] = {
            stream: {
                "rows": sum(tally.rows for tally in accounts.values()),
                "rejected_rows": sum(tally.rejected_rows for tally in accounts.values()),
                "accounts": {publisher_id: asdict(tally) for publisher_id, tally in accounts.items() if publisher_id},
            }
            for stream, accounts in self.streams.items()
        }
        return {
            "status": "failed" if self._failures else "succeeded",
            "synced_at": self.synced_at,
            "duration_seconds": round(time.monotonic() - self._started, 3),
            "rows": sum(stream["rows"] for stream in streams.values()),
            "rejected_rows": sum(stream["rejected_rows"] for stream in streams.values()),
            "requests": len(self.response_seconds),
            "failed_requests": self.failed_requests,
            "retries": self.retries,
            "error_rate": round(self.failed_requests / len(seconds), 6),
            "response_seconds": {
                "mean": round(fmean(seconds), 4),
                "p95": round(seconds[int(0.95 * len(seconds))], 4),
                "max": round(seconds[-1], 4),
            },
            "token_refreshes": self.token_refreshes,
            "failovers": self.failovers,
            "streams": streams,
            "failures": [each.as_dict() | {"failure_type": each.failure_type} for each in self.failures],
            "warnings": [each.as_dict() for each in self.warnings],
        }


@dataclass(frozen=True)
class AccountSummary:
    """The summary, as the reader of one account in one stream writes to it."""

    summary: Summary
    stream: str
    publisher_id: str

    @property
    def tally(self) -> Tally:
        return self.summary.streams.setdefault(self.stream, {}).setdefault(self.publisher_id, Tally())

    def warn(self, code: Code, cause: str, days: Iterable[date] = ()) -> None:
        self.summary.warn(code, cause, self.stream, self.publisher_id, days)

    def fail(self, error: AdmobError, days: Iterable[date] = ()) -> None:
        self.summary.fail(error, self.stream, self.publisher_id, days)

    def note_remainders(self, currency_code: str, micros_by_day: dict[date, int], over_half: list[date]) -> None:
        if micros_by_day:
            self.summary.remainders.append(
                Remainders(self.stream, self.publisher_id, currency_code, micros_by_day, over_half)
            )


def _warning_of(remainders: Collection[Remainders]) -> Problem:
    """One warning for the whole sync. Reports overlap, so each has its own amount."""
    warning = Problem(Code.REMAINDERS, "")
    over_half = Problem(Code.REMAINDERS, "compare those days with AdMob's console.")
    micros: Counter[tuple[str, str, bool]] = Counter()  # Negative remainders are summed apart, or they would cancel.
    for each in remainders:
        warning.touch(each.stream, each.publisher_id, each.micros_by_day)
        if each.over_half:
            over_half.touch(each.stream, each.publisher_id, each.over_half)
        for amount in each.micros_by_day.values():
            micros[each.stream, each.currency_code, amount < 0] += amount
    amounts = [f"{_money(amount)} {currency} in {stream}" for (stream, currency, _), amount in sorted(micros.items())]
    warning.cause = (
        "AdMob's rows differ from its own totals. The difference is in remainder rows, which belong to no app or ad "
        f"source, so sums are right: {', '.join(amounts)}."
    )
    if over_half.days:
        warning.cause += f" It is over half of the total in {over_half}"
    return warning


def _money(micros: int) -> str:
    """With two decimals, unless that would show nothing."""
    amount = Decimal(micros).scaleb(-6)
    return f"{amount:,.2f}" if abs(amount) >= Decimal("0.01") else f"{amount:f}"
