"""What a command checks first: that its marts have been built, and which accounts they hold."""

from collections.abc import Collection

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.marts.days import REVENUE, find_account, mart
from admob_pipeline.warehouse import MARTS_SCHEMA, Session


def require_marts(session: Session, *names: str) -> None:
    """`names` are without the prefix, as in "app_report"."""
    built = session.tables(MARTS_SCHEMA)
    missing = [f"admob__{name}" for name in names if f"admob__{name}" not in built]
    if missing:
        raise AdmobError(
            f"The marts are missing ({', '.join(missing)}). Run `admob sync`, without --no-transform, to build them."
        )


def choose_accounts(session: Session, wanted: Collection[str]) -> list[str]:
    """The ids of the accounts that a user named, or else of all."""
    rows = session.query(f"select distinct publisher_id from {mart('days')} where {REVENUE} order by publisher_id")
    accounts = [row["publisher_id"] for row in rows]
    if not accounts:
        raise AdmobError("The marts hold no revenue yet. Run `admob sync`, without --no-transform.")
    return sorted({find_account(each, accounts) for each in wanted}) or accounts
