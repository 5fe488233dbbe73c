"""A figure from day to day, freed of its weekly rhythm and of single odd days. Values are logarithms."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float64]

LEAST_DAYS = 14
MEDIAN_STEP = 0.954  # The median distance between two values of a standard normal variable.
LEAST_NOISE = 0.01
NEARBY_DAYS = 11  # Their median passes over a holiday of up to five days.
ODD = 1.5  # A day is brought back to within this many standard deviations of those nearby.
INCIDENT = 4  # One that is this far from them takes their value.


@dataclass(frozen=True)
class Series:
    days: Floats  # Counted from the last, so none is above zero. There may be gaps.
    values: Floats
    weekdays: Floats  # What was taken out of the values for each weekday, from Monday.
    noise: float  # The standard deviation of one day's value.


def make_series(days: Sequence[date], amounts: Sequence[float]) -> Series:
    """Needs `LEAST_DAYS` days, in order, with amounts above zero."""
    offsets = np.array([(day - days[-1]).days for day in days], dtype=np.float64)
    weekday_of = np.array([day.weekday() for day in days])
    values = np.log(np.array(amounts, dtype=np.float64))

    # The mean of a week has no rhythm left. The first and last three days take that of the nearest full week.
    beside_week = values - np.pad(sliding_window_view(values, 7).mean(axis=1), 3, mode="edge")
    weekdays = np.array([_middle_mean(beside_week[weekday_of == weekday]) for weekday in range(7)])
    weekdays -= weekdays.mean()
    values -= weekdays[weekday_of]

    noise = max(LEAST_NOISE, float(np.median(np.abs(np.diff(values)))) / MEDIAN_STEP)
    nearby = np.pad(np.median(sliding_window_view(values, NEARBY_DAYS), axis=1), NEARBY_DAYS // 2, mode="edge")
    apart = values - nearby
    kept = np.where(np.abs(apart) > INCIDENT * noise, 0, np.clip(apart, -ODD * noise, ODD * noise))
    return Series(offsets, nearby + kept, weekdays, noise)


def _middle_mean(values: Floats) -> float:
    """Without the highest and the lowest fifth, where holidays and incidents are."""
    left_out = round(len(values) / 5)
    return float(np.sort(values)[left_out : len(values) - left_out].mean()) if len(values) else 0.0
