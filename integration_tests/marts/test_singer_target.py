"""The marts on the tables that the tap and a real Singer target make."""

import pytest

from admob_pipeline.warehouse import Warehouse
from integration_tests.marts.raw import mart, micros_by
from integration_tests.services import transform
from integration_tests.singer import support as singer

pytestmark = pytest.mark.external


@pytest.mark.parametrize("add_record_metadata", [True, False])
def test_tombstones_count_for_nothing_with_or_without_their_mark(add_record_metadata, tmp_path, postgres_url):
    warehouse = Warehouse.parse(postgres_url)
    target = {"sqlalchemy_url": singer.target_url(postgres_url), "default_target_schema": "admob_raw"}
    target |= {"add_record_metadata": add_record_metadata, "activate_version": False}
    files = {"catalog": singer.catalog("mediation_reports", "daily_totals", "report_days")}
    with singer.small_sandbox() as sandbox:
        for _ in range(2):
            done = singer.run_tap(*singer.options(tmp_path, config=singer.config(sandbox), **files))
            assert done.returncode == 0, done.stderr.decode()
            singer.load("target-postgres", tmp_path, target, done.stdout)
            expected = sandbox.totals(by=("DATE", "APP"), publisher_id=singer.FIRST, start=singer.DAYS[0])
            files["state"] = singer.Output(done.stdout).state
            sandbox.restate(singer.DAYS[0], remove=0.5)
            sandbox.restate(singer.DAYS[1], remove=1)

    assert transform(warehouse).failures == []

    assert {row["standing"] for row in mart(warehouse, "admob__days")} == {"loaded"}
    for name in ("admob__app_report", "admob__country_report"):
        found = micros_by(mart(warehouse, name, singer.FIRST), "date_day", "app_id")
        assert found == {key: micros for key, micros in expected.items() if key[0] <= singer.LAST_DAY}
