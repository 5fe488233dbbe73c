"""Finds accounts and apps whose revenue has slid for weeks. No single day shows that, since the norm slides along."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from statistics import fmean

import numpy as np

from admob_pipeline.answers.series import Series, make_series
from admob_pipeline.answers.slides import Limits, Slide, find_slide, is_falling, level_now, loss_since, was_sudden
from admob_pipeline.common.money import spoken
from admob_pipeline.common.periods import Period
from admob_pipeline.marts.days import last_finished_days
from admob_pipeline.marts.names import Names
from admob_pipeline.marts.norms import MOST_UNATTRIBUTED, History, Norm, has_norms, read_histories
from admob_pipeline.warehouse import Session

HISTORY_DAYS = 91
LEAST_DAYS = 35
LEAST_SHARE_OF_ACCOUNT = 0.02
STOPPED_AFTER = timedelta(7)  # What has earned nothing for this long isn't sliding.

# The keys are properties of `Earnings`.
# The price is the steadiest figure, so it is tried first, and dates a slide best. Audiences come and go with the
# seasons, an app's more than a whole account's, so they must fall further.
ACCOUNT_LIMITS = {
    "ecpm": Limits(recently=0.12, at_any_pace=0.22),
    "audience": Limits(recently=0.13, at_any_pace=0.33),
    "revenue": Limits(recently=0.21, at_any_pace=0.35),
}
APP_LIMITS = {
    "ecpm": Limits(recently=0.11, at_any_pace=0.22),
    "audience": Limits(recently=0.197, at_any_pace=0.33),
    "revenue": Limits(recently=0.26, at_any_pace=0.35),
}


@dataclass(frozen=True)
class Decline:
    publisher_id: str
    app_id: str | None  # None for the account.
    currency_code: str
    began: date
    share: float  # What revenue has lost since then, or eCPM if that has lost more.
    daily_cost_micros: int
    measure: str  # What fell most: "eCPM" or "impressions".
    text: str


@dataclass(frozen=True)
class Earnings:
    """Of an account or an app, on the days when it earned anything."""

    days: list[date]
    micros: Sequence[int]
    impressions: Sequence[int]
    requests: Sequence[int]

    @property
    def last_day(self) -> date:
        return self.days[-1]

    @cached_property
    def revenue(self) -> Series:
        return make_series(self.days, self.micros)

    @cached_property
    def ecpm(self) -> Series:
        return make_series(self.days, np.divide(self.micros, self.impressions).tolist())

    @cached_property
    def audience(self) -> Series:
        """Ad requests, which vary less than impressions. Without `daily_totals` there are only impressions."""
        return make_series(self.days, self.requests if min(self.requests) > 0 else self.impressions)


def slow_declines(session: Session) -> list[Decline]:
    """As of each account's last finished day."""
    if not has_norms(session):
        return []
    names, lasts = Names(session), last_finished_days(session)
    return [
        decline
        for day in sorted(set(lasts.values()))
        for decline in declines_on(session, day, [account for account in lasts if lasts[account] == day], names)
    ]


def declines_on(session: Session, day: date, accounts: Collection[str], names: Names) -> list[Decline]:
    histories = read_histories(session, Period.ending(day, HISTORY_DAYS), accounts)
    return [decline for history in histories for decline in find_declines(history, names)]


def find_declines(history: History, names: Names) -> list[Decline]:
    """The account's, if it isn't the doing of one app. Otherwise its apps', the costliest first."""
    if not any(row.is_reliable for row in history.account):
        return []
    of_apps = [found for app_id in history.apps if (found := _of_app(history, app_id, names))]
    of_apps.sort(key=lambda decline: -decline.daily_cost_micros)
    of_account = _decline(history, None, history.publisher_id, history.account)
    if of_account and (not of_apps or _others_slid_too(history, of_account, of_apps[0])):
        return [of_account]
    return of_apps


