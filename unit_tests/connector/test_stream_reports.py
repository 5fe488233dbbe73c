"""The report streams and their receipts: the exact requests, literal replies and the exact records, for one day."""

from datetime import UTC, datetime, timedelta

from airbyte_cdk.models import SyncMode

from unit_tests.connector.mocked_admob import ACCOUNT, PUBLISHER, SYNC_TIME, MockedAdmob, hash_of, records, warnings

DAY = datetime.now(UTC).date() - timedelta(10)  # Settled, and far from the oldest day that AdMob keeps.
API_DAY = {"year": DAY.year, "month": DAY.month, "day": DAY.day}
DATE_RANGE = {"startDate": API_DAY, "endDate": API_DAY}

NETWORK_REPORT = f"v1/{ACCOUNT}/networkReport:generate"
MEDIATION_REPORT = f"v1/{ACCOUNT}/mediationReport:generate"
CAMPAIGN_REPORT = f"v1beta/{ACCOUNT}/campaignReport:generate"

APP_ID = "ca-app-pub-1234567890123456~1111111111"
AD_UNIT_ID = "ca-app-pub-1234567890123456/3333333333"
DATE_CELL = {"DATE": {"value": f"{DAY:%Y%m%d}"}}
APP_CELL = {"APP": {"value": APP_ID, "displayLabel": "Pebble Quest"}}
AD_UNIT_CELLS = {
    "AD_UNIT": {"value": AD_UNIT_ID, "displayLabel": "Extra life"},
    "COUNTRY": {"value": "DE"},
    "PLATFORM": {"value": "Android"},
    "FORMAT": {"value": "rewarded"},
}
APP_COLUMNS = {"app_id": APP_ID, "app_name": "Pebble Quest"}
AD_UNIT_COLUMNS = {
    "ad_unit_id": AD_UNIT_ID,
    "ad_unit_name": "Extra life",
    "country": "DE",
    "platform": "Android",
    "format": "rewarded",
}

# The metrics that add up. The day's total has the same figures as its one row.
SUM_CELLS = {
    "ESTIMATED_EARNINGS": {"microsValue": "12345678"},
    "AD_REQUESTS": {"integerValue": "2500"},
    "MATCHED_REQUESTS": {"integerValue": "2000"},
    "IMPRESSIONS": {"integerValue": "1000"},
    "CLICKS": {"integerValue": "30"},
}
SUM_COLUMNS = {
    "estimated_earnings": 12.345678,
    "estimated_earnings_micros": 12_345_678,
    "ad_requests": 2500,
    "matched_requests": 2000,
    "impressions": 1000,
    "clicks": 30,
}

# What each report says of the only row of the day.
ONLY_ROW = {
    "id": hash_of(f"{PUBLISHER}/{DAY}/1"),
    "publisher_id": PUBLISHER,
    "date": str(DAY),
    "currency_code": "EUR",
    "reporting_time_zone": "Europe/Paris",
    "is_remainder": False,
    "day_row_number": 1,
    "day_row_count": 1,
    "synced_at": SYNC_TIME,
}

CAMPAIGN_REQUEST = {
    "reportSpec": {
        "dateRange": DATE_RANGE,
        "dimensions": [
            "DATE",
            "CAMPAIGN_ID",
            "CAMPAIGN_NAME",
            "AD_ID",
            "AD_NAME",
            "PLACEMENT_ID",
            "PLACEMENT_NAME",
            "PLACEMENT_PLATFORM",
            "COUNTRY",
            "FORMAT",
        ],
        "metrics": [
            "IMPRESSIONS",
            "CLICKS",
            "CLICK_THROUGH_RATE",
            "INSTALLS",
            "INTERACTIONS",
            "ESTIMATED_COST",
            "AVERAGE_CPI",
        ],
    }
}


def mock_report(admob, path, dimension_cells, metric_cells):
    """A request for exactly these dimensions and metrics, in this order, gets one row with these cells."""
    fields = {"dimensions": list(dimension_cells), "metrics": list(metric_cells)}
    request = {"reportSpec": {"dateRange": DATE_RANGE, **fields, "maxReportRows": 100_000}}
    reply = [
        {"header": {"dateRange": DATE_RANGE, "localizationSettings": {"currencyCode": "EUR"}}},
        {"row": {"dimensionValues": dimension_cells, "metricValues": metric_cells}},
        {"footer": {"matchingRowCount": "1"}},
    ]
    admob.post(path, request, reply)


def mock_daily_totals(admob, total_cells=SUM_CELLS):
    rates = {"MATCH_RATE": {"doubleValue": 0.8}, "IMPRESSION_CTR": {"doubleValue": 0.03}}
    mock_report(admob, MEDIATION_REPORT, DATE_CELL, total_cells)
    mock_report(admob, MEDIATION_REPORT, DATE_CELL | APP_CELL, SUM_CELLS | rates)


