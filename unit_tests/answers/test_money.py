from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from admob_pipeline.common.money import apportion, format_money, rounded


@pytest.mark.parametrize(
    ("micros", "currency", "expected"),
    [(1_005_000, "USD", "1.01"), (-1_005_000, "USD", "-1.01"), (2_500_000, "JPY", "3"), (1_234_500, "KWD", "1.235")],
)
def test_money_is_rounded_to_its_currencys_own_decimals(micros, currency, expected):
    assert str(rounded(micros, currency)) == expected


def test_the_parts_that_lose_most_by_rounding_down_are_rounded_up():
    assert apportion([333_400, 333_500, 333_100], Decimal("1.00")) == [Decimal(n) for n in ("0.33", "0.34", "0.33")]


@given(st.lists(st.integers(-(10**7), 10**15), max_size=30), st.sampled_from([("USD", 2), ("JPY", 0), ("KWD", 3)]))
def test_rounded_parts_add_up_and_each_stays_within_a_step(parts, currency):
    code, decimals = currency
    amounts = apportion(parts, rounded(sum(parts), code))
    assert abs(sum(amounts) * 10**6 - sum(parts)) <= 10 ** (6 - decimals) / 2
    for amount, micros in zip(amounts, parts, strict=True):
        assert abs(amount * 10**6 - micros) < 10 ** (6 - decimals)
        assert amount.as_tuple().exponent == -decimals


def test_a_negative_remainder_that_rounds_to_nothing_has_no_sign():
    assert (str(rounded(-3_000, "USD")), format_money(-3_000, "USD", signed=True)) == ("0.00", "$0.00")


def test_money_in_a_sentence_is_short():
    assert format_money(-412_300_000, "USD", signed=True) == "-$412"
    assert format_money(8_400_000, "EUR", signed=True) == "+€8.40"
    assert format_money(8_400_000, "JPY") == "¥8"
