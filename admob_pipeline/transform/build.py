"""Runs `dbt build` in a process of its own, which gives back its memory and its hold on a DuckDB file when it ends."""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass

from admob_pipeline.load.child import child, scratch_folder
from admob_pipeline.transform.environment import MEMORY_VARIABLE, dbt_environment
from admob_pipeline.transform.failures import describe_failures
from admob_pipeline.transform.log import read_log
from admob_pipeline.warehouse import GOOGLE_ADS_SCHEMA, Warehouse

# Collecting garbage less often saves dbt a fifth of its time, for a few megabytes.
DBT = (sys.executable, "-P", "-c", "import gc; gc.set_threshold(100_000); from dbt.cli.main import cli; cli()")


@dataclass(frozen=True)
class TransformResult:
    failures: list[str]
    models: int  # Built.
    tests: int  # Passed.


def transform(warehouse: Warehouse, *options: str, progress: Callable[[str], None] = lambda _: None) -> TransformResult:
    """Runs `dbt build` with these further options. `progress` gets a line as each model or test starts."""

    def on_start(line: str) -> None:
        warehouse.check_lock()  # dbt has connections of its own, and must stop if the lock is lost.
        progress(line)

    command = [*DBT, "build", *options, *_exclusions(warehouse)]
    with scratch_folder() as folder:
        environment = dbt_environment(warehouse, folder)
        with child(
            command,
            folder,
            environment,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process:
            log = read_log(process.stdout or (), on_start)
            exit_code = process.wait()
    failures = describe_failures(log, exit_code, warehouse, environment[MEMORY_VARIABLE])
    return TransformResult(failures, log.built_models, log.passed_tests)


def _exclusions(warehouse: Warehouse) -> list[str]:
    """Unit tests and exhaustive tests check the project and not the data, so they run in its own test suite."""
    tags = ["tag:exhaustive"]
    if not warehouse.has_table(GOOGLE_ADS_SCHEMA, "campaign"):
        tags.append("tag:google_ads")
    return ["--exclude-resource-type", "unit_test", "--exclude", *tags]
