"""Judges the facts: which data is stale, and what deserves an alert."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import takewhile

from msgspec import Struct

from admob_pipeline.answers.alerts import Alert
from admob_pipeline.common.errors import GOOGLE_ADS_STEP, MARTS_STEP, NO_RETRY, Failure, merged
from admob_pipeline.common.version import VERSION
from admob_pipeline.monitor.facts import (
    GOOGLE_ADS,
    NO_ACCOUNT,
    RECENT_DAYS,
    RECENT_RUNS,
    Anomaly,
    Facts,
    Freshness,
    Reconciliation,
    Run,
    Unattributed,
    UnattributedDay,
)
from admob_pipeline.monitor.freshness import attempts_at, is_retired, judge

FAILURE_ALERTS = ("consecutive_failures", "sync_failed")
USUAL_FREQUENCY_HOURS = 4  # Until a run has recorded its own.
LONGEST_SYNC = timedelta(hours=2)
FAILURES_IN_A_ROW = 2
MAX_ERROR_RATE = 0.02
HOUR = timedelta(hours=1)


class Health(Struct):
    """The shape of `admob status --json`. `failures` leaves out those that a later sync has mended."""

    healthy: bool
    version: str
    checked_at: datetime
    max_age_hours: float
    alerts: list[Alert]
    failures: list[Failure]
    freshness: list[Freshness]
    google_ads: Freshness | None
    runs: list[Run]
    missing_marts: list[str]
    reconciliation: Reconciliation | None
    unattributed: list[Unattributed]
    anomalies: list[Anomaly]
    rejected_rows: int | None


def assess(facts: Facts, now: datetime) -> Health:
    max_age = _max_age(facts.runs)
    ended = [run for run in facts.runs if run.status != "running"]
    freshness = [row for stream, rows in facts.stored.items() for row in judge(stream, rows, ended, now - max_age)]
    freshness.sort(key=lambda row: (row.publisher_id, row.stream))
    attempts = {stream: attempts_at(stream, ended) for stream in facts.stored}
    attempts = {stream: runs for stream, runs in attempts.items() if not is_retired(stream, runs)}
    failures = merged(_standing_failures(ended, attempts))
    failure_alerts = list(_failing(failures, [ended, *attempts.values()]))
    alerts = [
        *_old_data(facts.runs, freshness, now, max_age),
        *_missing_marts(facts.missing_marts, failures),
        *_old_marts(facts, now, max_age),
        # A failing sync's requests fail too, and one alert is enough for both.
        *(failure_alerts or _request_errors(facts.runs[:RECENT_RUNS])),
        *_slow_sync(facts.runs, now),
        *_mismatches(facts.reconciliation),
        *_mostly_unattributed(facts.mostly_unattributed),
        *facts.revenue_alerts,
    ]
    return Health(
        healthy=not any(alert.is_urgent for alert in alerts),
        version=VERSION,
        checked_at=now,
        max_age_hours=max_age / HOUR,
        alerts=alerts,
        failures=failures,
        freshness=[row for row in freshness if row.stream != GOOGLE_ADS],
        google_ads=next((row for row in freshness if row.stream == GOOGLE_ADS), None),
        runs=facts.runs[:RECENT_RUNS],
        missing_marts=facts.missing_marts,
        reconciliation=facts.reconciliation,
        unattributed=facts.unattributed,
        anomalies=facts.anomalies,
        rejected_rows=facts.rejected_rows,
    )


def _max_age(runs: list[Run]) -> timedelta:
    """The next sync starts one period after the last, and may take the longest time allowed."""
    hours = next((run.sync_frequency_hours for run in runs if run.sync_frequency_hours), USUAL_FREQUENCY_HOURS)
    return hours * HOUR + LONGEST_SYNC


def _old_data(runs: list[Run], freshness: list[Freshness], now: datetime, max_age: timedelta) -> Iterator[Alert]:
    allowed = f"the schedule allows {max_age / HOUR:g} hours"
    last_success = next((run for run in runs if run.status == "succeeded"), None)
    stale = [row for row in freshness if row.state == "stale"]
    if last_success is None:
        yield Alert("never_synced", "No sync has succeeded in this warehouse yet.")
    elif (age := now - last_success.started_at) > max_age:
        yield Alert("stale_data", f"The last successful sync began {age / HOUR:.1f} hours ago; {allowed}.")
    elif stale:
        which = ", ".join(sorted({row.stream for row in stale}))
        if accounts := {row.publisher_id for row in stale} - {NO_ACCOUNT}:
            which += f" of {', '.join(sorted(accounts))}"
        yield Alert("stale_data", f"Some data is missing or too old ({allowed}): {which}.")


def _missing_marts(missing: list[str], failures: list[Failure]) -> Iterator[Alert]:
    """Only after a build has failed: a warehouse that is loaded with --no-transform needs no marts."""
    if missing and any(failure.step == MARTS_STEP for failure in failures):
        yield Alert("marts_missing", f"The marts are missing, since their build failed: {', '.join(missing)}.")


def _old_marts(facts: Facts, now: datetime, max_age: timedelta) -> Iterator[Alert]:
    reports = [row for stream, rows in facts.stored.items() for row in rows if row.last_day and stream != GOOGLE_ADS]
    in_raw_tables = max((row.synced_at for row in reports if row.synced_at), default=None)
    in_marts = facts.marts_checked_at
    if in_marts and in_raw_tables and in_marts < in_raw_tables and now - in_marts > max_age:
        yield Alert(
            "stale_data",
            f"The marts hold data read {(now - in_marts) / HOUR:.1f} hours ago, though newer data has been loaded;"
            f" the schedule allows {max_age / HOUR:g} hours. Run `admob sync` without --no-transform, or `dbt build`.",
        )


def _standing_failures(ended: list[Run], attempts: dict[str, list[Run]]) -> Iterator[Failure]:
    """The last run's failures, and each stream's from its own last attempt, which may have been an earlier run."""
    if ended:
        yield from ended[0].failures
    for stream, runs in attempts.items():
        if runs:
            yield from (failure for failure in runs[0].failures if _touches(failure, stream))


def _touches(failure: Failure, stream: str) -> bool:
    if failure.step == MARTS_STEP:
        return False
    if failure.step == GOOGLE_ADS_STEP:
        return stream == GOOGLE_ADS
    return not failure.streams or stream in failure.streams


def _failing(failures: list[Failure], histories: list[list[Run]]) -> Iterator[Alert]:
    """`histories` has the runs of the whole warehouse and those of each stream, so that no success hides a failure."""
    in_a_row = max(len(list(takewhile(lambda run: run.status == "failed", runs))) for runs in histories)
    causes = "\n".join(map(str, failures))
    if failures and in_a_row >= FAILURES_IN_A_ROW:
        yield Alert("consecutive_failures", f"{in_a_row} syncs in a row failed.\n{causes}")
    elif any(failure.failure_type == NO_RETRY for failure in failures):
        yield Alert("sync_failed", f"A sync failed, and no retry can mend it.\n{causes}")


def _request_errors(runs: list[Run]) -> Iterator[Alert]:
    reads = [run.summary for run in runs if run.summary]
    if not reads or reads[0]["error_rate"] <= MAX_ERROR_RATE:
        return
    # A sync makes so few requests that one failure is over the limit. That counts only if it keeps happening.
    counted = reads[:1] if reads[0]["failed_requests"] > 1 else reads
    failed = sum(read["failed_requests"] for read in counted)
    requests = sum(read["requests"] for read in counted)
    if failed > 1 and failed / requests > MAX_ERROR_RATE:
        which = "read" if len(counted) == 1 else f"{len(counted)} reads"
        yield Alert(
            "request_errors",
            f"{failed} of {requests} requests ({failed / requests:.1%}) failed in the last {which} of AdMob;"
            f" the limit is {MAX_ERROR_RATE:.0%}. The cause may be a dead login (even a backup), a quota,"
            " or trouble at AdMob: see the sync's warnings.",
        )


def _slow_sync(runs: list[Run], now: datetime) -> Iterator[Alert]:
    limit = f"the limit is {LONGEST_SYNC / HOUR:g}"
    took = timedelta(seconds=next((run.duration_seconds for run in runs if run.duration_seconds is not None), 0))
    if runs and runs[0].status == "running" and (so_far := now - runs[0].started_at) > LONGEST_SYNC:
        yield Alert("slow_sync", f"A sync has been running for {so_far / HOUR:.1f} hours; {limit}.")
    elif took > LONGEST_SYNC:
        yield Alert("slow_sync", f"The last sync took {took / HOUR:.1f} hours; {limit}.")


def _mismatches(reconciliation: Reconciliation | None) -> Iterator[Alert]:
    if reconciliation and reconciliation.mismatches:
        count, latest = len(reconciliation.mismatches), reconciliation.mismatches[0]
        yield Alert(
            "revenue_mismatch",
            f"Detail disagrees with AdMob's daily totals on {count} of {reconciliation.settled_days} settled days,"
            f" most recently {latest.date_day} in {latest.publisher_id}. See admob__reconciliation.",
        )


def _mostly_unattributed(days: list[UnattributedDay]) -> Iterator[Alert]:
    """It stands for weeks, so it has a key, and is posted again only for a later day."""
    if days:
        count, latest = len({(day.publisher_id, day.date_day) for day in days}), days[0]
        yield Alert(
            "revenue_mismatch",
            f"Over half of AdMob's total is in none of its rows on {count} settled day(s) of the last {RECENT_DAYS},"
            f" most recently {latest.date_day} in {latest.stream} of {latest.publisher_id}. Sums include that money,"
            " but breakdowns can't place it. Compare those days with AdMob's console, and see admob__days.",
            key=f"revenue_mismatch/{latest.publisher_id}/{latest.date_day}",
        )
