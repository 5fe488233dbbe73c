"""What Airbyte's platform expects of a source."""

import pytest

from admob_sandbox import Account, Fault
from admob_sandbox.oauth import REPORT_SCOPE
from integration_tests.connector.harness import Table, ago, is_detail, reports, revenue

STREAM = "daily_totals"
MASKED = [{"refresh_token": "**********"}]


@pytest.fixture
def three(serve):
    return serve(*(Account(f"pub-{number}", rows_per_day=5, apps=2) for number in (1, 2, 3)))


def status_of(result):
    (status,) = result.of("connectionStatus")
    return status["status"], status.get("message", "")


@pytest.mark.parametrize("hidden", [[], MASKED], ids=["new", "after an edit"])
def test_more_refresh_tokens_are_further_logins(connector, three, hidden):
    _, second, third = three.refresh_tokens.values()
    config = three.config(additional_credentials=hidden, more_refresh_tokens=f" {second},\n{third} ")
    assert {row["publisher_id"] for row in connector.read(config, "accounts").rows()} == set(three.refresh_tokens)
    three.respond(
        400, {"error": "invalid_grant", "error_description": third}, when=lambda request: request.login == third
    )
    result = connector.read(config, "accounts")
    assert "Login 3 (in more_refresh_tokens)" in result.error
    assert third not in result.text


def test_a_login_that_the_form_masked_names_the_key_that_survives(connector, three):
    status, message = status_of(connector.check(three.config(additional_credentials=MASKED)))
    assert (status, three.requests) == ("FAILED", [])
    assert "more_refresh_tokens" in message


def test_check_passes_with_a_warning_while_any_account_can_be_read(connector, three):
    for publisher_id, expected in [("pub-1", "SUCCEEDED"), ("pub-2", "SUCCEEDED"), ("pub-3", "FAILED")]:
        three.revoke(three.refresh_tokens[publisher_id])
        result = connector.check(three.config())
        status, message = status_of(result)
        assert (status, bool(result.errors)) == (expected, expected == "FAILED")
        assert f"Login {publisher_id[-1]}" in message
        assert expected == "FAILED" or any("revoked" in warning for warning in result.warnings)


def test_check_finds_a_scope_that_is_too_narrow_for_the_lists(connector, sandbox):
    status, message = status_of(connector.check(sandbox.config(refresh_token=sandbox.add_login(scope=REPORT_SCOPE))))
    assert (status, "scope is too narrow" in message) == ("FAILED", True)


@pytest.mark.parametrize(
    ("silent", "expected"),
    [pytest.param({"pub-1"}, "SUCCEEDED", marks=pytest.mark.full), ({"pub-1", "pub-2", "pub-3"}, "FAILED")],
)
def test_check_ends_at_its_deadline(connector, three, monkeypatch, silent, expected):
    monkeypatch.setattr("source_admob.runner.check.CHECK_SECONDS", 5 if len(silent) == 1 else 0.5)
    three.inject(Fault.HANG, times=None, when=lambda request: is_detail(request) and request.publisher_id in silent)
    status, message = status_of(connector.check(three.config(request_timeout_seconds=3600)))
    assert (status, "didn't answer within" in message) == (expected, True)


def test_the_first_error_is_one_that_no_retry_can_mend(connector, three):
    three.inject(Fault.UNAVAILABLE_HTML, times=None, when=lambda request: request.kind == "apps")
    three.shorten_detail(-1, "pub-3")
    connector.workers = 1
    result = connector.read(three.config(start_date=str(ago(5))), "apps", STREAM)
    assert [error["failure_type"] for error in result.errors] == ["config_error", "transient_error"]
    assert result.errors[1]["message"].startswith("apps of pub-1, pub-2, pub-3: gave up")  # Each cause once.
    assert result.of("log")[-1]["summary"] == result.summary
    assert [(each["streams"], each["publisher_ids"]) for each in result.summary["failures"]] == [
        ([STREAM], ["pub-3"]),
        (["apps"], ["pub-1", "pub-2", "pub-3"]),
    ]


def test_a_removed_custom_report_fails_alone(connector, sandbox):
    report = {"name": "mine", "report_type": "network", "metrics": ["CLICKS"]}
    first = connector.read(sandbox.config(custom_reports=[report]), "mine")
    result = connector.read(sandbox.config(), "mine", STREAM, state=first.state)
    assert result.statuses == {"mine": "INCOMPLETE", STREAM: "COMPLETE"}
    assert (result.code, result.errors[0]["failure_type"]) == (1, "config_error")
    assert result.error.startswith("mine: The source has no such stream")
    assert revenue(result.rows()) == sandbox.totals(start=ago(90))
    assert [state["stream"]["stream_descriptor"]["name"] for state in result.state] == [STREAM]  # Its ledger stays.


def test_deselecting_and_selecting_columns_keeps_every_total_right(connector, sandbox):
    table, config = Table("mediation_reports"), sandbox.config()
    kept = ["id", "date", "_ab_cdc_deleted_at", "estimated_earnings_micros"]
    for columns in (kept, kept, [*kept, "clicks"]):
        sandbox.restate(ago(4), remove=0.3)
        connector.columns = columns
        assert table.sync(connector, config).code == 0
        assert {tuple(row) for row in table.rows} == {tuple(columns)}
        assert table.revenue() == sandbox.totals(start=ago(90))
    assert table.revenue(column="clicks") == sandbox.totals(metric="CLICKS", start=ago(90))


def test_requests_are_in_flight_together_as_the_manifest_allows(connector, serve):
    sandbox = serve(*(Account(f"pub-{number}", rows_per_day=5) for number in range(6)))
    state = connector.read(sandbox.config(), STREAM).state
    sandbox.requests.clear()
    sandbox.latency, connector.workers = 0.5, 3
    assert connector.read(sandbox.config(), STREAM, state=state).code == 0
    assert (sandbox.most_in_flight, len(reports(sandbox))) == (3, 12)
