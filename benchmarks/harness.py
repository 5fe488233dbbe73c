"""Measures whole processes against a sandbox whose replies were rendered beforehand. Linux only."""

import os
import re
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import IO, Any

import psutil

from admob_sandbox import Account, Sandbox

SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float  # Of the process and the children that it waited for.
    peak_mb: float  # Resident, of the process and its children together.
    records: int  # As the reader of its output counted them.
    was_stopped: bool = False


@contextmanager
def studio(rows_per_day: int, days: int, replies: Path) -> Iterator[Sandbox]:
    """A sandbox that keeps each reply in `replies`, so that only the first run of a request waits for its rendering."""
    # The sandbox leaves out about 2% of a day's rows.
    with Sandbox(
        [Account(rows_per_day=round(rows_per_day * 1.03), history_days=days + 1)], reply_cache=replies
    ) as sandbox:
        yield sandbox


def last_whole_days(sandbox: Sandbox, days: int) -> dict[str, Any]:
    """A config for the days before today. Today's rows change by the hour, which would defeat the kept replies."""
    end = sandbox.today() - timedelta(days=1)
    return sandbox.config(
        start_date=str(end - timedelta(days=days - 1)), end_date=str(end), request_timeout_seconds=600
    )


def count_records(stdout: IO[bytes], pause: float = 0) -> int:
    """Reads to the end, resting `pause` seconds after each megabyte."""
    count = 0
    while lines := stdout.readlines(1 << 20):
        count += sum(b'"RECORD"' in line[:20] for line in lines)
        time.sleep(pause)
    return count


def measure(
    command: Sequence[str | Path],
    read: Callable[[IO[bytes]], int] = count_records,
    *,
    exit_code: int = 0,
    is_server: bool = False,
    stop_after: float | None = None,
    **options: Any,
) -> Measurement:
    """`read` takes the output and counts its records. A server is stopped when `read` returns."""
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process, _watch_memory(process.pid) as samples:
        assert process.stdout
        stop = threading.Timer(stop_after or 0, process.kill)
        if stop_after:
            stop.start()
        records = read(process.stdout)
        stop.cancel()
        if is_server:
            process.terminate()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - started
    code = os.waitstatus_to_exitcode(status)
    was_stopped = stop_after is not None and seconds >= stop_after and code == -signal.SIGKILL
    if code != exit_code and not was_stopped:
        raise SystemExit(f"{shlex.join(map(str, command))} ended with exit code {code}.")
    return Measurement(seconds, usage.ru_utime + usage.ru_stime, max(samples, default=0) / 1e6, records, was_stopped)


@contextmanager
def _watch_memory(pid: int) -> Iterator[list[int]]:
    """Gives a list that fills with samples of the resident bytes of the process and its children."""
    root, is_done = psutil.Process(pid), threading.Event()
    samples: list[int] = []

    def sample() -> None:
        while not is_done.wait(SAMPLE_SECONDS):
            with suppress(psutil.Error, OSError):
                samples.append(_resident_bytes(root))

    threading.Thread(target=sample).start()
    try:
        yield samples
    finally:
        is_done.set()


def _resident_bytes(root: psutil.Process) -> int:
    """What the tree holds now or, if more, the kernel's high-water mark for its root, which misses no short peak."""
    mark = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{root.pid}/status").read_text())
    now = sum(process.memory_info().rss for process in [root, *root.children(recursive=True)])
    return max(now, int(mark[1]) * 1024 if mark else 0)


def print_row(*cells: object) -> None:
    """One row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
