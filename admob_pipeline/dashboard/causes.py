"""Finds the unusual days, and asks `admob explain` about them and the latest ones, since the page can't ask later."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from admob_pipeline.answers.alerts import unusual_days
from admob_pipeline.answers.explain import Explainer
from admob_pipeline.common.money import exact
from admob_pipeline.dashboard.accounts import share_a_currency
from admob_pipeline.dashboard.series import APP, CURRENCY, DAY, EPOCH, day_number
from admob_pipeline.marts.days import mart
from admob_pipeline.warehouse import Session

LATEST_DAYS = 7
MOST_ANOMALIES = 20

ANOMALIES_SQL = f"""
    select {DAY} as on_day, publisher_id, {APP} as app, {CURRENCY} as currency, observed, expected
    from {mart("anomalies")} where measure = 'revenue'
"""


@dataclass(frozen=True)
class Question:
    """About a day of all accounts, of one, or of one of its apps."""

    on_day: int
    publisher_id: str | None = None
    app_id: str | None = None


def read_anomalies(session: Session) -> list[dict[str, Any]]:
    """Apps' unusual days, and accounts', whose `app` is the account. By day, and within it the largest first."""
    # An ad source that fails can take a third from every app, and make none of them an anomaly.
    of_accounts = [
        {
            "on_day": day_number(day.date_day),
            "publisher_id": day.publisher_id,
            "app": day.publisher_id,
            "currency": day.currency_code,
            "observed": exact(day.estimated_earnings_micros),
            "expected": exact(day.usual_earnings_micros),
        }
        for day in unusual_days(session)
        if day.app_id is None
    ]
    found = session.query(ANOMALIES_SQL) + of_accounts
    return sorted(found, key=lambda row: (row["on_day"], -abs(row["observed"] - row["expected"]), row["app"]))


def read_explanations(
    session: Session, accounts: list[dict[str, Any]], anomalies: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """For all apps on the latest days and the unusual ones, and for an app or an account on its own unusual days."""
    latest_days = _finished_days(accounts)[-LATEST_DAYS:]
    # Days are rationed apart from apps, so that one on which every app fell doesn't crowd the others out.
    unusual_days = sorted({row["on_day"] for row in anomalies})[-MOST_ANOMALIES:]
    questions = [Question(day) for day in sorted({*latest_days, *unusual_days})]
    for row in sorted(anomalies, key=lambda row: -row["on_day"])[:MOST_ANOMALIES]:
        if row["app"] != row["publisher_id"]:
            questions.append(Question(row["on_day"], row["publisher_id"], row["app"]))
        # An account that is alone in its currency is answered by the question about all.
        if share_a_currency(accounts):
            questions.append(Question(row["on_day"], row["publisher_id"]))

    explainer = Explainer(session)
    return [
        _answer(explainer, question) | {"is_latest": question.on_day in latest_days}
        for question in dict.fromkeys(questions)
    ]


def _finished_days(accounts: list[dict[str, Any]]) -> list[int]:
    """Those that any account has finished, in order."""
    finished: set[int] = set()
    for account in accounts:
        finished |= set(account["totals"]["days"]) - set(account["totals"]["partial_days"])
    return sorted(finished)


def _answer(explainer: Explainer, question: Question) -> dict[str, Any]:
    explanation = explainer.day(EPOCH + timedelta(question.on_day), question.publisher_id, question.app_id)
    totals = [
        {
            "currency": total.currency_code or "",
            "accounts": total.publisher_ids,
            "compared_with": [day_number(earlier) for earlier in total.compared_with],
            "norm": str(total.norm_micros),
            "actual": str(total.actual_micros),
            "rest": str(total.rest_micros),
            "how": total.how,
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
            "stands_out": cause.stands_out,
        }
        for cause in explanation.causes
    ]
    return {
        "on_day": question.on_day,
        "app": question.app_id or question.publisher_id,
        "totals": totals,
        "causes": causes,
        "notes": explanation.notes,
    }
