"""Made-up raw tables, and what the marts should make of them, worked out without SQL."""

from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta

import pyarrow as pa

from admob_pipeline.warehouse import Warehouse

DATABASES = ["duckdb", "postgres"]
MARTS = [
    "admob__app_report",
    "admob__ad_unit_report",
    "admob__ad_source_report",
    "admob__ad_source_instance_report",
    "admob__country_report",
    "admob__detail",
    "admob__days",
    "admob__apps",
    "admob__months",
    "admob__monthly_close",
    "admob__reconciliation",
    "admob__anomalies",
    "admob__rejected_rows",
    "admob__norms",
]
ADDITIVE = ["estimated_earnings_micros", "impressions", "clicks", "ad_requests", "matched_requests"]
COUNTS = ["day_row_count", "day_row_number", "row_count", "total_earnings_micros", "account_earnings_micros"]
DETAIL, TOTALS, RECEIPTS = "mediation_reports", "daily_totals", "report_days"
EARNINGS = {"a/US/x": 1_000_000, "a/DE/y": 2_000_000, "b/US/x": 4_000_000}
TYPES = (
    {"date": "date", "is_remainder": "boolean"}
    | dict.fromkeys(["synced_at", "checked_at", "_ab_cdc_deleted_at"], "timestamptz")
    | dict.fromkeys(ADDITIVE + COUNTS, "bigint")
)


def new_warehouse(kind, request, file_name="admob.duckdb"):
    if kind == "postgres":
        return Warehouse.parse(request.getfixturevalue("new_postgres_database")())
    return Warehouse.parse(request.getfixturevalue("tmp_path_factory").mktemp("marts") / file_name)


def march(day):
    """A day counted from 1 March 2025, which is day 1."""
    return date(2025, 3, 1) + timedelta(day - 1)


def noon(day):
    return datetime.combine(march(day), datetime.min.time(), UTC) + timedelta(hours=12)


APRIL_3 = noon(34)  # March is frozen, and its last day has settled.


def read(account, day, synced_at, earnings, **columns):
    """A day's detail rows as release 0.1.0 sends them. `earnings` maps "app/country/ad source" to micros."""
    rows = []
    for key, micros in earnings.items():
        app, country, source = key.split("/")
        rows.append(
            {
                "id": f"{account}/{day}/{key}",
                "publisher_id": account,
                "date": march(day),
                "synced_at": synced_at,
                "currency_code": "USD",
                "reporting_time_zone": "America/Los_Angeles",
                "app_id": app,
                "app_name": f"App {app}",
                "ad_unit_id": f"{app}-banner",
                "ad_unit_name": "Banner",
                "ad_source_id": source,
                "ad_source_name": f"Source {source}",
                "ad_source_instance_id": f"{source}-line",
                "ad_source_instance_name": f"Line {source}",
                "mediation_group_id": "group",
                "mediation_group_name": "Group",
                "country": country or None,
                "platform": "Android",
                "estimated_earnings_micros": micros,
                "impressions": 1000,
                "clicks": 10,
                "ad_requests": 2000,
                "matched_requests": 1500,
            }
            | columns
        )
    rows[-1]["day_row_count"] = len(rows)
    return rows


def placed(rows, replacing=0):
    """The same day as it is sent today: tombstones for what it no longer fills of `replacing` places, then its rows."""
    gone = tombstones(rows[0], range(len(rows) + 1, replacing + 1))
    return gone + [
        row | {"id": _place_id(row, place), "day_row_number": place, "dimension_key": row["id"]}
        for place, row in enumerate(rows, 1)
    ]


def with_remainder(rows, micros, **columns):
    """A day's rows from `read`, and after them the revenue that they lack."""
    shared = {name: rows[0][name] for name in ("publisher_id", "date", "synced_at", "currency_code")}
    remainder = shared | {
        "id": f"{shared['publisher_id']}/{shared['date']}/remainder",
        "reporting_time_zone": rows[0]["reporting_time_zone"],
        "app_id": None,
        "estimated_earnings_micros": micros,
        "impressions": 500,
        "clicks": 5,
        "day_row_count": len(rows) + 1,
    }
    return [row | {"day_row_count": None} for row in rows] + [remainder | columns]


