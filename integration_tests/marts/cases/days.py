"""Days and months of every standing, namesake apps and missing counts. They are the same in every build."""

from datetime import UTC, datetime, timedelta

from integration_tests.marts.raw import (
    APRIL_3,
    DETAIL,
    EARNINGS,
    RECEIPTS,
    TOTALS,
    days,
    joined,
    march,
    noon,
    placed,
    read,
    receipts,
    synced,
    totals_of,
)

MARCH = range(1, 32)
LAST_SYNC = noon(500)  # Of any account.
RECENT = 480  # A day after every account's first.
PACIFIC_APRIL_3 = datetime(2025, 4, 3, 7, tzinfo=UTC)


def without(tables, stream, is_lost):
    return tables | {stream: [row for row in tables[stream] if not is_lost(row)]}


def lost(account, day, place=None, stream=DETAIL, numbers=(1, 2, 3)):
    """Complete days, less one of them or one of its rows."""
    return without(
        synced(account, numbers),
        stream,
        lambda row: row["date"] == march(day) and place in (None, row["day_row_number"]),
    )


# Why March is not final, and the tables.
CLOSES = {
    "full month": (None, lambda a: synced(a, MARCH)),
    "unchanged since before the freeze": (None, lambda a: synced(a, MARCH, detail=days(a, MARCH, noon(31)))),
    "empty days": (None, lambda a: synced(a, MARCH, detail=days(a, [5, 6, 20]))),
    "expired": (None, lambda a: synced(a, MARCH, noon(400), days(a, MARCH[3:]), status="expired")),
    "old detail deleted": (None, lambda a: without(synced(a, MARCH), DETAIL, lambda row: row["date"] < march(9))),
    "no receipts": ("no_receipts", lambda a: synced(a, MARCH) | {RECEIPTS: []}),
    "some receipts": ("no_receipts", lambda a: joined(synced(a, [1]) | {RECEIPTS: []}, synced(a, MARCH[1:]))),
    "not checked since the freeze": ("month_open", lambda a: synced(a, MARCH, noon(32) - timedelta(hours=3))),
    "history starts late": ("days_missing", lambda a: synced(a, range(2, 33))),
    "history ends early": ("days_missing", lambda a: synced(a, range(31))),
    "hole in history": ("days_missing", lambda a: synced(a, {*MARCH} - {15})),
    "total lost": ("days_missing", lambda a: lost(a, 15, 1, TOTALS, MARCH)),
    "one day read too soon": ("read_before_freeze", lambda a: joined(synced(a, [1], noon(31)), synced(a, MARCH[1:]))),
    "checked on the 1st, after the freeze": ("days_young", lambda a: synced(a, MARCH, noon(32))),
    "checked late on the 2nd": ("days_young", lambda a: synced(a, MARCH, PACIFIC_APRIL_3 - timedelta(seconds=1))),
    "checked as the 3rd began": (None, lambda a: synced(a, MARCH, PACIFIC_APRIL_3)),
}


def differing(account):
    """AdMob's detail exceeds its own total."""
    detail = days(account, [1], earnings={"a/US/x": 7_010_000})
    over = synced(account, [1], detail=detail, status="differs", total_earnings_micros=7_000_000)
    whole = synced(account, [1], account_currency_code="EUR", account_earnings_micros=6_300_000)
    return whole | {DETAIL: over[DETAIL], RECEIPTS: [over[RECEIPTS][0], whole[RECEIPTS][1]]}


def returned_after_deletion(account):
    tables = without(synced(account, [1, 2, 3], noon(40), days(account, [1, 2, 3])), DETAIL, lambda _: True)
    return joined(tables, {DETAIL: days(account, [1], noon(40)) + days(account, [3])})


def stale(account):
    """The state was lost just as the day shrank."""
    return joined(synced(account, [1]), {DETAIL: days(account, [1], noon(9), EARNINGS | {"b/FR/x": 5})[3:]})


def restamped(account, **columns):
    tables = synced(account, [1])
    return tables | {DETAIL: [row | columns for row in tables[DETAIL]]}


# The standing of the detail of each day from 1 March, and the tables.
STANDINGS = {
    "row lost": (["loaded", "mismatch", "loaded"], lambda a: lost(a, 2, 1)),
    "last row lost": (["loaded", "mismatch", "loaded"], lambda a: lost(a, 2, 3)),
    "day lost": (["loaded", "mismatch", "loaded"], lambda a: lost(a, 2)),
    "first day deleted": (["deleted", "loaded", "loaded"], lambda a: lost(a, 1)),
    "restated after its deletion": (["loaded", "deleted", "loaded"], returned_after_deletion),
    "stale row": (["mismatch"], stale),
    "other currency": (["mismatch"], lambda a: restamped(a, currency_code="EUR")),
    "other money": (["mismatch"], lambda a: restamped(a, estimated_earnings_micros=2_333_333)),
    "ahead of its receipt": (["unconfirmed"], lambda a: restamped(a, estimated_earnings_micros=1, synced_at=noon(35))),
    "half sent": (["unconfirmed"], lambda a: synced(a, [1]) | {DETAIL: days(a, [1])[:1], RECEIPTS: []}),
    "differs": (["loaded"], differing),
    "emptied before the upgrade": (
        ["loaded"],
        lambda a: synced(a, [1], detail=[]) | {DETAIL: read(a, 1, noon(9), EARNINGS)},
    ),
    "dormant, and all deleted": (["deleted", "deleted"], lambda a: synced(a, [1, 2], LAST_SYNC) | {DETAIL: []}),
    "emptied": (["mismatch"], lambda a: synced(a, [RECENT], LAST_SYNC) | {DETAIL: [], TOTALS: []}),
    "emptied, and synced no more": (["deleted"], lambda a: synced(a, [RECENT], noon(490)) | {DETAIL: [], TOTALS: []}),
    "receipts appended": (["loaded"], lambda a: joined(synced(a, [1]), synced(a, [1], noon(9), detail=[]))),
}
# Each was read at 17:30 UTC on 1 March, which is midnight in Yangon.
OLD_ZONES = {"Asia/Calcutta": True, "Asia/Rangoon": False, "Asia/Saigon": False, "Europe/Kiev": True}


