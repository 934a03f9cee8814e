"""The description lengths by which Fayyad and Irani choose a cut and decide whether to keep it."""

import math

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.kernel import kernel
from assay.measures.impurity import entropy


@kernel
def running_bits(labels: Ints, weights: Floats, classes: int) -> Floats:
    """Size times entropy for each prefix of the rows, at a cost that ignores the number of classes.

    That product is n log n less the sum of c log c over the classes, and a row changes one term of the sum.
    Weights must be above zero.
    """
    counts, terms, bits = np.zeros(classes), np.zeros(classes), np.empty(len(labels))
    size = summed = 0.0
    for row in range(len(labels)):
        label = labels[row]
        size += weights[row]
        counts[label] += weights[row]
        term = counts[label] * math.log2(counts[label])
        summed += term - terms[label]
        terms[label] = term
        bits[row] = size * math.log2(size) - summed
    return bits


def cut_cost(left: Floats, right: Floats) -> float:
    """The bits that it takes to state a cut and the classes on its sides, given their class counts."""
    whole = left + right
    place = math.log2(max(whole.sum() - 1, 1))
    sides = math.log2(3 ** int(np.count_nonzero(whole)) - 2)
    return place + sides - _code_book(whole) + _code_book(left) + _code_book(right)


def _code_book(counts: Floats) -> float:
    return int(np.count_nonzero(counts)) * entropy(counts)
