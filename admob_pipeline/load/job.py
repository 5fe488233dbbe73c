"""What one load is asked to do."""

from collections.abc import Callable
from dataclasses import dataclass

from admob_pipeline.load.source import Source


@dataclass(frozen=True)
class Job:
    source: Source
    schema: str
    streams: tuple[str, ...] = ()
    """Empty for the ones that the source suggests."""
    refresh: bool = False
    part_rows: int = 95_000  # DuckDB merges smaller parts, by writing them again at each commit.
    stamped: bool = False
    """Whether every table gets Airbyte's column for the time of extraction."""
    say: Callable[[str], None] = print
    progress: Callable[[str], None] = lambda _: None
