"""Runs dbt for a test, or for a sync in the tests' process, without the start-up that is most of a small build.

Each build is forked from a server that has already run dbt once (server.py), and is given what earlier builds parsed
and compiled (build.py). A test that starts `admob` as a process gets dbt as users do.
"""

import functools
import json
import multiprocessing
import multiprocessing.forkserver
import os
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

from fixed_clock import python_path
from integration_tests.warm_dbt.build import CACHE_VARIABLE, build, run_command

ROOT = Path(__file__).parents[2]
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["integration_tests.warm_dbt.server", "pytest"])


@contextmanager
def child(cache, command, folder, environment, **_):
    """Stands in for the real `child`."""
    assert not Path(environment["DBT_TARGET_PATH"]).is_relative_to(environment["DBT_PROJECT_DIR"])
    environment |= {"DBT_TARGET_PATH": str(folder), CACHE_VARIABLE: str(cache)}
    _start_server(cache)
    with ExitStack() as cleanup:
        yield _Process(environment, cleanup)


def command(cache, *arguments, folder, environment):
    """As the `dbt` command in that folder. Its errors are in `stdout` too."""
    _start_server(cache)
    ours, theirs = FORKS.Pipe(duplex=False)
    fork = FORKS.Process(
        target=run_command, args=(arguments, folder, environment | {CACHE_VARIABLE: str(cache)}, theirs)
    )
    fork.start()
    theirs.close()
    with ours, os.fdopen(ours.fileno(), encoding="utf-8", closefd=False) as output:
        text = output.read()
    fork.join()
    return subprocess.CompletedProcess(arguments, fork.exitcode, text, "")


@functools.cache
def _start_server(cache):
    with mock.patch.dict(os.environ, {"PYTHONPATH": python_path(ROOT), CACHE_VARIABLE: str(cache)}):
        multiprocessing.forkserver.ensure_running()


class _Process:
    """dbt is forked when its output is first asked for, by which time its request has been written."""

    def __init__(self, environment, cleanup):
        self._environment, self._cleanup = environment, cleanup
        request_end, stdin_end = os.pipe()
        self._request = cleanup.enter_context(os.fdopen(request_end))
        self.stdin = cleanup.enter_context(os.fdopen(stdin_end, "w"))

    @functools.cached_property
    def stdout(self):
        request = json.load(self._request)
        ours, theirs = FORKS.Pipe(duplex=False)
        environment = self._environment | request["variables"]
        self._fork = FORKS.Process(target=build, args=(request["arguments"], environment, theirs))
        self._fork.start()
        theirs.close()
        self._cleanup.enter_context(ours)
        self._cleanup.callback(self._fork.join)
        self._cleanup.callback(self._fork.kill)
        return self._cleanup.enter_context(os.fdopen(ours.fileno(), encoding="utf-8", closefd=False))

    def wait(self):
        self._fork.join()
        return self._fork.exitcode