def _others_slid_too(history: History, of_account: Decline, of_app: Decline) -> bool:
    """Whether the account without this app lost at least half as much as with it, in the same days."""
    others = _earnings(history.account, without=history.apps[str(of_app.app_id)])
    if others is None:
        return False
    return loss_since(others.revenue, (others.last_day - of_account.began).days) > of_account.share / 2


def _of_app(history: History, app_id: str, names: Names) -> Decline | None:
    totals = {row.date_day: row.estimated_earnings_micros for row in history.account}
    rows = [row for row in history.apps[app_id] if row.unattributed_micros <= MOST_UNATTRIBUTED * totals[row.date_day]]
    matters = sum(row.estimated_earnings_micros for row in rows) >= LEAST_SHARE_OF_ACCOUNT * sum(totals.values())
    if not matters or not any(row.is_reliable for row in rows):
        return None
    found = _decline(history, app_id, names.app(app_id), rows)
    if found is None:
        return None
    before = [row.unattributed_micros for row in rows if row.date_day <= found.began]
    newly_unattributed = fmean(row.unattributed_micros for row in rows[-7:]) - fmean(before[-14:])
    return found if newly_unattributed < found.daily_cost_micros / 2 else None


def _earnings(rows: Sequence[Norm], without: Sequence[Norm] = ()) -> Earnings | None:
    """None if there are too few days to tell a slide by."""
    micros = {row.date_day: row.estimated_earnings_micros for row in rows}
    impressions = {row.date_day: row.impressions for row in rows}
    requests = {row.date_day: row.ad_requests for row in rows}
    for row in without:
        micros[row.date_day] -= row.estimated_earnings_micros
        impressions[row.date_day] -= row.impressions
        requests[row.date_day] -= row.ad_requests
    days = [day for day in micros if micros[day] > 0 and impressions[day] > 0]
    if len(days) < LEAST_DAYS:
        return None
    return Earnings(
        days,
        micros=[micros[day] for day in days],
        impressions=[impressions[day] for day in days],
        requests=[requests[day] for day in days],
    )


def _slide(history: History, app_id: str | None, earnings: Earnings) -> Slide | None:
    """A slide counts only if revenue fell with it, since a price also falls when a cheap audience grows."""
    for figure, limits in (APP_LIMITS if app_id else ACCOUNT_LIMITS).items():
        series = getattr(earnings, figure)
        if not is_falling(series):
            continue
        others = _earnings(history.account, without=history.apps[app_id]) if app_id else None
        slide = find_slide(series, limits, getattr(others, figure) if others else None)
        if slide and loss_since(earnings.revenue, slide.days) > 0:
            return slide
    return None


def _decline(history: History, app_id: str | None, name: str, rows: Sequence[Norm]) -> Decline | None:
    earnings = _earnings(rows)
    if earnings is None or history.latest.date_day - earnings.last_day > STOPPED_AFTER:
        return None
    slide = _slide(history, app_id, earnings)
    if slide is None or was_sudden(earnings.ecpm, slide) or was_sudden(earnings.revenue, slide):
        return None

    of_revenue, of_ecpm = loss_since(earnings.revenue, slide.days), loss_since(earnings.ecpm, slide.days)
    share = max(of_revenue, of_ecpm)
    measure = "eCPM" if of_ecpm > share / 2 else "impressions"
    cost = round(level_now(earnings.revenue, slide.days) * share / (1 - share))
    began, currency_code = earnings.last_day - timedelta(slide.days), history.latest.currency_code
    since = f"since {began} or earlier" if slide.began_earlier else f"since about {began}"
    if of_ecpm >= of_revenue:
        what = f"The eCPM of {name} has slid {share:.0%} {since}."
    else:
        what = f"The revenue of {name} has slid {share:.0%} {since}, mostly in {measure}."
    text = f"{what} That costs {spoken(cost, currency_code)} a day."
    return Decline(history.publisher_id, app_id, currency_code, began, share, cost, measure, text)
