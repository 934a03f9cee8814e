"""Rows that belong to one customer, patient or the like, and so are not independent evidence."""

from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay.features.coded import Coded
from assay.features.goal import Goal

# A test whose variance is understated by less than this share is left as it is.
_TOLERATED = 0.1
_PARTS = 10


@dataclass(frozen=True, eq=False)
class Clusters:
    """`codes` numbers each row's cluster from 0. `likeness` is the target's correlation within clusters."""

    codes: Ints
    likeness: float

    @classmethod
    def of(cls, keys: Ints, goal: Goal) -> "Clusters | None":
        """The clusters of rows with equal `keys`, if they are more alike in the target than by chance."""
        codes = np.unique(keys, return_inverse=True)[1]
        if (count := int(codes.max()) + 1) == len(codes):
            return None
        responses = [goal.bands(_PARTS).astype(np.float64)] if goal.ordered else goal.responses()
        found = cls(codes, max(_correlation_within(values, codes) for values in responses))
        return found if found.inflation > max(_TOLERATED, 2 * np.sqrt(2 / count)) else None

    @property
    def inflation(self) -> float:
        """Kish's design effect less 1, for a column that is constant within each cluster."""
        sizes = np.bincount(self.codes)
        return float(sizes @ sizes / len(self.codes) - 1) * self.likeness

    def flattered(self, coded: Coded) -> Mask:
        """The columns that vary so little within clusters that a test of all rows overstates them."""
        likeness = np.array(
            [_correlation_within(codes.astype(np.float64), self.codes) for codes in coded.codes]
        )
        return np.asarray(likeness * self.inflation > _TOLERATED)

    def thinned(self) -> Ints:
        """As many rows of each cluster as can pass for independent. A fixed shuffle picks them."""
        order = np.lexsort((np.random.default_rng(0).random(len(self.codes)), self.codes))
        places = np.arange(len(order)) - np.searchsorted(self.codes[order], self.codes[order])
        return np.sort(order[places <= _TOLERATED / self.likeness])


def _correlation_within(values: Floats, codes: Ints) -> float:
    """The correlation over all pairs of rows that share a cluster."""
    centred, sizes = values - values.mean(), np.bincount(codes)
    sums, squares = np.bincount(codes, centred), centred @ centred
    return float((sums @ sums - squares) / (sizes @ (sizes - 1)) / (squares / len(values) or 1.0))
