"""Repeats a sync on a schedule until the process is told to stop."""

import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path

from admob_pipeline import AdmobError
from admob_pipeline.config import load_config
from admob_pipeline.load.failures import Failure

# The clock is read this often while waiting, so that a machine that slept catches up when it wakes.
LONGEST_NAP_SECONDS = 60.0


def watch(sync_once: Callable[[], object], config_path: Path, say: Callable[..., None]) -> None:
    """Call `sync_once` every `sync_frequency_hours`, start to start. Returns after Ctrl-C or SIGTERM."""
    hours, stops = load_config(config_path)["sync_frequency_hours"], []

    def stop(number: int, _: object) -> None:
        stops.append(number)  # A library may swallow the interruption. This note outlasts that.
        raise KeyboardInterrupt

    with suppress(KeyboardInterrupt), ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, stop))
        while True:
            started = time.time()
            try:
                sync_once()
            except (Exception, SystemExit) as error:  # noqa: BLE001 - no failure may end the schedule
                say(*f"Error: {Failure.of(error).cause}".split("\n"))
            if stops:
                break
            with suppress(AdmobError):  # The next run reports a broken config; the last schedule holds till then.
                hours = load_config(config_path)["sync_frequency_hours"]
            due = max(min(started, time.time()) + hours * 3600, time.time())
            say(f"Next sync at {datetime.fromtimestamp(due, UTC):%Y-%m-%d %H:%M:%S} UTC.")
            while (left := due - time.time()) > 0:
                time.sleep(min(left, LONGEST_NAP_SECONDS))
    say("Stopped.")
