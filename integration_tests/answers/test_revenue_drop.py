from datetime import date, timedelta

import pytest

from admob_pipeline.answers.alerts import revenue_alerts
from admob_pipeline.warehouse import Warehouse
from admob_sandbox import Account
from admob_sandbox.market import THIRD_PARTIES
from integration_tests.answers.support import NOW, marts_with_norms, stopped

ACCOUNT = Account(rows_per_day=400, history_days=32, apps=12, has_incident=False, is_noisy=True)
LARGEST, *_, SMALLEST = (app.app_id for app in ACCOUNT.app_list())
YESTERDAY = date(2026, 6, 14)


@pytest.fixture
def sandbox():
    return stopped(ACCOUNT)


def alerts(warehouse, *options, now=NOW):
    with Warehouse.parse(warehouse).connect(read_only=True) as session:
        return revenue_alerts(session, now, *options)


def test_an_account_that_loses_two_fifths_alerts_once_unless_the_share_is_set_higher(sandbox, tmp_path):
    sandbox.restate(YESTERDAY, scale=0.6)
    warehouse = marts_with_norms(sandbox, tmp_path)
    [alert] = alerts(warehouse)
    assert alert.code == "revenue_drop"
    assert alert.message.startswith(f"Revenue dropped on Sunday 2026-06-14 in {ACCOUNT.publisher_id}. The account")
    assert "First cause: Everything: -$" in alert.message
    assert alerts(warehouse, 70) == []
    assert alerts(warehouse, now=NOW + timedelta(4)) == []  # The account is no longer synced.


def test_an_app_alerts_only_if_its_loss_matters_to_the_account(sandbox, tmp_path):
    sandbox.plant_incident(YESTERDAY, {"APP": LARGEST}, price=0.55)
    sandbox.plant_incident(YESTERDAY - timedelta(1), {"APP": SMALLEST}, volume=0)
    [alert] = alerts(marts_with_norms(sandbox, tmp_path))
    assert "2026-06-14" in alert.key
    assert "First cause: Pebble Quest (Android): -$" in alert.message


def test_a_day_that_is_still_arriving_never_alerts(sandbox, tmp_path):
    sandbox.restate(YESTERDAY, scale=0.2)
    assert alerts(marts_with_norms(sandbox, tmp_path, read_at=NOW - timedelta(hours=10))) == []


def test_third_parties_get_a_day_to_report(sandbox, tmp_path):
    for source in THIRD_PARTIES:
        sandbox.plant_incident(YESTERDAY, {"AD_SOURCE": source.ad_source_id}, price=0)
    assert alerts(marts_with_norms(sandbox, tmp_path)) == []
    drop, *others = alerts(marts_with_norms(sandbox, tmp_path, read_at=NOW + timedelta(hours=12)))
    assert (drop.code, {alert.code for alert in others}) == ("revenue_drop", {"ad_source_drop"})
    assert "2026-06-14" in drop.key


def test_an_old_drop_and_a_young_account_raise_nothing(sandbox, tmp_path):
    sandbox.restate(YESTERDAY - timedelta(3), scale=0.2)
    sandbox.add_account(Account("pub-2", history_days=16, rows_per_day=20, has_incident=False))
    sandbox.restate(YESTERDAY, "pub-2", scale=0.2)
    assert alerts(marts_with_norms(sandbox, tmp_path)) == []
