"""AdMob cuts a reply at its row cap without a word."""

from collections import Counter
from datetime import date, timedelta

import orjson
import pytest

from admob_sandbox import Account, Fault, Sandbox
from integration_tests.connector.harness import ago, assert_each_row_once, is_report, reports, revenue

STREAM = "mediation_reports"
CAP = 200


@pytest.fixture
def capped(connector, serve):
    """A sandbox and a connector that agree on a small cap."""
    connector.row_cap = CAP
    return lambda **account: serve(Account(**account), row_cap=CAP)


def filtered_by(sandbox):
    specs = [request.body["reportSpec"] for request in reports(sandbox)]
    return {item["dimension"] for spec in specs for item in spec.get("dimensionFilters", [])}


@pytest.mark.full
@pytest.mark.parametrize(
    ("account", "days", "split_by"),
    [
        pytest.param({"rows_per_day": 36_000}, 3, set(), id="one window"),
        pytest.param({"rows_per_day": 110_000}, 1, {"APP"}, id="one day"),
        pytest.param({"rows_per_day": 110_000, "apps": 1}, 1, {"AD_UNIT"}, id="one app on one day"),
    ],
)
def test_totals_are_exact_past_100_000_rows(connector, account, days, split_by):
    with Sandbox([Account(**account)]) as sandbox:
        end = sandbox.today() - timedelta(days=2)
        start = end - timedelta(days=days - 1)
        config = sandbox.config(start_date=str(start), end_date=str(end), request_timeout_seconds=300)
        totals, ids = Counter(), []
        with connector.start(connector.arguments("read", config, [STREAM])) as process:
            for row in (
                message["record"]["data"] for message in map(orjson.loads, process.stdout) if "record" in message
            ):
                totals[date.fromisoformat(row["date"]), row["app_id"], row["country"]] += (
                    row["estimated_earnings_micros"] or 0
                )
                ids.append(row["id"])
    assert process.returncode == 0
    assert len(set(ids)) == len(ids) > 100_000
    assert dict(totals) == sandbox.totals(by=["DATE", "APP", "COUNTRY"], start=start, end=end)
    assert {app for _, app, _ in totals} == {app.app_id for app in sandbox.apps()}  # The unlisted one too.
    assert None in {country for _, _, country in totals}
    assert filtered_by(sandbox) == split_by


@pytest.mark.full
@pytest.mark.parametrize(("rows_per_day", "apps"), [(100, 7), (199, 7), (500, 7), (1500, 2), (900, 1)])
def test_few_rows_are_downloaded_only_to_be_thrown_away(connector, capped, rows_per_day, apps):
    sandbox = capped(rows_per_day=rows_per_day, apps=apps)
    result = connector.read(sandbox.config(initial_sync_days=20), STREAM)
    assert revenue(result.rows()) == sandbox.totals(start=ago(20))
    assert_each_row_once(result.rows())
    assert len(result.rows()) > 0.85 * sum(request.rows for request in reports(sandbox))


@pytest.mark.full
@pytest.mark.parametrize("history_days", [0, 10, 25, 55, 89])
def test_an_account_with_a_short_history_wastes_nothing(connector, capped, history_days):
    sandbox = capped(rows_per_day=100, history_days=history_days)
    result = connector.read(sandbox.config(), STREAM)
    assert revenue(result.rows()) == sandbox.totals()
    assert max(request.rows for request in reports(sandbox)) < CAP
    assert result.summary["streams"][STREAM]["accounts"]["pub-1000000000000001"]["days"] == 91


@pytest.mark.full
@pytest.mark.parametrize("history_days", [0, 25, 55, 88])
def test_a_young_small_account_needs_at_most_ten_requests(connector, serve, history_days):
    sandbox = serve(Account(rows_per_day=30, history_days=history_days))
    rows = connector.read(sandbox.config(), "campaign_reports").rows()
    assert revenue(rows, column="estimated_cost_micros") == sandbox.totals("campaign", metric="ESTIMATED_COST")
    assert len(reports(sandbox)) <= 10


def test_a_window_that_runs_into_the_cap_is_never_emitted(connector, capped):
    sandbox = capped(rows_per_day=100)
    sandbox.restate(ago(10), remove=0.9)  # A quiet first day, which makes the next window too long.
    result = connector.read(sandbox.config(initial_sync_days=10), STREAM)
    assert revenue(result.rows()) == sandbox.totals(start=ago(10))
    assert_each_row_once(result.rows())
    assert [request.end > request.start for request in reports(sandbox) if request.rows == CAP] == [True]


@pytest.mark.full
def test_a_split_keeps_the_reports_own_filters(connector, capped):
    sandbox = capped(rows_per_day=1500)
    apps = [app.app_id for app in sandbox.apps()[:3]]
    report = {
        "name": "mine",
        "report_type": "mediation",
        "dimensions": ["AD_UNIT", "COUNTRY", "AD_SOURCE"],
        "metrics": ["ESTIMATED_EARNINGS"],
        "filters": [{"dimension": "APP", "values": apps}, {"dimension": "PLATFORM", "values": ["Android"]}],
    }
    result = connector.read(sandbox.config(custom_reports=[report], initial_sync_days=1), "mine")
    totals = sandbox.totals(by=["APP", "PLATFORM"], start=ago(1))
    assert revenue(result.rows(), by=["app_id"]) == {(app,): totals[app, "Android"] for app in apps[::2]}
    assert any(request.rows == CAP for request in reports(sandbox))


