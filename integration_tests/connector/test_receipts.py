"""Receipts, checkpoints, and their order among the rows."""

import json
from collections import Counter
from datetime import timedelta

import pytest

from admob_sandbox import Account
from integration_tests.connector.harness import Table, ago

FIRST = "pub-1000000000000001"


def test_every_sync_has_a_receipt_for_every_day(connector, sandbox):
    table, config = Table("daily_totals"), sandbox.config(currency_code="EUR")
    sandbox.restate(ago(70), remove=1)
    paid, converted = sandbox.totals(), sandbox.totals(currency_code="EUR")
    for result in (table.sync(connector, config), table.sync(connector, config)):
        counts = Counter(row["date"] for row in table.rows)
        assert result.receipts("daily_totals") == {
            (FIRST, day): {
                "stream": "daily_totals",
                "publisher_id": FIRST,
                "date": str(day),
                "status": "whole",
                "row_count": counts[str(day)],
                "estimated_earnings_micros": table.revenue().get((day,), 0),
                "remainder_micros": 0,
                "currency_code": "EUR",
                "total_earnings_micros": converted.get((day,), 0),
                "account_currency_code": "USD",
                "account_earnings_micros": paid.get((day,), 0),
                "checked_at": result.summary["synced_at"],
            }
            for day in map(ago, range(91))
        }
    assert table.revenue() != {key: converted[key] for key in table.revenue()}  # Rows are rounded one by one.


def test_at_every_checkpoint_days_are_whole_and_receipts_follow_their_rows(connector, serve):
    sandbox = serve(*(Account(f"pub-{number}", rows_per_day=10) for number in range(3)))
    streams = ["mediation_reports", "network_reports", "report_days"]
    first = connector.read(sandbox.config(initial_sync_days=20), *streams)
    connector.now += timedelta(seconds=1)
    second = connector.read(
        sandbox.config(initial_sync_days=40, enable_incremental_sync=False), *streams, state=first.state
    )
    records, states = Counter(), {}
    for result in (first, second):
        rows, unreceipted = Counter(), set()
        for message in result.messages:
            if record := message.get("record"):
                row = record["data"]
                key = row.get("stream", record["stream"]), row["publisher_id"], row["date"]
                records[record["stream"]] += 1
                if record["stream"] == "report_days":
                    assert rows[key] == row["row_count"]
                    unreceipted.discard(key)
                else:
                    rows[key] += 1
                    unreceipted.add(key)
            elif state := message.get("state"):
                name, text = state["stream"]["stream_descriptor"]["name"], json.dumps(state["stream"])
                assert not unreceipted
                assert states.setdefault(text, records[name]) == records[name]  # No record between equal states.


@pytest.mark.full
def test_ten_accounts_with_seven_years_take_under_2_mb(connector, serve):
    sandbox = serve(Account(rows_per_day=3, apps=1, history_days=2555))
    result = connector.read(sandbox.config(initial_sync_days=2555, currency_code="EUR"), "mediation_reports")
    ledger = json.dumps(result.stream_state("mediation_reports"), separators=(",", ":"))
    larger_numbers = 2556 * len("0000,-123")  # A large account's places and differences.
    assert len({row["date"] for row in result.rows()}) > 2500
    assert 10 * 3 * (len(ledger) + larger_numbers) < 2_000_000


def test_a_state_near_airbytes_limit_fails_before_the_rows_that_it_would_open(connector, sandbox, monkeypatch):
    monkeypatch.setattr("source_admob.runner.checkpoints.MAX_STATE_BYTES", 600)
    assert connector.read(sandbox.config(), "daily_totals").code == 0  # The limit is Airbyte's alone.
    connector.catalog_entry = {"generation_id": 0, "minimum_generation_id": 0}
    result = connector.read(sandbox.config(), "daily_totals")
    assert (result.code, result.errors[0]["failure_type"]) == (1, "config_error")
    assert "Split the accounts over several connections" in result.error
    assert (
        0
        < max(len(json.dumps(state["stream"]["stream_state"], separators=",:")) for state in result.of("state"))
        <= 600
    )


@pytest.mark.full
def test_states_grow_no_faster_than_the_records(connector, serve):
    sandbox = serve(*(Account(f"pub-{number}", rows_per_day=3, apps=2) for number in range(24)))

    def sizes(result):
        lines = result.text.splitlines()
        return [
            sum(len(line) for line in lines if line.startswith(f'{{"type":"{kind}"')) for kind in ("STATE", "RECORD")
        ]

    first = connector.read(sandbox.config(), "mediation_reports", "report_days")
    states, records = sizes(first)
    assert 0 < states < records / 5
    for account in sandbox.accounts:
        sandbox.restate(ago(1), account.publisher_id)
    states, _ = sizes(connector.read(sandbox.config(), "mediation_reports", "report_days", state=first.state))
    assert 0 < states < 6 * len(json.dumps(first.state, separators=",:"))
