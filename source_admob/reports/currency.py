"""Keeps an account's rows in one currency. Rows are keyed by place, so sending a day again converts it."""

from collections.abc import Iterable

from source_admob.codes import Code
from source_admob.errors import ConfigError
from source_admob.reports import version1
from source_admob.reports.advice import START_AFRESH
from source_admob.reports.ledger import AccountLedger, Day, Ledger

MIXED = "several currencies"  # A day's `other_currency` while it is being converted.


def change_to(currency_code: str, account: AccountLedger, ledger: Ledger) -> None:
    """Marks each stored day that is in another currency. Those that are already in this one lose their mark."""
    if account.currency_code == currency_code:
        return
    for day, entry in (version1.days_read(ledger, account) | account.days).items():
        if entry.places or (version1.may_hold_old_rows(ledger, entry) and not entry.was_empty):
            held = entry.other_currency or account.currency_code or currency_code
            account.days[day] = entry._replace(other_currency="" if held == currency_code else held)
    account.currency_code = currency_code


def refusal(unconverted: Iterable[Day], currency_code: str) -> ConfigError:
    held = " and ".join(sorted({entry.other_currency for entry in unconverted}))
    return ConfigError(
        f"The currency has changed from {held} to {currency_code}, and these stored days can't be converted: AdMob "
        "gives no rows for them, or they lie outside start_date and end_date. Set currency_code back, or move those "
        "dates. With `admob sync`, you can also move those rows to a table of your own. Otherwise, "
        f"{START_AFRESH}",
        Code.CURRENCY_CHANGED,
    )
