"""Writes facts into a DuckDB file as a sync would have left them, for dbt to build the marts from.

That is far quicker than a sync, so tests and benchmarks of the answers can afford many accounts and long histories.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

import duckdb
import pyarrow as pa

from admob_sandbox.market import AD_SOURCES
from admob_sandbox.sandbox import Sandbox

COLUMNS = {
    "APP": "app_id",
    "AD_UNIT": "ad_unit_id",
    "FORMAT": "format",
    "AD_SOURCE": "ad_source_id",
    "COUNTRY": "country",
}
TOTALLED = ("estimated_earnings_micros", "impressions", "clicks")  # A remainder has these, and no requests.
MEASURES = (*TOTALLED, "ad_requests", "matched_requests")
DIMENSIONS = {
    "daily_totals": "app_id, app_name",
    "mediation_reports": "app_id, app_name, ad_unit_id, format, ad_source_id, ad_source_name, country",
}


@dataclass(frozen=True)
class StoredAccount:
    """`facts` has `date`, the dimensions of mediation_reports, and `MEASURES`."""

    publisher_id: str
    days: Sequence[date]
    facts: pa.Table
    read_at: datetime
    currency_code: str = "USD"
    time_zone: str = "UTC"


def from_sandbox(sandbox: Sandbox, publisher_id: str, read_at: datetime) -> StoredAccount:
    """Each of the sandbox's totals takes a while, so clicks and requests are left at zero."""
    account = next(each for each in sandbox.accounts if each.publisher_id == publisher_id)
    micros, impressions = (
        sandbox.totals(by=("DATE", *COLUMNS), metric=metric, publisher_id=publisher_id)
        for metric in ("ESTIMATED_EARNINGS", "IMPRESSIONS")
    )
    facts = {name: [key[place] for key in micros] for place, name in enumerate(("date", *COLUMNS.values()))}
    apps = {app.app_id: app.name for app in account.app_list()}
    sources = {source.ad_source_id: source.title for source in AD_SOURCES}
    facts["app_name"] = [apps[app_id] for app_id in facts["app_id"]]
    facts["ad_source_name"] = [sources[ad_source_id] for ad_source_id in facts["ad_source_id"]]
    facts |= {measure: [0] * len(micros) for measure in MEASURES}
    facts |= {"estimated_earnings_micros": list(micros.values()), "impressions": [impressions[key] for key in micros]}
    days = [sandbox.today(publisher_id) - timedelta(ago) for ago in range(account.history_days + 1)]
    return StoredAccount(publisher_id, days, pa.table(facts), read_at, account.currency_code, account.time_zone)


def write_raw_tables(
    path: Path, accounts: Sequence[StoredAccount], detail_share: str = "1", totals_share: str = "1"
) -> None:
    """Writes mediation_reports, daily_totals and their receipts.

    The shares are SQL, and say how much of each fact that report's rows have: 0 if they are late, and over 1 if they
    exceed the total. The difference becomes the day's remainder.
    """
    facts = pa.concat_tables(
        (each.facts.append_column("publisher_id", pa.repeat(each.publisher_id, len(each.facts))) for each in accounts),
        promote_options="default",
    )
    days = [
        {
            "publisher_id": account.publisher_id,
            "date": day,
            "currency_code": account.currency_code,
            "reporting_time_zone": account.time_zone,
            "synced_at": account.read_at,
        }
        for account in accounts
        for day in account.days
    ]
    with duckdb.connect() as connection:
        connection.register("facts", facts)
        connection.register("days", pa.Table.from_pylist(days))
        connection.execute(f"attach '{path}' as warehouse; create schema warehouse.admob_raw; use warehouse.admob_raw")
        connection.execute(_report("daily_totals", totals_share))
        connection.execute(_report("mediation_reports", detail_share))
        connection.execute(f"create table report_days as {' union all '.join(map(_receipts, DIMENSIONS))}")


def _report(stream: str, share: str) -> str:
    sums = ", ".join(
        f"cast(sum({measure} * ({share if measure in TOTALLED else 1})) as bigint) as {measure}" for measure in MEASURES
    )
    lacking = ", ".join(f"cast(sum({measure}) as bigint) as {measure}" for measure in TOTALLED)
    totalled, negated = ", ".join(TOTALLED), ", ".join(f"-{measure}" for measure in TOTALLED)
    return f"""
        create table {stream} as
        with sent as materialized (
            select publisher_id, date, {DIMENSIONS[stream]}, false as is_remainder, {sums}
            from facts where ({share}) > 0 group by all
        ),
        remainders as (
            select publisher_id, date, true as is_remainder, {lacking}
            from (
                select publisher_id, date, {totalled} from facts
                union all select publisher_id, date, {negated} from sent
            )
            group by all having sum(estimated_earnings_micros) <> 0
        ),
        placed as (
            select
                *,
                row_number() over (partition by publisher_id, date order by is_remainder) as day_row_number,
                count(*) over (partition by publisher_id, date) as row_count
            from (from sent union all by name from remainders)
        )
        select
            concat_ws('/', publisher_id, date, day_row_number) as id,
            * exclude (row_count),
            if(day_row_number = row_count, row_count, null) as day_row_count,
            cast(null as text) as validation_error
        from placed join days using (publisher_id, date)
    """


def _receipts(stream: str) -> str:
    return f"""
        select
            '{stream}' as stream, publisher_id, date, days.currency_code, days.synced_at as checked_at,
            'whole' as status,
            count(id) as row_count,
            cast(coalesce(sum(estimated_earnings_micros), 0) as bigint) as estimated_earnings_micros,
            cast(coalesce(sum(estimated_earnings_micros), 0) as bigint) as total_earnings_micros
        from days left join {stream} using (publisher_id, date)
        group by all
    """
