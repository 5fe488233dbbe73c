"""What `admob sync` does about bad input, other programs, secrets and terminals."""

import json
import os
import pty
import signal
import socket
import sys
from contextlib import suppress

import duckdb
import psutil
import pytest

from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account, Fault
from integration_tests.pipeline.running import User, is_gone, still_sandbox, wait_for

NAME = '[bold red]Tom\'s[/] "[/b]" :smile:'


@pytest.fixture
def sandbox():
    with still_sandbox(Account(rows_per_day=10, history_days=5)) as sandbox:
        yield sandbox


@pytest.fixture
def user(tmp_path, sandbox):
    user = User(tmp_path)
    user.save(sandbox.config())
    return user


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--config", "missing.json"], "missing.json"),
        (["--config", "notes.csv"], "valid JSON"),
        (["--destination", "notes.csv"], "not a DuckDB database"),
        (["--destination", "out.csv"], "admob report"),
        (["--destination", "Out.XLSX"], "admob report"),
        (["--destination", "config.json"], "not a DuckDB database"),
        (["--destination", "notes.csv/admob.duckdb"], "Can't write in"),
        (["--destination", "mysql://me:hush@127.0.0.1/db"], "must be the path of a DuckDB file"),
        (["--streams", "apps, nope"], "no stream named nope. The streams are: accounts"),
        (["--google-ads-command", "x"], "needs both"),
    ],
)
def test_bad_input_gets_a_message_and_no_file_is_harmed(user, connector_here, arguments, message):
    notes = user.folder / "notes.csv"
    notes.write_text("a,b\n1,2\n")
    output = user.sync(*arguments, exit_code=1)
    assert message in output
    assert "hush" not in output
    assert notes.read_text() == "a,b\n1,2\n"
    assert not list(user.folder.glob("[oO]ut.*"))


def test_postgres_that_is_not_there_is_named_without_its_password(user):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}/db"
        user.destination = f"postgresql://me:hush@{address}"
        output = user.sync(exit_code=1)
    assert f"Can't connect to postgresql://me@{address}" in output
    assert "hush" not in output


@pytest.mark.full
def test_a_file_that_is_open_elsewhere_is_explained(user):
    impatient = (
        "from admob_pipeline import __main__, warehouse as w; w.duckdb_file.FILE_WAIT_SECONDS = 0.3; __main__.main()"
    )
    with duckdb.connect(str(user.warehouse.path)):
        assert "is open in another program" in user.sync(exit_code=1, program=[sys.executable, "-c", impatient])


@pytest.mark.full
@pytest.mark.parametrize(("database", "stop"), [("duckdb", signal.SIGKILL), ("postgres", signal.SIGTERM)])
def test_a_running_sync_keeps_others_out_shows_no_secret_and_leaves_nothing(
    user, sandbox, request, connector_here, database, stop
):
    if database == "postgres":
        user.destination = request.getfixturevalue("postgres_url")
    secrets = [sandbox.config()["client_secret"], sandbox.config()["refresh_token"], "postgres-test-password"]
    sandbox.inject(Fault.HANG, times=None, when=lambda request: request.kind == "network")
    user.save(sandbox.config(request_timeout_seconds=600))
    with user.start("sync", "--config", "config.json") as first:
        try:
            wait_for(lambda: any(request.kind == "network" for request in sandbox.requests))
            assert "Another sync is running" in user.sync(exit_code=1)
            children = psutil.Process(first.pid).children(recursive=True)
            command_lines = " ".join(word for child in children for word in child.cmdline())
            assert "source_admob read" in command_lines
            assert not any(secret in command_lines for secret in secrets)
            assert {path.stat().st_mode & 0o077 for path in user.temporary.iterdir()} == {0}
        finally:
            first.send_signal(stop)
    assert first.returncode != 0
    wait_for(lambda: all(map(is_gone, children)))
    assert list(user.temporary.iterdir()) == []

    sandbox.clear_faults()
    user.save(sandbox.config(enable_debug_logging=True))
    output = user.load("daily_totals")
    tables = user.warehouse.query("select table_name from information_schema.tables where table_schema = 'admob_raw'")
    stored = [user.warehouse.query(f"select * from admob_raw.{table['table_name']}") for table in tables]
    assert not any(secret in f"{output}{stored}" for secret in [*secrets, *sandbox.access_tokens])


def test_a_config_with_a_byte_order_mark_and_an_odd_path_work(user, sandbox, connector_here):
    (user.folder / "config.json").write_text(json.dumps(sandbox.config()), encoding="utf-8-sig")
    user.destination = "new folder/it's 100% [mine]?.duckdb"
    output = user.load("daily_totals")
    assert user.micros("admob_raw.daily_totals", "date") == sandbox.totals()
    assert "\x1b" not in output
    assert f"AdMob: {len(sandbox.totals(by=('DATE', 'APP')))} rows loaded" in output

    user.warehouse.path.unlink()
    user.load("daily_totals")
    assert user.micros("admob_raw.daily_totals", "date") == sandbox.totals()


@pytest.mark.full
def test_a_terminal_gets_live_progress_and_shows_names_as_text(user, sandbox):
    user.save(sandbox.config(**{NAME: 1}))
    error = {"error": {"code": 400, "message": f"{NAME} \x1b]0;title\x07", "status": "INVALID_ARGUMENT"}}
    sandbox.respond(400, error, times=None, when=lambda request: request.kind == "network")
    ours, theirs = pty.openpty()
    shown = b""
    arguments = ["sync", "--config", "config.json", "--no-transform"]
    with user.start(*arguments, stdout=theirs, stderr=theirs, env={"TERM": "xterm", "COLUMNS": "200"}) as process:
        os.close(theirs)
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while piece := terminal.read(4096):
                shown += piece
    progress, _, failure = shown.decode().partition("Error: ")
    assert process.returncode == 1
    assert "\x1b[?25l" in progress, "the live display hides the cursor"
    assert NAME in progress
    assert NAME in failure
    assert "\x1b]0;" not in progress + failure


def test_a_google_ads_source_that_cannot_start_fails_the_sync_and_admob_is_kept(user, sandbox, connector_here):
    user.save({}, "ads.json")
    crash = f"{sys.executable} -c 'raise SystemExit(\"no licence\")'"
    output = user.load("daily_totals", "--google-ads-command", crash, "--google-ads-config", "ads.json", exit_code=1)
    assert "Google Ads: The source ended with exit code 1. no licence" in output
    assert user.micros("admob_raw.daily_totals", "date") == sandbox.totals()


@pytest.mark.full
def test_a_role_that_may_not_create_schemas_can_load_into_the_ones_it_was_given(
    user, sandbox, postgres_url, connector_here
):
    owner, role = Warehouse.parse(postgres_url), f"loader_{postgres_url[-8:]}"
    owner.execute(f"create role {role} login")
    owner.execute(f"create schema admob_raw authorization {role}")
    user.destination = postgres_url.replace("admob:postgres-test-password", role)
    user.load("daily_totals")
    assert user.micros("admob_raw.daily_totals", "date") == sandbox.totals()


def test_without_the_pipeline_extra_the_command_says_how_to_install_it(user):
    hidden = "import sys; sys.modules['typer'] = None; from admob_pipeline.__main__ import main; main()"
    assert "airbyte-source-admob[pipeline]" in user.run(program=[sys.executable, "-c", hidden], exit_code=1)
