"""Finding the least values inside kernels. Equal values are ordered by their item.

Lists of entries need room for `LANES` more.
"""

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.kernel import kernel
from assay._runtime.steps import kernel_loop

_RUN, _HALVINGS = 256, 6
LANES = 32


@kernel_loop
def least(values: Floats, count: int) -> int:
    """The position of the first minimum among the first `count` values, none of them negative."""
    # Such floats sort as their bits do, and only a minimum of integers is vectorised.
    bits = values.view(np.int64)
    best, position = bits[0], 0
    for start in range(0, count, _RUN):
        lowest = best
        for offset in range(min(_RUN, count - start)):
            lowest = min(lowest, bits[np.uint64(start + offset)])
        if lowest < best:
            best, position = lowest, start
    while bits[position] != best:
        position += 1
    return position


@kernel
def precedes(value: float, item: int, other_value: float, other_item: int) -> bool:
    """Whether one entry sorts before another."""
    return (value < other_value) | ((value == other_value) & (item < other_item))


@kernel
def narrow(values: Floats, items: Ints, size: int, count: int, limit: float) -> tuple[int, float]:
    """Drop most entries past the least `count`, by bisection on the values, which run from 0 to `limit`.

    Returns how many are left at the front, and their new limit.
    """
    padded, low = _pad(values, items, size), 0.0
    if limit == np.inf:
        limit = 0.0
        for at in range(size):
            limit = max(limit, values[at])
    for _ in range(_HALVINGS):
        middle, within = (low + limit) / 2, 0
        for at in range(padded):
            within += values[at] <= middle
        low, limit = (low, middle) if within >= count else (middle, limit)
    left = 0
    for at in range(size):
        value = values[at]
        values[np.uint64(left)], items[np.uint64(left)] = value, items[at]
        left += value <= limit
    return left, limit


@kernel
def _pad(values: Floats, items: Ints, size: int) -> int:
    """Add entries that sort last, so that vectorised loops have no remainder. Returns the new size."""
    for at in range(LANES):
        values[np.uint64(size + at)], items[np.uint64(size + at)] = np.inf, 2**62
    return (size + LANES - 1) // LANES * LANES


@kernel
def keep_least(values: Floats, items: Ints, size: int, kept_values: Floats, kept_items: Ints) -> None:
    """Sort the least of `size` entries into the kept arrays, and to the front.

    Each entry's rank is counted. That is quadratic, but has no branch, and beats a heap on short lists.
    """
    padded, count = _pad(values, items, size), len(kept_values)
    for at in range(size):
        value, item, rank = values[at], items[at], 0
        for other in range(padded):
            rank += precedes(values[other], items[other], value, item)
        if rank < count:
            kept_values[rank], kept_items[rank] = value, item
    for at in range(count):
        values[at], items[at] = kept_values[at], kept_items[at]
