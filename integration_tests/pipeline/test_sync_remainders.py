"""A plain sum is AdMob's total after every `admob sync`, even while the detail lags or falls short."""

import pytest

from admob_sandbox import Account
from integration_tests.pipeline.running import ago, on_both_databases, still_sandbox

pytestmark = pytest.mark.usefixtures("connector_here")

DETAIL = "admob_raw.mediation_reports"


@pytest.fixture
def sandbox():
    with still_sandbox(Account(rows_per_day=10, apps=2, history_days=20, has_incident=False)) as sandbox:
        yield sandbox


def remainders(user):
    return user.micros(f"(select * from {DETAIL} where is_remainder and app_id is null) as remainders", "date")


@pytest.mark.full
def test_days_with_no_detail_yet_are_remainders_until_their_rows_come(user, sandbox):
    user.save(sandbox.config())
    sandbox.lag_detail(3)

    user.sync()

    assert user.micros(DETAIL, "date") == sandbox.totals()
    assert remainders(user) == sandbox.totals(start=ago(sandbox, 2))
    assert user.micros("admob_marts.admob__country_report", "date_day") == sandbox.totals()

    sandbox.lag_detail(0)
    user.sync()

    assert user.micros(DETAIL, "date", "app_id") == sandbox.totals(by=("DATE", "APP"))
    assert user.micros("admob_marts.admob__app_report", "date_day", "app_id") == sandbox.totals(by=("DATE", "APP"))


@pytest.mark.usefixtures("duckdb_kept_open")
def test_detail_that_is_always_short_loads_in_full_with_one_warning(user, sandbox):
    user.save(sandbox.config())
    sandbox.shorten_detail(0.04)

    output = user.load("mediation_reports")

    assert output.count("Warning:") == 1
    assert user.micros(DETAIL, "date") == sandbox.totals()
    assert sum(remainders(user).values()) == pytest.approx(sum(sandbox.totals().values()) * 4 // 100, abs=1000)
    assert "new or changed: no day." in user.load("mediation_reports")


@on_both_databases
@pytest.mark.usefixtures("duckdb_kept_open")
def test_detail_that_is_over_its_total_gets_negative_remainders_until_it_is_right(user, sandbox):
    user.save(sandbox.config())
    sandbox.shorten_detail(-0.009)
    user.load("mediation_reports")
    assert user.micros(DETAIL, "date") == sandbox.totals()
    assert sum(remainders(user).values()) == pytest.approx(-sum(sandbox.totals().values()) * 9 // 1000, abs=1000)

    sandbox.shorten_detail(0)
    user.load("mediation_reports")

    assert user.micros(DETAIL, "date", "app_id") == sandbox.totals(by=("DATE", "APP"))


@pytest.mark.usefixtures("duckdb_kept_open")
def test_detail_that_is_short_in_the_first_sync_only_is_whole_after_the_next_however_old(user, sandbox):
    user.save(sandbox.config(lookback_days=2))
    sandbox.shorten_detail(0.009)
    user.load("mediation_reports")
    assert user.micros(DETAIL, "date") == sandbox.totals()

    sandbox.shorten_detail(0)
    user.load("mediation_reports")

    assert user.micros(DETAIL, "date", "app_id") == sandbox.totals(by=("DATE", "APP"))


@pytest.mark.usefixtures("duckdb_kept_open")
def test_stored_rows_stay_when_one_syncs_detail_is_empty(user, sandbox):
    user.save(sandbox.config())
    user.load("mediation_reports")

    sandbox.shorten_detail(1)
    user.load("mediation_reports")

    assert user.micros(DETAIL, "date", "app_id") == sandbox.totals(by=("DATE", "APP"))