def weeks():
    """Six weeks with weekends of five times the revenue, one day without an app, and a quiet start to today."""
    for day in range(1, 44):
        scale = 0.01 if day == 43 else 5 if march(day).weekday() >= 5 else 1
        earnings = {f"{app}/{country}/x": int(100_000 * scale) + day for app in "ab" for country in "ABCDEFGHIJKL"}
        if day == 32:
            earnings = {key: micros for key, micros in earnings.items() if key.startswith("a")}
        yield from days("rhythm", [day], noon(43), earnings)


def namesakes():
    def app(account, app_id, name, platform):
        return read(account, 1, APRIL_3, {f"{app_id}/US/x": 1}, app_name=name, platform=platform, day_row_count=None)

    apps = {
        "pub-1": [(1, "Solo", "iOS"), (2, "Game", "iOS"), (3, "Game", "Android"), (4, "Unattributed", "iOS")],
        "pub-2": [(5, "Game", "Android"), (6, "Twin", "iOS"), (7, "Twin", "iOS")],
    }
    reads = {account: [row for each in own for row in app(account, *each)] for account, own in apps.items()}
    return {account: placed([*rows[:-1], rows[-1] | {"day_row_count": len(rows)}]) for account, rows in reads.items()}


def restated_between_reads(account, detail_checked_at):
    """daily_totals has 1 March as AdMob restated it, and the detail has it as it was before."""
    before = synced(account, [1], detail_checked_at)
    after = synced(account, [1], noon(40), days(account, [1], noon(40), {"a/US/x": 9_000_000}))
    return {DETAIL: before[DETAIL], TOTALS: after[TOTALS], RECEIPTS: [before[RECEIPTS][0], after[RECEIPTS][1]]}


def listed(account, app_id, name, platform="ANDROID"):
    app = {"app_id": app_id, "display_name": name, "platform": platform, "app_store_id": f"store.{app_id}"}
    return {"apps": [app | {"publisher_id": account, "synced_at": APRIL_3}]}


def left_out(account):
    """AdMob gives no clicks for one app, and on 2 March neither earnings nor clicks for any."""
    detail = days(account, [1]) + days(account, [2], earnings={"a/US/x": 0}, clicks=None)
    return synced(account, [1, 2], detail=[row | {"clicks": None} if row["app_id"] == "a" else row for row in detail])


def cut_off_in_a_new_currency(account):
    """daily_totals has the day in euros. Of the detail's three rows, only the first has been replaced."""
    dollars, euros = days(account, [1]), days(account, [1], noon(40), currency_code="EUR")
    return {DETAIL: euros[:1] + dollars[1:], TOTALS: totals_of(euros)}


def detail_began_later(account):
    """Five Saturdays that are alike. The last three have detail, and the very last has a few more rows."""
    rows = {day: dict.fromkeys((f"a/{n}/x" for n in range(26 if day == 29 else 20)), 100) for day in range(1, 30, 7)}
    detail = [row for day, earnings in rows.items() for row in days(account, [day], earnings=earnings)]
    return {DETAIL: [row for row in detail if row["date"] >= march(15)], TOTALS: totals_of(detail)}


def sent():
    yield cut_off_in_a_new_currency("cut off in a new currency")
    yield detail_began_later("detail began later")
    yield from (make(account) for account, (_, make) in (CLOSES | STANDINGS).items())
    yield restated_between_reads("restated in one sync", noon(40))
    yield restated_between_reads("restated, and only the totals synced", APRIL_3)
    yield synced("unticked", [1], detail=days("unticked", [1], impressions=None, ad_requests=None))
    yield left_out("left out")
    yield synced("earned nothing", MARCH, detail=[])
    yield synced("hole in an open month", [1, 2, 5], noon(6))
    yield listed("pub-1", "8", "Solo")
    yield synced("rhythm", range(1, 44), noon(43), list(weeks()))
    yield synced("half never read", [*range(-20, 16), *range(32, 40)], noon(52))
    yield without(synced("totals only", [1]) | {DETAIL: []}, RECEIPTS, lambda row: row["stream"] == DETAIL)
    moving = [days("still moving", [32, 33, 34], earnings={"a/US/x": micros}) for micros in (500, 9000)]
    yield {DETAIL: moving[0], TOTALS: totals_of(moving[1])}
    for zone in OLD_ZONES:
        moment = noon(1) + timedelta(hours=5.5)
        yield synced(zone, [1], moment, days(zone, [1], moment, reporting_time_zone=zone))
    yield listed("full month", "a", "Listed")
    yield from (synced(account, [1], detail=rows) for account, rows in namesakes().items())
    yield synced("one line", [1], detail=days("one line", [1], earnings={"a/US/x": 1, "a/DE/x": 1}))
    custom = days("custom", [1, 2], earnings={"a/US/x": 1}, validation_error="CLICKS is negative", raw_row="{}")
    yield {"by_sdk": custom[:1], RECEIPTS: receipts("by_sdk", "custom", [1, 2], APRIL_3, custom)}
    unticked = days("no errors", [1])
    yield {"network_reports": unticked, RECEIPTS: receipts("network_reports", "no errors", [1], APRIL_3, unticked)}
