"""Airbyte's standard tests, run by its own command against the sandbox."""

import json
import os
import socket
import stat
import sys
from collections import Counter
from xml.etree import ElementTree

import pytest
import yaml

from admob_sandbox import Account, Sandbox
from integration_tests.acceptance import connector_copy, run_standard_tests
from integration_tests.packaging.samples import run, sample, small_sandbox
from integration_tests.services import ROOT

STANDARD_TESTS = [
    "test_basic_read",
    "test_check",  # With the valid config,
    "test_check",  # and with the invalid one.
    "test_config_matches_spec",
    "test_discover",
    "test_fail_read_with_bad_catalog",
    "test_spec",
]


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """A request for any other host goes to this proxy, which never answers, and the test then fails."""
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.setenv(name, "127.0.0.1")
        yield
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()


def require_records_in_every_stream(copy):
    """Unlike most real accounts, the sandbox has campaigns and is granted every list."""
    path = copy / "acceptance-test-config.yml"
    settings = yaml.safe_load(path.read_text())
    [read_test] = settings["acceptance_tests"]["basic_read"]["tests"]
    del read_test["empty_streams"]
    path.write_text(yaml.safe_dump(settings))


def passed_tests(copy):
    results = ElementTree.parse(copy / "build/test-results/standard-tests-junit.xml")
    return Counter(case.get("name").partition("[")[0] for case in results.iter("testcase") if len(case) == 0)


def test_the_standard_tests_pass_with_records_in_every_stream():
    with small_sandbox(history_days=3) as sandbox, connector_copy(sample("sample_config") | sandbox.config()) as copy:
        require_records_in_every_stream(copy)
        assert run_standard_tests(copy) == 0
        assert passed_tests(copy) >= Counter(STANDARD_TESTS)

    # The invalid config would also pass if it were refused before any request.
    assert [request.kind for request in sandbox.requests if request.status == 401] == ["token"]


@pytest.mark.full
def test_the_live_command_passes_on_an_ordinary_account_and_leaves_no_secret_behind(tmp_path):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    folder_modes = set()

    def note_the_folders_that_hold_configs():
        tops = {temporary / path.relative_to(temporary).parts[0] for path in temporary.rglob("*config*.json")}
        folder_modes.update(stat.S_IMODE(top.stat().st_mode) for top in tops)

    with Sandbox([Account(rows_per_day=20, history_days=3, has_campaigns=False, limited_access=True)]) as sandbox:
        sandbox.before(lambda request: request.kind == "network", note_the_folders_that_hold_configs)
        config = tmp_path / "config.json"
        config.write_text(json.dumps(sandbox.config(initial_sync_days=3)))
        environment = os.environ | {"TMPDIR": str(temporary)}
        run(sys.executable, "-m", "integration_tests.acceptance", config, cwd=ROOT, env=environment)

    assert folder_modes == {0o700}
    assert list(temporary.iterdir()) == []
