"""A real Postgres on loopback, with a new database for each test that asks for one, and what keeps tests quick."""

import multiprocessing.util
import uuid
from contextlib import closing
from functools import partial

import psycopg2
import pytest

from integration_tests import services, warm_dbt
from integration_tests.services import postgres_server


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    services.tools_allowed = bool(item.get_closest_marker("external"))


@pytest.fixture(scope="session", autouse=True)
def dbt_is_warm(pytestconfig):
    multiprocessing.util.get_temp_dir()  # Or it would be made in the folder of whichever test builds first.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("admob_pipeline.transform.build.child", partial(warm_dbt.child, pytestconfig.cache.mkdir("dbt")))
        yield


@pytest.fixture(scope="session")
def dbt_command(pytestconfig):
    return partial(warm_dbt.command, pytestconfig.cache.mkdir("dbt"))


@pytest.fixture(scope="session")
def new_postgres_database():
    """Returns a function that makes an empty database and gives its URL."""
    with postgres_server() as server:

        def create():
            name = f"test_{uuid.uuid4().hex}"
            with closing(psycopg2.connect(f"{server}/postgres")) as connection:
                connection.autocommit = True
                connection.cursor().execute(f"create database {name}")
            return f"{server}/{name}"

        yield create


@pytest.fixture
def connector_here(monkeypatch):
    from integration_tests.pipeline.running import run_connector_here

    run_connector_here(monkeypatch)


@pytest.fixture
def duckdb_kept_open(monkeypatch):
    from integration_tests.pipeline.running import keeping_duckdb_open

    with keeping_duckdb_open(monkeypatch):
        yield


@pytest.fixture
def postgres_url(new_postgres_database):
    return new_postgres_database()
