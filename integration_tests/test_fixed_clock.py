"""Everything that reads a clock in a test reads the tests' own."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from admob_pipeline.warehouse import Warehouse
from fixed_clock import LEAP_DAY, ORDINARY_DAY, at

AT_IMPORT = datetime.now(UTC)
ASK_PYTHON_AND_DUCKDB = """
import time, duckdb
print(time.time(), *duckdb.connect().execute("select epoch(now())").fetchone())
"""


def is_soon_after(moment, found):
    return moment <= found < moment + timedelta(hours=3)


def test_the_clock_is_set_before_tests_are_imported_and_comes_back_from_a_jump():
    with at(LEAP_DAY):
        assert is_soon_after(LEAP_DAY, datetime.now(UTC))
    assert is_soon_after(ORDINARY_DAY, AT_IMPORT)
    assert is_soon_after(AT_IMPORT, datetime.now(UTC))


def test_a_subprocess_and_its_duckdb_keep_the_time():
    with at(LEAP_DAY):
        python, duckdb = subprocess.check_output([sys.executable, "-c", ASK_PYTHON_AND_DUCKDB]).split()
    assert is_soon_after(LEAP_DAY, datetime.fromtimestamp(float(python), UTC))
    assert is_soon_after(LEAP_DAY, datetime.fromtimestamp(float(duckdb), UTC))


@pytest.mark.parametrize("kind", ["duckdb", "postgres"])
@pytest.mark.parametrize("moment", [LEAP_DAY, datetime(2020, 5, 1, 12, tzinfo=UTC)], ids=["later", "earlier"])
def test_a_warehouse_keeps_the_time(kind, moment, request, tmp_path):
    warehouse = Warehouse.parse(tmp_path / "a.duckdb" if kind == "duckdb" else request.getfixturevalue("postgres_url"))
    warehouse.execute("create table made as select now() as made_at")
    with at(moment):
        before = datetime.now(UTC)
        [row] = warehouse.query("select made_at, now() as a, current_timestamp as b, current_date as c from made")
        assert before - timedelta(seconds=1) < row["a"] == row["b"] < datetime.now(UTC) + timedelta(seconds=1)
    assert row["c"] == moment.date()
    assert is_soon_after(ORDINARY_DAY, row["made_at"])
