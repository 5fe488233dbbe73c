"""Rounds the accounts' earnings so that they add up to the rounded total, as reported and as paid."""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from admob_pipeline.common.money import apportion, rounded


class Balance(NamedTuple):
    """An account's earnings in one currency."""

    publisher_id: str
    currency_code: str


Amounts = dict[Balance, Decimal]


def round_accounts(micros: Mapping[Balance, int], paid_micros: Mapping[Balance, int]) -> tuple[Amounts, Amounts]:
    """Both, rounded. An account that is paid in its reporting currency shows one figure twice, not two a cent apart."""
    paid = _round_by_currency(paid_micros, fixed={})
    # Paid amounts can be reused only in a currency where all of them are reported amounts too.
    converted = {balance.currency_code for balance, amount in paid_micros.items() if micros.get(balance) != amount}
    fixed = {balance: amount for balance, amount in paid.items() if balance.currency_code not in converted}
    return _round_by_currency(micros, fixed), paid


def _round_by_currency(micros: Mapping[Balance, int], fixed: Amounts) -> Amounts:
    amounts = dict(fixed)
    for currency_code in {balance.currency_code for balance in micros}:
        balances = [balance for balance in micros if balance.currency_code == currency_code]
        total = rounded(sum(micros[balance] for balance in balances), currency_code)
        left = total - sum(fixed[balance] for balance in balances if balance in fixed)
        others = [balance for balance in balances if balance not in fixed]
        amounts.update(zip(others, apportion([micros[balance] for balance in others], left), strict=True))
    return {balance: amounts[balance] for balance in micros}
