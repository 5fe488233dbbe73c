"""The studio whose marts the tests of `close`, `verify` and the MCP server share. Its today is Monday 2026-06-15."""

import shutil
from dataclasses import dataclass
from datetime import UTC, date, datetime

import pytest

from admob_pipeline.common.periods import Period, parse_period
from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account, Sandbox
from fixed_clock import at
from integration_tests.pipeline.running import admob, run_connector_here, sync

NOW = datetime(2026, 6, 15, 20, tzinfo=UTC)  # 13:00 in Los Angeles
SMALL = {"history_days": 170, "has_incident": False}
NAMES = ["Kites, the Game", "Façade", "=SUM(A1)", "2048"]
MAIN = Account("pub-1000000000000001", rows_per_day=20, apps=4, app_names=NAMES, **SMALL)
TWINS = Account("pub-2000000000000002", rows_per_day=12, apps=3, app_names=["Kites", "Kites", "<r>&</r>"], **SMALL)
YEN = Account("pub-3000000000000003", "Asia/Tokyo", "JPY", rows_per_day=4, apps=1, **SMALL)
ACCOUNTS = [MAIN, TWINS, YEN]

# MAIN's rows are 10% under their total on one day and 5% over it on another. On five days only its detail is short.
SHORT_DAY, OVER_DAY, SHORT_DETAIL = date(2026, 1, 5), date(2026, 2, 9), parse_period("2026-01-27..2026-01-31").days()
RESTATED_DAY = date(2026, 3, 10)  # Of TWINS, by a quarter, after March was final.
POOR_DAYS = parse_period("2026-04-14..2026-04-15")  # MAIN earns about $100 on each, and otherwise thousands.
EMPTY_DAY = date(2026, 5, 20)  # Of YEN.


def new_sandbox():
    sandbox = Sandbox(ACCOUNTS, clock=lambda: NOW)
    sandbox.shorten_detail(0.1, days=[SHORT_DAY])
    sandbox.shorten_detail(-0.05, days=[OVER_DAY])
    sandbox.shorten_detail(0.1, days=SHORT_DETAIL, dimension="COUNTRY")
    for day in POOR_DAYS.days():
        sandbox.restate(day, scale=0.02)
    sandbox.restate(EMPTY_DAY, YEN.publisher_id, remove=1)
    return sandbox


def restate(sandbox):
    sandbox.restate(RESTATED_DAY, TWINS.publisher_id, scale=1.25)
    return sandbox


# They are never served: they only give the totals that tests expect.
SANDBOX, RESTATED = new_sandbox(), restate(new_sandbox())


def earned(period, account, by=("DATE",), sandbox=SANDBOX, **options):
    days = period if isinstance(period, Period) else parse_period(period)
    return sandbox.totals(by=by, publisher_id=account.publisher_id, start=days.first, end=days.last, **options)


@dataclass(frozen=True)
class Marts:
    destination: object
    currency_code: str | None = None  # To which AdMob converted them.

    def run(self, *arguments):
        with at(NOW):
            return admob(*arguments, "--destination", self.destination)

    def copy(self, folder, statement=None):
        copy = shutil.copy(self.destination, folder)
        if statement:
            Warehouse.parse(copy).execute(statement)
        return Marts(copy, self.currency_code)


def load(sandbox, marts):
    """With `admob sync`."""
    config = sandbox.config(start_date="2026-01-01", currency_code=marts.currency_code)
    with at(NOW), pytest.MonkeyPatch.context() as patch:
        run_connector_here(patch)
        outcome = sync(config, marts.destination, "--streams", "apps,daily_totals,mediation_reports")
    assert outcome.returncode == 0, outcome
    return marts
