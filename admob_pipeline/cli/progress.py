"""Shows what a sync is doing: a live line on a terminal, and a plain line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from admob_pipeline.common.terminal import printable, say

LOG_INTERVAL_SECONDS = 30


@contextmanager
def show_progress() -> Iterator[Callable[[str], None]]:
    console = Console(soft_wrap=True)
    logged_at = time.monotonic()

    def log(step: str) -> None:
        nonlocal logged_at
        if time.monotonic() - logged_at >= LOG_INTERVAL_SECONDS:
            logged_at = time.monotonic()
            say(f"  {step}")

    if console.is_interactive and console.file.isatty():
        with console.status("Starting") as status:
            yield lambda step: status.update(Text(printable(step)))
    else:
        yield log
