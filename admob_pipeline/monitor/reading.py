"""Reads the facts from the warehouse. Any table may be missing, or be as an earlier release left it."""

import json
from datetime import UTC, date, datetime, timedelta
from typing import Any

import msgspec

from admob_pipeline.answers.alerts import DEFAULT_DROP_PERCENT, revenue_alerts
from admob_pipeline.monitor.facts import (
    GOOGLE_ADS,
    JSON_COLUMNS,
    NO_ACCOUNT,
    RECENT_DAYS,
    RECENT_RUNS,
    Anomaly,
    Facts,
    Freshness,
    Mismatch,
    Reconciliation,
    Run,
    Unattributed,
    UnattributedDay,
)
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

MOST_ANOMALIES = 10
# The marts that the commands read. Those of an earlier release lack the last two until the next sync.
MAIN_MARTS = (
    "admob__days",
    "admob__detail",
    "admob__app_report",
    "admob__ad_source_report",
    "admob__monthly_close",
    "admob__reconciliation",
    "admob__anomalies",
    "admob__apps",
    "admob__months",
)


class Schema:
    """One schema of the warehouse, with the columns of each table that it has."""

    def __init__(self, session: Session, name: str) -> None:
        self._session, self._name = session, name
        self.tables = session.tables(name)

    def has_column(self, table: str, column: str) -> bool:
        return column in self.tables.get(table, {})

    def select(self, columns: str, table: str, clauses: str = "") -> list[dict[str, Any]]:
        """A table that isn't there gives no rows."""
        if table not in self.tables:
            return []
        return self._session.query(f"select {columns} from {quote(self._name, table)} {clauses}")

    def value(self, aggregate: str, table: str) -> Any:
        rows = self.select(f"{aggregate} as result", table)
        return rows[0]["result"] if rows else None


def read_facts(warehouse: Warehouse, drop_percent: float | None = None) -> Facts:
    """Without `drop_percent`, revenue is judged as the last sync was told to judge it."""
    now = datetime.now(UTC)
    first_recent_day = now.date() - timedelta(RECENT_DAYS)
    with warehouse.connect(read_only=True) as session:
        raw, marts = Schema(session, RAW_SCHEMA), Schema(session, MARTS_SCHEMA)
        facts = Facts(
            runs=_runs(raw),
            stored=_admob_streams(raw) | _google_ads_stream(Schema(session, GOOGLE_ADS_SCHEMA)),
            missing_marts=[name for name in MAIN_MARTS if name not in marts.tables],
            marts_checked_at=marts.value("max(checked_at)", "admob__days"),
            reconciliation=_reconciliation(marts),
            unattributed=_unattributed(marts),
            mostly_unattributed=_mostly_unattributed(marts, first_recent_day),
            anomalies=_anomalies(marts, first_recent_day),
            rejected_rows=marts.value("count(*)", "admob__rejected_rows"),
        )
        if not facts.missing_marts:
            last_choice = facts.runs[0].options.drop_percent if facts.runs else None
            percent = drop_percent or last_choice or DEFAULT_DROP_PERCENT
            facts.revenue_alerts = revenue_alerts(session, now, percent)
    return facts


def _runs(raw: Schema) -> list[Run]:
    """Asks for more and more of the newest, until a full sync is among them or there are no more."""
    order = "started_at desc"
    if raw.has_column(RUNS_TABLE, "run_number"):
        order = f"run_number desc nulls last, {order}"
    limit = RECENT_RUNS
    while True:
        runs = [_run(row) for row in raw.select("*", RUNS_TABLE, f"order by {order} limit {limit}")]
        if len(runs) < limit or any(run.is_full_sync for run in runs):
            return runs
        limit *= 10


def _run(row: dict[str, Any]) -> Run:
    fields = row | {name: json.loads(row[name]) for name in JSON_COLUMNS if row.get(name)}
    if row["error"] and not fields.get("failures"):  # A killed run, or one of 0.1.0, has only the text.
        fields["failures"] = [{"cause": row["error"]}]
    return msgspec.convert({name: value for name, value in fields.items() if value is not None}, Run)


