"""Finds the few slices of revenue that moved, among every combination of its dimensions.

As in HotSpot and Squeeze, a cause is taken to move all of its rows by about the same share, and the slice that fits
this best is sought. As in Adtributor, a cause must also be a real part of the whole, a surprise, and briefly said.
That first demand leaves a few hundred slices, so all of them are tried.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from admob_pipeline.answers.arrays import Floats, Integers, Rows
from admob_pipeline.answers.explain.noise import Evidence, ratio, shared_swings

DIMENSIONS = ("publisher_id", "app_id", "ad_unit_id", "format", "ad_source_id", "country")
# An ad unit has one app and format, and an app has one account, so other combinations would repeat these.
PLACES: list[tuple[str, ...]] = [
    (),
    ("publisher_id",),
    ("app_id",),
    ("format",),
    ("ad_unit_id",),
    ("publisher_id", "format"),
    ("app_id", "format"),
]
# Each way to describe a slice, the shortest first: a place, with or without an ad source and a country.
KINDS = sorted(
    (
        place + source + country
        for place, source, country in product(PLACES, [(), ("ad_source_id",)], [(), ("country",)])
    ),
    key=len,
)

LEAST_SHARE = 0.03  # of its account's revenue, for a cause's change
LEAST_CHANGE = 0.1  # of the slice's own norm
LEAST_GAIN = 20.0  # the square of about four and a half standard deviations
COST_OF_KEY = 1.0  # What a longer description must gain.
MOST_CAUSES = 5
MOST_CELLS = 1000  # Only the largest are evidence, since the work grows with the cube of their number.
MOST_OF_A_KIND = 100  # One account can't have so many that matter, but dozens together can.
OTHER = -1


@dataclass(frozen=True)
class Table:
    """One currency's rows. `micros` and `impressions` have a column for each earlier sample, and the own one last."""

    codes: Mapping[str, Integers]  # For each dimension, a number for the row's value.
    micros: Floats
    impressions: Floats
    noise: float  # With one earlier sample: the variance of a change, as a share of a day's against its norm.


@dataclass(frozen=True)
class Slice:
    keys: tuple[str, ...]
    rows: Rows


def find_causes(table: Table) -> list[Slice]:
    """Slices that share no row."""
    accounts = table.codes["publisher_id"]
    totals = _sums(accounts, table.micros)
    # Money is counted in shares of its own account, so that a small account's causes show beside a large one's.
    row_shares = ratio(table.micros, np.maximum(*_usual_and_actual(totals))[accounts, None])
    cell_of_row, codes = _cells(table.codes, row_shares)
    shares, micros, impressions = (_sums(cell_of_row, rows) for rows in (row_shares, table.micros, table.impressions))
    candidates = _candidates(codes, shares)
    if not candidates:
        return []
    largest = np.argsort(-shares.max(axis=1), kind="stable")[:MOST_CELLS]
    slices = np.array([candidate.rows[largest] for candidate in candidates], dtype=np.float64)
    shared = shared_swings({key: values[largest] for key, values in codes.items()})
    micros, impressions = micros[largest], impressions[largest]
    counts, is_small = _usual_and_actual(impressions), ~_matters(shares[largest])
    volume = Evidence(impressions, np.maximum(*counts), is_small, shared, slices, table.noise)
    prices = micros / np.where(impressions > 0, impressions, np.nan)
    price = Evidence(prices, np.minimum(*counts), is_small, shared, slices, table.noise)
    costs = COST_OF_KEY * np.array([len(candidate.keys) for candidate in candidates])
    chosen = _choose(lambda given: volume.gains(given) + price.gains(given) - costs)
    causes = _apart([candidates[index] for index in chosen], shares)
    return [Slice(cause.keys, cause.rows[cell_of_row]) for cause in causes]


