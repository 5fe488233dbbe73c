"""The connector beside the last release, the tap, the Builder edition, a plain low-code source and a bare loop."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from admob_sandbox import Account, Request, Sandbox
from benchmarks.connection import BIN, DETAIL, LAST_RELEASE, REPORT_TYPES, Connection
from benchmarks.harness import Measurement, last_whole_days, measure, print_header, print_row, studio
from benchmarks.prepared import START, PreparedSandbox, Spec, days_from, spec_for
from benchmarks.release import ROOT, release_environment

REPORTS = list(REPORT_TYPES)
CONNECTOR, TAP, PLAIN, BARE = "connector", "tap", "plain", "bare"
NAMES = {
    CONNECTOR: "Connector",
    LAST_RELEASE: f"Release {LAST_RELEASE}",
    TAP: "Singer tap",
    PLAIN: "Plain low-code source",
    BARE: "Bare loop",
}
BYTES_A_SECOND = 20e6
FIRST_SYNC = "First"
SLOW_READER = 0.05  # The seconds for which it rests after each megabyte.

Options = argparse.Namespace


@dataclass(frozen=True)
class Timed:
    sync: str
    accounts: int
    process: str
    result: Measurement
    bytes_sent: int
    most_in_flight: int


def prepare(options: Options) -> None:
    """Makes the days that `pace` asks for, so that no table waits for them."""
    for count in options.accounts:
        with _large_accounts(options, count) as sandbox:
            for _ in _syncs(sandbox):
                sandbox.prepare(_specs(), days_from(_first_day(options), sandbox.today()))


def pace(options: Options) -> None:
    """A Google that is slow to begin each large report, and sends 20 MB a second."""
    prepare(options)
    release_environment(LAST_RELEASE)  # Or two processes would unpack it at once.
    print_header("Sync", "Accounts", "Process", "Rows", "Seconds", "MB downloaded", "At once", "CPU, s", "Peak MB")
    # The last release mostly waits, so its runs go on beside the others, which each need a core and take turns.
    with ProcessPoolExecutor(len(options.accounts)) as pool:
        counts = options.accounts if LAST_RELEASE in options.processes else []
        waiting = [pool.submit(_time_connector, options, count, LAST_RELEASE) for count in counts]
        for count in options.accounts if CONNECTOR in options.processes else []:
            _print_times(*_time_connector(options, count, CONNECTOR))
        for count in options.accounts if PLAIN in options.processes else []:
            for concurrency in options.concurrency:
                _print_times(_time_plain_source(options, count, concurrency))
        for future in waiting:
            _print_times(*future.result())


def rate(options: Options) -> None:
    """Records per CPU-second, on a first sync of ten days from a sandbox that answers at once."""
    print_header("Process", "Records", "Records per CPU-second", "Peak MB")
    with _large_accounts(options, 1) as sandbox:
        config = last_whole_days(sandbox, 10)
        for process in options.processes:
            connection = Connection(sandbox, config, is_old=process == LAST_RELEASE)
            if process == TAP:
                catalog = {"streams": [{"tap_stream_id": DETAIL, "selected": True}]}
                result = connection.sync([BIN / "tap-admob", *connection.files(config=config, catalog=catalog)])
            elif process in (PLAIN, BARE):
                result = _read_day_by_day(sandbox, config, process)
            else:
                result = connection.sync()
            _print_rate(NAMES[process], result)


def builder(options: Options) -> None:
    """The Builder edition on the CDK's own program, for ten days of an account a twenty-fifth of the size."""
    print_header("Process", "Records", "Records per CPU-second", "Peak MB")
    with tempfile.TemporaryDirectory() as replies, studio(options.rows_per_day // 25, 10, Path(replies)) as sandbox:
        manifest = yaml.safe_load((ROOT / "builder" / "manifest.yaml").read_text())
        start = str(sandbox.today() - timedelta(9))
        config = sandbox.config(start_date=start, __injected_declarative_manifest=manifest)
        connection = Connection(sandbox, config, has_receipts=False)
        _print_rate("Builder edition", connection.sync([BIN / "source-declarative-manifest", *connection.arguments()]))


def memory(options: Options) -> None:
    """Peak memory where most is in flight: behind a slow destination, with and without gzip."""
    print_header("First sync", "Process", "Report rows sent", "Peak MB")
    for name, count, days, compresses in [
        ("One account, ten days", 1, 10, True),
        ("Four accounts, three days", 4, 3, True),
        ("One account, ten days, replies not compressed", 1, 10, False),
    ]:
        with _large_accounts(options, count) as sandbox:
            sandbox.behaviour.compresses = compresses
            _print_peaks(options, name, sandbox, days, SLOW_READER)


def huge_day(options: Options) -> None:
    """Peak memory for a day that is read in parts."""
    print_header("First sync", "Process", "Report rows sent", "Peak MB")
    with tempfile.TemporaryDirectory() as replies, studio(10 * options.rows_per_day, 1, Path(replies)) as sandbox:
        _print_peaks(options, "One day, ten times as large", sandbox, days=1, pause=0)


def state(options: Options) -> None:
    """How much of the output is STATE, for tiny accounts with a year of history."""
    print_header("Accounts", "State, MB", "First: records, MB", "First: STATE, MB", "Routine: STATE, times the state")
    for count in (10, 30, 100):
        with Sandbox(_accounts(count, max(1, options.rows_per_day // 10_000), history_days=365)) as sandbox:
            connection = Connection(sandbox, sandbox.config(start_date=str(sandbox.today() - timedelta(365))))
            connection.sync()
            first = connection.sent_bytes.copy()
            _restate_last_two_days(sandbox)
            connection.sync()
        size = len(json.dumps(list(connection.states.values()), separators=(",", ":")))
        megabytes = [f"{amount / 1e6:.2f}" for amount in (size, first["RECORD"], first["STATE"])]
        print_row(count, *megabytes, f"{connection.sent_bytes['STATE'] / size:.1f}")


def accounts(options: Options) -> None:
    """The routine sync of ten small accounts, when each report takes a second to begin."""
    print_header("Process", "Report requests", "Most at once", "Seconds")
    for process in _connectors(options):
        with Sandbox(_accounts(10, options.rows_per_day // 500)) as sandbox:
            config = sandbox.config(start_date=str(sandbox.today() - timedelta(90)))
            connection = Connection(sandbox, config, REPORTS, is_old=process == LAST_RELEASE)
            connection.sync()
            _restate_last_two_days(sandbox)
            sandbox.latency = 1
            result = connection.sync()
        requests = sum(request.start is not None for request in sandbox.requests)
        print_row(NAMES[process], requests, sandbox.most_in_flight, f"{result.seconds:.0f}")


def _time_connector(options: Options, count: int, process: str) -> list[Timed]:
    times = []
    with _slow_google(options, count) as sandbox:
        config = sandbox.config(start_date=str(_first_day(options)))
        connection = Connection(sandbox, config, is_old=process == LAST_RELEASE)
        for sync in _syncs(sandbox):
            result = connection.sync(stop_after=options.stop_after)
            times.append(Timed(sync, count, NAMES[process], result, sandbox.bytes_sent, sandbox.most_in_flight))
            if result.was_stopped:
                break
    if sandbox.days_made:
        print(f"The sandbox had to make {sandbox.days_made} days while {process} was timed.", file=sys.stderr)
    return times


def _time_plain_source(options: Options, count: int, concurrency: int) -> Timed:
    with _slow_google(options, count) as sandbox:
        days = {"start_date": str(_first_day(options)), "end_date": str(sandbox.today())}
        result = _read_day_by_day(sandbox, sandbox.config(**days), PLAIN, concurrency, options.stop_after)
    process = f"{NAMES[PLAIN]}, concurrency {concurrency}"
    return Timed(FIRST_SYNC, count, process, result, sandbox.bytes_sent, sandbox.most_in_flight)


def _syncs(sandbox: PreparedSandbox) -> Iterator[str]:
    """Names each sync once the sandbox is set for it. Routine ones are timed for a single account."""
    yield FIRST_SYNC
    if len(sandbox.accounts) == 1:
        _restate_last_two_days(sandbox)
        yield "Second of the day"
        sandbox.now += timedelta(days=1)
        _restate_last_two_days(sandbox)
        yield "First of the next day"


def _read_day_by_day(
    sandbox: Sandbox, config: dict[str, Any], process: str, concurrency: int = 2, stop_after: float | None = None
) -> Measurement:
    """The plain source, or the bare loop. Both have one login, and ask for the connector's report."""
    days = days_from(date.fromisoformat(config["start_date"]), date.fromisoformat(config["end_date"]))
    _, detail = _specs()
    config = config | {
        "specs": {str(day): spec_for(day, detail) for day in days},
        "publisher_ids": list(sandbox.refresh_tokens),
        "refresh_token": sandbox.add_login(also_reads=sandbox.refresh_tokens),
        "concurrency": concurrency,
    }
    connection = Connection(sandbox, config, has_receipts=False)
    if process == PLAIN:
        command = ["benchmarks.plain_source", *connection.arguments()]
    else:
        command = ["benchmarks.bare_loop", connection.files(config=config)[-1]]
    sandbox.requests.clear()
    result = measure([sys.executable, "-m", *command], stop_after=stop_after)
    asked = [request for request in sandbox.requests if request.start]
    expected = len(days) * len(sandbox.accounts), sum(request.rows for request in asked)
    if not result.was_stopped and (len(asked), result.records) != expected:
        raise SystemExit(f"{NAMES[process]} sent {result.records} rows of {len(asked)} days, and not {expected}.")
    return result


@cache
def _specs() -> tuple[Spec, Spec]:
    """What the connector asks for: the totals, and the detail."""
    with Sandbox([Account(rows_per_day=1)]) as sandbox:
        Connection(sandbox, last_whole_days(sandbox, 1)).sync()
    specs = [request.body["reportSpec"] for request in sandbox.requests if request.start]
    specs.sort(key=lambda spec: len(spec["dimensions"]))
    return specs[0], specs[-1]


def _slow_google(options: Options, count: int) -> PreparedSandbox:
    def seconds_to_begin(request: Request) -> float:
        return options.latency if request.body["reportSpec"]["dimensions"] != ["DATE"] else 0

    sandbox = _large_accounts(options, count)
    sandbox.latency, sandbox.bytes_per_second = seconds_to_begin, BYTES_A_SECOND
    return sandbox


def _large_accounts(options: Options, count: int) -> PreparedSandbox:
    # The sandbox leaves out about 2% of a day's rows.
    return PreparedSandbox(_accounts(count, round(options.rows_per_day * 1.03)), options.replies)


def _accounts(count: int, rows_per_day: int, history_days: int = 120) -> list[Account]:
    return [
        Account(f"pub-{10**15 + number}", rows_per_day=rows_per_day, history_days=history_days)
        for number in range(count)
    ]


def _first_day(options: Options) -> date:
    return START.date() - timedelta(options.days - 1)


def _restate_last_two_days(sandbox: Sandbox) -> None:
    for account in sandbox.accounts:
        for age in (0, 1):
            sandbox.restate(sandbox.today() - timedelta(age), account.publisher_id)


def _connectors(options: Options) -> list[str]:
    return [process for process in options.processes if process in (CONNECTOR, LAST_RELEASE)]


def _print_times(*times: Timed) -> None:
    for timed in times:
        result = timed.result
        seconds = f"stopped at {result.seconds:.0f}" if result.was_stopped else f"{result.seconds:.0f}"
        wire = f"{timed.bytes_sent / 1e6:,.1f}", timed.most_in_flight
        costs = f"{result.cpu_seconds:.1f}", f"{result.peak_mb:.0f}"
        print_row(timed.sync, timed.accounts, timed.process, f"{result.records:,}", seconds, *wire, *costs)


def _print_rate(name: str, result: Measurement) -> None:
    print_row(name, f"{result.records:,}", f"{result.records / result.cpu_seconds:,.0f}", f"{result.peak_mb:.0f}")


def _print_peaks(options: Options, name: str, sandbox: Sandbox, days: int, pause: float) -> None:
    for process in _connectors(options):
        result = Connection(sandbox, last_whole_days(sandbox, days), REPORTS, process == LAST_RELEASE, pause).sync()
        print_row(name, NAMES[process], f"{result.records:,}", f"{result.peak_mb:.0f}")


def main() -> None:
    tables: dict[str, Callable[[Options], None]] = {
        table.__name__: table for table in (prepare, pace, rate, memory, huge_day, state, accounts, builder)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("--only", nargs="+", choices=tables, default=list(tables), help="the tables to make")
    add("--processes", nargs="+", choices=NAMES, default=list(NAMES), help="those to measure")
    add("--rows-per-day", type=int, default=50_000, help="every account's size follows from this")
    add("--replies", type=Path, default=ROOT / "build" / "replies", help="the folder that keeps the days made")
    add = parser.add_argument_group("pace").add_argument
    add("--accounts", nargs="+", type=int, default=[1, 4], help="the numbers of accounts")
    add("--days", type=int, default=40, help="of a first sync")
    add("--latency", type=float, default=8, help="the seconds before a large report begins")
    add("--concurrency", nargs="+", type=int, default=[8, 4, 2], help="of the plain source")
    add("--stop-after", type=float, help="the seconds after which a sync is stopped, which then proves only a bound")
    options = parser.parse_args()
    for name in options.only:
        tables[name](options)


if __name__ == "__main__":
    main()
