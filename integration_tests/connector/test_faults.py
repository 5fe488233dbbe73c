"""Google on a bad day."""

import re
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from admob_sandbox import Account, Fault
from integration_tests.connector.harness import (
    Table,
    ago,
    assert_each_row_once,
    covers,
    is_detail,
    is_report,
    reports,
    revenue,
)

SLOW = (Fault.HANG, Fault.TRICKLE)
FALSE = (Fault.VALID_EMPTY, Fault.VALID_SHORT)  # These look sound, so they aren't retried: see test_days.py.
ONLY_IN_REPORTS = (Fault.MISSING_FOOTER, Fault.EMPTY_WITH_COUNT)
NOT_IN_TOKENS = (*ONLY_IN_REPORTS, Fault.TOKEN_EXPIRES, Fault.ERROR_ELEMENT)
BROKEN = [Fault.CUT_JSON, Fault.EMPTY_BODY, Fault.HTML_200, Fault.ERROR_ELEMENT, Fault.DROPPED_CONNECTION]


def first_in_make_test(first, *others):
    """The cases of one rule. One shows that it holds, and `make full-test` tries the others."""
    return [first, *(pytest.param(case, marks=pytest.mark.full) for case in others)]


@pytest.mark.parametrize(
    "faults",
    first_in_make_test([fault for fault in Fault if fault not in (*FALSE, *SLOW)], SLOW),
    ids=["quick", "slow"],
)
def test_every_fault_in_each_kind_of_request_is_ridden_out(connector, sandbox, monkeypatch, faults):
    injected = 0
    for fault in faults:
        kinds = ["mediation"] + ["accounts", "apps", "campaign"] * (fault not in ONLY_IN_REPORTS)
        kinds += ["token"] * (fault not in NOT_IN_TOKENS)
        for kind in kinds:
            # Strikes a report in mid-sync, after some of its rows are out.
            sandbox.inject(fault, when=lambda request, kind=kind: request.kind == kind and request.start != ago(20))
        injected += len(kinds)
    connector.workers = 1  # So that each expired token is one more retry.
    config = sandbox.config(initial_sync_days=20, retry_attempts=15)
    if faults is SLOW:
        monkeypatch.setattr("source_admob.client.transport.TIMEOUTS_FOR_A_REPLY", 0.6)
        config["request_timeout_seconds"] = 0.15
    result = connector.read(config, "apps", "mediation_reports", "campaign_reports")
    assert result.code == 0, result.errors
    assert result.summary["failed_requests"] >= injected
    assert [app["app_id"] for app in result.rows("apps")] == [app.app_id for app in sandbox.apps() if app.listed]
    assert revenue(result.rows("mediation_reports")) == sandbox.totals(start=ago(20))
    costs = revenue(result.rows("campaign_reports"), column="estimated_cost_micros")
    assert costs == sandbox.totals("campaign", metric="ESTIMATED_COST", start=ago(20))
    assert_each_row_once(result.rows("mediation_reports"))


def test_eight_requests_in_flight_each_ride_out_another_fault(connector, serve):
    connector.row_cap = 30  # Each day needs a request of its own. The first goes alone.
    sandbox = serve(Account(rows_per_day=15), row_cap=30)
    faults = [*BROKEN, Fault.CUT_GZIP, Fault.RATE_LIMIT, Fault.TOKEN_EXPIRES]
    for age, fault in enumerate(faults):
        sandbox.inject(fault, when=covers(ago(age)))
    together = threading.Barrier(len(faults), timeout=60)

    def wait_for_the_others(request):
        if is_detail(request) and request.start > ago(8) and len(waited) < len(faults):
            waited.append(request)
            together.wait()
        return 0

    waited, sandbox.latency = [], wait_for_the_others
    result = connector.read(sandbox.config(initial_sync_days=8), "mediation_reports")
    assert (result.code, revenue(result.rows()), sandbox.most_in_flight) == (0, sandbox.totals(start=ago(8)), 8)
    assert result.summary["failed_requests"] >= len(faults)
    assert_each_row_once(result.rows())


@pytest.mark.parametrize("fault", first_in_make_test(Fault.MISSING_FOOTER, Fault.CUT_GZIP, Fault.UNAVAILABLE_HTML))
def test_a_lasting_fault_fails_the_sync_and_emits_nothing_of_its_reply(connector, sandbox, fault):
    sandbox.inject(fault, times=None, when=covers(ago(87)))
    result = connector.read(sandbox.config(retry_attempts=2), "daily_totals")
    assert result.code == 1
    assert {error["failure_type"] for error in result.errors} == {"transient_error"}
    assert f"daily_totals of pub-1000000000000001, {ago(87)}: gave up after 2 retries" in result.error
    expected = sandbox.totals(start=ago(90))
    del expected[ago(87),]
    assert revenue(result.rows()) == expected
    failed = list(filter(covers(ago(87)), sandbox.requests))
    assert (result.summary["status"], result.summary["failed_requests"]) == ("failed", len(failed))
    assert sum(request.start == request.end for request in failed) == 3


