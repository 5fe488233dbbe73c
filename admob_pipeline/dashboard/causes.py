"""Finds the unusual days, and asks `admob explain` about them and the latest ones, since the page can't ask later."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from admob_pipeline.answers.alerts import unusual_account_days
from admob_pipeline.answers.explain import Explainer
from admob_pipeline.answers.money import exact
from admob_pipeline.dashboard.series import APP, CURRENCY, DAY, EPOCH, day_number
from admob_pipeline.warehouse import MARTS_SCHEMA, Session, quote

LATEST_DAYS = 7
MOST_ANOMALIES = 20

DAYS_MART = "admob__days"
ANOMALIES_MART = "admob__anomalies"
ANOMALIES_SQL = f"""
    select {DAY} as on_day, publisher_id, {APP} as app, {CURRENCY} as currency, observed, expected
    from {quote(MARTS_SCHEMA, ANOMALIES_MART)} where measure = 'revenue'
"""


def read_anomalies(session: Session) -> list[dict[str, Any]]:
    """Apps' unusual days, and accounts', whose `app` is the account. By day, and within it the largest first."""
    found = [*session.query(ANOMALIES_SQL), *_of_accounts(session)]
    return sorted(found, key=lambda row: (row["on_day"], -abs(row["observed"] - row["expected"]), row["app"]))


def _of_accounts(session: Session) -> Iterator[dict[str, Any]]:
    """An ad source that fails can take a third from every app, and make none of them an anomaly."""
    for row in unusual_account_days(session):
        where = {"publisher_id": row.publisher_id, "app": row.publisher_id, "currency": row.currency_code}
        amounts = {"observed": exact(row.estimated_earnings_micros), "expected": exact(row.usual_earnings_micros)}
        yield {"on_day": day_number(row.date_day), **where, **amounts}


def read_explanations(
    session: Session, accounts: list[dict[str, Any]], anomalies: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """One for all apps on each of those days, and one for each app or account on its own unusual day."""
    histories = [account["totals"] for account in accounts]
    whole_days = {day for history in histories for day in {*history["days"]} - {*history["partial_days"]}}
    latest = sorted(whole_days)[-LATEST_DAYS:]
    # Days are rationed apart from apps, so that one on which every app fell doesn't crowd the others out.
    days = sorted({*latest, *sorted({row["on_day"] for row in anomalies})[-MOST_ANOMALIES:]})
    own = sorted(anomalies, key=lambda row: -row["on_day"])[:MOST_ANOMALIES]
    questions = [(day, None, None) for day in days] + [(row["on_day"], row["publisher_id"], row["app"]) for row in own]
    if len({account["currency"] for account in accounts}) < len(accounts):
        questions += sorted({(row["on_day"], row["publisher_id"], row["publisher_id"]) for row in own} - set(questions))
    return [
        {"on_day": day, "app": app, "is_latest": day in latest}
        | _explained(session, day, account, None if app == account else app)
        for day, account, app in questions
    ]


def _explained(session: Session, day: int, account: str | None, app: str | None) -> dict[str, Any]:
    """Micros are text, which a browser reads exactly."""
    explanation = Explainer(session).day(EPOCH + timedelta(day), account, app)
    totals = [
        {
            "currency": total.currency_code or "",
            "accounts": total.publisher_ids,
            "compared_with": [day_number(earlier) for earlier in total.compared_with],
            "norm": str(total.norm_micros),
            "actual": str(total.actual_micros),
            "rest": str(total.rest_micros),
        }
        for total in explanation.totals
    ]
    causes = [
        {
            "currency": cause.currency_code or "",
            "label": cause.label,
            "change": str(cause.change_micros),
            "volume": str(cause.volume_micros),
            "price": str(cause.price_micros),
        }
        for cause in explanation.causes
    ]
    return {"totals": totals, "causes": causes, "notes": explanation.notes}
