"""Tells whether a figure has slid for weeks, by fitting a line with one bend. The best bend is when the slide began."""

from dataclasses import dataclass

import numpy as np

from admob_pipeline.answers.series import Floats, Series

LEAST_DAYS_BEFORE = 14
LEAST_DAYS_SLIDING = 10
RECENT_DAYS = 21
LEVEL_DAYS = 10  # The recent loss is measured from the level of this many days before the recent ones.
SHARED = 2 / 3  # The part of its peers' change that a figure is taken to share, as on a holiday.
LEAST_RECENT_LOSS = 0.05
LEAST_DAILY_FALL = 0.003  # Before the bend, a slower fall than this counts as level.
LEAST_DEVIATIONS = 1.5  # A loss must be this many times a day's noise.
STEP_MARGIN = 9.0  # A sudden fall is no slide. It must fit better by the square of three standard deviations.


@dataclass(frozen=True)
class Limits:
    """The share that a slide must have lost: either in the recent days, or at any pace since it began."""

    recently: float
    at_any_pace: float


@dataclass(frozen=True)
class Slide:
    days: int  # Since it began.
    loss: float  # 0.2 if the figure is now a fifth lower than then.
    began_earlier: bool  # It was already under way on the first day that was looked at.


def is_falling(series: Series) -> bool:
    """A quick look, which most series fail."""
    return _as_share(_recent_fall(series)) >= LEAST_RECENT_LOSS


def find_slide(series: Series, limits: Limits, peers: Series | None = None) -> Slide | None:
    """Call it only if the series `is_falling`.

    `peers` is the same figure for the account's other apps. A fall that they share counts for less.
    """
    slide, fall = _best_slide(series), _recent_fall(series)
    loss = _as_share(fall)
    own_loss = _as_share(fall - SHARED * _recent_fall(peers)) if peers else loss
    is_clear = loss >= max(limits.recently / 2, LEAST_DEVIATIONS * series.noise)
    if is_clear and own_loss >= limits.recently:
        bend_explains_it = slide.loss >= loss / 2
        return slide if bend_explains_it else Slide(RECENT_DAYS, loss, began_earlier=False)
    has_levelled_off = loss / RECENT_DAYS < slide.loss / slide.days / 2
    is_deep = slide.loss >= max(limits.at_any_pace, LEAST_DEVIATIONS * series.noise)
    return slide if is_deep and not has_levelled_off else None


def _best_slide(series: Series) -> Slide:
    days, _ = _best_start(series, _bends(series))
    line = _bent_line(series, days)
    at_start, all_days = np.interp(-days, series.days, line), int(-series.days[0])
    daily_fall = (at_start - line[-1]) / days
    daily_fall_before = (line[0] - at_start) / (all_days - days)
    if daily_fall_before >= max(LEAST_DAILY_FALL, daily_fall / 2):
        return Slide(all_days, _as_share(line[0] - line[-1]), began_earlier=True)
    return Slide(days, _as_share(at_start - line[-1]), began_earlier=False)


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
    return _as_share(np.interp(-days, series.days, line) - line[-1])


def level_now(series: Series, days: int) -> float:
    """What the figure comes to on an average day, after sliding for these days."""
    return float(np.exp(_bent_line(series, days)[-1]))


def _recent_fall(series: Series) -> float:
    """How far the values fell in the recent days, by fitting a line that is level until those days begin."""
    days, values = series.days[-RECENT_DAYS - LEVEL_DAYS :], series.values[-RECENT_DAYS - LEVEL_DAYS :]
    return float(-np.polyfit(np.maximum(0, days + RECENT_DAYS), values, 1)[0] * RECENT_DAYS)


def _as_share(fall: float) -> float:
    """A fall in the logarithm, as the share that is lost."""
    return float(1 - np.exp(-fall))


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
