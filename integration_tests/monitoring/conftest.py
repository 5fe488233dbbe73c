import pytest

from admob_pipeline.warehouse import Warehouse
from integration_tests.monitoring.history import TABLES, succeed
from integration_tests.pipeline.running import DATABASES


@pytest.fixture(params=DATABASES)
def destination(request, tmp_path):
    return str(tmp_path / "admob.duckdb") if request.param == "duckdb" else request.getfixturevalue("postgres_url")


@pytest.fixture
def warehouse(destination):
    """Just synced."""
    warehouse = Warehouse.parse(destination)
    succeed(warehouse)
    warehouse.execute(TABLES)
    return warehouse
