"""Replies are asked for in their smallest form, and a compressed one is held to the same rules as any other."""

import gzip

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


@pytest.mark.parametrize(
    "body",
    [EMPTY_REPORT[:-4], EMPTY_REPORT[:-8] + bytes(8), EMPTY_REPORT[:10] + b"\xff" * 20, b"[]"],
    ids=["whole JSON with no end", "wrong checksum", "garbled", "not gzip"],
)
def test_a_broken_compressed_reply_is_asked_for_again(connector, sandbox, body):
    sandbox.respond(200, body, GZIP, when=is_detail)
    result = connector.read(sandbox.config(initial_sync_days=2), "daily_totals")
    assert (result.code, revenue(result.rows())) == (0, sandbox.totals(start=ago(2)))
    assert result.summary["retries"] == 1
    assert "the compressed reply is broken" in result.warnings[0]


@pytest.mark.parametrize("is_compressed", [True, False])
def test_the_limit_on_a_replys_size_holds_for_its_unpacked_form(connector, sandbox, monkeypatch, is_compressed):
    monkeypatch.setattr("source_admob.client.transport.MAX_REPLY_BYTES", 3 * 2**20)
    sandbox.behaviour.compresses = is_compressed
    sandbox.respond(200, b" " * 4 * 2**20, when=is_report)
    result = connector.read(sandbox.config(), "daily_totals")
    (request,) = reports(sandbox)
    assert (result.code, request.bytes_sent < 2**20) == (1, is_compressed)
    assert "limit of 3 MB" in result.error


def test_an_uncompressed_reply_that_is_cut_is_asked_for_again(connector, sandbox):
    sandbox.behaviour.compresses = False
    for fault in (Fault.CUT_JSON, Fault.DROPPED_CONNECTION):
        sandbox.inject(fault, when=is_detail)
    result = connector.read(sandbox.config(initial_sync_days=2), "daily_totals")
    assert (result.summary["retries"], revenue(result.rows())) == (2, sandbox.totals(start=ago(2)))
