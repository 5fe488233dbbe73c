"""Flattening, money and ids."""

import json
from datetime import date
from decimal import Decimal
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Raw

from source_admob.reports import rows as report_rows
from source_admob.reports.report import Query, Report
from unit_tests.connector.google import API, ONE_DAY, PUBLISHER, row

DAY = date(2026, 6, 1)
FIELDS = {"dimensions": ["APP", "COUNTRY"], "metrics": ["ESTIMATED_EARNINGS", "CLICKS", "SHOW_RATE"]}
REPORT = Report.of(FIELDS | {"report_type": "network", "filters": []})
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: (
        st.lists(inner)
        | st.dictionaries(st.sampled_from(["value", "integerValue", "microsValue", "doubleValue"]), inner)
    ),
    max_leaves=4,
)


def flatten(*rows):
    raws = [Raw(json.dumps(row).encode()) for row in rows]
    return list(report_rows.flatten(Query(REPORT, DAY, DAY), raws, {"publisher_id": PUBLISHER}))


def test_a_record_in_full(connector, google):
    metrics = {
        "ESTIMATED_EARNINGS": {"microsValue": "9007199254740993"},
        "IMPRESSIONS": {"integerValue": "3"},
        "MATCH_RATE": {"doubleValue": 0},
        "SHOW_RATE": {"doubleValue": 1.5},
        "IMPRESSION_RPM": {"doubleValue": 1.005},
        "NOT_ASKED_FOR": {"doubleValue": "?"},
    }
    google.report(
        [
            row(
                metrics,
                APP={"value": "app~1", "displayLabel": "Game"},
                AD_UNIT="unit/1",
                COUNTRY={},
                PLATFORM="iOS",
                NEW="x",
            )
        ]
    )
    (record,) = connector.read(ONE_DAY, "network_reports").rows()
    key = b'["pub-1234567890123456","unit/1","app~1",null,"2026-06-01",null,"iOS"]'  # By the dimensions' names.
    assert record == {
        "id": sha256(b"pub-1234567890123456/2026-06-01/1").hexdigest()[:32],
        "dimension_key": sha256(key).hexdigest()[:32],
        "day_row_number": 1,
        "publisher_id": PUBLISHER,
        "date": "2026-06-01",
        "app_id": "app~1",
        "app_name": "Game",
        "ad_unit_id": "unit/1",
        "platform": "iOS",
        "estimated_earnings": 9007199254.740993,
        "estimated_earnings_micros": 9007199254740993,
        "impressions": 3,
        "match_rate": 0,
        "show_rate": 1.5,
        "impression_rpm": 1.005,
        "impression_rpm_micros": 1_005_000,
        "currency_code": "USD",
        "reporting_time_zone": "Europe/Paris",
        "synced_at": "2026-06-15T11:00:00.000000+00:00",
        "day_row_count": 1,
        "is_remainder": False,
        **dict.fromkeys(["ad_unit_name", "country", "format", "ad_requests", "matched_requests", "clicks"]),
        **dict.fromkeys(["impression_ctr", "validation_error", "raw_row", "_ab_cdc_deleted_at"]),
    }


def test_a_renamed_campaign_keeps_its_key_and_both_its_rows(connector, google):
    old, new = (row({"ESTIMATED_COST": {"doubleValue": 2}}, CAMPAIGN_ID="7", CAMPAIGN_NAME=name) for name in "ab")
    ids = []
    for rows in ([old], [new], [old, new]):
        google.report(rows)
        records = connector.read(ONE_DAY, "campaign_reports").rows()
        ids.append([record["dimension_key"] for record in records])
    assert ids[0] == ids[1] == ids[2][:1] == ids[2][1:]
    assert len({record["id"] for record in records}) == 2


def test_half_an_emoji_in_a_name_becomes_a_replacement_character(connector, google):
    names = {"Cut \ud83d": "Cut \ufffd", "\\ud83d": "\\ud83d", "\ude00 🎮": "\ufffd 🎮", "\\\ud83d🎮": "\\\ufffd🎮"}
    apps = [{"appId": str(n), "name": "a", "manualAppInfo": {"displayName": name}} for n, name in enumerate(names)]
    google.mock.get(f"{API}/v1/accounts/{PUBLISHER}/apps", json={"apps": apps})
    google.report([row(APP={"value": str(n), "displayLabel": name}) for n, name in enumerate(names)])
    result = connector.read(ONE_DAY, "apps", "daily_totals")
    assert (result.code, result.summary["rejected_rows"]) == (0, 0)
    assert [app["display_name"] for app in result.rows("apps")] == list(names.values())
    assert [record["app_name"] for record in result.rows("daily_totals")] == list(names.values())


@pytest.mark.parametrize(
    ("cell", "micros"),
    [
        ({"microsValue": 12}, 12),
        ({"integerValue": "12"}, 12),
        ({"doubleValue": 0}, 0),
        ({"doubleValue": 4.35}, 4_350_000),
        ({}, None),
    ],
)
def test_money_is_converted_by_the_key_that_is_present(cell, micros):
    (record,) = flatten(row({"ESTIMATED_EARNINGS": cell}))
    assert (record["estimated_earnings_micros"], record["validation_error"]) == (micros, None)


@pytest.mark.parametrize(
    "cell",
    [
        {"integerValue": "many"},
        {"integerValue": True},
        {"doubleValue": "NaN"},
        {"doubleValue": 1.5},
        {"integerValue": str(2**63)},
        {"decimal_value": "3"},
        "3",
    ],
)
def test_a_bad_metric_leaves_the_rest_of_the_row(cell):
    bad = row({"CLICKS": cell, "ESTIMATED_EARNINGS": {"microsValue": "5", "note": "ignored"}}, APP="a")
    (record,) = flatten(bad)
    assert (record["clicks"], record["estimated_earnings_micros"], record["app_id"]) == (None, 5, "a")
    assert record["validation_error"] in ("CLICKS is not a number", "CLICKS is not a whole number")
    assert json.loads(record["raw_row"]) == bad


@given(st.integers(0, 10**15 - 1))
def test_money_under_a_billion_prints_exactly_both_ways(micros):
    for cell in ({"microsValue": str(micros)}, {"doubleValue": micros / 10**6}):
        (record,) = flatten(row({"ESTIMATED_EARNINGS": cell}))
        assert record["estimated_earnings_micros"] == micros == Decimal(str(record["estimated_earnings"])) * 10**6


@given(
    st.lists(
        st.tuples(*[st.none() | st.sampled_from(["null", "None"]) | st.text('a",|\\\0', min_size=1)] * 2), unique=True
    ),
    st.text(),
)
def test_keys_follow_values_whatever_they_hold_and_never_labels(keys, label):
    def ids(label):
        rows = [row(APP={"value": app, "displayLabel": label}, COUNTRY={"value": country}) for app, country in keys]
        return [flatten(one)[0]["dimension_key"] for one in rows]

    assert len(set(ids(label))) == len(keys)
    assert ids(label) == ids("renamed")


@given(st.text(min_size=1), st.text())
def test_text_arrives_unchanged(value, label):
    (record,) = flatten(row(APP={"value": value, "displayLabel": label}))
    assert (record["app_id"], record["app_name"]) == (value, label)


@given(st.lists(ANY_JSON | st.builds(lambda app, clicks: row({"CLICKS": clicks}, APP=app), ANY_JSON, ANY_JSON)))
def test_any_json_gives_one_record_for_each_row(rows):
    assert len(flatten(*rows)) == len(rows)
