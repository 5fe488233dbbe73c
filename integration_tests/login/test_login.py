"""`admob login` against the sandbox's consent screen."""

import io
import json
import os
import re
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from unittest import mock

import pytest
import requests

from admob_sandbox import READONLY_SCOPE, REPORT_SCOPE, Account, Fault, Sandbox
from integration_tests.pipeline.running import admob
from integration_tests.services import command
from source_admob.config import clean
from source_admob.run import main

FIRST, SECOND = "pub-1000000000000001", "pub-2000000000000002"


def visit(url):
    """A browser on this machine, which also asks for an icon. Nothing is pasted."""
    back = requests.get(url, allow_redirects=False, timeout=60).headers["Location"]
    assert requests.get(back.partition("?")[0] + "favicon.ico", timeout=60).status_code == 404
    requests.get(back, timeout=60).raise_for_status()
    return ""


def visit_elsewhere(url):
    """A browser on another machine. Gives what the user pastes."""
    return requests.get(url, allow_redirects=False, timeout=60).headers["Location"] + "\n"


def without_secrets(output):
    assert not re.search("Traceback|sandbox-(client-secret|refresh-token|access-token|code)", output)
    return output


@dataclass
class User:
    sandbox: Sandbox
    client_path: Path
    config_path: Path

    @property
    def config(self):
        return json.loads(self.config_path.read_bytes())

    def save(self, config):
        self.config_path.parent.mkdir(exist_ok=True)
        self.config_path.write_text(json.dumps(config), encoding="utf-8-sig")

    def log_in(self, exit_code=0):
        """In this process, with a thread for a browser."""
        with ThreadPoolExecutor() as browser, mock.patch("webbrowser.open", partial(browser.submit, visit)):
            done = admob("login", self.client_path, "--config", self.config_path)
        assert done.returncode == exit_code, done.stdout + done.stderr
        return without_secrets(done.stdout + done.stderr)

    def log_in_as_a_process(self, browse=visit, browser=None, exit_code=0):
        arguments = [command("admob"), "login", self.client_path, "--config", self.config_path]
        with subprocess.Popen(
            arguments if browser else [*arguments, "--no-browser"],
            env=os.environ | {"BROWSER": browser or "false"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            umask=0,
        ) as process:
            try:
                output = ""
                for line in process.stdout:
                    output += line
                    if line.startswith(self.sandbox.url) and not browser and (pasted := browse(line.strip())):
                        process.stdin.write(pasted)
                        process.stdin.close()
                assert process.wait() == exit_code, output
            finally:
                process.kill()
        return without_secrets(output)

    def passes_check(self):
        main(["check", "--config", str(self.config_path)], output := io.BytesIO())
        messages = map(json.loads, output.getvalue().splitlines())
        return [m["connectionStatus"]["status"] for m in messages if m["type"] == "CONNECTION_STATUS"] == ["SUCCEEDED"]


@pytest.fixture
def sandbox():
    accounts = [Account(FIRST, rows_per_day=5), Account(SECOND, "Asia/Tokyo", "JPY", rows_per_day=5)]
    with Sandbox(accounts) as sandbox:
        yield sandbox


@pytest.fixture
def user(sandbox, tmp_path):
    client_path = tmp_path / "client.json"
    client_path.write_text(json.dumps(sandbox.client_file()))
    return User(sandbox, client_path, tmp_path / "secrets" / "config.json")


def test_a_first_login_opens_the_browser_and_writes_a_private_config_that_works(user, sandbox):
    browser = f"{sys.executable} -c 'import sys, urllib.request; urllib.request.urlopen(sys.argv[1])' %s"

    output = user.log_in_as_a_process(browser=browser)

    assert f"{FIRST} (USD, America/Los_Angeles)" in output
    assert "Warning" not in output
    assert "currency_code" not in output
    asked = sandbox.requests[0].query
    assert (asked["scope"], asked["access_type"], asked["code_challenge_method"]) == (READONLY_SCOPE, "offline", "S256")
    assert "consent" in asked["prompt"].split()
    assert user.config["publisher_ids"] == [FIRST]
    assert stat.S_IMODE(user.config_path.stat().st_mode) == 0o600
    assert list(user.config_path.parent.iterdir()) == [user.config_path]
    assert user.passes_check()


def test_it_ends_by_suggesting_the_doctor_and_gives_the_environments_secrets_to_no_file_or_browser(user, monkeypatch):
    monkeypatch.setenv("ADMOB_REFRESH_TOKEN", "1//from-the-environment")
    monkeypatch.setenv("ADMOB_MORE_REFRESH_TOKENS", "1//from-the-environment-too")
    seen = user.client_path.with_name("environment.txt")
    script = f'print(os.environ, file=open("{seen}", "w"), flush=True); urllib.request.urlopen(sys.argv[1])'

    output = user.log_in_as_a_process(browser=f"{sys.executable} -c 'import os, sys, urllib.request; {script}' %s")

    assert output.splitlines()[-2] == f"  admob doctor --config {user.config_path}"
    assert "take the place of ADMOB_REFRESH_TOKEN, which" in output
    assert "BROWSER" in seen.read_text()
    assert "from-the-environment" not in seen.read_text() + user.config_path.read_text() + output


def test_without_a_browser_the_address_is_pasted_back_and_a_wrong_paste_can_be_retried(user):
    output = user.log_in_as_a_process(
        lambda url: f"{url}\n\n  '{visit_elsewhere(url).strip().removeprefix('http://')}' \r\n"
    )

    assert output.count("That isn't the address") == 1
    assert user.config["publisher_ids"] == [FIRST]


@pytest.mark.full
def test_the_address_from_another_login_is_refused(user, sandbox):
    output = user.log_in_as_a_process(lambda url: visit_elsewhere(url).replace("state=", "state=old"), exit_code=1)

    assert "without the right address" in output
    assert [request.kind for request in sandbox.requests] == ["consent"]


def test_a_second_login_with_another_client_keeps_the_first_its_account_and_every_other_key(user, sandbox):
    before = sandbox.config(additional_credentials=[], lookback_days="40", note={"owner": "Zoë"})
    user.save(before)
    other_client = sandbox.add_client()
    user.client_path.write_text(json.dumps({"installed": sandbox.client_file()["installed"] | other_client}))
    sandbox.sign_in_as(SECOND)

    output = user.log_in()

    assert f"{SECOND} (JPY, Asia/Tokyo)" in output
    assert 'JPY and USD, which are never added together. For one total, put "currency_code": "USD"' in output
    added = {"refresh_token": user.config["additional_credentials"][0]["refresh_token"], **other_client}
    assert user.config == before | {"additional_credentials": [added], "publisher_ids": [FIRST, SECOND]}
    assert stat.S_IMODE(user.config_path.stat().st_mode) == 0o600
    assert user.passes_check()


def test_a_new_secret_reaches_only_the_logins_of_its_client_and_no_token_is_saved_twice(user, sandbox):
    before, again = sandbox.config(), sandbox.refresh_tokens[SECOND]
    foreign = {"refresh_token": "1//foreign", "client_id": "another-client", "client_secret": "another-secret"}
    further = json.dumps([{"refresh_token": f" {again} ", "client_secret": "withdrawn"}, foreign])
    user.save(before | {"client_secret": "withdrawn", "additional_credentials": further})
    access_token = requests.post(before["token_url"], before | {"grant_type": "refresh_token"}, timeout=60).json()
    answer_token(200, access_token | {"refresh_token": again})(sandbox)

    user.log_in()

    assert user.config["client_secret"] == before["client_secret"]
    assert user.config["additional_credentials"] == [foreign, {"refresh_token": again}]


@pytest.mark.parametrize("publisher_ids", [[f"ca-app-{FIRST}", SECOND], None], ids=["listed", "unlisted"])
def test_logging_in_again_repairs_a_revoked_token(user, sandbox, publisher_ids):
    before = sandbox.config(publisher_ids=publisher_ids)
    user.save(before)
    sandbox.revoke(before["refresh_token"])

    output = user.log_in()

    assert "Removing the login at refresh_token" in output
    assert user.config["refresh_token"] != before["refresh_token"]
    assert user.config | {"refresh_token": before["refresh_token"]} == before
    assert user.passes_check()


def test_logins_in_more_refresh_tokens_are_tried_and_kept_like_any_other(user, sandbox):
    dead, second = sandbox.add_login(), sandbox.refresh_tokens[SECOND]
    sandbox.require_sign_in(dead)
    user.save(sandbox.config(additional_credentials=[], more_refresh_tokens=f"{dead}, {second}", currency_code="eur"))

    assert "currency_code" not in user.log_in()

    saved = [login["refresh_token"] for login in clean(user.config)["additional_credentials"]]
    assert (saved[0], len(saved), dead in saved) == (second, 2, False)


def test_a_login_that_will_expire_says_when_and_how_to_prevent_it(tmp_path):
    with Sandbox(refresh_token_expires_in=604799) as sandbox:
        (tmp_path / "client.json").write_text(json.dumps(sandbox.client_file()))
        before = datetime.now(UTC)
        output = User(sandbox, tmp_path / "client.json", tmp_path / "config.json").log_in()

    end = datetime.strptime(re.search(r"stop working on (.*?) UTC", output)[1] + "Z", "%Y-%m-%d at %H:%M%z")
    assert abs(end - before - timedelta(days=7)) < timedelta(hours=1)
    assert "Publish app" in output


def test_an_account_left_without_a_working_login_stays_listed_and_is_named(user, sandbox):
    user.save(sandbox.config(publisher_ids=f"{FIRST}, {SECOND}"))
    sandbox.revoke(sandbox.refresh_tokens[SECOND])

    assert f"no working login lists {SECOND}" in user.log_in()

    assert user.config["publisher_ids"] == f"{FIRST}, {SECOND}"
    assert sandbox.refresh_tokens[SECOND] not in user.config_path.read_text()


def test_a_login_that_cannot_be_checked_is_kept_and_the_accounts_are_not_narrowed(user, sandbox):
    user.save(sandbox.config())
    unlucky = sandbox.refresh_tokens[SECOND]
    sandbox.inject(Fault.HTML_200, when=lambda request: request.login == unlucky)

    assert "publisher_ids stays unset" in user.log_in()

    assert user.config["additional_credentials"][0] == {"refresh_token": unlucky}
    assert "publisher_ids" not in user.config


@pytest.mark.full
def test_a_web_client_works_through_its_registered_loopback_address(user, sandbox):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        registered = f"http://localhost:{probe.getsockname()[1]}/callback"
    user.client_path.write_text(
        json.dumps({"web": sandbox.client_file()["installed"] | {"redirect_uris": [registered]}})
    )

    user.log_in_as_a_process()  # With --no-browser, though the user's browser is on this machine.

    assert sandbox.requests[0].query["redirect_uri"] == registered
    assert user.config["publisher_ids"] == [FIRST]


def answer_token(status, body, headers=None):
    return lambda sandbox: sandbox.respond(status, body, headers, when=lambda request: request.kind == "token")


GRANT = {"access_token": "sandbox-access-token", "token_type": "Bearer", "expires_in": 3599}
MISHAPS = {
    "Consent was refused": Sandbox.deny_consent,
    "has no AdMob account": lambda sandbox: sandbox.sign_in_as(None),
    "AdMob API isn't enabled": lambda sandbox: setattr(sandbox, "api_enabled", False),
    "no refresh token": answer_token(200, GRANT),
    "wasn't granted": answer_token(200, GRANT | {"refresh_token": "sandbox-refresh-token", "scope": REPORT_SCOPE}),
    "download the client file again": answer_token(401, {"error": "invalid_client"}),
    "answered without a token": answer_token(200, "<html>Sign in to use this network</html>"),
    "TooManyRedirects": answer_token(307, "", {"Location": "/token"}),
    "other than JSON": lambda sandbox: sandbox.inject(Fault.HTML_200, when=lambda request: request.kind == "accounts"),
}


@pytest.mark.parametrize("message", MISHAPS)
def test_a_login_that_fails_says_why_and_leaves_the_config_alone(user, sandbox, message):
    user.save(sandbox.config())
    before = user.config_path.read_bytes()
    MISHAPS[message](sandbox)

    assert message in user.log_in(exit_code=1)
    assert user.config_path.read_bytes() == before


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"refresh_token": "sandbox-refresh-token",\n}', "(line 2, column 1)"),
        ('{"additional_credentials": ["sandbox-refresh-token"]}', "additional_credentials[0] must be a JSON object"),
        ('{"installed": {"client_secret": "sandbox-client-secret"}}', "not a config"),
    ],
)
def test_a_config_that_cannot_be_added_to_is_found_before_consent_and_never_overwritten(user, content, message):
    user.save({})
    user.config_path.write_text(content)

    output = user.log_in(exit_code=1)

    assert message in output
    assert user.sandbox.requests == []
    assert user.config_path.read_text() == content
