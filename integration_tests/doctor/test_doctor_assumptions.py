"""Is AdMob as we assume? The sandbox takes each side of each open point, and `admob doctor` tells them apart."""

from datetime import timedelta

import pytest

from admob_sandbox import Account, Sandbox
from source_admob.config import load_manifest

BUILT_IN = ("network_reports", "network_ad_type_reports", "mediation_reports", "daily_totals")


def dimensions_of(request):
    return request.body["reportSpec"]["dimensions"] if request.start else []


def missing_percents(result):
    return {each["figures"]["stream"]: each["figures"]["missing_percent"] for each in result.all("adds_up")}


def test_an_admob_that_is_as_we_assume(doctor, sandbox):
    result = doctor(sandbox.config())

    assert missing_percents(result) == dict.fromkeys(BUILT_IN, 0)
    assert len(result.all("two_readings", differing_rows=0)) == 4
    assert result.all("losing_dimensions") == result.all("warning") == result.all("rejected_rows") == []
    assert result.one("yesterday")["figures"]["missing_percent"] == 0
    assert len(result.all("earnings_by", is_answered=True, missing_percent=0)) == 3
    types = {"DATE": ["YYYYMMDD"], "OBSERVED_ECPM": ["microsValue"], "IMPRESSION_RPM": ["doubleValue"]}
    assert result.all("types", **types, AD_LOAD_LATENCY=["doubleValue"], AVERAGE_CPI=["microsValue"])
    assert [each["verdict"] for each in result.all("unit")] == ["ok"] * 4
    assert result.one("totals_history")["figures"] == result.one("rows_history")["figures"] == {"days": 20}
    assert result.one("future_days")["figures"] == result.one("very_old_days")["figures"] == {"answer": "empty"}
    assert result.one("unknown_fields")["figures"] == {"fields": []}

    day = sandbox.today() - timedelta(3)
    by_source = sandbox.totals(by=["AD_SOURCE"], start=day, end=day)
    bidding = by_source["5450213213286189855",] + by_source["11198165126854996598",]
    restricted = result.one("earnings_by", dimension="SERVING_RESTRICTION")["figures"]
    assert restricted["missing_percent"] == pytest.approx(100 - 100 * bidding / sum(by_source.values()), abs=0.05)


def test_a_conversion_is_neither_a_difference_nor_a_warning(doctor, sandbox):
    result = doctor(sandbox.config(currency_code="JPY"))
    assert [each["verdict"] for each in result.all("adds_up")] == ["ok"] * 4
    assert result.all("warning") == []


@pytest.mark.parametrize(
    ("dimension", "short_streams"),
    [("AD_SOURCE_INSTANCE", ["mediation_reports"]), ("APP", BUILT_IN)],
)
def test_the_missing_share_and_the_dimension_that_loses_it(doctor, sandbox, dimension, short_streams):
    sandbox.shorten_detail(0.04, dimension=dimension)
    result = doctor(sandbox.config())

    assert result.exit_code == 0
    assert missing_percents(result) == dict.fromkeys(BUILT_IN, 0) | dict.fromkeys(short_streams, 4)
    lost = {each["figures"]["stream"]: each["figures"]["missing_percent"] for each in result.all("losing_dimensions")}
    assert lost == {stream: {dimension: 4} for stream in short_streams}
    assert result.all("not_checked") == []


def test_money_that_only_a_combination_of_dimensions_loses(doctor, sandbox):
    def without_unknown_countries(request, rows):
        is_combined = {"COUNTRY", "AD_SOURCE"} <= set(dimensions_of(request))
        return [row for row in rows if row["dimensionValues"]["COUNTRY"]] if is_combined else rows

    sandbox.edit_rows(without_unknown_countries)
    result = doctor(sandbox.config())

    week = sandbox.totals(by=["COUNTRY"], start=sandbox.today() - timedelta(9), end=sandbox.today() - timedelta(3))
    share = 100 * week[None,] / sum(week.values())
    assert missing_percents(result)["mediation_reports"] == pytest.approx(share, rel=0.01)
    assert "only their combination" in result.one("losing_dimensions")["text"]


