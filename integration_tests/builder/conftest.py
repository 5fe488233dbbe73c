import time
from types import SimpleNamespace

import pytest

from admob_sandbox import Account, Sandbox


@pytest.fixture
def sandbox():
    with Sandbox([Account(rows_per_day=10, history_days=10)]) as sandbox:
        yield sandbox


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    clock = SimpleNamespace(time=time.time, sleep=lambda _: None)
    monkeypatch.setattr("airbyte_cdk.sources.streams.http.rate_limiting.time", clock)
