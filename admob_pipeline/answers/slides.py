"""Tells whether a figure has slid for weeks, by fitting a line with one bend. The best bend is when the slide began."""

from dataclasses import dataclass

import numpy as np

from admob_pipeline.answers.series import Floats, Series

LEAST_DAYS_BEFORE = 14
LEAST_DAYS_SLIDING = 10
RECENT_DAYS = 28
LEAST_DEVIATIONS = 4.5  # How far from flat a slide's slope must be, in standard deviations.
STEP_MARGIN = 4.0  # A sudden fall is no slide. It must fit better by the square of two standard deviations.


@dataclass(frozen=True)
class Limits:
    """A slide must have lost `loss` by `daily_fall` a day, or else `loss_at_any_pace`. All are shares."""

    daily_fall: float
    loss: float
    loss_at_any_pace: float


# Audiences come and go with the seasons, so revenue must fall further than its price alone.
REVENUE_LIMITS = Limits(daily_fall=0.007, loss=0.21, loss_at_any_pace=0.35)
ECPM_LIMITS = Limits(daily_fall=0.005, loss=0.165, loss_at_any_pace=0.3)


@dataclass(frozen=True)
class Slide:
    days: int  # Since it began.
    loss: float  # 0.2 if the figure is now a fifth lower than then.
    began_earlier: bool  # It was already under way on the first day that was looked at.


def find_slide(series: Series, limits: Limits) -> Slide | None:
    days, _ = _best_start(series, _bends(series))
    line = _bent_line(series, days)
    at_start, all_days = np.interp(-days, series.days, line), int(-series.days[0])
    daily_fall = (at_start - line[-1]) / days
    daily_fall_before = (line[0] - at_start) / (all_days - days)
    began_earlier = bool(daily_fall_before >= max(limits.daily_fall, daily_fall) / 2)
    if began_earlier:
        days, at_start = all_days, line[0]
        daily_fall = (at_start - line[-1]) / days
    if days > RECENT_DAYS and _recent_daily_fall(series) < daily_fall / 2:  # It has levelled off.
        return None

    loss = float(1 - np.exp(line[-1] - at_start))
    is_large = loss >= limits.loss_at_any_pace or (loss >= limits.loss and daily_fall >= limits.daily_fall)
    # How uncertain the slope is of a line through the sliding days, from a known start.
    deviation = np.sqrt(_variance(series, line) / np.sum(np.maximum(0, series.days + days) ** 2))
    return Slide(days, loss, began_earlier) if is_large and daily_fall >= LEAST_DEVIATIONS * deviation else None


def was_sudden(series: Series, slide: Slide) -> bool:
    """Whether a fall from one day to the next fits clearly better than a bend, and makes half of the slide's loss."""
    bend_days, bend_gain = _best_start(series, _bends(series))
    step_days, step_gain = _best_start(series, np.sign(_bends(series)), least_days=1)
    if step_days > slide.days or step_gain - bend_gain < STEP_MARGIN * _variance(series, _bent_line(series, bend_days)):
        return False
    terms = np.column_stack([np.ones_like(series.days), series.days, series.days > -step_days])
    step = np.linalg.lstsq(terms, series.values)[0][-1]
    return bool(1 - np.exp(step) > slide.loss / 2)


def loss_since(series: Series, days: int) -> float:
    """The share by which the figure has fallen in its last days."""
    line = _bent_line(series, days)
    return float(1 - np.exp(line[-1] - np.interp(-days, series.days, line)))


def level_now(series: Series, days: int) -> float:
    """What the figure comes to on an average day, after sliding for these days."""
    return float(np.exp(_bent_line(series, days)[-1]))


def _recent_daily_fall(series: Series) -> float:
    return float(-np.polyfit(series.days[-RECENT_DAYS:], series.values[-RECENT_DAYS:], 1)[0])


def _bends(series: Series) -> Floats:
    """A row for each day on which the line could bend, with the number of days since then."""
    return np.maximum(0, series.days - series.days[LEAST_DAYS_BEFORE:, None])


def _best_start(series: Series, shapes: Floats, least_days: int = LEAST_DAYS_SLIDING) -> tuple[int, float]:
    """Of the shape that best mends a straight line: how many days ago it starts, and the error that it saves."""
    basis, _ = np.linalg.qr(np.column_stack([np.ones_like(series.days), series.days]))
    beyond_line = shapes - shapes @ basis @ basis.T
    gains = (beyond_line @ series.values) ** 2 / np.maximum((beyond_line**2).sum(axis=1), 1e-9)
    days_ago = -series.days[LEAST_DAYS_BEFORE:]
    best = np.argmax(np.where(days_ago >= least_days, gains, -1))
    return int(days_ago[best]), float(gains[best])


def _bent_line(series: Series, days: int) -> Floats:
    """The values of the best line that bends this many days before the last."""
    terms = np.column_stack([np.ones_like(series.days), series.days, np.maximum(0, series.days + days)])
    return terms @ np.linalg.lstsq(terms, series.values)[0]


def _variance(series: Series, line: Floats) -> float:
    return max(series.noise**2, float(np.var(series.values - line)))
