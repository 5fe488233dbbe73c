from contextlib import ExitStack
from functools import cache

import duckdb
import pytest

from admob_pipeline.warehouse import DuckDB
from integration_tests.pipeline.running import User


@pytest.fixture
def user(request, tmp_path):
    if getattr(request, "param", "duckdb") == "postgres":
        return User(tmp_path, request.getfixturevalue("postgres_url"))
    return User(tmp_path)


@pytest.fixture
def duckdb_kept_open(monkeypatch):
    """Opening and closing the file is half of a small sync. This keeps it open, so dbt or a process can't use it."""
    with ExitStack() as stack:

        @cache
        def keep_open(path):
            stack.enter_context(duckdb.connect(path))

        def open_again(warehouse, read_only):
            keep_open(str(warehouse.path))
            return duckdb.connect(str(warehouse.path))

        monkeypatch.setattr(DuckDB, "_open", open_again)
        yield
