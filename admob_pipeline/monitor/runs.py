"""The record of runs: one row for each sync, written when it starts and completed when it ends."""

import json
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime

import msgspec

from admob_pipeline.common.errors import AdmobError, Failure, RefusedError, SyncFailedError
from admob_pipeline.common.version import VERSION
from admob_pipeline.monitor.facts import JSON_COLUMNS, KILLED, Options, Run
from admob_pipeline.monitor.reading import read_facts
from admob_pipeline.warehouse import RAW_SCHEMA, RUNS_TABLE, Session, Warehouse, quote

RUNS = quote(RAW_SCHEMA, RUNS_TABLE)
COLUMNS = {
    "run_id": "text",
    "started_at": "timestamptz",
    "finished_at": "timestamptz",
    "status": "text",
    "error": "text",
    "duration_seconds": "double precision",
    "sync_frequency_hours": "double precision",
    "summary": "json",
    "options": "json",
    "failures": "json",
    "run_number": "bigint",  # It orders the runs, since a clock can be set back.
    "version": "text",
}
MAX_CAUSE_CHARACTERS = 4_000


@contextmanager
def recorded_run(warehouse: Warehouse, options: Options | None = None) -> Iterator[Run]:
    """Records the block as one run, which fails if the block raises. The caller holds the warehouse's lock.

    A refused sync has loaded nothing and says nothing about the warehouse's health, so its row is taken back.
    """
    run = Run(str(uuid.uuid4()), datetime.now(UTC), "running", options=options or Options(), version=VERSION)
    started = time.monotonic()
    _begin(warehouse, run)
    try:
        with warehouse.snapshot_kept(lambda: msgspec.json.encode(read_facts(warehouse))):
            yield run
    except RefusedError:
        warehouse.execute(f"delete from {RUNS} where run_id = %s", run.run_id)
        raise
    except BaseException as error:
        failures = error.failures if isinstance(error, SyncFailedError) else [Failure.of(error)]
        # If the warehouse has gone, the first error says more. The row left open then counts as a failure.
        with suppress(AdmobError):
            _finish(warehouse, run, failures, time.monotonic() - started)
        raise
    _finish(warehouse, run, [], time.monotonic() - started)


def _begin(warehouse: Warehouse, run: Run) -> None:
    with warehouse.transaction() as session:
        session.ensure_table(RAW_SCHEMA, RUNS_TABLE, COLUMNS)
        # This process has the lock, so any run that is still open has lost its own.
        session.execute(f"update {RUNS} set status = 'failed', error = %s where status = 'running'", KILLED)
        session.execute(
            f"insert into {RUNS} (run_id, started_at, status, run_number)"
            f" select %s, now(), 'running', coalesce(max(run_number), 0) + 1 from {RUNS}",
            run.run_id,
        )
        _save(session, run)


def _finish(warehouse: Warehouse, run: Run, failures: list[Failure], seconds: float) -> None:
    run.status = "failed" if failures else "succeeded"
    run.failures = tuple(replace(failure, cause=_storable(failure.cause)) for failure in failures)
    run.error = "\n".join(map(str, run.failures)) or None
    run.finished_at = datetime.now(UTC)
    run.duration_seconds = round(seconds, 3)
    with warehouse.connect() as session:
        _save(session, run)


def _save(session: Session, run: Run) -> None:
    row = msgspec.to_builtins(run, builtin_types=[datetime])
    row |= {name: json.dumps(row[name]) for name in JSON_COLUMNS if row[name] is not None}
    changes = ", ".join(f"{name} = %s" for name in row)
    session.execute(f"update {RUNS} set {changes} where run_id = %s", *row.values(), run.run_id)


def _storable(text: str) -> str:
    """Short, and with NUL and lone surrogates spelt out, since a database refuses them."""
    return text[:MAX_CAUSE_CHARACTERS].encode(errors="backslashreplace").decode().replace("\0", r"\x00")
