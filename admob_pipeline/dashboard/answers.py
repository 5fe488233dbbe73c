"""The answers of `admob explain`, `digest`, `waterfall` and `status`, asked now since the page can't ask later.

An answer's `app` is the id of the app or of the account that it is about, or None if it is about all.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from admob_pipeline.answers.alerts import REVENUE_CODES, Alert, slow_declines, unusual_days
from admob_pipeline.answers.digest import MonthSoFar, last_days_by_currency, months_so_far
from admob_pipeline.answers.explain import Explainer
from admob_pipeline.answers.waterfall import WATERFALL_MARTS, LineType, waterfall
from admob_pipeline.common.money import exact
from admob_pipeline.dashboard.figures import share_a_currency
from admob_pipeline.dashboard.series import APP, CURRENCY, DAY, EPOCH, day_number
from admob_pipeline.marts import last_finished_day, mart
from admob_pipeline.marts.norms import NORM_MARTS
from admob_pipeline.monitor import Health
from admob_pipeline.monitor.facts import Run
from admob_pipeline.monitor.rules import FAILURE_ALERTS
from admob_pipeline.warehouse import Session

ANSWER_MARTS = ("anomalies", *NORM_MARTS, *WATERFALL_MARTS)

LATEST_DAYS = 7
MOST_UNUSUAL_DAYS = 20
MOST_APP_FORECASTS = 100

ANOMALIES_SQL = f"""
    select {DAY} as on_day, publisher_id, {APP} as app, {CURRENCY} as currency, observed, expected
    from {mart("anomalies")} where measure = 'revenue'
"""
BUSIEST_APPS_SQL = f"""
    select publisher_id, app_id from {mart("app_report")} where app_id is not null and date_day > %s
    group by publisher_id, app_id order by sum(impressions) desc, app_id limit {MOST_APP_FORECASTS}
"""


@dataclass(frozen=True)
class Question:
    """About a day of all accounts, of one, or of one of its apps."""

    on_day: int
    publisher_id: str | None = None
    app_id: str | None = None


def read_answers(session: Session, accounts: list[dict[str, Any]]) -> dict[str, Any]:
    anomalies = _read_anomalies(session)
    return {
        "anomalies": anomalies,
        "explanations": _read_explanations(session, accounts, anomalies),
        "months_so_far": _read_months_so_far(session, accounts),
        "declines": _read_declines(session),
        "findings": _read_findings(session),
    }


def _read_anomalies(session: Session) -> list[dict[str, Any]]:
    """The days that raise `revenue_drop` or are in `admob__anomalies`. By day, and within it the largest first."""
    of_alerts = [
        {
            "on_day": day_number(day.date_day),
            "publisher_id": day.publisher_id,
            "app": day.app_id or day.publisher_id,
            "currency": day.currency_code,
            "observed": exact(day.estimated_earnings_micros),
            "expected": exact(day.usual_earnings_micros),
        }
        for day in unusual_days(session)
    ]
    found = {(row["on_day"], row["app"]): row for row in session.query(ANOMALIES_SQL) + of_alerts}
    return sorted(found.values(), key=lambda row: (row["on_day"], -abs(row["observed"] - row["expected"]), row["app"]))


def _read_explanations(
    session: Session, accounts: list[dict[str, Any]], anomalies: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """For all apps on the latest days and the unusual ones, and for an app or an account on its own unusual days."""
    latest_days = {day for account in accounts for day in _latest_finished_days(account["totals"])}
    # Days are rationed apart from apps, so that one on which every app fell doesn't crowd the others out.
    marked_days = sorted({row["on_day"] for row in anomalies})[-MOST_UNUSUAL_DAYS:]
    questions = [Question(day) for day in sorted({*latest_days, *marked_days})]
    for row in _latest_of_each_first(anomalies)[:MOST_UNUSUAL_DAYS]:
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


def _latest_finished_days(history: dict[str, list[int]]) -> list[int]:
    return sorted(set(history["days"]) - set(history["partial_days"]))[-LATEST_DAYS:]


def _latest_of_each_first(anomalies: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each app's or account's latest, then its second latest, and so on, so that one long fall doesn't take all."""
    turns: Counter[str] = Counter()
    with_turns = []
    for row in sorted(anomalies, key=lambda row: -row["on_day"]):
        turns[row["app"]] += 1
        with_turns.append((turns[row["app"]], row))
    return [row for _, row in sorted(with_turns, key=lambda pair: pair[0])]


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