def _admob_streams(raw: Schema) -> dict[str, list[Freshness]]:
    """A report's freshness comes from its receipts. That of a list, or of a report with none, comes from its rows."""
    latest = "stream, publisher_id, max(checked_at) as synced_at, max(date) as last_day"
    receipts = [Freshness(**row) for row in raw.select(latest, RECEIPTS_TABLE, "group by 1, 2")]
    streams = [name for name, columns in raw.tables.items() if "publisher_id" in columns and "synced_at" in columns]
    return {name: [each for each in receipts if each.stream == name] or _from_rows(raw, name) for name in streams}


def _from_rows(raw: Schema, stream: str) -> list[Freshness]:
    is_report = raw.has_column(stream, "day_row_count")
    last_day = "max(case when day_row_count > 0 then date end)" if is_report else "null"
    latest = f"publisher_id, max(synced_at) as synced_at, {last_day} as last_day"
    rows = raw.select(latest, stream, "where publisher_id is not null group by 1")
    return [Freshness(stream=stream, **row) for row in rows]


def _google_ads_stream(google_ads: Schema) -> dict[str, list[Freshness]]:
    rows = google_ads.select("max(_airbyte_extracted_at) as synced_at, max(segments_date) as last_day", "campaign")
    return {GOOGLE_ADS: [Freshness(NO_ACCOUNT, GOOGLE_ADS, **rows[0])]} if rows else {}


def _reconciliation(marts: Schema) -> Reconciliation | None:
    mart = "admob__reconciliation"
    if mart not in marts.tables:
        return None
    # In marts that were built before 0.3.0, is_settled has this meaning.
    compared = "is_comparable" if marts.has_column(mart, "is_comparable") else "is_settled"
    mismatches = marts.select(
        "date_day, publisher_id, currency_code, detail_earnings, total_earnings,"
        " cast(difference_micros as bigint) as difference_micros",
        mart,
        "where is_mismatch order by date_day desc, publisher_id",
    )
    return Reconciliation(
        settled_days=marts.value(f"count(*) filter (where {compared})", mart),
        mismatches=[Mismatch(**row) for row in mismatches],
        accepted_days=marts.value("count(*) filter (where is_accepted)", mart),
    )


def _unattributed(marts: Schema) -> list[Unattributed]:
    if not marts.has_column("admob__days", "unattributed_micros"):
        return []
    rows = marts.select(
        "stream_name as stream, publisher_id, currency_code,"
        " cast(sum(unattributed_micros) as bigint) as unattributed_micros,"
        " count(*) as days, min(date_day) as first_day, max(date_day) as last_day",
        "admob__days",
        "where unattributed_micros <> 0 group by 1, 2, 3 order by 1, 2, 3",
    )
    return [Unattributed(**row) for row in rows]


def _mostly_unattributed(marts: Schema, since: date) -> list[UnattributedDay]:
    if not marts.has_column("admob__days", "unattributed_micros"):
        return []
    rows = marts.select(
        "date_day, publisher_id, stream_name as stream",
        "admob__days",
        f"where stream_name in ('mediation_reports', 'daily_totals') and is_settled and date_day >= date '{since}'"
        " and 2 * unattributed_micros > abs(estimated_earnings_micros) order by 1 desc, 2, 3",
    )
    return [UnattributedDay(**row) for row in rows]


def _anomalies(marts: Schema, since: date) -> list[Anomaly]:
    labels = {app["app_id"]: app["app_label"] for app in marts.select("app_id, app_label", "admob__apps")}
    rows = marts.select(
        "date_day, publisher_id, app_id, app_name, currency_code, measure,"
        " cast(observed as decimal(38, 6)) as observed, cast(expected as decimal(38, 6)) as expected",
        "admob__anomalies",
        f"where date_day >= date '{since}'"
        f" order by date_day desc, publisher_id, app_id, measure limit {MOST_ANOMALIES}",
    )
    return [Anomaly(**row, app_label=labels.get(row["app_id"])) for row in rows]
