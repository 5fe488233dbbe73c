"""Settings that hold for every test: a fixed clock, no telemetry, no proxy, and the same drawn examples on each run."""

import gc
import logging
import os
import sys

import pytest
from hypothesis import settings

from fixed_clock import ORDINARY_DAY, clock
from source_admob.process import importing_the_cdk

SHARED_FOLDERS = ("answers", "dashboard", "finance", "marts")  # Each builds one warehouse for all its tests.
UNDER_FAKETIME = "libfaketime" in os.environ.get("LD_PRELOAD", "")
if not UNDER_FAKETIME:
    clock.start(ORDINARY_DAY)  # Before any test is imported.

os.environ.update(
    DO_NOT_TRACK="1",
    AIRBYTE_OFFLINE_MODE="1",
    DBT_SEND_ANONYMOUS_USAGE_STATS="false",
    MELTANO_SEND_ANONYMOUS_USAGE_STATS="false",
    NO_PROXY="127.0.0.1,localhost",
    OPENBLAS_NUM_THREADS="1",  # Its idle threads spin, which doubles the cost of `admob explain` on a busy machine.
)

with importing_the_cdk():
    from unit_tests.connector import quick_cdk

quick_cdk.install()
gc.set_threshold(50_000)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    """Under the `faketime` command, Python's timed waits never end. So pytest starts again, on its own clock alone."""
    if UNDER_FAKETIME:
        config.pluginmanager.getplugin("capturemanager").stop_global_capturing()
        del os.environ["LD_PRELOAD"]
        os.execv(sys.executable, sys.orig_argv)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share their fixtures, and so one worker. So do all the files of a shared folder."""
    for item in items:
        folder = item.path.parent.name
        item.add_marker(pytest.mark.xdist_group(folder if folder in SHARED_FOLDERS else item.path.stem))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol():
    """The CDK's and the Singer SDK's entry points set the levels of loggers, which would reach later tests."""
    levels = {logger: logger.level for logger in map(logging.getLogger, ("", "airbyte", "source_admob"))}
    try:
        return (yield)
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


def pytest_collection_finish():
    """Otherwise each worker keeps searching the CDK, dbt and every collected test for garbage."""
    gc.freeze()
