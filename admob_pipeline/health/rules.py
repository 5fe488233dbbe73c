"""Judges the facts: which data is stale, and what deserves an alert."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import takewhile

from msgspec import Struct

from admob_pipeline.health.facts import GOOGLE_ADS, RECENT_RUNS, Anomaly, Facts, Freshness, Reconciliation, Run
from admob_pipeline.health.freshness import attempts_at, is_retired, judge
from admob_pipeline.load.failures import NO_RETRY, Failure, merged
from admob_pipeline.version import VERSION

FAILURE_ALERTS = ("consecutive_failures", "sync_failed")
USUAL_FREQUENCY_HOURS = 4  # Until a run has recorded its own.
LONGEST_SYNC = timedelta(hours=2)
FAILURES_IN_A_ROW = 2
MAX_ERROR_RATE = 0.02
HOUR = timedelta(hours=1)


class Alert(Struct):
    code: str
    message: str
    key: str | None = None
    """Set on news that the webhook posts only once."""

    @property
    def shown(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message}


class Health(Struct):
    """Also the shape of `admob status --json`. Messages and names are plain text, and may hold any character."""

    healthy: bool
    version: str
    checked_at: datetime
    max_age_hours: float
    alerts: list[Alert]
    failures: list[Failure]
    """Each cause that no later sync has mended."""
    freshness: list[Freshness]
    google_ads: Freshness | None
    runs: list[Run]
    reconciliation: Reconciliation | None
    anomalies: list[Anomaly]
    rejected_rows: int | None


def assess(facts: Facts, now: datetime) -> Health:
    # The next sync starts one period after the last, and may take the longest time allowed.
    frequencies = (run.sync_frequency_hours for run in facts.runs)
    max_age = next(filter(None, frequencies), USUAL_FREQUENCY_HOURS) * HOUR + LONGEST_SYNC
    ended = [run for run in facts.runs if run.status != "running"]
    attempts = {stream: runs for stream in facts.stored if not is_retired(stream, runs := attempts_at(stream, ended))}
    judged = (row for name, rows in facts.stored.items() for row in judge(name, rows, ended, now - max_age))
    freshness = sorted(judged, key=lambda row: (row.publisher_id, row.stream))
    failures = merged(_unmended(ended, attempts))
    alerts = [
        *_old_data(facts.runs, freshness, now, max_age),
        *_old_marts(facts, now, max_age),
        *(_failing(failures, [ended, *attempts.values()]) or _request_errors(facts.runs[:RECENT_RUNS])),
        *_slow_sync(facts.runs, now),
        *_mismatches(facts.reconciliation),
        *(Alert(finding.code, finding.message, finding.key) for finding in facts.findings),
    ]
    return Health(
        healthy=not alerts,
        version=VERSION,
        checked_at=now,
        max_age_hours=max_age / HOUR,
        alerts=alerts,
        failures=failures,
        freshness=[row for row in freshness if row.stream != GOOGLE_ADS],
        google_ads=next((row for row in freshness if row.stream == GOOGLE_ADS), None),
        runs=facts.runs[:RECENT_RUNS],
        reconciliation=facts.reconciliation,
        anomalies=facts.anomalies,
        rejected_rows=facts.rejected_rows,
    )


def _old_data(runs: list[Run], freshness: list[Freshness], now: datetime, max_age: timedelta) -> Iterator[Alert]:
    allowed = f"the schedule allows {max_age / HOUR:g} hours"
    last_success = next((run for run in runs if run.status == "succeeded"), None)
    if last_success is None:
        yield Alert("never_synced", "No sync has succeeded in this warehouse yet.")
    elif (age := now - last_success.started_at) > max_age:
        yield Alert("stale_data", f"The last successful sync began {age / HOUR:.1f} hours ago; {allowed}.")
    elif stale := [row for row in freshness if row.state == "stale"]:
        streams, accounts = ", ".join(sorted({row.stream for row in stale})), sorted({r.publisher_id for r in stale})
        which = " of ".join(filter(None, [streams, ", ".join(filter(None, accounts))]))
        yield Alert("stale_data", f"Some data is missing or too old ({allowed}): {which}.")


def _old_marts(facts: Facts, now: datetime, max_age: timedelta) -> Iterator[Alert]:
    built, reports = facts.marts_checked_at, (row for rows in facts.stored.values() for row in rows if row.last_day)
    loaded = max((row.synced_at for row in reports if row.synced_at and row.publisher_id), default=None)
    if built and loaded and built < min(loaded, now - max_age):
        yield Alert(
            "stale_data",
            f"The marts hold data read {(now - built) / HOUR:.1f} hours ago, though newer data has been loaded;"
            f" the schedule allows {max_age / HOUR:g} hours. Run `admob sync` without --no-transform, or `dbt build`.",
        )


def _unmended(ended: list[Run], attempts: dict[str, list[Run]]) -> Iterator[Failure]:
    """The last run's failures, and those of the streams that it didn't ask for."""
    yield from ended[0].failures if ended else ()
    for stream, runs in attempts.items():
        for failure in runs[0].failures if runs else ():
            touched = (GOOGLE_ADS,) if failure.step == "Google Ads" else failure.streams or (stream,)
            if stream in touched and failure.step != "marts":
                yield failure


def _failing(failures: list[Failure], histories: list[list[Run]]) -> list[Alert]:
    in_a_row = max(len(list(takewhile(lambda run: run.status == "failed", runs))) for runs in histories)
    causes = "\n".join(map(str, failures))
    if failures and in_a_row >= FAILURES_IN_A_ROW:
        return [Alert("consecutive_failures", f"{in_a_row} syncs in a row failed.\n{causes}")]
    if any(failure.failure_type == NO_RETRY for failure in failures):
        return [Alert("sync_failed", f"A sync failed, and no retry can mend it.\n{causes}")]
    return []


def _request_errors(runs: list[Run]) -> Iterator[Alert]:
    """A sync makes so few requests that one failure is over the limit. That counts only if it keeps happening."""
    reads = [run.summary for run in runs if run.summary]
    if not reads or reads[0]["error_rate"] <= MAX_ERROR_RATE:
        return
    for which, counted in (("read", reads[:1]), (f"{len(reads)} reads", reads)):
        failed, requests = (sum(read[key] for read in counted) for key in ("failed_requests", "requests"))
        if failed > 1 and failed / requests > MAX_ERROR_RATE:
            yield Alert(
                "request_errors",
                f"{failed} of {requests} requests ({failed / requests:.1%}) failed in the last {which} of AdMob;"
                f" the limit is {MAX_ERROR_RATE:.0%}. The cause may be a dead login (even a backup), a quota,"
                " or trouble at AdMob: see the sync's warnings.",
            )
            return


def _slow_sync(runs: list[Run], now: datetime) -> Iterator[Alert]:
    limit = f"the limit is {LONGEST_SYNC / HOUR:g}"
    took = timedelta(seconds=next((run.duration_seconds for run in runs if run.duration_seconds is not None), 0))
    if runs and runs[0].status == "running" and (so_far := now - runs[0].started_at) > LONGEST_SYNC:
        yield Alert("slow_sync", f"A sync has been running for {so_far / HOUR:.1f} hours; {limit}.")
    elif took > LONGEST_SYNC:
        yield Alert("slow_sync", f"The last sync took {took / HOUR:.1f} hours; {limit}.")


def _mismatches(reconciliation: Reconciliation | None) -> Iterator[Alert]:
    if reconciliation and (found := reconciliation.mismatches):
        yield Alert(
            "revenue_mismatch",
            f"Detail disagrees with AdMob's daily totals on {len(found)} of {reconciliation.settled_days} settled days,"
            f" most recently {found[0].date_day} in {found[0].publisher_id}. See admob__reconciliation.",
        )