def tombstones(row, places=(), old_ids=()):
    """For the account, day and sync of `row`."""
    blank = {name: row[name] for name in ("publisher_id", "date", "synced_at", "currency_code")}
    blank |= dict.fromkeys(ADDITIVE, 0) | {"_ab_cdc_deleted_at": row["synced_at"]}
    by_place = [blank | {"id": _place_id(row, place), "day_row_number": place} for place in places]
    return [blank | {"id": old_id} for old_id in old_ids] + by_place


def _place_id(row, place):
    return f"{row['publisher_id']}/{row['date']}/{place}"


def receipts(stream, account, days, checked_at, rows, **columns):
    """A receipt for each of `days`, which counts those of `rows` that are on it."""
    sent = []
    for day in map(march, days):
        micros = [row["estimated_earnings_micros"] for row in rows if row["date"] == day]
        figures = {"row_count": len(micros), "estimated_earnings_micros": sum(micros), "currency_code": "USD"}
        sent.append(
            {"stream": stream, "publisher_id": account, "date": day, "status": "whole", "checked_at": checked_at}
            | {"total_earnings_micros": sum(micros)}
            | ({} if columns.get("status") == "expired" else figures)
            | columns
        )
    return sent


def totals_of(detail):
    """The daily_totals rows that the same syncs would send for these complete reads."""
    reads = defaultdict(dict)
    for row in detail:
        apps = reads[row["publisher_id"], row["date"], row["synced_at"]]
        micros = apps.get(row["app_id"], {}).get("estimated_earnings_micros", 0) + row["estimated_earnings_micros"]
        apps[row["app_id"]] = row | {
            "id": f"{row['publisher_id']}/{row['date']}/{row['app_id']}",
            "estimated_earnings_micros": micros,
            "day_row_count": None,
        }
    sent = []
    for apps in reads.values():
        rows = list(apps.values())
        rows[-1]["day_row_count"] = len(rows)
        sent += placed(rows) if "day_row_number" in rows[0] else rows
    return sent


def days(account, numbers, synced_at=APRIL_3, earnings=EARNINGS, **columns):
    return [row for day in numbers for row in placed(read(account, day, synced_at, earnings, **columns))]


def synced(account, numbers, checked_at=APRIL_3, detail=None, totals=None, **columns):
    """The three tables after a sync that checked these days. By default it sent rows for each."""
    detail = days(account, numbers, checked_at) if detail is None else detail
    tables = {DETAIL: detail, TOTALS: totals_of(detail) if totals is None else totals}
    return tables | {
        RECEIPTS: [
            receipt
            for stream, rows in tables.items()
            for receipt in receipts(stream, account, numbers, checked_at, rows, **columns)
        ]
    }


def joined(*syncs):
    tables = defaultdict(list)
    for sync in syncs:
        for name, rows in sync.items():
            tables[name] += rows
    return tables


def merged(records):
    """What PyAirbyte and Singer targets keep: the last record for each id."""
    return list({record["id"]: record for record in records}.values())


def deduplicated(records):
    """What Airbyte's Append + Deduped mode keeps."""
    return [record for record in merged(records) if not record.get("_ab_cdc_deleted_at")]


def store(warehouse, tables, schema="admob_raw", types=None):
    """Replaces raw tables. A column that is null on every row is left out, as some loaders do."""
    types = TYPES | (types or {})
    with warehouse.transaction() as session:
        session.execute(f"create schema if not exists {schema}")
        for table, rows in tables.items():
            names = sorted({name for row in rows for name, value in row.items() if value is not None})
            columns = ", ".join(f"{name} {types.get(name, 'varchar')}" for name in names)
            # Without `cascade`, so that a view left on a raw table fails here as it would in Airbyte.
            session.execute(f"drop table if exists {schema}.{table}")
            session.execute(f"create table {schema}.{table} ({columns})")
            texts = {name: [None if row.get(name) is None else str(row[name]) for row in rows] for name in names}
            session.append(f"{schema}.{table}", pa.table(texts))


def mart(warehouse, name, account=None):
    rows = warehouse.query(f"select * from admob_marts.{name}")
    return [row for row in rows if account in (None, row["publisher_id"])]


def snapshot(warehouse, leave_out=()):
    """Every mart's rows, in no order."""
    return {
        name: Counter(tuple(item for item in row.items() if item[0] not in leave_out) for row in mart(warehouse, name))
        for name in MARTS
    }


def micros_by(rows, *columns):
    sums = Counter()
    for row in rows:
        sums[tuple(row[column] for column in columns)] += row["estimated_earnings_micros"]
    return dict(sums)
