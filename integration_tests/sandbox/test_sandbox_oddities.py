"""The sandbox refuses what AdMob refuses, and its replies are as odd."""

import pytest

from admob_sandbox import Account
from integration_tests.sandbox.client import DETAIL, PUBLISHER, TODAY, ago, serving, summed
from integration_tests.sandbox.discovery import report_enums


@pytest.fixture(scope="module")
def client():
    with serving() as client:
        yield client


def only(dimension, *values):
    return {"dimension": dimension, "matchesAny": {"values": values}}


@pytest.mark.parametrize(
    ("report", "spec", "problem"),
    [
        *[
            ("network", {"dimensions": ["AD_TYPE"], "metrics": [metric]}, "incompatible")
            for metric in ("AD_REQUESTS", "MATCH_RATE", "IMPRESSION_RPM")
        ],
        ("network", {"dimensions": ["DATE", "MONTH"]}, "incompatible"),
        ("network", {"dimensions": ["AD_SOURCE"]}, "AD_SOURCE"),
        ("network", {"dimensions": ["date"]}, "date"),
        ("network", {"dimensions": ["APP", "APP"]}, "twice"),
        ("mediation", {"metrics": ["SHOW_RATE"]}, "SHOW_RATE"),
        ("mediation", {"metrics": []}, "metrics"),
        ("mediation", {"pageSize": 5}, "pageSize"),
        ("mediation", {"timeZone": "Europe/Berlin"}, "timeZone"),
        ("mediation", {"maxReportRows": 0}, "maxReportRows"),
        ("mediation", {"maxReportRows": 100_001}, "maxReportRows"),
        ("mediation", {"start": TODAY}, "start date"),
        ("mediation", {"dateRange": {"startDate": {"year": 2025, "month": 2, "day": 30}}}, "startDate"),
        ("mediation", {"dateRange": {"startDate": {"year": 2**62, "month": 2, "day": 3}}}, "startDate"),
        ("mediation", {"localizationSettings": {"currencyCode": "usd"}}, "currency"),
        ("mediation", {"dimensionFilters": [only("AD_TYPE", "text")]}, "AD_TYPE"),
        ("mediation", {"dimensionFilters": [only("APP")]}, "values"),
        ("mediation", {"dimensionFilters": [only("APP", {"value": "x"})]}, "values"),
        ("mediation", {"dimensionFilters": [{"dimension": "APP", "matchesNone": {}}]}, "matchesNone"),
        ("mediation", {"sortConditions": [{"metric": "CLICKS"}]}, "CLICKS"),
        ("campaign", {"metrics": ["CLICKS"], "start": ago(31)}, "30 days"),
        ("campaign", {"metrics": ["CLICKS"], "dimensionFilters": []}, "dimensionFilters"),
        ("campaign", {"metrics": ["CLICKS"], "localizationSettings": {}}, "localizationSettings"),
    ],
)
def test_a_wrong_report_is_refused_in_an_array_unless_it_is_a_campaign_report(client, report, spec, problem):
    reply = client.report(report, **spec)
    (body,) = [reply.json()] if report == "campaign" else reply.json()
    assert (reply.status_code, body["error"]["code"], body["error"]["status"]) == (400, 400, "INVALID_ARGUMENT")
    assert problem in body["error"]["message"]


@pytest.mark.parametrize("content", [b"", b"{", b"\xff", b"[]", b"{}", b'{"reportSpec": 1}'])
def test_a_body_that_is_no_report_request_is_refused(client, content):
    url = f"{client.sandbox.url}/v1/accounts/{PUBLISHER}/networkReport:generate"
    assert client.session.post(url, data=content).status_code == 400


@pytest.mark.parametrize(("settings", "spec"), [({"row_cap": 50}, {}), ({}, {"maxReportRows": 50})])
def test_a_report_stops_at_the_cap_without_a_word(settings, spec):
    with serving(**settings) as client:
        _, *rows, footer = client.report("mediation", DETAIL, **spec).json()
        assert (len(rows), footer) == (50, {"footer": {"matchingRowCount": "50"}})
        request = client.sandbox.requests[-1]
    assert (request.kind, request.start, request.end, request.status) == ("mediation", ago(7), ago(1), 200)
    assert (request.rows, request.publisher_id, request.login) == (
        50,
        PUBLISHER,
        client.sandbox.config()["refresh_token"],
    )


def test_the_campaign_report_is_one_object_of_up_to_30_days_with_the_same_cap():
    with serving(row_cap=29) as client:
        assert list(client.report("campaign", ["DATE"], ["CLICKS"]).json()) == ["rows"]
        assert len(client.rows("campaign", ["DATE"], ["CLICKS"], start=ago(30))) == 29
        assert client.report("campaign", ["DATE"], ["CLICKS"], start=ago(200), end=ago(199)).json() == {}


