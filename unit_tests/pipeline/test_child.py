"""What a child process inherits."""

import json
import os
import subprocess
import sys

import psutil

from admob_pipeline.common.child import child, scratch_folder

SECRETS = (
    "ADMOB_REFRESH_TOKEN",
    "ADMOB_ADDITIONAL_CREDENTIALS",
    "ADMOB_DESTINATION",
    "ADMOB_WEBHOOK_URL",
    "PGPASSWORD",
)
PRINT_AND_WAIT = "import json, os; print(json.dumps(dict(os.environ)), flush=True); input()"


def test_neither_a_child_nor_its_guard_inherits_a_secret(monkeypatch):
    for name in SECRETS:
        monkeypatch.setenv(name, "hush")
    monkeypatch.setenv("ADMOB_DUCKDB_MEMORY", "1GB")
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:9")
    command = [sys.executable, "-c", PRINT_AND_WAIT]

    with scratch_folder() as folder, child(command, folder, os.environ, stdin=subprocess.PIPE) as process:
        inherited = json.loads(process.stdout.readline())
        guard = psutil.Process(os.getpgid(process.pid))
        assert "hush" not in guard.environ().values()

    assert "hush" not in inherited.values()
    assert (inherited["ADMOB_DUCKDB_MEMORY"], inherited["HTTPS_PROXY"]) == ("1GB", "http://127.0.0.1:9")
