"""Finds accounts and apps whose revenue has slid for weeks. No single day shows that, since the norm slides along.

A line with one bend is fitted to the last thirteen weeks. The bend that fits best is when the slide began.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean

import numpy as np

from admob_pipeline.answers.days import last_finished_days
from admob_pipeline.answers.money import spoken
from admob_pipeline.answers.names import Names
from admob_pipeline.answers.norms import History, Norm, has_norms, read_histories
from admob_pipeline.answers.period import Period
from admob_pipeline.answers.series import Floats, Series, make_series
from admob_pipeline.warehouse import Session

HISTORY_DAYS = 91
LEAST_DAYS_BEFORE = 21
LEAST_DAYS_SLIDING = 14
LEAST_SHARE_OF_ACCOUNT = 0.02
MOST_UNATTRIBUTED = 0.1  # A day with more of its account's revenue unattributed says too little about an app.
STEP_MARGIN = 4.0  # A sudden fall is no slide. It must fit better by the square of two standard deviations.


@dataclass(frozen=True)
class Limits:
    """A slide must pass all of these."""

    daily_loss: float
    loss: float
    deviations: float  # How far its slope is from flat, in standard deviations.


# Audiences come and go with the seasons, so revenue must fall further than its price alone.
REVENUE_LIMITS = Limits(daily_loss=0.006, loss=0.2, deviations=4.5)
ECPM_LIMITS = Limits(daily_loss=0.005, loss=0.15, deviations=4.5)


@dataclass(frozen=True)
class Slide:
    days: int  # Since it began.
    loss: float  # 0.2 if the figure is now a fifth lower than then.
    began_earlier: bool  # It was already under way on the first day that was looked at.


@dataclass(frozen=True)
class Decline:
    publisher_id: str
    app_id: str | None  # None for the account.
    currency_code: str
    began: date
    share: float
    daily_cost_micros: int
    measure: str  # What fell most: "eCPM" or "impressions".
    text: str


@dataclass(frozen=True)
class Figures:
    day: date
    micros: int
    impressions: int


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
    of_apps = [found for app_id in history.apps if (found := _of_app(history, app_id, names))]
    of_apps.sort(key=lambda decline: -decline.daily_cost_micros)
    of_account = _decline(history, None, history.publisher_id, _figures(history.account))
    if of_account is None:
        return of_apps
    if not of_apps:
        return [of_account]
    costliest = history.apps[of_apps[0].app_id or ""]
    others_slide = _decline(history, None, "", _figures(history.account, without=costliest)) is not None
    return [of_account] if others_slide else of_apps


def _of_app(history: History, app_id: str, names: Names) -> Decline | None:
    totals = {row.date_day: row.estimated_earnings_micros for row in history.account}
    rows = [row for row in history.apps[app_id] if row.unattributed_micros <= MOST_UNATTRIBUTED * totals[row.date_day]]
    matters = sum(row.estimated_earnings_micros for row in rows) >= LEAST_SHARE_OF_ACCOUNT * sum(totals.values())
    if not matters or not any(row.is_reliable for row in rows):
        return None
    found = _decline(history, app_id, names.app(app_id), _figures(rows))
    if found is None:
        return None
    before = [row.unattributed_micros for row in rows if row.date_day <= found.began]
    newly_unattributed = fmean(row.unattributed_micros for row in rows[-7:]) - fmean(before[-14:])
    return found if newly_unattributed < found.daily_cost_micros / 2 else None


def _figures(rows: Sequence[Norm], without: Sequence[Norm] = ()) -> list[Figures]:
    micros = {row.date_day: row.estimated_earnings_micros for row in rows}
    impressions = {row.date_day: row.impressions for row in rows}
    for row in without:
        micros[row.date_day] -= row.estimated_earnings_micros
        impressions[row.date_day] -= row.impressions
    return [Figures(day, micros[day], impressions[day]) for day in micros if micros[day] > 0 and impressions[day] > 0]


def _decline(history: History, app_id: str | None, name: str, figures: list[Figures]) -> Decline | None:
    if len(figures) <= LEAST_DAYS_BEFORE + LEAST_DAYS_SLIDING or not any(row.is_reliable for row in history.account):
        return None
    days = [each.day for each in figures]
    if history.latest.date_day - days[-1] > timedelta(7):  # It has stopped earning.
        return None
    revenue = make_series(days, [each.micros for each in figures])
    ecpm = make_series(days, [each.micros / each.impressions for each in figures])
    # The price is the steadier figure, so it dates a slide better. It may also fall only because a cheap audience grew.
    slide = _find_slide(ecpm, ECPM_LIMITS)
    if slide is None or _loss_since(revenue, slide.days) < slide.loss / 3:
        slide = _find_slide(revenue, REVENUE_LIMITS)
    if slide is None:
        return None

    share = _loss_since(revenue, slide.days)
    measure = "eCPM" if _loss_since(ecpm, slide.days) > share / 2 else "impressions"
    cost = round(np.exp(_bent_line(revenue, slide.days)[-1]) * share / (1 - share))
    began, currency_code = days[-1] - timedelta(slide.days), history.latest.currency_code
    text = (
        f"{name} has slid {share:.0%} since {f'{began} or earlier' if slide.began_earlier else f'about {began}'},"
        f" mostly in {measure}. That costs {spoken(cost, currency_code)} a day."
    )
    return Decline(history.publisher_id, app_id, currency_code, began, share, cost, measure, text)


def _find_slide(series: Series, limits: Limits) -> Slide | None:
    starts = series.days[LEAST_DAYS_BEFORE:]
    since = np.maximum(0, series.days - starts[:, None])
    gains = _gains(series, since)
    best = int(np.argmax(np.where(starts <= -LEAST_DAYS_SLIDING, gains, -1)))
    days = int(-starts[best])
    line = _bent_line(series, days)
    at_start = line[series.days == -days][0]
    variance = max(series.noise**2, float(np.var(series.values - line)))

    began_earlier = (line[0] - at_start) / (-series.days[0] - days) >= limits.daily_loss
    is_step = _gains(series, (since > 0).astype(np.float64)).max() - gains[best] > STEP_MARGIN * variance
    daily_loss = (at_start - line[-1]) / days
    if began_earlier:
        days, at_start = int(-series.days[0]), line[0]
    sliding = series.days[series.days >= -days]
    # A line through the sliding days alone, from a known start, has a slope that is this uncertain.
    deviation = np.sqrt(variance / np.sum((sliding + days) ** 2))
    loss = float(1 - np.exp(line[-1] - at_start))
    passes = daily_loss >= max(limits.daily_loss, limits.deviations * deviation) and loss >= limits.loss
    return Slide(days, loss, bool(began_earlier)) if passes and not is_step else None


def _gains(series: Series, shapes: Floats) -> Floats:
    """For each shape, how much of the squared error of a straight line goes when the shape is added to it."""
    basis, _ = np.linalg.qr(np.column_stack([np.ones_like(series.days), series.days]))
    beyond_line = shapes - shapes @ basis @ basis.T
    return (beyond_line @ series.values) ** 2 / np.maximum((beyond_line**2).sum(axis=1), 1e-9)


def _bent_line(series: Series, days: int) -> Floats:
    """The values of the best line that bends this many days before the last."""
    terms = np.column_stack([np.ones_like(series.days), series.days, np.maximum(0, series.days + days)])
    return terms @ np.linalg.lstsq(terms, series.values)[0]


def _loss_since(series: Series, days: int) -> float:
    line = _bent_line(series, days)
    return float(1 - np.exp(line[-1] - line[series.days == -days][0]))
