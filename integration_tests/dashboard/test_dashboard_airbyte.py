"""The page on Postgres, from marts of the tables that Airbyte makes."""

import pytest

from admob_pipeline.warehouse import GOOGLE_ADS_SCHEMA, RAW_SCHEMA
from admob_sandbox import Account, Sandbox
from admob_sandbox.google_ads import stand_in_config
from integration_tests.dashboard.browser import micros
from integration_tests.dashboard.studio import day, days_ago, spent, total
from integration_tests.dbt_package.airbyte import admob_connection, google_ads_connection
from integration_tests.dbt_package.warehouses import Postgres
from integration_tests.services import transform


@pytest.mark.full
def test_each_source_has_all_its_days_when_airbyte_loads_them(postgres_url, dbt_command, dashboard_of, tmp_path):
    postgres = Postgres(postgres_url, dbt_command)
    with Sandbox([Account(rows_per_day=10, apps=2, history_days=20)]) as sandbox:
        last_day = str(day(2))
        config = sandbox.config(start_date=str(day(10)), end_date=last_day)
        ads = stand_in_config(sandbox, start_date=str(day(15)), end_date=last_day)
        postgres.store(RAW_SCHEMA, "", admob_connection(tmp_path, config)())
        postgres.store(GOOGLE_ADS_SCHEMA, "", google_ads_connection(tmp_path, ads)(ads))
        earned = total(sandbox, **days_ago(10, 2))
        cost = spent(ads, lambda fact: fact.ad, **days_ago(15, 2))
    transform(postgres.warehouse)

    dashboard = dashboard_of(postgres.warehouse)
    for section in ("apps", "ad-units", "countries", "close", "profit"):
        assert micros(dashboard.total(section)["Revenue"]) == earned
    assert micros(dashboard.total("ads")["Cost"]) == cost
    assert dashboard.rows("runs") == []
    assert "No sync has succeeded" not in dashboard.top()
