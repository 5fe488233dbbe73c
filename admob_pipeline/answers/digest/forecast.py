"""What the days to come will earn: each weekday's median of the last three weeks.

The range comes from that same method's errors over the last year, so it is as wide as the account is hard to forecast.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from admob_pipeline.answers.arrays import Floats, row_medians

WEEKS = 3
HISTORY_DAYS = 365 + 7 * WEEKS
LEAST_DAYS = 14  # of history, for a forecast
LEAST_ERRORS = 42  # earlier forecasts, for a range
RANGE_PERCENT = 80
# The level has moved if the last day or week missed its forecast by this much, and by more than most earlier ones did.
LEAST_MOVE = 0.15
ORDINARY_PERCENT = 90


@dataclass(frozen=True)
class Forecast:
    micros: int | None = None
    low_micros: int | None = None
    high_micros: int | None = None
    note: str | None = None  # Why there is no forecast, or no range.

    def plus(self, micros: int) -> "Forecast":
        middle, low, high = (
            None if each is None else each + micros for each in (self.micros, self.low_micros, self.high_micros)
        )
        return Forecast(middle, low, high, self.note)


def forecast(earned: Mapping[date, int], days: Sequence[date]) -> Forecast:
    """The sum for `days`, from what earlier days earned. `earned` may have gaps."""
    last = max(earned, default=date.min)
    if sum((last - day).days < 7 * WEEKS for day in earned) < LEAST_DAYS:
        return Forecast(note="It needs two weeks of history.")
    history = np.array([earned.get(last - timedelta(ago), np.nan) for ago in reversed(range(HISTORY_DAYS))])
    expected = _expected(history)
    if _has_moved(history, expected, days=1) or _has_moved(history, expected, days=7):
        return Forecast(note="The level of revenue has just moved.")

    next_week = np.nan_to_num(expected[-7:], nan=float(np.nanmean(expected[-7:])))
    micros = round(sum(next_week[((day - last).days - 1) % 7] for day in days))
    errors = _errors(history, expected, len(days))
    if len(errors) < LEAST_ERRORS:
        return Forecast(micros, note="A range needs more history.")
    margin = round(abs(micros) * float(np.percentile(np.abs(errors), RANGE_PERCENT)))
    return Forecast(micros, max(0, micros - margin), micros + margin)


def _expected(history: Floats) -> Floats:
    """For each day of the history and of the week after it: its weekday's median in the weeks before."""
    padded = np.concatenate([np.full(7 * WEEKS, np.nan), history])
    return row_medians(np.column_stack([padded[7 * week :][: len(history) + 7] for week in range(WEEKS)]))


def _errors(history: Floats, expected: Floats, days: int) -> Floats:
    """By what share each earlier forecast of this many days was off, oldest first."""
    actual = sliding_window_view(history, days)
    # A forecast repeats the week that was expected on its first day.
    predicted = expected[np.arange(len(actual))[:, None] + np.arange(days) % 7]
    is_known = ~np.isnan(actual + predicted)
    actual_sums, predicted_sums = actual.sum(axis=1, where=is_known), predicted.sum(axis=1, where=is_known)
    can_be_judged = (is_known.mean(axis=1) > 0.75) & (predicted_sums > 0)
    return actual_sums[can_be_judged] / predicted_sums[can_be_judged] - 1


def _has_moved(history: Floats, expected: Floats, days: int) -> bool:
    is_known = ~np.isnan(history[-days:] + expected[:-7][-days:])
    actual, predicted = history[-days:][is_known].sum(), expected[:-7][-days:][is_known].sum()
    earlier = np.abs(_errors(history[:-days], expected, days))
    ordinary = float(np.percentile(earlier, ORDINARY_PERCENT)) if len(earlier) else 0.0
    return bool(abs(actual - predicted) > max(LEAST_MOVE, ordinary) * predicted)
