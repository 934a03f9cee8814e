"""Class counts: by bin, and along a sorted column."""

import numpy as np

from assay._runtime.arrays import Bytes, Floats, Ints
from assay._runtime.kernel import kernel
from assay.measures.impurity import impurity


@kernel
def cross_table(left: Bytes, right: Bytes, left_size: int, right_size: int) -> Floats:
    """The contingency table of two coded columns. Rows with a code past either size are left out."""
    table = np.zeros((left_size, right_size))
    for row in range(len(left)):
        if left[row] < left_size and right[row] < right_size:
            table[left[row], right[row]] += 1
    return table


@kernel
def scan_thresholds(values: Floats, labels: Ints, classes: int, criterion: int) -> Floats:
    """The weighted impurity of cutting sorted `values` after each row but the last, in one pass.

    A cut between equal values is impossible, and scores infinity.
    """
    below, above = np.zeros(classes), np.zeros(classes)
    for label in labels:
        above[label] += 1
    rows = len(values)
    scores = np.empty(rows - 1)
    for row in range(rows - 1):
        below[labels[row]] += 1
        above[labels[row]] -= 1
        scores[row] = np.inf
        if values[row] < values[row + 1]:
            mixed = (row + 1) * impurity(below, criterion) + (rows - row - 1) * impurity(above, criterion)
            scores[row] = mixed / rows
    return scores
