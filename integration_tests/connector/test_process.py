"""What only a real process shows: signals, pipes, the environment and the disk."""

import os
import signal
import socket
import threading
import time

import pytest

from admob_sandbox import Account, Fault, Sandbox
from integration_tests.connector.harness import LISTS, is_report, reports


@pytest.fixture
def live():
    with Sandbox([Account("pub-1", rows_per_day=20), Account("pub-2", rows_per_day=20)]) as sandbox:
        yield sandbox


def secrets_of(sandbox):
    return [sandbox.config()["client_secret"], *sandbox.refresh_tokens.values(), *sandbox.access_tokens]


@pytest.mark.parametrize(
    ("end", "code"),
    [
        pytest.param(lambda process: process.stdout.close(), 1, marks=pytest.mark.full),
        (lambda process: process.terminate(), 128 + signal.SIGTERM),
    ],
)
def test_a_closed_stdout_or_sigterm_ends_a_process_that_is_waiting(connector, live, end, code):
    live.inject(Fault.HANG, times=None, when=is_report)
    with connector.start(
        connector.arguments("read", live.config(request_timeout_seconds=3600), ["daily_totals"])
    ) as process:
        try:
            while not reports(live) and process.poll() is None:
                time.sleep(0.05)
            end(process)
            assert process.wait(60) == code
        finally:
            process.kill()


def test_debug_output_and_the_disk_hold_no_secret_and_no_report_body(connector, live, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("scratch")
    files = []

    def is_refused(request):
        return request.kind == "network" and request.publisher_id == "pub-1"

    def echo(request):
        files.extend(scratch.rglob("*"))
        if is_refused(request):
            live.respond(400, {"error": {"message": " ".join(secrets_of(live))}}, when=is_refused)

    live.inject(Fault.HANG, when=echo)
    arguments = connector.arguments("read", live.config(), [*LISTS[:5], "network_reports"])
    config = (connector.folder / "config.json").read_bytes()
    environment = os.environ | {"LOG_LEVEL": "debug", "TMPDIR": str(scratch), "HOME": str(scratch)}
    result = connector.process([*arguments, "--debug"], env=environment)
    assert "**** **** ****" in result.error
    assert [secret for secret in secrets_of(live) if secret in result.text] == []
    assert "networkReport:generate?prettyPrint=false gave HTTP 200" in result.text
    assert "microsValue" not in result.text
    assert (files, (connector.folder / "config.json").read_bytes()) == ([], config)


def test_a_template_error_shows_nothing_of_the_config(connector, live):
    def spoil(manifest):
        manifest["definitions"]["pages"]["retriever"]["requester"]["url"] = "{{ record }}"  # A URL has no record.

    connector.edit_manifest = spoil
    result = connector.read(live.config(), "apps")
    assert "the template `{{ record }}` failed" in result.error
    assert [secret for secret in secrets_of(live) if secret in result.text] == []


def test_an_unexpected_error_that_prints_the_config_is_masked(connector, live, monkeypatch):
    def fail(retriever, *_, **__):
        raise ValueError(retriever.config)

    monkeypatch.setattr("source_admob.components.lists.ListRetriever.read_account", fail)
    result = connector.read(live.config(), "apps")
    assert "'refresh_token': '****'" in result.text
    assert [secret for secret in secrets_of(live) if secret in result.text] == []


def test_a_password_in_netrc_is_sent_nowhere(connector, live, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password mine")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert connector.read(live.config(), "apps").code == 0
    assert {request.headers.get("authorization", "")[:6] for request in live.requests} == {"", "Bearer"}


def test_a_redirect_is_not_followed(connector, live):
    live.respond(307, "", {"Location": f"{live.url}/elsewhere"})
    assert connector.read(live.config(additional_credentials=[]), "apps").code == 1
    assert [request.kind for request in live.requests] == ["token"]


def test_https_proxy_carries_requests_for_google_and_not_for_loopback(connector, live, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for name in ("NO_PROXY", "no_proxy", "https_proxy", "http_proxy"):
            monkeypatch.delenv(name, raising=False)
        for name in ("HTTPS_PROXY", "HTTP_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        received = []

        def refuse():
            with proxy.accept()[0] as connection:
                received.append(connection.recv(4096))

        threading.Thread(target=refuse, daemon=True).start()
        assert (connector.read(live.config(), "apps").code, received) == (0, [])
        connector.check(live.config(token_url="", retry_attempts=0, additional_credentials=[]))
    assert received[0].startswith(b"CONNECT oauth2.googleapis.com:443")


def test_a_malformed_proxy_address_is_not_shown(connector, live, monkeypatch):
    monkeypatch.delenv("https_proxy", raising=False)
    monkeypatch.setenv("HTTPS_PROXY", "http://localhost:S3cretPass#@127.0.0.1:9")
    result = connector.check(live.config(token_url="", additional_credentials=[]))
    assert "HTTPS_PROXY" in result.error
    assert "S3cretPass" not in result.text


def test_a_long_error_is_masked_before_it_is_cut(connector, live):
    token = live.config()["refresh_token"]
    live.respond(400, {"error": "invalid_request", "error_description": "x" * 450 + token})
    assert token[:20] not in connector.check(live.config()).text
