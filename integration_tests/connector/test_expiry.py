"""The table outlives AdMob's history, and a day that AdMob withdraws isn't taken for one that it has forgotten."""

from datetime import timedelta

import pytest

from admob_sandbox import Account, Fault
from integration_tests.connector.harness import Table, ago, covers

STREAM = "mediation_reports"
FIRST = "pub-1000000000000001"


@pytest.fixture
def sandbox(serve):
    return serve(Account(rows_per_day=4, apps=2))


def test_the_oldest_day_is_kept_when_admob_serves_just_90_days(connector, sandbox):
    table, config = Table(STREAM), sandbox.config(start_date=str(ago(89)))
    sandbox.serve_last_days(90)
    for _ in range(3):
        result = table.sync(connector, config)
        assert (result.code, result.warnings, table.revenue()) == (0, [], sandbox.totals(start=ago(89)))
        connector.now += timedelta(days=1)


@pytest.mark.full
@pytest.mark.parametrize(("age", "is_kept"), [(60, False), (61, True)])
def test_the_first_day_can_be_withdrawn_until_it_is_old(connector, sandbox, age, is_kept):
    table, config = Table(STREAM), sandbox.config(start_date=str(ago(age)), end_date=str(ago(55)))
    table.sync(connector, config)
    sandbox.restate(ago(age), remove=1)
    assert (table.sync(connector, config).code, (ago(age),) in table.revenue()) == (0, is_kept)


def test_an_old_day_that_is_withdrawn_while_older_ones_are_served_is_removed(connector, sandbox):
    table, config = Table(STREAM), sandbox.config(start_date=str(ago(105)), end_date=str(ago(95)))
    table.sync(connector, config)
    sandbox.restate(ago(100), remove=1)
    result = table.sync(connector, config)
    assert (result.code, table.revenue()) == (0, sandbox.totals(start=ago(105), end=ago(95)))
    assert [(each["code"], each["days"]) for each in result.summary["warnings"]] == [("days_withdrawn", str(ago(100)))]


@pytest.mark.full
def test_an_expired_day_is_judged_again_and_read_twice_once_an_earlier_day_has_a_total(connector, sandbox):
    table, config = Table(STREAM), sandbox.config(start_date=str(ago(100)), end_date=str(ago(95)))
    table.sync(connector, config)
    sandbox.restate(ago(100), remove=1)
    assert table.sync(connector, config).receipts(STREAM)[FIRST, ago(100)]["status"] == "expired"
    sandbox.requests.clear()
    assert table.sync(connector, config | {"start_date": str(ago(101))}).code == 0
    assert table.revenue() == sandbox.totals(start=ago(101), end=ago(95))
    assert len(list(filter(covers(ago(100)), sandbox.requests))) == 2


@pytest.mark.full
@pytest.mark.parametrize("keep_totals", [True, False])
def test_the_warehouse_outlives_admobs_history(connector, sandbox, keep_totals):
    table, config = Table(STREAM), sandbox.config(start_date=str(ago(110)))
    table.sync(connector, config)
    sandbox.expire_history(ago(90), keep_totals=keep_totals)
    table.flag("refresh")
    for result in (table.sync(connector, config), table.sync(connector, config)):
        assert (result.code, table.revenue()) == (0, sandbox.totals(start=ago(110)))
        expired = [receipt for receipt in result.receipts(STREAM).values() if receipt["status"] == "expired"]
        assert sorted(receipt["date"] for receipt in expired) == [str(ago(days)) for days in range(110, 90, -1)]
        assert {(receipt["row_count"], receipt["estimated_earnings_micros"]) for receipt in expired} == {(None, None)}


@pytest.mark.full
def test_an_old_day_whose_rows_were_withheld_is_not_given_up(connector, sandbox):
    table, config = Table(STREAM), sandbox.config(start_date=str(ago(100)))
    table.sync(connector, config)
    sandbox.restate(ago(95))
    sandbox.inject(Fault.VALID_EMPTY, times=3, when=covers(ago(95)))
    result = table.sync(connector, config)
    assert result.receipts(STREAM)[FIRST, ago(95)]["status"] == "expired"
    assert f"{ago(95)}: AdMob has totals but no longer any rows" in result.warnings[0]  # Its total has changed.
    table.sync(connector, config)
    assert table.revenue() == sandbox.totals(start=ago(100))


@pytest.mark.full
def test_an_expired_day_whose_total_changes_is_read_twice_before_it_is_given_up_again(connector, sandbox):
    table, config = Table(STREAM), sandbox.config(start_date=str(ago(95)), end_date=str(ago(95)))
    table.sync(connector, config)
    sandbox.restate(ago(95))
    sandbox.inject(Fault.VALID_EMPTY, times=None, when=covers(ago(95)))
    assert table.sync(connector, config).receipts(STREAM)[FIRST, ago(95)]["status"] == "expired"
    sandbox.clear_faults()
    sandbox.restate(ago(95))
    sandbox.inject(Fault.VALID_EMPTY, when=covers(ago(95)))
    table.sync(connector, config)
    assert table.revenue() == sandbox.totals(start=ago(95), end=ago(95))
