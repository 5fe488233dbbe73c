"""What Rich draws for the commands: tables, and a sync's progress."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from admob_pipeline.common.terminal import printable, say

LOG_INTERVAL_SECONDS = 30
UNLIMITED_WIDTH = 10_000  # So that no figure is cut or wrapped.


def table(names: Sequence[str], figures: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    """Indented lines, under the headings of the columns of names and then of figures. There are none without rows."""
    if not rows:
        return []
    drawn = Table(*names, *(Column(heading, justify="right") for heading in figures), box=None)
    for row in rows:
        drawn.add_row(*(Text("-" if value is None else printable(str(value))) for value in row))
    console = Console(width=UNLIMITED_WIDTH, color_system=None)
    with console.capture() as capture:
        console.print(drawn)
    return [f" {line}".rstrip() for line in capture.get().splitlines()]


@contextmanager
def show_progress() -> Iterator[Callable[[str], None]]:
    """A live line on a terminal, and a plain line now and then in a log."""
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