def test_a_dimension_with_an_empty_value_is_passed_over(connector, serve):
    connector.row_cap = 30
    sandbox = serve(Account(rows_per_day=120), row_cap=30)
    report = {
        "name": "mine",
        "report_type": "mediation",
        "dimensions": "COUNTRY,FORMAT",
        "metrics": "ESTIMATED_EARNINGS",
    }
    result = connector.read(sandbox.config(custom_reports=[report], initial_sync_days=2), "mine")
    assert revenue(result.rows(), by=["country"]) == sandbox.totals(by=["COUNTRY"], start=ago(2))
    assert filtered_by(sandbox) == {"FORMAT"}


@pytest.mark.full
@pytest.mark.parametrize(("report_type", "metric"), [("network", "CLICKS"), ("campaign", "INSTALLS")])
def test_a_day_with_no_exact_split_fails_and_names_the_dimension(connector, serve, report_type, metric):
    connector.row_cap = 3
    sandbox = serve(Account(rows_per_day=1000), row_cap=3)
    report = {"name": "mine", "report_type": report_type, "dimensions": ["COUNTRY"], "metrics": [metric]}
    result = connector.read(sandbox.config(custom_reports=[report]), "mine")
    assert (result.code, result.rows(), result.errors[0]["failure_type"]) == (1, [], "config_error")
    assert "Drop COUNTRY" in result.error


@pytest.mark.parametrize(("fault", "metric"), [("loses", "IMPRESSIONS"), ("doubles", "ESTIMATED_EARNINGS")])
def test_a_filter_that_admob_misreads_fails_the_sync(connector, capped, fault, metric):
    sandbox = capped(rows_per_day=500)
    dimensions = ["AD_UNIT", "AD_SOURCE_INSTANCE", "COUNTRY"]
    report = {"name": "mine", "report_type": "mediation", "dimensions": dimensions, "metrics": [metric]}

    def misread(request, rows):
        if "dimensionFilters" not in request.body["reportSpec"]:
            return rows
        return [] if fault == "loses" else [*rows, {"dimensionValues": {"APP": {"value": "another"}}}]

    sandbox.edit_rows(misread)
    result = connector.read(sandbox.config(custom_reports=[report], initial_sync_days=0), "mine")
    assert (result.code, result.rows()) == (1, [])
    assert "parts disagree" in result.error


def test_a_filter_that_admob_ignores_in_every_report_ends_the_splitting(connector, capped):
    sandbox, ignored = capped(rows_per_day=500), {}

    def ignore_filters(request, rows):
        return ignored.setdefault(str(request.body["reportSpec"]["dimensions"]), rows)

    sandbox.edit_rows(ignore_filters)
    result = connector.read(sandbox.config(initial_sync_days=0), STREAM)
    assert (result.code, result.rows(), "parts disagree" in result.error) == (1, [], True)
    assert len(reports(sandbox)) < 30


def test_an_app_of_a_split_day_that_has_no_detail_goes_into_the_remainder(connector, capped):
    sandbox = capped(rows_per_day=500)
    app_id = sandbox.apps()[1].app_id
    sandbox.withhold_detail(app_id)
    result = connector.read(sandbox.config(start_date=str(ago(5)), end_date=str(ago(5))), STREAM)
    by_app = sandbox.totals(by=["APP"], start=ago(5), end=ago(5))
    by_app[None,] = by_app.pop((app_id,))
    assert (result.code, revenue(result.rows(), by=["app_id"]), filtered_by(sandbox)) == (0, by_app, {"APP"})


@pytest.mark.full
@pytest.mark.parametrize("fault", [Fault.HANG, Fault.RATE_LIMIT])
def test_a_costly_window_is_tried_smaller(connector, sandbox, fault):
    sandbox.inject(
        fault, times=None, when=lambda request: is_report(request) and (request.end - request.start).days > 9
    )
    result = connector.read(
        sandbox.config(request_timeout_seconds=0.2, retry_attempts=5, initial_sync_days=30), "daily_totals"
    )
    assert (result.code, revenue(result.rows())) == (0, sandbox.totals(start=ago(30)))


@pytest.mark.full
@pytest.mark.parametrize("code", [429, 504])
def test_a_window_that_ends_in_a_quota_or_deadline_error_is_tried_smaller(connector, sandbox, code):
    def is_long(request):
        return is_report(request) and (request.end - request.start).days > 9

    sandbox.respond(200, [{"header": {}}, {"error": {"code": code}}], times=None, when=is_long)
    assert revenue(connector.read(sandbox.config(), "daily_totals").rows()) == sandbox.totals(start=ago(90))


@pytest.mark.full
def test_a_costly_day_is_tried_by_app(connector, sandbox):
    def whole_day_in_detail(request):
        spec = is_report(request) and request.body["reportSpec"]
        return spec and "COUNTRY" in spec["dimensions"] and "dimensionFilters" not in spec

    sandbox.inject(Fault.RATE_LIMIT, times=None, when=whole_day_in_detail)
    result = connector.read(sandbox.config(initial_sync_days=2), STREAM)
    assert (result.code, revenue(result.rows())) == (0, sandbox.totals(start=ago(2)))
    assert_each_row_once(result.rows())
