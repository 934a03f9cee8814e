"""The best cut of a sorted column, in one scan; in two where missing values may join either side."""

import math
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.steps import kernel_step, widened
from assay.splits.scoring import (
    SIZE,
    SQUARES,
    TOLERANCE,
    Labels,
    Node,
    Scoring,
    Split,
    add_run,
    clear,
    information_of_halves,
    purity_of_halves,
)
from assay.splits.sorting import MISSING, rank_of


class Cut(NamedTuple):
    """The first branch takes the entries before `position`, and the missing ones if `with_gaps`."""

    split: Split
    position: int
    with_gaps: bool


@kernel_step
def best_cut(entries: Ints, labels: Labels, node: Node, scoring: Scoring, least: float, below: Floats) -> Cut:
    """The purest cut that leaves a weight of `least` on each side; of several, the first."""
    known = len(entries)
    while known and rank_of(entries[known - 1]) == MISSING:
        known -= 1
    best, position, best_size, with_gaps, tried = -np.inf, 0, 0.0, False, 0
    most, tolerance = node.sums[SIZE] - least, TOLERANCE * node.sums[SQUARES]
    for turn in range(1 + (known < len(entries))):
        clear(below, node)
        stop = known if turn else len(entries)
        if turn:
            add_run(below, entries, known, labels, node)
        at = widened(0)
        while at < stop:
            at = add_run(below, entries, at, labels, node)
            if at < stop and least <= below[SIZE] <= most:
                tried += 1
                score = purity_of_halves(below, node, scoring)
                if score > best + tolerance:
                    best, position, best_size, with_gaps = score, at, below[SIZE], turn == 1
    information = information_of_halves(best_size, node, scoring)
    split = Split(2 if tried else 0, best, math.log2(tried + (tried == 0)), information)
    return Cut(split, position, with_gaps)