def _read_months_so_far(session: Session, accounts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of each currency, each account and the busiest apps, each up to its own last finished day."""
    last_day = last_finished_day(session)
    if last_day is None:
        return []
    subjects: list[tuple[str | None, str | None]] = [(None, None)]
    # An account that is alone in its currency is answered by the question about all.
    if share_a_currency(accounts):
        subjects += [(account["publisher_id"], None) for account in accounts]
    busiest = session.query(BUSIEST_APPS_SQL, last_day - timedelta(days=31))
    subjects += [(row["publisher_id"], row["app_id"]) for row in busiest]
    last_days = {account: last_days_by_currency(session, account) for account in {account for account, _ in subjects}}
    return [
        _shown_month(month, app_id or publisher_id)
        for publisher_id, app_id in subjects
        for month in months_so_far(session, None, publisher_id, app_id, last_days[publisher_id])
    ]


def _shown_month(month: MonthSoFar, app: str | None) -> dict[str, Any]:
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
        "is_finished": month.is_finished,
        "text": month.text,
        "forecast_text": month.forecast_text,
        **{name: None if micros is None else str(micros) for name, micros in amounts.items()},
    }


def _read_declines(session: Session) -> list[dict[str, Any]]:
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


def _read_findings(session: Session) -> dict[str, Any]:
    """What `admob waterfall` finds."""
    found = waterfall(session)
    return {
        "periods": [
            {"publisher_id": each.publisher_id, "start": day_number(each.first_day), "end": day_number(each.last_day)}
            for each in found.periods
        ],
        "line_types": [_shown_line_type(each) for each in found.line_types],
        "formats": [_shown_line_type(each) for each in found.formats],
        "weak_lines": [{"publisher_id": line.publisher_id, "text": line.text} for line in found.weak_lines],
        "idle_ad_units": [
            {"publisher_id": unit.publisher_id, "app": unit.app_id, "text": unit.text} for unit in found.idle_ad_units
        ],
        "unapproved_apps": [
            {"publisher_id": app.publisher_id, "app": app.app_id, "text": app.text} for app in found.unapproved_apps
        ],
        "notes": found.notes,
    }


def _shown_line_type(lines: LineType) -> dict[str, Any]:
    return {
        "currency": lines.currency_code,
        "format": lines.format,
        "line_type": lines.line_type,
        "share": lines.earnings_share,
        "sums": {"revenue": str(lines.estimated_earnings_micros), "impressions": str(lines.impressions)},
    }


def shown_health(health: Health) -> dict[str, Any]:
    """The page is passed on, so it carries no more of the audit trail than it shows."""
    # The page lists failures by themselves. Airbyte records no runs in the warehouse, and that is no fault.
    left_out = FAILURE_ALERTS if health.runs else ("never_synced",)
    # Slow declines, which aren't urgent, have their own table and leave the top of the page calm.
    alerts = [alert for alert in health.alerts if alert.is_urgent and alert.code not in left_out]
    google_ads = [health.google_ads] if health.google_ads else []
    return {
        "checked_at": health.checked_at,
        "max_age_hours": health.max_age_hours,
        "failures": health.failures,
        "alerts": [_shown_alert(alert) for alert in alerts],
        "freshness": [*health.freshness, *google_ads],
        "runs": [_shown_run(run) for run in health.runs],
        "reconciliation": health.reconciliation,
        "anomalies": health.anomalies,
        "rejected_rows": health.rejected_rows,
    }


def _shown_alert(alert: Alert) -> dict[str, Any]:
    """Without the command that it points to, which the page's reader may not have."""
    return {
        "text": alert.text,
        "is_about_revenue": alert.code in REVENUE_CODES,
        "on_day": alert.day and day_number(alert.day),
        "account": alert.publisher_id,
        "app": alert.app_id,
    }


def _shown_run(run: Run) -> dict[str, Any]:
    summary = run.summary or {}
    counts = {name: summary.get(name) for name in ("rows", "requests", "failed_requests")}
    return {"started_at": run.started_at, "status": run.status, "seconds": run.duration_seconds, **counts}
