"""What `admob sync` keeps and removes when AdMob withdraws, hides or converts days, and when accounts come and go."""

from datetime import UTC, datetime, timedelta

import pytest

from admob_sandbox import Account, Fault
from fixed_clock import at
from integration_tests.pipeline.running import ago, still_sandbox

pytestmark = pytest.mark.usefixtures("connector_here", "duckdb_kept_open")

TOTALS = "admob_raw.daily_totals"
FIRST, SECOND = "pub-1000000000000001", "pub-2000000000000002"
REPORT = {"name": "by_place", "report_type": "mediation", "dimensions": ["APP"], "metrics": ["ESTIMATED_EARNINGS"]}


def account(publisher_id=FIRST, days=20):
    return Account(publisher_id, rows_per_day=10, apps=2, history_days=days)


@pytest.fixture
def sandbox():
    with still_sandbox(account(days=110)) as sandbox:
        yield sandbox


@pytest.fixture
def two_accounts():
    with still_sandbox(account(), account(SECOND)) as sandbox:
        yield sandbox


def is_detail(request):
    return request.start and len(request.body["reportSpec"]["dimensions"]) > 1


def stored(user, publisher_id):
    return {
        key[1:]: micros for key, micros in user.micros(TOTALS, "publisher_id", "date").items() if publisher_id in key
    }


@pytest.mark.parametrize("options", [(), ("--refresh",)])
def test_the_last_five_days_and_a_young_accounts_first_are_removed_when_withdrawn(user, options):
    with still_sandbox(account()) as sandbox:
        user.save(sandbox.config())
        user.load("daily_totals")
        for days in (0, 1, 2, 3, 4, 20):
            sandbox.restate(ago(sandbox, days), remove=1.0)
        user.load("daily_totals", *options)
    assert user.micros(TOTALS, "date") == sandbox.totals()
    assert len(sandbox.totals()) == 15


@pytest.mark.full
def test_valid_empty_replies_lose_nothing_in_a_first_sync_after_a_pause_or_in_a_refresh(user, sandbox):
    start = ago(sandbox, 90)
    user.save(sandbox.config(start_date=str(start), end_date=str(ago(sandbox, 30))))
    sandbox.inject(Fault.VALID_EMPTY, times=2)
    user.load("daily_totals")
    assert user.micros(TOTALS, "date") == sandbox.totals(start=start, end=ago(sandbox, 30))

    user.save(sandbox.config(start_date=str(start)))
    for options in (), ("--refresh",):
        sandbox.inject(Fault.VALID_EMPTY, when=is_detail)
        user.load("daily_totals", *options)
        assert user.micros(TOTALS, "date") == sandbox.totals(start=start)
    assert user.status()["healthy"]


def test_a_sync_loads_only_what_changed_however_old(user, sandbox):
    user.save(sandbox.config())
    user.load("daily_totals")
    assert "0 rows loaded; new or changed: no day." in user.load("daily_totals")

    sandbox.restate(ago(sandbox, 45))

    assert f"2 rows loaded; new or changed: {ago(sandbox, 45)}." in user.load("daily_totals")
    assert user.micros(TOTALS, "date") == sandbox.totals(start=ago(sandbox, 90))


@pytest.mark.full
def test_deleted_detail_stays_deleted_until_a_refresh_is_asked_to_start_there(user, sandbox):
    start, kept_from = ago(sandbox, 60), ago(sandbox, 40)
    user.save(sandbox.config(start_date=str(start)))
    user.load("daily_totals,network_reports")
    user.warehouse.execute("delete from admob_raw.network_reports where date < %s", kept_from)

    user.save(sandbox.config(start_date=str(kept_from)))
    user.load("daily_totals,network_reports", "--refresh")
    assert user.micros("admob_raw.network_reports", "date") == sandbox.totals("network", start=kept_from)

    user.save(sandbox.config(start_date=str(start)))
    user.load("network_reports", "--refresh")
    assert user.micros("admob_raw.network_reports", "date") == sandbox.totals("network", start=start)


