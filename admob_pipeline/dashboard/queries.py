"""Reads all that the page needs from the marts. Days are counted from 1970-01-01, and micros are text."""

from typing import Any

from admob_pipeline.common.errors import AdmobError
from admob_pipeline.dashboard.accounts import read_accounts, read_app_names, share_a_currency
from admob_pipeline.dashboard.answers import read_declines, read_findings, read_months
from admob_pipeline.dashboard.causes import read_anomalies, read_explanations
from admob_pipeline.dashboard.series import APP, CURRENCY, DAY, NO_APP, read_breakdown, read_series
from admob_pipeline.dashboard.sources import APPS, BREAKDOWNS, PROFIT, SPENDING
from admob_pipeline.marts.days import mart
from admob_pipeline.marts.reader import require_marts
from admob_pipeline.warehouse import MARTS_SCHEMA, Session, Warehouse, quote

MOST_RESTATEMENTS = 20_000

NEEDED_MARTS = (
    *(source.mart.removeprefix("admob__") for source in (APPS, *BREAKDOWNS.values())),
    *("days", "monthly_close", "norms", "anomalies", "restatements", "waterfall_lines"),
)

CLOSE_SQL = f"""
    select date_month - date '1970-01-01' as first_day, publisher_id, {APP} as app, {CURRENCY} as currency,
        cast(coalesce(estimated_earnings_micros, 0) as text) as revenue,
        cast(coalesce(impressions, 0) as text) as impressions,
        cast(coalesce(month_unattributed_micros, 0) as text) as month_unattributed,
        is_final, not_final_reason, can_be_final_at, days_read, days_in_month, frozen_at > current_timestamp as is_open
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


def read_marts(warehouse: Warehouse) -> dict[str, Any]:
    with warehouse.connect(read_only=True) as session:
        require_marts(session, *NEEDED_MARTS)
        accounts = read_accounts(session)
        if not accounts:
            raise AdmobError(
                f"The marts in {warehouse} have no AdMob report rows, so there is nothing to show. "
                "`admob status` says what the last sync read."
            )
        built = set(session.tables(MARTS_SCHEMA))
        return {
            "app_names": read_app_names(session, has_profit=PROFIT.mart in built),
            **_read_admob(session, accounts),
            **_read_google_ads(session, built),
        }


def _read_admob(session: Session, accounts: list[dict[str, Any]]) -> dict[str, Any]:
    has_account_level = share_a_currency(accounts)
    anomalies = read_anomalies(session)
    restatements = session.query(f"{RESTATEMENTS_SQL} limit {MOST_RESTATEMENTS + 1}")
    breakdowns = {
        name: read_breakdown(session, source, has_account_level=has_account_level)
        for name, source in BREAKDOWNS.items()
    }
    return {
        "accounts": accounts,
        "apps": read_series(session, APPS),
        **breakdowns,
        "close": session.query(CLOSE_SQL),
        "anomalies": anomalies,
        "explanations": read_explanations(session, accounts, anomalies),
        "months": read_months(session),
        "declines": read_declines(session),
        "findings": read_findings(session),
        "restatements": restatements[:MOST_RESTATEMENTS],
        "has_more_restatements": len(restatements) > MOST_RESTATEMENTS,
    }


def _read_google_ads(session: Session, built: set[str]) -> dict[str, Any]:
    """Its marts are built only if Google Ads is loaded."""
    spending = {
        name: read_series(session, source, NO_APP, fold=True) if source.mart in built else []
        for name, source in SPENDING.items()
    }
    return {
        "customers": session.query(CUSTOMERS_SQL) if spending["campaigns"] else [],
        "profit": read_series(session, PROFIT) if PROFIT.mart in built else [],
        **spending,
    }
