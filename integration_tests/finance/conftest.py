"""Marts that dbt builds once, for every test that only reads them. A test that changes them takes a copy."""

import pytest

from integration_tests.finance.studio import MAIN, Marts, load, new_sandbox, restate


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
    """Converted to euros by AdMob, and restated too."""
    with new_sandbox() as sandbox:
        marts = load(sandbox, Marts(new_postgres_database(), "EUR"))
        return load(restate(sandbox), marts)


@pytest.fixture(scope="session")
def paid_in_yen(marts, tmp_path_factory):
    """As if AdMob paid MAIN in yen, and had converted them at 150 to the dollar. It saves a sync."""
    return marts.copy(
        tmp_path_factory.mktemp("paid_in_yen"),
        "update admob_marts.admob__days set account_currency_code = 'JPY',"
        f" account_earnings_micros = 150 * account_earnings_micros where publisher_id = '{MAIN.publisher_id}'",
    )