@pytest.mark.parametrize("has_later_start", [False, True])
@pytest.mark.full
def test_a_new_currency_reaches_every_stored_day_and_needs_a_refresh_only_to_pass_the_start(
    user, sandbox, has_later_start
):
    user.save(sandbox.config(initial_sync_days=20))
    user.load("daily_totals")

    if has_later_start:
        user.save(sandbox.config(start_date=f"{ago(sandbox, 5):%Y/%m/%d}", currency_code="EUR"))
        assert f"{ago(sandbox, 20)} to {ago(sandbox, 6)}" in user.load("daily_totals", exit_code=1)
        user.load("daily_totals", "--refresh")
    else:
        user.save(sandbox.config(initial_sync_days=5, lookback_days=2, currency_code="EUR"))
        user.load("daily_totals")

    expected = sandbox.totals(by=("DATE", "APP"), start=ago(sandbox, 20), currency_code="EUR")
    assert user.micros(TOTALS, "date", "app_id") == expected
    assert list(user.micros(TOTALS, "currency_code")) == [("EUR",)]


@pytest.mark.parametrize("reason", ["expired", "after the end"])
@pytest.mark.full
def test_days_that_cannot_be_converted_are_kept_and_named_by_every_sync_until_they_go(user, sandbox, reason):
    settings = {"start_date": str(ago(sandbox, 100))}
    user.save(sandbox.config(**settings))
    user.load("daily_totals")
    first, last = (ago(sandbox, days) for days in ((100, 96) if reason == "expired" else (5, 1)))
    if reason == "expired":
        sandbox.expire_history(ago(sandbox, 95))
    else:
        user.warehouse.execute(f"delete from {TOTALS} where date > %s", last)
        settings["end_date"] = str(ago(sandbox, 6))
    user.save(sandbox.config(currency_code="EUR", **settings))

    for options in (), ("--refresh",), ():
        output = user.load("daily_totals", *options, exit_code=1)
        assert f"{first} to {last}: The currency has changed from USD to EUR" in output

    moved = f"{TOTALS} where date between '{first}' and '{last}'"
    kept = user.micros(f"(select * from {moved}) as kept", "currency_code")
    assert kept == {("USD",): sum(sandbox.totals(start=first, end=last).values())}
    user.warehouse.execute(f"delete from {moved}")
    user.load("daily_totals")
    assert list(user.micros(TOTALS, "currency_code")) == [("EUR",)]
    assert user.warehouse.query(f"select 1 from {moved}") == []


@pytest.mark.full
def test_setting_the_currency_back_recovers_from_days_that_cannot_be_converted(user, sandbox):
    start = ago(sandbox, 100)
    user.save(sandbox.config(start_date=str(start)))
    user.load("daily_totals")
    sandbox.expire_history(ago(sandbox, 95))
    user.save(sandbox.config(start_date=str(start), currency_code="EUR"))
    user.load("daily_totals", exit_code=1)

    user.save(sandbox.config(start_date=str(start)))
    user.load("daily_totals")

    assert user.micros(TOTALS, "date") == sandbox.totals(start=start)


@pytest.mark.full
def test_a_refresh_forgets_neither_an_account_whose_login_is_gone_nor_its_currency(user, two_accounts):
    config = two_accounts.config()
    user.save(config)
    user.load("daily_totals")
    user.save(config | {"additional_credentials": []})
    for options in ("--refresh",), ():
        assert SECOND in user.load("daily_totals", *options, exit_code=1).partition("Error")[2]
    assert stored(user, SECOND) == two_accounts.totals(publisher_id=SECOND)

    user.save(config | {"currency_code": "EUR"})
    user.load("daily_totals")
    assert user.micros(TOTALS, "publisher_id", "currency_code").keys() == {(FIRST, "EUR"), (SECOND, "EUR")}
    assert len(stored(user, SECOND)) == 21


