"""Is AdMob as we assume? The sandbox takes the other side of each open point, and the check for it says so."""

from datetime import timedelta

import pytest

from admob_pipeline.doctor import history, sums
from admob_pipeline.doctor.diagnose import check_account
from admob_pipeline.doctor.streams import first_sync_seconds
from admob_sandbox import Account
from integration_tests.doctor.conftest import Findings
from source_admob.probe import EARNINGS, Query, Shortfall

DETAIL = "mediation_reports"


def dimensions_of(request):
    return request.body["reportSpec"]["dimensions"] if request.start else []


def sum_checked(reader, stream=DETAIL):
    day = reader.today - timedelta(3)
    return Findings(sums.check_report(reader, stream, reader.ask(Query(reader.reports[stream], day, day))))


@pytest.mark.parametrize("dimension", ["AD_SOURCE_INSTANCE", "APP"])
def test_the_missing_share_and_the_dimension_that_loses_it(reader_of, dimension):
    sandbox, reader = reader_of()
    sandbox.shorten_detail(0.04, dimension=dimension)
    found = sum_checked(reader)
    assert found.one("adds_up", missing_percent=4)["verdict"] == "note"
    assert found.one("losing_dimensions")["figures"]["missing_percent"] == {dimension: 4}
    assert sum_checked(reader, "daily_totals").one("adds_up", missing_percent=4 * (dimension == "APP"))


def test_money_that_only_a_combination_of_dimensions_loses(reader_of):
    def without_unknown_countries(request, rows):
        is_combined = {"COUNTRY", "AD_SOURCE"} <= set(dimensions_of(request))
        return [row for row in rows if row["dimensionValues"]["COUNTRY"]] if is_combined else rows

    sandbox, reader = reader_of()
    sandbox.edit_rows(without_unknown_countries)
    found = sum_checked(reader)

    week = sandbox.totals(by=["COUNTRY"], start=sandbox.today() - timedelta(9), end=sandbox.today() - timedelta(3))
    share = 100 * week[None,] / sum(week.values())
    assert found.one("adds_up")["figures"]["missing_percent"] == pytest.approx(share, rel=0.01)
    assert "only their combination" in found.one("losing_dimensions")["text"]


@pytest.mark.parametrize(
    ("share", "settings", "figures", "verdict"),
    [
        (0.6, {}, {"missing_percent": 60}, "note"),
        (-0.02, {}, {"excess_percent": 2, "missing_percent": 0}, "note"),
        (-0.02, {"max_total_difference_percent": 1}, {"excess_percent": 2}, "problem"),
        (-1, {}, {"excess_percent": 100}, "problem"),
        (-1, {"max_total_difference_percent": 100}, {"excess_percent": 100}, "note"),
    ],
)
def test_a_difference_is_a_problem_only_if_it_fails_a_sync(reader_of, share, settings, figures, verdict):
    sandbox, reader = reader_of(**settings)
    sandbox.shorten_detail(share)
    finding = sum_checked(reader, "daily_totals").one("adds_up", **figures)
    assert (finding["verdict"], "remainder row" in finding["text"]) == (verdict, verdict == "note")


def test_a_tiny_day_may_exceed_its_total_by_any_share():
    rupiah = Shortfall({EARNINGS: 40_000_000, "impressions": 30}, {EARNINGS: 80_000_000, "impressions": 60}, 5)
    finding = sums.judge_sum(DETAIL, sums.Comparison([rupiah]), accepted_percent=50)
    assert (finding.verdict, finding.figures["excess_percent"]) == ("note", 100)


@pytest.mark.full
def test_a_day_that_fills_a_reply_is_compared_for_one_app(reader_of, shared_probe, monkeypatch):
    monkeypatch.setattr(shared_probe.probe._reports[DETAIL], "row_cap", 150)
    monkeypatch.setattr(sums, "MOST_ROWS", 30)
    sandbox, reader = reader_of(Account(rows_per_day=300, history_days=10))
    sandbox.shorten_detail(0.04, dimension="AD_SOURCE")
    found = Findings(check_account(reader))
    assert "One app was compared" in found.one("adds_up", stream=DETAIL, missing_percent=4)["text"]
    assert found.one("reports")["figures"][DETAIL] == pytest.approx(300, rel=0.5)


def test_rows_that_lag(reader_of):
    sandbox, reader = reader_of()
    sandbox.lag_detail(2)
    assert Findings(sums.check_yesterday(reader)).one("yesterday", missing_percent=100)["verdict"] == "note"
    assert sum_checked(reader).one("adds_up")["verdict"] == "ok"


def test_two_readings_that_differ(reader_of):
    def with_one_more_click(request, rows):
        if "AD_SOURCE" in dimensions_of(request) and request.start < request.end:
            last_day = [row for row in rows if row["dimensionValues"]["DATE"]["value"] == f"{request.end:%Y%m%d}"]
            last_day[0]["metricValues"]["CLICKS"] = {"integerValue": "999999"}
        return rows

    sandbox, reader = reader_of()
    sandbox.edit_rows(with_one_more_click)
    assert sum_checked(reader).one("two_readings", differing_rows=1)["verdict"] == "note"


def test_other_types_in_the_right_unit_and_no_compression(reader_of):
    sandbox, reader = reader_of()
    keys = {"OBSERVED_ECPM": "doubleValue", "AD_LOAD_LATENCY": "microsValue", "AVERAGE_CPI": "integerValue"}
    sandbox.behaviour.value_keys, sandbox.behaviour.has_dashed_dates = keys, True
    sandbox.behaviour.compresses = False
    found = Findings(check_account(reader))
    assert found.all("types", DATE=["YYYY-MM-DD"], **{metric: [key] for metric, key in keys.items()})
    assert [each["verdict"] for each in found.all("unit")] == ["ok"] * 4
    assert found.one("compression", is_compressed=False)["verdict"] == "note"


