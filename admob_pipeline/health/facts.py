"""What the warehouse says about its own health, before any judgement."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

import msgspec
from msgspec import Struct

from admob_pipeline.answers.alerts import DEFAULT_DROP_PERCENT, Finding, revenue_alerts
from admob_pipeline.load.failures import Failure
from admob_pipeline.warehouse import (
    GOOGLE_ADS_SCHEMA,
    MARTS_SCHEMA,
    RAW_SCHEMA,
    RECEIPTS_TABLE,
    RUNS_TABLE,
    Session,
    Warehouse,
    quote,
)

KILLED = "The process ended before the sync did: it was killed, or lost the warehouse."
RECENT_RUNS = RECENT_ANOMALIES = 10
JSON_COLUMNS = ("summary", "options", "failures")
GOOGLE_ADS = "google_ads"  # It is judged as one stream, of one account with no id.


class Options(Struct, frozen=True):
    """What a sync was asked to do."""

    streams: tuple[str, ...] = ()
    google_ads: bool = False
    drop_percent: float | None = None


class Run(Struct):
    run_id: str
    started_at: datetime
    status: str
    """running, succeeded or failed."""
    finished_at: datetime | None = None
    duration_seconds: float | None = None
    sync_frequency_hours: float | None = None
    error: str | None = None
    summary: dict[str, Any] | None = None
    """The connector's own account of the read."""
    options: Options = Options()
    failures: tuple[Failure, ...] = ()
    version: str | None = None
    """Of this program. Runs before 0.3.0 recorded none."""

    def accounts(self, stream: str) -> dict[str, Any]:
        """What it read of each account in one stream."""
        if stream == GOOGLE_ADS:
            return {"": {"rows": 0}} if self.options.google_ads else {}
        return self.summary["streams"].get(stream, {}).get("accounts", {}) if self.summary else {}

    def asked_for(self, stream: str) -> bool:
        return self.options.google_ads if stream == GOOGLE_ADS else stream in (self.options.streams or [stream])

    @property
    def is_full_sync(self) -> bool:
        return self.status == "succeeded" and not self.options.streams


class Freshness(Struct, frozen=True):
    publisher_id: str
    stream: str
    synced_at: datetime | None = None
    """When it was last compared with AdMob."""
    last_day: date | None = None
    """The last day that was read, with rows or without; None for a list."""
    state: str = "fresh"
    """fresh; stale; or not_synced, which is old data of an account or stream that is no longer watched."""


class Mismatch(Struct):
    date_day: date
    publisher_id: str
    currency_code: str | None
    detail_earnings: Decimal | None
    total_earnings: Decimal | None
    difference_micros: int


class Reconciliation(Struct):
    settled_days: int
    """Days of an account on which detail was compared with totals."""
    mismatches: list[Mismatch]
    accepted_days: int
    """Settled days on which AdMob disagrees with itself, as their receipts say. They are no mismatches."""


class Anomaly(Struct):
    date_day: date
    publisher_id: str
    app_id: str | None
    app_name: str | None
    currency_code: str | None
    measure: str
    observed: Decimal
    expected: Decimal


class Facts(Struct):
    """Lists are newest first. What comes from a mart is empty or None until that mart is built."""

    runs: list[Run] = []
    """The recent ones, and at least all those back to the last full sync."""
    stored: dict[str, list[Freshness]] = {}
    """Each stream that has a table, with its accounts."""
    marts_checked_at: datetime | None = None
    reconciliation: Reconciliation | None = None
    anomalies: list[Anomaly] = []
    rejected_rows: int | None = None
    findings: list[Finding] = []


