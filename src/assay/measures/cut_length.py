"""The description lengths by which Fayyad and Irani choose a cut and decide whether to keep it."""

import math

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.kernel import kernel
from assay.measures.impurity import entropy

UP, DOWN = 1, -1


def count_terms(most: int) -> Floats:
    """n log n for each whole n below or at `most`; an empty table for 0."""
    counts = np.arange(most + (most > 0), dtype=np.float64)
    counts[1:] *= np.log2(counts[1:])
    return counts


@kernel
def running_bits(labels: Ints, weights: Floats, classes: int, step: int, table: Floats) -> Floats:
    """Size times entropy of the rows `UP` to each row or `DOWN` to it, at a cost that ignores `classes`.

    That product is n log n less the sum of c log c over the classes, and a row changes one term of the sum.
    Weights must be above zero. `table` is `count_terms` of their sum if they are whole, and else empty.
    """
    counts, terms, bits = np.zeros(classes), np.zeros(classes), np.empty(len(labels))
    size = summed = 0.0
    for passed in range(len(labels)):
        row = passed if step == UP else len(labels) - 1 - passed
        label = labels[row]
        size += weights[row]
        count = counts[label] = counts[label] + weights[row]
        term = table[int(count)] if len(table) else count * math.log2(count)
        summed += term - terms[label]
        terms[label] = term
        bits[row] = (table[int(size)] if len(table) else size * math.log2(size)) - summed
    return bits


def cut_cost(left: Floats, right: Floats) -> float:
    """The bits that it takes to state a cut and the classes on its sides, given their class counts."""
    whole = left + right
    place = math.log2(max(whole.sum() - 1, 1))
    sides = math.log2(3 ** int(np.count_nonzero(whole)) - 2)
    return place + sides - _code_book(whole) + _code_book(left) + _code_book(right)


def _code_book(counts: Floats) -> float:
    return int(np.count_nonzero(counts)) * entropy(counts)
