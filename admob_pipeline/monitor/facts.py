"""What the warehouse says about its own health, before any judgement."""

from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct

from admob_pipeline.answers.alerts import Alert
from admob_pipeline.common.errors import Failure

KILLED = "The process ended before the sync did: it was killed, or lost the warehouse."
RECENT_RUNS = 10
RECENT_DAYS = 35  # Older anomalies, and older days that are mostly unattributed, are no longer news.
# The fields of a run that its table holds as JSON.
JSON_COLUMNS = ("summary", "options", "failures")
# Google Ads is judged as one stream, of one account that has no id.
GOOGLE_ADS = "google_ads"
NO_ACCOUNT = ""


class Options(Struct, frozen=True):
    """What a sync was asked to do. With no streams named, it reads the suggested ones."""

    streams: tuple[str, ...] = ()
    google_ads: bool = False
    drop_percent: float | None = None


class Run(Struct):
    """One sync. `summary` is the connector's own account of its read."""

    run_id: str
    started_at: datetime
    status: Literal["running", "succeeded", "failed"]
    finished_at: datetime | None = None
    duration_seconds: float | None = None
    sync_frequency_hours: float | None = None
    error: str | None = None
    summary: dict[str, Any] | None = None
    options: Options = Options()
    failures: tuple[Failure, ...] = ()
    version: str | None = None

    def accounts(self, stream: str) -> dict[str, Any]:
        """What it read of each account in one stream."""
        if stream == GOOGLE_ADS:
            # That source gives no summary, so a run that asked for it counts as having read it.
            return {NO_ACCOUNT: {"rows": 0}} if self.options.google_ads else {}
        if not self.summary:
            return {}
        return self.summary["streams"].get(stream, {}).get("accounts", {})

    def asked_for(self, stream: str) -> bool:
        if stream == GOOGLE_ADS:
            return self.options.google_ads
        return not self.options.streams or stream in self.options.streams

    @property
    def is_full_sync(self) -> bool:
        return self.status == "succeeded" and not self.options.streams


class Freshness(Struct, frozen=True):
    """When one account's stream was last compared with AdMob, and the last day that was read (none for a list).

    `not_synced` is old data of an account or a stream that is no longer watched.
    """

    publisher_id: str
    stream: str
    synced_at: datetime | None = None
    last_day: date | None = None
    state: Literal["fresh", "stale", "not_synced"] = "fresh"


class Mismatch(Struct):
    date_day: date
    publisher_id: str
    currency_code: str | None
    detail_earnings: Decimal | None
    total_earnings: Decimal | None
    difference_micros: int


class Reconciliation(Struct):
    """The settled days of all accounts on which the detail was compared with the daily totals.

    On an accepted day, its receipt says that AdMob's own figures disagree. That doesn't count as a mismatch.
    """

    settled_days: int
    mismatches: list[Mismatch]
    accepted_days: int


class Unattributed(Struct):
    """AdMob's daily totals less its rows, over one account's stored days of a stream. It can be negative.

    The stream's sums include it. Streams describe the same money, so never add one's amount to another's.
    """

    stream: str
    publisher_id: str
    currency_code: str | None
    unattributed_micros: int
    days: int
    first_day: date
    last_day: date


class UnattributedDay(Struct):
    """A settled day of which more than half of AdMob's total is in none of its rows."""

    date_day: date
    publisher_id: str
    stream: str


class Anomaly(Struct):
    """`app_label` is the app's name, with as much more as tells it from its namesakes."""

    date_day: date
    publisher_id: str
    app_id: str | None
    app_name: str | None
    currency_code: str | None
    measure: str
    observed: Decimal
    expected: Decimal
    app_label: str | None = None


class Facts(Struct):
    """Lists are newest first. What comes from a mart is empty or None until that mart is built."""

    runs: list[Run] = []
    """The recent ones, and at least all those back to the last full sync."""
    stored: dict[str, list[Freshness]] = {}
    """Each stream that has a table, with its accounts."""
    missing_marts: list[str] = []
    marts_checked_at: datetime | None = None
    reconciliation: Reconciliation | None = None
    unattributed: list[Unattributed] = []
    mostly_unattributed: list[UnattributedDay] = []
    anomalies: list[Anomaly] = []
    rejected_rows: int | None = None
    revenue_alerts: list[Alert] = []
