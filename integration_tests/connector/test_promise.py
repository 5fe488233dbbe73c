"""Every micro arrives exactly once, whatever the accounts, the cap, the faults, the false replies and the kills."""

import random
from collections import Counter
from datetime import timedelta

import pytest

from admob_sandbox import Account, Fault
from integration_tests.connector.harness import Table, ago
from integration_tests.connector.simulation.history import History
from integration_tests.connector.simulation.source import patched

ZONES = ["Pacific/Kiritimati", "Asia/Kolkata", "America/Los_Angeles", "Etc/GMT+12"]
FALSE = (Fault.VALID_EMPTY, Fault.VALID_SHORT)
FAULTS = [
    fault for fault in Fault if fault not in (Fault.HANG, Fault.TRICKLE, *FALSE)
]  # The first two only take longer.
STREAMS = {"mediation_reports": "mediation", "network_reports": "network"}


def assert_states_count_their_records(result):
    counts = Counter()
    for message in result.messages:
        if "record" in message:
            counts[message["record"]["stream"]] += 1
        elif state := message.get("state"):
            assert state["sourceStats"]["recordCount"] == counts.pop(state["stream"]["stream_descriptor"]["name"], 0)


def test_a_few_simulated_histories():
    with patched():
        assert sum(History(seed).run()["days_exact"] for seed in range(100, 106))


@pytest.mark.full
def test_simulated_histories():
    """`make simulate` runs many more."""
    with patched():
        seen = sum((History(seed).run() for seed in range(50)), Counter())
    kinds = ["killed", "failed", "lied_to", "upgrades", "expired", "renames", "currency_changes", "days_ahead_of_state"]
    kinds += ["days_exact_with_a_remainder", "days_exact_with_a_negative_one", "with_a_split_day"]
    kinds += ["with_requests_at_once", "syncs_of_which_nothing_was_kept", "wipes_that_keep_the_table"]
    assert [kind for kind in kinds if not seen[kind]] == []
    assert seen["days_exact"] > 50 * sum(count for kind, count in seen.items() if kind.startswith("days_excused"))


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(1, 8))])
def test_a_plain_sum_equals_the_facts_once_a_sync_of_the_real_command_succeeds(connector, serve, seed):
    draw = random.Random(seed)
    accounts = [
        Account(
            f"pub-{number}",
            draw.choice(ZONES),
            rows_per_day=draw.randint(5, 90),
            apps=draw.randint(1, 4),
        )
        for number in range(draw.randint(1, 3))
    ]
    connector.row_cap = draw.choice([25, 60, 150, 1000])
    sandbox = serve(*accounts, seed=seed, row_cap=connector.row_cap)
    start = ago(draw.randint(2, 12))
    config = sandbox.config(start_date=str(start), lookback_days=3, retry_attempts=draw.randint(0, 2))
    tables = [Table(stream, deletes=draw.random() < 0.5) for stream in STREAMS]

    def sync_until_one_succeeds():
        for attempt in range(6):
            sandbox.clear_faults()
            chance = random.Random(draw.random())  # Drawn from on the server's threads.
            for fault in draw.sample(FAULTS, 4 if attempt < 5 else 0):
                sandbox.inject(fault, times=draw.randint(1, 4), when=lambda _, chance=chance: chance.random() < 0.1)
            if attempt < 5:
                sandbox.inject(draw.choice(FALSE), when=lambda _, chance=chance: chance.random() < 0.1)
            kill_after = draw.randint(1, 900) if attempt < 5 and draw.random() < 0.5 else None
            connector.now += timedelta(seconds=1)
            state = [state for table in tables for state in table.state]
            result = connector.read(config, *STREAMS, state=state, kill_after=kill_after)
            assert_states_count_their_records(result)
            for table in tables:
                table.load(result)
            if result.code == 0:
                return
        pytest.fail(f"No sync succeeded: {result.errors}")

    for _ in range(2):
        sync_until_one_succeeds()
        for table, report in zip(tables, STREAMS.values(), strict=True):
            facts = {
                (account.publisher_id, *key): micros
                for account in accounts
                for key, micros in sandbox.totals(
                    report, ["DATE", "AD_UNIT", "COUNTRY"], publisher_id=account.publisher_id, start=start
                ).items()
            }
            assert table.revenue(["publisher_id", "date", "ad_unit_id", "country"]) == facts
        for account in accounts:
            day = sandbox.today(account.publisher_id) - timedelta(days=draw.randint(0, 3))
            sandbox.restate(day, account.publisher_id, scale=1.3, remove=draw.choice([0, 0.3, 1]))
        connector.now += timedelta(days=draw.randint(0, 6))
