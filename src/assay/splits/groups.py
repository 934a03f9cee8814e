"""Splits of a column of categories: a branch for each level, or two groups of levels.

Missing counts as one more level. Each search leaves the branch of each level in `work.branches`.
"""

import math

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.steps import kernel_step, widened
from assay.measures.impurity import x_log_x
from assay.splits.scoring import (
    SIZE,
    SQUARES,
    TOLERANCE,
    Labels,
    Node,
    Scoring,
    Split,
    Workspace,
    add_run,
    clear,
    information_of_halves,
    purity,
    purity_of_halves,
)

_MOST_ORDERS = 32


@kernel_step
def tabulate(entries: Ints, labels: Labels, node: Node, table: Floats) -> int:
    """Put the sums of each level that the node holds in a row of `table`, and return how many there are."""
    levels, at = 0, widened(0)
    while at < len(entries):
        clear(table[levels], node)
        at = add_run(table[levels], entries, at, labels, node)
        levels += 1
    return levels


@kernel_step
def multiway(levels: int, node: Node, scoring: Scoring, work: Workspace) -> Split:
    """A branch for each level, if at least two of them are large enough. Its price is a bit a count."""
    score, information, large = 0.0, x_log_x(node.sums[SIZE], scoring.logs), 0
    for level in range(levels):
        sums = work.table[level]
        score += purity(sums, node, scoring)
        information -= x_log_x(sums[SIZE], scoring.logs)
        large += sums[SIZE] >= scoring.least
        work.branches[level] = level
    return Split(levels if large > 1 else 0, score, float((levels - 1) * len(node.slots)), information)


@kernel_step
def best_groups(levels: int, node: Node, scoring: Scoring, work: Workspace) -> Split:
    """The purest two groups among the cuts of the levels, ordered by their share of each class in turn.

    For two classes or a numeric target, one order holds the best of all groupings (Breiman et al., 1984).
    """
    best, best_size = -np.inf, 0.0
    orders = 1 if len(node.slots) == 2 or levels == 2 else len(node.slots)
    for turn in range(0, orders, 1 + (orders - 1) // _MOST_ORDERS):
        for level in range(levels):
            work.keys[level] = work.table[level, node.slots[turn]] / work.table[level, SIZE]
        _sort(work.keys, work.order, levels)
        score, count, size = _best_prefix(levels, node, scoring, work)
        if score > best + TOLERANCE * node.sums[SQUARES]:
            best, best_size = score, size
            _assign(levels, count, work)
    groupings = levels - 1 + math.log2(1 - math.exp2(1.0 - levels))
    return Split(2 if best_size else 0, best, groupings, information_of_halves(best_size, node, scoring))


@kernel_step
def _best_prefix(levels: int, node: Node, scoring: Scoring, work: Workspace) -> tuple[float, int, float]:
    """The purity, number of levels and weight of the best group that starts `work.order`."""
    best, count, best_size = -np.inf, 0, 0.0
    clear(work.below, node)
    for at in range(levels - 1):
        sums = work.table[work.order[at]]
        size = work.below[SIZE] = work.below[SIZE] + sums[SIZE]
        for slot in node.slots:
            work.below[slot] += sums[slot]
        if scoring.least <= size <= node.sums[SIZE] - scoring.least:
            score = purity_of_halves(work.below, node, scoring)
            if score > best + TOLERANCE * node.sums[SQUARES]:
                best, count, best_size = score, at + 1, size
    return best, count, best_size


@kernel_step
def _assign(levels: int, count: int, work: Workspace) -> None:
    """Part the first `count` levels of `work.order` from the rest. The first level takes the first branch."""
    for at in range(levels):
        work.branches[work.order[at]] = at >= count
    flipped = work.branches[0]
    for level in range(levels):
        work.branches[level] ^= flipped


@kernel_step
def _sort(keys: Floats, order: Ints, count: int) -> None:
    """Shell's sort of the positions of `keys`. NumPy's sorts take seconds to compile."""
    for at in range(count):
        order[at] = at
    stride = count
    while stride > 1:
        stride = stride * 5 // 11 if stride > 10 else 1
        for at in range(stride, count):
            item, place = order[at], at
            while place >= stride and keys[order[place - stride]] > keys[item]:
                order[place] = order[place - stride]
                place -= stride
            order[place] = item
