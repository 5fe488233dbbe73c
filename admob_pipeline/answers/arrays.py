"""The kinds of array that the estimates work on."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Integers = NDArray[np.int64]
Rows = NDArray[np.bool_]  # Chooses some rows of another array.


def row_medians(rows: Floats) -> Floats:
    """Of each row's known values, or NaN. `np.nanmedian` is slow on short rows, and warns of empty ones."""
    ordered = np.sort(rows, axis=1)  # NaN comes last.
    known = np.count_nonzero(~np.isnan(ordered), axis=1)
    each = np.arange(len(ordered))
    return (ordered[each, (known - 1) // 2] + ordered[each, known // 2]) / 2
