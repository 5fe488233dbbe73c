"""Micros as people read them: exact, rounded to a currency's own decimals, or in a sentence."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from babel.numbers import format_currency, get_currency_precision


def exact(micros: int) -> Decimal:
    return Decimal(micros).scaleb(-6)


def rounded(micros: int, currency_code: str) -> Decimal:
    """Halves go away from zero, as in a spreadsheet."""
    amount = exact(micros).quantize(Decimal(1).scaleb(-get_currency_precision(currency_code)), ROUND_HALF_UP)
    return abs(amount) if amount.is_zero() else amount  # Never -0.00.


def apportion(parts: Sequence[int], total: Decimal) -> list[Decimal]:
    """Rounds micros to the decimals of `total`, so that they add up to it.

    Each part is rounded down, and those that lost most are rounded up instead. `total` must be within one such step
    of the parts' sum.
    """
    exponent = int(total.as_tuple().exponent)
    step = 10 ** (6 + exponent)
    steps = [part // step for part in parts]
    missing = int(total.scaleb(-exponent)) - sum(steps)
    if not 0 <= missing <= len(parts):
        raise ValueError(f"Parts of {sum(parts)} micros can't be rounded to {total}.")
    for index in sorted(range(len(parts)), key=lambda index: -(parts[index] % step))[:missing]:
        steps[index] += 1
    return [Decimal(count).scaleb(exponent) for count in steps]


def format_money(micros: int, currency_code: str, *, signed: bool = False) -> str:
    """Such as $8.40 or -$412: from 100 up, decimals are left out."""
    if rounded(micros, currency_code).is_zero():
        micros = 0  # So that it gets no sign.
    is_small = abs(micros) < 100_000_000
    text = format_currency(exact(micros), currency_code, "¤#,##0", locale="en_US", currency_digits=is_small)
    return f"+{text}" if signed and micros > 0 else text