def test_a_broken_list_is_never_an_empty_one(connector, sandbox):
    for fault in BROKEN:
        sandbox.inject(fault, when=lambda request: request.kind == "apps")
    result = connector.read(sandbox.config(retry_attempts=len(BROKEN) - 1), "apps", "ad_units")
    assert result.summary["failed_requests"] == len(BROKEN)
    assert (result.code, result.statuses) == (1, {"apps": "INCOMPLETE", "ad_units": "COMPLETE"})


@pytest.mark.parametrize("kind", first_in_make_test("accounts", "token", "mediation"))
def test_check_fails_on_a_page_of_html(connector, sandbox, kind):
    sandbox.inject(Fault.HTML_200, times=None, when=lambda request: request.kind == kind)
    (status,) = connector.check(sandbox.config()).of("connectionStatus")
    assert status["status"] == "FAILED"
    assert "isn't the JSON expected" in status["message"]


@pytest.mark.full
def test_an_error_element_spoils_a_reply_that_has_a_footer(connector, sandbox):
    sandbox.respond(200, [{"header": {}}, {"error": {"code": 500}}, {"footer": {}}], when=is_report)
    assert revenue(connector.read(sandbox.config(), "daily_totals").rows()) == sandbox.totals(start=ago(90))


@pytest.mark.full
def test_an_outage_of_the_token_endpoint_fails_one_stream_and_not_the_login(connector, sandbox):
    sandbox.inject(Fault.TOKEN_EXPIRES, when=is_report)
    sandbox.inject(Fault.UNAVAILABLE_HTML, times=4, when=lambda request: request.kind == "token" and reports(sandbox))
    connector.workers = 1
    result = connector.read(sandbox.config(), "daily_totals", "apps")
    assert result.statuses == {"daily_totals": "INCOMPLETE", "apps": "COMPLETE"}
    assert result.errors[-1]["failure_type"] == "transient_error"


def test_waits_double_with_jitter(connector, sandbox):
    sandbox.inject(Fault.UNAVAILABLE_HTML, times=5)
    assert connector.read(sandbox.config(retry_attempts=5), "apps").code == 0
    jitters = [wait - 2**attempt for attempt, wait in enumerate(connector.waits)]
    assert len(set(jitters)) == 5
    assert all(1 <= jitter <= 1.5 for jitter in jitters)  # The CDK adds a second.


@pytest.mark.full
def test_a_wait_is_at_most_a_minute_unless_google_asks_for_more(connector, sandbox):
    sandbox.inject(Fault.UNAVAILABLE_HTML, times=12)
    assert connector.read(sandbox.config(retry_attempts=12), "apps").code == 0
    assert max(connector.waits) == 61
    sandbox.respond(503, "", {"Retry-After": "3600"})
    assert "the wait would pass 15 minutes" in connector.read(sandbox.config(), "apps").error


@pytest.mark.full
def test_the_timeout_grows_for_reports_that_are_slow_to_start(connector, serve):
    sandbox = serve(latency=lambda request: 0.3 * is_detail(request))
    result = connector.read(sandbox.config(request_timeout_seconds=0.2, initial_sync_days=3), "daily_totals")
    assert (result.code, revenue(result.rows())) == (0, sandbox.totals(start=ago(3)))


@pytest.mark.parametrize("retries", first_in_make_test(1, 4))
def test_a_token_request_that_always_hangs_times_out_and_the_timeout_grows_only_eightfold(connector, sandbox, retries):
    sandbox.inject(Fault.HANG, times=None, when=lambda request: request.kind == "token")
    result = connector.read(sandbox.config(request_timeout_seconds=0.1, retry_attempts=retries), "apps")
    assert (result.code, "request_timeout_seconds" in result.error) == (1, True)
    silences = re.findall(r"silent for (\S+) s", " ".join([*result.warnings, result.error]))
    assert silences == ["0.1", "0.2", "0.4", "0.8", "0.8"][: retries + 1]


def test_retry_after_is_honoured_in_seconds_or_as_a_date(connector, sandbox, monkeypatch):
    monkeypatch.setattr("airbyte_cdk.sources.streams.call_rate.time", None)  # The budget adds no wait.
    sandbox.inject(Fault.RATE_LIMIT_RETRY_AFTER, seconds=7, when=is_report)
    sandbox.respond(
        503, "", {"Retry-After": format_datetime(datetime.now(UTC) + timedelta(minutes=10), True)}, when=is_report
    )
    assert connector.read(sandbox.config(), "daily_totals").code == 0
    assert connector.waits == [7, pytest.approx(500, abs=101)]


@pytest.mark.full
def test_waiting_out_a_quota_uses_no_retries(connector, sandbox):
    sandbox.inject(Fault.RATE_LIMIT, times=12, when=is_report)
    result = connector.read(sandbox.config(retry_attempts=0), "daily_totals")
    assert (result.code, revenue(result.rows())) == (0, sandbox.totals(start=ago(90)))