@pytest.mark.full
def test_the_healthy_account_goes_on_while_another_cannot_be_read_during_a_refresh(user, two_accounts):
    sandbox = two_accounts
    user.save(sandbox.config(lookback_days=3))
    user.load("daily_totals")
    sandbox.revoke(sandbox.refresh_tokens[SECOND])
    user.load("daily_totals", "--refresh", exit_code=1)

    sandbox.restate(ago(sandbox, 1))
    sandbox.requests.clear()

    assert "AdMob: 2 rows loaded" in user.load("daily_totals", exit_code=1)
    assert min(request.start for request in sandbox.requests if is_detail(request)) >= ago(sandbox, 3)
    assert stored(user, FIRST) == sandbox.totals()


@pytest.mark.full
def test_a_refresh_after_a_fast_clock_was_corrected_keeps_its_rows(user, sandbox):
    days = {"start_date": str(ago(sandbox, 9)), "end_date": str(ago(sandbox, 1))}
    user.save(sandbox.config(custom_reports=[REPORT], **days))
    with at(datetime.now(UTC) + timedelta(hours=2)):
        user.load("by_place")
    user.save(sandbox.config(custom_reports=[REPORT | {"dimensions": ["COUNTRY"]}], **days))
    user.load("by_place", exit_code=1)
    assert not user.status()["healthy"], "the failure came later, though its time is earlier"

    user.load("by_place", "--refresh")

    expected = sandbox.totals(by=("DATE", "COUNTRY"), start=ago(sandbox, 9), end=ago(sandbox, 1))
    assert user.micros("admob_raw.by_place", "date", "country") == expected


def test_two_configs_share_a_warehouse_once_each_names_its_accounts_and_a_lost_login_still_fails(user, two_accounts):
    def sync(publisher_id, exit_code=0, **settings):
        login = {"refresh_token": two_accounts.refresh_tokens[publisher_id], "additional_credentials": []}
        user.save(two_accounts.config(**login, **settings))
        return user.load("accounts,apps,ad_units,daily_totals", exit_code=exit_code)

    sync(FIRST)
    assert "set publisher_ids to the accounts that this config reads. If several configs" in sync(SECOND, exit_code=1)

    for publisher_id in (SECOND, FIRST):
        sync(publisher_id, publisher_ids=[publisher_id])

    assert user.status()["alerts"] == []
    two_accounts.revoke(two_accounts.refresh_tokens[SECOND])
    assert "revoked" in sync(SECOND, exit_code=1, publisher_ids=[SECOND])
    for table in ("accounts", "apps", "ad_units"):
        rows = user.warehouse.query(f"select distinct publisher_id from admob_raw.{table} order by 1")
        assert [row["publisher_id"] for row in rows] == [FIRST, SECOND]
    assert stored(user, SECOND) == two_accounts.totals(publisher_id=SECOND)


@pytest.mark.parametrize("cause", ["revoked", "currency has changed"])
def test_a_failure_that_no_retry_can_mend_alerts_at_once_and_is_said_once(user, two_accounts, cause):
    sandbox = two_accounts
    user.save(sandbox.config())
    assert len(user.sync("--no-transform").splitlines()) <= 3
    assert len(user.run("status").splitlines()) <= 4
    if cause == "revoked":
        sandbox.revoke(sandbox.refresh_tokens[SECOND])
    else:  # The days after the end can't be converted.
        user.save(sandbox.config(currency_code="EUR", end_date=str(ago(sandbox, 3))))

    output = user.sync("--no-transform", exit_code=1)

    assert [alert["code"] for alert in user.status()["alerts"]] == ["sync_failed"]
    for shown in (output, user.run("status", exit_code=1)):
        [line] = [line for line in shown.splitlines() if cause in line]
        assert "mediation_reports" in line
        assert SECOND in shown
