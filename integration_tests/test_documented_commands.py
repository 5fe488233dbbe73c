"""The commands in README.md and docs/, found by reading the pages, and run as written against the sandbox.

They are those of `admob`, `source-admob` and `tap-admob`, in blocks and in sentences. Other programs' commands need
Docker or the network, or have tests of their own in `make external-test` and `make install-test`.
"""

import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, redirect_stderr, redirect_stdout
from datetime import UTC, date, datetime
from functools import cache, partial
from unittest import mock

import pytest
import requests

from admob_pipeline.__main__ import main
from admob_sandbox import Account, Sandbox
from admob_sandbox.google_ads import stand_in_config
from fixed_clock import at
from integration_tests.monitoring.support import webhook_server
from integration_tests.pipeline.running import admob, run_connector_here
from integration_tests.services import ROOT, command

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PROGRAMS = ("admob", "source-admob", "tap-admob")
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
# Such as FILE, or the address of a service.
PLACEHOLDER = re.compile(r"[A-Z_]{4,}|…|\.\.\.|.*https?://.*")
# The docs' examples are of late 2026, and compare it with the year before.
MOMENT = datetime(2027, 1, 12, 20, tzinfo=UTC)
FIRST_DAY = date(2025, 10, 1)
MY_REPORT = {"name": "my_report", "report_type": "network", "dimensions": ["APP"], "metrics": ["CLICKS"]}
# A command that has printed one of these only waits, until the user presses Ctrl-C.
WAITING = ("Ctrl-C stops it", "Next sync at")


def commands_in(page):
    """The words of each, up to a pipe or a comment."""
    text = page.read_text(encoding="utf-8")
    lines = []
    for language, block in BLOCK.findall(text):
        if language in ("sh", "console"):
            prompt = r"\$ " if language == "console" else ""
            lines += re.findall(rf"^ *{prompt}(.*)", block.replace("\\\n", " "), re.MULTILINE)
    # In a sentence, `admob close` is a name and not a whole command.
    lines += [code for code in re.findall("`([^`]+)`", BLOCK.sub("", text)) if len(code.split()) > 2]
    for line in lines:
        if line.partition(" ")[0] in PROGRAMS:
            yield tuple(shlex.split(re.split(r" [|>]", line)[0], comments=True))


COMMANDS = sorted({words for page in PAGES for words in commands_in(page)})
WHOLE_COMMANDS = [words for words in COMMANDS if not any(map(PLACEHOLDER.fullmatch, words))]
PYTHON_EXAMPLES = [
    block
    for page in PAGES
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8"))
    if language == "python" and re.match(r"(from|import) admob_", block)
]


@cache
def options_of(name):
    return re.findall(r"--[\w-]+", admob(name, "--help").stdout)


def test_each_documented_option_of_admob_exists():
    used = {(words[1], word.partition("=")[0]) for words in COMMANDS if words[0] == "admob" for word in words[2:]}
    used = {(name, word) for name, word in used if word.startswith("--")}
    assert {("report", "--by"), ("sync", "--watch")} < used
    assert [(name, option) for name, option in used if option not in options_of(name)] == []


def write_readers_files(folder, sandbox):
    """What the docs take their reader to have."""
    config = sandbox.config(start_date=str(FIRST_DAY), custom_reports=[MY_REPORT])
    files = {
        **dict.fromkeys(["secrets/config.json", "secrets/sandbox.json", "other.json"], config),
        "secrets/catalog.json": json.loads((ROOT / "integration_tests/configured_catalog.json").read_text()),
        "secrets/google-ads.json": stand_in_config(sandbox),
        "client_secret.json": sandbox.client_file(),
        "state.json": {},
    }
    for name in ("secrets", "site", ".envs/google-ads/bin"):
        (folder / name).mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    google_ads = folder / ".envs/google-ads/bin/source-google-ads"
    google_ads.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m admob_sandbox.google_ads "$@"\n')
    google_ads.chmod(0o755)
    november = sandbox.totals(start=date(2026, 11, 1), end=date(2026, 11, 30))
    rows = [f"{day},{micros / 1e6:.2f}" for (day,), micros in november.items()]
    (folder / "export.csv").write_text("\n".join(["Date,Estimated earnings (USD)", *rows]))


@pytest.fixture(scope="module")
def synced_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documented")
    account = Account(rows_per_day=10, history_days=(MOMENT.date() - FIRST_DAY).days, has_incident=False)
    with at(MOMENT), Sandbox([account]) as sandbox, pytest.MonkeyPatch.context() as patch:
        run_connector_here(patch)
        write_readers_files(folder, sandbox)
        with chdir(folder):
            run_admob("sync")
        yield folder


@pytest.fixture
def readers_folder(synced_folder, tmp_path, monkeypatch):
    """Each command gets a copy, so that none depends on another."""
    monkeypatch.chdir(shutil.copytree(synced_folder, tmp_path / "copy"))
    with webhook_server() as hook:
        monkeypatch.setenv("ADMOB_WEBHOOK_URL", hook.url)
        yield


class Terminal(io.StringIO):
    def write(self, text):
        super().write(text)
        if any(words in text for words in WAITING):
            raise KeyboardInterrupt


def run_admob(*arguments):
    """In this process, with a browser that gives its consent."""
    with (
        redirect_stdout(terminal := Terminal()),
        redirect_stderr(terminal),
        ThreadPoolExecutor() as browser,
        mock.patch("webbrowser.open", partial(browser.submit, requests.get, timeout=60)),
        mock.patch("signal.signal"),  # pytest keeps its own handlers.
        mock.patch.dict(os.environ),
        pytest.raises(SystemExit) as ending,
    ):
        main(list(arguments))
    assert not ending.value.code, terminal.getvalue()
    assert terminal.getvalue()
    assert "Error" not in terminal.getvalue()


@pytest.mark.full
@pytest.mark.usefixtures("readers_folder")
@pytest.mark.parametrize("words", WHOLE_COMMANDS, ids=shlex.join)
def test_a_documented_command_succeeds(words, request):
    program, *arguments = words
    for index, argument in enumerate(arguments):
        if argument.startswith("postgresql://"):
            arguments[index] = request.getfixturevalue("postgres_url")
            run_admob("sync", "--destination", arguments[index])
    if program == "admob" and arguments[0] != "mcp":  # That one takes over its process's input and output.
        run_admob(*arguments)
    else:
        done = subprocess.run([command(program), *arguments], input="", capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


@pytest.mark.full
@pytest.mark.usefixtures("readers_folder")
@pytest.mark.parametrize("code", PYTHON_EXAMPLES, ids=lambda code: code.partition("\n")[0])
def test_a_documented_python_example_runs(code):
    exec(code, {})
