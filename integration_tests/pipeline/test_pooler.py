"""Postgres behind a real pgbouncer that pools by transaction, as Supabase's and Neon's poolers do."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlsplit

import psycopg2
import pytest

from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account
from integration_tests.pipeline.running import User, ago, still_sandbox, wait_for
from integration_tests.services import unavailable

pytestmark = pytest.mark.usefixtures("connector_here")

POOL_SIZE = 5
# In turn, so that no client gets back the server connection that it had. The time zone is no client's own.
SETTINGS = """
[databases]
* = host=127.0.0.1 port={server_port} user=admob timezone=Asia/Tokyo
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = {pool_size}
server_round_robin = 1
"""
WHAT_A_CLIENT_FINDS = """
    select
        current_setting('transaction_read_only'),
        current_setting('TimeZone'),
        array(select name from pg_settings where source = 'session' and name !~ '^(application|Time|transaction)'),
        array(select relname from pg_class where relnamespace = pg_my_temp_schema()),
        array(select objid from pg_locks where locktype = 'advisory' and pid = pg_backend_pid())
"""
NOTHING_OF_OURS = [("off", "Asia/Tokyo", [], [], [])] * POOL_SIZE


@pytest.fixture
def pooled_url(postgres_url):
    program = shutil.which("pgbouncer", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
    if not program:
        unavailable("pgbouncer is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server_port = urlsplit(postgres_url).port
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.

    def is_listening():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    with tempfile.NamedTemporaryFile(suffix=".ini") as file:
        Path(file.name).write_text(SETTINGS.format(server_port=server_port, port=port, pool_size=POOL_SIZE))
        Path(file.name).chmod(0o644)
        with subprocess.Popen([program, "--quiet", file.name], user=user) as pooler:
            try:
                wait_for(is_listening)
                yield postgres_url.replace(f":{server_port}/", f":{port}/")
            finally:
                pooler.kill()


@pytest.fixture
def sandbox():
    with still_sandbox(Account(rows_per_day=10, history_days=5, apps=2)) as sandbox:
        yield sandbox


@pytest.fixture
def user(tmp_path, pooled_url, sandbox):
    assert what_other_programs_find(pooled_url) == NOTHING_OF_OURS  # This also fills the pool.
    user = User(tmp_path, pooled_url)
    user.save(sandbox.config())
    return user


def what_other_programs_find(url):
    """On every server connection of the pool, since each client keeps its transaction open."""
    with ExitStack() as stack:
        cursors = [stack.enter_context(closing(psycopg2.connect(url))).cursor() for _ in range(POOL_SIZE)]
        for cursor in cursors:
            stack.callback(cursor.connection.rollback)
            cursor.execute(WHAT_A_CLIENT_FINDS)
        return [cursor.fetchone() for cursor in cursors]


def test_syncs_in_turn_and_status_work_and_leave_nothing_to_other_programs(user, sandbox):
    user.load("daily_totals")
    health = user.status()
    assert what_other_programs_find(user.destination) == NOTHING_OF_OURS
    assert (health["healthy"], health["runs"][0]["started_at"][-1]) == (True, "Z")

    sandbox.restate(ago(sandbox, 1), scale=2)
    user.load("daily_totals")

    assert user.micros("admob_raw.daily_totals", "date") == sandbox.totals()
    assert what_other_programs_find(user.destination) == NOTHING_OF_OURS


def test_a_running_sync_keeps_out_another_that_comes_by_either_port(user, postgres_url, monkeypatch):
    monkeypatch.setattr("admob_pipeline.warehouse.postgres.LOCK_WAIT_SECONDS", 0.05)
    with Warehouse.parse(user.destination).lock():
        for destination in (user.destination, postgres_url):
            assert "Another sync is running" in user.load("daily_totals", "--destination", destination, exit_code=1)
    assert what_other_programs_find(user.destination) == NOTHING_OF_OURS


@pytest.mark.full
def test_the_marts_are_built_and_updated_and_dbt_leaves_nothing_either(user, sandbox):
    user.sync()
    sandbox.restate(ago(sandbox, 1), scale=2)
    user.sync()

    assert user.micros("admob_marts.admob__country_report", "date_day") == sandbox.totals()
    assert what_other_programs_find(user.destination) == NOTHING_OF_OURS
