"""A new currency converts every stored day, or the stream fails and names those that it can't."""

import pytest

from admob_sandbox import Account, Fault
from integration_tests.connector.harness import Table, ago, covers

STREAM = "daily_totals"
BY = ["date", "app_id"]


@pytest.fixture
def config(sandbox):
    return sandbox.config(start_date=str(ago(110)))


@pytest.fixture
def table(connector, config):
    table = Table(STREAM)
    table.sync(connector, config)
    return table


def currencies(table):
    return {row["currency_code"] for row in table.rows}


def facts(sandbox, currency=None):
    return sandbox.totals(by=["DATE", "APP"], start=ago(110), currency_code=currency)


@pytest.mark.full
@pytest.mark.parametrize("where", ["config", "account"])
def test_every_stored_day_is_converted_with_no_refresh(connector, sandbox, config, table, where):
    if where == "config":
        config["currency_code"] = "EUR"
    else:
        sandbox.change_currency("EUR")
    result = table.sync(connector, config)
    assert (result.code, currencies(table), table.revenue(BY)) == (0, {"EUR"}, facts(sandbox, "EUR"))
    assert table.sync(connector, config).rows(STREAM) == []


def test_a_day_that_earned_nothing_is_converted_too(connector, sandbox, config):
    table = Table(STREAM)
    sandbox.restate(ago(60), scale=0)
    table.sync(connector, config)
    assert (table.sync(connector, config | {"currency_code": "EUR"}).code, currencies(table)) == (0, {"EUR"})


@pytest.mark.full
@pytest.mark.parametrize("final", ["EUR", "USD"])
def test_a_conversion_that_is_killed_is_finished_or_undone(connector, sandbox, config, table, final):
    table.sync(connector, config | {"currency_code": "EUR"}, kill_after=200)
    assert currencies(table) == {"USD", "EUR"}
    assert table.sync(connector, config | {"currency_code": final}).code == 0
    assert (currencies(table), table.revenue(BY)) == ({final}, facts(sandbox, final))


@pytest.mark.full
@pytest.mark.parametrize(
    ("settings", "keep_totals", "named"),
    [
        ({"start_date": str(ago(20))}, None, f"{ago(110)} to {ago(21)}"),
        ({"end_date": str(ago(5))}, None, f"{ago(4)} to {ago(0)}"),
        ({}, False, f"{ago(110)} to {ago(96)}"),
        ({}, True, f"{ago(110)} to {ago(96)}"),
    ],
    ids=["before the start", "after the end", "expired", "expired but for totals"],
)
def test_days_that_cant_be_read_again_are_named_before_anything_is_sent(
    connector, sandbox, config, table, settings, keep_totals, named
):
    if keep_totals is not None:
        sandbox.expire_history(ago(95), keep_totals=keep_totals)
    for _ in range(2):
        result = table.sync(connector, config | settings | {"currency_code": "EUR"})
        assert (result.code, result.rows(), result.errors[0]["failure_type"]) == (1, [], "config_error")
        assert f"{named}: The currency has changed from USD to EUR" in result.error
    result = table.sync(connector, config)
    assert (result.code, result.rows(STREAM), table.revenue(BY)) == (0, [], facts(sandbox))


@pytest.mark.full
def test_a_settled_day_that_has_no_rows_to_convert_it_with_fails_the_sync(connector, sandbox, config, table):
    sandbox.lag_detail(4)
    result = table.sync(connector, config | {"currency_code": "EUR"})
    assert [(each["code"], each["days"]) for each in result.summary["failures"]] == [
        ("rows_missing", str(ago(3))),
        ("currency_changed", str(ago(3))),
    ]
    sandbox.lag_detail(0)
    assert (table.sync(connector, config | {"currency_code": "EUR"}).code, currencies(table)) == (0, {"EUR"})


@pytest.mark.full
def test_setting_the_currency_back_ends_the_refusal_of_a_day_that_was_never_converted(
    connector, sandbox, config, table
):
    sandbox.shorten_detail(1, days=[ago(3)])
    assert table.sync(connector, config | {"currency_code": "EUR"}).code == 1
    assert [failure["code"] for failure in table.sync(connector, config).summary["failures"]] == ["rows_missing"]
    assert currencies(table) == {"USD"}
    sandbox.shorten_detail(0)
    assert (table.sync(connector, config).code, table.revenue(BY)) == (0, facts(sandbox))


@pytest.mark.full
def test_a_day_whose_request_failed_is_converted_by_the_next_sync(connector, sandbox, config, table):
    sandbox.inject(Fault.CUT_JSON, times=None, when=covers(ago(60)))
    assert table.sync(connector, config | {"currency_code": "EUR"}).code == 1
    sandbox.clear_faults()
    assert (table.sync(connector, config | {"currency_code": "EUR"}).code, currencies(table)) == (0, {"EUR"})


@pytest.mark.parametrize(("before", "after"), [("", "EUR"), ("EUR", "")], ids=["set", "unset"])
def test_a_warning_names_an_account_that_is_left_out_and_so_not_converted(connector, serve, before, after):
    sandbox, table = serve(Account("pub-1", rows_per_day=3), Account("pub-2", rows_per_day=3)), Table(STREAM)
    config = sandbox.config(initial_sync_days=3, currency_code=before)
    table.sync(connector, config)
    assert table.sync(connector, config | {"publisher_ids": ["pub-1"]}).warnings == []
    result = table.sync(connector, config | {"publisher_ids": ["pub-1"], "currency_code": after})
    (warning,) = result.summary["warnings"]
    assert (result.code, warning["code"], warning["publisher_ids"]) == (0, "currency_changed", ["pub-2"])
    assert f"stay in {before or 'USD'}, beside rows in {after or 'USD'}" in warning["cause"]
    config["currency_code"] = after or "USD"
    assert (table.sync(connector, config).warnings, currencies(table)) == ([], {after or "USD"})


def test_expired_days_are_found_before_anything_is_sent_though_later_requests_are_under_way(connector, serve):
    connector.row_cap = 30  # So the old days take many requests.
    sandbox, table = serve(Account(rows_per_day=7, apps=7), row_cap=30), Table(STREAM)
    config = sandbox.config(start_date=str(ago(75)), end_date=str(ago(62)))
    table.sync(connector, config)
    sandbox.expire_history(ago(74), keep_totals=True)
    result = table.sync(connector, config | {"currency_code": "EUR"})
    assert (result.code, result.rows(), f"{ago(75)}: The currency has changed" in result.error) == (1, [], True)
