"""Reads the last weeks of every account once, and asks each kind of alert about them."""

from collections.abc import Collection, Iterator
from datetime import date, datetime, timedelta

from admob_pipeline.answers.alerts.ad_source_drop import ad_source_drops
from admob_pipeline.answers.alerts.closed_month import changed_months
from admob_pipeline.answers.alerts.finding import STANDING_DAYS, Finding
from admob_pipeline.answers.alerts.rate_change import rate_changes
from admob_pipeline.answers.alerts.revenue_drop import DEFAULT_DROP_PERCENT, revenue_drops
from admob_pipeline.answers.declines import HISTORY_DAYS, Decline, find_declines
from admob_pipeline.answers.explain import Explainer
from admob_pipeline.common.periods import Period
from admob_pipeline.marts.days import DETAIL, REVENUE, last_finished_days, read_days_in
from admob_pipeline.marts.norms import has_norms, read_histories
from admob_pipeline.warehouse import Session


def revenue_alerts(session: Session, now: datetime, drop_percent: float = DEFAULT_DROP_PERCENT) -> list[Finding]:
    """Those that stand now. There are none until the marts are built."""
    findings: list[Finding] = []
    lasts = last_finished_days(session) if has_norms(session) else {}
    explainer = Explainer(session)
    for day in sorted(set(lasts.values())):
        accounts = [account for account, last in lasts.items() if last == day]
        days = read_days_in(session, REVENUE, Period(day, day), accounts)
        # The last days of an account that is no longer synced would otherwise alert for ever.
        synced = [each for each in accounts if _is_recent(days[each][day].read_at, now)]
        if synced:
            findings += alerts_on(explainer, day, synced, drop_percent)
    return [*findings, *changed_months(session, now)]


def alerts_on(
    explainer: Explainer, day: date, accounts: Collection[str], drop_percent: float = DEFAULT_DROP_PERCENT
) -> Iterator[Finding]:
    """Those that stand when this is the accounts' last finished day."""
    session, names = explainer.session, explainer.names
    revenue_days = read_days_in(session, REVENUE, Period.ending(day, 7), accounts)
    detail_days = read_days_in(session, DETAIL, Period.ending(day, 7), accounts)
    for history in read_histories(session, Period.ending(day, HISTORY_DAYS), accounts):
        yield from revenue_drops(explainer, history, revenue_days.get(history.publisher_id, {}), drop_percent / 100)
        yield from ad_source_drops(history, detail_days.get(history.publisher_id, {}), names)
        yield from rate_changes(history, names)
        yield from map(_slow_decline, find_declines(history, names))


def _is_recent(read_at: datetime | None, now: datetime) -> bool:
    return read_at is not None and read_at > now - timedelta(STANDING_DAYS)


def _slow_decline(decline: Decline) -> Finding:
    """Its key has no day, since the estimate of when it began moves as days are added."""
    key = f"slow_decline/{decline.publisher_id}/{decline.app_id or 'account'}"
    return Finding("slow_decline", decline.text, key, is_urgent=False)