@pytest.mark.full
def test_other_units_and_unknown_fields_warnings_and_rows_are_named(reader_of):
    def with_surprises(request, rows):
        for metrics in (row["metricValues"] for row in rows):
            if "OBSERVED_ECPM" in metrics:
                metrics["OBSERVED_ECPM"] = {"doubleValue": int(metrics["OBSERVED_ECPM"]["microsValue"])}
            if "AD_LOAD_LATENCY" in metrics:
                metrics["AD_LOAD_LATENCY"]["doubleValue"] *= 1000
        if "AD_TYPE" in dimensions_of(request):
            rows[0]["metricValues"]["CLICKS"] = {"decimalValue": "3"}
            rows[0]["dimensionValues"]["REGION"] = {"value": "Bavaria"}
        return rows

    sandbox, reader = reader_of()
    sandbox.edit_rows(with_surprises)
    warnings = [{"type": "DATA_DELAYED"}, {"type": "ROWS_TRUNCATED", "description": "The report was truncated."}]
    sandbox.behaviour.more_in_header = {"samplingRate": 0.5}
    sandbox.behaviour.more_in_footer = {"nextPageToken": "abc", "warnings": warnings}
    sandbox.behaviour.more_in_lists = {"createTime": "2020"}
    found = Findings(check_account(reader))

    assert found.one("unit", metric="OBSERVED_ECPM", factor=1e6)["verdict"] == "note"
    assert found.one("unit", metric="AD_LOAD_LATENCY")["verdict"] == "note"
    assert set(found.one("unknown_fields")["figures"]["fields"]) == {
        *(f"{stream}.create_time" for stream in found.one("lists")["figures"]["streams"]),
        "report.header.samplingRate",
        "report.footer.nextPageToken",
        "row.metricValues.CLICKS.decimalValue",
        "row.dimensionValues.REGION",
    }
    assert found.all("warning", type="DATA_DELAYED", is_known=True)
    assert found.one("warning", type="ROWS_TRUNCATED", is_known=False)["quote"] == "The report was truncated."
    assert found.one("rejected_rows")["quote"] == "CLICKS is not a number"


def test_earnings_by_version_that_fall_short_or_are_refused(reader_of):
    sandbox, reader = reader_of()
    day = reader.today - timedelta(3)
    sandbox.shorten_detail(0.25, dimension="GMA_SDK_VERSION")
    [short] = sums.check_optional_dimension(reader, "GMA_SDK_VERSION", day)
    sandbox.behaviour.has_earnings_by_version = False
    [refused] = sums.check_optional_dimension(reader, "GMA_SDK_VERSION", day)
    assert (short.verdict, short.figures["missing_percent"]) == ("note", 25)
    assert (refused.verdict, refused.figures["is_answered"]) == ("note", False)


def test_rows_that_expire_before_totals_and_days_that_are_refused(reader_of):
    sandbox, reader = reader_of(Account(rows_per_day=8, history_days=500))
    sandbox.expire_history(sandbox.today() - timedelta(200), keep_totals=True)
    sandbox.behaviour.refuses_future_days = True
    sandbox.behaviour.refuses_days_before = sandbox.today() - timedelta(1000)
    checks = (history.check_history, history.check_future_days, history.check_very_old_days)
    found = Findings(finding for check in checks for finding in check(reader))

    assert {finding["verdict"] for finding in found.findings} == {"ok", "note"}
    assert found.one("totals_history")["figures"] == {"days": 500}
    rows = found.one("rows_history")["figures"]
    assert rows["days"] <= 200 < rows["most_days"] <= rows["days"] + 30
    assert "too far in the past" in found.one("refused_history", days=1095)["quote"]
    assert found.one("future_days")["figures"] == found.one("very_old_days")["figures"] == {"answer": "refused"}


def test_a_first_day_that_admob_refuses_is_a_problem(reader_of):
    sandbox, reader = reader_of(initial_sync_days=501)
    sandbox.behaviour.refuses_days_before = sandbox.today() - timedelta(500)
    assert Findings(history.check_history(reader)).one("refused_history")["verdict"] == "problem"


@pytest.mark.full
def test_revenue_that_is_older_than_seven_years(reader_of):
    _, reader = reader_of(Account(rows_per_day=2, apps=1, history_days=2700))
    found = Findings([*history.check_history(reader), *history.check_very_old_days(reader)])
    assert found.one("totals_history")["figures"] == {"days": 2555}
    assert found.one("very_old_days", answer="rows")["verdict"] == "note"


@pytest.mark.full
def test_an_account_without_traffic_syncs_and_settles_nothing(reader_of):
    _, reader = reader_of(Account(rows_per_day=0))
    found = Findings(check_account(reader))
    assert "problem" not in {finding["verdict"] for finding in found.findings}
    assert {each["verdict"] for check in ("adds_up", "types", "unit") for each in found.all(check)} == {"unknown"}


@pytest.mark.parametrize(
    ("seconds_a_request", "rows", "expected"),
    [(8, 400_000, 8 + 40 + 20), (8, 4_000_000, 8 + 100 + 20)],
    ids=["Google is the slower", "loading is the slower"],
)
def test_the_estimate_lets_40_requests_wait_8_at_a_time_while_rows_load(seconds_a_request, rows, expected):
    assert first_sync_seconds([seconds_a_request] * 40, rows, concurrency=8) == expected
