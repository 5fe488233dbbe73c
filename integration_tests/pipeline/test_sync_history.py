"""What is stored survives other configs' refreshes, and deleted detail leaves no hole."""

import pytest

from admob_sandbox import Account, Fault
from integration_tests.pipeline.running import ago, still_sandbox

pytestmark = pytest.mark.usefixtures("connector_here", "duckdb_kept_open")

A, B, OLD = "pub-1", "pub-2", "pub-3"
DETAIL = "mediation_reports"
MINE = {"name": "mine", "report_type": "mediation", "dimensions": ["APP"], "metrics": ["ESTIMATED_EARNINGS"]}


@pytest.fixture
def sandbox():
    with still_sandbox(*(Account(key, rows_per_day=6, apps=2, history_days=60) for key in (A, B))) as sandbox:
        yield sandbox


@pytest.fixture
def use(user, sandbox):
    def use(account, days, **settings):
        login = {"refresh_token": sandbox.refresh_tokens[account], "additional_credentials": []}
        user.save(sandbox.config(publisher_ids=[account], start_date=str(ago(sandbox, days)), **login, **settings))

    return use


def stored(user, stream, account):
    return user.micros(f"(select * from admob_raw.{stream} where publisher_id = '{account}') as mine", "date")


def delete_before(user, day):
    user.warehouse.execute(f"delete from admob_raw.{DETAIL} where date < %s", day)


@pytest.mark.full
def test_a_new_definition_in_one_config_keeps_the_other_configs_days(user, sandbox, use):
    for account in (A, B):
        use(account, 20, custom_reports=[MINE])
        user.load("mine")
    by_format, expected = [MINE | {"dimensions": ["FORMAT"]}], sandbox.totals(publisher_id=B, start=ago(sandbox, 20))
    use(A, 20, custom_reports=by_format)
    user.load("mine", "--refresh")
    assert stored(user, "mine", B) == expected
    use(B, 5, custom_reports=by_format)
    user.load("mine")
    assert (stored(user, "mine", B), list(user.micros("admob_raw.mine", "app_id"))) == (expected, [(None,)])


@pytest.mark.full
def test_a_new_currency_in_one_config_converts_its_own_account_after_another_configs_refresh(user, use):
    for account, options in ((A, ()), (B, ()), (A, ("--refresh",))):
        use(account, 20)
        user.load("daily_totals", *options)
    use(B, 5, currency_code="EUR")
    user.load("daily_totals")
    assert user.micros("admob_raw.daily_totals", "publisher_id", "currency_code").keys() == {(A, "USD"), (B, "EUR")}
    assert len(stored(user, "daily_totals", B)) == 21


@pytest.mark.full
def test_expired_days_in_the_old_currency_are_named_though_another_config_ended_the_refresh(user, sandbox, use):
    sandbox.add_account(Account(OLD, rows_per_day=6, apps=2, history_days=100))
    use(OLD, 100)
    user.load("daily_totals")
    sandbox.expire_history(ago(sandbox, 95), OLD)
    use(OLD, 100, currency_code="EUR")
    user.load("daily_totals", "--refresh", exit_code=1)
    use(A, 5)
    user.load("daily_totals")
    use(OLD, 100, currency_code="EUR")
    assert f"{ago(sandbox, 100)} to {ago(sandbox, 96)}: The currency has changed" in user.load(
        "daily_totals", exit_code=1
    )


@pytest.mark.full
def test_deleted_days_stay_deleted_when_the_start_is_older_than_admob_keeps(user, sandbox, use):
    use(A, 3000)
    user.load(DETAIL)
    delete_before(user, ago(sandbox, 20))
    user.load(DETAIL)
    assert stored(user, DETAIL, A) == sandbox.totals(start=ago(sandbox, 20))


def test_an_earlier_start_brings_deleted_days_back_too(user, sandbox, use):
    use(A, 30)
    user.load(DETAIL)
    delete_before(user, ago(sandbox, 20))
    use(A, 40)
    user.load(DETAIL)
    assert stored(user, DETAIL, A) == sandbox.totals(start=ago(sandbox, 40))


