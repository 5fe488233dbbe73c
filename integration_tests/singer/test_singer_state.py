"""Bookmarks, tombstones and receipts, and the order of messages."""

import json
from functools import partial

import pytest

from admob_sandbox import Fault
from integration_tests.connector import tutorial
from integration_tests.singer.support import (
    DAYS,
    FIRST,
    LAST_DAY,
    SECOND,
    Output,
    by_day,
    catalog,
    config,
    last_state,
    revenue,
    upserted,
)
from source_admob import SourceAdmob
from source_admob.config import load_manifest
from tap_admob.tap import SOURCE, TapAdmob

TOTALS = catalog("daily_totals")
DETAIL = catalog("mediation_reports", "report_days")


def test_a_target_that_stops_midway_is_exact_after_the_next_sync(tap, sandbox):
    settings = config(sandbox, publisher_ids=[FIRST], start_date=str(DAYS[3]))
    sandbox.restate(LAST_DAY, remove=0.8)
    first = tap(config=settings, catalog=TOTALS).messages
    sandbox.undo_restatements(LAST_DAY)
    sandbox.restate(DAYS[3], remove=1)
    second = tap(config=settings, catalog=TOTALS, state=last_state(first)).messages
    sandbox.undo_restatements(DAYS[3])
    sandbox.restate(LAST_DAY, remove=1)

    for count in range(2, len(second), 2):
        loaded = first + second[:count]
        loaded += tap(config=settings, catalog=TOTALS, state=last_state(loaded)).messages
        assert by_day(upserted(loaded, "daily_totals")) == revenue(sandbox, [FIRST], start=DAYS[3]), count


def test_a_sync_sends_the_changed_day_with_its_tombstones_and_every_days_receipt(tap, sandbox):
    kept = {"a_removed_report": {"any": "thing"}}
    first = tap(catalog=DETAIL)
    sandbox.restate(DAYS[0], remove=0.5)
    state = {"bookmarks": first.state["bookmarks"] | kept, "currently_syncing": None}

    second = tap(catalog=DETAIL, state=b"\xef\xbb\xbf" + json.dumps(state).encode())

    sent, table = second.rows("mediation_reports"), upserted(first.messages + second.messages, "mediation_reports")
    assert {(row["publisher_id"], row["date"]) for row in sent} == {(FIRST, str(DAYS[0]))}
    assert by_day(table) == by_day(second.rows("report_days")) == revenue(sandbox)
    tombstones = [row for row in sent if row["_sdc_deleted_at"]]
    assert len(tombstones) == (len(sent) + 1) // 2
    assert {(str(row["estimated_earnings"]), row["clicks"]) for row in tombstones} == {("0.000000", 0)}
    assert all(row.keys() == second.schemas["mediation_reports"]["schema"]["properties"].keys() for row in sent)
    assert b"_ab_cdc" not in second.stdout
    assert second.schemas["report_days"]["key_properties"] == ["stream", "publisher_id", "date"]
    assert second.state["bookmarks"].keys() == {"mediation_reports", *kept}


def test_a_sync_of_lists_alone_still_hands_the_state_on(tap):
    state = tap(catalog=TOTALS).state

    assert tap(catalog=catalog("accounts"), state=state).state == state


def test_the_sdks_dry_run_writes_the_same_records_and_state(tap, sandbox, capsysbinary):
    dry = TapAdmob(config=config(sandbox))

    dry.run_sync_dry_run(streams=[dry.streams["daily_totals"]])

    output = Output(capsysbinary.readouterr().out)
    assert by_day(output.rows("daily_totals")) == revenue(sandbox)
    assert output.state == tap(catalog=TOTALS).state


@pytest.mark.parametrize(
    "full_table",
    [
        catalog("mediation_reports", "report_days", **{"replication-method": "FULL_TABLE"}),
        {"streams": [entry | {"replication_method": "FULL_TABLE"} for entry in DETAIL["streams"]]},
    ],
)
def test_full_table_sends_every_day_and_still_withdraws_rows(tap, sandbox, full_table):
    first = tap(catalog=full_table)
    sandbox.restate(DAYS[0], remove=0.5)

    second = tap(catalog=full_table, state=first.state)

    assert by_day(second.rows("mediation_reports")) == revenue(sandbox)
    assert by_day(upserted(first.messages + second.messages, "mediation_reports")) == revenue(sandbox)
    assert tap(catalog=DETAIL, state=second.state).rows("mediation_reports") == []


