"""The marts of every case, which dbt builds once."""

from functools import cache

import duckdb
import pytest

from admob_pipeline.marts.norms import NORM_MARTS
from admob_pipeline.marts.reader import ALWAYS_NEEDED
from admob_pipeline.warehouse import Warehouse
from admob_sandbox.raw_tables import write_raw_tables
from integration_tests.answers.cases import DETAIL_SHARE, TOTALS_SHARE, all_accounts, day
from integration_tests.answers.support import Commands
from integration_tests.services import transform

FOR_STATUS = ("monthly_close", "reconciliation", "anomalies", "restatements")


@pytest.fixture(scope="session")
def all_cases(tmp_path_factory):
    path = tmp_path_factory.mktemp("answers") / "admob.duckdb"
    write_raw_tables(path, all_accounts(), DETAIL_SHARE, TOTALS_SHARE)
    assert transform(Warehouse.parse(path), "--resource-type", "model").failures == []
    return path


@pytest.fixture(scope="session")
def session(all_cases):
    """While it is open, the commands needn't open the file anew."""
    with Warehouse.parse(all_cases).connect(read_only=True) as session:
        yield session


@pytest.fixture(scope="session")
def account(all_cases, session):
    """For the commands that take --account."""
    return lambda name: Commands(all_cases, "--account", name)


@pytest.fixture(scope="session")
def studio(all_cases, tmp_path_factory):
    """A copy of the marts with some accounts alone. `until` has the last day that each of them keeps."""

    @cache
    def copy(*accounts, until=None):
        path = tmp_path_factory.mktemp("studio") / "admob.duckdb"
        lasts = until or [999] * len(accounts)
        of_accounts = f"publisher_id in {accounts}"
        of_days = " or ".join(
            f"publisher_id = '{name}' and date_day <= '{day(last)}'" for name, last in zip(accounts, lasts, strict=True)
        )
        with duckdb.connect() as connection:
            connection.execute(f"attach '{all_cases}' as cases (read_only); attach '{path}' as one; use one")
            connection.execute("set force_compression = 'uncompressed'; begin; create schema admob_marts")
            for name in (*ALWAYS_NEEDED, *NORM_MARTS, *FOR_STATUS):
                table, kept = f"admob_marts.admob__{name}", of_days if name in ("days", "norms") else of_accounts
                connection.execute(f"create table {table} as from cases.{table} where {kept}")
            connection.execute("commit")
        return Commands(path)

    return copy
