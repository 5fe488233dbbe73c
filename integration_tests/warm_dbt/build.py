"""One run of dbt, in a fork, and what runs keep for each other in pytest's cache."""

import functools
import hashlib
import marshal
import os
import re
import sys
import time
import uuid
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

CACHE_VARIABLE = "WARM_DBT_CACHE"
TESTS_DATABASE = re.compile(rb"test_[0-9a-f]{32}")


def build(arguments, environment, output):
    from admob_pipeline.transform.dbt_process import run

    _become_a_new_process(environment, output)
    with parsed_project(arguments):
        run(arguments)


def run_command(arguments, folder, environment, output):
    from dbt.cli.main import cli

    _become_a_new_process(environment, output)
    os.chdir(folder)
    sys.argv = ["dbt", *arguments]
    cli()


def _become_a_new_process(environment, output):
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    for stream in (1, 2):
        os.dup2(output.fileno(), stream)


@contextmanager
def parsed_project(arguments):
    """Gives dbt the result of an earlier parse of the very same files and vars, or keeps the one that it makes."""
    project = Path(os.environ["DBT_PROJECT_DIR"])
    files = sorted(path for path in project.rglob("*") if path.suffix in (".sql", ".yml", ".md", ".csv"))
    variables = arguments[arguments.index("--vars") + 1] if "--vars" in arguments else ""
    database = os.environ["PGDATABASE"].encode() if os.environ["ADMOB_DBT_TARGET"] == "postgres" else b"warehouse"
    kept = _kept_file(
        [(str(path), path.read_bytes()) for path in files],
        variables,
        TESTS_DATABASE.sub(b"any test's database", database),
    )
    parsed = Path(os.environ["DBT_TARGET_PATH"], "partial_parse.msgpack")
    if is_kept := kept.exists():
        # A parsed project names its database. Those of the tests have names of one length, which msgpack needs.
        parsed.write_bytes(TESTS_DATABASE.sub(database, kept.read_bytes()))
    yield
    if not is_kept and parsed.exists():
        _write_whole(kept, parsed.read_bytes())


def ignore_where_the_database_is():
    """dbt parses again whenever a connection's details change, as a DuckDB file's path does from test to test."""
    from dbt.adapters.contracts.connection import Credentials

    details = Credentials.connection_info
    # Only the check for changes asks without aliases.
    Credentials.connection_info = lambda self, **aliases: details(self, **aliases) if aliases else []


def keep_compiled_templates():
    """dbt has Jinja compile each macro and model anew in each process, which is a fifth of a build."""
    from dbt_common.clients.jinja import MacroFuzzEnvironment

    compile_anew = MacroFuzzEnvironment.compile

    def compile_once(environment, source):
        kept = _kept_file(type(environment).__name__, source)
        if not kept.exists():
            _write_whole(kept, marshal.dumps(compile_anew(environment, source)))
        return marshal.loads(kept.read_bytes())

    MacroFuzzEnvironment.compile = compile_once


@functools.cache
def _versions():
    return [sys.version, *map(version, ["dbt-core", "dbt-common", "dbt-duckdb", "dbt-postgres", "jinja2"])]


def _kept_file(*made_from):
    return Path(os.environ[CACHE_VARIABLE], hashlib.sha256(repr([_versions(), made_from]).encode()).hexdigest())


def _write_whole(path, content):
    """Another worker, or another of dbt's threads, may be reading or writing the same file."""
    draft = path.with_name(uuid.uuid4().hex)
    draft.write_bytes(content)
    draft.replace(path)