def test_a_new_currency_converts_the_table_with_no_refresh(tap, sandbox):
    first = tap(catalog=DETAIL)

    second = tap(config=config(sandbox, currency_code="EUR"), catalog=DETAIL, state=first.state)

    table = upserted(first.messages + second.messages, "mediation_reports")
    assert (second.error, {row["currency_code"] for row in table}) == (None, {"EUR"})
    assert len(table) == len(first.rows("mediation_reports"))


def test_a_remainder_makes_the_table_add_up_until_the_rows_come(tap, sandbox):
    sandbox.shorten_detail(0.04)
    first = tap(catalog=DETAIL)
    sandbox.shorten_detail(0)

    second = tap(catalog=DETAIL, state=first.state)

    remainders = [row for row in first.rows("mediation_reports") if row["is_remainder"]]
    assert by_day(first.rows("mediation_reports")) == revenue(sandbox)
    assert len(remainders) == len(DAYS)  # Of the first account.
    table = upserted(first.messages + second.messages, "mediation_reports")
    assert (by_day(table), any(row["is_remainder"] for row in table)) == (revenue(sandbox), False)


def test_a_failed_account_stops_no_other_and_is_caught_up_next_time(tap, sandbox):
    both = catalog("network_reports", "daily_totals")
    sandbox.inject(Fault.MISSING_FOOTER, None, when=lambda r: r.kind == "network" and r.publisher_id == FIRST)

    failed = tap(config=config(sandbox, retry_attempts=0), catalog=both)

    assert failed.error.startswith(f"Not fully synced: network_reports. network_reports of {FIRST}")
    assert by_day(failed.rows("network_reports")) == revenue(sandbox, [SECOND], "network")
    assert by_day(failed.rows("daily_totals")) == revenue(sandbox)

    sandbox.clear_faults()
    mended = tap(catalog=both, state=failed.state)

    assert mended.error is None
    assert by_day(mended.rows("network_reports")) == revenue(sandbox, [FIRST], "network")


def test_a_sync_that_reads_nothing_keeps_every_bookmark(tap, sandbox):
    state = tap(catalog=DETAIL).state
    for token in sandbox.refresh_tokens.values():
        sandbox.revoke(token)

    failed = tap(catalog=DETAIL, state=state)

    assert "revoked" in failed.error
    assert failed.state == state


@pytest.mark.parametrize(
    ("state", "message"),
    [
        (b"", "state file is unreadable"),
        (b'{"bookmarks": {}}\n{"bookmarks": {}}\n', "state file is unreadable"),
        ({"type": "STATE", "value": {"bookmarks": {}}}, "Pass the last line that the target printed"),
        ([], "Pass the last line that the target printed"),
        ({"bookmarks": {"daily_totals": "2026-01-01"}}, "Pass the last line that the target printed"),
        ({"bookmarks": {"daily_totals": {"replication_key_value": "2026-01-01"}}}, "saved state is unreadable"),
    ],
)
def test_unreadable_state_is_never_taken_for_none(tap, sandbox, state, message):
    output = tap(catalog=TOTALS, state=state)

    assert message in output.error
    assert all(message["value"] == state for message in output.messages if message["type"] == "STATE")
    assert sandbox.requests == []


@pytest.mark.full
def test_a_stream_from_airbytes_tutorial_syncs_and_resumes(tap, sandbox, monkeypatch):
    monkeypatch.setattr(SOURCE, "manifest", load_manifest())
    monkeypatch.setattr(SOURCE, "discover", partial(SourceAdmob.discover, SOURCE))  # The fixture keeps catalogs.
    tutorial.add_to(SOURCE.manifest)
    sandbox.respond(429, {}, {"Retry-After": "0"}, when=lambda request: request.path == tutorial.PATH)
    tutorial.serve(sandbox)

    first = tap()
    second = tap(state=first.state)

    assert [row["day"] for row in first.rows("rates")] == [rate["day"] for rate in tutorial.RATES]
    assert {message["type"] for message in first.messages} == {"SCHEMA", "RECORD", "STATE"}
    assert first.state["bookmarks"]["rates"] == {"day": "2026-06-03"}
    assert [row["day"] for row in second.rows("rates")] == ["2026-06-03"]
