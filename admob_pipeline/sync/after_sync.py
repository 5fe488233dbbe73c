"""What follows a sync, whether it succeeded or failed: alerts, the day's digest and the dashboard."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from admob_pipeline.answers.digest import digest_lines
from admob_pipeline.common.errors import Failure
from admob_pipeline.common.terminal import say
from admob_pipeline.dashboard import write_dashboard
from admob_pipeline.marts import last_finished_day, open_marts
from admob_pipeline.monitor import check_health, read_digest
from admob_pipeline.monitor.posts import post_new_alerts, posted_keys, remember_posted
from admob_pipeline.monitor.webhook import post_digest
from admob_pipeline.warehouse import Warehouse


@dataclass(frozen=True)
class AfterSync:
    """A step that fails prints a warning, and changes neither the other steps nor the sync's exit code."""

    warehouse: Warehouse
    webhook_url: str | None = field(default=None, repr=False)
    posts_digest: bool = False
    dashboard: Path | None = None

    def run(self) -> None:
        if self.webhook_url:
            with _warning_on_failure("alerts were not posted"):
                post_new_alerts(self.webhook_url, self.warehouse, check_health(self.warehouse).alerts)
        if self.webhook_url and self.posts_digest:
            with _warning_on_failure("the digest was not posted"):
                _post_new_digest(self.webhook_url, self.warehouse)
        if self.dashboard:
            with _warning_on_failure("the dashboard was not written"):
                write_dashboard(self.warehouse, self.dashboard)
                say(f"Dashboard: {self.dashboard.resolve().as_uri()}")


def _post_new_digest(url: str, warehouse: Warehouse) -> None:
    """Each day's digest is posted once, after the first sync that finds the day finished."""
    with open_marts(warehouse) as session:
        day = last_finished_day(session)
    if day is None:
        return
    key = f"digest/{day}"
    if key not in posted_keys(warehouse):
        digest = read_digest(warehouse)
        post_digest(url, warehouse, digest_lines(digest), msgspec.to_builtins(digest))
        say(f"Posted the digest of {day} to the webhook.")
    remember_posted(warehouse, [key])


@contextmanager
def _warning_on_failure(outcome: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - the sync's own outcome must stand
        say(f"Warning: {outcome}. {Failure.of(error).cause}")
