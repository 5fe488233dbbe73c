"""Each of Google's refusals gets its own message, is not retried, and fails `check`."""

import re

import pytest

from admob_sandbox import Account
from admob_sandbox.oauth import REPORT_SCOPE
from integration_tests.connector.harness import LISTS, REPORTS, Table, ago, details, is_report, reports, revenue

INCOMPATIBLE = [{"error": {"code": 400, "message": "Requested metrics and dimensions are incompatible."}}]


def other_account(sandbox):
    sandbox.add_account(Account("pub-2"))
    return {"publisher_ids": ["pub-2"], "additional_credentials": []}


def incompatible(sandbox):
    sandbox.respond(400, INCOMPATIBLE, times=None, when=is_report)
    return {}


def test_each_refusal_of_a_login_says_what_to_do(connector, sandbox):
    logins = {
        "7 days while the OAuth app is in Testing": {"refresh_token": sandbox.add_login()},
        "Workspace policy demands that this user signs in again": {"refresh_token": sandbox.add_login()},
        "a new login won't help. Ask the administrator": {"refresh_token": sandbox.add_login()},
        "Advanced Protection": {"refresh_token": sandbox.add_login()},
        "client_id or client_secret is wrong": {"refresh_token": sandbox.add_login(), "client_secret": "another"},
        "gcloud's own OAuth client": {"refresh_token": sandbox.add_login(has_quota_project=False)},
        "Enable it under APIs & Services": {"refresh_token": sandbox.add_login(api_enabled=False)},
        "scope is too narrow": {"refresh_token": sandbox.add_login(scope="openid")},
    }
    revoked, must_sign_in, blocked, protected, *_ = (login["refresh_token"] for login in logins.values())
    sandbox.revoke(revoked)
    sandbox.require_sign_in(must_sign_in)
    sandbox.respond(400, {"error": "admin_policy_enforced"}, times=None, when=lambda request: request.login == blocked)
    sandbox.respond(400, {"error": "policy_enforced"}, times=None, when=lambda request: request.login == protected)
    first, *others = logins.values()
    config = sandbox.config(**first, additional_credentials=others)

    check, read = connector.check(config), connector.read(config, "daily_totals")

    (status,) = check.of("connectionStatus")
    assert (check.code, status["status"], read.code, connector.waits) == (0, "FAILED", 1, [])
    assert {error["failure_type"] for error in check.errors + read.errors} == {"config_error"}
    for number, advice in enumerate(logins, 1):
        (error,) = [error["message"] for error in read.errors if f"Login {number}" in error["message"]]
        assert (advice in error, advice in status["message"]) == (True, True), error


@pytest.mark.full
@pytest.mark.parametrize(
    ("cause", "advice"),
    [
        (lambda _: {"publisher_ids": ["pub-999"]}, "AdMob doesn't know this publisher id"),
        (incompatible, "doesn't say which. The usual causes are APP_VERSION_NAME"),
        (other_account, "Service accounts never work"),
        (lambda sandbox: {"refresh_token": sandbox.add_login(has_role=False)}, "role is too narrow"),
        (lambda _: {"currency_code": "XXQ"}, "Correct currency_code"),
    ],
)
def test_a_refusal_of_an_account_or_a_report_says_what_to_do(connector, sandbox, cause, advice):
    config = sandbox.config(**cause(sandbox))
    check, read = connector.check(config), connector.read(config, "daily_totals")
    (status,) = check.of("connectionStatus")
    assert (check.code, status["status"], read.code) == (0, "FAILED", 1)
    assert advice in status["message"]
    assert advice in read.error
    assert {error["failure_type"] for error in check.errors + read.errors} == {"config_error"}
    assert connector.waits == []


def test_check_reads_one_day_of_a_report_for_every_account(connector, serve):
    sandbox = serve(Account("pub-1"), Account("pub-2", rows_per_day=0))
    assert connector.check(sandbox.config(start_date="2026-01-01")).of("connectionStatus") == [{"status": "SUCCEEDED"}]
    assert sorted((request.publisher_id, request.start == request.end) for request in details(sandbox)) == [
        ("pub-1", True),
        ("pub-2", True),
    ]


