"""Will a sync work? Each side of what `admob doctor` checks of logins, access, the clock and size."""

import json
import socket
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from admob_sandbox import REPORT_SCOPE, Account, Fault, Sandbox
from integration_tests.services import command

SMALL = Account(rows_per_day=40, history_days=20)
SECOND = Account("pub-2000000000000002", rows_per_day=20, history_days=10)
REPORT_KINDS = ("network", "mediation", "campaign")


def report_requests(sandbox):
    return [request for request in sandbox.requests if request.kind in REPORT_KINDS]


def test_the_installed_command_passes_a_sound_account_and_only_reads(sandbox, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(sandbox.config()))
    arguments = [command("admob"), "doctor", "--config", "config.json"]
    result = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)

    assert (result.returncode, result.stderr) == (0, "")
    assert "  ok       The rows of mediation_reports add up to AdMob's total, over 7 settled days.\n" in result.stdout
    assert "\nSyncs will work.\n" in result.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["config.json"]
    assert {request.kind for request in sandbox.requests if request.method != "GET"} == {"token", *REPORT_KINDS}


def test_a_sound_account_has_one_note_and_a_true_estimate(doctor, sandbox):
    result = doctor(sandbox.config(initial_sync_days=9))

    assert result.exit_code == 0
    assert json.loads(result.printed)["syncs_will_work"] is True
    assert {(each["check"], each["verdict"]) for each in result.findings if each["verdict"] != "ok"} == {
        ("earnings_by", "note"),  # Serving restriction, as Google documents.
        ("second_account", "unknown"),
    }
    assert len(result.one("lists")["figures"]["streams"]) == 6
    assert result.one("speed")["figures"]["requests"] == len(report_requests(sandbox))
    first = sandbox.today() - timedelta(9)
    rows = [
        *sandbox.totals(by=["DATE", "AD_UNIT", "COUNTRY", "AD_SOURCE_INSTANCE"], start=first),
        *sandbox.totals("network", by=["DATE", "AD_UNIT", "COUNTRY"], start=first),
        *sandbox.totals(by=["DATE", "APP"], start=first),
    ]
    assert result.one("first_sync", days=10)["figures"]["rows"] == pytest.approx(len(rows), rel=0.1)


def revoked(sandbox):
    token = sandbox.add_login()
    sandbox.revoke(token)
    return {"refresh_token": token}


def without_an_account(sandbox):
    token = sandbox.add_login()
    sandbox.switch_account(token, None)
    return {"refresh_token": token}


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        (revoked, "Tokens last only 7 days while the OAuth app is in Testing"),
        (without_an_account, "this Google user has no AdMob account"),
        (lambda _: {"client_secret": "another-clients-secret"}, "The client_id or client_secret is wrong"),
        (lambda sandbox: {"refresh_token": sandbox.add_login(api_enabled=False)}, "The AdMob API isn't enabled"),
        (lambda sandbox: {"refresh_token": sandbox.add_login(has_role=False)}, "AdMob role is too narrow"),
        (lambda sandbox: {"refresh_token": sandbox.add_login(scope=REPORT_SCOPE)}, "auth/admob.readonly"),
        (lambda _: {"publisher_ids": ["pub-9999999999999999"]}, "Add a login for it, or remove it from publisher_ids"),
        (lambda _: {"lookback_days": "many"}, "lookback_days must be"),
    ],
)
def test_each_problem_comes_with_the_connectors_fix(doctor, sandbox, settings, fix):
    result = doctor(sandbox.config(**settings(sandbox)))

    assert result.exit_code == 1
    assert any(fix in each["quote"] for each in result.findings if each["verdict"] == "problem"), result.printed


def test_a_failed_connection_keeps_its_cause(doctor, sandbox):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        result = doctor(sandbox.config(token_url=f"http://127.0.0.1:{not_listening.getsockname()[1]}/token"))
    assert result.exit_code == 1
    assert "Connection refused" in result.one("token")["quote"]
    assert "127.0.0.1" not in result.printed


def test_a_narrow_scope_and_a_short_lifetime_are_named(doctor):
    with Sandbox([SMALL], refresh_token_expires_in=604_799) as sandbox:
        result = doctor(sandbox.config(refresh_token=sandbox.add_login(scope=REPORT_SCOPE)))
    assert result.one("scope", scopes=["admob.report"])["verdict"] == "note"
    assert result.one("lifetime", days=7)["verdict"] == "note"
    assert result.one("lists")["figures"]["streams"] == ["ad_sources"]


def test_a_dead_backup_login_stops_no_sync(doctor, sandbox):
    config = sandbox.config(additional_credentials=[revoked(sandbox)], publisher_ids=[SMALL.publisher_id])
    result = doctor(config)
    assert (result.exit_code, result.one("token", "Login 2")["verdict"]) == (0, "note")


