"""Marts that dbt builds once, for every test that only reads them. A test that changes them takes a copy."""

import pytest

from integration_tests.finance.studio import Marts, load, new_sandbox, restate


@pytest.fixture(scope="session")
def marts(tmp_path_factory):
    """Each account in its own currency."""
    with new_sandbox() as sandbox:
        return load(sandbox, Marts(tmp_path_factory.mktemp("marts") / "admob.duckdb"))


@pytest.fixture(scope="session")
def restated(marts, tmp_path_factory):
    """The same, synced again after AdMob restated a final month."""
    with restate(new_sandbox()) as sandbox:
        return load(sandbox, marts.copy(tmp_path_factory.mktemp("restated")))


@pytest.fixture(scope="session")
def in_postgres(new_postgres_database):
    """In euros, and restated too."""
    with new_sandbox() as sandbox:
        marts = load(sandbox, Marts(new_postgres_database(), "EUR"))
        return load(restate(sandbox), marts)


@pytest.fixture(scope="session", params=["duckdb", pytest.param("postgres", marks=pytest.mark.full)])
def in_euros(request, tmp_path_factory):
    """From 1 May at the latest."""
    if request.param == "postgres":
        return request.getfixturevalue("in_postgres")
    with new_sandbox() as sandbox:
        return load(sandbox, Marts(tmp_path_factory.mktemp("euros") / "admob.duckdb", "EUR"), "2026-05-01")
