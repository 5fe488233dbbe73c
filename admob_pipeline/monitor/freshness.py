"""Which streams and accounts should be up to date, and whether they are.

Each stream is judged by its attempts: the syncs that asked for it, back to the last that succeeded. It is watched for
the accounts that those read, or for all stored accounts if none succeeded. Dropping its table ends the watch.
"""

from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace

from admob_pipeline.monitor.facts import GOOGLE_ADS, Freshness, Run


def attempts_at(stream: str, ended: list[Run]) -> list[Run]:
    """Newest first. A full sync counts even if it left the stream out, since that is how a stream is retired."""
    attempts = []
    for run in ended:
        if run.is_full_sync or run.asked_for(stream):
            attempts.append(run)
            if run.status == "succeeded":
                break
    return attempts


def is_retired(stream: str, attempts: list[Run]) -> bool:
    """Whether a sync has succeeded without the stream, and none since has read it or named it."""
    is_wanted = any(run.accounts(stream) or stream in run.options.streams for run in attempts)
    return not is_wanted and any(run.status == "succeeded" for run in attempts)


def judge(stream: str, stored: list[Freshness], ended: list[Run], oldest_allowed: datetime) -> Iterator[Freshness]:
    """The state of each account that the stream has stored, or should have."""
    by_account = {row.publisher_id: row for row in stored}
    attempts = attempts_at(stream, ended)
    success = next((run for run in attempts if run.status == "succeeded"), None)
    watched = {account for run in attempts for account in run.accounts(stream)}
    # With no runs, something else loads the warehouse, on a schedule that isn't known here.
    if ended and not success and stream != GOOGLE_ADS:
        watched |= by_account.keys()

    for account in watched | by_account.keys():
        row = by_account.get(account, Freshness(account, stream))
        # An account with nothing to read has no row to show that it was checked, so the run's time stands in.
        if success and success.accounts(stream).get(account, {}).get("rows") == 0:
            row = replace(row, synced_at=max(row.synced_at or success.started_at, success.started_at))
        if row.synced_at and row.synced_at >= oldest_allowed:
            yield row
        else:
            yield replace(row, state="stale" if account in watched else "not_synced")
