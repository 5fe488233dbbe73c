"""The commands' answers that don't depend on the period which the reader picks, in the page's form."""

from datetime import timedelta
from typing import Any

from admob_pipeline.answers.alerts import slow_declines
from admob_pipeline.answers.digest import MonthSoFar, months_so_far
from admob_pipeline.answers.waterfall import waterfall
from admob_pipeline.dashboard.series import day_number
from admob_pipeline.marts.days import last_finished_day, last_finished_days, mart
from admob_pipeline.warehouse import Session

MOST_APP_FORECASTS = 100

BUSIEST_APPS_SQL = f"""
    select publisher_id, app_id from {mart("app_report")} where app_id is not null and date_day > %s
    group by publisher_id, app_id order by sum(impressions) desc, app_id limit {MOST_APP_FORECASTS}
"""


def read_months(session: Session) -> list[dict[str, Any]]:
    """The month so far and its forecast, as `admob digest` has them: of all apps, each account and the busiest apps."""
    last_day = last_finished_day(session)
    if last_day is None:
        return []
    months = [_shown_month(month, None) for month in months_so_far(session, last_day)]
    last_days = last_finished_days(session)
    for account, day in last_days.items():
        months += [_shown_month(month, account) for month in months_so_far(session, day, account)]
    for row in session.query(BUSIEST_APPS_SQL, last_day - timedelta(days=31)):
        account, app = row["publisher_id"], row["app_id"]
        if account in last_days:
            months += [_shown_month(month, app) for month in months_so_far(session, last_days[account], account, app)]
    return months


def _shown_month(month: MonthSoFar, app: str | None) -> dict[str, Any]:
    """`app` is the id of the app or the account that it is about, or None for all."""
    amounts = {
        "actual": month.actual_micros,
        "previous": month.previous_micros,
        "forecast": month.forecast_micros,
        "low": month.low_micros,
        "high": month.high_micros,
    }
    return {
        "app": app,
        "currency": month.currency_code,
        "start": day_number(month.first_day),
        "end": day_number(month.last_day),
        "text": month.text,
        **{name: None if micros is None else str(micros) for name, micros in amounts.items()},
    }


def read_declines(session: Session) -> list[dict[str, Any]]:
    """What the alert `slow_decline` finds."""
    return [
        {
            "app": decline.app_id or decline.publisher_id,
            "currency": decline.currency_code,
            "began": day_number(decline.began),
            "share": decline.share,
            "daily_cost": str(decline.daily_cost_micros),
            "measure": decline.measure,
        }
        for decline in slow_declines(session)
    ]


def read_findings(session: Session) -> dict[str, Any]:
    """What `admob waterfall` finds."""
    found = waterfall(session)
    return {
        "periods": [
            {"publisher_id": each.publisher_id, "start": day_number(each.first_day), "end": day_number(each.last_day)}
            for each in found.periods
        ],
        "line_types": [
            {
                "currency": each.currency_code,
                "line_type": each.line_type,
                "revenue": str(each.estimated_earnings_micros),
                "impressions": str(each.impressions),
            }
            for each in found.line_types
        ],
        "weak_lines": [{"publisher_id": line.publisher_id, "text": line.text} for line in found.weak_lines],
        "idle_ad_units": [
            {"publisher_id": unit.publisher_id, "app": unit.app_id, "text": unit.text} for unit in found.idle_ad_units
        ],
        "unapproved_apps": [
            {"publisher_id": app.publisher_id, "app": app.app_id, "text": app.text} for app in found.unapproved_apps
        ],
        "notes": found.notes,
    }
