"""Rows of mediation_reports that change between the first build and the second, as each kind of loader keeps them."""

from datetime import timedelta
from functools import partial
from random import Random

from integration_tests.marts.raw import (
    ADDITIVE,
    DETAIL,
    deduplicated,
    merged,
    noon,
    placed,
    read,
    tombstones,
    with_remainder,
)

FIRST, SECOND, THIRD = noon(10), noon(11), noon(12)
BEFORE = {"a/US/x": 1, "a//x": 20, "b/DE/y": 300}
AFTER = {"a/US/x": 4000, "b/DE/y": 50_000}


def old(account, day=1, **columns):
    return read(account, day, FIRST, BEFORE, **columns)


def new(account, day=1, **columns):
    return read(account, day, SECOND, AFTER, **columns)


def stray(account):
    return read(account, 1, THIRD, {"a/FR/x": 9}, validation_error="DATE is outside the window")[0] | {
        "day_row_count": None
    }


def first(account):
    return placed(old(account))


def second(account, synced_at=SECOND):
    return placed(read(account, 1, synced_at, AFTER), replacing=3)


def emptied(account):
    return tombstones(new(account)[0], [1, 2, 3])


def returned(account):
    return placed(read(account, 1, THIRD, AFTER))


def upgraded(account):
    """It can withdraw only the old ids of rows that AdMob still has."""
    rows = read(account, 1, THIRD, AFTER)
    return tombstones(rows[0], old_ids=[row["id"] for row in rows]) + placed(rows)


def short(account):
    """With a remainder that isn't marked by `is_remainder`."""
    return placed(with_remainder(old(account), 600_000))


def undated(account):
    """A stray whose error doesn't say that it is one."""
    row = stray(account) | dict.fromkeys(ADDITIVE)
    return row | {"dimension_key": row["id"], "validation_error": "Not a day that was asked for"}


# Each gives what an account has sent by the first build and by the later ones, and the micros of each day at the end.
SENT = {
    "shrunk": lambda a: (first(a), first(a) + second(a), {1: 54_000}),
    "emptied": lambda a: (first(a), first(a) + emptied(a), {}),
    "returned": lambda a: (first(a) + emptied(a), first(a) + emptied(a) + returned(a), {1: 54_000}),
    "sent twice": lambda a: (first(a), first(a) + second(a) * 2, {1: 54_000}),
    "cut short and mended": lambda a: (
        first(a) + second(a)[:2],
        first(a) + second(a)[:2] + second(a, THIRD),
        {1: 54_000},
    ),
    "upgraded": lambda a: (old(a) + new(a), old(a) + new(a) + upgraded(a), {1: 54_000}),
    "upgrade killed and mended": lambda a: (old(a) + upgraded(a)[:3], old(a) + upgraded(a), {1: 54_000}),
    "got a remainder": lambda a: (second(a, noon(9)), second(a, noon(9)) + short(a), {1: 600_321}),
    "remainder filled": lambda a: (short(a), short(a) + placed(new(a), replacing=4), {1: 54_000}),
    "remainder sent twice": lambda a: (short(a), short(a) * 2, {1: 600_321}),
    "date rejected": lambda a: (first(a), [*first(a), undated(a)], {1: 321}),
}
LOADERS = {"appended": list, "deduplicated": deduplicated, "merged": merged}


def loaded(send, load, account):
    before, after, expected = send(account)
    return load(before), load(after), expected


