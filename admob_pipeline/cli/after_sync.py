"""What follows a sync, whether it succeeded or failed: alerts, and the dashboard."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from admob_pipeline.cli.terminal import say
from admob_pipeline.cli.webhook import post_alerts
from admob_pipeline.dashboard import write_dashboard
from admob_pipeline.load.failures import Failure
from admob_pipeline.warehouse import Warehouse


@dataclass(frozen=True)
class AfterSync:
    """A step that fails prints a warning, and changes neither the other steps nor the sync's exit code."""

    warehouse: Warehouse
    webhook_url: str | None = field(default=None, repr=False)
    dashboard: Path | None = None

    def run(self) -> None:
        if self.webhook_url:
            with _warning_on_failure("alerts were not posted"):
                post_alerts(self.webhook_url, self.warehouse)
        if self.dashboard:
            with _warning_on_failure("the dashboard was not written"):
                write_dashboard(self.warehouse, self.dashboard)
                say(f"Dashboard: {self.dashboard.resolve().as_uri()}")


@contextmanager
def _warning_on_failure(outcome: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - the sync's own outcome must stand
        say(f"Warning: {outcome}. {Failure.of(error).cause}")
