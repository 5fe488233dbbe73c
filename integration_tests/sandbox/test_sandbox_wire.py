"""Replies are indented and compressed by Google's rules, counted, and sent at a pace."""

import gzip
import json
from types import SimpleNamespace

import pytest

from admob_sandbox import Account, Fault
from integration_tests.sandbox.client import DETAIL, serving

ASKS_FOR_GZIP = {"Accept-Encoding": "gzip", "User-Agent": "test (gzip)"}


@pytest.fixture(params=["made afresh", "kept"])
def client(request, tmp_path):
    with serving(Account(rows_per_day=20), reply_cache=tmp_path if request.param == "kept" else None) as client:
        yield client


def on_the_wire(client, **headers):
    client.session.headers.update(ASKS_FOR_GZIP | headers)
    return client.report("mediation", DETAIL, stream=True).raw.read()


def test_a_reply_is_compressed_only_if_both_headers_say_gzip(client):
    plain = on_the_wire(client, **{"User-Agent": "test"})
    assert on_the_wire(client, **{"Accept-Encoding": "identity"}) == plain
    packed = on_the_wire(client)
    assert gzip.decompress(packed) == plain
    assert [request.bytes_sent for request in client.sandbox.requests[-2:]] == [len(plain), len(packed)]
    client.sandbox.behaviour.compresses = False
    assert on_the_wire(client) == plain


def test_json_is_indented_unless_pretty_print_is_false(client):
    indented = [client.report("mediation", DETAIL), client.get()]
    client.session.params = {"prettyPrint": "false"}
    for before, after in zip(indented, [client.report("mediation", DETAIL), client.get()], strict=True):
        assert (after.json(), "\n  " in before.text, "\n  " in after.text) == (before.json(), True, False)


def test_faults_strike_the_json_inside_a_compressed_reply_or_the_gzip_stream_itself(client):
    client.session.params = {"prettyPrint": "false"}
    whole = gzip.decompress(on_the_wire(client))
    for fault in (Fault.CUT_JSON, Fault.MISSING_FOOTER, Fault.CUT_GZIP):
        client.sandbox.inject(fault)
    assert gzip.decompress(on_the_wire(client)) == whole[: len(whole) // 2]
    assert "row" in json.loads(gzip.decompress(on_the_wire(client)))[-1]
    with pytest.raises(EOFError):
        gzip.decompress(on_the_wire(client))


def test_a_reply_is_held_back_until_its_bytes_are_due(client, monkeypatch):
    waits = []
    monkeypatch.setattr("admob_sandbox.wire.time", SimpleNamespace(monotonic=lambda: 0, sleep=waits.append))
    client.sandbox.bytes_per_second = 1000
    size = len(on_the_wire(client))
    assert waits[-1] == size / 1000
