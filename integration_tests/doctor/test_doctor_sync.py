"""Will a sync work? The whole command, on each side of what it checks of logins, access, the clock and size."""

import json
import socket
import ssl
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
import trustme

from admob_pipeline.doctor.diagnose import check_account
from admob_pipeline.doctor.logins import check_clock
from admob_sandbox import REPORT_SCOPE, Account, Fault, Sandbox
from integration_tests.doctor.conftest import SMALL, Findings
from integration_tests.services import command

SECOND = Account("pub-2000000000000002", rows_per_day=20, history_days=10)
REPORT_KINDS = ("network", "mediation", "campaign")


def report_requests(sandbox):
    return [request for request in sandbox.requests if request.kind in REPORT_KINDS]


@pytest.mark.full
def test_the_installed_command_passes_a_sound_account_and_only_reads(sandbox, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(sandbox.config()))
    arguments = [command("admob"), "doctor", "--config", "config.json"]
    result = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)

    assert (result.returncode, result.stderr) == (0, "")
    assert "  ok       The rows of mediation_reports add up to AdMob's total, over 7 settled days.\n" in result.stdout
    assert "\nSyncs will work.\n" in result.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["config.json"]
    assert {request.kind for request in sandbox.requests if request.method != "GET"} == {"token", *REPORT_KINDS}


def test_a_sound_account_is_as_we_assume_and_gets_a_true_estimate(doctor, sandbox):
    sandbox.latency = lambda request: 0.1 if request.kind == "campaign" else 0
    result = doctor(sandbox.config(initial_sync_days=9, currency_code="JPY"))  # A conversion is no difference.

    assert (result.exit_code, json.loads(result.printed)["syncs_will_work"]) == (0, True)
    assert {(each["check"], each["verdict"]) for each in result.findings if each["verdict"] != "ok"} == {
        ("earnings_by", "note"),  # Serving restriction, as Google documents.
        ("second_account", "unknown"),
    }
    assert len(result.one("lists")["figures"]["streams"]) == 6
    assert len(result.all("adds_up", differing_days=0)) == len(result.all("two_readings", differing_rows=0)) == 4
    assert len(result.all("unit")) == 4
    assert len(result.all("earnings_by", is_answered=True, missing_percent=0)) == 3
    assert result.one("yesterday", missing_percent=0)
    assert result.one("compression", is_compressed=True)
    types = {"DATE": ["YYYYMMDD"], "OBSERVED_ECPM": ["microsValue"], "IMPRESSION_RPM": ["doubleValue"]}
    assert result.one("types", **types, AD_LOAD_LATENCY=["doubleValue"], AVERAGE_CPI=["microsValue"])
    assert result.one("totals_history")["figures"] == result.one("rows_history")["figures"] == {"days": 20}
    assert result.one("future_days")["figures"] == result.one("very_old_days")["figures"] == {"answer": "empty"}
    assert result.one("speed", requests=len(report_requests(sandbox)))["figures"]["slowest_seconds"] >= 0.1

    day = sandbox.today() - timedelta(3)
    by_source = sandbox.totals(by=["AD_SOURCE"], start=day, end=day)
    bidding = by_source["5450213213286189855",] + by_source["11198165126854996598",]
    restricted = result.one("earnings_by", dimension="SERVING_RESTRICTION")["figures"]
    assert restricted["missing_percent"] == pytest.approx(100 - 100 * bidding / sum(by_source.values()), abs=0.05)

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


def test_each_login_is_named_with_the_connectors_fix(doctor, sandbox):
    fixes = {
        "Tokens last only 7 days while the OAuth app is in Testing": revoked(sandbox),
        "this Google user has no AdMob account": without_an_account(sandbox),
        "The client_id or client_secret is wrong": {"refresh_token": sandbox.add_login(), "client_secret": "another"},
        "The AdMob API isn't enabled": {"refresh_token": sandbox.add_login(api_enabled=False)},
    }
    first, *others = fixes.values()
    result = doctor(sandbox.config(**first, additional_credentials=others))
    assert result.exit_code == 1
    for number, fix in enumerate(fixes, 1):
        finding = result.one("token", f"Login {number}")
        assert (finding["verdict"], fix in finding["quote"]) == ("problem", True), finding


def test_a_setting_that_cant_be_used_is_named(doctor, sandbox):
    result = doctor(sandbox.config(lookback_days="many"))
    assert (result.exit_code, "lookback_days must be" in result.one("config")["quote"]) == (1, True)


@pytest.mark.full
def test_each_account_that_cant_be_read_is_named_with_the_connectors_fix(doctor):
    with Sandbox([SMALL, SECOND], refresh_token_expires_in=604_799) as sandbox:
        result = doctor(
            sandbox.config(
                refresh_token=sandbox.add_login(scope=REPORT_SCOPE),
                additional_credentials=[{"refresh_token": sandbox.add_login(SECOND.publisher_id, has_role=False)}],
                publisher_ids=[SMALL.publisher_id, SECOND.publisher_id, "pub-9999999999999999"],
            )
        )
    assert result.exit_code == 1
    assert result.one("scope", "Login 1", scopes=["admob.report"])["verdict"] == "note"
    assert result.one("lifetime", "Login 1", days=7)["verdict"] == "note"
    assert result.one("lists", "Account 1")["figures"]["streams"] == ["ad_sources"]
    fixes = ["auth/admob.readonly", "AdMob role is too narrow", "Add a login for it, or remove it from publisher_ids"]
    for number, fix in enumerate(fixes, 1):
        problems = [each for each in result.findings if each["verdict"] == "problem"]
        assert any(fix in each["quote"] for each in problems if each["subject"] == f"Account {number}"), fix


