"""The clock that every test runs on, whatever the machine's date. It starts at `ORDINARY_DAY`, and ticks.

    with at(LEAP_DAY):
        ...  # Python, its subprocesses, DuckDB and Postgres all say that it is 29 February.

How far this clock is from the machine's is kept in a file. Each Python process reads that as it starts (startup/), each
DuckDB connection as it opens (duckdb_clock.py), and Postgres all the time, through libfaketime.
"""

from fixed_clock.clock import at, machine_time, python_path
from fixed_clock.moments import CLOCKS_GO_BACK, CLOCKS_GO_FORWARD, LEAP_DAY, NEW_YEAR, ORDINARY_DAY, SPECIAL_MOMENTS

__all__ = [
    "CLOCKS_GO_BACK",
    "CLOCKS_GO_FORWARD",
    "LEAP_DAY",
    "NEW_YEAR",
    "ORDINARY_DAY",
    "SPECIAL_MOMENTS",
    "at",
    "machine_time",
    "python_path",
]
