"""The audit trail, the webhook and --watch, through the real `admob sync` and connector."""

import json
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager
from datetime import timedelta

import psutil
import pytest

from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account, Fault, Sandbox
from integration_tests.monitoring.support import HOOK_SECRET, codes, status_json, webhook_server
from integration_tests.pipeline.running import admob, still_sandbox, sync
from integration_tests.services import command

QUICK = ("--no-transform", "--streams", "daily_totals")


@pytest.fixture
def sandbox():
    with Sandbox([Account(rows_per_day=20, history_days=12, apps=2)]) as sandbox:
        yield sandbox


@pytest.fixture
def config(sandbox, tmp_path):
    path = tmp_path / "config.json"
    path.write_text(json.dumps(sandbox.config(initial_sync_days=12, retry_attempts=0, request_timeout_seconds=600)))
    return path


@pytest.fixture
def hook():
    with webhook_server() as server:
        yield server


def edit(config, **changes):
    draft = config.with_suffix(".draft")
    draft.write_text(json.dumps(json.loads(config.read_text()) | changes))
    draft.replace(config)


@contextmanager
def started(*arguments):
    with subprocess.Popen(
        [command("admob"), "sync", *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(process, start):
    lines = []
    for line in process.stdout:
        lines.append(line)
        if line.startswith(start):
            return "".join(lines)
    return pytest.fail("".join(lines))


@pytest.mark.full
def test_a_good_sync_is_recorded_quietly_and_a_mismatch_reaches_the_webhook(
    sandbox, config, postgres_url, hook, connector_here
):
    destination = postgres_url
    arguments = ("sync", "--config", config, "--destination", destination)
    environment = {"ADMOB_WEBHOOK_URL": hook.url}

    assert admob(*arguments, "--no-transform", env=environment).returncode == 0

    health = status_json(destination)
    [run] = health["runs"]
    assert (codes(health), hook.posts) == ([], [])
    assert (run["status"], run["error"], run["summary"]["requests"]) == ("succeeded", None, len(sandbox.requests))
    assert run["duration_seconds"] >= run["summary"]["duration_seconds"]
    assert {row["stream"]: row["state"] for row in health["freshness"]} == dict.fromkeys(
        ("accounts", "apps", "ad_units", "ad_sources", "network_reports", "mediation_reports", "daily_totals"), "fresh"
    )

    day = sandbox.today() - timedelta(days=9)

    warehouse = Warehouse.parse(destination)
    change = (
        "set estimated_earnings_micros = estimated_earnings_micros + 5000000 where date = %s and day_row_number = 1"
    )
    warehouse.execute(f"update admob_raw.mediation_reports {change}", day)

    done = admob(*arguments, env=environment)

    assert done.returncode == 1
    assert f"receipts in report_days describe: pub-1000000000000001, 1 day(s) from {day}" in done.stderr

    health = status_json(destination)
    [mismatch] = health["reconciliation"]["mismatches"]
    assert codes(health) == ["revenue_mismatch"]
    assert (mismatch["date_day"], mismatch["difference_micros"]) == (day.isoformat(), 5_000_000)
    assert [post["alerts"] for post in hook.posts] == [health["alerts"]]
    assert (health["runs"][0]["status"], health["runs"][0]["summary"]["status"]) == ("failed", "succeeded")


@pytest.mark.full
def test_watch_outlives_failures_frees_the_file_between_runs_and_stops_when_told(sandbox, config, hook, tmp_path):
    destination = tmp_path / "admob.duckdb"
    edit(config, sync_frequency_hours="0.0001")
    is_mended = threading.Event()
    sandbox.respond(400, {"error": "invalid_grant"}, times=None, when=lambda request: not is_mended.is_set())
    arguments = ("--watch", "--config", config, "--destination", destination, "--webhook", hook.url, *QUICK)

    def slow_down(request, rows):
        """Only a run that is about to succeed gets a report."""
        edit(config, sync_frequency_hours=1000)
        return rows

    with started(*arguments) as process:
        output = read_until(process, "Posted alerts to the webhook: never_synced, consecutive_failures")
        sandbox.edit_rows(slow_down)
        is_mended.set()
        output += read_until(process, "Synced to") + read_until(process, "Next sync")
        warehouse = Warehouse.parse(destination)
        with warehouse.lock(), warehouse.connect() as session:
            runs = session.query("select * from admob_raw.admob_sync_runs order by started_at")
        process.send_signal(signal.SIGTERM)

        assert (process.wait(timeout=60), process.stdout.read()) == (0, "Stopped.\n")

    assert [run["status"] for run in (*runs[:2], runs[-1])] == ["failed", "failed", "succeeded"]
    assert "revoked" in runs[0]["error"]
    assert [codes(post) for post in hook.posts[:1]] == [["never_synced", "sync_failed"]]
    assert "mend it.\n  " in hook.posts[0]["text"]
    assert r"\n" not in hook.posts[0]["text"]
    for secret in (sandbox.config()["refresh_token"], sandbox.config()["client_secret"], HOOK_SECRET):
        assert secret not in f"{output} {runs} {hook.posts}"


@pytest.mark.full
@pytest.mark.parametrize(
    ("stop", "exit_code", "error"),
    [(signal.SIGTERM, 0, "was stopped"), (signal.SIGKILL, -signal.SIGKILL, "was killed")],
    ids=["stopped", "killed"],
)
def test_a_run_that_is_cut_short_counts_as_failed(sandbox, config, tmp_path, stop, exit_code, error):
    destination, waiting = tmp_path / "admob.duckdb", threading.Event()
    sandbox.inject(Fault.HANG, when=lambda request: request.kind == "mediation" and not waiting.set())

    with started("--watch", "--config", config, "--destination", destination, *QUICK) as process:
        assert waiting.wait(timeout=300)
        connectors = psutil.Process(process.pid).children(recursive=True)
        try:
            assert [run["status"] for run in status_json(destination)["runs"]] == ["running"]
            process.send_signal(stop)
            assert process.wait(timeout=120) == exit_code
            assert stop == signal.SIGKILL or not any(connector.is_running() for connector in connectors)
        finally:
            for connector in filter(psutil.Process.is_running, connectors):
                connector.kill()

    [run] = status_json(destination)["runs"]
    assert run["status"] == "failed"
    assert error in run["error"]


@pytest.mark.parametrize("repeat", [[], ["--watch"]], ids=["once", "watch"])
def test_a_refused_sync_leaves_no_run_and_no_alert(sandbox, config, destination, hook, repeat, connector_here):
    broken = config.with_name("broken.json")
    broken.write_text("{")
    login = {f"ADMOB_{key.upper()}": value for key, value in sandbox.config().items()}
    arguments = ("sync", "--destination", destination, "--webhook", hook.url)
    assert admob(*arguments, "--config", config, *QUICK).returncode == 0
    before = status_json(destination)["runs"]

    def assert_refused(options, cause, env=None):
        done = admob(*arguments, *repeat, *options, env=env)
        assert (done.returncode, cause in done.stderr) == (1, True), done.stderr

    assert_refused(("--config", "confg.json"), "There is no config at confg.json", env=login)
    assert_refused(("--config", broken), "isn't valid JSON")
    assert_refused(("--config", config), "lookback_days must be", env={"ADMOB_LOOKBACK_DAYS": "many"})
    assert_refused(("--config", config, "--streams", "daily_total"), "no stream named daily_total")
    Warehouse.parse(destination).execute("drop table admob_raw._from_sandbox")
    assert_refused(("--config", config), "holds real figures")

    health = status_json(destination)
    assert (health["runs"], health["alerts"], hook.posts) == (before, [], [])


def test_a_failed_sync_keeps_its_own_error_when_neither_the_post_nor_the_dashboard_works(
    sandbox, config, tmp_path, connector_here
):
    sandbox.respond(400, {"error": "invalid_grant"}, times=None)
    places = ("--destination", tmp_path / "admob.duckdb", "--dashboard", tmp_path / "page.html")

    with webhook_server(404) as hook:
        done = admob("sync", "--config", config, "--webhook", hook.url, *places, *QUICK)

    assert (done.returncode, "revoked" in done.stderr) == (1, True)
    assert "Warning: alerts were not posted" in done.stdout
    assert "Warning: the dashboard was not written" in done.stdout


def test_an_unreachable_warehouse_is_posted(config, hook):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"postgresql://admob:hunter2@127.0.0.1:{closed.getsockname()[1]}/admob"
        done = admob("sync", "--config", config, "--destination", url, "--webhook", hook.url)

    assert done.returncode == 1
    assert "Can't connect" in done.stderr
    assert [codes(post) for post in hook.posts] == [["warehouse_unavailable"]]
    assert "hunter2" not in f"{done.stdout} {done.stderr} {hook.posts}"


@pytest.mark.full
def test_each_days_digest_is_posted_once_and_tried_again_if_the_webhook_refuses_it(tmp_path, connector_here):
    destination, config = tmp_path / "admob.duckdb", tmp_path / "config.json"

    def digests_posted(*options, status=200):
        with webhook_server(status) as hook:
            env = {"ADMOB_WEBHOOK_URL": hook.url, "ADMOB_POST_DIGEST": "true"}
            assert admob("sync", "--config", config, "--destination", destination, *options, env=env).returncode == 0
        return [post["digest"] for post in hook.posts if "digest" in post]

    with Sandbox([Account(rows_per_day=10, history_days=6, apps=1)]) as sandbox:
        day = sandbox.today() - timedelta(days=3)
        config.write_text(json.dumps(sandbox.config(end_date=str(day))))
        [refused] = digests_posted(status=500)
        [taken] = digests_posted(*QUICK)
        assert digests_posted(*QUICK) == []
        assert taken == json.loads(admob("digest", "--json", "--destination", destination).stdout)
        edit(config, end_date=str(day + timedelta(days=1)))
        [following] = digests_posted()

    assert [each["day"] for each in (refused, taken, following)] == [str(day), str(day), str(day + timedelta(days=1))]


def test_a_digest_with_no_webhook_is_refused_before_the_sync(config, tmp_path):
    done = admob("sync", "--digest", "--config", config, "--destination", tmp_path / "admob.duckdb")

    assert (done.returncode, "ADMOB_WEBHOOK_URL" in done.stderr) == (1, True)
    assert not (tmp_path / "admob.duckdb").exists()


@pytest.mark.full
def test_status_gives_what_the_detail_lacks_or_exceeds_and_tells_namesake_apps_apart(tmp_path, connector_here):
    destination = tmp_path / "admob.duckdb"
    with still_sandbox(Account(rows_per_day=40, history_days=45, apps=2)) as sandbox:
        short_day, over_day = (sandbox.today() - timedelta(days) for days in (5, 4))
        sandbox.shorten_detail(0.6, days=[short_day], dimension="AD_SOURCE")
        sandbox.shorten_detail(-0.04, days=[over_day], dimension="AD_SOURCE")
        assert sync(sandbox.config(), destination).returncode == 0
    [rows] = Warehouse.parse(destination).query(
        "select sum(estimated_earnings_micros) as micros from admob_raw.mediation_reports where app_id is not null"
    )

    health = status_json(destination)

    [found] = health["unattributed"]
    assert (found["stream"], found["days"], found["last_day"]) == ("mediation_reports", 2, str(over_day))
    assert found["unattributed_micros"] == sum(sandbox.totals().values()) - rows["micros"]
    [alert] = [alert for alert in health["alerts"] if alert["code"] == "revenue_mismatch"]
    assert f"on 1 settled day(s) of the last 35, most recently {short_day} in mediation_reports" in alert["message"]
    assert "Pebble Quest (Android)" in [each["app_label"] for each in health["anomalies"]]
