"""One sync: load AdMob, load Google Ads if asked, then build and test the marts."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from admob_pipeline.common.errors import GOOGLE_ADS_STEP, MARTS_STEP, AdmobError, Failure, SyncFailedError
from admob_pipeline.common.terminal import say
from admob_pipeline.google_ads import GoogleAds
from admob_pipeline.load.loader import Job, LoadResult, load
from admob_pipeline.load.origin import claim_for_origin
from admob_pipeline.load.source import admob_source
from admob_pipeline.monitor.facts import Options
from admob_pipeline.monitor.runs import recorded_run
from admob_pipeline.transform import Dbt
from admob_pipeline.warehouse import RAW_SCHEMA, RECEIPTS_TABLE, Warehouse

MOST_DAYS_NAMED = 3

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Plan:
    config: dict[str, Any] = field(repr=False)
    """As the connector understands it."""
    part_rows: int = Job.part_rows
    streams: tuple[str, ...] = ()
    refresh: bool = False
    transform: bool = True
    google_ads: GoogleAds | None = None
    drop_percent: float | None = None


def run_sync(plan: Plan, warehouse: Warehouse, progress: Progress) -> LoadResult:
    """Returns AdMob's load. A failure is raised only when everything else has been done."""
    options = Options(plan.streams, bool(plan.google_ads), plan.drop_percent)
    with warehouse.lock() as locked, recorded_run(locked, options) as run, Dbt(locked) as dbt:
        run.sync_frequency_hours = plan.config["sync_frequency_hours"]
        claim_for_origin(locked, plan.config)
        if plan.transform:
            dbt.get_ready()
        job = Job(admob_source(plan.config), RAW_SCHEMA, plan.streams, plan.refresh, plan.part_rows)
        admob = _load(job, locked, progress)
        run.summary = admob.summary
        results = [admob, _load_google_ads(plan, locked, progress)]
        failures = [failure for result in results for failure in result.failures]
        if plan.transform and any(result.rows or result.dates for result in results):
            failures += [Failure(cause, step=MARTS_STEP) for cause in _build_marts(dbt, progress)]
        if failures:
            raise SyncFailedError(failures)
    return admob


def _load_google_ads(plan: Plan, warehouse: Warehouse, progress: Progress) -> LoadResult:
    """Even a load that can't begin is only a failure in the result, so that AdMob's marts are still built."""
    if not plan.google_ads:
        return LoadResult()
    # `--streams` names AdMob's streams, so a refresh of those leaves Google Ads as it is.
    refresh = plan.refresh and not plan.streams
    try:
        return _load(plan.google_ads.job(refresh=refresh, part_rows=plan.part_rows), warehouse, progress)
    except AdmobError as error:
        return LoadResult([Failure.of(error, GOOGLE_ADS_STEP)])


def _load(job: Job, warehouse: Warehouse, progress: Progress) -> LoadResult:
    title = job.source.title
    progress(f"Reading {title}")
    result = load(replace(job, say=say, progress=lambda news: progress(f"Reading {title}: {news}")), warehouse)
    say(f"{title}: {_what_was_loaded(result)}.")
    return result


def _what_was_loaded(result: LoadResult) -> str:
    rows = f"{result.rows.total() - result.rows[RECEIPTS_TABLE]:,} rows loaded"
    dates = sorted(result.dates)
    if len(dates) > MOST_DAYS_NAMED:
        return f"{rows}; new or changed: {len(dates)} days from {dates[0]} to {dates[-1]}"
    if result.summary and not result.failures:
        return f"{rows}; new or changed: {', '.join(dates) or 'no day'}"
    return rows


def _build_marts(dbt: Dbt, progress: Progress) -> list[str]:
    """Returns what failed."""
    progress("Building and testing the marts")
    try:
        result = dbt.build(progress=progress)
    except AdmobError as error:
        return [str(error)]
    say(f"Marts: {result.models} models built, {result.tests} tests passed.")
    return result.failures
