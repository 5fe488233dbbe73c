"""Keeps the sandbox's made-up figures and real ones out of the same warehouse, where the marts would add them up."""

from collections.abc import Mapping
from typing import Any

from admob_pipeline.common.errors import RefusedError
from admob_pipeline.warehouse import RAW_SCHEMA, Session, Warehouse, quote
from source_admob.config import is_loopback

# It exists only in a warehouse of made-up figures.
SANDBOX_TABLE = "_from_sandbox"


def claim_for_origin(warehouse: Warehouse, config: Mapping[str, Any]) -> None:
    """Refuses a warehouse with rows of the other kind. An empty one takes this config's kind."""
    reads_sandbox = is_loopback(config["api_url"])
    marker = quote(RAW_SCHEMA, SANDBOX_TABLE)
    with warehouse.transaction() as session:
        is_marked = bool(session.columns(RAW_SCHEMA, SANDBOX_TABLE))
        if is_marked == reads_sandbox:
            return
        if has_account_rows(session):
            held = "the sandbox's made-up" if is_marked else "real"
            read = "the sandbox" if reads_sandbox else "a real account"
            raise RefusedError(
                f"{warehouse} holds {held} figures and this config is for {read}, so nothing was loaded: "
                "the marts would add the two together. Choose another --destination."
            )
        if reads_sandbox:
            session.execute(f"create table {marker} as select now() as since")
        else:
            session.execute(f"drop table {marker}")


def has_account_rows(session: Session, *, other_than: str = "") -> bool:
    """Whether any raw table has a row of an account, leaving out the one named."""
    for table, columns in session.tables(RAW_SCHEMA).items():
        one_row = f"select 1 from {quote(RAW_SCHEMA, table)} where publisher_id <> %s limit 1"
        if "publisher_id" in columns and session.query(one_row, other_than):
            return True
    return False
