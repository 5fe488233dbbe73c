"""Small warehouses whose runs the real audit trail recorded."""

from datetime import timedelta

import pytest

from admob_pipeline.monitor import check_health
from admob_pipeline.monitor.facts import Options
from admob_pipeline.monitor.runs import recorded_run

BUSY, DORMANT = "pub-1", "pub-2"
RUNS = "admob_raw.admob_sync_runs"
TABLES = """
    create table admob_raw.daily_totals (publisher_id text, "date" date, synced_at timestamptz, day_row_count bigint);
    insert into admob_raw.daily_totals values ('pub-1', '2026-03-03', '2026-03-04', 1);
    create table admob_raw.report_days (stream text, publisher_id text, "date" date, checked_at timestamptz);
    insert into admob_raw.report_days values
        ('daily_totals', 'pub-1', '2026-03-04', now()), ('daily_totals', 'pub-2', '2026-03-04', now());
    create table admob_raw.apps (publisher_id text, synced_at timestamptz);
    create schema admob_marts;
    create table admob_marts.admob__reconciliation (
        date_day date, publisher_id text, currency_code text, detail_earnings decimal(38, 6),
        total_earnings decimal(38, 6), difference_micros bigint, is_settled boolean, is_mismatch boolean,
        is_accepted boolean
    );
    insert into admob_marts.admob__reconciliation values
        ('2026-03-03', 'pub-1', 'USD', 7.5, 7.5, 0, true, false, false),
        ('2026-03-04', 'pub-1', 'USD', 1, 2, -1000000, false, false, false);
    create table admob_marts.admob__anomalies (
        date_day date, publisher_id text, app_id text, app_name text, currency_code text, measure text,
        observed double precision, expected double precision
    );
"""


def summary(failed_requests=0, requests=100, streams=("daily_totals",)):
    accounts = {BUSY: {"rows": 2}, DORMANT: {"rows": 0}}
    counts = {"requests": requests, "failed_requests": failed_requests, "error_rate": failed_requests / requests}
    return {"rows": 2, **counts, "streams": {stream: {"accounts": accounts} for stream in streams}}


def succeed(warehouse, hours=None, options=None, **read):
    with warehouse.lock() as locked, recorded_run(locked, options) as run:
        run.sync_frequency_hours, run.summary = hours, summary(**read)


def fail(warehouse, error, options=None, **read):
    with pytest.raises(type(error)), warehouse.lock() as locked, recorded_run(locked, options) as run:  # noqa: PT012
        run.summary = summary(**read) if read else None
        raise error


def sync_apps(warehouse):
    warehouse.execute("insert into admob_raw.apps values (%s, now())", BUSY)
    succeed(warehouse, options=Options(("apps",)), streams=["apps"])


def sync_totals(warehouse):
    warehouse.execute("update admob_raw.report_days set checked_at = now()")
    succeed(warehouse)


def let_pass(warehouse, hours):
    for table, column in (RUNS, "started_at"), ("admob_raw.report_days", "checked_at"), ("admob_raw.apps", "synced_at"):
        warehouse.execute(f"update {table} set {column} = {column} - %s", timedelta(hours=hours))


def alerts(warehouse):
    return [alert.code for alert in check_health(warehouse).alerts]
