"""A sandbox at a fixed moment, and marts written straight from it."""

from datetime import UTC, datetime

from admob_sandbox import Sandbox
from benchmarks.explain_marts import build_norms, write_marts

NOW = datetime(2026, 6, 15, 20, tzinfo=UTC)  # 13:00 on a Monday in Los Angeles
ADMOB_NETWORK, UNITY = "5450213213286189855", "4970775877303683148"


def stopped(*accounts):
    return Sandbox(accounts, clock=lambda: NOW)


def marts(sandbox, folder, read_at=NOW, late="false"):
    path = folder / f"marts{len(list(folder.glob('*.duckdb')))}.duckdb"
    write_marts(sandbox, path, read_at, late)
    return path


def marts_with_norms(sandbox, folder, **options):
    path = marts(sandbox, folder, **options)
    build_norms(path)
    return path
