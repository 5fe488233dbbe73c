"""What is particular to the marts on Postgres."""

import re

import pytest

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.transform import dbt_environment
from admob_pipeline.warehouse import Postgres
from integration_tests.marts.raw import MARTS, mart

pytestmark = pytest.mark.full


@pytest.fixture
def postgres(build_once):
    """Its marts were built after the documented role was set up."""
    return build_once("postgres").warehouse


def test_the_documented_role_reads_marts_made_after_its_grants_and_nothing_else(postgres):
    reader = Postgres(postgres.parameters | {"user": "admob_reader"})
    assert [len(mart(reader, name)) for name in MARTS] == [len(mart(postgres, name)) for name in MARTS]
    for statement in ["select * from admob_raw.daily_totals", "delete from admob_marts.admob__app_report"]:
        with pytest.raises(AdmobError, match="permission denied"):
            reader.execute(statement)


def test_the_marts_are_indexed(postgres):
    rows = postgres.query("select indexdef from pg_indexes where tablename = 'admob__ad_unit_report'")
    columns = sorted(re.search(r"\((\w+)\)", row["indexdef"])[1] for row in rows)
    assert columns == ["ad_unit_id", "app_id", "date_day", "publisher_id"]


def test_the_url_s_options_reach_dbt(postgres):
    assert postgres.query("select distinct work_mem from sessions") == [{"work_mem": "7MB"}]


def test_models_are_built_without_nested_loops_whose_time_grows_with_the_square_of_the_days(postgres):
    settings = postgres.query("select distinct has_nested_loops from sessions where made = 'CREATE TABLE AS'")
    assert settings == [{"has_nested_loops": False}]


def test_the_password_travels_only_as_a_dbt_secret(postgres, tmp_path):
    warehouse = Postgres(postgres.parameters | {"sslmode": "disable"})
    environment = dbt_environment(warehouse, tmp_path)
    password = warehouse.parameters["password"]
    assert [name for name, value in environment.items() if password in value] == ["DBT_ENV_SECRET_PGPASSWORD"]
    assert environment["PGSSLMODE"] == "disable"
