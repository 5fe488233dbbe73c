"""Runs `check`'s small sync against the clock, and words its result."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Future

from airbyte_cdk.models import AirbyteConnectionStatus, Status

from source_admob.codes import Code
from source_admob.errors import TRANSIENT, AdmobError
from source_admob.summary import Summary
from source_admob.sync import Sync

logger = logging.getLogger(__name__)

CHECK_SECONDS = 240  # Airbyte gives a check nine minutes.


def run_until_deadline(read: Callable[[], Iterable[object]], summary: Summary) -> None:
    """The CDK's runner has no time limit, so it runs in a thread that can be left behind."""
    outcome: Future[None] = Future()

    def run() -> None:
        try:
            for _ in read():
                pass
            outcome.set_result(None)
        except Exception as error:  # noqa: BLE001
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        outcome.result(CHECK_SECONDS)
    except TimeoutError:
        summary.fail(AdmobError(f"Google didn't answer within {CHECK_SECONDS} s.", TRANSIENT, Code.REQUEST_FAILED))


def status_of(sync: Sync, streams: Collection[str]) -> AirbyteConnectionStatus:
    """Passes if any account can be read, since Airbyte skips the sync of all of them after a failed check."""
    summary = sync.summary
    for error in sync.logins.failures():
        summary.fail(error)
    failures = summary.failures
    failed_accounts = {publisher_id for problem in failures for publisher_id in problem.publisher_ids}
    streams_read = Counter(publisher_id for _, publisher_id in summary.accounts_done)
    is_any_readable = any(count == len(streams) and key not in failed_accounts for key, count in streams_read.items())
    causes = " ".join(map(str, failures))
    if failures and not is_any_readable:
        raise AdmobError(causes, failures[0].failure_type)
    for problem in [*failures, *summary.warnings]:
        logger.warning("%s", problem)
    if not failures:
        return AirbyteConnectionStatus(Status.SUCCEEDED)
    warning = f"Some accounts can't be read, so syncs will fail after reading the others. {causes}"
    return AirbyteConnectionStatus(Status.SUCCEEDED, warning)
