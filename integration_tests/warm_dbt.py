"""Runs dbt for `transform` without its start-up, which is more than half of a small build.

Each build is forked from a process that has imported dbt. A test that starts `admob` as a process gets dbt as users do.
"""

import gc
import json
import multiprocessing
import os
import time
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["dbt.cli.main", "dbt.adapters.duckdb", "dbt.adapters.postgres", "pytest"])


@contextmanager
def child(cache, command, folder, environment, **_):
    """Stands in for the real `child`, and has dbt keep what it parses in `cache`."""
    assert not Path(environment["DBT_TARGET_PATH"]).is_relative_to(environment["DBT_PROJECT_DIR"])
    # A parsed project names its database. In the DuckDB profile that name is the same for every file.
    database = environment["PGDATABASE"] if environment["ADMOB_DBT_TARGET"] == "postgres" else "duckdb"
    environment |= {"DBT_TARGET_PATH": str(cache / database)}
    with ExitStack() as cleanup:
        yield _Process(environment, cleanup)


class _Process:
    """dbt is forked when its output is first asked for, by which time its request has been written."""

    def __init__(self, environment, cleanup):
        self._environment, self._cleanup = environment, cleanup
        request_end, stdin_end = os.pipe()
        self._request = cleanup.enter_context(os.fdopen(request_end))
        self.stdin = cleanup.enter_context(os.fdopen(stdin_end, "w"))

    @cached_property
    def stdout(self):
        request = json.load(self._request)
        ours, theirs = FORKS.Pipe(duplex=False)
        environment = self._environment | request["variables"]
        self._fork = FORKS.Process(target=_dbt, args=(request["arguments"], environment, theirs))
        self._fork.start()
        theirs.close()
        self._cleanup.enter_context(ours)
        self._cleanup.callback(self._fork.join)
        self._cleanup.callback(self._fork.kill)
        return self._cleanup.enter_context(os.fdopen(ours.fileno(), encoding="utf-8", closefd=False))

    def wait(self):
        self._fork.join()
        return self._fork.exitcode


def _dbt(arguments, environment, output):
    from admob_pipeline.transform.dbt_process import run

    gc.disable()
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    for stream in (1, 2):
        os.dup2(output.fileno(), stream)
    _ignore_where_the_database_is()
    run(arguments)


def _ignore_where_the_database_is():
    """dbt parses again whenever a connection's details change, as a DuckDB file's path does from test to test."""
    from dbt.adapters.contracts.connection import Credentials

    details = Credentials.connection_info
    # Only the check for changes asks without aliases.
    Credentials.connection_info = lambda self, **aliases: details(self, **aliases) if aliases else []
