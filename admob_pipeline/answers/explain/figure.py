"""A figure beside its baseline, and its change in words."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from admob_pipeline.common.money import format_money


@dataclass(frozen=True)
class Figure:
    usual: int = 0
    actual: int = 0

    @property
    def change(self) -> int:
        return self.actual - self.usual

    def __add__(self, other: Self) -> "Figure":
        return Figure(self.usual + other.usual, self.actual + other.actual)


def describe_change(micros: Figure, currency_code: str) -> str:
    """Such as "-$306 (-3%)"."""
    relative = f" ({micros.change / micros.usual:+z.0%})" if micros.usual > 0 else ""
    return format_money(micros.change, currency_code, signed=True) + relative


def volume_part(micros: Figure, impressions: Figure) -> int:
    """The change in impressions, at the usual eCPM. New revenue is all volume."""
    if not (micros.usual and impressions.usual):
        return micros.change
    return round(Fraction(micros.usual * impressions.change, impressions.usual))


def volume_and_price(micros: Figure, impressions: Figure) -> str:
    """Such as "eCPM fell 45%, impressions rose 3%", with the one that moved more first."""
    if impressions.actual <= 0:
        return "no impressions"
    if micros.usual <= 0 or impressions.usual <= 0:
        return "new revenue"
    moves = {
        "impressions": impressions.actual / impressions.usual - 1,
        "eCPM": (micros.actual / impressions.actual) / (micros.usual / impressions.usual) - 1,
    }
    return ", ".join(
        f"{name} {'fell' if move < 0 else 'rose'} {abs(move):.0%}" if round(move, 2) else f"{name} held"
        for name, move in sorted(moves.items(), key=lambda pair: -abs(pair[1]))
    )
