"""A session on either database: what it may write, and Ctrl-C during a query."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from admob_pipeline import AdmobError
from integration_tests.pipeline.running import on_both_databases, on_postgres, wait_for

# Each would run for days. DuckDB's has several parts, so that its other threads take some.
ENDLESS = {
    "duckdb": " union all ".join(f"select sum(hash(i + {n})) from range(1e14::bigint) as t(i)" for n in range(4)),
    "postgres": "select pg_sleep(1e6)",
}
RUN_A_QUERY = """
import signal, sys
from admob_pipeline.warehouse import Warehouse
signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background ignores it.
try:
    with Warehouse.parse(sys.argv[1]).connect() as session:
        print(flush=True)
        session.execute(sys.argv[2])
except KeyboardInterrupt:
    sys.exit(130)
"""
SLEEPING = "select 1 from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'"


@pytest.mark.parametrize("user", ["duckdb", "postgres"], indirect=True)
def test_ctrl_c_ends_a_running_query_and_is_no_error(user):
    warehouse = user.warehouse
    arguments = [sys.executable, "-c", RUN_A_QUERY, user.address, ENDLESS[warehouse.kind]]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            if warehouse.kind == "postgres":
                wait_for(lambda: warehouse.query(SLEEPING))
            else:
                before = psutil.Process(process.pid).cpu_times().user
                wait_for(lambda: psutil.Process(process.pid).cpu_times().user > before + 0.2)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=30) == 130
        finally:
            process.kill()
    assert warehouse.kind == "duckdb" or not warehouse.query(SLEEPING)


@on_both_databases
def test_a_query_cannot_write(user):
    user.warehouse.execute("create table notes as select 1 as number")
    with pytest.raises(AdmobError, match="read-only"):
        user.warehouse.query("delete from notes returning number")


@on_postgres
def test_a_server_that_ends_idle_transactions_does_not_take_a_syncs_lock(user):
    name = user.warehouse.parameters["dbname"]
    user.warehouse.execute(f"alter database {name} set idle_in_transaction_session_timeout = '1min'")
    show = "show idle_in_transaction_session_timeout"
    with user.warehouse.lock() as locked:
        settings = [*locked.query(show), *locked.lock_holder.query(show)]
    assert [row["idle_in_transaction_session_timeout"] for row in settings] == ["1min", "0"]


@on_postgres
def test_a_sync_that_takes_over_a_lost_lock_waits_for_the_commit_that_was_under_way(user):
    warehouse = user.warehouse
    warehouse.execute("create table notes (number int)")

    def next_syncs_view():
        with warehouse.lock() as locked, locked.transaction() as session:
            return session.query("select number from notes")

    with ThreadPoolExecutor() as threads, warehouse.lock() as first:
        with first.transaction() as session:
            session.execute("insert into notes values (1)")
            first.lock_holder.cursor.connection.close()
            view = threads.submit(next_syncs_view)
            wait_for(lambda: view.done() or warehouse.query("select 1 from pg_locks where not granted"))
        assert view.result() == [{"number": 1}]
        with pytest.raises(AdmobError, match="was lost"):
            first.execute("insert into notes values (2)")
