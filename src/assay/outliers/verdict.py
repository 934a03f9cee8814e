"""What an expectation says of each cell."""

from typing import NamedTuple

from assay._runtime.arrays import Floats


class Verdict(NamedTuple):
    """Each cell's surprise, the value expected, and its cost, which is minus a log-likelihood.

    A surprise is in units of its cut-off: above 1, the cell looks wrong.
    """

    surprises: Floats
    expected: Floats
    costs: Floats
