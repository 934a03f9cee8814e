"""Measures of a rule's interest (Tan, Kumar and Srivastava, 2004), for many rules at once."""

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.effort import run_sized
from assay._runtime.steps import kernel_loop

MEASURES = ("support", "confidence", "lift", "leverage", "conviction", "jaccard", "kulczynski")
_RULES_PER_BLOCK = 200_000


def rule_measures(
    both: Ints, antecedent: Ints, consequent: Ints, size: int, n_jobs: int | None = None
) -> dict[str, Floats]:
    """Each measure, given how many of `size` baskets hold both sides of each rule, and each side.

    Conviction is infinite for a rule that never fails, and NaN if every basket holds the consequent.
    """
    out = np.empty((len(MEASURES), len(both)))

    def measure(start: int) -> None:
        _measure(
            both, antecedent, consequent, float(size), start, min(start + _RULES_PER_BLOCK, len(both)), out
        )

    run_sized(measure, range(0, len(both), _RULES_PER_BLOCK), len(both), n_jobs)
    return dict(zip(MEASURES, out, strict=True))


@kernel_loop
def _measure(boths: Ints, lefts: Ints, rights: Ints, size: float, start: int, stop: int, out: Floats) -> None:
    support, confidence, lift, leverage = out[0], out[1], out[2], out[3]
    conviction, jaccard, kulczynski = out[4], out[5], out[6]
    for rule in range(start, stop):
        both, left, right = float(boths[rule]), float(lefts[rule]), float(rights[rule])
        support[rule] = both / size
        confidence[rule] = both / left
        lift[rule] = both * size / (left * right)
        leverage[rule] = (both * size - left * right) / (size * size)
        conviction[rule] = left * (size - right) / (size * (left - both))
        jaccard[rule] = both / (left + right - both)
        kulczynski[rule] = (both / left + both / right) / 2
