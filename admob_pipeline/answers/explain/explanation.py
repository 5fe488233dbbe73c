"""The shape of `admob explain --json`. Labels, texts and notes are plain text, and may hold any character."""

from dataclasses import dataclass, field
from datetime import date

from admob_pipeline.common.periods import Period


@dataclass(frozen=True)
class Cause:
    where: dict[str, str | None]
    label: str
    currency_code: str
    norm_micros: int
    change_micros: int
    volume_micros: int  # The change in impressions, at the usual eCPM.
    price_micros: int
    stands_out: bool  # False if it is only where the change is largest.
    text: str


@dataclass(frozen=True)
class Total:
    """The accounts that report in one currency. Its causes and `rest_micros` add up to `change_micros`."""

    currency_code: str
    publisher_ids: list[str]
    compared_with: list[date]
    norm_micros: int  # For a period: the other period's revenue a day, times this one's days.
    actual_micros: int
    change_micros: int
    volume_micros: int
    price_micros: int
    rest_micros: int
    unattributed_micros: int  # What the accounts' detail holds under no app or ad source.
    text: str
    how: str  # Such as "eCPM fell 18%, impressions held".


@dataclass(frozen=True)
class Explanation:
    day: date | None  # Of a period, its last.
    period: Period | None = None
    against: Period | None = None
    totals: list[Total] = field(default_factory=list)
    causes: list[Cause] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
