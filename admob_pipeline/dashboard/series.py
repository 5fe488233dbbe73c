"""Reads a mart as daily series: one for each currency, app and member, such as a country.

A series holds its days and each of its measures as comma-separated integers. That is compact, and stays exact where a
JSON number wouldn't: a browser's numbers lose micros past 9 billion, which a studio paid in dong or rupiah soon earns.
Its days are written as the steps from each to the next, which are nearly all 1 and so compress to nothing.
"""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

from admob_pipeline.warehouse import MARTS_SCHEMA, Session, quote

MOST_POINTS = 250_000
MOST_MEMBERS = 1_000
FEWEST_MEMBERS = 5

EPOCH = date(1970, 1, 1)
DAY = "date_day - date '1970-01-01'"
CURRENCY = "coalesce(currency_code, '')"
# A remainder or a rejected row names no app, and its money counts for its account.
APP = "coalesce(app_id, publisher_id, '')"
ACCOUNT = "coalesce(publisher_id, '')"
ALL_APPS = "''"
REMAINDER = "'remainder'"


@dataclass(frozen=True)
class Source:
    """Values are SQL expressions on the mart's columns."""

    mart: str
    member: tuple[str, ...]
    """Together these identify a row of the page's table."""
    measures: dict[str, str]
    """Integers. Members are ranked by the first."""
    labels: dict[str, str] = field(default_factory=dict)
    """Texts that the page names a member by."""
    has_remainders: bool = True
    """Whether the mart has the column is_remainder."""


def day_number(day: date) -> int:
    return (day - EPOCH).days


def read_series(session: Session, source: Source, app: str = APP, *, fold: bool = False) -> list[dict[str, Any]]:
    """`app` is the SQL for what the series are divided by: APP, ACCOUNT or ALL_APPS.

    With `fold`, each app keeps the same number of its best members, as many as fit in MOST_POINTS. The others are added
    into one series whose member is null, so no sum changes. A remainder is always kept apart.
    """
    return [
        {
            "currency": row["currency"],
            "app": row["app"],
            "member": row["member"],
            "steps": row["steps"],
            "labels": {name: row[name] for name in source.labels},
            "measures": {name: row[name] for name in source.measures},
        }
        for row in session.query(_series_sql(source, app, fold=fold))
    ]


def _member_sql(source: Source) -> str:
    member = " || '/' || ".join(f"coalesce(cast({column} as text), '')" for column in source.member)
    return f"case when is_remainder then {REMAINDER} else {member} end" if source.has_remainders else member


def _series_sql(source: Source, app: str, *, fold: bool) -> str:
    """Members are ranked by their best row or their average day, whichever is more.

    None can move by more than its best day, so this keeps those that collapsed, leapt for a day, or began last week.
    """
    columns = "".join(f", {sql} as {name}" for name, sql in (source.measures | source.labels).items())
    labels = "".join(f", max({name}) as {name}" for name in source.labels)
    kept_labels = "".join(f", kept.{name}" for name in source.labels)
    sums = "".join(f", coalesce(sum({name}), 0) as {name}" for name in source.measures)
    lists = ", ".join(
        f"string_agg(cast({name} as text), ',' order by days) as {name}" for name in ("steps", *source.measures)
    )
    ranking = next(iter(source.measures))
    fits = f"place <= {FEWEST_MEMBERS} or (place <= {MOST_MEMBERS} and points <= {MOST_POINTS})"
    is_kept = f"{fits} or member = {REMAINDER}" if fold else "true"
    return f"""
        with facts as not materialized (
            select {CURRENCY} as currency, {app} as app, {_member_sql(source)} as member, {DAY} as days {columns}
            from {quote(MARTS_SCHEMA, source.mart)}
        ),
        members as (
            select currency, app, member, max(days) - min(days) + 1 as day_count, count(*) as row_count,
                coalesce(sum({ranking}), 0) as amount, coalesce(max({ranking}), 0) as peak {labels}
            from facts group by currency, app, member
        ),
        ranked as (
            select *, row_number() over (
                partition by currency, app order by greatest(peak, floor(amount / day_count)) desc, member
            ) as place
            from members
        ),
        kept as (
            select * from (
                select *, sum(least(day_count, row_count)) over (order by place) as points from ranked
            ) as counted
            where {is_kept}
        ),
        daily as (
            select currency, app, kept.member, days {sums},
                days - lag(days, 1, 0) over (partition by currency, app, kept.member order by days) as steps
            from facts left join kept using (currency, app, member)
            group by currency, app, kept.member, days
        ),
        series as (select currency, app, member, {lists} from daily group by currency, app, member)
        select series.* {kept_labels}
        from series left join kept using (currency, app, member)
        order by currency, app, place
    """


def read_breakdown(session: Session, source: Source, *, has_account_level: bool) -> dict[str, Any]:
    """Each app's series. If some had to be folded, the wider views get series of their own, which go deeper."""
    by_app = read_series(session, source, fold=True)
    is_folded = any(series["member"] is None for series in by_app)
    return {
        "by_app": by_app,
        "by_account": read_series(session, source, ACCOUNT, fold=True) if is_folded and has_account_level else None,
        "overall": read_series(session, source, ALL_APPS, fold=True) if is_folded else None,
    }