def largest_change(table: Table, *, is_drop: bool) -> Slice:
    """For when nothing stands out. Of each dimension's largest mover, the one that most outran the whole."""
    direction = -1 if is_drop else 1
    everything = Slice((), np.ones(len(table.micros), dtype=bool))
    best, most_ahead = everything, -np.inf
    for key in ("app_id", "ad_source_id", "country", "format"):
        if len(np.unique(table.codes[key])) == 1:
            continue
        usual, actual = _usual_and_actual(_sums(table.codes[key], table.micros))
        moves = direction * (actual - usual)
        largest = moves.argmax()
        ahead = moves[largest] - moves.sum() * usual[largest] / max(usual.sum(), 1)
        if moves[largest] > 0 and ahead > most_ahead:
            best, most_ahead = Slice((key,), table.codes[key] == largest), ahead
    return best


def _cells(codes: Mapping[str, Integers], shares: Floats) -> tuple[Integers, dict[str, Integers]]:
    """Joins the values that are too small to be part of a cause. Gives each row's cell, and the cells' codes."""
    kept = []
    for values in codes.values():
        is_large = _sums(values, shares).max(axis=1) >= LEAST_SHARE
        kept.append(np.where(is_large[values], values, OTHER))
    cells, cell_of_row = np.unique(np.column_stack(kept), axis=0, return_inverse=True)
    return cell_of_row.ravel(), dict(zip(codes, cells.T, strict=True))


def _candidates(codes: Mapping[str, Integers], shares: Floats) -> list[Slice]:
    """The slices of cells whose change is large enough, each under the shortest of its descriptions."""
    found: dict[bytes, Slice] = {}
    for keys in KINDS:
        groups = np.zeros(len(shares), dtype=np.int64)
        for key in keys:  # Splits each group by one more dimension, and numbers the groups anew.
            pairs = groups * (codes[key].max() + 2) + codes[key]
            _, groups = np.unique(pairs, return_inverse=True)
        sums = _sums(groups, shares)
        matters = np.flatnonzero(_matters(sums))
        for group in matters[np.argsort(-_moved(sums[matters]), kind="stable")[:MOST_OF_A_KIND]]:
            cells = groups == group
            if all(codes[key][cells.argmax()] != OTHER for key in keys):
                found.setdefault(cells.tobytes(), Slice(keys, cells))
    return list(found.values())


def _choose(gains: Callable[[list[int]], Floats]) -> list[int]:
    """Adds the best slice for as long as one stands out. After each, the earlier ones are chosen anew, or dropped."""
    chosen: list[int] = []
    for _ in range(MOST_CAUSES):
        gain = gains(chosen)
        if gain.max() < LEAST_GAIN:
            break
        chosen.append(int(gain.argmax()))
        for _ in range(len(chosen)):
            chosen = chosen[1:]  # The oldest choice is given up, and competes again given all the others.
            gain = gains(chosen)
            if gain.max() >= LEAST_GAIN:
                chosen.append(int(gain.argmax()))
    return chosen


def _apart(slices: list[Slice], shares: Floats) -> list[Slice]:
    """Cells that two slices have go to the one inside the other, or else to the one that moved more."""

    def total(cells: Rows) -> Floats:
        return shares[cells].sum(axis=0, keepdims=True)

    causes, taken = [], np.zeros(len(shares), dtype=bool)
    for each in sorted(slices, key=lambda each: -_moved(total(each.rows))[0]):
        inner = [other.rows for other in slices if other is not each and each.rows[other.rows].all()]
        cells = each.rows & ~np.any([taken, *inner], axis=0)
        if _matters(total(cells))[0]:
            causes.append(Slice(each.keys, cells))
            taken |= cells
    return causes


def _sums(groups: Integers, columns: Floats) -> Floats:
    return np.column_stack([np.bincount(groups, column) for column in columns.T]).astype(np.float64)


def _usual_and_actual(sums: Floats) -> tuple[Floats, Floats]:
    return np.median(sums[:, :-1], axis=1), sums[:, -1]


def _moved(sums: Floats) -> Floats:
    usual, actual = _usual_and_actual(sums)
    return np.abs(actual - usual)


def _matters(shares: Floats) -> Rows:
    return _moved(shares) >= np.maximum(LEAST_SHARE, LEAST_CHANGE * _usual_and_actual(shares)[0])
