"""Rows that don't add up to the day's total, and changes that move no total. All replies pass through the cache."""

from collections import Counter
from datetime import date

import pytest

from admob_sandbox import Account
from admob_sandbox.market import AD_SOURCES
from integration_tests.sandbox.client import DETAIL, TODAY, ago, serving, summed

SMALL = Account(rows_per_day=40, history_days=10)


@pytest.fixture
def client(tmp_path):
    with serving(SMALL, reply_cache=tmp_path) as client:
        yield client


def by_day(client, dimensions=DETAIL, **spec):
    return summed(client.rows("mediation", dimensions, end=TODAY, **spec))


def test_lagging_detail_lacks_the_last_days_until_the_lag_ends(client):
    whole = by_day(client)
    client.sandbox.lag_detail(3)
    assert by_day(client) == client.sandbox.totals(start=ago(7), end=ago(3))
    assert by_day(client, ["DATE"]) == client.sandbox.totals(start=ago(7)) == whole
    client.sandbox.lag_detail(0)
    assert by_day(client) == whole


def test_short_detail_lacks_its_share_in_the_whole_and_in_filtered_parts(client):
    whole = by_day(client)
    client.sandbox.shorten_detail(0.04)
    short = by_day(client)
    assert short == pytest.approx({day: micros * 0.96 for day, micros in whole.items()})
    assert by_day(client, ["DATE"]) == client.sandbox.totals(start=ago(7)) == whole
    parts = Counter()
    for app in client.sandbox.apps():
        parts.update(by_day(client, dimensionFilters=[{"dimension": "APP", "matchesAny": {"values": [app.app_id]}}]))
    assert parts == short
    client.sandbox.shorten_detail(0)
    assert by_day(client) == whole


def test_detail_can_be_short_or_empty_on_chosen_days(client):
    expected = by_day(client)
    client.sandbox.shorten_detail(0.5, days=[ago(2)])
    client.sandbox.shorten_detail(1, days=[ago(4)])
    expected[(ago(2),)] /= 2
    del expected[(ago(4),)]
    assert by_day(client) == pytest.approx(expected)


def test_one_dimension_can_lose_the_money_alone(client):
    whole = by_day(client)
    client.sandbox.shorten_detail(0.5, dimension="COUNTRY")
    client.sandbox.lag_detail(1, dimension="FORMAT")
    assert by_day(client, ["DATE", "APP"]) == whole
    assert by_day(client, ["DATE", "COUNTRY"]) == pytest.approx({day: micros / 2 for day, micros in whole.items()})
    assert by_day(client, ["DATE", "FORMAT"]) == client.sandbox.totals(start=ago(7), end=ago(1))


def test_serving_restriction_has_no_waterfall_revenue_and_nothing_before_its_first_day():
    days = {"start": date(2021, 3, 12), "end": date(2021, 3, 13)}
    with serving(Account(rows_per_day=40, history_days=1500)) as client:
        by_source = client.sandbox.totals(by=["DATE", "AD_SOURCE"], **days)
        reported = summed(client.rows("mediation", ["DATE", "SERVING_RESTRICTION"], **days))
    bidders = [source.ad_source_id for source in AD_SOURCES if source.is_bidding]
    last_day = {source: micros for (day, source), micros in by_source.items() if day == days["end"]}
    assert reported == {(days["end"],): sum(last_day[source] for source in bidders)}
    assert reported[(days["end"],)] < sum(last_day.values())


def test_a_renamed_app_keeps_its_money(client):
    app, whole = client.sandbox.apps()[0], by_day(client)
    client.sandbox.rename_app(app.app_id, "Pebble Saga")
    labels = [row["dimensionValues"]["APP"] for row in client.rows("mediation", DETAIL, end=TODAY)]
    assert {label["displayLabel"] for label in labels if label["value"] == app.app_id} == {"Pebble Saga"}
    assert client.get().json()["apps"][0]["manualAppInfo"] == {"displayName": "Pebble Saga"}
    assert by_day(client) == whole


def test_a_new_currency_converts_past_days_and_can_be_set_back(client):
    dollars = by_day(client)
    client.sandbox.change_currency("EUR")
    assert client.get("accounts").json()["account"][0]["currencyCode"] == "EUR"
    assert client.report().json()[0]["header"]["localizationSettings"] == {"currencyCode": "EUR"}
    assert by_day(client) == client.sandbox.totals(start=ago(7))
    assert by_day(client) == pytest.approx({day: micros * 0.9173 for day, micros in dollars.items()})
    client.sandbox.change_currency("USD")
    assert by_day(client) == dollars


def test_only_the_last_days_are_served(client):
    client.sandbox.serve_last_days(3)
    assert by_day(client) == by_day(client, ["DATE"]) == client.sandbox.totals(start=ago(2))


def test_an_app_can_have_requests_and_no_detail(client):
    app_id = client.sandbox.apps()[0].app_id
    by_app = client.sandbox.totals(by=["APP"], start=ago(7), end=ago(1))
    client.sandbox.withhold_detail(app_id)
    assert summed(client.rows("mediation", ["DATE", "APP"]), ["APP"]) == by_app
    del by_app[app_id,]
    assert summed(client.rows("mediation", DETAIL), ["APP"]) == by_app
