"""Columns sorted once, and kept sorted within each node as a tree divides the rows (Shafer et al., 1996).

An entry holds a value's rank in its upper half and its row in its lower half. Missing values come last.
"""

import numpy as np

from assay._runtime.arrays import Floats, Int32s, Ints
from assay._runtime.steps import kernel_loop, kernel_step

MISSING = 2**31 - 1


def sort_column(values: Floats, entries: Ints) -> None:
    """Fill `entries` with those of a column."""
    # NumPy's vectorised sort gives way to a slow one where it meets NaN.
    filled = np.fmin(values, np.inf)
    _rank(filled, np.argsort(filled), entries)


@kernel_loop
def _rank(values: Floats, order: Ints, entries: Ints) -> None:
    rank, previous = 0, -np.inf
    for at in range(len(order)):
        value = values[order[at]]
        rank += value > previous
        previous = value
        entries[at] = (MISSING if value == np.inf else rank) << 32 | order[at]


@kernel_step
def row_of(entry: int) -> int:
    """The row of an entry."""
    return entry & 0xFFFFFFFF


@kernel_step
def rank_of(entry: int) -> int:
    """A number that is equal for equal values, or `MISSING`."""
    return entry >> 32


@kernel_loop
def regroup(
    entries: Ints, starts: Ints, stops: Ints, child_of: Int32s, child_starts: Ints, cursors: Ints, spare: Ints
) -> None:
    """In each column, move the entries of the given nodes to their children's places, keeping their order."""
    for column in range(len(entries)):
        for child in range(len(cursors)):
            cursors[child] = child_starts[child]
        for node in range(len(starts)):
            part, moved = entries[column, starts[node] : stops[node]], spare[starts[node] : stops[node]]
            for at in range(len(part)):
                owner = np.uint32(child_of[row_of(part[at])])
                spare[np.uint64(cursors[owner])] = part[at]
                cursors[owner] += 1
            for at in range(len(part)):
                part[at] = moved[at]
