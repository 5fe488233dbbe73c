"""Ends a sync: its failures, each stream's status, its warnings and its summary."""

import json
import logging
from collections.abc import Iterator, Sequence

from airbyte_cdk.models import AirbyteMessage, AirbyteStreamStatus

from source_admob.config import mask
from source_admob.errors import SyncFailedError
from source_admob.runner.messages import error_message, status_message
from source_admob.sync import Sync

logger = logging.getLogger(__name__)


def ending(sync: Sync, streams: Sequence[str]) -> Iterator[AirbyteMessage]:
    """Raises SyncFailedError after all that, if anything failed."""
    summary = sync.summary
    for error in sync.logins.failures():
        for stream in streams:
            summary.fail(error, stream)
    failures = summary.failures
    for problem in failures:
        only_stream = min(problem.streams) if len(problem.streams) == 1 else None
        yield error_message(str(problem), problem.failure_type, only_stream)
    failed = [stream for stream in streams if any(stream in problem.streams for problem in failures)]
    for stream in streams:
        yield status_message(
            stream, AirbyteStreamStatus.INCOMPLETE if stream in failed else AirbyteStreamStatus.COMPLETE
        )
    for problem in summary.warnings:
        logger.warning("%s", mask(str(problem)))
    content = summary.as_dict()
    logger.info("Sync summary: %s", mask(json.dumps(content)), extra={"summary": content})
    if failures:
        raise SyncFailedError(f"Not fully synced: {', '.join(failed)}.", failures[0].failure_type)
