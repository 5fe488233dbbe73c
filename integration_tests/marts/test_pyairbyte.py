"""PyAirbyte and `admob sync` read one sandbox into a database each, while AdMob restates, empties and returns days."""

import json
import os
import subprocess
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account, Sandbox
from integration_tests.marts.raw import mart, micros_by, snapshot
from integration_tests.pipeline.running import run_connector_here, sync
from integration_tests.services import command, tool, transform

pytestmark = pytest.mark.external

REPORTS = {"daily_totals": "mediation", "mediation_reports": "mediation", "network_reports": "network"}
ACCOUNTS = [
    Account(rows_per_day=120, history_days=60),
    Account("pub-2000000000000002", "Asia/Tokyo", "JPY", rows_per_day=10, history_days=60, has_incident=False),
]


def run(arguments, folder, **options):
    environment = os.environ | {"HOME": str(folder), "AIRBYTE_LOGGING_ROOT": str(folder), "AIRBYTE_OFFLINE_MODE": "1"}
    done = subprocess.run(arguments, cwd=folder, env=environment, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pyairbyte")
    cache, ours = (Warehouse.parse(folder / name) for name in ("cache.duckdb", "ours.duckdb"))
    read = [tool("pyairbyte", "python"), "-P", Path(__file__).with_name("pyairbyte_read.py"), command("source-admob")]
    with Sandbox(ACCOUNTS) as sandbox, pytest.MonkeyPatch.context() as patch:
        run_connector_here(patch)
        # Settled days only, so that the two loads agree whenever they run.
        end = sandbox.today() - timedelta(5)
        config = sandbox.config(end_date=end.isoformat())

        shrunk, emptied, returned, old = (end - timedelta(days) for days in (2, 3, 4, 45))
        changes = [
            [],
            [(shrunk, 1.1, 0.1), (emptied, 1, 1), (returned, 1, 1), (old, 0.9, 0.1)],
            [(shrunk, 1, 0.1)],
        ]
        plain_sums = []
        sandbox.shorten_detail(0.05, dimension="COUNTRY")  # In the first sync only.
        for restatements in changes:
            sandbox.undo_restatements(returned)
            for day, scale, remove in restatements:
                sandbox.restate(day, scale=scale, remove=remove)
            run([*read, str(cache)], folder, input=json.dumps(config))
            assert sync(config, ours, "--no-transform").returncode == 0
            assert transform(cache).failures == []
            plain_sums.append((stored(cache), reported(sandbox, end)))
            sandbox.shorten_detail(0, dimension="COUNTRY")
        assert transform(ours).failures == []
        yield SimpleNamespace(sandbox=sandbox, cache=cache, ours=ours, end=end, emptied=emptied, plain_sums=plain_sums)


def stored(warehouse):
    sums = "select publisher_id, date, sum(estimated_earnings_micros) as micros from admob_raw.{} group by all"
    return {
        (stream, row["publisher_id"], row["date"]): row["micros"]
        for stream in REPORTS
        for row in warehouse.query(sums.format(stream))
        if row["micros"]
    }


def reported(sandbox, end):
    return {
        (stream, account.publisher_id, day): micros
        for stream, report in REPORTS.items()
        for account in ACCOUNTS
        for (day,), micros in sandbox.totals(report, publisher_id=account.publisher_id, end=end).items()
        if micros
    }


def test_a_plain_sum_of_the_cache_equals_the_sandbox_after_every_sync(loaded):
    for in_cache, in_admob in loaded.plain_sums:
        assert in_cache == in_admob
    days = [len(in_admob) for _, in_admob in loaded.plain_sums]
    assert days[0] > days[2] > days[1]


def test_both_loaders_give_the_same_marts(loaded):
    times_of_reading = ["synced_at", "checked_at", "read_at", "detail_synced_at", "total_synced_at", "day_version"]
    in_cache, in_ours = (snapshot(warehouse, times_of_reading) for warehouse in (loaded.cache, loaded.ours))
    for name in in_cache:
        assert in_cache[name] == in_ours[name], name


@pytest.mark.parametrize(
    ("name", "column", "dimension"),
    [
        ("admob__app_report", "app_id", "APP"),
        ("admob__ad_unit_report", "ad_unit_id", "AD_UNIT"),
        ("admob__ad_source_report", "ad_source_id", "AD_SOURCE"),
        ("admob__country_report", "country", "COUNTRY"),
    ],
)
def test_marts_from_the_cache_equal_the_sandbox_to_the_micro(loaded, name, column, dimension):
    for account in ACCOUNTS:
        expected = loaded.sandbox.totals(by=("DATE", dimension), publisher_id=account.publisher_id, end=loaded.end)
        assert micros_by(mart(loaded.cache, name, account.publisher_id), "date_day", column) == expected


def test_the_cache_keeps_tombstones_where_admob_sync_keeps_nothing(loaded):
    rows = "select distinct _ab_cdc_deleted_at is not null as is_tombstone from admob_raw.mediation_reports"
    rows += " where date = %s and publisher_id = %s"
    found = [each.query(rows, loaded.emptied, ACCOUNTS[0].publisher_id) for each in (loaded.cache, loaded.ours)]
    assert found == [[{"is_tombstone": True}], []]


def test_the_sandbox_s_incident_and_the_emptied_day_are_the_only_anomalies(loaded):
    first_app = ACCOUNTS[0].app_list()[0].app_id
    found = {(row["date_day"], row["app_id"], row["measure"]) for row in mart(loaded.cache, "admob__anomalies")}
    on_emptied_day = {anomaly for anomaly in found if anomaly[0] == loaded.emptied}
    assert (loaded.emptied, first_app, "revenue") in on_emptied_day
    assert found - on_emptied_day == {(day, first_app, "revenue") for day in loaded.sandbox.incident_days()}
