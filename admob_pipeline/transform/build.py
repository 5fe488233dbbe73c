"""Runs `dbt build` in a process of its own, which gives back its memory and its hold on a DuckDB file when it ends."""

import json
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from admob_pipeline.common.child import child, scratch_folder
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.transform.environment import MEMORY_VARIABLE, dbt_environment, duckdb_memory
from admob_pipeline.transform.failures import describe_failures
from admob_pipeline.transform.log import read_log
from admob_pipeline.warehouse import GOOGLE_ADS_SCHEMA, Warehouse

DBT_PROCESS = (sys.executable, "-P", str(Path(__file__).with_name("dbt_process.py")))


@dataclass(frozen=True)
class TransformResult:
    failures: list[str]
    models: int  # Built.
    tests: int  # Passed.


class Dbt:
    """One build. Its process ends with the `with` block, if not before."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self._cleanup = ExitStack()
        self._process: subprocess.Popen | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def get_ready(self) -> None:
        """Has dbt start and parse the project in the background. That doesn't touch the database."""
        with suppress(AdmobError):  # `build` tries again, and says what is wrong.
            self._process = self._start()

    def build(self, *options: str, progress: Callable[[str], None] = lambda _: None) -> TransformResult:
        """Runs `dbt build` with these further options. `progress` gets a line as each model or test starts."""

        def on_start(line: str) -> None:
            self._warehouse.check_lock()  # dbt has connections of its own, and must stop if the lock is lost.
            progress(line)

        process = self._process or self._start()
        memory = duckdb_memory(self._warehouse)  # The tables may have grown since the process started.
        arguments = ["build", *options, *_exclusions(self._warehouse)]
        assert process.stdin
        with suppress(BrokenPipeError), process.stdin:  # If it has died, its log and its exit code say why.
            json.dump({"arguments": arguments, "variables": {MEMORY_VARIABLE: memory}}, process.stdin)
        log = read_log(process.stdout or (), on_start)
        failures = describe_failures(log, process.wait(), self._warehouse, memory)
        return TransformResult(failures, log.built_models, log.passed_tests)

    def _start(self) -> subprocess.Popen:
        folder = self._cleanup.enter_context(scratch_folder())
        process = child(
            DBT_PROCESS,
            folder,
            dbt_environment(self._warehouse, folder),
            stdin=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        return self._cleanup.enter_context(process)


def transform(warehouse: Warehouse, *options: str, progress: Callable[[str], None] = lambda _: None) -> TransformResult:
    """Starts dbt and builds at once."""
    with Dbt(warehouse) as dbt:
        return dbt.build(*options, progress=progress)


def _exclusions(warehouse: Warehouse) -> list[str]:
    """Unit tests and exhaustive tests check the project and not the data, so they run in its own test suite."""
    tags = ["tag:exhaustive"]
    if not warehouse.has_table(GOOGLE_ADS_SCHEMA, "campaign"):
        tags.append("tag:google_ads")
    return ["--exclude-resource-type", "unit_test", "--exclude", *tags]
