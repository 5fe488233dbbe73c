"""The audit trail: one row for each sync, written when it starts and completed when it ends."""

import json
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime

import msgspec

from admob_pipeline import AdmobError
from admob_pipeline.health.facts import JSON_COLUMNS, KILLED, Options, Run, read_facts
from admob_pipeline.load.failures import Failure, SyncFailedError
from admob_pipeline.version import VERSION
from admob_pipeline.warehouse import RAW_SCHEMA, RUNS_TABLE, DuckDB, Session, Warehouse, quote

RUNS = quote(RAW_SCHEMA, RUNS_TABLE)
COLUMNS = {
    "run_id": "text",
    **dict.fromkeys(["started_at", "finished_at"], "timestamptz"),
    **dict.fromkeys(["status", "error", "version"], "text"),
    **dict.fromkeys(["duration_seconds", "sync_frequency_hours"], "double precision"),
    **dict.fromkeys(JSON_COLUMNS, "json"),
    "run_number": "bigint",  # It orders the runs, since a clock can be set back.
}
MAX_CAUSE_CHARACTERS = 4_000


@contextmanager
def recorded_run(warehouse: Warehouse, options: Options | None = None) -> Iterator[Run]:
    """Record the block as one run, which fails if the block raises. The caller holds the warehouse's lock."""
    run = Run(str(uuid.uuid4()), datetime.now(UTC), "running", options=options or Options(), version=VERSION)
    started = time.monotonic()

    def finish(failures: list[Failure]) -> None:
        run.failures = tuple(replace(failure, cause=_storable(failure.cause)) for failure in failures)
        run.status, run.error = "failed" if failures else "succeeded", "\n".join(map(str, run.failures)) or None
        run.finished_at, run.duration_seconds = datetime.now(UTC), round(time.monotonic() - started, 3)
        with warehouse.connect() as session:
            _save(session, run)

    with warehouse.transaction() as session:
        session.ensure_table(RAW_SCHEMA, RUNS_TABLE, COLUMNS)
        # This process has the lock, so any run that is still open has lost its own.
        session.execute(f"update {RUNS} set status = 'failed', error = %s where status = 'running'", KILLED)
        number = f"select %s, now(), 'running', coalesce(max(run_number), 0) + 1 from {RUNS}"
        session.execute(f"insert into {RUNS} (run_id, started_at, status, run_number) {number}", run.run_id)
        _save(session, run)
    snapshot = warehouse.snapshot if isinstance(warehouse, DuckDB) else None
    try:
        if snapshot:
            with suppress(AdmobError, OSError):  # Monitoring never stops a sync.
                snapshot.unlink(missing_ok=True)
                snapshot.touch(mode=0o600)
                shutil.copymode(str(warehouse), snapshot)
                snapshot.write_bytes(msgspec.json.encode(read_facts(warehouse)))
        yield run
    except BaseException as error:
        # If the warehouse has gone, the first error says more. The row left open then counts as a failure.
        with suppress(AdmobError):
            finish(error.failures if isinstance(error, SyncFailedError) else [Failure.of(error)])
        raise
    else:
        finish([])
    finally:
        if snapshot:
            snapshot.unlink(missing_ok=True)


def _save(session: Session, run: Run) -> None:
    row = msgspec.to_builtins(run, builtin_types=[datetime])
    row |= {name: json.dumps(row[name]) for name in JSON_COLUMNS if row[name] is not None}
    changes = ", ".join(f"{name} = %s" for name in row)
    session.execute(f"update {RUNS} set {changes} where run_id = %s", *row.values(), run.run_id)


def _storable(text: str) -> str:
    return text[:MAX_CAUSE_CHARACTERS].encode(errors="backslashreplace").decode().replace("\0", r"\x00")
