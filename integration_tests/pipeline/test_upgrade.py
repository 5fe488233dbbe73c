"""Warehouses that releases 0.1.0, 0.2.0 and 0.3.0 wrote, with old_warehouses/record.py."""

import lzma
import subprocess
from datetime import timedelta

import pytest

from admob_pipeline.load import publish
from integration_tests.pipeline.old_warehouses.record import (
    FIRST,
    FOLDER,
    LAST,
    OVER_DAY,
    REDEFINED,
    SETTINGS,
    SHORT_DAYS,
    exceed,
    old_sandbox,
    shorten,
)
from integration_tests.pipeline.running import on_both_databases
from integration_tests.services import postgres_program

pytestmark = pytest.mark.usefixtures("connector_here")
each_release = pytest.mark.parametrize(
    "release", [*(pytest.param(older, marks=pytest.mark.full) for older in ("0.1.0", "0.2.0")), "0.3.0"]
)

REPORTS = {"daily_totals": "mediation", "mediation_reports": "mediation", "network_reports": "network"}
CLOSE = ("admob_marts.admob__monthly_close", "date_month", "app_id")


@pytest.fixture
def sandbox():
    with old_sandbox() as sandbox:
        yield sandbox


def restore(user, release, name):
    if user.warehouse.kind == "duckdb":
        user.warehouse.path.write_bytes(lzma.decompress((FOLDER / release / f"{name}.duck.xz").read_bytes()))
    else:
        dump = lzma.decompress((FOLDER / release / f"{name}.dump.xz").read_bytes())
        subprocess.run([postgres_program("pg_restore"), "--exit-on-error", "-d", user.address], input=dump, check=True)


def days(user, table):
    return user.micros(f"(select * from {table} where date <= '{LAST}') as days", "date")


def assert_exact(user, sandbox, *streams, start=FIRST):
    for stream in streams:
        assert days(user, f"admob_raw.{stream}") == sandbox.totals(REPORTS[stream], start=start, end=LAST), stream


def assert_opened_whole(user, old_close, old_run):
    assert user.micros(*CLOSE) == old_close
    assert user.warehouse.query("select date_day from admob_marts.admob__days where not is_final") == []
    rejected = user.warehouse.query("select * from admob_raw.network_reports where day_row_number is null")
    assert [(row["date"].year, row["estimated_earnings"]) for row in rejected] == [(2062, None)]
    health = user.status()
    assert (health["alerts"], health["runs"][-1], health["rejected_rows"]) == ([], old_run, 1)


@pytest.mark.full
@on_both_databases
def test_no_total_of_0_1_0_changes_and_nothing_doubles_even_if_the_upgrade_is_cut_off(user, sandbox, monkeypatch):
    restore(user, "0.1.0", "finished")
    assert_exact(user, sandbox, *REPORTS)
    close = user.micros(*CLOSE)
    [old_run] = user.status()["runs"]
    user.save(sandbox.config(**SETTINGS))

    def commit_then_stop(warehouse, tables, part, commit=publish.commit):
        commit(warehouse, tables, part)
        if any(day.stream in REPORTS for day in part.days):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(publish, "commit", commit_then_stop)
        user.sync("--part-rows", "1", exit_code=130)
    upgraded = [f"select day_row_number is null as is_old from admob_raw.{stream}" for stream in REPORTS]
    assert {row["is_old"] for row in user.warehouse.query(" union ".join(upgraded))} == {True, False}
    assert_exact(user, sandbox, *REPORTS)

    user.sync()

    assert_exact(user, sandbox, *REPORTS)
    assert_opened_whole(user, close, old_run)


@pytest.mark.full
@pytest.mark.parametrize(("user", "is_still_short"), [("duckdb", True), ("postgres", False)], indirect=["user"])
def test_a_day_that_0_2_0_stored_short_gets_its_remainder_or_its_rows_and_no_other_is_sent(
    user, sandbox, is_still_short
):
    restore(user, "0.2.0", "finished")
    truth = sandbox.totals(start=FIRST, end=LAST)
    assert sorted(
        day for (day,), micros in days(user, "admob_raw.mediation_reports").items() if micros < truth[day,]
    ) == (SHORT_DAYS)
    close = user.micros(*CLOSE)
    [old_run] = user.status()["runs"]
    user.save(sandbox.config(**SETTINGS))
    if is_still_short:
        shorten(sandbox)

    output = user.sync()

    assert f"new or changed: {SHORT_DAYS[0]}, {SHORT_DAYS[1]}." in output
    assert_exact(user, sandbox, *REPORTS)
    assert user.micros("admob_marts.admob__country_report", "date_day") == truth
    remainders = user.warehouse.query("select date from admob_raw.mediation_reports where is_remainder order by date")
    assert [row["date"] for row in remainders] == (SHORT_DAYS if is_still_short else [])
    assert_opened_whole(user, close, old_run)
    assert "new or changed: no day." in user.sync("--no-transform")


