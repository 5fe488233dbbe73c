"""The dbt models, on tables with just the columns and rows that the Builder edition gives a destination."""

import json
from datetime import timedelta

import duckdb
import pytest

from admob_pipeline.warehouse import MARTS_SCHEMA, RAW_SCHEMA, Warehouse
from integration_tests.builder.edition import STREAMS, config_for, discover, read
from integration_tests.services import transform

FORMATS = {"date": "date", "date-time": "timestamptz"}
TYPES = {"string": "text", "integer": "bigint", "number": "decimal(38, 9)", "boolean": "boolean"}


def sql_type(column):
    kind = column["type"] if isinstance(column["type"], str) else column["type"][-1]
    return FORMATS.get(column.get("format"), TYPES[kind])


@pytest.mark.full
def test_the_marts_are_exact_and_no_month_is_final(sandbox, tmp_path):
    config, path = config_for(sandbox, 2), tmp_path / "admob.duckdb"
    sandbox.shorten_detail(0.2, days=[sandbox.today() - timedelta(1)], dimension="COUNTRY")
    sandbox.shorten_detail(-0.009, days=[sandbox.today() - timedelta(2)])
    result = read(config, *STREAMS)
    with duckdb.connect(path) as database:
        database.execute(f"create schema {RAW_SCHEMA}")
        for name, stream in discover(config).items():
            (file := tmp_path / f"{name}.json").write_text(json.dumps(result.rows(name)))
            columns = {key: sql_type(column) for key, column in stream["json_schema"]["properties"].items()}
            database.execute(f"create table {RAW_SCHEMA}.{name} as from read_json('{file}', columns = {columns})")
    warehouse = Warehouse.parse(str(path))

    assert not transform(warehouse).failures

    def column(sql):
        return [tuple(row.values()) for row in warehouse.query(sql.format(marts=MARTS_SCHEMA))]

    expected = {(day, micros) for (day,), micros in sandbox.totals(start=sandbox.today() - timedelta(2)).items()}
    for mart in ("app", "ad_unit", "ad_source", "country"):
        sums = f"select date_day, sum(estimated_earnings_micros) from {{marts}}.admob__{mart}_report group by 1"
        assert set(column(sums)) == expected, mart
    assert column("select distinct is_complete from {marts}.admob__days") == [(True,)]
    assert column("select difference_micros from {marts}.admob__reconciliation") == [(0,)] * 3
    assert column("select distinct is_final from {marts}.admob__monthly_close") == [(False,)]
