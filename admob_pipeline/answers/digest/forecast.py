"""What the days to come will earn: the recent level, carried on at part of its trend, with each weekday's rhythm."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from admob_pipeline.answers.series import LEAST_DAYS, make_series

HISTORY_DAYS = 91
HALF_LIFE_DAYS = 7  # A day this old counts half as much towards the level as the last.
TREND_KEPT = 0.5  # Some of a trend is a season, which turns.
DAILY_DRIFT = 0.008  # The standard deviation of the level's own move in a day.
NEW_LEVEL = 2  # If the last week is this many standard deviations from the level, earlier weeks no longer count.
STOPPED_AFTER = timedelta(7)  # What has earned nothing for this long is taken to have stopped.
RANGE_DEVIATIONS = 1.28  # Four outcomes in five lie within this many standard deviations.


@dataclass(frozen=True)
class Forecast:
    micros: int
    margin_micros: int  # The 80% range reaches this far on either side.


def forecast(earned: Mapping[date, int], days: Sequence[date]) -> Forecast | None:
    """The sum for `days`, from what earlier days earned. None if fewer than two weeks of those earned anything."""
    if not days:
        return Forecast(0, 0)
    known = sorted(day for day, micros in earned.items() if micros > 0)
    if len(known) < LEAST_DAYS:
        return None
    last = max(earned)
    if last - known[-1] >= STOPPED_AFTER:
        return Forecast(0, 0)
    series = make_series(known, [earned[day] for day in known])
    # A trend that was seen for only a few weeks is mostly chance.
    trend = np.polyfit(series.days, series.values, 1)[0] * TREND_KEPT * len(known) / HISTORY_DAYS
    weights = 0.5 ** (-series.days / HALF_LIFE_DAYS)
    if abs(series.values[-7:].mean() - np.average(series.values, weights=weights)) > NEW_LEVEL * series.noise:
        weights[:-7], trend = 0, 0
    weights /= weights.sum()
    level = weights @ np.exp(series.values - trend * series.days)
    # Days that earned nothing have no logarithm, and are allowed for by how often they have come of late.
    recency = [0.5 ** ((last - day).days / HALF_LIFE_DAYS) for day in earned if day >= known[0]]
    earning = np.average([earned[day] > 0 for day in earned if day >= known[0]], weights=recency)

    ahead = np.array([(day - known[-1]).days for day in days])
    rhythm = series.weekdays[[day.weekday() for day in days]]
    if_earning = level * np.exp(trend * ahead + rhythm).sum()

    of_days = series.noise**2 / len(days)
    of_level = series.noise**2 * (weights @ weights)
    of_drift = DAILY_DRIFT**2 * (ahead.mean() * 2 / 3 + HALF_LIFE_DAYS)
    of_empty_days = earning * (1 - earning) * (1 / len(days) + weights @ weights)
    deviation = if_earning * np.sqrt(earning**2 * (of_days + of_level + of_drift) + of_empty_days)
    return Forecast(round(if_earning * earning), round(RANGE_DEVIATIONS * deviation))
