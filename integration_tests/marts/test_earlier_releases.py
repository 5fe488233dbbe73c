"""Today's project on the marts that earlier releases built. pipeline/test_upgrade.py has 0.1.0's, with no history."""

from collections import Counter
from types import SimpleNamespace

import pytest

from integration_tests.marts.raw import mart, new_warehouse
from integration_tests.pipeline.old_warehouses.record import LAST
from integration_tests.pipeline.test_upgrade import restore
from integration_tests.services import transform

REPORTS = [
    "admob__app_report",
    "admob__ad_unit_report",
    "admob__ad_source_report",
    "admob__ad_source_instance_report",
    "admob__country_report",
    "admob__detail",
]
HISTORY = "select * from admob_staging.int_admob__revenue_history"


def add_a_micro_to_the_last_day(warehouse):
    add = "set estimated_earnings_micros = estimated_earnings_micros + 1 where date = %s"
    warehouse.execute(f"update admob_raw.mediation_reports {add} and day_row_number = 1", LAST)
    warehouse.execute(f"update admob_raw.report_days {add} and stream = 'mediation_reports'", LAST)


@pytest.fixture(
    scope="module",
    params=[
        ("0.3.0", "duckdb"),
        pytest.param(("0.2.0", "postgres"), marks=pytest.mark.full),
    ],
    ids=" on ".join,
)
def upgraded(request):
    release, kind = request.param
    warehouse = new_warehouse(kind, request)
    restore(SimpleNamespace(warehouse=warehouse, address=str(warehouse)), release, "finished")
    old_marts = {name: mart(warehouse, name) for name in REPORTS}
    old_history = warehouse.query(HISTORY)
    add_a_micro_to_the_last_day(warehouse)
    assert transform(warehouse).failures == []
    return SimpleNamespace(warehouse=warehouse, old_marts=old_marts, old_history=old_history)


@pytest.mark.parametrize("name", REPORTS)
def test_an_unchanged_day_keeps_every_column_and_value_and_gains_the_new_columns(upgraded, name):
    old, new = upgraded.old_marts[name], mart(upgraded.warehouse, name)
    columns = sorted(old[0].keys() - {"day_version"})

    def unchanged_days(rows):
        return Counter(tuple(row[column] for column in columns) for row in rows if row["date_day"] < LAST)

    assert unchanged_days(new) == unchanged_days(old)
    assert {row["is_remainder"] for row in new} == {row.get("is_remainder", False) for row in old}


def test_the_old_history_is_kept_and_a_change_is_measured_against_it(upgraded):
    history = upgraded.warehouse.query(HISTORY)
    assert upgraded.old_history
    assert [row for row in upgraded.old_history if row not in history] == []
    [restatement] = mart(upgraded.warehouse, "admob__restatements")
    assert (restatement["date_day"], restatement["change_micros"]) == (LAST, 1)
