"""Times every `admob` command as a process, beside the last release.

The sizes are the demo, 50,000 rows a day, and 50 accounts of 7 years. `--quick` takes the demo alone.
"""

import argparse
import compileall
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

import requests

from admob_pipeline.__main__ import COMMANDS
from admob_pipeline.cli.demo import ACCOUNT as DEMO_ACCOUNT
from admob_sandbox import Sandbox
from benchmarks import many_accounts
from benchmarks.harness import Measurement, last_whole_days, measure, print_header, print_row, studio
from benchmarks.release import ROOT, release_environment

ADMOB = (sys.executable, "-P", "-m", "admob_pipeline")
OLD, NEW = "0.3.0", "now"
SLOWEST = 1.2  # Times the old release's CPU.
SIZES = ("demo", "large", "many")
EXPORTED_DAYS = 5
SHORT_RUNS = 5  # How often a short command is run, since a single run can be a fifth off.
MCP_MESSAGES = [
    {
        "id": 1,
        "method": "initialize",
        "params": {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "bench", "version": "1"},
        },
    },
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/call", "params": {"name": "digest", "arguments": {}}},
]


@dataclass
class Timer:
    """Runs each command in both releases, and prints a row. Each release has a folder with its warehouse and config."""

    title: str
    folder: Path
    cpu_ratios: dict[str, float] = field(default_factory=dict)
    """By command."""

    def __call__(
        self, command: str, note: str = "", run: Callable[..., Measurement] = measure, times: int = 1, **options: Any
    ) -> None:
        """The releases take turns, and each one's median run counts."""
        runs: dict[str, list[Measurement]] = {OLD: [], NEW: []}
        for release in (OLD, NEW) * times:
            runs[release].append(run([*ADMOB, *command.split()], **self.setting(release), **options))
        old, new = (sorted(own, key=lambda each: each.cpu_seconds)[times // 2] for own in runs.values())
        name, ratio = f"`{command}` {note}".strip(), new.cpu_seconds / old.cpu_seconds
        figures = f"{new.seconds:.1f}", f"{new.cpu_seconds:.2f}", f"{new.peak_mb:,.0f}"
        print_row(self.title, name, *figures, f"{old.cpu_seconds:.2f}", f"{ratio:.0%}")
        self.cpu_ratios[name] = ratio

    def setting(self, release: str) -> dict[str, Any]:
        variables = release_environment(OLD) if release == OLD else os.environ
        environment = {name: value for name, value in variables.items() if not name.startswith("ADMOB_")}
        return {"cwd": self.folder / release, "env": environment}

    def save(self, name: str, text: str) -> None:
        for release in (OLD, NEW):
            path = self.folder / release / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    def save_config(self, config: dict[str, Any]) -> None:
        self.save("secrets/config.json", json.dumps(config))


def time_the_demo(time: Timer) -> None:
    """Also the commands that do the same at every size."""
    for release in (OLD, NEW):
        (time.folder / release).mkdir()
    time("--help", times=SHORT_RUNS)
    time("demo --directory .")
    time("sandbox", "until it serves", read=lambda stdout: len(stdout.readline()), is_server=True, times=SHORT_RUNS)
    with Sandbox([DEMO_ACCOUNT]) as sandbox:
        time.save("client.json", json.dumps(sandbox.client_file()))
        time("login client.json --no-browser --config login.json", read=give_consent, stdin=subprocess.DEVNULL)
        time.save_config(sandbox.config())
        time_a_days_work(time, sandbox)


def time_a_large_account(time: Timer, rows_per_day: int, days: int, replies: Path) -> None:
    with studio(rows_per_day, days, replies) as sandbox:
        time.save_config(last_whole_days(sandbox, days))
        time("sync", note="first")
        time_a_days_work(time, sandbox)


def time_many_accounts(time: Timer, accounts: int, days: int) -> None:
    with many_accounts.many_accounts(accounts, days) as sandbox:
        time.save_config(many_accounts.whole_history(sandbox))
        time("sync", note="first")
        time_a_days_work(time, sandbox)


def time_a_days_work(time: Timer, sandbox: Sandbox) -> None:
    """A routine sync, after each account's last two days have changed, and then every command that answers."""
    for account in sandbox.accounts:
        for days_ago in (1, 2):
            sandbox.restate(sandbox.today() - timedelta(days_ago), account.publisher_id, scale=1.01)
    time("sync", note="routine")
    time("status", run=measure_status, times=SHORT_RUNS)
    for command in ("dashboard", "explain", "explain --last 7", "digest", "waterfall"):
        time(command, times=SHORT_RUNS)
    time(f"close {sandbox.today() - timedelta(7):%Y-%m}", run=measure_close, times=SHORT_RUNS)
    time.save("export.csv", export(sandbox))
    time(f"verify export.csv --account {sandbox.accounts[0].publisher_id}", times=SHORT_RUNS)
    time("report --by app,country --last 7")
    time("doctor")
    time("mcp", "with one call of digest", run=measure_mcp, times=SHORT_RUNS)


def measure_status(command: list[str], **options: Any) -> Measurement:
    """Its exit code says whether the made-up figures raise an alert today, so either will do."""
    first = subprocess.run(command, capture_output=True, **options)
    if first.stderr:
        raise SystemExit(first.stderr.decode())
    return measure(command, exit_code=first.returncode, **options)


def measure_close(command: list[str], **options: Any) -> Measurement:
    """A workbook that is there already would not be written again."""
    for workbook in options["cwd"].glob("*.xlsx"):
        workbook.unlink()
    return measure(command, **options)


def give_consent(stdout: IO[bytes]) -> int:
    """Does what the user's browser would, with the sandbox's address that `admob login` prints."""
    for line in stdout:
        if address := re.search(r"http://127\.0\.0\.1:\d+/\S+client_id=\S+", line.decode()):
            requests.get(address[0], timeout=60).raise_for_status()
    return 0


def export(sandbox: Sandbox) -> str:
    """The first account's earnings by date, as AdMob's console exports them."""
    last_day = sandbox.today() - timedelta(1)
    earnings = sandbox.totals(start=last_day - timedelta(EXPORTED_DAYS - 1), end=last_day)
    rows = [f"{day},{Decimal(micros).scaleb(-6):.2f}" for (day,), micros in earnings.items()]
    return "\n".join(["Date,Estimated earnings (USD)", *rows])


def measure_mcp(command: list[str], **options: Any) -> Measurement:
    """The server ends when its input does, so that stays open until the answer has come."""
    their_end, our_end = os.pipe()
    with os.fdopen(their_end) as stdin, os.fdopen(our_end, "w") as questions:

        def ask(stdout: IO[bytes]) -> int:
            for message in MCP_MESSAGES:
                print(json.dumps({"jsonrpc": "2.0"} | message), file=questions, flush=True)
                if "id" in message:
                    answer = json.loads(stdout.readline())
                    if "error" in answer or answer["result"].get("isError"):
                        raise SystemExit(f"admob mcp answered {answer}")
            questions.close()
            return 0

        return measure(command, ask, stdin=stdin, **options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SIZES)
    parser.add_argument("--quick", action="store_const", dest="only", const="demo", help="the same as --only demo")
    parser.add_argument("--rows-per-day", type=int, default=50_000, help="of the large account")
    parser.add_argument("--days", type=int, default=40, help="of the large account")
    parser.add_argument("--replies", type=Path, help="a folder that keeps the large account's rendered replies")
    parser.add_argument("--accounts", type=int, default=many_accounts.ACCOUNTS, help="of the many")
    parser.add_argument("--history-days", type=int, default=many_accounts.DAYS, help="of the many")
    options = parser.parse_args()
    for folder in (ROOT, Path(release_environment(OLD)["PYTHONPATH"])):  # Or a command's first run would compile.
        for package in ("admob_pipeline", "admob_sandbox", "source_admob"):
            compileall.compile_dir(folder / package, quiet=1)
    print_header("Data", "Command", "Seconds", "CPU, s", "Peak MB", f"{OLD}'s CPU, s", f"Of {OLD}'s CPU")
    slower = []
    for size in [options.only] if options.only else SIZES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            if size == "demo":
                timer = Timer("The demo", folder)
                time_the_demo(timer)
                if missing := COMMANDS.keys() - {name.split()[0].strip("`") for name in timer.cpu_ratios}:
                    raise SystemExit(f"These commands were not timed: {', '.join(sorted(missing))}.")
            elif size == "large":
                timer = Timer(f"{options.rows_per_day:,} rows a day", folder)
                time_a_large_account(timer, options.rows_per_day, options.days, options.replies or folder)
            else:
                timer = Timer(f"{options.accounts} accounts, {options.history_days:,} days", folder)
                time_many_accounts(timer, options.accounts, options.history_days)
        slower += [f"{name} ({timer.title})" for name, ratio in timer.cpu_ratios.items() if ratio > SLOWEST]
    print(f"\nOver {SLOWEST - 1:.0%} slower than {OLD}: {', '.join(slower) or 'no command'}.")


if __name__ == "__main__":
    main()
