"""The sandbox is held to Google's client library and discovery documents."""

from dataclasses import replace

import pytest
from google.oauth2.credentials import Credentials
from googleapiclient.discovery import build

from admob_sandbox import Request
from admob_sandbox.fields import AD_TYPE_CLASHES, REPORTS
from integration_tests.sandbox.client import PUBLISHER, TODAY, ago, report_body, serving
from integration_tests.sandbox.discovery import VERSIONS, check_reply, check_request, methods, report_enums

PARENT = f"accounts/{PUBLISHER}"


@pytest.mark.parametrize("version", VERSIONS)
def test_googles_client_calls_every_read_method_and_each_reply_fits_the_document(version):
    called = set()
    with serving() as client:
        sandbox, config = client.sandbox, client.sandbox.config()
        login = {name: config[name] for name in ("client_id", "client_secret", "refresh_token")}
        credentials = Credentials(None, token_uri=config["token_url"], **login)

        def call(request):
            reply = request.execute()
            check_request(sandbox.requests[-1])
            check_reply(sandbox.requests[-1], reply)
            called.add(request.methodId)
            return reply

        def every_page(resource, key, parent=PARENT):
            request, found = resource.list(parent=parent, pageSize=4), []
            while request:
                reply = call(request)
                found += reply.get(key, [])
                request = resource.list_next(request, reply)
            assert found == call(resource.list(parent=parent)).get(key, [])
            return found

        with build("admob", version, credentials=credentials, client_options={"api_endpoint": sandbox.url}) as admob:
            accounts = admob.accounts()
            assert call(accounts.list())["account"] == [call(accounts.get(name=PARENT))]
            assert len(every_page(accounts.apps(), "apps")) == 6
            units = every_page(accounts.adUnits(), "adUnits")
            if version == "v1beta":
                assert every_page(accounts.mediationGroups(), "mediationGroups")
                assert every_page(accounts.adUnits().adUnitMappings(), "adUnitMappings", units[0]["name"])
                sources = every_page(accounts.adSources(), "adSources")
                assert every_page(accounts.adSources().adapters(), "adapters", sources[1]["name"])
            for report in ("network", "mediation", "campaign")[: 3 if version == "v1beta" else 2]:
                dimensions = report_enums(report, "dimensions", version) - {"WEEK", "MONTH", "AD_TYPE"}
                body = report_body(dimensions, report_enums(report, "metrics", version), ago(1), TODAY)
                call(getattr(accounts, f"{report}Report")().generate(parent=PARENT, body=body))
                assert sandbox.requests[-1].rows > 30
    reads = {each["id"] for each in methods(version) if each["httpMethod"] == "GET" or "generate" in each["id"]}
    assert called == reads


@pytest.mark.parametrize("report", REPORTS)
def test_the_field_lists_equal_the_documents_enums(report):
    fields = REPORTS[report]
    for version in ["v1beta"] if report == "campaign" else VERSIONS:
        assert {*fields.periods, *fields.dimensions} == report_enums(report, "dimensions", version)
        assert set(fields.metrics) == report_enums(report, "metrics", version)


@pytest.mark.full
@pytest.mark.parametrize("report", REPORTS)
def test_each_dimension_alone_is_answered_with_every_metric_that_it_allows(report):
    with serving() as client:
        for dimension in report_enums(report, "dimensions"):
            metrics = report_enums(report, "metrics") - set(AD_TYPE_CLASHES if dimension == "AD_TYPE" else ())
            rows = client.rows(report, [dimension], metrics, start=ago(14))
            assert len(rows) > 1, dimension
            assert {name for row in rows for name in row["metricValues"]} == metrics
            check_reply(client.sandbox.requests[-1], client.report(report, [dimension], metrics).json())


REPORT = Request("network", PUBLISHER, "POST", f"/v1/{PARENT}/networkReport:generate", {}, report_body())


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"path": f"/v1/{PARENT}/campaignReport:generate"}, "no such method"),
        ({"method": "GET"}, "no such method"),
        ({"query": {"pageSize": "5"}}, "unknown query parameter"),
        ({"body": report_body(["AD_SOURCE"])}, "not in the enum"),
        ({"body": report_body(["DIMENSION_UNSPECIFIED"])}, "not in the enum"),
        ({"body": report_body(max_report_rows=5)}, "unknown field"),
        ({"body": report_body(maxReportRows="5")}, "is no integer"),
        ({"body": report_body(timeZone=None)}, "is no string"),
    ],
)
def test_the_checker_refuses_a_wrong_request(change, problem):
    with pytest.raises(AssertionError, match=problem):
        check_request(replace(REPORT, **change))


@pytest.mark.parametrize("value", [{"microsValue": 5}, {"microsValue": "5.0"}, {"decimalValue": "5"}])
def test_the_checker_refuses_a_wrong_reply(value):
    with pytest.raises(AssertionError, match="ESTIMATED_EARNINGS"):
        check_reply(REPORT, [{"row": {"metricValues": {"ESTIMATED_EARNINGS": value}}}])
