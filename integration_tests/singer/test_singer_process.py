"""The installed command: its two outputs, its exit code, and how it stops."""

import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from admob_sandbox import Fault
from integration_tests.services import command
from integration_tests.singer.support import SUGGESTED, Output, by_day, catalog, config, options, revenue, run_tap


def secrets_in(text, sandbox):
    secrets = [sandbox.config()["client_secret"], *sandbox.refresh_tokens.values(), *sandbox.access_tokens]
    return [secret for secret in secrets if secret.encode() in text]


def test_with_no_catalog_one_sync_reads_the_suggested_streams_and_debug_logs_leak_nothing(sandbox, tmp_path):
    debug = {"LOGLEVEL": "debug", "LOG_LEVEL": "debug", "PYTHONUNBUFFERED": "1", "PYTHONWARNINGS": "once"}

    done = run_tap(*options(tmp_path, config=config(sandbox, lookbak_days=3)), env=debug)

    assert done.returncode == 0, done.stderr
    output, described = Output(done.stdout), set()
    for message in output.messages:
        assert message["type"] in ("SCHEMA", "RECORD", "STATE")
        if message["type"] == "SCHEMA":
            described.add(message["stream"])
        assert message["type"] == "STATE" or message["stream"] in described
    assert described == SUGGESTED
    assert by_day(output.rows("mediation_reports")) == revenue(sandbox)
    assert len({row.get("synced_at") or row["checked_at"] for name in SUGGESTED for row in output.rows(name)}) == 1
    tokens = [request.login for request in sandbox.requests if request.kind == "token"]
    assert sorted(tokens) == sorted(sandbox.refresh_tokens.values())
    log = done.stderr.decode()
    assert log.count("Sync summary: ") == 1
    assert "Experimental" not in log
    assert "validation failed" not in log
    assert "Ignoring the unknown key lookbak_days" in log
    debugging = {line.split("|")[2].strip().split(".")[0] for line in log.splitlines() if "| DEBUG" in line}
    assert debugging == {"source_admob"}
    assert secrets_in(done.stdout + done.stderr, sandbox) == []


@pytest.mark.full
def test_a_failure_exits_1_with_the_connectors_message_masked_under_any_log_handler(sandbox, tmp_path):
    echo = {"error": {"code": 400, "message": f"Refused for {sandbox.config()['refresh_token']} today"}}
    sandbox.respond(400, echo, times=None, when=lambda request: request.kind == "network")
    formatters = {"json": {"()": "singer_sdk.logging.StructuredFormatter"}}
    handlers = {"own": {"class": "logging.StreamHandler", "formatter": "json"}}
    logging = {"formatters": formatters, "handlers": handlers, "root": {"handlers": ["own"], "level": "DEBUG"}}
    (tmp_path / "logging.json").write_text(json.dumps({"version": 1, "disable_existing_loggers": False, **logging}))
    arguments = options(tmp_path, config=config(sandbox), catalog=catalog("network_reports", "daily_totals"))

    done = run_tap(*arguments, env={"SINGER_SDK_LOG_CONFIG": str(tmp_path / "logging.json")})

    assert done.returncode == 1
    last = json.loads(done.stderr.splitlines()[-1])["message"]
    assert last.startswith("Not fully synced: network_reports.")
    assert "Refused for **** today" in last
    assert b"Traceback" not in done.stderr
    assert secrets_in(done.stdout + done.stderr, sandbox) == []
    assert by_day(Output(done.stdout).rows("daily_totals")) == revenue(sandbox)


@pytest.mark.full
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda settings: json.dumps(settings).encode()[:-1], b"isn't valid JSON"),
        (lambda settings: settings | {"lookback_days": settings["client_secret"]}, b"lookback_days must be a whole"),
    ],
)
def test_a_bad_config_is_named_and_never_shown(sandbox, tmp_path, spoil, message):
    done = run_tap(*options(tmp_path, config=spoil(config(sandbox))), env={"LOGLEVEL": "debug"})

    assert (done.returncode, done.stdout) == (1, b"")
    assert message in done.stderr.splitlines()[-1]
    assert b"Traceback" not in done.stderr
    assert secrets_in(done.stderr, sandbox) == []


@pytest.mark.full
@pytest.mark.parametrize(
    ("stop", "code"),
    [
        pytest.param(subprocess.Popen.terminate, 128 + signal.SIGTERM, id="SIGTERM"),
        pytest.param(
            lambda process: process.stdout.close(),
            1,
            id="closed stdout",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere only the next write notices."),
        ),
    ],
)
def test_it_stops_without_waiting_for_admob_and_never_exits_0(sandbox, tmp_path, stop, code):
    waiting = threading.Event()
    sandbox.inject(Fault.HANG, None, when=lambda request: request.kind == "mediation" and not waiting.set())
    settings = config(sandbox, request_timeout_seconds=3600)
    arguments = [command("tap-admob"), *options(tmp_path, config=settings, catalog=catalog("mediation_reports"))]

    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
        try:
            assert waiting.wait(300)
            stop(process)
            assert process.wait(300) == code
        finally:
            process.kill()


@pytest.mark.full
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has /dev/full.")
def test_a_full_disk_is_named(sandbox, tmp_path):
    with Path("/dev/full").open("wb") as full:
        arguments = [command("tap-admob"), *options(tmp_path, config=config(sandbox))]
        done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE)

    assert done.returncode == 1
    assert done.stderr.endswith(b"stdout can't be written to: No space left on device.\n")


def test_without_the_extra_it_says_how_to_install_it():
    script = "import sys; sys.modules['singer_sdk'] = None; from tap_admob.__main__ import main; main()"

    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)

    assert (done.returncode, done.stdout) == (1, "")
    assert "pip install '.[singer]'" in done.stderr
