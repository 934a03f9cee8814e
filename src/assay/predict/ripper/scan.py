"""RIPPER's passes over rows. A row's `signed` weight is positive only for the class being learned."""

import math

import numpy as np

from assay._runtime.arrays import Floats, Int32s, Ints
from assay._runtime.kernel import kernel
from assay._runtime.steps import kernel_loop, kernel_step
from assay.measures.covering import foil_gain

AT_MOST, OVER, IS, IS_NOT, MISSING, PRESENT = range(6)
ORDERED, UNORDERED, TWO_LEVELS = range(3)
# Subtracting sums of weights leaves crumbs, which must not pass for a gain.
_LEAST_GAIN = 1e-6


@kernel
def meeting(values: Floats, rows: Int32s, operator: int, value: float) -> Int32s:
    """Those of `rows` that pass one test. A gap passes no comparison."""
    kept, size = np.empty(len(rows), np.int32), 0
    for at in range(len(rows)):
        kept[np.uint64(size)] = rows[at]
        size += _passes(values[np.uint32(rows[at])], operator, value)
    return kept[:size]


@kernel_step
def _passes(cell: float, operator: int, value: float) -> bool:
    if operator <= OVER:
        return cell <= value if operator == AT_MOST else cell > value
    if operator <= IS_NOT:
        return cell == value if operator == IS else abs(cell - value) > 0
    return math.isnan(cell) == (operator == MISSING)


@kernel_loop
def weigh(rows: Int32s, signed: Floats, hits: Int32s, level: int) -> tuple[float, float]:
    """The positive and negative weight of those of `rows` that exactly `level` rules cover."""
    positives = negatives = 0.0
    for at in range(len(rows)):
        row = np.uint32(rows[at])
        weight = signed[row] * (hits[row] == level)
        positives += max(weight, 0.0)
        negatives += max(-weight, 0.0)
    return positives, negatives


@kernel
def deal(rows: Int32s, signed: Floats, hits: Int32s, seed: int) -> tuple[Int32s, Int32s]:
    """The uncovered rows, split for growing and pruning: of every three on a side, a random one prunes."""
    growing, pruning = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
    seen, turn, grown, pruned = np.zeros(2, np.int64), np.zeros(2, np.int64), 0, 0
    for at in range(len(rows)):
        row = rows[at]
        if hits[row] == 0:
            side = int(signed[row] > 0)
            if seen[side] % 3 == 0:
                seed = (seed * 1_103_515_245 + 12_345) % 2**31
                turn[side] = seen[side] + 3 * seed // 2**31
            prunes = seen[side] == turn[side]
            growing[grown] = pruning[pruned] = row
            grown, pruned = grown + 1 - prunes, pruned + prunes
            seen[side] += 1
    return growing[:grown], pruning[:pruned]


@kernel_loop
def tally(slots: Int32s, rows: Int32s, signed: Floats, counts: Floats) -> None:
    """Fill `counts[side, slot]` with the weight of the rows, where side 1 is the positives."""
    for slot in range(counts.shape[1]):
        counts[0, slot] = counts[1, slot] = 0.0
    for at in range(len(rows)):
        row = np.uint32(rows[at])
        side, weight = np.uint32(signed[row] > 0), abs(signed[row])
        for column in range(slots.shape[1]):
            counts[side, np.uint32(slots[row, column])] += weight


@kernel_loop
def best_test(counts: Floats, starts: Ints, kinds: Ints, fewest: float) -> tuple[int, int, int]:
    """The column, operator and slot of the highest FOIL gain that keeps `fewest` positives; -1 for none.

    A column's slots run from its start to the next. The first holds its gaps, and the last is not tested.
    """
    positives = negatives = 0.0
    for slot in range(starts[0], starts[1]):
        positives, negatives = positives + counts[1, slot], negatives + counts[0, slot]
    best, found = 0.0, (-1, -1, -1)
    for column in range(len(kinds)):
        gain, operator, slot = _best_of_column(
            counts, starts[column], starts[column + 1], kinds[column], positives, negatives, fewest, best
        )
        if operator >= 0:
            best, found = gain, (column, operator, slot)
    return found


@kernel_step
def _best_of_column(
    counts: Floats,
    gaps: int,
    stop: int,
    kind: int,
    positives: float,
    negatives: float,
    fewest: float,
    best: float,
) -> tuple[float, int, int]:
    """A column's best test, if it beats `best`. Each operator's opposite is the one after it."""
    known_p, known_n = positives - counts[1, gaps], negatives - counts[0, gaps]
    ceiling, chosen, place, p, n = math.log2(1 + negatives / positives), -1, -1, 0.0, 0.0
    for slot in range(gaps, stop - 1):
        if counts[0, slot] + counts[1, slot] == 0:
            continue
        if slot == gaps:
            operator, sides = MISSING, ((counts[1, slot], counts[0, slot]), (known_p, known_n))
        else:
            p, n = p * (kind == ORDERED) + counts[1, slot], n * (kind == ORDERED) + counts[0, slot]
            operator, sides = AT_MOST if kind == ORDERED else IS, ((p, n), (known_p - p, known_n - n))
        for side in range(1 if kind == TWO_LEVELS and slot > gaps else 2):
            kept_p, kept_n = sides[side]
            # Most tests fail these bounds, and so need no logarithm.
            if kept_p >= fewest and kept_p * ceiling > best and kept_p * negatives > kept_n * positives:
                gain = foil_gain(positives, negatives, kept_p, kept_n)
                if gain > best + _LEAST_GAIN:
                    best, chosen, place = gain, operator + side, slot
    return best, chosen, place
