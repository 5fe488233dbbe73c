"""Simulated studios with something planted in each. Every case is one account or a few, and dbt builds them together.

Days are counted from 1 January 2027, on which most cases begin.
"""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from admob_sandbox.studios import AXES, DAYS, app_id, make_studio

NEW_YEAR, START = date(2027, 1, 1), 130
STUDIO, LARGE_STUDIO = (
    replace(make_studio(np.random.default_rng(seed)), first_day=NEW_YEAR - timedelta(START)) for seed in (11, 17)
)
APP, SECOND_APP, SMALLEST_APP, NETWORK = {"app_id": 1}, {"app_id": 0}, {"app_id": 5}, {"ad_source_id": 2}
SLIDE = 0.99 ** np.minimum(np.arange(1, 71), 42)
BY_SOURCE = ("ad_source_id",)
UNSAFE_NAME = "Kites\x1b[2J"


def day(index):
    return NEW_YEAR + timedelta(index)


def planted(studio, *changes):
    """Each change is a measure, a slice, its first day, and a factor for each day."""
    for measure, where, first, factors in changes:
        studio = studio.changed(measure, where, START + first, np.array(factors, dtype=float))
    return studio


def account(name, *changes, studio=STUDIO, first=-START, last=DAYS - START - 1, apps=None, by=(), **settings):
    days = range(START + first, START + last + 1)
    stored = planted(studio, *changes).stored(name, np.random.default_rng(0), days, apps, by)
    return replace(stored, **settings)


def trends():
    yield account("ordinary")
    yield account("price", ("price", APP, 0, SLIDE))
    yield account("audience", ("requests", APP, 0, SLIDE**2))
    yield account("market", ("price", {}, 0, SLIDE))
    yield account("market-2", ("price", {}, 0, SLIDE), currency_code="EUR")
    yield account("always", ("price", APP, -START, 0.99 ** np.arange(DAYS)), last=10)
    yield account("step", ("price", APP, 0, [0.75] * 70), last=25)
    yield account("halved", ("requests", {}, 0, [0.5] * 70), last=30)
    yield account("idle", ("requests", {}, -21, [0] * 100), last=30)
    yield account("outage", ("requests", {}, 0, [0.05] * 2), first=-60, last=8, by=BY_SOURCE)
    yield account("network", ("price", NETWORK, 0, [0] * 14), first=-30, last=17, by=BY_SOURCE)
    yield account("late", first=-60, last=42, by=BY_SOURCE)
    for rate in ("match_rate", "show_rate"):
        yield account(rate, (rate, APP, 0, [0.75] * 4), first=-60, last=7)
    yield account("ctr", ("ctr", {}, 0, [2.5] * 4), first=-60, last=7)


def drops():
    month = {"first": -32, "last": 0}
    yield account("two-fifths", ("price", {}, 0, [0.6]), **month)
    yield account("steady", **month)
    yield account("sizes", ("price", APP, 0, [0.55]), ("requests", SMALLEST_APP, -1, [0.65]), **month)
    yield account("old-drop", ("price", {}, -3, [0.2]), **month)
    yield account("young", ("price", {}, 0, [0.2]), first=-16, last=0)
    yield account("arriving", ("price", {}, 0, [0.2]), read_at=datetime(2027, 1, 2, 3, tzinfo=UTC), **month)
    silent = [("price", {"ad_source_id": number}, 0, [0]) for number in range(1, 5)]
    yield account("early", *silent, by=BY_SOURCE, read_at=datetime(2027, 1, 2, 12, tzinfo=UTC), **month)
    yield account("silent", *silent, by=BY_SOURCE, **month)
    yield account("largest", ("requests", SECOND_APP, 0, [0.59]), by=AXES, **month)
    yield account("only-app", ("requests", {}, 0, [0]), apps=[0], **month)
    yield account("was-short", ("requests", APP, 0, [0.2]), **month)
    yield account("exceeds", ("requests", APP, 0, [0.2]), by=BY_SOURCE, **month)
    yield account("exceeded", first=-60, last=7, by=BY_SOURCE)