def upgrade_from_0_3_0(user, sandbox, *options):
    truth = sandbox.totals(start=FIRST, end=LAST)
    stored = days(user, "admob_raw.mediation_reports")
    assert {day: micros > truth[day] for day, micros in stored.items() if micros != truth[day]} == {(OVER_DAY,): True}
    user.save(sandbox.config(**SETTINGS))
    shorten(sandbox)
    exceed(sandbox)

    assert f"new or changed: {OVER_DAY}." in user.sync(*options)

    assert_exact(user, sandbox, *REPORTS)
    remainders = user.micros("(select * from admob_raw.mediation_reports where is_remainder) as remainders", "date")
    assert remainders.keys() == {(day,) for day in (*SHORT_DAYS, OVER_DAY)}
    assert remainders[OVER_DAY,] == truth[OVER_DAY,] - stored[OVER_DAY,]


@pytest.mark.usefixtures("duckdb_kept_open")
def test_a_day_that_0_3_0_stored_over_its_total_gets_its_remainder_and_no_other_is_sent(user, sandbox):
    restore(user, "0.3.0", "finished")
    upgrade_from_0_3_0(user, sandbox, "--no-transform")
    assert "new or changed: no day." in user.sync("--no-transform")


@pytest.mark.full
@on_both_databases
def test_the_marts_and_the_runs_of_0_3_0_open_whole(user, sandbox):
    restore(user, "0.3.0", "finished")
    close = user.micros(*CLOSE)
    [old_run] = user.status()["runs"]

    upgrade_from_0_3_0(user, sandbox)

    assert user.micros("admob_marts.admob__country_report", "date_day") == sandbox.totals(start=FIRST, end=LAST)
    assert_opened_whole(user, close, old_run)


@each_release
@pytest.mark.usefixtures("duckdb_kept_open")
@pytest.mark.full
def test_detail_that_was_deleted_stays_deleted_and_expired_history_stays_stored(user, sandbox, release):
    restore(user, release, "finished")
    kept_from = FIRST + timedelta(4)
    user.warehouse.execute("delete from admob_raw.mediation_reports where date < %s", kept_from)
    sandbox.expire_history(FIRST + timedelta(2))
    user.save(sandbox.config(**SETTINGS))

    for is_upgrade in (True, False):
        output = user.sync("--no-transform")
        # Only 0.1.0 left no record of which days had rows.
        assert (f"has no rows before {kept_from}" in output) == (is_upgrade and release == "0.1.0")
        assert_exact(user, sandbox, "mediation_reports", start=kept_from)
        assert_exact(user, sandbox, "daily_totals", "network_reports")
        sandbox.restate(FIRST + timedelta(3))


@each_release
@on_both_databases
@pytest.mark.usefixtures("duckdb_kept_open")
def test_a_first_sync_that_was_killed_is_finished(user, sandbox, release):
    restore(user, release, "killed")
    assert 0 < len(days(user, "admob_raw.mediation_reports")) < 12
    sandbox.restate(FIRST, remove=0.5)
    user.save(sandbox.config(**SETTINGS))

    user.load("mediation_reports")

    assert_exact(user, sandbox, "mediation_reports")
    assert [run["status"] for run in user.status()["runs"]] == ["succeeded", "failed"]


@each_release
@on_both_databases
@pytest.mark.usefixtures("duckdb_kept_open")
@pytest.mark.full
def test_a_refresh_that_was_killed_is_finished_with_no_row_of_the_old_definition(user, sandbox, release):
    restore(user, release, "killed_refresh")
    # Rows of the new definition have no app. 0.3.0 was still gathering those when it was killed.
    is_new = {app is None for (app,) in user.micros("admob_raw.by_place", "app_id")}
    assert is_new == ({False} if release == "0.3.0" else {True, False})
    end = LAST - timedelta(1)
    user.save(sandbox.config(**REDEFINED | {"end_date": str(end)}))

    user.load("by_place")

    expected = sandbox.totals(by=("DATE", "COUNTRY"), start=FIRST, end=end)
    assert user.micros("admob_raw.by_place", "date", "country") == expected
    assert "new or changed: no day." in user.load("by_place")
