"""Replies are asked for in their smallest form, and a compressed one is held to the same rules as any other."""

import gzip
from itertools import repeat

import pytest

from admob_sandbox import Fault
from integration_tests.connector.harness import ago, is_detail, is_report, reports, revenue

GZIP = {"Content-Encoding": "gzip"}
EMPTY_REPORT = gzip.compress(b'[{"header": {}}, {"footer": {}}]')


def test_every_request_asks_for_gzip_and_compact_json_and_any_form_is_accepted(connector, sandbox):
    sizes = []
    for sandbox.behaviour.compresses in (True, False):
        sandbox.requests.clear()
        result = connector.read(sandbox.config(initial_sync_days=9), "apps", "mediation_reports")
        assert revenue(result.rows("mediation_reports")) == sandbox.totals(start=ago(9))
        assert all(request.asks_for_gzip for request in sandbox.requests)
        assert all(request.asks_for_compact_json for request in sandbox.requests if request.kind != "token")
        sizes.append(sandbox.bytes_sent)
    assert 3 * sizes[0] < sizes[1]


def test_a_broken_compressed_reply_is_asked_for_again(connector, sandbox):
    without_its_end, wrong_checksum = EMPTY_REPORT[:-4], EMPTY_REPORT[:-8] + bytes(8)  # Both have whole JSON.
    garbled, not_gzip = EMPTY_REPORT[:10] + b"\xff" * 20, b"[]"
    for body in (without_its_end, wrong_checksum, garbled, not_gzip):
        sandbox.respond(200, body, GZIP, when=is_detail)
    result = connector.read(sandbox.config(initial_sync_days=0, retry_attempts=4), "daily_totals")
    assert (result.code, revenue(result.rows())) == (0, sandbox.totals(start=ago(0)))
    assert sum("the compressed reply is broken" in warning for warning in result.warnings) == 4


def test_the_limit_on_a_replys_size_holds_for_its_unpacked_form(connector, sandbox, monkeypatch):
    monkeypatch.setattr("source_admob.client.transport.MAX_REPLY_BYTES", 3 * 2**20)
    sandbox.respond(200, b" " * 4 * 2**20, when=is_report)
    result = connector.read(sandbox.config(), "daily_totals")
    (request,) = reports(sandbox)
    assert (result.code, request.bytes_sent < 2**20) == (1, True)
    assert "limit of 3 MB" in result.error


@pytest.mark.full
def test_an_endless_uncompressed_reply_is_refused_at_the_stated_size(connector, sandbox):
    sandbox.behaviour.compresses = False
    sandbox.respond(200, repeat(b" " * 2**20, 600), when=is_report)
    result = connector.read(sandbox.config(), "daily_totals")
    assert (result.code, len(reports(sandbox))) == (1, 1)
    assert "limit of 512 MB" in result.error


@pytest.mark.full
def test_an_uncompressed_reply_that_is_cut_is_asked_for_again(connector, sandbox):
    sandbox.behaviour.compresses = False
    for fault in (Fault.CUT_JSON, Fault.DROPPED_CONNECTION):
        sandbox.inject(fault, when=is_detail)
    result = connector.read(sandbox.config(initial_sync_days=2), "daily_totals")
    assert (result.summary["retries"], revenue(result.rows())) == (2, sandbox.totals(start=ago(2)))
