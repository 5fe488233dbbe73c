"""Repeats a sync on a schedule until the process is told to stop."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from threading import Event

from admob_pipeline.common.config import load_config
from admob_pipeline.common.errors import AdmobError, Failure, RefusedError

# The clock is read this often while waiting, so that a machine that slept catches up when it wakes.
LONGEST_NAP_SECONDS = 60.0


def watch(
    sync_once: Callable[[], object], after_sync: Callable[[], object], config_path: Path, say: Callable[..., None]
) -> None:
    """Calls `sync_once` every `sync_frequency_hours`, start to start. Returns after Ctrl-C or SIGTERM.

    It raises if the config is unusable or the first sync is refused, since the command itself is then wrong.
    """
    hours = load_config(config_path)["sync_frequency_hours"]
    is_first = True
    with suppress(KeyboardInterrupt), _stop_signals() as stopped:
        while not stopped.is_set():
            started = time.time()
            try:
                sync_once()
            except (Exception, SystemExit) as error:
                if is_first and isinstance(error, RefusedError):
                    raise
                say(*f"Error: {Failure.of(error).cause}".split("\n"))
            is_first = False
            if not stopped.is_set():
                after_sync()
            if not stopped.is_set():
                with suppress(AdmobError):  # The next sync reports a broken config. The last schedule holds till then.
                    hours = load_config(config_path)["sync_frequency_hours"]
                _wait_for_next_sync(started, hours, say)
    say("Stopped.")


@contextmanager
def _stop_signals() -> Iterator[Event]:
    """Ctrl-C and SIGTERM raise KeyboardInterrupt. A library may swallow that, so they also set the event."""
    stopped = Event()

    def stop(*_: object) -> None:
        stopped.set()
        raise KeyboardInterrupt

    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            previous_handler = signal.signal(number, stop)
            stack.callback(signal.signal, number, previous_handler)
        yield stopped


def _wait_for_next_sync(last_start: float, hours: float, say: Callable[..., None]) -> None:
    now = time.time()
    last_start = min(last_start, now)  # The clock may have been set back.
    due = max(last_start + hours * 3600, now)
    say(f"Next sync at {datetime.fromtimestamp(due, UTC):%Y-%m-%d %H:%M:%S} UTC.")
    while (left := due - time.time()) > 0:
        time.sleep(min(left, LONGEST_NAP_SECONDS))
