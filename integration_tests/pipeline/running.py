"""Runs the real `admob` command, and compares what it stored with the sandbox."""

import io
import json
import os
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib import import_module
from pathlib import Path
from unittest import mock

import duckdb
import psutil
import pytest

from admob_pipeline.__main__ import main
from admob_pipeline.load import protocol
from admob_pipeline.load.source import Source
from admob_pipeline.warehouse import DuckDB, Warehouse
from admob_sandbox import Sandbox
from integration_tests.services import command

CATALOGS = {}
DATABASES = ["duckdb", pytest.param("postgres", marks=pytest.mark.full)]
# For a test whose `user` would otherwise have DuckDB alone. What the connector decides is the same on both.
on_both_databases = pytest.mark.parametrize("user", DATABASES, indirect=True)
on_postgres = pytest.mark.parametrize("user", ["postgres"], indirect=True)


def admob(*arguments, env=None):
    """The command's entry point, in this process."""
    stdout, stderr, handler = io.StringIO(), io.StringIO(), signal.getsignal(signal.SIGTERM)
    with redirect_stdout(stdout), redirect_stderr(stderr), mock.patch.dict(os.environ, env or {}):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as ending:
            code = ending.code or 0
        finally:
            signal.signal(signal.SIGTERM, handler)
    if isinstance(code, str):  # Python prints it, and exits with 1.
        code, _ = 1, stderr.write(f"{code}\n")
    return subprocess.CompletedProcess(arguments, code, stdout.getvalue(), stderr.getvalue())


def sync(config, warehouse, *options):
    """`warehouse` is a Warehouse, or its path or URL."""
    with tempfile.NamedTemporaryFile("w") as file:
        Path(file.name).write_text(json.dumps(config))
        return admob("sync", "--config", file.name, "--destination", warehouse, *options)


def run_connector_here(monkeypatch):
    """Calls the connector's entry point in this process, and only once to list the same streams."""
    run_child = Source._run

    def run(source, action, files):
        if source.title != "AdMob":
            yield from run_child(source, action, files)
            return
        reports = json.dumps(source.config.get("custom_reports"))
        if action == "discover" and reports in CATALOGS:
            yield CATALOGS[reports]
            return
        with tempfile.TemporaryDirectory() as folder:
            arguments = [action]
            for name, content in {"config": json.dumps(source.config).encode(), **files}.items():
                Path(folder, name).write_bytes(content)
                arguments += [f"--{name}", f"{folder}/{name}"]
            import_module("source_admob.run").main(arguments, output := io.BytesIO())
        for message in map(protocol.decode, output.getvalue().splitlines()):
            if message.catalog:
                CATALOGS[reports] = message
            yield message

    monkeypatch.setattr(Source, "_run", run)


def ago(sandbox, days):
    return sandbox.today() - timedelta(days)


def still_sandbox(*accounts, **options):
    """With its clock stopped, today's figures can't change in the middle of a test."""
    now = datetime.now(UTC)
    return Sandbox(accounts, clock=lambda: now, **options)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class User:
    """Someone with their own working, home and temporary folders."""

    def __init__(self, folder, destination="admob.duckdb"):
        self.folder, self.destination = folder, str(destination)
        self.home, self.temporary = folder / "home", folder / "tmp"
        self.home.mkdir()
        self.temporary.mkdir()

    @property
    def warehouse(self):
        return Warehouse.parse(self.address)

    @property
    def address(self):
        return self.destination if "://" in self.destination else self.folder / self.destination

    def save(self, config, name="config.json"):
        (self.folder / name).write_text(json.dumps(config))

    @property
    def places(self):
        return {"HOME": str(self.home), "TMPDIR": str(self.temporary), "ADMOB_DESTINATION": self.destination}

    def start(self, *arguments, program=None, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        program = program or [command("admob")]
        environment = os.environ | self.places | options.pop("env", {})
        return subprocess.Popen([*program, *arguments], cwd=self.folder, env=environment, **streams | options)

    def run(self, *arguments, exit_code=0, env=None, **options):
        """In this process, unless given a `program`."""
        if options:
            with self.start(*arguments, env=env or {}, **options) as process:
                output, _ = process.communicate()
        else:
            with chdir(self.folder), mock.patch.object(tempfile, "tempdir", str(self.temporary)):
                process = admob(*arguments, env=self.places | (env or {}))
            output = process.stdout + process.stderr
        assert process.returncode == exit_code, output
        assert "Traceback" not in output, output
        return output

    def sync(self, *arguments, **options):
        return self.run("sync", "--config", "config.json", *arguments, **options)

    def load(self, streams, *arguments, **options):
        return self.sync("--no-transform", "--streams", streams, *arguments, **options)

    def status(self):
        return json.loads(admob("status", "--json", "--destination", self.address).stdout)

    def micros(self, table, *columns):
        """Revenue for each combination of the columns, shaped like `Sandbox.totals`."""
        by = ", ".join(columns)
        rows = self.warehouse.query(f"select {by}, sum(estimated_earnings) as amount from {table} group by {by}")
        return {tuple(row[column] for column in columns): row["amount"] * 1_000_000 for row in rows}


@contextmanager
def keeping_duckdb_open(monkeypatch):
    """Opening and closing the file is half of a small sync. This keeps it open, so dbt or a process can't use it."""
    with ExitStack() as stack:

        @cache
        def keep_open(path):
            stack.enter_context(duckdb.connect(path))

        def open_again(warehouse, read_only):
            keep_open(str(warehouse.path))
            return duckdb.connect(str(warehouse.path))

        monkeypatch.setattr(DuckDB, "_open", open_again)
        yield
