"""Three builds, the last a full refresh. Each account has a history of its own for 1 March."""

from collections import Counter
from datetime import timedelta
from operator import itemgetter

import pytest

from admob_pipeline.transform import transform
from integration_tests.marts.raw import (
    march,
    mart,
    new_warehouse,
    noon,
    placed,
    read,
    receipts,
    store,
    totals_of,
    with_remainder,
)

FIRST, SECOND = {"a/US/x": 10, "a/DE/x": 20, "b/US/y": 300}, {"a/US/x": 31, "c/US/y": 5}
OPEN, FROZEN, LATER, LATEST = noon(10), noon(34), noon(35), noon(36)
# App, ad source, old and new.
THERE = {("a", "x", 30, 31), ("b", "y", 300, 0), ("c", "y", 0, 5)}
BACK = {(app, source, new, old) for app, source, old, new in THERE}


def held(earnings, synced_at, checked_at=None, streams=("mediation_reports", "daily_totals"), kept=True, **columns):
    """The tables at one build. The month's other days are empty."""

    def tables(account):
        detail = placed(read(account, 1, synced_at, earnings, **columns)) if earnings else []
        for stream in streams:
            rows = detail if stream == "mediation_reports" else totals_of(detail)
            yield stream, rows if kept or stream == "daily_totals" else []
            yield "report_days", receipts(stream, account, range(1, 32), checked_at or synced_at, rows, **columns)

    return tables


def short(earnings, remainder, synced_at):
    """The same with only the detail, which lacks some revenue."""

    def tables(account):
        rows = placed(with_remainder(read(account, 1, synced_at, earnings), remainder, is_remainder=True))
        yield "mediation_reports", rows
        yield "report_days", receipts("mediation_reports", account, range(1, 32), synced_at, rows)

    return tables


def seen(changes, seen_at, was_final):
    return {(*change, seen_at, was_final) for change in changes}


ONLY_TOTALS = {"streams": ["daily_totals"]}
CASES = {
    "open month": ([held(FIRST, OPEN), held(SECOND, noon(11)), held(SECOND, noon(11))], seen(THERE, noon(11), False)),
    "closed month, there and back": (
        [held(FIRST, FROZEN), held(SECOND, LATER), held(FIRST, LATEST)],
        seen(THERE, LATER, True) | seen(BACK, LATEST, True),
    ),
    "changed as it closed": (
        [held(FIRST, OPEN), held(SECOND, FROZEN), held(FIRST, LATER)],
        seen(THERE, FROZEN, False) | seen(BACK, LATER, True),
    ),
    "closed unchanged": ([held(FIRST, OPEN), held(FIRST, OPEN, FROZEN), held(SECOND, LATER)], seen(THERE, LATER, True)),
    "clock set back": (
        [held(FIRST, LATEST), held(SECOND, FROZEN), held(FIRST, LATER)],
        seen(THERE, FROZEN, True) | seen(BACK, LATER, True),
    ),
    "emptied and returned": (
        [held({"a/US/x": 7}, FROZEN), held({}, LATER), held({"a/US/x": 7}, LATEST)],
        {("a", "x", 7, 0, LATER, True), ("a", "x", 0, 7, LATEST, True)},
    ),
    "only daily_totals": (
        [held(FIRST, FROZEN, **ONLY_TOTALS), *[held(SECOND, LATER, **ONLY_TOTALS)] * 2],
        seen({(app, None, old, new) for app, _, old, new in THERE}, LATER, True),
    ),
    "deleted, then restated": (
        [held(FIRST, FROZEN), held(FIRST, FROZEN, kept=False), held(SECOND, LATER)],
        seen(THERE, LATER, True),
    ),
    "new currency": (
        [held(FIRST, FROZEN), held(SECOND, LATER, currency_code="EUR"), held(FIRST, LATEST, currency_code="EUR")],
        seen(BACK, LATEST, True),
    ),
    "changed while its last days were young": (
        [held(FIRST, noon(32)), held(SECOND, noon(33)), held(SECOND, noon(33))],
        seen(THERE, noon(33), False),
    ),
    "late rows replace a remainder": (
        [short({"a/US/x": 30}, 300, OPEN), short({"a/US/x": 30}, 301, noon(11)), held(FIRST, noon(12))],
        seen({(None, None, 300, 301)}, noon(11), False)
        | seen({(None, None, 301, 0), ("b", "y", 0, 300)}, noon(12), False),
    ),
    "sent again unchanged": ([held(FIRST, FROZEN), held(FIRST, LATER), held(FIRST, LATEST)], set()),
    "still arriving": (
        [held(FIRST, noon(1)), held(FIRST | SECOND, noon(2) - timedelta(hours=1)), held(SECOND, noon(2))],
        set(),
    ),
}


@pytest.fixture(scope="module")
def builds(request):
    """The mart after each build. The package's tests keep restatements on the other warehouses."""
    warehouse, marts = new_warehouse("duckdb", request), []
    for step in range(3):
        tables = {"mediation_reports": [], "daily_totals": [], "report_days": []}
        for account, (history, _) in CASES.items():
            for name, rows in history[step](account):
                tables[name] += rows
        store(warehouse, tables)
        assert transform(warehouse, "--select=+admob__restatements", *["--full-refresh"] * (step == 2)).failures == []
        marts.append(mart(warehouse, "admob__restatements"))
    return marts


@pytest.mark.parametrize("account", CASES)
def test_each_change_is_listed_once_and_says_whether_the_month_was_final(builds, account):
    rows = [row for row in builds[-1] if row["publisher_id"] == account]
    columns = ["app_id", "ad_source_id", "old_earnings_micros", "new_earnings_micros", "seen_at", "was_final"]
    assert Counter(tuple(row[name] for name in columns) for row in rows) == Counter(CASES[account][1])


def test_a_first_build_lists_nothing_and_a_full_refresh_forgets_nothing(builds):
    first, second, refreshed = builds
    assert first == []
    assert second
    facts = itemgetter("restatement_id", "date_day", "app_id", "ad_source_id", "change_micros", "seen_at", "was_final")
    assert set(map(facts, second)) <= set(map(facts, refreshed))


def test_a_change_to_a_remainder_is_unattributed(builds):
    rows = [row for row in builds[-1] if row["publisher_id"] == "late rows replace a remainder"]
    assert {(row["is_remainder"], row["app_name"], row["ad_source_name"]) for row in rows} == {
        (True, "Unattributed", "Unattributed"),
        (False, "App b", "Source y"),
    }


def test_an_app_that_vanished_keeps_its_name(builds):
    rows = [row for row in builds[-1] if row["publisher_id"] == "open month" and row["app_id"] == "b"]
    assert [(row["date_day"], row["app_name"], str(row["change"])) for row in rows] == [
        (march(1), "App b", "-0.000300")
    ]
