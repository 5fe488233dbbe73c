"""A sync of the Builder edition is exact, or fails and says why."""

from datetime import timedelta

import dpath
import pytest
from airbyte_cdk.sources.declarative.interpolation.jinja import JinjaInterpolation

from admob_sandbox import Fault
from integration_tests.builder.edition import MANIFEST, config_for, read
from integration_tests.connector.harness import is_detail, is_totals, reports, revenue

CUT = [Fault.CUT_JSON, Fault.MISSING_FOOTER, Fault.ERROR_ELEMENT, Fault.EMPTY_BODY, Fault.HTML_200]
PASSING = [
    Fault.DROPPED_CONNECTION,
    Fault.RATE_LIMIT,
    Fault.RATE_LIMIT_RETRY_AFTER,
    Fault.UNAVAILABLE_HTML,
    Fault.CUT_GZIP,
]


def is_accounts(request):
    return request.kind == "accounts"


def is_apps(request):
    return request.kind == "apps"


def test_a_sync_is_exact_through_every_fault_that_passes(sandbox):
    for when in (is_accounts, is_apps, is_totals, is_detail):
        for fault in [Fault.TOKEN_EXPIRES, *CUT, *PASSING, Fault.EMPTY_WITH_COUNT]:
            sandbox.inject(fault, when=when)
    result = read(config_for(sandbox, 0, retry_attempts=20), "apps", "mediation_reports")
    assert result.code == 0
    assert len(reports(sandbox)) == 2 * 13
    assert revenue(result.rows("mediation_reports")) == sandbox.totals(start=sandbox.today())
    assert not any(row["is_remainder"] for row in result.rows("mediation_reports"))
    assert len(result.rows("apps")) == 6


@pytest.mark.parametrize(
    ("when", "stream", "fault"),
    [
        (is_totals, "daily_totals", Fault.MISSING_FOOTER),
        (is_detail, "daily_totals", Fault.CUT_JSON),
        (is_accounts, "daily_totals", Fault.CUT_JSON),
        (is_apps, "apps", Fault.CUT_JSON),
    ],
)
@pytest.mark.full
def test_a_reply_that_stays_cut_is_retried_and_then_fails(sandbox, when, stream, fault):
    sandbox.inject(fault, times=None, when=when)
    result = read(config_for(sandbox, 0, retry_attempts=2), stream)
    assert (result.code, result.rows()) == (1, [])
    assert "cut short" in result.error
    assert len(list(filter(when, sandbox.requests))) == 3


@pytest.mark.full
def test_a_day_without_traffic_is_no_fault(sandbox):
    sandbox.restate(sandbox.today(), remove=1)
    result = read(config_for(sandbox, 1), "daily_totals")
    assert (result.code, {row["date"] for row in result.rows()}) == (0, {str(sandbox.today() - timedelta(1))})


def test_totals_that_stay_empty_fail_so_that_no_table_is_emptied(sandbox):
    sandbox.inject(Fault.VALID_EMPTY, times=None)
    result = read(config_for(sandbox, 1, retry_attempts=1), "daily_totals")
    assert (result.code, len(reports(sandbox))) == (1, 2)
    assert "deselect it" in result.error


@pytest.mark.full
def test_a_day_at_the_row_cap_fails(sandbox):
    row = b'{"row": {"dimensionValues": {}}},'
    sandbox.respond(200, b'[{"header": {"dateRange": {}}},%b{"footer": {}}]' % (row * 100_000), when=is_detail)
    result = read(config_for(sandbox, 0), "daily_totals")
    assert (result.code, result.rows(), result.errors[0]["failure_type"]) == (1, [], "config_error")
    assert "100,000 rows" in result.error


def fault_in(row):
    """What the manifest's filter says of a reply of daily_totals that has this row."""
    days = {end: {"year": 2027, "month": 6, "day": 15} for end in ("startDate", "endDate")}
    reply = [{"header": {"dateRange": days}}, {"row": row}, {"footer": {}}]
    template, parameters = MANIFEST["definitions"]["unreadable_row"], MANIFEST["streams"][2]["$parameters"]
    return JinjaInterpolation().eval(template, {}, "None", response=reply, parameters=parameters)


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("metricValues/ESTIMATED_EARNINGS/microsValue", "12x", "ESTIMATED_EARNINGS is not a number"),
        ("metricValues/ESTIMATED_EARNINGS/microsValue", "1.5", "ESTIMATED_EARNINGS is not a number"),
        ("metricValues/ESTIMATED_EARNINGS/microsValue", "9" * 19, "ESTIMATED_EARNINGS is not a number"),
        ("metricValues/ESTIMATED_EARNINGS", {"decimalValue": "1"}, "ESTIMATED_EARNINGS is not a number"),
        ("metricValues/ESTIMATED_EARNINGS", 0, "ESTIMATED_EARNINGS is not a number"),
        ("metricValues/MATCH_RATE", {"doubleValue": "NaN"}, "MATCH_RATE is not a number"),
        ("metricValues/CLICKS", {"doubleValue": 1.5}, "CLICKS is not a number"),
        ("metricValues", [1], "is not a number"),
        ("dimensionValues/APP", "text", "APP is not text"),
        ("dimensionValues/APP/displayLabel", 7, "APP is not text"),
        ("dimensionValues/DATE/value", "20620101", "DATE is not one of the days"),
        ("dimensionValues/DATE", {}, "DATE is not one of the days"),
        ("dimensionValues", None, "DATE is not one of the days"),
    ],
)
def test_an_unreadable_row_is_named(path, value, cause):
    row = {"dimensionValues": {"DATE": {"value": "20270615"}, "APP": {"value": "an app"}}, "metricValues": {}}
    assert fault_in(row) is None
    assert cause in fault_in(dpath.new(row, path, value))


@pytest.mark.parametrize("when", [is_totals, is_detail])
def test_two_rows_with_one_id_fail_aloud(sandbox, when):
    sandbox.edit_rows(lambda request, rows: [*rows, rows[0]] if when(request) else rows)
    result = read(config_for(sandbox, 0), "daily_totals")
    assert (result.code, result.rows()) == (1, [])
    assert "those of another row" in result.error


@pytest.mark.full
def test_a_refusal_gives_googles_words_and_is_not_retried(sandbox):
    result = read(config_for(sandbox, 1, refresh_token=sandbox.add_login(has_role=False)), "daily_totals")
    assert (result.code, result.errors[0]["failure_type"], len(reports(sandbox))) == (1, "config_error", 1)
    assert "The caller does not have permission" in result.error
