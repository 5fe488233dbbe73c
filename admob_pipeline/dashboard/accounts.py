"""The accounts, with the days that the marts hold of each, and the names of their apps."""

from typing import Any

from admob_pipeline.dashboard.series import CURRENCY, DAY
from admob_pipeline.dashboard.sources import PROFIT
from admob_pipeline.marts.apps import App, read_apps
from admob_pipeline.marts.days import DETAIL, REVENUE, mart
from admob_pipeline.warehouse import MARTS_SCHEMA, Session, quote

ACCOUNTS_SQL = f"""
    select publisher_id, {CURRENCY} as currency, max(reporting_time_zone) as time_zone, min({DAY}) as first_day
    from {mart("app_report")} group by 1, 2 order by count(*) desc, 1, 2
"""
ADVERTISED_APPS_SQL = f"""
    select publisher_id, app_id, coalesce(max(app_name), app_id) as name, max(platform) as platform
    from {quote(MARTS_SCHEMA, PROFIT.mart)} where app_id is not null group by publisher_id, app_id order by app_id
"""


def read_accounts(session: Session) -> list[dict[str, Any]]:
    """Those that have revenue rows, the largest first, each with the days of its totals and of its detail."""
    accounts = session.query(ACCOUNTS_SQL)
    totals = _read_histories(session, REVENUE)
    detail = _read_histories(session, DETAIL)
    no_history: dict[str, list[int]] = {"days": [], "partial_days": []}
    for account in accounts:
        account["totals"] = totals.get(account["publisher_id"], no_history)
        account["detail"] = detail.get(account["publisher_id"], no_history)
    return accounts


def share_a_currency(accounts: list[dict[str, Any]]) -> bool:
    return len({account["currency"] for account in accounts}) < len(accounts)


def _read_histories(session: Session, condition: str) -> dict[str, dict[str, list[int]]]:
    """By account. A day that was read and is empty is as loaded as any other."""
    rows = session.query(f"""
        select publisher_id, array_agg({DAY}) as days,
            array_agg({DAY}) filter (where is_arriving or not is_complete) as partial_days
        from {mart("days")} where {condition} and (is_complete or row_count > 0) group by publisher_id
    """)
    return {
        row["publisher_id"]: {"days": sorted(row["days"]), "partial_days": sorted(row["partial_days"] or [])}
        for row in rows
    }


def read_app_names(session: Session, *, has_profit: bool) -> list[dict[str, Any]]:
    apps = read_apps(session)
    # An app can have a cost, and no revenue at all.
    advertised = session.query(ADVERTISED_APPS_SQL) if has_profit else []
    for row in advertised:
        apps.setdefault(row["app_id"], App(**row, label=row["name"]))
    return [
        {"app": app.app_id, "publisher_id": app.publisher_id, "title": app.name, "detail": _detail_of(app)}
        for app in apps.values()
    ]


def _detail_of(app: App) -> str | None:
    """What tells the app from its namesakes, such as "iOS, pub-1", or else its platform."""
    return app.label.removeprefix(app.name).strip(" ()") or app.platform