@pytest.mark.full
def test_an_ordinary_account_syncs_with_every_stream_ticked(connector, serve):
    sandbox = serve(Account(rows_per_day=5, limited_access=True, has_campaigns=False))
    config = sandbox.config(initial_sync_days=3)
    result = connector.read(config, *LISTS, *REPORTS, "report_days")
    again = connector.read(config, *LISTS, *REPORTS, "report_days", state=result.state)
    for each in (result, again):
        assert (each.code, set(each.statuses.values()), each.summary["failed_requests"]) == (0, {"COMPLETE"}, 0)
        lists, campaigns = sorted(each.warnings)
        assert re.match("ad_unit_mappings, mediation_groups of .*Google limits access.*Deselect", lists)
        assert re.match("campaign_reports of .*has no campaigns", campaigns)
    empty = {name for name in [*LISTS, *REPORTS] if not result.rows(name)}
    assert empty == {"mediation_groups", "ad_unit_mappings", "campaign_reports"}
    assert sum(request.kind == "ad_unit_mappings" for request in sandbox.requests) == 2  # Not one for each ad unit.


@pytest.mark.full
def test_a_refused_campaign_report_fails_once_the_account_has_had_rows_in_it(connector, sandbox):
    table = Table("campaign_reports")
    table.sync(connector, sandbox.config())
    before = table.rows
    sandbox.respond(400, {"error": {"code": 400}}, times=None, when=is_report)
    result = table.sync(connector, sandbox.config())
    assert (result.code, table.rows) == (1, before)
    assert "has had rows" in result.error


@pytest.mark.full
def test_a_campaign_report_that_is_refused_only_for_old_days_is_not_taken_for_empty(connector, sandbox):
    sandbox.respond(400, {"error": {}}, times=None, when=lambda request: is_report(request) and request.start < ago(89))
    result = connector.read(sandbox.config(), "campaign_reports")
    costs = revenue(result.rows(), column="estimated_cost_micros")
    assert (result.code, costs) == (1, sandbox.totals("campaign", metric="ESTIMATED_COST", start=ago(89)))


@pytest.mark.full
def test_a_refused_list_of_ad_sources_can_be_deselected(connector, sandbox):
    refusal = {"error": {"code": 403, "message": "The caller does not have permission"}}
    sandbox.respond(403, refusal, times=None, when=lambda request: request.kind == "ad_sources")
    result = connector.read(sandbox.config(), "ad_sources", "apps")
    assert result.statuses == {"ad_sources": "INCOMPLETE", "apps": "COMPLETE"}
    assert "deselect the stream" in result.error
    assert "role" not in result.error


@pytest.mark.full
def test_a_report_only_scope_fails_the_lists_alone(connector, sandbox):
    result = connector.read(sandbox.config(refresh_token=sandbox.add_login(scope=REPORT_SCOPE)), "apps", "daily_totals")
    assert result.statuses == {"apps": "INCOMPLETE", "daily_totals": "COMPLETE"}
    assert "admob.readonly" in result.error


@pytest.mark.full
def test_a_custom_campaign_report_that_is_refused_fails_since_its_fields_may_be_the_cause(connector, serve):
    report = {"name": "mine", "report_type": "campaign", "metrics": ["CLICKS"]}
    result = connector.read(serve(Account(has_campaigns=False)).config(custom_reports=[report]), "mine")
    assert "has no campaigns" in result.error


def test_an_unexpected_status_is_a_system_error(connector, sandbox):
    sandbox.respond(404, "<h1>Not found</h1>", when=is_report)
    result = connector.read(sandbox.config(), "daily_totals")
    assert (result.errors[0]["failure_type"], len(reports(sandbox))) == ("system_error", 1)
    assert "HTTP 404" in result.error
