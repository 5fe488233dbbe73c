"""Times every `admob` command as a process: on the demo, at 50,000 rows a day, and on 50 accounts of 7 years."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

import requests

from admob_pipeline.__main__ import COMMANDS
from admob_pipeline.cli.demo import ACCOUNT as DEMO_ACCOUNT
from admob_sandbox import Sandbox
from benchmarks import many_accounts
from benchmarks.harness import count_records, last_whole_days, measure, print_header, print_row, studio

ADMOB = Path(sys.executable).with_name("admob")
SIZES = ("demo", "large", "many")
EXPORTED_DAYS = 5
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
    """Runs commands in a folder, which has their warehouse and their config, and prints a row for each."""

    title: str
    folder: Path
    timed: set[str]

    def __call__(
        self, command: str, read: Callable[[IO[bytes]], int] = count_records, note: str = "", **options: Any
    ) -> None:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("ADMOB_")}
        run = measure([ADMOB, *command.split()], read, cwd=self.folder, env=environment, **options)
        figures = f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", f"{run.peak_mb:,.0f}"
        print_row(self.title, f"`{command}` {note}".strip(), *figures)
        self.timed.add(command.split()[0])

    def save_config(self, config: dict[str, Any]) -> None:
        path = self.folder / "secrets" / "config.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(config))


def time_the_demo(time: Timer) -> None:
    """Also the commands that do the same at every size."""
    time("--help")
    time("demo --directory .")
    time("sandbox", read=lambda stdout: len(stdout.readline()), note="until it serves", is_server=True)
    with Sandbox([DEMO_ACCOUNT]) as sandbox:
        (time.folder / "client.json").write_text(json.dumps(sandbox.client_file()))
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
        time_a_days_work(time, sandbox, has_alerts=True)


def time_a_days_work(time: Timer, sandbox: Sandbox, *, has_alerts: bool = False) -> None:
    """A routine sync, after each account's last two days have changed, and then every command that answers."""
    for account in sandbox.accounts:
        for days_ago in (1, 2):
            sandbox.restate(sandbox.today() - timedelta(days_ago), account.publisher_id, scale=1.01)
    time("sync", note="routine")
    time("status", exit_code=1 if has_alerts else 0)
    time("dashboard")
    time("explain")
    time("explain --last 7")
    time("digest")
    time("waterfall")
    time(f"close {sandbox.today() - timedelta(7):%Y-%m}")
    write_export(sandbox, time.folder / "export.csv")
    time(f"verify export.csv --account {sandbox.accounts[0].publisher_id}")
    time("report --by app,country --last 7")
    time("doctor")
    time_mcp(time)


def give_consent(stdout: IO[bytes]) -> int:
    """Does what the user's browser would, with the sandbox's address that `admob login` prints."""
    for line in stdout:
        if address := re.search(r"http://127\.0\.0\.1:\d+/\S+client_id=\S+", line.decode()):
            requests.get(address[0], timeout=60).raise_for_status()
    return 0


def write_export(sandbox: Sandbox, path: Path) -> None:
    """The first account's earnings by date, as AdMob's console exports them."""
    last_day = sandbox.today() - timedelta(1)
    earnings = sandbox.totals(start=last_day - timedelta(EXPORTED_DAYS - 1), end=last_day)
    rows = [f"{day},{Decimal(micros).scaleb(-6):.2f}" for (day,), micros in earnings.items()]
    path.write_text("\n".join(["Date,Estimated earnings (USD)", *rows]))


def time_mcp(time: Timer) -> None:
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

        time("mcp", read=ask, note="with one call of digest", stdin=stdin)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SIZES)
    parser.add_argument("--rows-per-day", type=int, default=50_000, help="of the large account")
    parser.add_argument("--days", type=int, default=40, help="of the large account")
    parser.add_argument("--replies", type=Path, help="a folder that keeps the large account's rendered replies")
    parser.add_argument("--accounts", type=int, default=many_accounts.ACCOUNTS, help="of the many")
    parser.add_argument("--history-days", type=int, default=many_accounts.DAYS, help="of the many")
    options = parser.parse_args()
    timed: set[str] = set()
    print_header("Data", "Command", "Seconds", "CPU, s", "Peak MB")
    for size in [options.only] if options.only else SIZES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            if size == "demo":
                time_the_demo(Timer("The demo", folder, timed))
            elif size == "large":
                timer = Timer(f"{options.rows_per_day:,} rows a day", folder, timed)
                time_a_large_account(timer, options.rows_per_day, options.days, options.replies or folder)
            else:
                timer = Timer(f"{options.accounts} accounts, {options.history_days:,} days", folder, timed)
                time_many_accounts(timer, options.accounts, options.history_days)
    if options.only in (None, "demo") and (missing := COMMANDS.keys() - timed):
        raise SystemExit(f"These commands were not timed: {', '.join(sorted(missing))}.")


if __name__ == "__main__":
    main()
