"""Reads a source, and commits what it sends in parts."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import msgspec
import pyarrow as pa

from admob_pipeline import AdmobError
from admob_pipeline.load import history, protocol, publish
from admob_pipeline.load.failures import Failure, RefusedError, merged
from admob_pipeline.load.origin import SANDBOX_TABLE
from admob_pipeline.load.parts import Collector, Part
from admob_pipeline.load.source import Source
from admob_pipeline.load.state import STATE_COLUMNS, STATE_TABLE
from admob_pipeline.load.tables import table_for
from admob_pipeline.warehouse import POSTS_TABLE, RECEIPTS_TABLE, RUNS_TABLE, Warehouse
from source_admob.config import mask

# The last two are release 0.1.0's, and may still be there.
OUR_TABLES = (STATE_TABLE, RUNS_TABLE, POSTS_TABLE, SANDBOX_TABLE, "_empty_days", "admob_accepted_differences")
SEAL_ROWS = 1_000


@dataclass(frozen=True)
class Job:
    source: Source
    schema: str
    streams: tuple[str, ...] = ()
    """Empty for the ones that the source suggests."""
    refresh: bool = False
    part_rows: int = 95_000  # DuckDB merges smaller parts, by writing them again at each commit.
    stamped: bool = False
    say: Callable[[str], None] = print
    progress: Callable[[str], None] = lambda _: None


@dataclass
class LoadResult:
    failures: list[Failure] = field(default_factory=list)
    summary: dict[str, Any] | None = None
    rows: Counter[str] = field(default_factory=Counter)  # Loaded into each table.
    dates: set[str] = field(default_factory=set)  # Of the days that were replaced.
    succeeded: set[str] = field(default_factory=set)


def load(job: Job, warehouse: Warehouse) -> LoadResult:
    """Raises if the read can't begin. Later failures are in the result, and whatever was sound is kept."""
    source, config = job.source, job.source.config
    # Arrow's own allocator holds on to freed memory, which dbt needs afterwards.
    pa.set_memory_pool(pa.system_memory_pool())
    streams = _select(source.discover(), job.streams)
    tables = {stream.name: table_for(stream, job.schema, warehouse, stamped=job.stamped) for stream in streams}
    with warehouse.transaction() as session:
        session.ensure_table(job.schema, STATE_TABLE, STATE_COLUMNS)
        order = sorted(tables.values(), key=lambda table: table.is_report)
        saved = {table.name: history.before_read(session, table, config, job.refresh, job.say) for table in order}
    if starts := [str(each.refresh_from) for each in saved.values() if each.refresh_from]:
        job.say(f"{source.title}: reading history again, back to {min(starts)}.")
        if min(starts) <= history.own_start(config):
            source = replace(source, config=config | {"start_date": min(starts)})
    with closing(source.read(streams, {name: each.state for name, each in saved.items() if each.state})) as messages:
        result = _read(messages, job, warehouse, Collector(tables, saved))
    if result.summary:
        with warehouse.transaction() as session:
            for table in (table for table in order if table.name in result.succeeded or not table.is_report):
                result.failures += history.after_read(session, table, config, result.summary)
    with warehouse.connect() as session:
        session.analyze([table.sql for table in order])
    pa.default_memory_pool().release_unused()
    result.failures = merged(replace(failure, step=source.title) for failure in result.failures)
    return result


def _select(offered: list[protocol.Stream], wanted: tuple[str, ...]) -> list[protocol.Stream]:
    names = [stream.name for stream in offered]
    if unknown := [name for name in wanted if name not in names]:
        raise RefusedError(f"There is no stream named {', '.join(unknown)}. The streams are: {', '.join(names)}.")
    wanted = (*(wanted or (stream.name for stream in offered if stream.json_schema.get("x-suggested"))), RECEIPTS_TABLE)
    if taken := [name for name in wanted if name in OUR_TABLES]:
        raise RefusedError(f"The name {taken[0]} is taken by another table. Rename that custom report.")
    return [stream for stream in offered if stream.name in wanted]


def _read(messages: Iterable[protocol.Message], job: Job, warehouse: Warehouse, collector: Collector) -> LoadResult:
    result, tables, say = LoadResult(), collector.tables, cache(job.say)
    has_days = any(table.is_report for table in tables.values())

    def commit() -> None:
        """If the warehouse refuses it, the read ends, or a later state would pass the missing rows."""
        part, collector.part = collector.part, Part()
        publish.commit(warehouse, tables, part)
        result.dates |= {date for _, _, date in part.days}
        for table, batch in part.batches:
            result.rows[table.name] += batch.num_rows

    try:
        for count, message in enumerate(messages, 1):
            if not (record := message.record):
                _note(message, result, say, job.source.config.get("enable_debug_logging"))
            elif table := tables.get(record.stream):
                collector.add(table, record.data, record.emitted_at)
            if message.state or not (has_days or count % SEAL_ROWS):  # Another source's states may be far apart.
                collector.seal(message.state.stream if message.state else None)
                job.progress(f"{result.rows.total() + collector.part.size:,} rows")
                if collector.part.size >= job.part_rows:
                    commit()
        if not has_days or result.succeeded == tables.keys():
            collector.seal()
    except AdmobError as error:
        result.failures.append(Failure.of(error))
        result.succeeded, result.summary = set(), None
    commit()
    if not result.failures and (unfinished := tables.keys() - result.succeeded):
        result.failures.append(Failure("The source ended before these did.", streams=(*unfinished,)))
    return result


def _note(message: protocol.Message, result: LoadResult, say: Callable[[str], None], is_verbose: Any) -> None:
    if message.trace and (error := message.trace.error):
        streams = (error.stream_descriptor.name,) if error.stream_descriptor else ()
        result.failures.append(Failure(str(error), error.failure_type or "system_error", streams))
    elif message.trace and (status := message.trace.stream_status) and status.status == "COMPLETE":
        if not any(status.stream_descriptor.name in failure.streams for failure in result.failures):
            result.succeeded.add(status.stream_descriptor.name)
    elif (log := message.log) and log.summary:  # It has the traces' causes, with the streams and accounts apart.
        result.summary, result.failures = log.summary, msgspec.convert(log.summary["failures"], list[Failure])
    elif log and (log.level == "WARN" or is_verbose):
        say(mask(f"Warning: {log.message}" if log.level == "WARN" else log.message))
