"""Several logins and accounts."""

import re

import pytest

from admob_sandbox import Account, Fault
from integration_tests.connector.harness import TODAY, ago, assert_each_row_once, covers, revenue

STREAM = "daily_totals"


def accounts(count, history_days=3):
    return [
        Account(f"pub-{number}", rows_per_day=5, apps=2, history_days=history_days) for number in range(1, count + 1)
    ]


def totals(sandbox, *publisher_ids):
    return {
        (publisher_id, day): micros
        for publisher_id in publisher_ids or sandbox.refresh_tokens
        for (day,), micros in sandbox.totals(publisher_id=publisher_id, start=ago(90)).items()
    }


def by_account(result):
    return revenue(result.rows(STREAM), by=["publisher_id", "date"])


def with_backup(sandbox, **settings):
    config = sandbox.config(**settings)
    backup = {"refresh_token": sandbox.add_login("pub-1")}
    return config | {"additional_credentials": [*config.get("additional_credentials", []), backup]}


@pytest.mark.full
def test_ten_logins_give_the_same_totals_with_the_first_revoked(connector, serve):
    sandbox = serve(*accounts(10))
    config = with_backup(sandbox, publisher_ids=list(sandbox.refresh_tokens))
    before = connector.read(config, "accounts", STREAM)
    sandbox.revoke(config["refresh_token"])
    after = connector.read(config, "accounts", STREAM)
    for result, failovers in ((before, 0), (after, 1)):
        assert (result.code, result.summary["failovers"], len(result.rows("accounts"))) == (0, failovers, 10)
        assert by_account(result) == totals(sandbox)
        assert_each_row_once(result.rows(STREAM))
    assert any("Login 1" in warning and "revoked" in warning for warning in after.warnings)


@pytest.mark.full
@pytest.mark.parametrize(("publisher_ids", "code"), [(["pub-1"], 0), ([], 1)])
def test_a_login_revoked_in_mid_sync_fails_over(connector, serve, publisher_ids, code):
    sandbox = serve(*accounts(1, history_days=60))
    config = with_backup(sandbox, publisher_ids=publisher_ids)
    sandbox.inject(
        Fault.HANG, when=lambda request: covers(ago(50))(request) and sandbox.revoke(config["refresh_token"])
    )
    result = connector.read(config, STREAM)
    assert (result.code, result.summary["failovers"], by_account(result)) == (code, 1, totals(sandbox))


def test_a_dead_login_fails_the_sync_without_publisher_ids(connector, serve):
    sandbox = serve(*accounts(3))
    sandbox.revoke(sandbox.refresh_tokens["pub-2"])
    result = connector.read(sandbox.config(), "apps", STREAM)
    assert (result.code, set(result.statuses.values())) == (1, {"INCOMPLETE"})
    assert "additional_credentials[0]" in result.error
    assert by_account(result) == totals(sandbox, "pub-1", "pub-3")


@pytest.mark.full
def test_logins_that_died_alike_are_one_cause_and_their_accounts_another(connector, serve):
    sandbox = serve(*accounts(3))
    state = connector.read(sandbox.config(initial_sync_days=0), STREAM).state
    for token in sandbox.refresh_tokens.values():
        sandbox.revoke(token)
    lost, revoked = sorted(error["message"] for error in connector.read(sandbox.config(), STREAM, state=state).errors)
    assert lost.startswith(f"{STREAM} of pub-1, pub-2, pub-3: No login can read it.")
    assert re.search("Login 1, Login 2 .*, Login 3 .*: The refresh token is expired", revoked)


def test_a_chosen_account_that_no_login_can_read_is_named(connector, serve):
    sandbox = serve(*accounts(2))
    sandbox.revoke(sandbox.refresh_tokens["pub-1"])
    result = connector.read(sandbox.config(publisher_ids=["pub-1", "pub-2"]), STREAM)
    assert (result.code, by_account(result)) == (1, totals(sandbox, "pub-2"))
    assert "of pub-1: No login can read it" in result.error


def test_an_account_that_a_login_stops_listing_is_never_dropped_in_silence(connector, serve):
    sandbox = serve(*accounts(2))
    config = sandbox.config(additional_credentials=[])
    first = connector.read(config, STREAM)
    sandbox.switch_account(config["refresh_token"], "pub-2")
    second = connector.read(config, STREAM, state=first.state)
    assert (second.code, by_account(second)) == (1, totals(sandbox, "pub-2"))
    assert "of pub-1: No login can read it" in second.error
    assert second.cursors() == {"pub-1": str(TODAY), "pub-2": str(TODAY)}
    assert connector.read(config | {"publisher_ids": ["pub-2"]}, STREAM, state=second.state).code == 0


@pytest.mark.full
def test_an_unlisted_account_is_read_by_id(connector, serve):
    sandbox = serve(*accounts(2))
    token = sandbox.add_login("pub-1", also_reads=["pub-2"])
    config = sandbox.config(additional_credentials=[{"refresh_token": token}], publisher_ids=["pub-2"])
    result = connector.read(config, STREAM)
    assert (result.code, result.summary["error_rate"], by_account(result)) == (0, 0, totals(sandbox, "pub-2"))


@pytest.mark.full
def test_a_login_may_have_its_own_client(connector, serve):
    sandbox = serve(*accounts(2))
    client = sandbox.add_client()
    login = client | {"refresh_token": sandbox.add_login("pub-2", client_id=client["client_id"])}
    assert by_account(connector.read(sandbox.config(additional_credentials=[login]), STREAM)) == totals(sandbox)


@pytest.mark.full
def test_an_account_added_later_gets_its_full_history(connector, serve):
    sandbox = serve(*accounts(2, history_days=90))
    first = connector.read(sandbox.config(additional_credentials=[]), STREAM)
    second = connector.read(sandbox.config(), STREAM, state=first.state)
    days = {key: value["days"] for key, value in second.summary["streams"][STREAM]["accounts"].items()}
    assert days == {"pub-1": 36, "pub-2": 91}


@pytest.mark.full
@pytest.mark.parametrize(("kind", "stream"), [("mediation", STREAM), ("ad_sources", "adapters")])
def test_one_accounts_failure_does_not_stop_the_others(connector, serve, kind, stream):
    sandbox = serve(*accounts(3))
    sandbox.inject(
        Fault.CUT_JSON, times=None, when=lambda request: (request.kind, request.publisher_id) == (kind, "pub-1")
    )
    result = connector.read(sandbox.config(), stream)
    assert (result.code, {row["publisher_id"] for row in result.rows()}) == (1, {"pub-2", "pub-3"})
    assert "pub-1" in result.error


@pytest.mark.full
def test_a_user_without_an_account_is_an_error(connector, sandbox):
    sandbox.switch_account(sandbox.config()["refresh_token"], None)
    result = connector.read(sandbox.config(), STREAM)
    assert result.code == 1
    assert "no AdMob account" in result.error


@pytest.mark.full
def test_an_outage_is_not_blamed_on_the_config(connector, serve):
    sandbox = serve(*accounts(1))
    config = with_backup(sandbox, publisher_ids=["pub-1"])
    sandbox.revoke(config["additional_credentials"][0]["refresh_token"])
    assert connector.read(config, "apps").summary["failovers"] == 0
    sandbox.inject(Fault.UNAVAILABLE_HTML, times=4)
    (error,) = connector.read(config, "apps").errors
    assert error["failure_type"] == "transient_error"
    assert "publisher_ids" not in error["message"]
