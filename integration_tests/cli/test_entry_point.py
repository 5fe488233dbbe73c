"""`admob` as a process: its help, its version, and where its secrets go."""

import re
import subprocess
import sys
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import psutil
import pytest

from admob_pipeline.__main__ import COMMANDS
from admob_sandbox import Account
from integration_tests.monitoring.support import HOOK_SECRET, webhook_server
from integration_tests.pipeline.running import User, admob, still_sandbox, wait_for
from integration_tests.services import command

SLOW_LIBRARIES = {"airbyte_cdk", "dbt", "duckdb", "mcp", "numpy", "pandas", "psycopg2", "pyarrow", "requests"}
DATABASE_PASSWORD = "postgres-test-password"


def test_the_help_lists_every_command_and_loads_no_slow_library():
    arguments = [sys.executable, "-X", "importtime", command("admob"), "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)

    imported = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert re.findall(r"^  (\w+)  ", done.stdout, re.MULTILINE) == list(COMMANDS)
    assert "typer" in imported
    assert not imported & SLOW_LIBRARIES


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_its_own_help(name):
    done = admob(name, "--help")
    assert done.returncode == 0
    assert re.search(r"^  --(?!help)", done.stdout, re.MULTILINE)


def test_the_version_is_the_installed_one():
    assert admob("--version").stdout == f"admob {version('airbyte-source-admob')}\n"


def what_children_are_given(process, folder):
    """Looks until the process ends. Gives each child's environment by its command line, and the content of files."""
    parent, children, files = psutil.Process(process.pid), {}, set()
    while process.poll() is None:
        with suppress(psutil.Error):
            for child in parent.children(recursive=True):
                # A child that has only just been forked is still a copy of its parent.
                if (arguments := child.cmdline()) and arguments != parent.cmdline():
                    children[" ".join(arguments)] = str(child.environ())
        with suppress(OSError):
            files.update(path.read_bytes() for path in Path(folder).rglob("*") if path.is_file())
        time.sleep(0.1)
    return children, files


@pytest.mark.full
def test_a_sync_from_the_environment_gives_its_secrets_to_no_file_and_no_child_that_needs_none(tmp_path, postgres_url):
    """With the real dbt, which gets ready during the load, and builds nothing until that has ended."""
    user, marts_when_ready = User(tmp_path, postgres_url), []

    def wait_for_the_parsed_project():
        wait_for(lambda: list(tmp_path.rglob("partial_parse.msgpack")), seconds=500)
        marts_when_ready.append(user.warehouse.has_table("admob_marts", "admob__days"))

    with still_sandbox(Account(rows_per_day=10, history_days=3, apps=1)) as sandbox, webhook_server() as hook:
        sandbox.before(lambda request: request.kind == "mediation", wait_for_the_parsed_project)
        config = sandbox.config(request_timeout_seconds="600")
        settings = {f"ADMOB_{key.upper()}": value for key, value in config.items()}
        settings |= {"ADMOB_WEBHOOK_URL": hook.url, "ADMOB_DBT_CACHE": str(tmp_path / "dbt")}
        with user.start("sync", "--dashboard", "page.html", env=settings) as process:
            children, files = what_children_are_given(process, tmp_path)
            output = process.stdout.read()

    assert process.returncode == 0, output
    assert (marts_when_ready, list(user.temporary.iterdir())) == ([False], [])
    assert user.micros("admob_marts.admob__app_report", "date_day") == sandbox.totals()
    assert (tmp_path / "page.html").exists()
    [dbt] = [arguments for arguments in children if "dbt_process" in arguments]
    assert any("source_admob read" in arguments for arguments in children)
    files.update(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    for secret in (settings["ADMOB_CLIENT_SECRET"], settings["ADMOB_REFRESH_TOKEN"], HOOK_SECRET, DATABASE_PASSWORD):
        holders = [arguments for arguments, environment in children.items() if secret in environment]
        holders = [arguments for arguments in holders if "resource_tracker" not in arguments]  # It is part of dbt.
        assert holders == ([dbt] if secret == DATABASE_PASSWORD else [])
        assert secret not in f"{output} {list(children)}"
        assert not any(secret.encode() in content for content in files)
