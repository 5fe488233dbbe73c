"""A DuckDB file or a Postgres database, behind one small interface.

`Warehouse` and `Session` are the interface. All that differs between the two databases is in `duckdb_file.py` and
`postgres.py`, so no other code asks which one it has.
"""

from admob_pipeline.warehouse.base import Warehouse
from admob_pipeline.warehouse.duckdb_file import DuckDB
from admob_pipeline.warehouse.names import (
    GOOGLE_ADS_SCHEMA,
    MARTS_SCHEMA,
    POSTS_TABLE,
    RAW_SCHEMA,
    RECEIPTS_TABLE,
    RUNS_TABLE,
    SCHEMAS,
    quote,
)
from admob_pipeline.warehouse.postgres import Postgres
from admob_pipeline.warehouse.session import Session

__all__ = [
    "GOOGLE_ADS_SCHEMA",
    "MARTS_SCHEMA",
    "POSTS_TABLE",
    "RAW_SCHEMA",
    "RECEIPTS_TABLE",
    "RUNS_TABLE",
    "SCHEMAS",
    "DuckDB",
    "Postgres",
    "Session",
    "Warehouse",
    "quote",
]
