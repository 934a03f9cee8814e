"""Textbook bin edges, chosen without a target. A value on a cut belongs to the bin above it."""

from bisect import bisect_left
from fractions import Fraction

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.splits.tally import Tally

_EXACT_VALUES = 900
_MOST_ROUNDS = 300


def midpoints(low: Floats, high: Floats) -> Floats:
    """The cuts between pairs of values: above `low` and at most `high`, even for adjacent floats."""
    middle = low / 2 + high / 2
    return np.where(middle > low, middle, high)


def cuts_before(tally: Tally, starts: Ints) -> Floats:
    """The cuts that make bins begin at the given positions among the distinct values."""
    return midpoints(tally.values[starts - 1], tally.values[starts])


def equal_width(tally: Tally, bins: int) -> Floats:
    """Cuts that divide the range evenly. Decimal arithmetic puts the third tenth of 0 to 1 at 0.3 itself."""
    low, high = (Fraction(repr(float(value))) for value in tally.values[[0, -1]])
    cuts = np.unique([float(low + (high - low) * part / bins) for part in range(1, bins)])
    return np.asarray(cuts[cuts > tally.values[0]], np.float64)


def equal_frequency(tally: Tally, bins: int) -> Ints:
    """Where each bin but the first starts. Ties stay together, and later bins share the rows left."""
    running, starts, below = tally.running.data, [], 0
    for left in range(bins, 1, -1):
        start = _nearest_start(running, below, (tally.rows - below) / left)
        if start == len(tally):
            break
        starts.append(start)
        below = running[start - 1]
    return np.array(starts, np.int64)


def equal_depth(tally: Tally, depth: int) -> Ints:
    """`equal_frequency` for bins of `depth` rows. The last holds the remainder."""
    running, starts, below = tally.running.data, [], 0
    while tally.rows - below > depth and (start := _nearest_start(running, below, depth)) < len(tally):
        starts.append(start)
        below = running[start - 1]
    return np.array(starts, np.int64)


def _nearest_start(running: memoryview, below: int, size: float) -> int:
    """The start of the next bin, if this one holds as near to `size` rows as it can, and at least one."""
    wanted = below + size
    last = bisect_left(running, wanted)
    can_stop_short = last > 0 and running[last - 1] > below
    if can_stop_short and (last == len(running) - 1 or wanted - running[last - 1] < running[last] - wanted):
        return last
    return last + 1


def k_means(tally: Tally, bins: int) -> Ints:
    """The starts of the bins with the least squared error, by dynamic programming (Fisher, 1958).

    Past 900 distinct values, the best among 900 places is found, and then refined by Lloyd's steps.
    """
    if len(tally) <= bins:
        return np.arange(1, len(tally))
    values = tally.values / tally.scale - tally.quantile(0.5) / tally.scale
    sizes, sums = np.append(0, tally.running), np.append(0, np.cumsum(values * tally.counts))
    places = _places(tally, values)
    starts = places[_best_division(sizes[places], sums[places], min(bins, len(places) - 1))]
    for _ in range(_MOST_ROUNDS):
        bounds = np.concatenate([[0], starts, [len(tally)]])
        means = np.diff(sums[bounds]) / np.diff(sizes[bounds])
        moved = np.searchsorted(values, (means[:-1] + means[1:]) / 2)
        if np.array_equal(moved, starts) or (np.diff(moved, prepend=0, append=len(tally)) <= 0).any():
            break
        starts = moved
    return starts


def _places(tally: Tally, values: Floats) -> Ints:
    """Where a bin may start or end: anywhere, or else evenly by rows, evenly by value and at wide gaps."""
    if len(tally) <= _EXACT_VALUES:
        return np.arange(len(tally) + 1)
    each = _EXACT_VALUES // 3
    even = np.searchsorted(values, np.linspace(values[0], values[-1], each))
    wide = np.argpartition(np.diff(values), -each)[-each:] + 1
    return np.unique(np.concatenate([equal_frequency(tally, each), even, wide, [0, len(tally)]]))


def _best_division(sizes: Ints, sums: Floats, bins: int) -> list[int]:
    """The squared error is least where the bins' squared sums, each over its size, add up to most."""
    rows = sizes[:, None] - sizes
    gains = np.where(rows > 0, (sums[:, None] - sums) ** 2 / np.maximum(rows, 1), -np.inf)
    best, choices = gains[:, 0], []
    for _ in range(bins - 1):
        choices.append((gains + best).argmax(axis=1))
        best = (gains + best).max(axis=1)
    starts = [len(sizes) - 1]
    for choice in reversed(choices):
        starts.append(int(choice[starts[-1]]))
    return starts[:0:-1]
