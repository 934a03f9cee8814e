"""Supervised cuts by entropy, stopped by description length (Fayyad and Irani, 1993)."""

import math
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay.measures.cut_length import cut_cost, running_bits
from assay.splits.edges import midpoints

# Sums of many logarithms differ in their last digits, which must not decide between equal cuts.
_TIE = 1e-11


class Runs(NamedTuple):
    """Sorted rows, with neighbours of one class joined. `cuts[k]` lies after run k; NaN if none may."""

    labels: Ints
    weights: Floats
    cuts: Floats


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
    runs = _runs(*_sorted_rows(values, classes, weights))
    trials, waiting = [], [(runs, _bits_below(runs), _bits_above(runs))]
    while waiting:
        runs, below, above = waiting.pop()
        if np.isnan(runs.cuts).all():
            continue
        bits = np.where(np.isnan(runs.cuts), np.inf, below[:-1] + above[1:])
        at = int(np.argmax(bits <= bits.min() + _TIE * below[-1]))
        left, right = _halves(runs, at)
        trials.append(
            Trial(float(runs.cuts[at]), float(below[-1] - bits[at]), cut_cost(*_class_counts(left, right)))
        )
        if trials[-1].accepted:
            # Each half shares an end with the whole, and so the sums that start from that end.
            waiting.append((right, _bits_below(right), above[at + 1 :]))
            waiting.append((left, below[: at + 1], _bits_above(left)))
    return trials


def _sorted_rows(values: Floats, classes: Floats, weights: Floats | None) -> tuple[Floats, Ints, Floats]:
    known = np.isfinite(values) & (classes >= 0)
    if weights is not None:
        known &= weights > 0
    if not known.all():
        return _sorted_rows(values[known], classes[known], None if weights is None else weights[known])
    order = np.argsort(values)
    labels = classes.astype(np.int32)[order].astype(np.int64)
    return values[order], labels, np.ones(len(order)) if weights is None else weights[order]


def _runs(values: Floats, labels: Ints, weights: Floats) -> Runs:
    if not len(values):
        return Runs(labels, weights, values)
    changes = labels[1:] != labels[:-1]
    boundary = _boundaries(values[1:] > values[:-1], changes)
    ends = np.flatnonzero(boundary | changes)
    starts = np.concatenate([[0], ends + 1])
    cuts = np.where(boundary[ends], midpoints(values[ends], values[ends + 1]), math.nan)
    return Runs(labels[starts], np.add.reduceat(weights, starts, dtype=np.float64), cuts)


def _boundaries(rises: Mask, changes: Mask) -> Mask:
    """The gaps between rows where the best cut may lie: never inside a tie, nor inside a run of one class."""
    if rises.all():
        return changes
    tie = np.cumsum(rises)
    mixed = np.zeros(tie[-1] + 1, bool)
    mixed[tie[changes & ~rises]] = True
    return np.asarray(rises & (changes | mixed[tie] | mixed[tie - 1]))


def _bits_below(runs: Runs) -> Floats:
    return running_bits(runs.labels, runs.weights, runs.labels.max(initial=0) + 1)


def _bits_above(runs: Runs) -> Floats:
    return _bits_below(Runs(runs.labels[::-1].copy(), runs.weights[::-1].copy(), runs.cuts))[::-1]


def _halves(runs: Runs, at: int) -> tuple[Runs, Runs]:
    return (
        Runs(runs.labels[: at + 1], runs.weights[: at + 1], runs.cuts[:at]),
        Runs(runs.labels[at + 1 :], runs.weights[at + 1 :], runs.cuts[at + 1 :]),
    )


def _class_counts(*parts: Runs) -> list[Floats]:
    classes = max(part.labels.max() for part in parts) + 1
    return [np.asarray(np.bincount(part.labels, part.weights, classes), np.float64) for part in parts]