@pytest.mark.full
def test_a_refresh_leaves_no_hole_in_an_account_with_a_shorter_history(user, sandbox, use):
    for account, days in ((A, 50), (B, 30)):
        use(account, days)
        user.load(DETAIL)
    user.warehouse.execute(f"delete from admob_raw.{DETAIL} where publisher_id = '{B}' and date < %s", ago(sandbox, 20))
    use(B, 20)
    user.load(DETAIL, "--refresh")
    assert stored(user, DETAIL, B) == sandbox.totals(publisher_id=B, start=ago(sandbox, 20))


@pytest.mark.full
def test_the_first_kept_day_returns_after_admob_emptied_it(user, sandbox, use):
    use(A, 30)
    user.load(DETAIL)
    delete_before(user, kept := ago(sandbox, 20))
    sandbox.restate(kept, remove=1)
    user.load(DETAIL)
    sandbox.undo_restatements(kept)
    user.load(DETAIL)
    assert stored(user, DETAIL, A) == sandbox.totals(start=kept)


def test_a_day_deleted_from_the_middle_is_loaded_again(user, sandbox, use):
    use(A, 30, lookback_days=2)
    user.load(DETAIL)
    user.warehouse.execute(f"delete from admob_raw.{DETAIL} where date = %s", ago(sandbox, 20))
    assert f"new or changed: {ago(sandbox, 20)}." in user.load(DETAIL)
    assert stored(user, DETAIL, A) == sandbox.totals(start=ago(sandbox, 30))


@pytest.mark.parametrize("which", [f"publisher_id = '{A}'", "true"], ids=["one account", "all"])
def test_rows_that_were_deleted_to_load_them_again_all_come_back_beside_a_younger_account(user, which):
    accounts = [Account(key, rows_per_day=6, apps=2, history_days=days) for key, days in ((A, 60), (B, 9))]
    with still_sandbox(*accounts) as sandbox:
        user.save(sandbox.config(start_date=str(ago(sandbox, 60))))
        user.load(DETAIL)
        user.warehouse.execute(f"delete from admob_raw.{DETAIL} where {which}")
        user.save(sandbox.config(initial_sync_days=20))
        user.load(DETAIL)
    assert len(stored(user, DETAIL, A)) == 61
    assert [stored(user, DETAIL, key) for key in (A, B)] == [sandbox.totals(publisher_id=key) for key in (A, B)]


@pytest.mark.full
def test_with_its_state_lost_a_table_loses_a_withdrawn_day_but_not_more_than_a_week(user, sandbox, use):
    def withdraw_and_forget(*days_ago):
        for days in days_ago:
            sandbox.restate(ago(sandbox, days), remove=1)
        user.warehouse.execute("delete from admob_raw._sync_state")

    use(A, 30)
    user.load(DETAIL)
    withdraw_and_forget(25)
    user.load(DETAIL)
    before = sandbox.totals(start=ago(sandbox, 30))
    assert stored(user, DETAIL, A) == before

    withdraw_and_forget(*range(10, 18))
    assert "max_total_difference_percent" in user.load(DETAIL, exit_code=1)
    assert stored(user, DETAIL, A) == before

    use(A, 30, max_total_difference_percent=100)
    user.load(DETAIL)
    assert stored(user, DETAIL, A) == sandbox.totals(start=ago(sandbox, 30))


def test_an_interrupted_refresh_is_finished_from_the_first_stored_day(user, sandbox, use):
    use(A, 30, custom_reports=[MINE])
    user.load("mine")
    use(A, 5, custom_reports=[MINE | {"dimensions": ["FORMAT"]}], retry_attempts=0)
    sandbox.inject(Fault.CUT_JSON, times=None, when=lambda request: request.kind == "mediation")
    user.load("mine", "--refresh", exit_code=1)
    sandbox.clear_faults()

    user.load("mine")

    assert user.micros("admob_raw.mine", "date", "format") == sandbox.totals(
        by=("DATE", "FORMAT"), start=ago(sandbox, 30)
    )
