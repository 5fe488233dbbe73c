"""One load: picks a source's streams, prepares their tables, and commits its records in parts as they come."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import msgspec
import pyarrow as pa

from admob_pipeline.common.errors import AdmobError, Failure, RefusedError, merged
from admob_pipeline.load import protocol, publish
from admob_pipeline.load.origin import SANDBOX_TABLE
from admob_pipeline.load.parts import Collector
from admob_pipeline.load.prepare import prepare
from admob_pipeline.load.source import Source
from admob_pipeline.load.state import STATE_TABLE
from admob_pipeline.load.tables import Table, table_for
from admob_pipeline.load.upgrade import OLD_TABLES
from admob_pipeline.warehouse import POSTS_TABLE, RECEIPTS_TABLE, RUNS_TABLE, Warehouse
from source_admob.config import mask

OUR_TABLES = (STATE_TABLE, RUNS_TABLE, POSTS_TABLE, SANDBOX_TABLE, *OLD_TABLES)


@dataclass(frozen=True)
class Job:
    source: Source
    schema: str
    streams: tuple[str, ...] = ()
    """Empty for the ones that the source suggests."""
    refresh: bool = False
    part_rows: int = 95_000  # DuckDB merges smaller parts, by writing them again at each commit.
    adapt_table: Callable[[Table], Table] = lambda table: table
    """For what the caller knows of a stream beyond its schema."""
    say: Callable[[str], None] = print
    progress: Callable[[str], None] = lambda _: None


@dataclass
class LoadResult:
    failures: list[Failure] = field(default_factory=list)
    summary: dict[str, Any] | None = None
    """The AdMob connector's own account of the read."""
    rows: Counter[str] = field(default_factory=Counter)
    """How many were loaded into each table."""
    dates: set[str] = field(default_factory=set)
    """Those of the days that were replaced."""
    succeeded: set[str] = field(default_factory=set)
    """The streams that were read to their end."""


def load(job: Job, warehouse: Warehouse) -> LoadResult:
    """Raises if the read can't begin. Later failures are in the result, and whatever was sound is kept."""
    # Arrow's own allocator holds on to freed memory, which dbt needs afterwards.
    pa.set_memory_pool(pa.system_memory_pool())
    source = job.source
    streams = _select(source.discover(), job.streams)
    tables = {stream.name: job.adapt_table(table_for(stream, job.schema, warehouse)) for stream in streams}

    with warehouse.transaction() as session:
        start = prepare(session, job.schema, list(tables.values()), refresh=job.refresh)
    if start.reports:
        source = replace(source, config=source.config | {"tables": start.reports})
    if any(report["refresh"] for report in start.reports):
        job.say(f"{source.title}: reading history again, for a refresh.")

    with closing(source.read(streams, start.states)) as messages:
        result = Reading(job, warehouse, tables).run(messages)

    with warehouse.connect() as session:
        for name in result.rows:
            session.analyze(tables[name].sql)
    pa.default_memory_pool().release_unused()
    result.failures = merged(replace(failure, step=source.title) for failure in result.failures)
    return result


def _select(offered: list[protocol.Stream], asked_for: tuple[str, ...]) -> list[protocol.Stream]:
    """The streams that were asked for, or else the suggested ones, and always the receipts."""
    names = [stream.name for stream in offered]
    if unknown := [name for name in asked_for if name not in names]:
        raise RefusedError(f"There is no stream named {', '.join(unknown)}. The streams are: {', '.join(names)}.")
    wanted = asked_for or [stream.name for stream in offered if stream.json_schema.get("x-suggested")]
    if taken := [name for name in wanted if name in OUR_TABLES]:
        raise RefusedError(f"The name {taken[0]} is taken by another table. Rename that custom report.")
    return [stream for stream in offered if stream.name in wanted or stream.name == RECEIPTS_TABLE]


