"""Finds and starts the programs that integration tests run."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from admob_pipeline.transform import Dbt
from fixed_clock.clock import FILE_VARIABLE

ROOT = Path(__file__).parent.parent
LIBFAKETIME = [f"usr/{folder}/faketime/libfaketime.so.1" for folder in ("lib*", "lib/*", "local/lib")]
tools_allowed = True  # Set for each test, from its marks.


def unavailable(reason):
    """Skip a test that lacks a service, except in CI, where that is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def command(name):
    """One of this project's commands, as installed beside the running Python."""
    return str(Path(sys.executable).with_name(name))


def tool(environment, name):
    """A program from the environment that `make external-test` builds from requirements/tools/<environment>.txt."""
    assert tools_allowed, "`make test` builds no other program's environment: mark this test `external`"
    path = ROOT / ".envs" / "tools" / environment / "bin" / name
    if not path.exists():
        unavailable(f"{name} is not installed: run `make .envs/tools/{environment}/.ready`")
    return str(path)


def transform(warehouse, *options, **keywords):
    """Builds the marts as a sync does."""
    with Dbt(warehouse) as dbt:
        return dbt.build(*options, **keywords)


def postgres_program(name):
    """A Postgres server program. Debian keeps them off the PATH."""
    folders = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), *map(Path, os.get_exec_path())]
    for folder in folders:
        if (folder / "initdb").exists():
            return str(folder / name)
    return unavailable("Postgres is not installed")


def on_the_tests_clock():
    """Variables with which a program follows the tests' clock.

    libfaketime gives a signal handler the machine's time. So no test can rely on Postgres's own timeouts.
    """
    if FILE_VARIABLE not in os.environ:  # A script, and not a test.
        return {}
    libraries = [path for pattern in LIBFAKETIME for path in Path("/").glob(pattern)]
    if not libraries:
        unavailable("libfaketime is not installed, and Postgres's clock can't be set without it")
    return {
        "LD_PRELOAD": str(libraries[0]),
        "FAKETIME_TIMESTAMP_FILE": os.environ[FILE_VARIABLE],
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "NO_FAKE_STAT": "1",
    }


@contextmanager
def postgres_server():
    """A new server on a free loopback port. Gives its URL, without a database."""
    initdb, pg_ctl = postgres_program("initdb"), postgres_program("pg_ctl")
    user = "nobody" if os.geteuid() == 0 else None  # Postgres refuses to run as root.
    environment = {"PATH": os.environ["PATH"], **on_the_tests_clock()}
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]

        def run(*arguments, env=None):
            command = [*arguments, "-D", f"{folder}/data"]
            subprocess.run(command, user=user, cwd=folder, env=env, check=True, capture_output=True)

        run(initdb, "--username=admob", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -k {folder} -c fsync=off"
        run(pg_ctl, "start", "-l", f"{folder}/log", "-o", options, env=environment)
        try:
            yield f"postgresql://admob:postgres-test-password@127.0.0.1:{port}"
        finally:
            run(pg_ctl, "stop", "-m", "immediate")
