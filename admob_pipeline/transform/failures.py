"""Says what went wrong in a build, and what to do about it."""

import signal
from dataclasses import dataclass

from admob_pipeline.transform.environment import MEMORY_VARIABLE
from admob_pipeline.transform.log import BuildLog
from admob_pipeline.warehouse import MARTS_SCHEMA, Warehouse
from source_admob.config import mask

OUT_OF_MEMORY = "Out of Memory Error"  # DuckDB's words.
OTHER_ERRORS_SHOWN = 5


@dataclass(frozen=True)
class DataCheck:
    """A dbt test that wrong data can fail, though the project is right."""

    meaning: str
    failed_days: str  # What follows `from` in a query for them.


DATA_CHECKS = {
    "detail_agrees_with_daily_totals": DataCheck(
        "mediation_reports and daily_totals disagree beyond rounding on settled days",
        f"{MARTS_SCHEMA}.admob__reconciliation where is_mismatch",
    ),
    "rows_match_receipts": DataCheck(
        "The stored rows are not those that the receipts in report_days describe",
        f"{MARTS_SCHEMA}.admob__days where standing = 'mismatch'",
    ),
}


def describe_failures(log: BuildLog, exit_code: int, warehouse: Warehouse, memory: str) -> list[str]:
    """`memory` is the limit that DuckDB was given."""
    failures = []
    for node, message in log.errors.items():
        if node in DATA_CHECKS and node in log.tests_with_rows:
            failures.append(_describe_days(DATA_CHECKS[node], warehouse))
        else:
            failures.append(f"{node}: {_with_advice(message, memory)}")
    if exit_code == -signal.SIGKILL:
        failures.append("dbt was killed, as happens when the machine or its container runs out of memory.")
    elif exit_code and not failures:
        message = " ".join(log.other_errors[-OTHER_ERRORS_SHOWN:])
        failures.append(f"dbt stopped with exit code {exit_code}. {_with_advice(message, memory)}".strip())
    return failures


def _with_advice(message: str, memory: str) -> str:
    if OUT_OF_MEMORY in message:
        return f"DuckDB needs more memory than the {memory} that it may use. Raise {MEMORY_VARIABLE}, and sync again."
    return mask(message)


def _describe_days(check: DataCheck, warehouse: Warehouse) -> str:
    """Names the accounts and days, where dbt gives only a count."""
    accounts = warehouse.query(
        "select publisher_id, count(distinct date_day) as day_count, min(date_day) as first_day"
        f" from {check.failed_days} group by publisher_id order by publisher_id"
    )
    days = "; ".join(f"{row['publisher_id']}, {row['day_count']} day(s) from {row['first_day']}" for row in accounts)
    advice = f"See the rows of {check.failed_days}, then read history again with `admob sync --refresh`."
    return f"{check.meaning}: {days}. {advice}"
