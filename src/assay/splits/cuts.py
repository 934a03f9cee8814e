"""The best cut of a sorted column, in one scan; in two where missing values may join either side."""

import math
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.steps import kernel_loop, kernel_step
from assay.splits.scoring import (
    SIZE,
    SQUARES,
    TOLERANCE,
    Labels,
    Node,
    Scoring,
    Split,
    clear,
    information_of_halves,
    purity_of_halves,
)
from assay.splits.sorting import MISSING, rank_of, row_of


class Cut(NamedTuple):
    """The first branch takes the entries before `position`, and the missing ones if `with_gaps`."""

    split: Split
    position: int
    with_gaps: bool


@kernel_loop
def best_cut(entries: Ints, labels: Labels, node: Node, scoring: Scoring, least: float, below: Floats) -> Cut:
    """The purest cut that leaves a weight of `least` on each side; of several, the first."""
    known = len(entries)
    while known and rank_of(entries[known - 1]) == MISSING:
        known -= 1
    best, position, best_size, with_gaps, tried = -np.inf, 0, 0.0, False, 0
    most, tolerance = node.sums[SIZE] - least, TOLERANCE * node.sums[SQUARES]
    for turn in range(1 + (known < len(entries))):
        clear(below, node)
        size, stop = 0.0, known if turn else len(entries)
        for at in range(stop, len(entries)):
            size += _move(entries[np.uint64(at)], labels, below)
        for at in range(stop - 1):
            size += _move(entries[at], labels, below)
            if rank_of(entries[at]) != rank_of(entries[at + 1]) and least <= size <= most:
                tried += 1
                score = purity_of_halves(below, size, node, scoring)
                if score > best + tolerance:
                    best, position, best_size, with_gaps = score, at + 1, size, turn == 1
    information = information_of_halves(best_size, node, scoring)
    split = Split(2 if tried else 0, best, math.log2(tried + (tried == 0)), information)
    return Cut(split, position, with_gaps)


@kernel_step
def _move(entry: int, labels: Labels, below: Floats) -> float:
    """Count an entry's row below the cut, and return its weight."""
    row = row_of(entry)
    below[labels.slots[row]] += labels.amounts[row]
    return labels.weights[row]  # type: ignore[no-any-return]
