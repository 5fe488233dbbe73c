"""Made-up figures and real ones never share a warehouse."""

import socket

import pytest

from admob_sandbox import Account
from integration_tests.pipeline.running import on_both_databases, still_sandbox

pytestmark = pytest.mark.usefixtures("connector_here", "duckdb_kept_open")

TOTALS = "admob_raw.daily_totals"
REAL = {"client_id": "real-client", "client_secret": "real-secret", "refresh_token": "real-token", "retry_attempts": 0}


@pytest.fixture
def sandbox():
    with still_sandbox(Account(rows_per_day=10, history_days=5)) as sandbox:
        yield sandbox


@pytest.fixture
def offline():
    """Requests for Google go to a proxy on loopback that refuses them."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        yield {"HTTPS_PROXY": proxy, "https_proxy": proxy, "NO_PROXY": "", "no_proxy": ""}


def test_a_real_account_is_kept_out_of_a_warehouse_of_made_up_figures(user, sandbox, offline):
    user.save(sandbox.config())
    user.load("daily_totals")
    user.save(REAL)

    assert "holds the sandbox's made-up figures" in user.load("daily_totals", exit_code=1, env=offline)

    user.save(sandbox.config())
    user.load("daily_totals")
    assert user.micros(TOTALS, "date") == sandbox.totals()


def test_the_sandbox_is_kept_out_of_a_warehouse_of_real_figures(user, sandbox):
    user.warehouse.execute("create schema admob_raw")
    user.warehouse.execute(
        f"create table {TOTALS} as select 'pub-1234567890123456' as publisher_id, 7 as estimated_earnings"
    )
    user.save(sandbox.config())

    assert "holds real figures" in user.load("daily_totals", exit_code=1)

    assert sandbox.requests == []
    assert user.micros(TOTALS, "publisher_id") == {("pub-1234567890123456",): 7_000_000}


@on_both_databases
def test_a_sync_that_loaded_nothing_leaves_the_warehouse_open_to_either(user, sandbox, offline):
    user.save(sandbox.config(refresh_token="unknown-token"))
    user.load("daily_totals", exit_code=1)
    user.save(REAL)

    assert "made-up" not in user.load("daily_totals", exit_code=1, env=offline)
    assert not user.warehouse.has_table("admob_raw", "_from_sandbox")

    user.save(sandbox.config())
    user.load("daily_totals")
    assert user.micros(TOTALS, "date") == sandbox.totals()
