"""Each fault does what its name says, as often and as selectively as it is told to."""

import http.client
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import pytest
import requests

from admob_sandbox import Fault, Sandbox
from integration_tests.sandbox.client import DETAIL, Client, serving, summed

CALLS = {
    "token": Client.token,
    "list": Client.get,
    "report": Client.report,
    "campaign": lambda client: client.report("campaign", ["DATE"], ["CLICKS"]),
}
every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


@pytest.fixture
def client():
    with serving() as client:
        yield client


@pytest.mark.full
@every_call
@pytest.mark.parametrize(
    ("fault", "status", "start", "retry_after"),
    [
        (Fault.RATE_LIMIT, 429, ("{", "[{"), None),
        (Fault.RATE_LIMIT_RETRY_AFTER, 429, ("{", "[{"), "7"),
        (Fault.UNAVAILABLE_HTML, 503, "<!DOCTYPE", None),
        (Fault.HTML_200, 200, "<!DOCTYPE", None),
        (Fault.CUT_JSON, 200, ("{", "[{"), None),
        (Fault.EMPTY_BODY, 200, "", None),
    ],
)
def test_a_fault_spoils_one_reply_of_any_kind(client, call, fault, status, start, retry_after):
    client.sandbox.inject(fault, seconds=7)
    reply = call(client)
    assert (reply.status_code, reply.headers.get("Retry-After")) == (status, retry_after)
    assert reply.text.startswith(start)
    assert (reply.text == "") == (fault is Fault.EMPTY_BODY)
    if status == 429:
        assert "RESOURCE_EXHAUSTED" in str(reply.json())
    else:
        with pytest.raises(requests.JSONDecodeError):
            reply.json()
    assert call(client).json()
    assert [request.status for request in client.sandbox.requests[-2:]] == [status, 200]


@every_call
def test_a_connection_drops_in_the_body(client, call):
    client.sandbox.inject(Fault.DROPPED_CONNECTION)
    with pytest.raises(requests.exceptions.ChunkedEncodingError):
        call(client)
    assert call(client).json()


def test_an_expired_token_stays_dead_and_a_fresh_one_works(client):
    client.sandbox.inject(Fault.TOKEN_EXPIRES)
    assert [client.token().status_code, client.report().status_code, client.get().status_code] == [200, 401, 401]
    assert client.sign_in().rows()


@pytest.mark.parametrize(("fault", "last"), [(Fault.MISSING_FOOTER, []), (Fault.ERROR_ELEMENT, ["error"])])
def test_a_report_ends_early_in_valid_json(client, fault, last):
    client.sandbox.inject(fault)
    reply = client.sign_in().report()
    assert (reply.status_code, [key for each in reply.json() for key in each]) == (200, ["header", *["row"] * 3, *last])


def test_a_list_can_be_an_error_after_http_200(client):
    client.sandbox.inject(Fault.ERROR_ELEMENT)
    reply = client.get()
    assert (reply.status_code, reply.json()["error"]["status"]) == (200, "INTERNAL")


@pytest.mark.full
def test_a_hang_holds_up_no_other_request(client):
    client.sandbox.inject(Fault.HANG, times=None, when=lambda request: request.kind == "apps")
    with pytest.raises(requests.ReadTimeout):
        client.get(timeout=(60, 0.3))
    assert client.rows()


def test_stopping_ends_a_hang_and_frees_the_port():
    arrived = threading.Event()
    with Sandbox() as sandbox:
        sandbox.inject(Fault.HANG, when=lambda request: arrived.set() or True)
        connection = http.client.HTTPConnection("127.0.0.1", sandbox.port)
        connection.request("GET", "/v1/accounts")
        arrived.wait()
    with closing(connection), pytest.raises(ConnectionError):
        connection.getresponse()
    with serving(port=sandbox.port) as client:
        assert client.rows()


@pytest.mark.full
def test_a_trickle_keeps_coming_and_a_client_that_leaves_is_no_error(client, capfd):
    client.sandbox.inject(Fault.TRICKLE)
    with client.report(stream=True) as reply:
        assert b"".join(byte for _, byte in zip(range(4), reply.iter_content(1), strict=False)) == b"[   "
    client.report("mediation", DETAIL, stream=True).close()
    assert client.rows()
    assert capfd.readouterr() == ("", "")


def test_one_connection_serves_many_requests(client):
    with closing(http.client.HTTPConnection("127.0.0.1", client.sandbox.port)) as connection:
        for _ in range(3):
            connection.request(
                "GET", "/v1/accounts", headers={"Authorization": client.session.headers["Authorization"]}
            )
            reply = connection.getresponse()
            assert (reply.version, reply.will_close, b"publisherId" in reply.read()) == (11, False, True)


def test_a_condition_may_keep_state_and_times_holds_across_threads(client):
    seen = count()
    client.sandbox.inject(Fault.RATE_LIMIT, times=5, when=lambda request: next(seen) % 2)
    with ThreadPoolExecutor(6) as pool:
        statuses = list(pool.map(lambda _: requests.get(f"{client.sandbox.url}/v1/accounts").status_code, range(30)))
    assert (statuses.count(429), next(seen)) == (5, 10)


def test_an_endless_fault_lasts_until_it_is_cleared(client):
    client.sandbox.inject(Fault.RATE_LIMIT, times=None)
    assert {client.get().status_code for _ in range(4)} == {429}
    client.sandbox.clear_faults()
    assert client.get().status_code == 200


def test_a_canned_reply_is_sent_as_given(client):
    client.sandbox.respond(418, {"a": 1}, headers={"X-Note": "b"}, times=2, when=lambda request: request.kind == "apps")
    assert client.rows()
    replies = [client.get() for _ in range(3)]
    assert [reply.status_code for reply in replies] == [418, 418, 200]
    assert (replies[1].json(), replies[1].headers["X-Note"]) == ({"a": 1}, "b")
    client.sandbox.respond(200, iter([b"ab", b"c"]), headers={"Content-Length": "3"})
    assert client.get().content == b"abc"


def test_editing_one_row_leaves_the_other_rows_and_the_facts_alone(client):
    def plant(request, rows):
        rows[0]["dimensionValues"]["DATE"]["value"] = "20620101"
        return rows[:-1]

    clean = client.rows("mediation", DETAIL)
    client.sandbox.edit_rows(plant)
    edited = client.rows("mediation", DETAIL)
    assert (edited[0]["dimensionValues"]["DATE"], edited[1:]) == ({"value": "20620101"}, clean[1:-1])
    assert client.sandbox.requests[-1].rows == len(edited)
    client.sandbox.edit_rows(None)
    assert summed(client.rows()) == summed(clean)
