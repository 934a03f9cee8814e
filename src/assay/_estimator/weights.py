"""How much evidence the sample weights are. Every model that weighs evidence follows this one rule."""

import numpy as np

from assay._runtime.arrays import Floats

_LARGEST_UNIT, _LARGEST_COUNT = 10, 1e10
_MOST_CASES = 100


def are_counts(weights: Floats) -> bool:
    """Whether weights stand for repeated rows: whole ones, if some are small or the table is a short list."""
    small = weights.min() <= _LARGEST_UNIT or len(weights) <= _MOST_CASES
    return bool(small and weights.max() <= _LARGEST_COUNT and (weights == np.floor(weights)).all())


def as_rows(weights: Floats) -> Floats:
    """Weights as numbers of rows. Counts are that already; any others are scaled to average 1.

    Survey weights in the thousands would otherwise pass for so much evidence that nothing was pruned, and
    shares that sum to 1 for so little that nothing was learned.
    """
    return weights if are_counts(weights) else weights / weights.mean()
