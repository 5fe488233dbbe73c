"""Keeps an account's rows in one currency. Rows are keyed by place, so sending a day again converts it."""

from collections.abc import Collection, Iterable
from datetime import date

from source_admob.codes import Code
from source_admob.errors import ConfigError
from source_admob.reports import version1
from source_admob.reports.advice import START_AFRESH
from source_admob.reports.ledger import AccountLedger, Day, Ledger
from source_admob.summary import Summary

MIXED = "several currencies"  # A day's `other_currency` while it is being converted.


def _stored_days(account: AccountLedger, ledger: Ledger) -> dict[date, Day]:
    """The days of which the table may hold rows."""
    days = version1.days_read(ledger, account) | account.days
    return {
        day: entry
        for day, entry in days.items()
        if entry.places or (version1.may_hold_old_rows(ledger, entry) and not entry.was_empty)
    }


def change_to(currency_code: str, account: AccountLedger, ledger: Ledger) -> None:
    """Marks each stored day that is in another currency. Those that are already in this one lose their mark."""
    if account.currency_code == currency_code:
        return
    for day, entry in _stored_days(account, ledger).items():
        stored_in = entry.other_currency or account.currency_code or currency_code
        account.days[day] = entry._replace(other_currency="" if stored_in == currency_code else stored_in)
    account.currency_code = currency_code


def warn_of_accounts_left_out(
    currency_code: str, chosen: Collection[str], ledger: Ledger, stream: str, summary: Summary
) -> None:
    """No sync converts the rows of an account that publisher_ids leaves out."""
    for publisher_id, account in list(ledger.accounts.items()):
        if not chosen or publisher_id in chosen:
            continue
        stored_in = {entry.other_currency or account.currency_code for entry in _stored_days(account, ledger).values()}
        if others := sorted(each for each in stored_in if each and each != currency_code):
            cause = (
                f"publisher_ids leaves this account out, so its stored rows stay in {' and '.join(others)}, beside "
                f"rows in {currency_code}. To convert them, add it back for one sync, with currency_code set."
            )
            summary.warn(Code.CURRENCY_CHANGED, cause, stream, publisher_id)


def refusal(unconverted: Iterable[Day], currency_code: str) -> ConfigError:
    stored_in = " and ".join(sorted({entry.other_currency for entry in unconverted}))
    return ConfigError(
        f"The currency has changed from {stored_in} to {currency_code}, and these stored days can't be converted: "
        "AdMob gives no rows for them, or they lie outside start_date and end_date. Set currency_code back, or move "
        "those dates. With `admob sync`, you can also move those rows to a table of your own. Otherwise, "
        f"{START_AFRESH}",
        Code.CURRENCY_CHANGED,
    )
