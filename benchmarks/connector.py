"""The connector beside release 0.2.0, the tap, the Builder edition, a plain low-code source and a bare loop."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from admob_sandbox import Account, Request, Sandbox
from admob_sandbox.messages import Reply
from benchmarks.connection import BIN, DETAIL, REPORT_TYPES, Connection
from benchmarks.harness import Measurement, last_whole_days, measure, print_header, print_row, studio
from benchmarks.release import ROOT

REPORTS = list(REPORT_TYPES)


def rate(folder: Path, rows_per_day: int) -> None:
    """Records per CPU-second, on a first sync of ten days."""
    with studio(rows_per_day, 10, folder) as sandbox:
        config = last_whole_days(sandbox, 10)
        connect = partial(Connection, sandbox, folder, config)
        results = {"Connector": connect().sync()}
        specs = _daily_specs(sandbox, date.fromisoformat(config["start_date"]), 10)
        results["Release 0.2.0"] = connect(is_old=True).sync()
        tap, catalog = connect(), {"streams": [{"tap_stream_id": DETAIL, "selected": True}]}
        results["Singer tap"] = tap.sync([BIN / "tap-admob", *tap.files(config=config, catalog=catalog)])
        arguments = Connection(sandbox, folder, config | {"specs": specs}, has_receipts=False).arguments()
        results["Plain low-code source"] = plain = measure(
            [sys.executable, "-m", "benchmarks.plain_source", *arguments]
        )
        results["Bare loop"] = measure([sys.executable, "-m", "benchmarks.bare_loop", folder / "config.json"])
    if len({result.records for result in results.values()}) != 1:
        raise SystemExit(f"The processes sent different numbers of records: {results}")
    print_header("Process", "Records", "Records per CPU-second", "Times the plain source", "Peak MB")
    for name, result in results.items():
        ratio = _rate(result) / _rate(plain)
        print_row(name, f"{result.records:,}", f"{_rate(result):,.0f}", f"{ratio:.1f}", f"{result.peak_mb:.0f}")


def builder(folder: Path, rows_per_day: int) -> None:
    """The Builder edition on the CDK's own program, for ten days of an account a twenty-fifth of the size."""
    with studio(rows_per_day // 25, 10, folder) as sandbox:
        manifest = yaml.safe_load((ROOT / "builder" / "manifest.yaml").read_text())
        config = sandbox.config(
            start_date=str(sandbox.today() - timedelta(9)), __injected_declarative_manifest=manifest
        )
        connection = Connection(sandbox, folder, config, has_receipts=False)
        result = connection.sync([BIN / "source-declarative-manifest", *connection.arguments()])
    print_header("Process", "Records", "Records per CPU-second", "Peak MB")
    print_row("Builder edition", f"{result.records:,}", f"{_rate(result):,.0f}", f"{result.peak_mb:.0f}")


class MeteredSandbox(Sandbox):
    """Counts the bytes of its replies."""

    reply_bytes = 0

    def _answer(self, request: Request) -> Reply:
        reply = super()._answer(request)
        return replace(reply, chunks=self._counted(reply.chunks))

    def _counted(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self.reply_bytes += len(chunk)
            yield chunk


def routine(folder: Path, rows_per_day: int) -> None:
    """With default settings: 40 days of history, and then a sync on the same day and on the next.

    Before each of those, AdMob changes the last two days.
    """
    now = datetime.now(UTC) - timedelta(days=1)
    account = Account(rows_per_day=round(rows_per_day * 1.03), history_days=41)
    yesterdays_command = [sys.executable, "-P", ROOT / "benchmarks" / "yesterday.py"]
    print_header("Sync", "Process", "Report rows sent", "MB downloaded", "CPU, s", "Peak MB")
    with MeteredSandbox([account], reply_cache=folder, clock=lambda: now) as sandbox:
        config = sandbox.config(start_date=str(sandbox.today() - timedelta(39)), request_timeout_seconds=600)
        connections = [Connection(sandbox, folder, config, REPORTS, is_old) for is_old in (True, False)]
        for name in ("First", "Second of the day", "First of the next day"):
            command = yesterdays_command
            if name == "First of the next day":
                now, command = datetime.now(UTC), [BIN / "source-admob"]
            if name != "First":
                for days in (0, 1):
                    sandbox.restate(sandbox.today() - timedelta(days))
            for connection in connections:
                sandbox.reply_bytes = 0
                result = connection.sync([*command, *connection.arguments()])
                costs = f"{sandbox.reply_bytes / 1e6:,.0f}", f"{result.cpu_seconds:.1f}", f"{result.peak_mb:.0f}"
                print_row(name, connection.name, f"{result.records:,}", *costs)


def state(folder: Path, rows_per_day: int) -> None:
    """How much of the output is STATE, for tiny accounts with a year of history."""
    print_header("Accounts", "State, MB", "First: records, MB", "First: STATE, MB", "Routine: STATE, times the state")
    for count in (10, 30, 100):
        with Sandbox(_accounts(count, max(1, rows_per_day // 10_000), history_days=365)) as sandbox:
            connection = Connection(sandbox, folder, sandbox.config(start_date=str(sandbox.today() - timedelta(365))))
            connection.sync()
            first = connection.sent_bytes.copy()
            for account in sandbox.accounts:
                for days in (0, 1):
                    sandbox.restate(sandbox.today() - timedelta(days), account.publisher_id)
            connection.sync()
        size = len(json.dumps(list(connection.states.values()), separators=(",", ":")))
        megabytes = [f"{amount / 1e6:.2f}" for amount in (size, first["RECORD"], first["STATE"])]
        print_row(count, *megabytes, f"{connection.sent_bytes['STATE'] / size:.1f}")


def accounts(folder: Path, rows_per_day: int) -> None:
    """The routine sync of ten small accounts, when each report takes a second to begin."""
    print_header("Process", "Report requests", "Most at once", "Seconds")
    for is_old in (True, False):
        with Sandbox(_accounts(10, rows_per_day // 500)) as sandbox:
            config = sandbox.config(start_date=str(sandbox.today() - timedelta(90)))
            connection = Connection(sandbox, folder, config, REPORTS, is_old)
            connection.sync()
            for account in sandbox.accounts:
                sandbox.restate(sandbox.today() - timedelta(1), account.publisher_id)
            sandbox.latency = 1
            result = connection.sync()
        requests = sum(request.start is not None for request in sandbox.requests)
        print_row(connection.name, requests, sandbox.most_in_flight, f"{result.seconds:.0f}")


def memory(folder: Path, rows_per_day: int) -> None:
    """Peak memory where most is in flight: several accounts and a slow destination, and one huge day."""
    print_header("First sync", "Process", "Report rows sent", "Peak MB")
    for name, count, size, days, pause in [
        ("Four accounts, three days, slow reader", 4, rows_per_day, 3, 0.05),
        ("One day, ten times as large", 1, 10 * rows_per_day, 1, 0),
    ]:
        with Sandbox(_accounts(count, round(size * 1.03)), reply_cache=folder) as sandbox:
            for is_old in (False, True):
                connection = Connection(sandbox, folder, last_whole_days(sandbox, days), REPORTS, is_old, pause)
                result = connection.sync()
                print_row(name, connection.name, f"{result.records:,}", f"{result.peak_mb:.0f}")


def _accounts(count: int, rows_per_day: int, history_days: int = 120) -> list[Account]:
    return [
        Account(f"pub-{10**15 + number}", rows_per_day=rows_per_day, history_days=history_days)
        for number in range(count)
    ]


def _daily_specs(sandbox: Sandbox, start: date, count: int) -> dict[str, Any]:
    """The detailed report that the connector just asked for, once for each of its days."""
    asked = [request for request in sandbox.requests if request.start]
    spec = max((request.body["reportSpec"] for request in asked), key=lambda spec: len(spec["dimensions"]))
    days = [start + timedelta(days) for days in range(count)]
    dates = {str(day): {"year": day.year, "month": day.month, "day": day.day} for day in days}
    return {text: spec | {"dateRange": {"startDate": day, "endDate": day}} for text, day in dates.items()}


def _rate(measurement: Measurement) -> float:
    return measurement.records / measurement.cpu_seconds


def main() -> None:
    scenarios: dict[str, Callable[[Path, int], None]] = {
        scenario.__name__: scenario for scenario in (routine, state, accounts, memory, rate, builder)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=scenarios, help="a scenario to run; may be repeated")
    parser.add_argument("--rows-per-day", type=int, default=50_000, help="every account's size follows from this")
    options = parser.parse_args()
    for name in options.only or scenarios:
        with tempfile.TemporaryDirectory() as folder:
            scenarios[name](Path(folder), options.rows_per_day)


if __name__ == "__main__":
    main()
