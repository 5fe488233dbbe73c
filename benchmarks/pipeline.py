"""`admob sync` from the sandbox to tested marts, beside release 0.2.0: time and peak memory, on DuckDB and Postgres."""

import argparse
import json
import os
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

import psycopg2

from admob_pipeline.warehouse import Warehouse
from benchmarks.harness import Measurement, last_whole_days, measure, print_header, print_row, studio
from benchmarks.release import released_admob

OLD, NEW = "0.2.0", "This one"
CHANGED_DAYS = 2


@dataclass(frozen=True)
class Sync:
    whole: Measurement
    """The Postgres server's own CPU and memory are not counted."""
    load_seconds: float
    """Until the marts began."""


def sync(release: str, config: Path, destination: str, *options: str) -> Sync:
    if release == OLD:
        command, environment = released_admob(OLD)
    else:
        command, environment = [sys.executable, "-P", "-m", "admob_pipeline"], dict(os.environ)
    environment = {name: value for name, value in environment.items() if not name.startswith("ADMOB_")}
    environment |= {"ADMOB_DESTINATION": destination}
    started, load_seconds = time.monotonic(), 0.0

    def count_rows(stdout: IO[bytes]) -> int:
        nonlocal load_seconds
        rows = 0
        for line in stdout:
            if b" rows loaded" in line:  # Such as "AdMob: 1,234 rows loaded".
                rows += int(line.split()[1].replace(b",", b""))
                load_seconds = time.monotonic() - started
        return rows

    whole = measure([*command, "sync", "--config", config, *options], count_rows, env=environment)
    return Sync(whole, load_seconds)


def check_revenue(destination: str, expected_micros: int) -> None:
    warehouse = Warehouse.parse(destination)
    [stored] = warehouse.query("select sum(estimated_earnings_micros) as micros from admob_marts.admob__country_report")
    if stored["micros"] != expected_micros:
        raise SystemExit(f"{warehouse} has {stored['micros']} micros, and the sandbox {expected_micros}.")


def compare(name: str, config: Path, destinations: dict[str, dict[str, str]], expected_micros: int) -> None:
    """Prints a row for each database and release."""
    for release in (OLD, NEW):  # The sandbox renders each reply now, off the clock.
        sync(release, config, str(config.with_name(f"warm-up {release}.duckdb")), "--no-transform")
    for database, of_release in destinations.items():
        syncs = {release: sync(release, config, destination) for release, destination in of_release.items()}
        for release, run in syncs.items():
            check_revenue(of_release[release], expected_micros)
            whole = run.whole
            seconds = run.load_seconds, whole.seconds - run.load_seconds, whole.seconds, whole.cpu_seconds
            share = whole.seconds / syncs[OLD].whole.seconds
            figures = [f"{whole.records:,}", *(f"{each:.1f}" for each in seconds), f"{whole.peak_mb:,.0f}"]
            print_row(name, database, release, *figures, f"{share:.0%}")


@contextmanager
def new_database(server_url: str) -> Iterator[str]:
    """Gives its URL, and drops it afterwards."""
    name = f"admob_benchmark_{uuid.uuid4().hex}"
    with closing(psycopg2.connect(server_url)) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"create database {name}")
        try:
            yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
        finally:
            connection.cursor().execute(f"drop database {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=40)
    parser.add_argument("--rows-per-day", type=int, default=50_000, help="of mediation_reports")
    parser.add_argument("--postgres", metavar="URL", help="also on this server, in two databases of its own")
    parser.add_argument("--replies", type=Path, help="a folder that keeps rendered replies between runs")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sandbox = stack.enter_context(studio(options.rows_per_day, options.days, options.replies or folder))
        settings, config = last_whole_days(sandbox, options.days), folder / "config.json"
        config.write_text(json.dumps(settings))
        first_day, last_day = date.fromisoformat(settings["start_date"]), date.fromisoformat(settings["end_date"])

        def new_warehouse(database: str, release: str) -> str:
            if database == "DuckDB":
                return str(folder / f"{release}.duckdb")
            return stack.enter_context(new_database(options.postgres))

        def revenue() -> int:
            return sum(sandbox.totals(start=first_day, end=last_day).values())

        destinations = {
            database: {release: new_warehouse(database, release) for release in (OLD, NEW)}
            for database in (["DuckDB", "Postgres"] if options.postgres else ["DuckDB"])
        }
        times = ("Load, s", "Marts, s", "All, s", "CPU, s")
        print_header("Sync", "Database", "Release", "Rows loaded", *times, "Peak MB", f"Of {OLD}'s time")
        compare("First", config, destinations, revenue())
        for days_back in range(CHANGED_DAYS):
            sandbox.restate(last_day - timedelta(days_back))
        compare("Routine", config, destinations, revenue())


if __name__ == "__main__":
    main()