@pytest.mark.parametrize(
    ("share", "settings", "figures", "exit_code"),
    [
        (0.6, {}, {"missing_percent": 60}, 1),
        (-0.005, {}, {"excess_percent": 0.5}, 0),
        (-0.02, {}, {"excess_percent": 2}, 1),
        (-0.02, {"max_total_difference_percent": 3}, {"excess_percent": 2}, 0),
    ],
)
def test_a_difference_is_a_problem_only_if_it_fails_a_sync(doctor, sandbox, share, settings, figures, exit_code):
    sandbox.shorten_detail(share, dimension="AD_SOURCE")
    result = doctor(sandbox.config(**settings))
    assert result.exit_code == exit_code
    assert result.one("adds_up", stream="mediation_reports", **figures)["verdict"] == ("note", "problem")[exit_code]


def test_a_day_that_fills_a_reply_is_compared_for_one_app(doctor, monkeypatch):
    manifest = load_manifest()
    manifest["definitions"]["report_stream"]["retriever"]["row_cap"] = 150
    monkeypatch.setattr("source_admob.probe.load_manifest", lambda: manifest)
    monkeypatch.setattr("admob_pipeline.doctor.sums.MOST_ROWS", 30)
    with Sandbox([Account(rows_per_day=300, history_days=20)], row_cap=150) as sandbox:
        sandbox.shorten_detail(0.04, dimension="AD_SOURCE")
        result = doctor(sandbox.config())
    assert "One app was compared" in result.one("adds_up", stream="mediation_reports", missing_percent=4)["text"]
    assert result.one("reports")["figures"]["mediation_reports"] == pytest.approx(300, rel=0.5)


def test_rows_that_lag(doctor, sandbox):
    sandbox.lag_detail(2)
    result = doctor(sandbox.config())
    assert (result.exit_code, result.one("yesterday")["figures"]["missing_percent"]) == (0, 100)
    assert missing_percents(result) == dict.fromkeys(BUILT_IN, 0)


def test_two_readings_that_differ(doctor, sandbox):
    def is_second_reading(request):
        return "AD_SOURCE" in dimensions_of(request) and request.start < request.end

    def with_one_more_click(request, rows):
        if is_second_reading(request):
            last_day = [row for row in rows if row["dimensionValues"]["DATE"]["value"] == f"{request.end:%Y%m%d}"]
            last_day[0]["metricValues"]["CLICKS"] = {"integerValue": "999999"}
        return rows

    sandbox.edit_rows(with_one_more_click)
    result = doctor(sandbox.config())
    assert [each["figures"]["differing_rows"] for each in result.all("two_readings")] == [0, 0, 1, 0]


def test_other_types_in_the_right_unit(doctor, sandbox):
    keys = {"OBSERVED_ECPM": "doubleValue", "AD_LOAD_LATENCY": "microsValue", "AVERAGE_CPI": "integerValue"}
    sandbox.behaviour.value_keys, sandbox.behaviour.has_dashed_dates = keys, True
    result = doctor(sandbox.config())
    assert result.all("types", DATE=["YYYY-MM-DD"], **{metric: [key] for metric, key in keys.items()})
    assert [each["verdict"] for each in result.all("unit")] == ["ok"] * 4


def test_metrics_in_another_unit(doctor, sandbox):
    def in_other_units(request, rows):
        for metrics in (row["metricValues"] for row in rows):
            if "OBSERVED_ECPM" in metrics:
                metrics["OBSERVED_ECPM"] = {"doubleValue": int(metrics["OBSERVED_ECPM"]["microsValue"])}
            if "AD_LOAD_LATENCY" in metrics:
                metrics["AD_LOAD_LATENCY"]["doubleValue"] *= 1000
        return rows

    sandbox.edit_rows(in_other_units)
    result = doctor(sandbox.config())
    assert result.one("unit", metric="OBSERVED_ECPM", factor=1e6)["verdict"] == "note"
    assert result.one("unit", metric="AD_LOAD_LATENCY")["verdict"] == "note"


