"""How the best splits of different columns compare."""

import math

import numpy as np

from assay._runtime.arrays import Floats
from assay.measures.impurity import ENTROPY
from assay.predict.tree.sums import impurities
from assay.splits.scoring import COUNTS, SIZE

_LARGE_NODE, _SURE_BITS = 1_000, 10.0


def by_gain_ratio(gains: Floats, information: Floats, sums: Floats, tolerance: Floats) -> Floats:
    """C4.5's merit of each split: its gain ratio, if it gains at least the mean of those that gain at all.

    That guard is against trifling splits. In a large node, one that gains far more than chance is none.
    """
    useful = gains > tolerance
    mean = np.where(useful, gains, 0).sum(axis=1) / np.maximum(useful.sum(axis=1), 1)
    large = np.flatnonzero(sums[:, SIZE] >= _LARGE_NODE)
    mean[large] = np.minimum(mean[large], _SURE_BITS * _freedom(sums[large]))
    eligible = useful & (gains >= mean[:, None] - tolerance)
    return np.divide(gains, information, out=np.full_like(gains, -np.inf), where=eligible)


def bit_values(sums: Floats, criterion: int) -> Floats:
    """The gain that chance alone gives each node for one bit spent on choosing a split.

    Chi-square is about 2 ln 2 times the gain in bits, and also the gain as a share of the impurity,
    times the rows and the classes less one.
    """
    if criterion == ENTROPY:
        return np.ones(len(sums))
    return np.asarray(2 * math.log(2) * impurities(sums, criterion) / _freedom(sums))


def _freedom(sums: Floats) -> Floats:
    return np.asarray(np.maximum(np.count_nonzero(sums[:, COUNTS:], axis=1) - 1, 1))
