from contextlib import ExitStack
from datetime import datetime
from types import SimpleNamespace

import pytest

from admob_sandbox import Account, Sandbox
from integration_tests.connector.harness import Connector


@pytest.fixture
def connector(tmp_path, monkeypatch):
    connector = Connector(tmp_path)

    class Clock(datetime):
        @classmethod
        def now(cls, tz):
            return connector.now.astimezone(tz)

    monkeypatch.setattr("source_admob.sync.datetime", Clock)
    for module in ("source_admob.client.attempts", "airbyte_cdk.sources.streams.http.rate_limiting"):
        monkeypatch.setattr(f"{module}.time", SimpleNamespace(sleep=connector.waits.append))
    return connector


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
