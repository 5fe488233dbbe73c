"""Raw tables from which no true marts can be made."""

import shutil

import pytest

from admob_pipeline.warehouse import Warehouse
from integration_tests.marts.raw import DETAIL, MARTS, RECEIPTS, TOTALS, store, synced
from integration_tests.services import transform

NEEDED = [
    "publisher_id",
    "synced_at",
    "day_row_count",
    "estimated_earnings_micros",
    "currency_code",
    "reporting_time_zone",
    "app_id",
    "ad_source_id",
]


@pytest.fixture
def warehouse(build_once, tmp_path):
    """A copy of the shared one."""
    shared = build_once("duckdb").warehouse
    shared.execute("checkpoint")
    return Warehouse.parse(shutil.copy(shared.path, tmp_path / "admob.duckdb"))


def checksums(warehouse):
    with warehouse.connect(read_only=True) as session:
        return [session.query(f"select count(*), sum(hash(t)) from admob_marts.{name} as t") for name in MARTS]


def untick(table, *columns):
    return [f"alter table admob_raw.{table} drop column {column}" for column in columns]


@pytest.mark.parametrize(
    ("statements", "needs"),
    [
        pytest.param(
            untick(DETAIL, *NEEDED), [f"{' and '.join(NEEDED)} on every row of mediation_reports"], id="in one report"
        ),
        pytest.param(
            [each for table in (DETAIL, TOTALS, RECEIPTS, "apps") for each in untick(table, "publisher_id")],
            ["publisher_id on every row of report_days", "publisher_id on every row of apps"],
            id="in every stream",
            marks=pytest.mark.full,
        ),
        pytest.param(
            ["update admob_raw.daily_totals set synced_at = null, currency_code = null where publisher_id = 'rhythm'"],
            ["synced_at and currency_code on every row of daily_totals"],
            id="kept, and left null",
            marks=pytest.mark.full,
        ),
    ],
)
def test_a_needed_column_that_is_unticked_fails_by_its_name_and_leaves_the_marts(warehouse, statements, needs):
    before = checksums(warehouse)
    warehouse.execute(";".join(statements))

    failures = " ".join(transform(warehouse).failures)

    assert [need for need in needs if f"The marts need {need}" not in failures] == [], failures
    assert checksums(warehouse) == before


def test_report_tables_that_are_emptied_beside_their_receipts_fail(tmp_path):
    warehouse = Warehouse.parse(tmp_path / "admob.duckdb")
    store(warehouse, synced("pub-1", [1, 2, 3]))
    warehouse.execute("delete from admob_raw.daily_totals; delete from admob_raw.mediation_reports")

    [failure] = transform(warehouse, "--select", "+admob__reconciliation").failures

    assert "not those that the receipts in report_days describe: pub-1, 3 day(s) from 2025-03-01" in failure


@pytest.mark.full
def test_a_schema_with_only_another_source_s_tables_fails_and_names_the_vars_and_leaves_the_marts(warehouse):
    before = checksums(warehouse)
    warehouse.execute("drop schema admob_raw cascade")
    store(warehouse, {"accounts": [{"id": "of a CRM"}]})

    failures = transform(warehouse, "--full-refresh").failures

    assert failures
    assert all("admob_raw_schema and admob_stream_prefix" in failure for failure in failures)
    assert checksums(warehouse) == before


@pytest.mark.full
def test_google_ads_without_its_cost_fails_and_without_a_count_has_nulls(tmp_path):
    warehouse = Warehouse.parse(tmp_path / "admob.duckdb")
    day = {"segments_date": "2025-03-01", "ad_group_id": 1, "customer_id": 1}
    keywords = [day | {"ad_group_criterion_criterion_id": 1, "metrics_cost_micros": 5, "metrics_clicks": 2}]
    keywords += [day | {"ad_group_criterion_criterion_id": 2, "metrics_cost_micros": 0}]
    store(warehouse, {"campaign": [day], "keyword_view": keywords}, "google_ads_raw")

    [failure] = transform(warehouse, "--select", "stg_google_ads__campaign", "stg_google_ads__keyword_view").failures

    assert "The marts need metrics_cost_micros and campaign_resource_name and" in failure
    rows = warehouse.query("select impressions, clicks from admob_staging.stg_google_ads__keyword_view order by clicks")
    assert rows == [{"impressions": None, "clicks": 0}, {"impressions": None, "clicks": 2}]
