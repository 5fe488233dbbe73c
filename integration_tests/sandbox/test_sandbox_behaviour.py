"""The other side of each point that Google's documents leave open. All replies pass through the cache."""

import pytest

from admob_sandbox import Account
from integration_tests.sandbox.client import ago, serving


@pytest.fixture
def client(tmp_path):
    with serving(Account(rows_per_day=20, history_days=10), reply_cache=tmp_path) as client:
        yield client


@pytest.mark.parametrize(("key", "micros_in_one"), [("doubleValue", 1_000_000), ("integerValue", 1)])
def test_a_price_can_come_under_another_key(client, key, micros_in_one):
    def ecpm():
        [row] = client.rows("mediation", ["DATE"], ["OBSERVED_ECPM"], start=ago(1))
        return row["metricValues"]["OBSERVED_ECPM"]

    micros = int(ecpm()["microsValue"])
    client.sandbox.behaviour.value_keys["OBSERVED_ECPM"] = key
    assert float(ecpm()[key]) * micros_in_one == pytest.approx(micros, abs=1)


def test_dates_can_have_dashes(client):
    assert client.rows(start=ago(1))[0]["dimensionValues"] == {"DATE": {"value": "20250311"}}
    client.sandbox.behaviour.has_dashed_dates = True
    assert client.rows(start=ago(1))[0]["dimensionValues"] == {"DATE": {"value": "2025-03-11"}}


@pytest.mark.parametrize(
    ("setting", "value", "refused", "still_answered"),
    [
        ("has_earnings_by_version", False, {}, {"metrics": ["CLICKS"]}),
        ("refuses_future_days", True, {"end": ago(-1)}, {"end": ago(0)}),
        ("refuses_days_before", ago(5), {"start": ago(6)}, {"start": ago(5)}),
    ],
)
def test_a_doubtful_request_can_be_refused(client, setting, value, refused, still_answered):
    def status(spec):
        return client.report(dimensions=["APP_VERSION_NAME"], **spec).status_code

    assert status(refused) == 200
    setattr(client.sandbox.behaviour, setting, value)
    assert (status(refused), status(still_answered)) == (400, 200)


def test_replies_can_have_members_that_are_not_documented(client):
    client.report()
    behaviour = client.sandbox.behaviour
    behaviour.more_in_header, behaviour.more_in_footer, behaviour.more_in_lists = {"a": 1}, {"b": 2}, {"c": 3}
    first, *_, last = client.report().json()
    assert (first["header"]["a"], last["footer"]["b"]) == (1, 2)
    assert {app["c"] for app in client.get().json()["apps"]} == {3}
