"""`admob status`: what is wrong first, and one line for each thing that is well."""

import json
from collections.abc import Iterator
from datetime import UTC, timedelta
from decimal import Decimal
from itertools import groupby
from typing import Annotated

import msgspec
import typer

from admob_pipeline.cli.display import table
from admob_pipeline.cli.options import DEFAULT_DESTINATION, DestinationOption, DropOption
from admob_pipeline.common.money import exact
from admob_pipeline.common.terminal import say
from admob_pipeline.monitor import Health, check_health
from admob_pipeline.monitor.facts import RECENT_DAYS, Anomaly, Reconciliation, Run, Unattributed
from admob_pipeline.monitor.rules import FAILURE_ALERTS
from admob_pipeline.warehouse import Warehouse

MISMATCHES_SHOWN = 10


def status(
    destination: DestinationOption = DEFAULT_DESTINATION,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for a monitor.")] = False,
    drop_percent: DropOption = None,
) -> None:
    """Show the warehouse's health. The exit code is 1 if there is an urgent alert."""
    warehouse = Warehouse.parse(destination)
    health = check_health(warehouse, drop_percent)
    if as_json:
        print(json.dumps(msgspec.to_builtins(health), indent=2))
    else:
        say(*_lines(health, warehouse))
    raise typer.Exit(0 if health.healthy else 1)


def _lines(health: Health, warehouse: Warehouse) -> Iterator[str]:
    yield f"{'Healthy' if health.healthy else 'Needs attention'}: {warehouse}"
    yield from _trouble(health)
    if health.runs:
        yield _last_sync(health.runs)
    yield from _freshness(health)
    yield from _unattributed(health.unattributed)
    if health.reconciliation:
        yield from _reconciliation(health.reconciliation)
        yield from _anomalies(health.anomalies)
    if health.missing_marts:
        yield "The marts are missing or outdated, so no alert about revenue can be raised. `admob sync` builds them."
    if health.rejected_rows:
        yield f"Rejected rows: {health.rejected_rows:,}. See admob__rejected_rows."


def _trouble(health: Health) -> Iterator[str]:
    for alert in health.alerts:
        first, *rest = alert.message.split("\n")
        yield f"  {alert.code}: {first}"
        yield from (f"    {line}" for line in rest)
    if health.failures and not any(alert.code in FAILURE_ALERTS for alert in health.alerts):
        yield "  A sync failed. A retry may mend it, so there is no alert yet."
        yield from (f"    {line}" for failure in health.failures for line in str(failure).split("\n"))


def _last_sync(runs: list[Run]) -> str:
    last = runs[0]
    took = "" if last.duration_seconds is None else f" in {timedelta(seconds=round(last.duration_seconds))}"
    line = f"Last sync: {last.started_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC, {last.status}{took}."
    if failed := sum(run.status == "failed" for run in runs):
        line += f" {failed} of the last {len(runs)} failed."
    return line


def _freshness(health: Health) -> Iterator[str]:
    if fresh := [row for row in health.freshness if row.state == "fresh"]:
        streams = {row.stream for row in fresh}
        accounts = {row.publisher_id for row in fresh}
        last_days = [row.last_day for row in fresh if row.last_day]
        through = f", through {min(last_days)}" if last_days else ""
        yield f"Fresh: {len(streams)} stream(s) of {len(accounts)} account(s){through}."
    if retired := sorted({row.stream for row in health.freshness if row.state == "not_synced"}):
        yield f"Old data that is no longer synced: some or all of {', '.join(retired)}."
    if ads := health.google_ads:
        yield f"Google Ads: {ads.state.replace('_', ' ')}, through {ads.last_day or 'no day'}."


def _unattributed(amounts: list[Unattributed]) -> Iterator[str]:
    """One line for each stream and currency."""

    def line_of(amount: Unattributed) -> tuple[str, str]:
        return amount.stream, amount.currency_code or ""

    for (stream, currency), group in groupby(sorted(amounts, key=line_of), key=line_of):
        accounts = list(group)
        money = exact(sum(each.unattributed_micros for each in accounts)).normalize()
        yield (
            f"Unattributed in {stream}: {money:,f} {currency}, on {sum(each.days for each in accounts)} day(s) of"
            f" {len(accounts)} account(s), last on {max(each.last_day for each in accounts)}. The totals include it."
        )


def _reconciliation(found: Reconciliation) -> Iterator[str]:
    line = f"Reconciliation: {len(found.mismatches)} of {found.settled_days} settled days disagree with AdMob's totals."
    if found.accepted_days:
        line += f" On {found.accepted_days}, AdMob disagrees with itself by an accepted amount."
    yield line
    rows = [
        (each.date_day, each.publisher_id, each.detail_earnings, each.total_earnings, each.currency_code)
        for each in found.mismatches[:MISMATCHES_SHOWN]
    ]
    yield from table(("Day", "Account"), ("Detail", "Total", "Currency"), rows)


def _anomalies(anomalies: list[Anomaly]) -> Iterator[str]:
    yield f"Anomalies in the last {RECENT_DAYS} days:{'' if anomalies else ' none.'}"
    rows = []
    for each in anomalies:
        observed, expected = _with_unit(each.observed, each), _with_unit(each.expected, each)
        app = each.app_label or each.app_name or each.app_id
        rows.append((each.date_day, each.publisher_id, app, observed, expected))
    yield from table(("Day", "Account", "App"), ("Observed", "Expected"), rows)


def _with_unit(value: Decimal, anomaly: Anomaly) -> str:
    return f"{value:,.2f} {anomaly.currency_code}" if anomaly.measure == "revenue" else f"{value:,.0f} rows"
