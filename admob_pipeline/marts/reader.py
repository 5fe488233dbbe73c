"""Opens the marts, or says why they can't be read."""

from collections.abc import Iterator
from contextlib import contextmanager

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.warehouse import MARTS_SCHEMA, Session, Warehouse

ALWAYS_NEEDED = ("days", "apps", "months")
BUILD_THEM = "Run `admob sync`, without --no-transform"


@contextmanager
def open_marts(warehouse: Warehouse, *names: str) -> Iterator[Session]:
    """A session that only reads. `names` are the further marts that it needs, without the prefix, as in "detail"."""
    # Opening a DuckDB file between two steps of a sync would lock that sync out.
    if not warehouse.is_readable_during_sync and warehouse.is_locked():
        raise AdmobError(f"A sync is writing to {warehouse}. Try again when it has ended, as `admob status` shows.")
    with warehouse.connect(read_only=True) as session:
        if reason := _why_unreadable(session, names):
            raise AdmobError(reason)
        yield session


def has_marts(session: Session, *names: str) -> bool:
    """Whether `open_marts` would find them all, as this release builds them."""
    return _why_unreadable(session, names) is None


def _why_unreadable(session: Session, names: tuple[str, ...]) -> str | None:
    built = session.tables(MARTS_SCHEMA)
    # Every release has built the app report. `is_finished` is the newest column that the commands read.
    if "admob__app_report" in built and "is_finished" not in built.get("admob__days", {}):
        return (
            f"An earlier release built these marts. {BUILD_THEM}, to bring them up to date. "
            "If your own dbt project builds them, upgrade the package there."
        )
    needed = dict.fromkeys(f"admob__{name}" for name in (*ALWAYS_NEEDED, *names))
    if missing := [name for name in needed if name not in built]:
        return f"The marts are missing ({', '.join(missing)}). {BUILD_THEM}, to build them."
    return None