def read_the_day(admob, *streams):
    return admob.read(*streams, sync_mode=SyncMode.incremental, start_date=str(DAY), end_date=str(DAY))


def without(name, values):
    return {key: value for key, value in values.items() if key != name}


def test_network_reports_turn_an_rpm_in_currency_units_into_micros(requests_mock):
    admob = MockedAdmob(requests_mock)
    rates = {
        "MATCH_RATE": {"doubleValue": 0.8},
        "SHOW_RATE": {"doubleValue": 0.5},
        "IMPRESSION_CTR": {"doubleValue": 0.03},
        "IMPRESSION_RPM": {"doubleValue": 12.345678},
    }
    mock_report(admob, NETWORK_REPORT, DATE_CELL, SUM_CELLS)
    mock_report(admob, NETWORK_REPORT, DATE_CELL | APP_CELL | AD_UNIT_CELLS, SUM_CELLS | rates)

    assert records(read_the_day(admob, "network_reports"), "network_reports") == [
        {
            **ONLY_ROW,
            **APP_COLUMNS,
            **AD_UNIT_COLUMNS,
            **SUM_COLUMNS,
            "match_rate": 0.8,
            "show_rate": 0.5,
            "impression_ctr": 0.03,
            "impression_rpm": 12.345678,
            "impression_rpm_micros": 12_345_678,
            "dimension_key": hash_of(f'["{PUBLISHER}","{AD_UNIT_ID}","{APP_ID}","DE","{DAY}","rewarded","Android"]'),
        }
    ]


def test_network_ad_type_reports_ask_for_no_metric_that_clashes_with_the_ad_type(requests_mock):
    admob = MockedAdmob(requests_mock)
    sums = without("AD_REQUESTS", SUM_CELLS)
    dimensions = DATE_CELL | APP_CELL | AD_UNIT_CELLS | {"AD_TYPE": {"value": "video"}}
    rates = {"SHOW_RATE": {"doubleValue": 0.5}, "IMPRESSION_CTR": {"doubleValue": 0.03}}
    mock_report(admob, NETWORK_REPORT, DATE_CELL, sums)
    mock_report(admob, NETWORK_REPORT, dimensions, sums | rates)
    key = f'["{PUBLISHER}","video","{AD_UNIT_ID}","{APP_ID}","DE","{DAY}","rewarded","Android"]'

    assert records(read_the_day(admob, "network_ad_type_reports"), "network_ad_type_reports") == [
        {
            **ONLY_ROW,
            **APP_COLUMNS,
            **AD_UNIT_COLUMNS,
            **without("ad_requests", SUM_COLUMNS),
            "ad_type": "video",
            "show_rate": 0.5,
            "impression_ctr": 0.03,
            "dimension_key": hash_of(key),
        }
    ]


def test_mediation_reports_keep_a_row_whose_country_is_unknown(requests_mock):
    admob = MockedAdmob(requests_mock)
    line_id, group_id = "ca-app-pub-1234567890123456:asi:55", "ca-app-pub-1234567890123456:mg:4444444444"
    dimensions = {
        **DATE_CELL,
        **APP_CELL,
        "AD_UNIT": {"value": AD_UNIT_ID, "displayLabel": "Extra life"},
        "AD_SOURCE": {"value": "11198165126854996598", "displayLabel": "Meta (bidding)"},
        "AD_SOURCE_INSTANCE": {"value": line_id, "displayLabel": "Meta high floor"},
        "MEDIATION_GROUP": {"value": group_id, "displayLabel": "Rewarded in Europe"},
        "COUNTRY": {},
        "PLATFORM": {"value": "Android"},
        "FORMAT": {"value": "rewarded"},
    }
    rates = {
        "MATCH_RATE": {"doubleValue": 0.8},
        "IMPRESSION_CTR": {"doubleValue": 0.03},
        "OBSERVED_ECPM": {"microsValue": "12345678"},
    }
    mock_report(admob, MEDIATION_REPORT, DATE_CELL, SUM_CELLS)
    mock_report(admob, MEDIATION_REPORT, dimensions, SUM_CELLS | rates)
    key = (
        f'["{PUBLISHER}","11198165126854996598","{line_id}","{AD_UNIT_ID}","{APP_ID}",null,"{DAY}","rewarded",'
        f'"{group_id}","Android"]'
    )

    assert records(read_the_day(admob, "mediation_reports"), "mediation_reports") == [
        {
            **ONLY_ROW,
            **APP_COLUMNS,
            **without("country", AD_UNIT_COLUMNS),
            **SUM_COLUMNS,
            "ad_source_id": "11198165126854996598",
            "ad_source_name": "Meta (bidding)",
            "ad_source_instance_id": line_id,
            "ad_source_instance_name": "Meta high floor",
            "mediation_group_id": group_id,
            "mediation_group_name": "Rewarded in Europe",
            "match_rate": 0.8,
            "impression_ctr": 0.03,
            "observed_ecpm": 12.345678,
            "observed_ecpm_micros": 12_345_678,
            "dimension_key": hash_of(key),
        }
    ]


