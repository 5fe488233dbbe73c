"""One load: picks a source's streams, prepares their tables, and reads into them."""

from contextlib import closing
from dataclasses import replace

import pyarrow as pa

from admob_pipeline.common.errors import RefusedError, merged
from admob_pipeline.load import protocol
from admob_pipeline.load.job import Job
from admob_pipeline.load.origin import SANDBOX_TABLE
from admob_pipeline.load.prepare import prepare
from admob_pipeline.load.reading import LoadResult, Reading
from admob_pipeline.load.state import STATE_TABLE
from admob_pipeline.load.tables import table_for
from admob_pipeline.load.upgrade import OLD_TABLES
from admob_pipeline.warehouse import POSTS_TABLE, RECEIPTS_TABLE, RUNS_TABLE, Warehouse

__all__ = ["OUR_TABLES", "Job", "LoadResult", "load"]

OUR_TABLES = (STATE_TABLE, RUNS_TABLE, POSTS_TABLE, SANDBOX_TABLE, *OLD_TABLES)


def load(job: Job, warehouse: Warehouse) -> LoadResult:
    """Raises if the read can't begin. Later failures are in the result, and whatever was sound is kept."""
    # Arrow's own allocator holds on to freed memory, which dbt needs afterwards.
    pa.set_memory_pool(pa.system_memory_pool())
    source = job.source
    streams = _select(source.discover(), job.streams)
    tables = {stream.name: table_for(stream, job.schema, warehouse, stamped=job.stamped) for stream in streams}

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
