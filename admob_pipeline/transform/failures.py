"""dbt's results, as what went wrong in a build and what to do about it."""

from dataclasses import dataclass

from admob_pipeline.transform.environment import MEMORY_VARIABLE
from admob_pipeline.warehouse import MARTS_SCHEMA, Warehouse
from source_admob.config import mask

OUT_OF_MEMORY = "Out of Memory Error"  # DuckDB's words.


@dataclass(frozen=True)
class Result:
    """What became of one model or test, in dbt's words. A test that found rows has the status "fail"."""

    name: str
    kind: str
    status: str
    message: str | None


@dataclass(frozen=True)
class Outcome:
    results: list[Result]
    error: str | None
    """What belongs to no model or test, such as a refused login or a crash."""

    def count(self, kind: str, status: str) -> int:
        return sum((result.kind, result.status) == (kind, status) for result in self.results)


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


def describe_failures(outcome: Outcome, warehouse: Warehouse, memory: str) -> list[str]:
    """`memory` is the limit that DuckDB was given."""
    failures = []
    for result in outcome.results:
        if result.status == "fail" and result.name in DATA_CHECKS:
            failures.append(_describe_days(DATA_CHECKS[result.name], warehouse))
        elif result.status in ("fail", "error"):
            failures.append(f"{result.name}: {_with_advice(result.message or result.status, memory)}")
    if outcome.error is not None:
        failures.append(f"dbt stopped: {_with_advice(outcome.error, memory)}")
    return failures


def _with_advice(message: str, memory: str) -> str:
    if OUT_OF_MEMORY in message:
        return f"DuckDB needs more memory than the {memory} that it may use. Raise {MEMORY_VARIABLE}, and sync again."
    return " ".join(mask(message).split())


def _describe_days(check: DataCheck, warehouse: Warehouse) -> str:
    """Names the accounts and days, where dbt gives only a count."""
    accounts = warehouse.query(
        "select publisher_id, count(distinct date_day) as day_count, min(date_day) as first_day"
        f" from {check.failed_days} group by publisher_id order by publisher_id"
    )
    days = "; ".join(f"{row['publisher_id']}, {row['day_count']} day(s) from {row['first_day']}" for row in accounts)
    advice = f"See the rows of {check.failed_days}. Sync again, and if they stay, run `admob sync --refresh`."
    return f"{check.meaning}: {days}. {advice}"