def test_daily_totals(requests_mock):
    admob = MockedAdmob(requests_mock)
    mock_daily_totals(admob)

    assert records(read_the_day(admob, "daily_totals"), "daily_totals") == [
        {
            **ONLY_ROW,
            **APP_COLUMNS,
            **SUM_COLUMNS,
            "match_rate": 0.8,
            "impression_ctr": 0.03,
            "dimension_key": hash_of(f'["{PUBLISHER}","{APP_ID}","{DAY}"]'),
        }
    ]


def test_report_days_have_a_receipt_that_counts_what_the_rows_lack(requests_mock):
    admob = MockedAdmob(requests_mock)
    mock_daily_totals(admob, total_cells=SUM_CELLS | {"ESTIMATED_EARNINGS": {"microsValue": "13000000"}})

    assert records(read_the_day(admob, "daily_totals", "report_days"), "report_days") == [
        {
            "stream": "daily_totals",
            "publisher_id": PUBLISHER,
            "date": str(DAY),
            "status": "differs",
            "row_count": 2,
            "estimated_earnings_micros": 13_000_000,
            "remainder_micros": 654_322,
            "currency_code": "EUR",
            "total_earnings_micros": 13_000_000,
            "account_currency_code": "EUR",
            "account_earnings_micros": 13_000_000,
            "checked_at": SYNC_TIME,
        }
    ]


def test_campaign_reports_leave_a_missing_metric_null(requests_mock):
    admob = MockedAdmob(requests_mock)
    row = {
        "dimensionValues": {
            **DATE_CELL,
            "CAMPAIGN_ID": {"value": "77"},
            "CAMPAIGN_NAME": {"value": "Try Turbo Llama"},
            "AD_ID": {"value": "88"},
            "AD_NAME": {"value": "Gameplay video"},
            "PLACEMENT_ID": {"value": "com.example.pebbles"},
            "PLACEMENT_NAME": {"value": "Pebble Quest"},
            "PLACEMENT_PLATFORM": {"value": "Android"},
            "COUNTRY": {"value": "Germany"},
            "FORMAT": {"value": "interstitial"},
        },
        "metricValues": {
            "IMPRESSIONS": {"integerValue": "400"},
            "CLICKS": {"integerValue": "8"},
            "CLICK_THROUGH_RATE": {"doubleValue": 0.02},
            "INSTALLS": {"integerValue": "0"},
            "INTERACTIONS": {"integerValue": "10"},
            "ESTIMATED_COST": {"microsValue": "1250000"},
        },
    }
    admob.post(CAMPAIGN_REPORT, CAMPAIGN_REQUEST, {"rows": [row]})
    key = f'["{PUBLISHER}","88","77","Germany","{DAY}","interstitial","com.example.pebbles","Android"]'

    assert records(read_the_day(admob, "campaign_reports"), "campaign_reports") == [
        {
            **ONLY_ROW,
            "campaign_id": "77",
            "campaign_name": "Try Turbo Llama",
            "ad_id": "88",
            "ad_name": "Gameplay video",
            "placement_id": "com.example.pebbles",
            "placement_name": "Pebble Quest",
            "placement_platform": "Android",
            "country": "Germany",
            "format": "interstitial",
            "impressions": 400,
            "clicks": 8,
            "click_through_rate": 0.02,
            "installs": 0,
            "interactions": 10,
            "estimated_cost": 1.25,
            "estimated_cost_micros": 1_250_000,
            "dimension_key": hash_of(key),
        }
    ]


def test_campaign_reports_of_an_account_without_campaigns_are_empty_with_a_warning(requests_mock):
    admob = MockedAdmob(requests_mock)
    refusal = {"error": {"code": 400, "message": "Request contains an invalid argument.", "status": "INVALID_ARGUMENT"}}
    admob.post(CAMPAIGN_REPORT, CAMPAIGN_REQUEST, refusal, status=400)

    output = read_the_day(admob, "campaign_reports")

    assert output.records == []
    [warning] = warnings(output)
    assert "campaign_reports" in warning
    assert "no campaigns" in warning
