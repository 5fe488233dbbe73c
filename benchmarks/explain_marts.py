"""Writes the marts that `admob explain`, the alerts and the digest read, with no sync.

The marts that only add up the detail are made here. `admob__norms` is made by its own model's SQL.
"""

import subprocess
import sys
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow as pa

from admob_pipeline.transform.environment import dbt_environment
from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account, Sandbox
from admob_sandbox.market import AD_SOURCES

COLUMNS = {
    "APP": "app_id",
    "AD_UNIT": "ad_unit_id",
    "FORMAT": "format",
    "AD_SOURCE": "ad_source_id",
    "COUNTRY": "country",
}
MEASURES = ("estimated_earnings_micros", "impressions", "clicks", "ad_requests", "matched_requests")
SUMS = ", ".join(f"cast(sum({measure}) as bigint) as {measure}" for measure in MEASURES)
# The app report has all rows, as it does when it comes from daily_totals. Late rows reach the detail as a remainder.
MARTS = f"""
    create schema admob_staging;
    create schema admob_marts;
    use admob_marts;
    create table admob__detail as
        from facts where not ({{late}})
        union all by name
        select date_day, publisher_id, currency_code, {SUMS} from facts where {{late}} group by all;
    create table admob__app_report as
        select date_day, publisher_id, app_id, app_name, platform, currency_code, {SUMS}
        from facts join apps using (app_id) group by all;
    create table admob__ad_unit_report as
        select date_day, app_id, ad_unit_id, format as ad_unit_name from admob__detail group by all;
    create table admob__ad_source_report as
        select date_day, publisher_id, app_id, ad_source_id, ad_source_name, {SUMS}
        from admob__detail left join sources using (ad_source_id) group by all;
    create table admob_staging.int_admob__app_days as
        select 'mediation_reports' as stream_name, date_day, publisher_id, app_id, count(*) as row_count
        from admob__detail group by all;
    create table admob__days as
        with sums as (
            select
                days.*,
                count(detail.date_day) as row_count,
                cast(coalesce(sum(estimated_earnings_micros), 0) as bigint) as estimated_earnings_micros,
                cast(coalesce(sum(estimated_earnings_micros) filter (app_id is null), 0) as bigint) as remainder
            from days left join admob__detail as detail using (publisher_id, date_day) group by all
        )
        select
            sums.* exclude (remainder), stream_name, stream_name = 'daily_totals' as is_revenue_source,
            if(stream_name = 'daily_totals', 0, remainder) as unattributed_micros,
            '' as day_version, true as is_complete, false as is_final, 'whole' as receipt_status,
            read_at < timezone(reporting_time_zone, date_day + interval 28 hours) as is_arriving,
            read_at >= timezone(reporting_time_zone, date_day + interval 3 days) as is_settled,
            currency_code as account_currency_code, estimated_earnings_micros as account_earnings_micros
        from sums, (values ('daily_totals'), ('mediation_reports')) as streams (stream_name);
"""


def write_marts(sandbox: Sandbox, path: Path, read_at: datetime, late: str = "false") -> None:
    """Every day of every account, as if a sync had read it at `read_at`. `late` is a condition on the rows."""
    accounts = sandbox.accounts
    tables = {
        "facts": [row for account in accounts for row in _facts(sandbox, account)],
        "apps": [
            {"app_id": app.app_id, "app_name": app.name, "platform": app.report_platform}
            for account in accounts
            for app in account.app_list()
        ],
        "sources": [{"ad_source_id": source.ad_source_id, "ad_source_name": source.title} for source in AD_SOURCES],
        "days": [
            _account(account) | {"date_day": day, "reporting_time_zone": account.time_zone, "read_at": read_at}
            for account in accounts
            for day in _days(sandbox, account)
        ],
    }
    write_tables(path, {name: pa.Table.from_pylist(rows) for name, rows in tables.items()}, late)


def write_tables(path: Path, tables: dict[str, pa.Table], late: str = "false") -> None:
    """From `facts`, `apps`, `sources` and `days`, shaped as in `write_marts`."""
    with duckdb.connect(path) as connection:
        for name, table in tables.items():
            connection.register(name, table)
        connection.execute(MARTS.format(late=late))


def build_norms(path: Path) -> None:
    with duckdb.connect() as connection:
        connection.execute(f"attach '{path}' as warehouse")
        connection.execute(f"create or replace table warehouse.admob_marts.admob__norms as {_norms_sql()}")


@cache
def _norms_sql() -> str:
    """dbt takes seconds to start, so it only compiles the model, and only once."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        warehouse = Warehouse.parse(folder / "empty.duckdb")
        warehouse.execute("select 1")
        environment = dbt_environment(warehouse, folder) | {"DBT_TARGET_PATH": name}
        command = [sys.executable, "-m", "dbt.cli.main", "compile", "--select", "admob__norms"]
        subprocess.run(command, env=environment, check=True, capture_output=True)
        return next(folder.glob("compiled/**/admob__norms.sql")).read_text()


def _account(account: Account) -> dict[str, Any]:
    return {"publisher_id": account.publisher_id, "currency_code": account.currency_code}


def _days(sandbox: Sandbox, account: Account) -> list[date]:
    return [sandbox.today(account.publisher_id) - timedelta(days) for days in range(account.history_days + 1)]


def _facts(sandbox: Sandbox, account: Account) -> Iterator[dict[str, Any]]:
    """Each of the sandbox's totals takes a while, so clicks and requests are left at zero."""
    micros, impressions = (
        sandbox.totals(by=("DATE", *COLUMNS), metric=metric, publisher_id=account.publisher_id)
        for metric in ("ESTIMATED_EARNINGS", "IMPRESSIONS")
    )
    for key, amount in micros.items():
        dimensions = dict(zip(("date_day", *COLUMNS.values()), key, strict=True))
        measures = dict.fromkeys(MEASURES, 0) | {"estimated_earnings_micros": amount, "impressions": impressions[key]}
        yield _account(account) | dimensions | measures
