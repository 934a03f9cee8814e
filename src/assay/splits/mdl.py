"""Supervised cuts by entropy, stopped by description length (Fayyad and Irani, 1993)."""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.kernel import kernel
from assay.measures.cut_length import DOWN, UP, count_terms, cut_cost, running_bits
from assay.splits.runs import Runs

# Sums of many logarithms differ in their last digits, which must not decide between equal cuts.
_TIE = 1e-11


class Trial(NamedTuple):
    """The best cut of an interval, with the bits that it saves and the bits that it costs."""

    cut: float
    saved: float
    cost: float

    @property
    def accepted(self) -> bool:
        """Whether the cut pays for itself."""
        return self.saved > self.cost


def mdl_cuts(values: Floats, classes: Floats, weights: Floats | None = None) -> Floats:
    """The ascending cuts of a column, each midway between two of its values.

    `classes` holds codes from 0. Rows with NaN in either array are left out, and a weight counts as that
    many rows. It takes one sort, and a pass over the class boundaries for each level of cuts.
    """
    return np.sort([trial.cut for trial in mdl_trials(values, classes, weights) if trial.accepted])


def mdl_trials(values: Floats, classes: Floats, weights: Floats | None = None) -> list[Trial]:
    """Every cut that was weighed, an interval before its halves."""
    runs = Runs.of(values, classes, weights)
    count = int(runs.labels.max(initial=0)) + 1
    # Without weights every count is whole, and its logarithm can be looked up.
    table = count_terms(len(values) if weights is None else 0)

    def bits(part: Runs, step: int) -> Floats:
        return running_bits(part.labels, part.weights, count, step, table)

    trials, waiting = [], [(runs, bits(runs, UP), bits(runs, DOWN))]
    while waiting:
        runs, below, above = waiting.pop()
        if (at := _best_cut(runs.places, below, above)) < 0:
            continue
        left, right = runs.halves(at)
        cost = cut_cost(*(_class_counts(half.labels, half.weights, count) for half in (left, right)))
        trials.append(Trial(runs.cut(at), float(below[-1] - below[at] - above[at + 1]), cost))
        if trials[-1].accepted:
            # Each half shares an end with the whole, and so the sums that start from that end.
            waiting.append((right, bits(right, UP), above[at + 1 :]))
            waiting.append((left, below[: at + 1], bits(left, DOWN)))
    return trials


@kernel
def _best_cut(places: Ints, below: Floats, above: Floats) -> int:
    """The first of the cuts that leave the fewest bits; -1 if there is no cut."""
    best, fewest = -1, np.inf
    for at in range(len(places)):
        if below[at] + above[at + 1] < fewest and places[at] > 0:
            best, fewest = at, below[at] + above[at + 1] - _TIE * below[-1]
    return best


@kernel
def _class_counts(labels: Ints, weights: Floats, classes: int) -> Floats:
    counts = np.zeros(classes)
    for run in range(len(labels)):
        counts[labels[run]] += weights[run]
    return counts