def read_facts(warehouse: Warehouse, drop_percent: float | None = None) -> Facts:
    with warehouse.connect(read_only=True) as session:
        runs = _runs(session, RECENT_RUNS)
        drop_percent = drop_percent or (runs[0].options.drop_percent if runs else None) or DEFAULT_DROP_PERCENT
        return Facts(
            runs=runs,
            stored=_stored(session),
            marts_checked_at=next((row["at"] for row in _mart(session, "days", 'max(checked_at) as "at"')), None),
            reconciliation=_reconciliation(session),
            anomalies=_anomalies(session),
            rejected_rows=next((row["n"] for row in _mart(session, "rejected_rows", "count(*) as n")), None),
            findings=revenue_alerts(session, datetime.now(UTC), drop_percent),
        )


def _select(session: Session, schema: str, table: str, columns: str, rest: str = "") -> list[dict[str, Any]]:
    """No rows if the table isn't there yet."""
    exists = session.columns(schema, table)
    return session.query(f"select {columns} from {quote(schema, table)} {rest}") if exists else []


def _mart(session: Session, name: str, columns: str, rest: str = "") -> list[dict[str, Any]]:
    return _select(session, MARTS_SCHEMA, f"admob__{name}", columns, rest)


def _runs(session: Session, limit: int) -> list[Run]:
    number = "run_number desc nulls last," if "run_number" in session.columns(RAW_SCHEMA, RUNS_TABLE) else ""
    runs = []
    for row in _select(session, RAW_SCHEMA, RUNS_TABLE, "*", f"order by {number} started_at desc limit {limit}"):
        row |= {key: json.loads(row.get(key) or "null") for key in JSON_COLUMNS}
        row["failures"] = row["failures"] or (row["error"] and [{"cause": row["error"]}])
        runs.append(msgspec.convert({key: value for key, value in row.items() if value is not None}, Run))
    return runs if len(runs) < limit or any(run.is_full_sync for run in runs) else _runs(session, limit * 10)


def _stored(session: Session) -> dict[str, list[Freshness]]:
    """Receipts speak for a report. Rows speak for a list, and for a report that has no receipts yet."""
    latest = "stream, publisher_id, max(checked_at) as synced_at, max(date) as last_day"
    receipts = _select(session, RAW_SCHEMA, RECEIPTS_TABLE, latest, "group by 1, 2")
    stored = {}
    for name, columns in session.tables(RAW_SCHEMA).items():
        if columns.keys() >= {"publisher_id", "synced_at"}:
            last_day = "max(case when day_row_count > 0 then date end)" if "day_row_count" in columns else "null"
            latest = f"publisher_id, max(synced_at) as synced_at, {last_day} as last_day"
            rows = [row for row in receipts if row["stream"] == name]
            rows = rows or _select(session, RAW_SCHEMA, name, latest, "where publisher_id is not null group by 1")
            stored[name] = [Freshness(**row | {"stream": name}) for row in rows]
    latest = "max(_airbyte_extracted_at) as synced_at, max(segments_date) as last_day"
    for row in _select(session, GOOGLE_ADS_SCHEMA, "campaign", latest):
        stored[GOOGLE_ADS] = [Freshness("", GOOGLE_ADS, **row)]
    return stored


def _reconciliation(session: Session) -> Reconciliation | None:
    counts = "count(*) filter (where is_settled) as settled_days, count(*) filter (where is_accepted) as accepted_days"
    figures = "detail_earnings, total_earnings, cast(difference_micros as bigint) as difference_micros"
    columns, rest = f"date_day, publisher_id, currency_code, {figures}", "where is_mismatch order by 1 desc, 2"
    mismatches = [Mismatch(**row) for row in _mart(session, "reconciliation", columns, rest)]
    rows = _mart(session, "reconciliation", counts)
    return Reconciliation(mismatches=mismatches, **rows[0]) if rows else None


def _anomalies(session: Session) -> list[Anomaly]:
    figures = "cast(observed as decimal(38, 6)) as observed, cast(expected as decimal(38, 6)) as expected"
    columns = f"date_day, publisher_id, app_id, app_name, currency_code, measure, {figures}"
    rest = f"order by date_day desc, publisher_id, app_id, measure limit {RECENT_ANOMALIES}"
    return [Anomaly(**row) for row in _mart(session, "anomalies", columns, rest)]
