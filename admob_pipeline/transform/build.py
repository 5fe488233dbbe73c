"""Runs `dbt build` in a process of its own, which gives back its memory and its hold on a DuckDB file when it ends."""

import json
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec

from admob_pipeline.common.child import child, scratch_folder
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.transform.environment import MEMORY_VARIABLE, dbt_environment, duckdb_memory
from admob_pipeline.transform.failures import Outcome, describe_failures
from admob_pipeline.warehouse import GOOGLE_ADS_SCHEMA, Warehouse

DBT_PROCESS = (sys.executable, "-P", str(Path(__file__).with_name("dbt_process.py")))


@dataclass(frozen=True)
class TransformResult:
    failures: list[str]
    models: int  # Built.
    tests: int  # Passed.


class _Line(msgspec.Struct):
    """A line that dbt_process.py printed."""

    started: str | None = None
    outcome: Outcome | None = None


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
        with suppress(BrokenPipeError), process.stdin:  # If it has died, its output says why.
            json.dump({"arguments": arguments, "variables": {MEMORY_VARIABLE: memory}}, process.stdin)
        outcome = _follow(process, on_start)
        failures = describe_failures(outcome, self._warehouse, memory)
        return TransformResult(failures, outcome.count("model", "success"), outcome.count("test", "pass"))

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


def _follow(process: subprocess.Popen, on_start: Callable[[str], None]) -> Outcome:
    """Reads until the process ends, since only then has it let go of a DuckDB file."""
    outcome, last_words = None, ""
    for text in process.stdout or ():
        try:
            line = msgspec.json.decode(text, type=_Line)
        except msgspec.DecodeError:  # Python's own output, such as a traceback.
            last_words = text.strip() or last_words
            continue
        if line.started:
            on_start(line.started)
        outcome = line.outcome or outcome
    exit_code = process.wait()
    if exit_code == -signal.SIGKILL:
        return Outcome([], "it was killed, as happens when the machine or its container runs out of memory.")
    if exit_code or not outcome:
        return Outcome([], f"its exit code was {exit_code}. {last_words}")
    return outcome


def _exclusions(warehouse: Warehouse) -> list[str]:
    """Unit tests and exhaustive tests check the project and not the data, so they run in its own test suite."""
    tags = ["tag:exhaustive"]
    if not warehouse.has_table(GOOGLE_ADS_SCHEMA, "campaign"):
        tags.append("tag:google_ads")
    return ["--exclude-resource-type", "unit_test", "--exclude", *tags]