@pytest.mark.full
def test_a_failed_connection_keeps_its_cause(doctor, sandbox):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        result = doctor(sandbox.config(token_url=f"http://127.0.0.1:{not_listening.getsockname()[1]}/token"))
    assert result.exit_code == 1
    assert "Connection refused" in result.one("token")["quote"]
    assert "127.0.0.1" not in result.printed


@pytest.mark.full
def test_a_certificate_that_cant_be_verified_keeps_its_advice(doctor):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with Sandbox(tls=context) as sandbox:
        quote = doctor(sandbox.config()).one("token")["quote"]
    assert ("set REQUESTS_CA_BUNDLE" in quote, "[hidden]" in quote) == (True, False), quote


@pytest.mark.full
def test_two_accounts_by_id_a_dead_backup_login_and_passing_failures_stop_no_sync(doctor):
    with Sandbox([SMALL, SECOND]) as sandbox:
        sandbox.inject(Fault.UNAVAILABLE_HTML, when=lambda request: request.kind == "token")
        sandbox.inject(Fault.CUT_JSON, when=lambda request: request.kind == "network")
        sandbox.inject(Fault.UNAVAILABLE_HTML, when=lambda request: request.kind == "apps")
        config = sandbox.config(
            refresh_token=sandbox.add_login(also_reads=[SECOND.publisher_id]),
            publisher_ids=list(sandbox.refresh_tokens),
        )
        config["additional_credentials"].append(revoked(sandbox))
        result = doctor(config)
    assert (result.exit_code, result.all("refused"), result.one("token", "Login 3")["verdict"]) == (0, [], "note")
    assert result.one("second_account", "Login 1", is_readable=True)
    assert result.one("second_account", "Login 2", is_readable=False)
    assert [result.one("totals_history", f"Account {number}")["figures"]["days"] for number in (1, 2)] == [20, 10]


@pytest.mark.full
def test_what_an_ordinary_account_is_refused_stops_no_sync(reader_of):
    _, reader = reader_of(Account(rows_per_day=20, history_days=10, has_campaigns=False, limited_access=True))
    refusals = Findings(check_account(reader)).all("refused")
    assert {finding["verdict"] for finding in refusals} == {"note"}
    refused = [stream for finding in refusals for stream in finding["figures"]["streams"]]
    assert refused == ["mediation_groups", "ad_unit_mappings", "campaign_reports"]


@pytest.mark.parametrize(("minutes_ahead", "verdict"), [(4, "ok"), (-120, "note"), (24 * 60, "problem")])
def test_a_clock_is_a_problem_once_it_is_a_day_out(minutes_ahead, verdict):
    finding = check_clock(timedelta(minutes=minutes_ahead))
    assert (finding.verdict, finding.figures["seconds_ahead"]) == (verdict, minutes_ahead * 60)


@pytest.mark.full
def test_a_wrong_clock_is_named_and_misleads_no_other_check(doctor):
    with Sandbox([SMALL], clock=lambda: datetime.now(UTC) - timedelta(days=400)) as sandbox:
        result = doctor(sandbox.config())
    assert (result.exit_code, result.one("clock")["verdict"]) == (1, "problem")
    assert result.one("clock")["figures"]["seconds_ahead"] == pytest.approx(400 * 86_400, abs=60)
    assert {finding["verdict"] for finding in result.all("adds_up")} == {"ok"}


@pytest.mark.full
def test_a_custom_report_that_admob_refuses_is_a_problem(doctor, sandbox):
    sandbox.behaviour.has_earnings_by_version = False
    report = {"report_type": "mediation", "metrics": ["ESTIMATED_EARNINGS"]}
    custom = [report | {"name": "fine"}, report | {"name": "by_version", "dimensions": ["APP_VERSION_NAME"]}]
    result = doctor(sandbox.config(custom_reports=custom))
    assert result.exit_code == 1
    assert "can't combine" in result.one("refused", streams=["custom report 2"])["quote"]
    assert result.one("reports")["figures"]["custom report 1"] == 1


@pytest.mark.full
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Fault.RATE_LIMIT_RETRY_AFTER, "would pass 5 seconds"),
        (Fault.ERROR_ELEMENT, "the reply holds an error (Internal error encountered.)"),
    ],
)
def test_reports_that_keep_failing_end_the_checks_early(reader_of, shared_probe, fault, cause):
    sandbox, reader = reader_of()
    sandbox.inject(fault, times=None, when=lambda request: request.kind in REPORT_KINDS, seconds=30)
    first, *_ = Findings(check_account(reader)).all("refused")
    assert (first["verdict"], cause in shared_probe.scrubber.scrub(first["quote"])) == ("problem", True)
    assert len(report_requests(sandbox)) <= 4


@pytest.mark.full
def test_an_account_gets_at_most_60_report_requests(doctor, sandbox):
    custom = [{"name": f"report_{number}", "report_type": "network", "metrics": ["CLICKS"]} for number in range(50)]
    sandbox.inject(Fault.CUT_JSON, when=lambda request: request.kind == "network")
    sandbox.inject(Fault.TOKEN_EXPIRES, when=lambda request: request.kind == "campaign")
    result = doctor(sandbox.config(custom_reports=custom))
    assert result.exit_code == 0
    assert len(report_requests(sandbox)) == 60
    assert "how far back reports go" in result.one("not_checked")["text"]