# The same for the rows in the table.
CHANGES = {
    **{f"{case}, {how}": partial(loaded, send, load) for case, send in SENT.items() for how, load in LOADERS.items()},
    "clock set back": lambda a: (first(a), merged(first(a) + second(a, noon(5))), {1: 54_000}),
    "emptied with the clock set back": lambda a: (returned(a), merged(returned(a) + emptied(a)), {}),
    "clock set back, then returned": lambda a: (emptied(a), merged(emptied(a) + second(a, noon(5))[1:]), {1: 54_000}),
    "log cut short": lambda a: (first(a), first(a) + second(a)[:2], {1: 321}),
    "log cut short in the upgrade": lambda a: (old(a), old(a) + upgraded(a)[:1], {1: 321}),
    # The rest are as release 0.1.0 left them.
    "restated": lambda a: (old(a), new(a), {1: 54_000}),
    "restated by appending": lambda a: (old(a), old(a) + new(a), {1: 54_000}),
    "restated by deduplicating": lambda a: (old(a), deduplicated(old(a) + new(a)), {1: 54_000}),
    "day emptied": lambda a: (old(a) + old(a, 2) + old(a, 3), new(a) + new(a, 3), {1: 54_000, 3: 54_000}),
    "account deleted": lambda a: (old(a), [], {}),
    "backfilled": lambda a: (old(a, 2), old(a, 2) + new(a, -400), {-400: 54_000, 2: 321}),
    "loaded in parts": lambda a: (old(a), old(a) + old(a, 2), {1: 321, 2: 321}),
    "day loaded in parts": lambda a: (old(a) + new(a)[:1], old(a) + new(a), {1: 54_000}),
    "older sync lands late": lambda a: (new(a), new(a) + old(a) + old(a, 2), {1: 54_000, 2: 321}),
    "restored from a backup": lambda a: (new(a), old(a), {1: 321}),
    "half sent over the old day": lambda a: (old(a), old(a) + new(a)[:1], {1: 4320}),
    "only the last row arrived": lambda a: (old(a), old(a) + new(a)[1:] * 2, {1: 50_021}),
    "half sent over a deduplicated day": lambda a: (
        old(a),
        deduplicated(old(a) + new(a) + read(a, 1, THIRD, {"a/US/x": 7, "b/DE/y": 0})[:1]),
        {1: 50_007},
    ),
    "half sent over a deduplicated day's count": lambda a: (
        old(a),
        deduplicated(old(a) + new(a) + read(a, 1, THIRD, {"b/DE/y": 7, "a/US/x": 0})[:1]),
        {1: 4027},
    ),
    "delivered twice": lambda a: (old(a), old(a) * 2, {1: 321}),
    "stray": lambda a: (old(a), [*old(a), stray(a), stray(a) | {"id": "undated", "date": None}], {1: 321}),
    "rejected": lambda a: (old(a), new(a, validation_error="CLICKS is negative"), {1: 54_000}),
    "rejected, then mended": lambda a: (
        old(a, validation_error="CLICKS is negative"),
        old(a, validation_error="CLICKS is negative") + new(a),
        {1: 54_000},
    ),
    "renamed": lambda a: (
        old(a),
        old(a) + new(a, 2, app_name="It's <new>", ad_unit_name="Top", ad_source_name="S", mediation_group_name="G"),
        {1: 321, 2: 54_000},
    ),
    "new currency": lambda a: (
        old(a) + old(a, 2),
        old(a) + read(a, 2, SECOND, BEFORE, currency_code="EUR"),
        {1: 321, 2: 321},
    ),
}


def random_history(account):
    """Syncs in Append mode, some cut short or delivered twice, and the rows that are current after them all."""
    random, sent, current = Random(account), [], {}
    keys = [f"{app}/{country}/{source}" for app in "ab" for country in ("US", "") for source in "xy"]
    for sync in range(5):
        for day in random.sample(range(1, 5), 3):
            earnings = {key: random.randrange(10**12) for key in random.sample(keys, random.randint(1, 6))}
            rows = read(account, day, FIRST + timedelta(microseconds=sync), earnings)
            if random.random() < 0.3:
                rows = rows[: random.randrange(len(rows))]
            else:
                current[day] = {}
            current.setdefault(day, {}).update({row["id"]: row for row in rows})
            sent += rows * random.choice([1, 1, 2])
    return sent, [row for rows in current.values() for row in rows.values()]


HISTORIES = {f"random {number}": random_history(f"random {number}") for number in range(12)}


def sent(build):
    """The first build has half of the random histories, in no order."""
    histories = [row for rows, _ in HISTORIES.values() for row in rows]
    yield {DETAIL: Random(0).sample(histories, len(histories) // 2) if build == 0 else histories}
    for account, change in CHANGES.items():
        before, after, _ = change(account)
        yield {DETAIL: before if build == 0 else after}