class Reading:
    """Follows one read's messages."""

    def __init__(self, job: Job, warehouse: Warehouse, tables: dict[str, Table]) -> None:
        self._job, self._warehouse, self._tables = job, warehouse, tables
        self._collector = Collector(tables)
        self._say_once = cache(job.say)
        self._result = LoadResult()

    def run(self, messages: Iterable[protocol.Message]) -> LoadResult:
        """Whatever was sound before a failure is kept."""
        result = self._result
        try:
            for message in messages:
                if message.record:
                    self._collector.add(message.record)
                else:
                    self._note(message)
                if self._collector.part.size >= self._job.part_rows:
                    self._commit()
            self._seal_the_rest()
        except AdmobError as error:
            result.failures.append(Failure.of(error))
            result.succeeded, result.summary = set(), None
        self._commit()
        self._remove_rows_not_sent()
        unfinished = self._tables.keys() - result.succeeded
        if unfinished and not result.failures:
            result.failures.append(Failure("The source ended before these did.", streams=tuple(unfinished)))
        return result

    def _note(self, message: protocol.Message) -> None:
        if message.state and message.state.stream:
            self._note_state(message.state.stream)
        elif message.trace:
            self._note_trace(message.trace)
        elif message.log:
            self._note_log(message.log)

    def _note_state(self, state: protocol.StreamState) -> None:
        if state.stream_descriptor.name in self._tables:
            self._collector.seal(state.stream_descriptor.name, bytes(state.stream_state).decode())
            self._show_progress()

    def _note_trace(self, trace: protocol.Trace) -> None:
        failures = self._result.failures
        if error := trace.error:
            streams = (error.stream_descriptor.name,) if error.stream_descriptor else ()
            failures.append(Failure(str(error), error.failure_type or "system_error", streams))
        elif trace.stream_status and trace.stream_status.status == "COMPLETE":
            stream = trace.stream_status.stream_descriptor.name
            if not any(stream in failure.streams for failure in failures):
                self._result.succeeded.add(stream)

    def _note_log(self, log: protocol.Log) -> None:
        if log.summary:
            self._result.summary = log.summary
            # These have the same causes as the traces, with the streams and accounts set apart.
            self._result.failures = msgspec.convert(log.summary["failures"], list[Failure])
        elif log.level == "WARN":
            self._say_once(mask(f"Warning: {log.message}"))
        elif self._job.source.config.get("enable_debug_logging"):
            self._say_once(mask(log.message))

    def _seal_the_rest(self) -> None:
        """After a report's last state, only its success shows that the days which followed are whole."""
        for stream in self._tables:
            if stream in self._result.succeeded or not self._collector.has_waiting_days(stream):
                self._collector.seal(stream)

    def _commit(self) -> None:
        """If the warehouse refuses a part, the read must end, or a later state would pass over the missing rows."""
        part = self._collector.take_part()
        publish.commit(self._warehouse, self._tables, part)
        self._result.dates |= {day.date for day in part.days}
        for table, batches in part.batches.items():
            self._result.rows[table] += sum(batch.num_rows for batch in batches)
        self._show_progress()

    def _remove_rows_not_sent(self) -> None:
        """A stream that is read whole each time sends no tombstones: what it left out has gone."""
        summary, succeeded = self._result.summary, self._result.succeeded
        with self._warehouse.transaction() as session:
            for name, table in self._tables.items():
                if table.is_list:
                    if summary and (accounts := _accounts_read_whole(name, summary, self._result.failures)):
                        publish.remove_older_list_rows(session, table, accounts, summary["synced_at"])
                elif not table.key and not table.is_incremental and name in succeeded:
                    publish.remove_other_reads_rows(session, table, self._collector.extracted_at or 0)

    def _show_progress(self) -> None:
        self._job.progress(f"{self._result.rows.total() + self._collector.part.size:,} rows")


def _accounts_read_whole(stream: str, summary: dict[str, Any], failures: list[Failure]) -> list[str]:
    """The summary also names the accounts that failed. A failure that names none may have been any account's."""
    failed = [failure.publisher_ids for failure in failures if stream in failure.streams]
    if not all(failed):
        return []
    accounts = summary["streams"].get(stream, {}).get("accounts", {})
    return [account for account in accounts if not any(account in each for each in failed)]