def test_an_empty_report_is_a_header_with_no_zone_and_an_empty_footer_in_googles_layout(client):
    reply = client.report(start=ago(200), end=ago(199))
    assert reply.text.startswith('[{\n  "header": {\n    "dateRange": {\n')
    assert reply.text.endswith('      "currencyCode": "USD"\n    }\n  }\n}\n,\n{\n  "footer": {}\n}\n]')
    assert "reportingTimeZone" not in reply.json()[0]["header"]


def test_a_range_with_today_warns_that_data_is_delayed_only_when_asked_to(client, monkeypatch):
    assert "warnings" not in client.report(end=TODAY).json()[-1]["footer"]
    monkeypatch.setattr(client.sandbox, "data_delayed", True)
    assert [each["type"] for each in client.report(end=TODAY).json()[-1]["footer"]["warnings"]] == ["DATA_DELAYED"]


def test_ad_unit_brings_app_and_no_dimensions_give_one_bare_row(client):
    assert set(client.rows("network", ["AD_UNIT"])[0]["dimensionValues"]) == {"AD_UNIT", "APP"}
    assert [list(row) for row in client.rows("network", [])] == [["metricValues"]]


def test_rows_come_in_no_order_unless_one_is_asked_for(client):
    days = [row["dimensionValues"]["DATE"]["value"] for row in client.rows("mediation", ["DATE", "APP"])]
    assert len(set(days[:7])) > 1
    order = [{"dimension": "DATE"}, {"metric": "ESTIMATED_EARNINGS", "order": "DESCENDING"}]
    rows = summed(client.rows("mediation", ["DATE", "APP"], sortConditions=order), ["DATE", "APP"])
    assert list(rows) == sorted(rows, key=lambda key: (key[0], -rows[key]))


def test_filters_include_only_and_cannot_select_the_unknown_country(client):
    filters = [only("COUNTRY", "US", ""), only("DATE", "20250310"), only("PLATFORM", "iOS")]
    by = ("DATE", "COUNTRY", "PLATFORM")
    total = client.sandbox.totals(by=by)[ago(2), "US", "iOS"]
    assert summed(client.rows(dimensionFilters=filters)) == {(ago(2),): total}
    assert client.rows("mediation", [], dimensionFilters=[only("PLATFORM", "IOS")]) == []


def test_metrics_come_in_admobs_odd_forms(client):
    rows = client.rows("network", DETAIL[:3], report_enums("network", "metrics"))
    metrics = [row["metricValues"] for row in rows]
    idle = next(each for each in metrics if each["IMPRESSIONS"] == {"integerValue": "0"})
    assert not {"IMPRESSION_CTR", "SHOW_RATE"} & set(idle)
    assert repr([idle["MATCH_RATE"], idle["IMPRESSION_RPM"]]) == "[{'doubleValue': 0}, {'doubleValue': 0}]"
    busy = [each for each in metrics if "SHOW_RATE" in each]
    assert 0 < sum(each["SHOW_RATE"]["doubleValue"] > 1 for each in busy) < len(busy) / 4
    dollars = int(busy[0]["ESTIMATED_EARNINGS"]["microsValue"]) / 1e6
    thousands = int(busy[0]["IMPRESSIONS"]["integerValue"]) / 1000
    assert busy[0]["IMPRESSION_RPM"] == {"doubleValue": pytest.approx(dollars / thousands)}
    assert any(row["metricValues"] == {} for row in client.rows("mediation", DETAIL, ["CLICKS", "OBSERVED_ECPM"]))


def test_ad_type_adds_rows(client):
    assert len(client.rows("network", [*DETAIL[:3], "AD_TYPE"])) > len(client.rows("network", DETAIL[:3]))


def test_an_ad_source_id_passes_int64(client):
    assert max(int(source) for (source,) in summed(client.rows("mediation", ["AD_SOURCE"]), ["AD_SOURCE"])) > 2**63


def test_an_empty_list_is_an_empty_object(client):
    assert client.get(f"accounts/{PUBLISHER}/adSources/5450213213286189855/adapters").json() == {}


@pytest.mark.parametrize("query", [{"pageToken": "2"}, {"pageSize": "-1"}, {"pageSize": "x"}, {"limit": "5"}])
def test_a_wrong_list_parameter_is_refused(client, query):
    assert client.get(**query).json()["error"]["code"] == 400


def test_what_the_documents_lack_is_not_found(client):
    assert client.session.get(f"{client.sandbox.url}/v1/accounts/{PUBLISHER}/adSources").status_code == 404
    assert client.get(f"accounts/{PUBLISHER}/adUnits/1/adUnitMappings").json()["error"]["status"] == "NOT_FOUND"


@pytest.mark.parametrize("setting", [{"currency_code": "XXX"}, {"apps": 0}, {"rows_per_day": -1}])
def test_an_impossible_account_is_refused_by_the_settings_name(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        Account(**setting)
