"""Exactly what is sent to Google."""

from urllib.parse import parse_qs

from unit_tests.connector.google import API, CONFIG, ONE_DAY, PUBLISHER

JUNE_1 = {"year": 2026, "month": 6, "day": 1}


def test_spec_and_discover_make_no_request(connector, google):
    assert connector.run(["spec"]).of("spec")
    assert connector.discover(CONFIG).of("catalog")
    assert google.mock.call_count == 0


def test_a_report_request_has_no_time_zone(connector, google):
    assert connector.read(ONE_DAY, "network_ad_type_reports").code == 0
    assert google.mock.last_request.headers["Authorization"] == "Bearer ya29.the-access-token"
    assert google.mock.request_history[-2].json()["reportSpec"] == {
        "dateRange": {"startDate": JUNE_1, "endDate": JUNE_1},
        "dimensions": ["DATE"],
        "metrics": ["ESTIMATED_EARNINGS", "MATCHED_REQUESTS", "IMPRESSIONS", "CLICKS"],
        "maxReportRows": 100_000,
    }
    assert google.last_spec == {
        "dateRange": {"startDate": JUNE_1, "endDate": JUNE_1},
        "dimensions": ["DATE", "APP", "AD_UNIT", "COUNTRY", "PLATFORM", "FORMAT", "AD_TYPE"],
        "metrics": ["ESTIMATED_EARNINGS", "MATCHED_REQUESTS", "IMPRESSIONS", "CLICKS", "SHOW_RATE", "IMPRESSION_CTR"],
        "maxReportRows": 100_000,
    }


def test_credentials_are_sent_as_written_with_no_scope(connector, google):
    credentials = {"client_id": "1_000", "client_secret": "{{ 7 * 7 }} <'&\\", "refresh_token": "1e3"}
    assert connector.check(credentials).code == 0
    sent = {key: value for key, (value,) in parse_qs(google.token.last_request.text).items()}
    assert sent == credentials | {"grant_type": "refresh_token"}


def test_filter_values_stay_text(connector, google):
    values = ["1.10", "None", "[1]", "{{ config.client_secret }}", "🎮 '\"\\"]
    report = {"name": "mine", "report_type": "network", "metrics": ["CLICKS"]}
    report["filters"] = [{"dimension": "APP_VERSION_NAME", "values": values}]
    assert connector.read(ONE_DAY | {"custom_reports": [report]}, "mine").code == 0
    assert google.last_spec["dimensionFilters"] == [{"dimension": "APP_VERSION_NAME", "matchesAny": {"values": values}}]


def test_an_item_on_two_pages_is_sent_once(connector, google):
    first, second = ({"appId": name, "name": name, "manualAppInfo": {"displayName": "0"}} for name in "ab")
    pages = [{"json": {"apps": [first], "nextPageToken": "1e3"}}, {"json": {"apps": [first, second]}}]
    google.mock.get(f"{API}/v1/accounts/{PUBLISHER}/apps", pages)
    rows = connector.read(CONFIG, "apps").rows()
    assert [(row["app_id"], row["display_name"]) for row in rows] == [("a", "0"), ("b", "0")]
    assert google.mock.last_request.qs == {"pagetoken": ["1e3"], "pagesize": ["1000"], "prettyprint": ["false"]}


def test_an_empty_object_is_an_empty_list(connector, google):
    google.mock.get(f"{API}/v1/accounts/{PUBLISHER}/apps", json={})
    result = connector.read(CONFIG, "apps")
    assert (result.code, result.rows()) == (0, [])


def test_a_reply_in_another_currency_is_refused(connector, google):
    result = connector.read(ONE_DAY | {"currency_code": "JPY"}, "daily_totals")
    assert google.last_spec["localizationSettings"] == {"currencyCode": "JPY"}
    assert "answered in USD, not JPY" in result.error
