"""Sets up the process of a command that syncs."""

import ctypes
import gc
import inspect
import os
import platform
import select
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

M_ARENA_MAX = -8


@contextmanager
def importing_the_cdk() -> Iterator[None]:
    """Skips two jobs that are useless while the CDK is imported, and that each take about a quarter of the start.

    One is collecting garbage. The other is done by the CDK's serializers, which parse the protocol's source file once
    for each class, to find descriptions that nobody reads. They do without if there is no source.
    """
    gc.disable()
    get_source, inspect.getsource = inspect.getsource, _no_source
    try:
        yield
    finally:
        inspect.getsource = get_source
        gc.freeze()
        gc.enable()


def _no_source(*_: Any, **__: Any) -> NoReturn:
    raise OSError("Source code isn't read during the start.")


def prepare_process() -> None:
    """Has threads share their memory, and ends the process at once on SIGTERM, Ctrl-C or a closed stdout."""
    if platform.libc_ver()[0] == "glibc":  # Or each thread keeps the memory of its largest reply, and doubles the peak.
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    # As a container's first process, Python would ignore SIGTERM. Nothing needs saving: state is already out.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda number, _: os._exit(128 + number))
    if sys.platform == "linux":
        threading.Thread(target=_exit_when_closed, args=[sys.stdout.fileno()], daemon=True).start()


def _exit_when_closed(stdout: int) -> None:
    """Otherwise only the next write would notice, which can be minutes away while a quota is waited out."""
    poll = select.poll()
    poll.register(stdout, select.POLLERR)
    poll.poll()
    os._exit(1)