def test_what_an_ordinary_account_is_refused_stops_no_sync(doctor):
    with Sandbox([Account(rows_per_day=20, history_days=10, has_campaigns=False, limited_access=True)]) as sandbox:
        result = doctor(sandbox.config())
    assert result.exit_code == 0
    refused = [stream for finding in result.all("refused") for stream in finding["figures"]["streams"]]
    assert refused == ["mediation_groups", "ad_unit_mappings", "campaign_reports"]


def test_an_account_without_traffic_syncs_and_settles_nothing(doctor):
    with Sandbox([Account(rows_per_day=0)]) as sandbox:
        result = doctor(sandbox.config())
    assert result.exit_code == 0
    assert {each["verdict"] for check in ("adds_up", "types", "unit") for each in result.all(check)} == {"unknown"}


@pytest.mark.parametrize("can_read", [True, False])
def test_a_second_account_by_id(doctor, can_read):
    with Sandbox([SMALL, SECOND]) as sandbox:
        token = sandbox.add_login(also_reads=[SECOND.publisher_id] if can_read else [])
        result = doctor(sandbox.config(refresh_token=token))
    assert result.exit_code == 0
    assert result.one("second_account", "Login 1")["figures"] == {"is_readable": can_read}
    assert [result.one("totals_history", f"Account {number}")["figures"]["days"] for number in (1, 2)] == [20, 10]


@pytest.mark.parametrize(("hours_ahead", "verdict", "exit_code"), [(-2, "note", 0), (24 * 400, "problem", 1)])
def test_a_wrong_clock_is_named_and_misleads_no_other_check(doctor, hours_ahead, verdict, exit_code):
    with Sandbox([SMALL], clock=lambda: datetime.now(UTC) - timedelta(hours=hours_ahead)) as sandbox:
        result = doctor(sandbox.config())
    assert (result.exit_code, result.one("clock")["verdict"]) == (exit_code, verdict)
    assert result.one("clock")["figures"]["seconds_ahead"] == pytest.approx(hours_ahead * 3600, abs=60)
    assert {finding["verdict"] for finding in result.all("adds_up")} == {"ok"}


def test_a_custom_report_that_admob_refuses_is_a_problem(doctor, sandbox):
    sandbox.behaviour.has_earnings_by_version = False
    report = {"report_type": "mediation", "metrics": ["ESTIMATED_EARNINGS"]}
    custom = [report | {"name": "fine"}, report | {"name": "by_version", "dimensions": ["APP_VERSION_NAME"]}]
    result = doctor(sandbox.config(custom_reports=custom))
    assert result.exit_code == 1
    assert "can't combine" in result.one("refused", streams=["custom report 2"])["quote"]
    assert result.one("reports")["figures"]["custom report 1"] == 1


def test_one_passing_failure_is_retried(doctor, sandbox):
    sandbox.inject(Fault.UNAVAILABLE_HTML, when=lambda request: request.kind == "token")
    sandbox.inject(Fault.CUT_JSON, when=lambda request: request.kind == "network")
    sandbox.inject(Fault.UNAVAILABLE_HTML, when=lambda request: request.kind == "apps")
    result = doctor(sandbox.config())
    assert (result.exit_code, result.all("refused")) == (0, [])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Fault.RATE_LIMIT_RETRY_AFTER, "quota"),
        (Fault.ERROR_ELEMENT, "the reply holds an error (Internal error encountered.)"),
    ],
)
def test_reports_that_keep_failing_end_the_checks_early(doctor, sandbox, fault, cause):
    sandbox.inject(fault, times=None, when=lambda request: request.kind in REPORT_KINDS, seconds=30)
    result = doctor(sandbox.config())
    assert result.exit_code == 1
    assert cause in result.all("refused")[0]["quote"]
    assert len(report_requests(sandbox)) <= 4


def test_an_account_gets_at_most_60_report_requests(doctor, sandbox):
    custom = [{"name": f"report_{number}", "report_type": "network", "metrics": ["CLICKS"]} for number in range(50)]
    sandbox.inject(Fault.CUT_JSON, when=lambda request: request.kind == "network")
    sandbox.inject(Fault.TOKEN_EXPIRES, when=lambda request: request.kind == "campaign")
    result = doctor(sandbox.config(custom_reports=custom))
    assert result.exit_code == 0
    assert len(report_requests(sandbox)) == 60
    assert "how far back reports go" in result.one("not_checked")["text"]


def test_slow_reports_are_timed(doctor, sandbox):
    sandbox.latency = lambda request: 0.3 if request.kind == "campaign" else 0
    assert doctor(sandbox.config()).one("speed")["figures"]["slowest_seconds"] >= 0.3
