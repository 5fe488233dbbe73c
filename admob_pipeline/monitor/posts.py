"""Posts alerts after a sync, and remembers which news the webhook has had, so that each is posted once.

News is known by its key. A key is remembered for as long as its news stands, and for two weeks more. If the news
comes back after that, as a second slow decline of the same app may, it is posted again.
"""

from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from admob_pipeline.answers.alerts import Alert
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.terminal import say
from admob_pipeline.monitor.webhook import NotPostedError, post_alerts
from admob_pipeline.warehouse import POSTS_TABLE, RAW_SCHEMA, Warehouse, quote

POSTS = quote(RAW_SCHEMA, POSTS_TABLE)
REMEMBERED_FOR = timedelta(days=14)


def post_new_alerts(url: str, warehouse: Warehouse, alerts: list[Alert]) -> None:
    """Leaves out the news that was posted before. A failed post is a warning."""
    posted = posted_keys(warehouse)
    standing = {alert.key for alert in alerts if alert.key}
    if new := [alert for alert in alerts if alert.key not in posted]:
        codes = ", ".join(dict.fromkeys(alert.code for alert in new))
        try:
            post_alerts(url, warehouse, new)
        except NotPostedError as error:
            say(f"Warning: alerts were not posted ({codes}). {error}")
        else:
            say(f"Posted alerts to the webhook: {codes}.")
            posted |= standing
    remember_posted(warehouse, standing & posted)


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
