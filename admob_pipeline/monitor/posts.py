"""Remembers which news the webhook has had, so that each is posted once.

News is known by its key. A key is remembered for as long as its news stands, and for two weeks more. If the news
comes back after that, as a second slow decline of the same app may, it is posted again.
"""

from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.warehouse import POSTS_TABLE, RAW_SCHEMA, Warehouse, quote

POSTS = quote(RAW_SCHEMA, POSTS_TABLE)
REMEMBERED_FOR = timedelta(days=14)


def posted_keys(warehouse: Warehouse) -> set[str]:
    try:
        rows = warehouse.query(f"select key from {POSTS} where posted_at > %s", datetime.now(UTC) - REMEMBERED_FOR)
    except AdmobError:  # There is no such table yet, or no warehouse.
        return set()
    return {row["key"] for row in rows}


def remember_posted(warehouse: Warehouse, keys: Collection[str]) -> None:
    """Adds or renews the keys. If the warehouse can't be written just now, at worst the news is posted again."""
    if not keys:
        return
    with suppress(AdmobError), warehouse.lock() as locked, locked.transaction() as session:
        session.ensure_table(RAW_SCHEMA, POSTS_TABLE, {"key": "text", "posted_at": "timestamptz"})
        for key in keys:
            session.execute(f"delete from {POSTS} where key = %s", key)
            session.execute(f"insert into {POSTS} values (%s, now())", key)
