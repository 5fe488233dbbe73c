"""Column names and types."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from admob_pipeline.load import columns
from admob_pipeline.load.tables import column_names


@given(st.lists(st.none() | st.integers(-(2**63), 2**63 - 1)))
def test_money_has_exactly_the_digits_of_its_micros(micros):
    expected = [None if amount is None else Decimal(f"{amount}e-6") for amount in micros]
    assert columns.MONEY.convert(micros).to_pylist() == expected


@pytest.mark.parametrize(
    ("kind", "value"), [(columns.INTEGER, 1.5), (columns.INTEGER, 2**63), (columns.DATE, "03/04/2026")]
)
def test_a_value_that_does_not_fit_is_never_bent(kind, value):
    with pytest.raises((ValueError, OverflowError)):
        kind.convert([value])


def test_names_stay_distinct_within_the_limit():
    long = "a" * 70
    names = column_names(["segments.date", "a.b", "a_b", "A.b", f"{long}.x", f"{long}.y", "b" * 70], 63)
    assert (names["segments.date"], names["a_b"], names["b" * 70]) == ("segments_date", "a_b", "b" * 63)
    assert len(set(names.values())) == 7
    assert max(map(len, names.values())) == 63
