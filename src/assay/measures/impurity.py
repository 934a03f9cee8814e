"""How mixed a set of class counts is. Counts are floats, so that they may be weights."""

import math

from assay._runtime.arrays import Floats
from assay._runtime.kernel import kernel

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
