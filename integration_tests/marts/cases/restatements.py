"""Each account's 1 March as each of three builds finds it, and the restatements that this makes."""

from datetime import timedelta

from integration_tests.marts.raw import noon, placed, read, receipts, totals_of, with_remainder

FIRST, SECOND = {"a/US/x": 10, "a/DE/x": 20, "b/US/y": 300}, {"a/US/x": 31, "c/US/y": 5}
OPEN, FROZEN, LATER, LATEST = noon(10), noon(34), noon(35), noon(36)
# App, ad source, old and new.
THERE = {("a", "x", 30, 31), ("b", "y", 300, 0), ("c", "y", 0, 5)}
BACK = {(app, source, new, old) for app, source, old, new in THERE}
THERE_BY_APP, BACK_BY_APP = ({(app, None, old, new) for app, _, old, new in changes} for changes in (THERE, BACK))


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
RESTATED = {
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
    "restated with the clock set back": (
        [held(FIRST, LATEST), held(SECOND, FROZEN), held(FIRST, LATER)],
        seen(THERE, FROZEN, True) | seen(BACK, LATER, True),
    ),
    "emptied and returned": (
        [held({"a/US/x": 7}, FROZEN), held({}, LATER), held({"a/US/x": 7}, LATEST)],
        {("a", "x", 7, 0, LATER, True), ("a", "x", 0, 7, LATEST, True)},
    ),
    "only daily_totals": (
        [held(FIRST, FROZEN, **ONLY_TOTALS), *[held(SECOND, LATER, **ONLY_TOTALS)] * 2],
        seen(THERE_BY_APP, LATER, True),
    ),
    "deleted, then restated": (
        [held(FIRST, FROZEN), held(FIRST, FROZEN, kept=False), held(SECOND, LATER)],
        seen(THERE, LATER, True),
    ),
    "restated while its detail was deleted": (
        [held(FIRST, FROZEN), held(SECOND, LATER, kept=False), held(SECOND, LATEST)],
        seen(THERE_BY_APP, LATER, True),
    ),
    "restated again as its deleted detail returned": (
        [held(FIRST, FROZEN), held(SECOND, LATER, kept=False), held(FIRST, LATEST)],
        seen(THERE_BY_APP, LATER, True) | seen(BACK_BY_APP, LATEST, True),
    ),
    "restated in a new currency": (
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
    "a remainder turns negative": (
        [short({"a/US/x": 30}, 3, OPEN), short({"a/US/x": 35}, -2, noon(11)), held({"a/US/x": 33}, noon(12))],
        seen({("a", "x", 30, 35), (None, None, 3, -2)}, noon(11), False)
        | seen({("a", "x", 35, 33), (None, None, -2, 0)}, noon(12), False),
    ),
    "sent again unchanged": ([held(FIRST, FROZEN), held(FIRST, LATER), held(FIRST, LATEST)], set()),
    "still arriving": (
        [held(FIRST, noon(1)), held(FIRST | SECOND, noon(2) - timedelta(hours=1)), held(SECOND, noon(2))],
        set(),
    ),
}


def sent(build):
    for account, (history, _) in RESTATED.items():
        yield from ({name: rows} for name, rows in history[build](account))
