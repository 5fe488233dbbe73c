"""Tells whether a figure has slid for weeks, and since when.

The figure's logarithm is freed of its weekly rhythm and of outliers. A line with one change point is then fitted to it,
and the change point that fits best is the day on which the slide began.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from statistics import median

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from admob_pipeline.answers.arrays import Floats, Integers

RECENT_DAYS = 21
BASELINE_DAYS = 10  # The recent loss is measured from the level of this many days before the recent ones.
LEAST_RECENT_LOSS = 0.03
LEAST_DAYS_BEFORE = 14  # a change point
LEAST_DAYS_SLIDING = 10
LEAST_DAILY_FALL = 0.003  # Before the change point, a slower fall than this counts as level.
STEP_MARGIN = 9.0  # A step must fit better than a slide by the square of three standard deviations.

LEAST_NOISE = 0.01
MEDIAN_STEP = 0.954  # The median distance between two values of a standard normal variable.
NEARBY_DAYS = 11  # Their median passes over a holiday of up to five days.
CLIPPED_AT = 1.5  # A day is brought back to within this many standard deviations of the days nearby.
OUTLIER = 4  # One that is this many from them takes their value.


@dataclass(frozen=True)
class Slide:
    days: int  # Since it began.
    level: float  # 0.8 if the figure is now a fifth lower than then.
    began_earlier: bool = False  # It was already under way on the first day that was looked at.


class Trend:
    """Needs five weeks of days, in order, with amounts above zero. There may be gaps."""

    def __init__(self, days: Sequence[date], amounts: Sequence[float]) -> None:
        self._dates, self._amounts = days, amounts

    @property
    def is_falling(self) -> bool:
        """A quick look, which spares most figures the fitting: the last week against two weeks a month ago."""
        return median(self._amounts[-7:]) <= (1 - LEAST_RECENT_LOSS) * median(self._amounts[-35:-21])

    @cached_property
    def noise(self) -> float:
        """The standard deviation of one day."""
        return max(LEAST_NOISE, median(np.abs(np.diff(self._without_rhythm)).tolist()) / MEDIAN_STEP)

    @cached_property
    def recent_level(self) -> float:
        """What the recent days have left of the figure, by a line that is level until they begin."""
        days, values = self._days[-RECENT_DAYS - BASELINE_DAYS :], self._values[-RECENT_DAYS - BASELINE_DAYS :]
        since = np.maximum(0, days + RECENT_DAYS)
        centred = since - since.mean()
        return float(np.exp(centred @ values / (centred @ centred) * RECENT_DAYS))

    def level_since(self, days: int) -> float:
        """What this many days have left of the figure."""
        line = self._line(days)
        return float(np.exp(line[-1] - np.interp(-days, self._days, line)))

    def amount_now(self, days: int) -> float:
        """What the figure comes to on an average day, after sliding for these days."""
        return float(np.exp(self._line(days)[-1]))

    def best_slide(self) -> Slide:
        days, _ = self._best_change_point(self._ramps(), LEAST_DAYS_SLIDING)
        line = self._line(days)
        at_start, all_days = np.interp(-days, self._days, line), int(-self._days[0])
        daily_fall, daily_fall_before = (at_start - line[-1]) / days, (line[0] - at_start) / (all_days - days)
        if daily_fall_before >= max(LEAST_DAILY_FALL, daily_fall / 2):
            return Slide(all_days, float(np.exp(line[-1] - line[0])), began_earlier=True)
        return Slide(days, float(np.exp(line[-1] - at_start)))

    def was_sudden(self, slide: Slide) -> bool:
        """Whether a step from one day to the next fits clearly better, and makes half of the slide's loss."""
        slide_days, slide_gain = self._best_change_point(self._ramps(), LEAST_DAYS_SLIDING)
        step_days, step_gain = self._best_change_point(np.sign(self._ramps()), least_days=1)
        variance = max(self.noise**2, float(np.var(self._values - self._line(slide_days))))
        if step_days > slide.days or step_gain - slide_gain < STEP_MARGIN * variance:
            return False
        terms = np.column_stack([np.ones_like(self._days), self._days, self._days > -step_days])
        step = np.linalg.lstsq(terms, self._values)[0][-1]
        return bool(1 - np.exp(step) > (1 - slide.level) / 2)

    @cached_property
    def _days(self) -> Floats:
        """Counted from the last, which is zero."""
        return np.array([(day - self._dates[-1]).days for day in self._dates], dtype=np.float64)

    @cached_property
    def _without_rhythm(self) -> Floats:
        return _without_weekly_rhythm(np.log(self._amounts), self._days.astype(int) % 7)

    @cached_property
    def _values(self) -> Floats:
        return _without_outliers(self._without_rhythm, self.noise)

    def _line(self, days: int) -> Floats:
        """The values of the best line whose change point is this many days before the last."""
        terms = np.column_stack([np.ones_like(self._days), self._days, np.maximum(0, self._days + days)])
        return terms @ np.linalg.lstsq(terms, self._values)[0]

    def _ramps(self) -> Floats:
        """A row for each possible change point. It holds zero until then, and afterwards the days since."""
        return np.maximum(0, self._days - self._days[LEAST_DAYS_BEFORE:, None])

    def _best_change_point(self, terms: Floats, least_days: int) -> tuple[int, float]:
        """Tries each row of `terms` as a further term of a straight line.

        Gives how many days ago the best one starts, and by how much it lowers the squared error.
        """
        straight, _ = np.linalg.qr(np.column_stack([np.ones_like(self._days), self._days]))
        residuals = terms - terms @ straight @ straight.T
        gains = (residuals @ self._values) ** 2 / np.maximum((residuals**2).sum(axis=1), 1e-9)
        days_ago = -self._days[LEAST_DAYS_BEFORE:]
        best = np.argmax(np.where(days_ago >= least_days, gains, -1))
        return int(days_ago[best]), float(gains[best])


def _without_weekly_rhythm(values: Floats, weekdays: Integers) -> Floats:
    # The mean of a week has no rhythm left. The first and last three days take that of the nearest full week.
    beside_week = values - _to_both_ends(sliding_window_view(values, 7).mean(axis=1), len(values))
    rhythm = np.array([_trimmed_mean(beside_week[weekdays == weekday].tolist()) for weekday in range(7)])
    return values - (rhythm - rhythm.mean())[weekdays]


def _without_outliers(values: Floats, noise: float) -> Floats:
    medians = np.sort(sliding_window_view(values, NEARBY_DAYS), axis=1)[:, NEARBY_DAYS // 2]
    nearby = _to_both_ends(medians, len(values))
    apart = values - nearby
    return nearby + np.where(np.abs(apart) > OUTLIER * noise, 0, apart.clip(-CLIPPED_AT * noise, CLIPPED_AT * noise))


def _to_both_ends(middle: Floats, length: int) -> Floats:
    """Repeats the first and the last value, until there are `length`."""
    return middle.take(np.arange(length) - (length - len(middle)) // 2, mode="clip")


def _trimmed_mean(values: list[float]) -> float:
    """Without the highest and the lowest fifth, where holidays and incidents are."""
    left_out = round(len(values) / 5)
    kept = sorted(values)[left_out : len(values) - left_out]
    return sum(kept) / len(kept) if kept else 0.0
