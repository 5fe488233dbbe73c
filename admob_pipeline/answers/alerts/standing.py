"""The alerts about revenue that stand now, or stood on an earlier day."""

from collections.abc import Collection, Iterator
from datetime import date, datetime, timedelta

from admob_pipeline.answers.alerts.ad_source_drop import ad_source_drops
from admob_pipeline.answers.alerts.alert import Alert
from admob_pipeline.answers.alerts.rate_change import rate_changes
from admob_pipeline.answers.alerts.revenue_drop import revenue_drops
from admob_pipeline.answers.declines import Decline, find_declines
from admob_pipeline.answers.explain import Explainer
from admob_pipeline.answers.falls import DEFAULT_DROP_PERCENT, STANDING_DAYS
from admob_pipeline.answers.studio import HISTORY_DAYS, Studio, read_studio
from admob_pipeline.common.money import exact
from admob_pipeline.common.periods import Period
from admob_pipeline.marts import Names, has_marts, last_finished_days, mart, read_days_in
from admob_pipeline.marts.days import MOST_DAYS_APART, REVENUE
from admob_pipeline.marts.norms import NORM_MARTS
from admob_pipeline.warehouse import Session


def revenue_alerts(session: Session, now: datetime, drop_percent: float = DEFAULT_DROP_PERCENT) -> list[Alert]:
    """Those that stand now. There are none until the marts are built."""
    if not has_marts(session, *NORM_MARTS, "restatements"):
        return []
    alerts: list[Alert] = []
    explainer = Explainer(session)
    for period, accounts in _last_days(session):
        # The last days of an account that is no longer synced would otherwise alert for ever.
        days = read_days_in(session, REVENUE, period, accounts)
        since = now - timedelta(STANDING_DAYS)
        synced = [each for each in accounts if any(day.read_at and day.read_at > since for day in days[each].values())]
        if synced:
            alerts += alerts_on(explainer, period.last, synced, drop_percent)
    return [*alerts, *_changed_months(session, now)]


def alerts_on(
    explainer: Explainer, day: date, accounts: Collection[str], drop_percent: float = DEFAULT_DROP_PERCENT
) -> list[Alert]:
    """Those that stand when these accounts are the studio, and none has finished a later day."""
    studio = read_studio(explainer.session, Period.ending(day, HISTORY_DAYS), accounts)
    return alerts_in(studio, explainer, drop_percent)


def alerts_in(studio: Studio, explainer: Explainer, drop_percent: float = DEFAULT_DROP_PERCENT) -> list[Alert]:
    return [
        *revenue_drops(studio, explainer, drop_percent / 100),
        *ad_source_drops(studio, explainer.names),
        *rate_changes(studio, explainer.names),
        *_slow_declines(find_declines(studio, explainer.names)),
    ]


def slow_declines(session: Session) -> list[Decline]:
    """What the alert `slow_decline` finds, as of each account's last finished day."""
    if not has_marts(session, *NORM_MARTS):
        return []
    declines: list[Decline] = []
    names = Names(session)
    for period, accounts in _last_days(session):
        declines += find_declines(read_studio(session, Period.ending(period.last, HISTORY_DAYS), accounts), names)
    return declines


def _last_days(session: Session) -> Iterator[tuple[Period, list[str]]]:
    """The accounts whose last finished days are only a time zone apart, with those days. Mostly that is all."""
    remaining = last_finished_days(session)
    while remaining:
        newest = max(remaining.values())
        together = {account: day for account, day in remaining.items() if newest - day <= MOST_DAYS_APART}
        yield Period(min(together.values()), newest), list(together)
        remaining = {account: day for account, day in remaining.items() if account not in together}


def _slow_declines(declines: list[Decline]) -> Iterator[Alert]:
    """Their keys have no day, since the estimate of when a decline began moves as days are added."""
    for decline in declines:
        if not decline.is_shared:
            key = f"slow_decline/{decline.publisher_id}/{decline.app_id or 'account'}"
            yield Alert(
                "slow_decline",
                decline.text,
                key,
                is_urgent=False,
                publisher_id=decline.publisher_id,
                app_id=decline.app_id,
            )
    if shared := [decline.text for decline in declines if decline.is_shared]:
        yield Alert("slow_decline", " ".join(shared), "slow_decline/shared", is_urgent=False)


def _changed_months(session: Session, now: datetime) -> Iterator[Alert]:
    """`closed_month_changed`: AdMob restated a month that was final."""
    for row in session.query(
        "select publisher_id, date_month, currency_code, seen_at, sum(change_micros) as micros,"
        " count(distinct date_day) as days, min(date_day) as first_day, min(restatement_id) as id"
        f" from {mart('restatements')} where was_final and seen_at > %s"
        " group by publisher_id, date_month, currency_code, seen_at order by seen_at, publisher_id, date_month",
        now - timedelta(STANDING_DAYS),
    ):
        month = f"{row['date_month']:%Y-%m}"
        amount = f"{exact(int(row['micros'])).normalize():+,f}"
        days = row["first_day"] if row["days"] == 1 else f"{row['days']} days from {row['first_day']}"
        yield Alert(
            "closed_month_changed",
            f"{month} was final for {row['publisher_id']}, and AdMob has restated {days}: {amount}"
            f" {row['currency_code']} in all. `admob close {month}` lists the old and new figures.",
            f"closed_month_changed/{row['id']}",
            publisher_id=row["publisher_id"],
        )
