"""What the searches for a split share: the target's sums, and the purity of a set of rows.

A row adds its amount to the count of its class. For classes the amount is the row's weight. A numeric
target is one class whose amounts are weighted values, and Gini's formula then gives the squared error.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay._runtime.arrays import Floats, Ints
from assay._runtime.steps import kernel_step
from assay.measures.impurity import ENTROPY, GINI, x_log_x
from assay.splits.sorting import rank_of, row_of

# A node's sums are its weight, the sum of its squared amounts by weight, and then its counts.
SIZE, SQUARES, COUNTS = range(3)
# Scores this close, for each unit of weight, are equal: the order of adding must not choose a split.
TOLERANCE = 1e-11


class Labels(NamedTuple):
    """For each row, the position of its class among a node's sums, its amount and its weight."""

    slots: NDArray[np.uint32]
    amounts: Floats
    weights: Floats


class Scoring(NamedTuple):
    """The impurity, a `log_table` if all weights are whole, and the least weight of a branch."""

    criterion: int
    logs: Floats
    least: float


class Node(NamedTuple):
    """The sums of the rows to be split, the positions there of their classes, and whether each weighs 1."""

    sums: Floats
    slots: NDArray[np.uint32]
    unweighted: bool


class Split(NamedTuple):
    """A column's best split of a node. It has no `ways` if there is none.

    `purity` is summed over the branches. `bits` is the price of choosing it among the column's splits,
    and `information` the entropy of the branches' sizes, times their weight.
    """

    ways: int
    purity: float
    bits: float
    information: float


class Workspace(NamedTuple):
    """Room for a node's classes, the sums of one branch, and the sums, order and branch of each level."""

    slots: NDArray[np.uint32]
    below: Floats
    table: Floats
    keys: Floats
    order: Ints
    branches: Ints

    @classmethod
    def of(cls, width: int, levels: int) -> "Workspace":
        """Room for sums of this width, and this many levels."""
        order, branches = np.empty((2, levels), np.int64)
        slots, table = np.empty(width, np.uint32), np.empty((levels, width))
        return cls(slots, np.empty(width), table, np.empty(levels), order, branches)


@kernel_step
def add_row(sums: Floats, labels: Labels, row: int) -> None:
    """Count one row in `sums`."""
    sums[SIZE] += labels.weights[row]
    sums[SQUARES] += labels.amounts[row] * labels.amounts[row] / labels.weights[row]
    sums[labels.slots[row]] += labels.amounts[row]


@kernel_step
def add_run(sums: Floats, entries: Ints, start: int, labels: Labels, node: Node) -> int:
    """Add the weights and amounts of the entries from `start` that have one value. Returns their end.

    Two classes and a numeric target have loops of their own, whose one running count stays in a register.
    """
    at, rank, size = start, rank_of(entries[np.uint64(start)]), 0.0
    if node.unweighted and len(node.slots) == 2:
        first, rows = node.slots[0], 0
        while at < len(entries) and rank_of(entries[np.uint64(at)]) == rank:
            rows, at = rows + (labels.slots[row_of(entries[np.uint64(at)])] == first), at + 1
        size = float(at - start)
        sums[first] += rows
        sums[node.slots[1]] += size - rows
    elif len(node.slots) > 1:
        while at < len(entries) and rank_of(entries[np.uint64(at)]) == rank:
            row = row_of(entries[np.uint64(at)])
            sums[labels.slots[row]] += labels.amounts[row]
            size, at = size + labels.weights[row], at + 1
    else:
        count = 0.0
        while at < len(entries) and rank_of(entries[np.uint64(at)]) == rank:
            row = row_of(entries[np.uint64(at)])
            count += labels.amounts[row]
            size, at = size + labels.weights[row], at + 1
        sums[COUNTS] += count
    sums[SIZE] += size
    return at


@kernel_step
def clear(sums: Floats, node: Node) -> None:
    """Set to zero the sums that the node's rows can add to."""
    sums[SIZE] = 0.0
    for at in range(len(node.slots)):
        sums[node.slots[at]] = 0.0


@kernel_step
def purity(sums: Floats, node: Node, scoring: Scoring) -> float:
    """Minus the impurity of some of a node's rows times their weight, up to a term that no split changes."""
    pooled = 0.0
    for at in range(len(node.slots)):
        pooled = _pool(pooled, sums[node.slots[at]], scoring)
    return _finish(pooled, sums[SIZE], scoring)


@kernel_step
def purity_of_halves(below: Floats, node: Node, scoring: Scoring) -> float:
    """The `purity` of the rows counted in `below`, plus that of the node's others."""
    left, right, size = 0.0, 0.0, below[SIZE]
    for at in range(len(node.slots)):
        slot = node.slots[at]
        left = _pool(left, below[slot], scoring)
        right = _pool(right, node.sums[slot] - below[slot], scoring)
    return _finish(left, size, scoring) + _finish(right, node.sums[SIZE] - size, scoring)


@kernel_step
def information_of_halves(size: float, node: Node, scoring: Scoring) -> float:
    """The split information of two branches, of which one weighs `size`."""
    total, logs = node.sums[SIZE], scoring.logs
    return x_log_x(total, logs) - x_log_x(size, logs) - x_log_x(total - size, logs)


@kernel_step
def _pool(pooled: float, count: float, scoring: Scoring) -> float:
    if scoring.criterion == ENTROPY:
        return pooled + x_log_x(count, scoring.logs)
    if scoring.criterion == GINI:
        return pooled + count * count
    return count if count > pooled else pooled


@kernel_step
def _finish(pooled: float, size: float, scoring: Scoring) -> float:
    if scoring.criterion == ENTROPY:
        return pooled - x_log_x(size, scoring.logs)
    return pooled / size if scoring.criterion == GINI else pooled
