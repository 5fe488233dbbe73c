"""The client with many of one account's requests in flight. The probe makes them, so that the test says how many."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from admob_sandbox import Fault
from integration_tests.connector.harness import ago, is_report, revenue
from source_admob.client.quota import QuotaWaits
from source_admob.config import clean
from source_admob.errors import QuotaError
from source_admob.probe import Probe, Query

AT_ONCE = 12


class Client:
    def __init__(self, sandbox, **settings):
        self.sandbox = sandbox
        self.probe = Probe(clean(sandbox.config(**settings)), most_report_requests=1000)
        (self.account,) = self.probe.find_accounts().values()
        self.sync = self.probe._sync
        self.sync.pace.most_requests = AT_ONCE

    def read_day(self, age):
        query = Query(self.probe.reports["daily_totals"], ago(age), ago(age))
        return list(self.probe.ask(self.account, query).records)

    def read_together(self, once_all_wait=None):
        """Reads a day in each request. None is answered before all have arrived."""
        all_waiting, arrivals = threading.Barrier(AT_ONCE, once_all_wait, timeout=60), iter(range(1000))
        self.sandbox.latency = lambda _: next(arrivals) < AT_ONCE and 0 * all_waiting.wait()
        with ThreadPoolExecutor(AT_ONCE) as pool:
            rows = [row for day in pool.map(self.read_day, range(AT_ONCE)) for row in day]
        assert revenue(rows) == self.sandbox.totals(start=ago(AT_ONCE - 1))
        return self.sync.summary.as_dict()


@pytest.mark.full
def test_each_request_is_counted_and_keeps_its_connection(sandbox, caplog):
    sandbox.inject(Fault.CUT_GZIP, times=AT_ONCE, when=is_report)
    summary = Client(sandbox).read_together()
    assert (summary["failed_requests"], summary["retries"]) == (AT_ONCE, AT_ONCE)
    assert summary["requests"] == len(sandbox.requests)
    assert "pool is full" not in caplog.text


@pytest.mark.full
def test_a_token_that_expires_under_all_of_them_is_replaced_once(sandbox):
    client = Client(sandbox)
    (token,) = sandbox.access_tokens
    sandbox.inject(Fault.TOKEN_EXPIRES, times=None, when=lambda request: request.access_token == token)
    assert client.read_together()["token_refreshes"] == len(sandbox.access_tokens) == 2


@pytest.mark.full
def test_a_login_that_is_revoked_under_all_of_them_is_one_failover(sandbox):
    client = Client(sandbox, additional_credentials=[{"refresh_token": sandbox.add_login()}])
    summary = client.read_together(lambda: sandbox.revoke(sandbox.config()["refresh_token"]))
    assert (summary["failovers"], [warning["code"] for warning in summary["warnings"]]) == (1, ["failover"])


def test_waits_for_a_quota_that_run_side_by_side_count_once(sandbox, monkeypatch):
    all_waiting = threading.Barrier(AT_ONCE, timeout=60)
    monkeypatch.setattr("source_admob.client.attempts.time", SimpleNamespace(sleep=lambda _: all_waiting.wait()))
    sandbox.inject(Fault.RATE_LIMIT_RETRY_AFTER, times=2 * AT_ONCE, when=is_report, seconds=2)
    assert Client(sandbox).read_together()["retries"] == 2 * AT_ONCE  # The probe waits for 5 seconds in all.


@pytest.mark.full
def test_a_later_request_does_not_wait_out_the_whole_limit_again(connector, sandbox):
    client = Client(sandbox)
    client.sync.quota_waits.most_seconds, client.sync.quota_waits.least_seconds = 900, QuotaWaits().least_seconds
    sandbox.inject(Fault.RATE_LIMIT_RETRY_AFTER, times=None, when=is_report, seconds=80)
    for waits in (11, 12):
        with ThreadPoolExecutor(1) as new_thread, pytest.raises(QuotaError, match="15 minutes"):
            new_thread.submit(client.read_day, 1).result()
        assert connector.waits == [80] * waits
