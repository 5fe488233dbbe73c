"""What dbt's process is told: where the project, the warehouse and its own files are."""

import os
from pathlib import Path

from admob_pipeline.warehouse import RAW_SCHEMA, RECEIPTS_TABLE, Warehouse, quote

PROJECT = Path(__file__).parent.with_name("dbt")

MEMORY_VARIABLE = "ADMOB_DUCKDB_MEMORY"
MEMORY_STEP_MB = 256
ROWS_FOR_EACH_STEP = 25_000
MOST_MEMORY_MB = 4096


def dbt_environment(warehouse: Warehouse, scratch: Path) -> dict[str, str]:
    """Settings meant for the user's own dbt projects are dropped. `child` drops the secrets."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    return {
        **inherited,
        **warehouse.dbt_variables(),
        MEMORY_VARIABLE: duckdb_memory(warehouse),
        "DBT_PROJECT_DIR": str(PROJECT),
        "DBT_PROFILES_DIR": str(PROJECT),
        "DBT_TARGET_PATH": str(_cache_folder(warehouse) or scratch),
        "DBT_LOG_PATH": str(scratch),
        "DBT_LOG_LEVEL_FILE": "none",
        "DBT_USE_COLORS": "false",
        "DBT_WRITE_JSON": "false",
    }


def duckdb_memory(warehouse: Warehouse) -> str:
    return os.environ.get(MEMORY_VARIABLE) or _memory_needed(warehouse)


def _memory_needed(warehouse: Warehouse) -> str:
    """DuckDB can spill the detail to disk, but needs memory for joins over every account's days, apps and ad sources.

    The amount grows in steps, because dbt parses the project again whenever it changes.
    """
    rows = sum(
        warehouse.query(f"select count(*) as row_count from {quote(RAW_SCHEMA, table)}")[0]["row_count"]
        for table in (RECEIPTS_TABLE, "daily_totals")
        if warehouse.has_table(RAW_SCHEMA, table)
    )
    steps = 1 + rows // ROWS_FOR_EACH_STEP
    return f"{min(steps * MEMORY_STEP_MB, MOST_MEMORY_MB)}MB"


def _cache_folder(warehouse: Warehouse) -> Path | None:
    """Where dbt keeps the parsed project between syncs."""
    if chosen := os.environ.get("ADMOB_DBT_CACHE"):
        return Path(chosen, warehouse.kind).resolve()
    return warehouse.dbt_cache
