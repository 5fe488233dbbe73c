"""Run by PyAirbyte's own Python: reads the connector into a DuckDB cache, with PyAirbyte's default merge."""

import json
import sys
from pathlib import Path

import airbyte
from airbyte.caches import DuckDBCache

executable, database = sys.argv[1:]
source = airbyte.get_source(
    "source-admob",
    local_executable=executable,
    config=json.load(sys.stdin),
    streams=["apps", "daily_totals", "mediation_reports", "network_reports", "report_days"],
)
if not Path(database).exists():
    source.check()
source.read(cache=DuckDBCache(db_path=database, schema_name="admob_raw"))
