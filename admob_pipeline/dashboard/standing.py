"""Each day's standing, as the marts took it from the connector's receipts. An empty day is as loaded as any other."""

from typing import Any

from admob_pipeline.answers.days import DETAIL, REVENUE, read_days
from admob_pipeline.dashboard.series import CURRENCY, DAY, day_number
from admob_pipeline.warehouse import MARTS_SCHEMA, Session, quote

DAYS_MART = "admob__days"

ACCOUNTS_SQL = f"""
    select publisher_id, {CURRENCY} as currency, max(reporting_time_zone) as time_zone, min({DAY}) as first_day
    from {quote(MARTS_SCHEMA, "admob__app_report")} group by 1, 2 order by count(*) desc, 1, 2
"""


def read_accounts(session: Session) -> list[dict[str, Any]]:
    """Those that have revenue rows, the largest first, each with the days of its totals and of its detail."""
    accounts = session.query(ACCOUNTS_SQL)
    for name, which in (("totals", REVENUE), ("detail", DETAIL)):
        days = read_days(session, which)
        for account in accounts:
            held = [day for day in days.get(account["publisher_id"], {}).values() if day.is_complete or day.row_count]
            account[name] = {
                "days": [day_number(day.date_day) for day in held],
                "partial_days": [day_number(day.date_day) for day in held if not day.is_finished],
            }
    return accounts
