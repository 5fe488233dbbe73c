"""Weighs the evidence that a slice moved, against the ways in which revenue moves on any day.

Rows don't swing alone: an app has a good day in every country, and an ad source pays less in every app. So the cells'
changes are taken as correlated, and a slice's own move is fitted by generalised least squares. A slice that only
went along with its neighbours then counts for little, and one that left them counts for much.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from admob_pipeline.answers.arrays import Floats, Integers, Rows, row_medians

# Standard deviations of an ordinary day's swings, as shares. Cells that agree in a dimension, or in two, share one.
SWING_OF_ALL = 0.03
SWING_OF_ONE = 0.04
SWING_OF_TWO = 0.025
SWING_OF_CELL = 0.1
CROSSING = ("app_id", "format", "ad_source_id", "country")
SWING_OF_COUNT = 1.4  # Of a cell with one impression. It falls with the square root of their number.
OUTLIER = 2.5  # standard deviations
MEDIAN_SQUARE = 0.455  # of a standard normal variable
PRIOR_WEIGHT = 1  # How many measurements the assumed variances count for.
LEAST_SCALE = 0.6
LEAST_WEIGHT = 1e-2  # A slice with less has no cell that is known, or none of its own.
UNKNOWN_VARIANCE = 1e6  # Of a change that can't be measured, such as that of the price of no impressions.


def shared_swings(codes: Mapping[str, Integers]) -> Floats:
    """The covariance between cells."""
    same = {key: values[:, None] == values for key, values in codes.items()}
    pairs = sum(same[first] & same[second] for first, second in combinations(CROSSING, 2))
    singles = sum(same[key] for key in (*CROSSING, "ad_unit_id"))
    return SWING_OF_ALL**2 * same["publisher_id"] + SWING_OF_ONE**2 * singles + SWING_OF_TWO**2 * pairs


def change(norm: Floats, day: Floats) -> Floats:
    """From -1, for a figure that vanished, to 1, for a new one."""
    return (day - norm) / np.maximum(np.maximum(np.abs(norm), np.abs(day)), 1e-9)


def ratio(above: Floats | Integers, below: Floats) -> Floats:
    return np.divide(above, below, out=np.zeros(np.broadcast(above, below).shape), where=below > 0)


class Evidence:
    """Of one measure, volume or price.

    values: a row for each cell, with a column for each earlier sample and the own one last. NaN where there is none.
    impressions: how many each cell's change rests on.
    is_small: the cells that couldn't be a cause alone.
    slices: a row for each, with 1 for its cells.
    noise: how the variances compare with those assumed, if there are too few earlier samples to measure that.
    """

    def __init__(
        self, values: Floats, impressions: Floats, is_small: Rows, shared: Floats, slices: Floats, noise: float
    ) -> None:
        weeks = values[:, :-1]
        changes = change(row_medians(weeks), values[:, -1])
        own = np.nan_to_num(row_medians(change(row_medians(weeks)[:, None], weeks) ** 2))
        variances = SWING_OF_CELL**2 + own + SWING_OF_COUNT**2 / np.maximum(impressions, 1)
        variances[np.isnan(changes)] = UNKNOWN_VARIANCE
        changes = np.nan_to_num(changes)
        weights = np.linalg.inv(shared + np.diag(variances))
        scale = _scale(weeks, weights, slices) if weeks.shape[1] > 1 else noise
        # A small cell that is an outlier gets less weight, or every slice that holds it would seem to have moved.
        deviations = (weights @ changes) ** 2 / weights.diagonal() / scale
        variances *= np.maximum(1, is_small * deviations / OUTLIER**2)
        weighted = slices @ np.linalg.inv(shared + np.diag(variances)) / scale
        self._moves, self._overlaps = weighted @ changes, weighted @ slices.T

    def gains(self, given: Sequence[int]) -> Floats:
        """For each slice, the square of its move in standard deviations, once the given slices are allowed for."""
        moves, sizes = self._moves, self._overlaps.diagonal()
        if given:
            across = self._overlaps[:, given]
            shares = across @ np.linalg.pinv(across[given], hermitian=True)
            moves, sizes = moves - shares @ moves[given], sizes - (shares * across).sum(axis=1)
        return ratio(moves**2, np.where(sizes > LEAST_WEIGHT, sizes, 0))


def _scale(weeks: Floats, weights: Floats, slices: Floats) -> float:
    """How the variances here compare with those assumed, from setting each earlier week against the others."""
    others = [row_medians(np.delete(weeks, week, axis=1)) for week in range(weeks.shape[1])]
    changes = np.nan_to_num(change(np.column_stack(others), weeks))
    weighted = slices @ weights
    sizes = (weighted * slices).sum(axis=1)
    squares = (weighted @ changes)[sizes > LEAST_WEIGHT] ** 2 / sizes[sizes > LEAST_WEIGHT, None]
    # The median passes over earlier incidents. With few slices to judge by, the assumption keeps some weight.
    measured = float(np.median(squares)) / MEDIAN_SQUARE if squares.size else 1.0
    return max(LEAST_SCALE, (squares.size * measured + PRIOR_WEIGHT) / (squares.size + PRIOR_WEIGHT))
