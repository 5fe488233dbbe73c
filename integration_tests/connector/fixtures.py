from contextlib import ExitStack

import pytest

from admob_sandbox import Account, Sandbox
from integration_tests.connector.harness import Connector


@pytest.fixture
def connector(tmp_path, monkeypatch):
    return Connector(tmp_path).keep_the_time(monkeypatch)


@pytest.fixture
def serve(connector):
    """Starts a sandbox on the connector's clock."""
    with ExitStack() as stack:
        yield lambda *accounts, **options: stack.enter_context(
            Sandbox(accounts or [Account(rows_per_day=20)], clock=lambda: connector.now, **options)
        )


@pytest.fixture
def sandbox(serve):
    return serve()
