"""How mixed a set of class counts is. Counts are floats, so that they may be weights."""

import math

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.kernel import kernel
from assay._runtime.steps import kernel_step

GINI, ENTROPY, MISCLASSIFICATION = range(3)


@kernel
def total(counts: Floats) -> float:
    """The sum of `counts`; a plain loop compiles faster than `sum`."""
    result = 0.0
    for count in counts:
        result += count
    return result


@kernel
def entropy(counts: Floats) -> float:
    """Shannon entropy in bits; 0 for no rows."""
    size = total(counts)
    bits = 0.0
    for count in counts:
        if count > 0:
            bits -= count / size * math.log2(count / size)
    return bits


@kernel
def gini(counts: Floats) -> float:
    """The chance that two rows drawn with replacement differ in class; 0 for no rows."""
    size = total(counts)
    differ = 0.0
    for count in counts:
        if count > 0:
            differ += count / size * (1 - count / size)
    return differ


@kernel
def misclassification(counts: Floats) -> float:
    """The share of rows outside the commonest class; 0 for no rows."""
    most = 0.0
    for count in counts:
        if count > most:
            most = count
    return 1 - most / total(counts) if most > 0 else 0.0


@kernel
def impurity(counts: Floats, criterion: int) -> float:
    """The impurity that `criterion` names: `GINI`, `ENTROPY` or `MISCLASSIFICATION`."""
    if criterion == GINI:
        return gini(counts)
    return entropy(counts) if criterion == ENTROPY else misclassification(counts)


def log_table(largest: int) -> Floats:
    """The values of `x_log_x` for the whole numbers up to `largest`."""
    counts = np.arange(largest + 1.0)
    return np.asarray(counts * np.log2(np.maximum(counts, 1)))


@kernel_step
def x_log_x(count: float, table: Floats) -> float:
    """count * log2(count), from a `log_table` unless that is empty.

    The entropy of n rows, times n, is this for n less its sum over their class counts.
    """
    if len(table):
        return table[np.uint64(np.int64(count))]  # type: ignore[no-any-return]
    return count * math.log2(count) if count > 0 else 0.0
