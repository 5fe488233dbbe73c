"""An explanation, as JSON and as text. Labels, texts and notes may hold any character."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from admob_pipeline.common.money import format_money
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
    how: str  # Such as "eCPM fell 18%, impressions rose 2%".


@dataclass(frozen=True)
class Explanation:
    day: date | None  # Of a period, its last.
    period: Period | None = None
    against: Period | None = None
    totals: list[Total] = field(default_factory=list)
    causes: list[Cause] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def causes_in(currency_code: str, causes: Sequence[Cause]) -> list[Cause]:
    """In the order of the text, where "Everything else" comes last."""
    return sorted(
        (cause for cause in causes if cause.currency_code == currency_code), key=lambda cause: not cause.where
    )


def lines(explanation: Explanation) -> Iterator[str]:
    """What `admob explain` prints."""
    for total in explanation.totals:
        yield total.text
        causes = causes_in(total.currency_code, explanation.causes)
        if not causes:
            yield "  Nothing stands out."
            continue
        if not causes[0].stands_out:
            yield f"  No part stands out. Overall, {total.how}. The change is largest here:"
        yield from (f"  {cause.text}" for cause in causes)
        if total.rest_micros:
            yield f"  The rest: {format_money(total.rest_micros, total.currency_code, signed=True)}"
    yield from explanation.notes
