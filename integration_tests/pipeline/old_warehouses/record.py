"""Has an earlier release write the warehouses in its folder here, on DuckDB and Postgres.

Install that release in an environment of its own, and with its `admob` first on the PATH, run:

    .envs/dev/bin/python -m integration_tests.pipeline.old_warehouses.record 0.3.0 [finished killed killed_refresh]
"""

import json
import lzma
import subprocess
import sys
import tempfile
import threading
import time
from datetime import UTC, date, datetime
from pathlib import Path

from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account, Fault, Sandbox
from integration_tests.services import postgres_program, postgres_server

FOLDER = Path(__file__).parent
FIRST, LAST = date(2025, 2, 24), date(2025, 3, 7)
REPORT = {"name": "by_place", "report_type": "mediation", "dimensions": ["APP"], "metrics": ["ESTIMATED_EARNINGS"]}
SETTINGS = {"start_date": str(FIRST), "end_date": str(LAST), "lookback_days": 2, "custom_reports": [REPORT]}
REDEFINED = SETTINGS | {"custom_reports": [REPORT | {"dimensions": ["COUNTRY"]}]}
# The detail of these days is a little short: 0.2.0 stores it so, and 0.3.0 adds remainders.
SHORT_DAYS, SHORT_SHARE = [date(2025, 2, 26), date(2025, 3, 2)], 0.009
# The detail of this one is as much over its total, and 0.3.0 stores it so. All three lie before the lookback.
OVER_DAY = date(2025, 2, 28)


def old_sandbox():
    """It has the same figures for these days whenever it runs."""
    days = (datetime.now(UTC).date() - FIRST).days + 30
    return Sandbox([Account(rows_per_day=20, history_days=days, apps=3, has_incident=False)])


def shorten(sandbox):
    sandbox.shorten_detail(SHORT_SHARE, days=SHORT_DAYS, dimension="AD_UNIT")


def exceed(sandbox):
    sandbox.shorten_detail(-SHORT_SHARE, days=[OVER_DAY], dimension="AD_UNIT")


def sync(release, sandbox, destination, settings, *options, killed_at=None):
    """`killed_at` is a dimension. The sync is killed while it waits for March's rows by that dimension."""
    waiting = threading.Event()
    if killed_at:
        hang_in_march(release, sandbox, killed_at, waiting)
    with tempfile.NamedTemporaryFile("w") as config:
        Path(config.name).write_text(json.dumps(sandbox.config(**settings)))
        arguments = ["sync", "--config", config.name, "--destination", destination, *options]
        with subprocess.Popen(["admob", *arguments]) as process:
            if killed_at:
                assert waiting.wait(300)
                time.sleep(20)  # For the parts that were sent to be committed.
                process.kill()
    assert process.returncode == (-9 if killed_at else 0)


def hang_in_march(release, sandbox, dimension, waiting):
    def has_dimension(request):
        return request.kind == "mediation" and dimension in request.body["reportSpec"]["dimensions"]

    def is_in_march(request):
        is_late = has_dimension(request) and request.start >= date(2025, 3, 1)
        if is_late:
            waiting.set()
        return is_late

    def is_long(request):
        return has_dimension(request) and (request.end - request.start).days > 4

    sandbox.inject(Fault.HANG, when=is_in_march)
    if release != "0.1.0":  # It would ask for all of a refresh's days at once. Rate limits make it ask for fewer.
        sandbox.inject(Fault.RATE_LIMIT_RETRY_AFTER, times=None, when=is_long)


def finished(release, destination):
    """With marts, and a row whose date was rejected."""

    def add_row_with_a_bad_date(request, rows):
        rows = list(rows)
        is_detail = request.kind == "network" and len(request.body["reportSpec"]["dimensions"]) > 1
        if is_detail and request.start == FIRST:
            dimensions = rows[0]["dimensionValues"] | {"DATE": {"value": "20620101"}}
            rows.append(rows[0] | {"dimensionValues": dimensions})
        return rows

    with old_sandbox() as sandbox:
        sandbox.edit_rows(add_row_with_a_bad_date)
        if release != "0.1.0":
            shorten(sandbox)
        if release == "0.3.0":
            exceed(sandbox)
        sync(release, sandbox, destination, SETTINGS)


def killed(release, destination):
    """In its first sync, partway through mediation_reports."""
    options = "--part-rows", "1", "--streams", "mediation_reports"
    with old_sandbox() as sandbox:
        sync(release, sandbox, destination, SETTINGS, *options, killed_at="AD_SOURCE")


def killed_refresh(release, destination):
    """Partway through the refresh for a report's new definition."""
    options = "--part-rows", "1", "--streams", "by_place", "--no-transform"
    with old_sandbox() as sandbox:
        sync(release, sandbox, destination, SETTINGS, *options)
        sync(release, sandbox, destination, REDEFINED, *options, "--refresh", killed_at="COUNTRY")


WAREHOUSES = {"finished": finished, "killed": killed, "killed_refresh": killed_refresh}


def main(release, *names):
    (FOLDER / release).mkdir(exist_ok=True)
    for name in names or WAREHOUSES:
        with tempfile.TemporaryDirectory() as folder, postgres_server() as server:
            path, url = Path(folder, "admob.duckdb"), f"{server}/postgres"
            WAREHOUSES[name](release, str(path))
            Warehouse.parse(path).execute("checkpoint")
            (FOLDER / release / f"{name}.duck.xz").write_bytes(lzma.compress(path.read_bytes()))
            WAREHOUSES[name](release, url)
            dump = subprocess.run([postgres_program("pg_dump"), "-Fc", "-Z0", url], stdout=subprocess.PIPE, check=True)
            (FOLDER / release / f"{name}.dump.xz").write_bytes(lzma.compress(dump.stdout))


if __name__ == "__main__":
    main(*sys.argv[1:])
