"""ChiMerge (Kerber, 1992): neighbouring intervals merge while their classes look alike."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from assay._runtime.arrays import Floats
from assay._runtime.recall import tell
from assay.measures.dependence import chi_square
from assay.splits.edges import cuts_before, equal_frequency
from assay.splits.tally import Tally

_MOST_INTERVALS = 2000


class Boundary(NamedTuple):
    """A cut, and the chi-square of the intervals on its two sides."""

    cut: float
    chi_square: float


def chimerge(values: Floats, classes: Floats, alpha: float = 0.05, most: int | None = None) -> list[Boundary]:
    """The cuts left once all are significant at `alpha`, and there are at most `most` intervals.

    Each distinct value starts as an interval; past 2,000 values, intervals of equal frequency do.
    """
    known = ~np.isnan(values) & ~np.isnan(classes)
    present, labels = np.unique(classes[known], return_inverse=True)
    if len(present) < 2:
        return []
    cuts = _first_cuts(Tally.of(values[known]))
    counts = np.zeros((len(cuts) + 1, len(present)))
    np.add.at(counts, (np.searchsorted(cuts, values[known], "right"), labels), 1)
    return _merge(cuts.tolist(), list(counts), chdtri(len(present) - 1, alpha), most or len(counts))


def _first_cuts(tally: Tally) -> Floats:
    few = len(tally) <= _MOST_INTERVALS
    return cuts_before(tally, np.arange(1, len(tally)) if few else equal_frequency(tally, _MOST_INTERVALS))


def _merge(cuts: list[float], counts: list[Floats], critical: float, most: int) -> list[Boundary]:
    def across(at: int) -> float:
        # Rounded, so that the first of equal statistics merges whatever their last digits are.
        return round(chi_square(np.array(counts[at : at + 2])), 9)

    statistics = [across(at) for at in range(len(cuts))]
    while cuts and ((least := min(statistics)) <= critical or len(counts) > most):
        at = statistics.index(least)
        tell("merge", cuts[at], counts[at], counts[at + 1], least, critical)
        counts[at : at + 2] = [counts[at] + counts[at + 1]]
        del cuts[at], statistics[at]
        for beside in range(max(at - 1, 0), min(at + 1, len(cuts))):
            statistics[beside] = across(beside)
    return list(map(Boundary, cuts, statistics))