def januaries():
    """Three accounts in three currencies. In the second studio, an app fails on 5 January, and all do on the 12th."""
    fall = ("price", {}, 0, [0.7] * 70)
    failures = ("requests", {"app_id": 3}, 4, [0.4] * 5), ("requests", {}, 11, [0.1])
    last_year = replace(LARGE_STUDIO, first_day=LARGE_STUDIO.first_day - timedelta(365))
    for number, currency_code in enumerate(("USD", "EUR", "JPY")):
        shared = {"apps": range(number, LARGE_STUDIO.requests.shape[1], 3), "currency_code": currency_code}
        name = f"january-{currency_code}"
        yield account(name, fall, studio=LARGE_STUDIO, last=45, **shared)
        yield account(name, ("price", {}, 0, [0.8] * 70), studio=last_year, first=-30, last=25, **shared)
        yield account(f"failing-{currency_code}", fall, *failures, studio=LARGE_STUDIO, first=-32, last=11, **shared)


# Each day's incidents, largest first.
INCIDENTS = {
    0: [("requests", NETWORK, 0)],
    -1: [("price", {"app_id": 0, "ad_source_id": 0, "country": 0}, 0.3)],
    -2: [("price", {"format": 0}, 0.4), ("requests", APP, 0.3)],
    -3: [("requests", {}, 0.6)],
    -4: [("requests", APP, 2.5)],
    -12: [("requests", SECOND_APP, 0.1)],
}


def explained():
    changes = [
        (measure, where, index, [factor]) for index, each in INCIDENTS.items() for measure, where, factor in each
    ]
    incidents = account("incidents", *changes, first=-46, last=1, by=AXES, read_at=datetime(2027, 1, 2, 12, tzinfo=UTC))
    names = pc.replace_substring(incidents.facts["app_name"], app_id("incidents", 0), UNSAFE_NAME)
    yield replace(incidents, facts=incidents.facts.drop_columns("app_name").append_column("app_name", names))
    bad_week, flat_week = ("price", {"app_id": 0, "country": 0}, 0, [0.5] * 7), ("price", {}, -49, [0.97] * 7)
    yield account("periods", bad_week, flat_week, ("requests", SECOND_APP, -15, [0.1]), first=-66, last=6, by=AXES)
    # Unlike "price", it has every dimension. With one row for each app, a fall of 30% could be that row's own swing.
    yield account("sliding", ("price", APP, 0, SLIDE), first=-14, last=41, by=AXES)


# How much of each fact the reports' rows have. The rest is the day's remainder.
TOTALS_SHARE = f"""
    case
        when publisher_id = 'was-short' and date < '{day(0)}' then 0.85
        when publisher_id = 'exceeds' and date = '{day(0)}' then 1.05
        when publisher_id = 'exceeded' and date < '{day(0)}' then 1.45
        else 1
    end
"""
DETAIL_SHARE = f"""
    case
        when publisher_id = 'late' and ad_source_id = 'source-2' and date >= '{day(0)}' then 0
        when publisher_id = 'periods' and date = '{day(-17)}' then 0
        when publisher_id = 'periods' and date = '{day(-16)}' and ad_source_id <> 'source-2' then 0
        when publisher_id = 'periods' and date = '{day(-15)}' and ad_source_id = 'source-4' then 0
        else {TOTALS_SHARE}
    end
"""


JANUARY, FAILING = ([f"{name}-{code}" for code in ("EUR", "JPY", "USD")] for name in ("january", "failing"))


@cache
def all_accounts():
    return [*trends(), *drops(), *januaries(), *explained()]


def earned(publisher_id, first, last=None, measure="estimated_earnings_micros", **where):
    """Summed straight from the facts, from the day `first` to the day `last`."""
    facts = pa.concat_tables(each.facts for each in all_accounts() if each.publisher_id == publisher_id)
    wanted = (pc.field("date") >= day(first)) & (pc.field("date") <= day(first if last is None else last))
    for column, value in where.items():
        wanted &= pc.field(column) == value
    return sum(facts.filter(wanted)[measure].to_pylist())