def test_earnings_by_version_that_fall_short_or_are_refused(doctor, sandbox):
    sandbox.shorten_detail(0.25, dimension="GMA_SDK_VERSION")
    assert doctor(sandbox.config()).one("earnings_by", missing_percent=25)["figures"]["dimension"] == "GMA_SDK_VERSION"

    sandbox.behaviour.has_earnings_by_version = False
    result = doctor(sandbox.config())
    assert (result.exit_code, len(result.all("earnings_by", is_answered=False))) == (0, 3)


def test_rows_that_expire_before_totals_and_days_that_are_refused(doctor):
    with Sandbox([Account(rows_per_day=8, history_days=500)]) as sandbox:
        sandbox.expire_history(sandbox.today() - timedelta(200), keep_totals=True)
        sandbox.behaviour.refuses_future_days = True
        sandbox.behaviour.refuses_days_before = sandbox.today() - timedelta(1000)
        result = doctor(sandbox.config())

    assert result.exit_code == 0
    assert result.one("totals_history")["figures"] == {"days": 500}
    rows = result.one("rows_history")["figures"]
    assert rows["days"] <= 200 < rows["most_days"] <= rows["days"] + 30
    assert "too far in the past" in result.one("refused_history", days=1095)["quote"]
    assert result.one("future_days")["figures"] == result.one("very_old_days")["figures"] == {"answer": "refused"}


def test_a_start_date_that_admob_refuses_is_a_problem(doctor, sandbox):
    sandbox.behaviour.refuses_days_before = sandbox.today() - timedelta(500)
    result = doctor(sandbox.config(start_date=str(sandbox.today() - timedelta(501))))
    assert (result.exit_code, result.one("refused_history")["verdict"]) == (1, "problem")


def test_revenue_that_is_older_than_seven_years(doctor):
    with Sandbox([Account(rows_per_day=2, apps=1, history_days=2700)]) as sandbox:
        result = doctor(sandbox.config())
    assert result.one("totals_history")["figures"] == {"days": 2555}
    assert result.one("very_old_days", answer="rows")["verdict"] == "note"


def test_unknown_fields_warnings_and_rows_are_named(doctor, sandbox):
    def with_surprises(request, rows):
        if "AD_TYPE" in dimensions_of(request):
            rows[0]["metricValues"]["CLICKS"] = {"decimalValue": "3"}
            rows[0]["dimensionValues"]["REGION"] = {"value": "Bavaria"}
        return rows

    sandbox.edit_rows(with_surprises)
    warnings = [{"type": "DATA_DELAYED"}, {"type": "ROWS_TRUNCATED", "description": "The report was truncated."}]
    sandbox.behaviour.more_in_header = {"samplingRate": 0.5}
    sandbox.behaviour.more_in_footer = {"nextPageToken": "abc", "warnings": warnings}
    sandbox.behaviour.more_in_lists = {"createTime": "2020"}
    result = doctor(sandbox.config())

    assert set(result.one("unknown_fields")["figures"]["fields"]) == {
        *(f"{stream}.create_time" for stream in result.one("lists")["figures"]["streams"]),
        "report.header.samplingRate",
        "report.footer.nextPageToken",
        "row.metricValues.CLICKS.decimalValue",
        "row.dimensionValues.REGION",
    }
    assert result.all("warning", type="DATA_DELAYED", is_known=True)
    assert result.one("warning", type="ROWS_TRUNCATED", is_known=False)["quote"] == "The report was truncated."
    assert result.one("rejected_rows")["quote"] == "CLICKS is not a number"