@pytest.mark.full
def test_waiting_out_a_quota_ends_after_15_minutes(connector, sandbox):
    sandbox.inject(Fault.RATE_LIMIT, times=None, when=lambda request: request.kind == "mediation")
    sandbox.inject(Fault.RATE_LIMIT_RETRY_AFTER, seconds=85, when=is_report)
    connector.workers = 1
    result = connector.read(sandbox.config(), "daily_totals", "network_reports")
    assert result.statuses == {"daily_totals": "INCOMPLETE", "network_reports": "COMPLETE"}
    assert (result.code, result.errors[-1]["failure_type"]) == (1, "transient_error")
    assert "quota" in result.error
    assert 800 < sum(connector.waits[:-1]) <= 900


@pytest.mark.full
def test_inventory_reads_stay_within_googles_quota(connector, sandbox, monkeypatch):
    def wait(seconds):
        raise TimeoutError

    monkeypatch.setattr("airbyte_cdk.sources.streams.call_rate.time.sleep", wait)
    for number in range(200):
        sandbox.respond(200, {"nextPageToken": str(number)}, when=lambda request: request.kind == "apps")
    connector.read(sandbox.config(), "apps")
    pages = [request.query.get("pageToken") for request in sandbox.requests if request.kind == "apps"]
    assert pages == [None, *map(str, range(119))]


@pytest.mark.full
def test_a_list_that_never_ends_is_an_error(connector, sandbox):
    sandbox.respond(200, {"nextPageToken": "again"}, times=None, when=lambda request: request.kind == "apps")
    assert "same page token twice" in connector.read(sandbox.config(), "apps").error


def is_token(request):
    return request.kind == "token"


def test_passing_failures_of_the_token_endpoint_are_retried_and_never_blamed_on_the_login(connector, sandbox):
    failures = [
        (400, {"error": "internal_failure"}),
        (401, {"error": "server_error"}),
        (403, {"error": "temporarily_unavailable"}),
        (400, {"error": "invalid_request", "error_description": "internal_failure"}),
        (200, {"error": "internal_failure"}),
        (400, "<html>Bad request</html>"),
        (403, "<html>Blocked for now</html>"),
        (404, "<html>Not found</html>"),
        (200, {"access_token": "ya29.token", "expires_in": "soon"}),
    ]
    for status, body in failures:
        sandbox.respond(status, body, when=is_token)
    result = connector.read(sandbox.config(retry_attempts=len(failures)), "apps")
    assert (result.code, result.summary["retries"]) == (0, len(failures))
    sandbox.respond(*failures[0], times=None, when=is_token)
    (error,) = connector.read(sandbox.config(), "apps").errors
    assert (error["failure_type"], "Log in again" in error["message"]) == ("transient_error", False)


@pytest.mark.full
@pytest.mark.parametrize(("status", "when"), [(400, is_report), (503, is_detail)], ids=["totals too", "detail"])
def test_old_days_that_admob_refuses_fail_alone(connector, sandbox, status, when):
    refusal = [{"error": {"code": status, "message": "Out of range."}}]
    sandbox.respond(status, refusal, times=None, when=lambda request: when(request) and request.start < ago(60))
    table = Table("mediation_reports")
    for _ in range(2):
        sandbox.restate(ago(0))
        sandbox.requests.clear()
        result = table.sync(connector, sandbox.config(retry_attempts=0))
        assert (result.code, table.revenue()) == (1, sandbox.totals(start=ago(60)))
        assert f"{ago(90)} to {ago(61)}: " in result.error
        assert len(reports(sandbox)) < 40
    sandbox.clear_faults()
    assert (table.sync(connector, sandbox.config()).code, table.revenue()) == (0, sandbox.totals(start=ago(90)))


@pytest.mark.full
def test_a_run_of_refused_days_keeps_neither_older_nor_newer_ones_from_arriving(connector, sandbox):
    refused = [ago(days) for days in range(10, 15)]
    refusal = [{"error": {"code": 400, "message": "No rate for this currency."}}]
    sandbox.respond(400, refusal, times=None, when=lambda request: any(covers(day)(request) for day in refused))
    table = Table("daily_totals")
    for _ in range(2):
        sandbox.restate(ago(20))
        assert table.sync(connector, sandbox.config()).code == 1
        expected = sandbox.totals(start=ago(90))
        assert table.revenue() == {key: micros for key, micros in expected.items() if key[0] not in refused}


def test_an_outage_is_given_up_after_a_few_requests(connector, sandbox):
    sandbox.inject(Fault.UNAVAILABLE_HTML, times=None, when=is_detail)
    result = connector.read(sandbox.config(retry_attempts=0), "mediation_reports")
    assert (result.code, result.summary["failed_requests"]) == (1, 7)
    assert f"{ago(90)} to {ago(0)}: gave up" in result.error
