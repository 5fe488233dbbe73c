"""What the streams of one sync share."""

import threading
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from source_admob.client.logins import Logins
from source_admob.client.quota import QuotaWaits
from source_admob.reports.ledger import Ledger
from source_admob.reports.memory import MemoryBudget
from source_admob.reports.pace import Pace
from source_admob.summary import Summary


class Sync:
    """The CDK builds each component apart, and gives them only the config. So they find this there, as `sync`."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.began = datetime.now(UTC)  # All of a sync's days are counted from this one moment.
        self.summary = Summary(self.began.isoformat(timespec="microseconds"))
        self.logins = Logins(config, self.summary)
        self.quota_waits = QuotaWaits()
        self.memory = MemoryBudget()
        self.pace = Pace(most_requests=1)  # Until the manifest's concurrency_level is known.
        self.stopped = threading.Event()  # Once it is set, nobody reads the output, and the workers give up.
        self.ledgers: dict[str, Ledger] = {}  # Of the reports that are read.
        self.selected_columns: dict[str, list[str]] = {}  # Of the streams in the catalog. Empty means all.

    @staticmethod
    def of(config: Mapping[str, Any]) -> "Sync":
        sync: Sync = config["sync"]
        return sync
