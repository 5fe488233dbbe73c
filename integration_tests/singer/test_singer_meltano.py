"""The meltano.yml of docs/singer.md, in real Meltano."""

import os
import socketserver
import subprocess
import threading

import pytest
import yaml

from admob_sandbox import Account, Sandbox
from fixed_clock import python_path
from integration_tests.services import ROOT, command, tool
from integration_tests.singer.support import FIRST, LAST_DAY, SUGGESTED, by_day, documented, query, target_url


@pytest.fixture
def proxy():
    """Stands in for the internet: it answers nothing, and keeps what was asked for."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            server.asked.append(self.rfile.readline())

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def write_project(folder, login, postgres_url):
    """The page's two files. Offline, the plugins are already installed and the sandbox stands in for Google."""
    (text,), (variables,) = documented("yaml"), documented("dotenv")
    project = yaml.safe_load(text)
    (tap,), (target,) = project["plugins"]["extractors"], project["plugins"]["loaders"]
    del tap["pip_url"], target["pip_url"]
    script = folder / "tap.sh"  # Meltano removes PYTHONPATH, and the tap must be this checkout's.
    script.write_text(f'#!/bin/sh\nPYTHONPATH="{python_path(ROOT)}" exec "{command("tap-admob")}" "$@"\n')
    script.chmod(0o755)
    tap["executable"], target["executable"] = str(script), tool("target-postgres", "target-postgres")
    tap["config"] |= {key: login[key] for key in ("api_url", "token_url")}
    (folder / "meltano.yml").write_text(yaml.safe_dump(project))
    values = {f"TAP_ADMOB_{key.upper()}": value for key, value in login.items()}
    values["TARGET_POSTGRES_SQLALCHEMY_URL"] = target_url(postgres_url)
    names = [line.partition("=")[0] for line in variables.splitlines()]
    (folder / ".env").write_text("".join(f"{name}={values[name]}\n" for name in names))


@pytest.mark.external
def test_the_documented_project_keeps_its_state_through_a_failed_run(tmp_path, postgres_url, proxy):
    address = f"http://127.0.0.1:{proxy.server_address[1]}"
    offline = dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), address)
    environment = os.environ | offline | {"no_proxy": "127.0.0.1", "MELTANO_CLI_DISABLE_VERSION_CHECK": "true"}
    arguments = [tool("meltano", "meltano"), "run", "tap-admob", "target-postgres"]

    with Sandbox([Account(rows_per_day=5, history_days=60, apps=2)]) as sandbox:
        write_project(tmp_path, sandbox.config(), postgres_url)

        def run(code=0):
            """Checks the finished days in Postgres."""
            done = subprocess.run(arguments, cwd=tmp_path, env=environment, capture_output=True, text=True)
            assert done.returncode == code, done.stderr
            assert sandbox.config()["refresh_token"] not in done.stdout + done.stderr
            loaded = by_day(query(postgres_url, f"select * from admob.mediation_reports where date <= '{LAST_DAY}'"))
            assert loaded == {(FIRST, str(day)): micros for (day,), micros in sandbox.totals(end=LAST_DAY).items()}

        sandbox.respond(403, {"error": {"code": 403}}, times=None, when=lambda request: request.kind == "network")
        run(code=1)
        sandbox.clear_faults()
        sandbox.restate(LAST_DAY, scale=2, remove=0.5)
        run()

    rows = query(postgres_url, f"select date, synced_at from admob.mediation_reports where date <= '{LAST_DAY}'")
    latest = max(row["synced_at"] for row in rows)
    assert {row["date"] for row in rows if row["synced_at"] == latest} == {LAST_DAY}
    tables = query(postgres_url, "select table_name from information_schema.tables where table_schema = 'admob'")
    assert {table["table_name"] for table in tables} == SUGGESTED
    assert proxy.asked == []
