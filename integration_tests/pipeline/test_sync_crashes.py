"""`admob sync` is killed, loses its database, or fills the disk."""

import random
import resource
import signal
import sys
import threading
from contextlib import suppress
from itertools import product

import psutil
import pytest

from admob_pipeline import AdmobError
from admob_sandbox import Account, Fault
from integration_tests.pipeline.running import User, ago, is_gone, on_both_databases, still_sandbox
from integration_tests.services import transform

pytestmark = pytest.mark.usefixtures("connector_here")

DETAIL = "admob_raw.mediation_reports"
LOAD = ("sync", "--config", "config.json", "--no-transform", "--streams", "mediation_reports", "--part-rows", "1")
# The real command, killed at the chosen statement after it began to replace the second account's days.
KILLED = """
import itertools, os, signal, sys
from admob_pipeline import __main__
from admob_pipeline.warehouse import Session

replaced, count, last = [], itertools.count(), int(sys.argv.pop(1))

def dying(execute):
    def execute_or_die(session, *statement):
        if "date in (" in statement[0]:
            replaced.append(statement)
        if len(replaced) > 1 and next(count) == last:
            os.kill(os.getpid(), signal.SIGKILL)
        execute(session, *statement)
    return execute_or_die

for each in Session.__subclasses__():
    each.execute = dying(each.execute)
__main__.main()
"""
END_SESSIONS = (
    "select pg_terminate_backend(pid, 5000) from pg_stat_activity"
    " where datname = current_database() and pid <> pg_backend_pid()"
)


@pytest.fixture
def sandbox():
    with still_sandbox(Account(rows_per_day=20, history_days=20)) as sandbox:
        yield sandbox


@pytest.fixture
def four_accounts():
    """Each has so many rows that the connector sends its days with a state of their own, which makes them a part."""
    with still_sandbox(*(Account(f"pub-{number}", rows_per_day=100, history_days=5) for number in range(4))) as sandbox:
        yield sandbox


@pytest.mark.full
@on_both_databases
def test_kills_at_random_points_leave_whole_days_that_match_their_receipts(user, four_accounts):
    sandbox = four_accounts
    accounts = [account.publisher_id for account in sandbox.accounts]

    def truth():
        return {(each, *day): micros for each in accounts for day, micros in sandbox.totals(publisher_id=each).items()}

    user.save(sandbox.config())
    user.run(*LOAD)
    draw, old = random.Random(user.warehouse.kind), truth()
    for _ in range(2):
        for account, days in product(accounts, range(6)):
            sandbox.restate(ago(sandbox, days), account, scale=1.5, remove=0.1)
        new = truth()
        program = [sys.executable, "-c", KILLED, str(draw.randrange(1, 16))]
        user.run(*LOAD, program=program, exit_code=-signal.SIGKILL)
        stored = user.micros(DETAIL, "publisher_id", "date")
        assert all(stored.get(day) in (old.get(day), new.get(day)) for day in {*old, *new})
        receipts = user.warehouse.query("select * from admob_raw.report_days where row_count > 0")
        assert stored == {(row["publisher_id"], row["date"]): row["estimated_earnings_micros"] for row in receipts}
        assert stored not in (old, new), "the kill should fall between two parts"
        old = stored
    user.run(*LOAD)
    assert user.micros(DETAIL, "publisher_id", "date") == truth()


@pytest.mark.full
def test_a_sync_that_lost_its_lock_cannot_commit(tmp_path, postgres_url, sandbox):
    """Its sessions end as in a restart, while it waits on AdMob, and another sync runs meanwhile."""
    user, waiting, go_on = User(tmp_path, postgres_url), threading.Event(), threading.Event()
    user.save(sandbox.config(request_timeout_seconds=600))
    sandbox.before(lambda request: request.kind == "mediation", lambda: (waiting.set(), go_on.wait(300)))
    with user.start(*LOAD) as first:
        try:
            assert waiting.wait(300)
            user.warehouse.execute(END_SESSIONS)
            user.run(*LOAD)
            before = user.warehouse.query(f"select * from {DETAIL} order by id")
        finally:
            go_on.set()
        output, _ = first.communicate()
    assert first.returncode == 1
    assert "was lost, and the sync's lock with it" in output
    assert user.warehouse.query(f"select * from {DETAIL} order by id") == before
    assert user.micros(DETAIL, "date") == sandbox.totals()

    with user.warehouse.lock() as locked:
        user.warehouse.execute(END_SESSIONS)
        with pytest.raises(AdmobError, match="was lost"):
            transform(locked)


@pytest.mark.full
@pytest.mark.parametrize("room", [0, 4096, 20_000])
def test_a_first_sync_that_filled_the_disk_does_not_block_the_next(tmp_path, sandbox, room):
    user = User(tmp_path)
    user.save(sandbox.config())
    user.run(*LOAD, exit_code=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert user.warehouse.path.exists()

    user.run(*LOAD)

    assert user.micros(DETAIL, "date") == sandbox.totals()


@pytest.mark.full
def test_when_every_process_is_killed_no_secret_is_left_and_the_next_run_carries_on(tmp_path, sandbox):
    user, waiting = User(tmp_path), threading.Event()
    user.save(sandbox.config(request_timeout_seconds=600))
    sandbox.inject(Fault.HANG, when=lambda request: request.kind == "mediation" and not waiting.set())
    with user.start(*LOAD) as first:
        assert waiting.wait(300)
        processes = [*psutil.Process(first.pid).children(recursive=True), psutil.Process(first.pid)]
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(number)
    psutil.wait_procs([process for process in processes if not is_gone(process)], timeout=1)
    left = [path.read_bytes() for path in user.temporary.rglob("*") if path.is_file()]
    assert left
    assert not any(sandbox.config()[key].encode() in b"".join(left) for key in ("refresh_token", "client_secret"))

    user.run(*LOAD)

    assert user.micros(DETAIL, "date") == sandbox.totals()
