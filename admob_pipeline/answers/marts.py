"""Checks that the marts which a command reads have been built."""

from admob_pipeline import AdmobError
from admob_pipeline.warehouse import MARTS_SCHEMA, Session


def require_marts(session: Session, *names: str) -> None:
    """`names` are without the prefix, as in "app_report"."""
    built = session.tables(MARTS_SCHEMA)
    missing = [f"admob__{name}" for name in names if f"admob__{name}" not in built]
    if missing:
        raise AdmobError(
            f"The marts are missing ({', '.join(missing)}). Run `admob sync`, without --no-transform, to build them."
        )
