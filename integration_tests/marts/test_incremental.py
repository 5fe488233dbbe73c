"""Raw tables change under built marts. Each account has one kind of change, so a few builds cover them all."""

from datetime import timedelta
from functools import partial
from random import Random
from types import SimpleNamespace

import pytest

from admob_pipeline.transform import transform
from integration_tests.marts.raw import (
    ADDITIVE,
    DATABASES,
    deduplicated,
    march,
    mart,
    merged,
    micros_by,
    new_warehouse,
    noon,
    placed,
    read,
    snapshot,
    store,
    tombstones,
    with_remainder,
)

FIRST, SECOND, THIRD = noon(10), noon(11), noon(12)
BEFORE = {"a/US/x": 1, "a//x": 20, "b/DE/y": 300}
AFTER = {"a/US/x": 4000, "b/DE/y": 50_000}
REVENUE_MARTS = {
    "admob__app_report": "app_id",
    "admob__ad_unit_report": "ad_unit_id",
    "admob__ad_source_report": "ad_source_id",
    "admob__ad_source_instance_report": "ad_source_instance_id",
    "admob__country_report": "country",
    "admob__detail": "country",
}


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
    """With a remainder, in a table that lacks `is_remainder`."""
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
    "half sent": lambda a: (old(a), old(a) + new(a)[:1], {1: 4320}),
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


@pytest.fixture(scope="module", params=DATABASES)
def built(request):
    warehouse = new_warehouse(request.param, request, "Ad's revenue-2025.v2.duckdb")
    changes = [change(account) for account, change in CHANGES.items()]
    histories = [row for sent, _ in HISTORIES.values() for row in sent]
    early = Random(0).sample(histories, len(histories) // 2)
    store(warehouse, {"mediation_reports": early + [row for before, _, _ in changes for row in before]})
    initial = transform(warehouse)
    # A mark that survives only if the row is left alone.
    unchanged = "publisher_id = 'loaded in parts' and date_day = '2025-03-01'"
    warehouse.execute(f"update admob_marts.admob__country_report set ctr = -1 where {unchanged}")

    store(warehouse, {"mediation_reports": histories + [row for _, after, _ in changes for row in after]})
    # Breaks one model, so that a run updates its parents and leaves it and its children behind.
    placements = "admob_staging.int_admob__placement_days"
    warehouse.execute(f"alter table {placements} rename column day_version to broken")
    halfway = transform(warehouse, "--select", "+admob__country_report", "+admob__ad_unit_report")
    warehouse.execute(f"alter table {placements} rename column broken to day_version")
    mended = transform(warehouse)
    left_alone = warehouse.query("select count(*) as n from admob_marts.admob__country_report where ctr = -1")[0]["n"]
    warehouse.execute("update admob_marts.admob__country_report set ctr = 0.01 where ctr = -1")
    incremental = snapshot(warehouse)
    marts = {name: mart(warehouse, name) for name in [*REVENUE_MARTS, "admob__rejected_rows"]}

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Pacific/Kiritimati")
        patch.setenv("PGTZ", "Pacific/Kiritimati")
        rebuild = transform(warehouse, "--full-refresh")
    assert (initial.failures, mended.failures, rebuild.failures) == ([], [], [])

    def rows(name, account):
        return [row for row in marts[name] if row["publisher_id"] == account]

    return SimpleNamespace(
        rows=rows, halfway=halfway, left_alone=left_alone, incremental=incremental, rebuilt=snapshot(warehouse)
    )


def test_incremental_runs_equal_a_rebuild_in_another_time_zone(built):
    assert built.incremental == built.rebuilt


def test_an_unchanged_day_is_not_rebuilt(built):
    assert built.left_alone == len(BEFORE)


def test_a_run_that_fails_halfway_names_the_model(built):
    [failure] = built.halfway.failures
    assert failure.startswith("int_admob__placement_days: ")
    assert built.halfway.models > 0


@pytest.mark.parametrize("account", CHANGES)
def test_each_mart_holds_the_current_rows(built, account):
    expected = {(march(day),): micros for day, micros in CHANGES[account](account)[2].items()}
    for name in REVENUE_MARTS:
        assert micros_by(built.rows(name, account), "date_day") == expected, name


def test_random_histories_give_their_current_rows(built):
    for account, (_, current) in HISTORIES.items():
        for name, column in REVENUE_MARTS.items():
            assert micros_by(built.rows(name, account), "date_day", column) == micros_by(current, "date", column)


def test_a_new_name_reaches_old_days(built):
    for name in REVENUE_MARTS.keys() - {"admob__detail"}:
        assert {row["app_name"] for row in built.rows(name, "renamed")} == {"It's <new>"}
        assert {row["app_label"] for row in built.rows(name, "renamed")} == {
            "It's <new> (Android, renamed, a)",
            "It's <new> (Android, renamed, b)",
        }
    assert {row["ad_unit_name"] for row in built.rows("admob__ad_unit_report", "renamed")} == {"Top"}
    sources = built.rows("admob__ad_source_report", "renamed")
    assert {(row["mediation_group_name"], row["ad_source_name"]) for row in sources} == {("G", "S")}


@pytest.mark.parametrize("how", LOADERS)
def test_a_remainder_is_known_without_its_mark_and_goes_when_its_rows_come(built, how):
    for name in REVENUE_MARTS:
        for case in ("got a remainder", "remainder sent twice"):
            assert micros_by(built.rows(name, f"{case}, {how}"), "is_remainder") == {(False,): 321, (True,): 600_000}
        assert micros_by(built.rows(name, f"remainder filled, {how}"), "is_remainder") == {(False,): 54_000}


def test_currencies_stay_apart(built):
    for name in REVENUE_MARTS:
        assert micros_by(built.rows(name, "new currency"), "currency_code") == {("USD",): 321, ("EUR",): 321}


def test_without_daily_totals_requests_are_unknown_and_not_summed_across_ad_sources(built):
    assert {(row["ad_requests"], row["match_rate"]) for row in built.rows("admob__app_report", "restated")} == {
        (None, None)
    }


def test_rejected_rows_are_listed_until_their_day_is_read_without_them(built):
    def listed(account):
        return {(row["date_day"], row["is_stray"]) for row in built.rows("admob__rejected_rows", account)}

    assert listed("rejected") == {(march(1), False)}
    assert listed("stray") == {(march(1), True), (None, True)}
    assert listed("date rejected, merged") == {(march(1), True)}
    assert listed("rejected, then mended") == set()
