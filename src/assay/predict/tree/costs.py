"""What pruning weighs: the cost of a leaf and of a test, in errors."""

import math
from typing import NamedTuple

from assay._runtime.arrays import Floats
from assay._runtime.steps import kernel_step
from assay.measures.pessimism import error_bound
from assay.splits.scoring import COUNTS, SIZE, SQUARES

# A node has the sums of its growing rows, and after them those of its held-out rows, if there are any.
GROWN = 0
_SURE_CHI_SQUARE = 25.0


class Judge(NamedTuple):
    """How a tree is priced. A simpler one wins if it costs at most `slack` more.

    Errors are counted on the held-out rows if there are any, and raised to their upper limit if there is
    a `confidence`. A leaf adds `leaf_price`, and `noise_price` times the unpruned tree's error rate. A test
    adds `test_price`. One that lowers the squared error of the class shares by over `telling_gain`, and
    surely so, earns that back: it ranks rows even where it changes no prediction.

    For a `numeric` target errors are squared, and `test_price` is in units of the node's variance.
    """

    numeric: bool = False
    confidence: float = 0.0
    deviate: float = 0.0
    leaf_price: float = 0.0
    noise_price: float = 0.0
    test_price: float = 0.0
    telling_gain: float = math.inf
    slack: float = 0.0


@kernel_step
def leaf_cost(sums: Floats, judge: Judge) -> float:
    """The cost of a leaf with these sums."""
    grown, judged = sums[GROWN], sums[len(sums) - 1]
    errors: float
    if judge.numeric:
        mean = grown[COUNTS] / grown[SIZE]
        errors = judged[SQUARES] - 2 * mean * judged[COUNTS] + mean * mean * judged[SIZE]
    else:
        commonest = COUNTS
        for slot in range(COUNTS, len(grown)):
            commonest = slot if grown[slot] > grown[commonest] else commonest
        errors = judged[SIZE] - judged[commonest]
    if judge.confidence:
        errors = error_bound(errors, grown[SIZE], judge.confidence, judge.deviate)
    return errors + judge.leaf_price


@kernel_step
def split_cost(sums: Floats, node: int, first: int, last: int, judge: Judge) -> float:
    """The cost of the test at a node whose children run from `first` to before `last`."""
    gain = _squared_error(sums[node, GROWN])
    variance: float = gain / sums[node, GROWN, SIZE]
    if judge.numeric:
        return judge.test_price * variance
    for child in range(first, last):
        gain -= _squared_error(sums[child, GROWN])
    telling = gain > judge.telling_gain and gain > _SURE_CHI_SQUARE * variance * (last - first - 1)
    return judge.test_price - gain * telling


@kernel_step
def _squared_error(sums: Floats) -> float:
    """The squared error of a node's mean, or of its class shares as probabilities."""
    squares = 0.0
    for slot in range(COUNTS, len(sums)):
        squares += sums[slot] * sums[slot]
    return sums[SQUARES] - squares / sums[SIZE]  # type: ignore[no-any-return]
