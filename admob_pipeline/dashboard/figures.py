"""Reads the figures that the page sums for itself. Days are counted from 1970-01-01, and micros are text."""

from typing import Any

from admob_pipeline.dashboard.series import ALL_APPS, APP, CURRENCY, DAY, day_number, read_breakdown, read_series
from admob_pipeline.dashboard.sources import APPS, BREAKDOWNS, PROFIT, SPENDING
from admob_pipeline.marts import App, Month, mart, read_apps, read_months
from admob_pipeline.marts.days import DETAIL, REVENUE
from admob_pipeline.warehouse import MARTS_SCHEMA, Session, quote

MOST_RESTATEMENTS = 20_000

FIGURE_MARTS = (
    *(source.mart.removeprefix("admob__") for source in (APPS, *BREAKDOWNS.values())),
    *("monthly_close", "restatements"),
)

ACCOUNTS_SQL = f"""
    select publisher_id, {CURRENCY} as currency, max(reporting_time_zone) as time_zone, min({DAY}) as first_day
    from {mart("app_report")} group by 1, 2 order by count(*) desc, 1, 2
"""
CLOSE_SQL = f"""
    select date_month - date '1970-01-01' as first_day, publisher_id, {APP} as app, {CURRENCY} as currency,
        cast(coalesce(estimated_earnings_micros, 0) as text) as revenue,
        cast(coalesce(impressions, 0) as text) as impressions
    from {mart("monthly_close")} order by date_month desc, publisher_id, app, currency
"""
RESTATEMENTS_SQL = f"""
    select {DAY} as on_day, {APP} as app, {CURRENCY} as currency, coalesce(ad_source_name, ad_source_id) as ad_source,
        cast(old_earnings_micros as text) as old_micros, cast(new_earnings_micros as text) as new_micros,
        is_remainder, seen_at
    from {mart("restatements")} order by seen_at desc, abs(change_micros) desc, restatement_id
"""
CUSTOMERS_SQL = f"""
    select cast(customer_id as text) as id, max(customer_name) as title, max({CURRENCY}) as currency,
        min({DAY}) as first_day, max({DAY}) as last_day
    from {quote(MARTS_SCHEMA, SPENDING["campaigns"].mart)} group by 1 order by 1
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


def _read_histories(session: Session, condition: str) -> dict[str, dict[str, list[int]]]:
    """By account. A day that was read and is empty is as loaded as any other."""
    rows = session.query(f"""
        select publisher_id, array_agg({DAY}) as days, array_agg({DAY}) filter (where not is_finished) as partial_days
        from {mart("days")} where {condition} and (is_complete or row_count > 0) group by publisher_id
    """)
    return {
        row["publisher_id"]: {"days": sorted(row["days"]), "partial_days": sorted(row["partial_days"] or [])}
        for row in rows
    }


def share_a_currency(accounts: list[dict[str, Any]]) -> bool:
    return len({account["currency"] for account in accounts}) < len(accounts)


def read_figures(session: Session, accounts: list[dict[str, Any]]) -> dict[str, Any]:
    breakdowns = {
        name: read_breakdown(session, source, has_account_level=share_a_currency(accounts))
        for name, source in BREAKDOWNS.items()
    }
    restatements = session.query(f"{RESTATEMENTS_SQL} limit {MOST_RESTATEMENTS + 1}")
    return {
        "app_names": [_shown_app(app) for app in read_apps(session).values()],
        "apps": read_series(session, APPS),
        **breakdowns,
        "close": session.query(CLOSE_SQL),
        "months": [_shown_month(month) for month in read_months(session)],
        "restatements": restatements[:MOST_RESTATEMENTS],
        "has_more_restatements": len(restatements) > MOST_RESTATEMENTS,
        **_read_google_ads(session),
    }


def _shown_app(app: App) -> dict[str, Any]:
    """Its `detail` is what its label adds to its name, such as "iOS, pub-1", or else its platform."""
    detail = app.label.removeprefix(app.name).strip(" ()") or app.platform
    return {"app": app.app_id, "publisher_id": app.publisher_id, "title": app.name, "detail": detail}


def _shown_month(month: Month) -> dict[str, Any]:
    return {
        "first_day": day_number(month.date_month),
        "publisher_id": month.publisher_id,
        "not_final_reason": month.not_final_reason,
        "can_be_final_at": month.can_be_final_at,
        "days_missing": month.days_missing,
    }


def _read_google_ads(session: Session) -> dict[str, Any]:
    """Its marts are built only if Google Ads is loaded."""
    built = session.tables(MARTS_SCHEMA)
    spending = {
        name: read_series(session, source, ALL_APPS, fold=True) if source.mart in built else []
        for name, source in SPENDING.items()
    }
    return {
        "customers": session.query(CUSTOMERS_SQL) if spending["campaigns"] else [],
        "profit": read_series(session, PROFIT) if PROFIT.mart in built else [],
        **spending,
    }
