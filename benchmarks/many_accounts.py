"""Syncs a warehouse of many small accounts with long histories, each with a recent drop in revenue."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from admob_sandbox import Account, Sandbox

ACCOUNTS = 50
DAYS = 7 * 365
DROP_DAYS_AGO = 3


@contextmanager
def many_accounts(accounts: int, days: int, replies: Path | None = None) -> Iterator[Sandbox]:
    """Each account has two apps and about four rows of mediation_reports a day. Its first app's price fell by 90%."""
    studios = [
        Account(f"pub-{10**15 + number}", rows_per_day=4, apps=2, history_days=days, has_incident=False)
        for number in range(1, accounts + 1)
    ]
    now = datetime.now(UTC)  # With a running clock, today's figures would change between two syncs.
    with Sandbox(studios, reply_cache=replies, clock=lambda: now) as sandbox:
        for account in studios:
            first_app = account.app_list()[0]
            day = sandbox.today() - timedelta(DROP_DAYS_AGO)
            sandbox.plant_incident(day, {"APP": first_app.app_id}, account.publisher_id, price=0.1)
        yield sandbox


def whole_history(sandbox: Sandbox) -> dict[str, Any]:
    """A config for every day that the accounts have."""
    first_day = sandbox.today() - timedelta(sandbox.accounts[0].history_days)
    return sandbox.config(start_date=str(first_day), request_timeout_seconds=600)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Any other option is passed on to `admob sync`.")
    parser.add_argument("destination", help="a DuckDB file or a Postgres URL")
    parser.add_argument("--accounts", type=int, default=ACCOUNTS)
    parser.add_argument("--days", type=int, default=DAYS)
    options, sync_options = parser.parse_known_args()
    with many_accounts(options.accounts, options.days) as sandbox, tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.json")
        config.write_text(json.dumps(whole_history(sandbox)))
        sync = [sys.executable, "-m", "admob_pipeline", "sync", "--config", str(config)]
        sys.exit(subprocess.run([*sync, "--destination", options.destination, *sync_options]).returncode)


if __name__ == "__main__":
    main()
