"""Columns sorted once, and kept sorted within each node as a tree divides the rows (Shafer et al., 1996).

An entry holds a value's rank in its upper half and its row in its lower half. Missing values come last.
"""

import numpy as np

from assay._runtime.arrays import Floats, Int32s, Ints
from assay._runtime.steps import kernel_loop, kernel_step

MISSING = 2**31 - 1
_WIDEST_COUNT = 4096


def sort_column(values: Floats, entries: Ints) -> None:
    """Fill `entries` with those of a column."""
    if not _sort_by_counting(values, np.zeros(min(4 * len(values), _WIDEST_COUNT) + 1, np.int64), entries):
        # NumPy's vectorised sort gives way to a slow one where it meets NaN.
        filled = np.fmin(values, np.inf)
        _rank(filled, np.argsort(filled), entries)


@kernel_loop
def _sort_by_counting(values: Floats, places: Ints, entries: Ints) -> bool:
    """Sort codes and counts, which are their own ranks. Returns False at the first value of another sort."""
    last = len(places) - 1
    for row in range(len(values)):
        value = values[row]
        if value < 0 or value >= last or value > np.floor(value):
            return False
        places[np.uint64(np.int64(value) if value == value else last)] += 1
    start = 0
    for rank in range(len(places)):
        start, places[rank] = start + places[rank], start
    for row in range(len(values)):
        own = np.uint64(np.int64(values[row]) if values[row] == values[row] else last)
        entries[np.uint64(places[own])] = (
            np.int64(own) if values[row] == values[row] else MISSING
        ) << 32 | row
        places[own] += 1
    return True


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


@kernel_step
def is_constant(entries: Ints) -> bool:
    """Whether sorted entries all have one value."""
    return rank_of(entries[0]) == rank_of(entries[-1])


@kernel_step
def part_in_two(entries: Ints, node_of: Int32s, first: int, spare: Ints) -> None:
    """Move the entries of the rows in node `first` to the front, keeping the order on both sides."""
    left = right = 0
    for at in range(len(entries)):
        # Writing to both sides and advancing one avoids a branch that cannot be predicted.
        entry = entries[np.uint64(left)] = spare[np.uint64(right)] = entries[at]
        stays = node_of[row_of(entry)] == first
        left, right = left + stays, right + 1 - stays
    rest = entries[left:]
    for at in range(right):
        rest[at] = spare[at]


@kernel_step
def part_in_many(entries: Ints, node_of: Int32s, first: int, places: Ints, spare: Ints) -> None:
    """Move each entry to the next of the `places` of its row's node, counted from node `first`."""
    for at in range(len(entries)):
        branch = node_of[row_of(entries[at])] - first
        spare[places[branch]] = entries[at]
        places[branch] += 1
    for at in range(len(entries)):
        entries[at] = spare[at]
