"""A column's distinct values, in order, with their counts."""

import math
from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.lazy import lazy


@dataclass(frozen=True, eq=False)
class Tally:
    """Whatever is computed from a tally cannot depend on the order of the rows."""

    values: Floats
    counts: Ints

    @classmethod
    def of(cls, numbers: Floats) -> "Tally":
        """The tally of the values that are not missing, in O(n log n)."""
        ordered = np.sort(numbers)
        ordered = ordered[: np.searchsorted(ordered, np.nan)]
        starts = np.flatnonzero(np.concatenate([ordered[:1] == ordered[:1], ordered[1:] != ordered[:-1]]))
        return cls(ordered[starts] + 0.0, np.diff(starts, append=len(ordered)))

    @classmethod
    def of_codes(cls, codes: Floats) -> "Tally":
        """`of` for the codes of levels, which need no sorting."""
        counts = np.bincount(codes[codes >= 0].astype(np.intp))
        return cls(np.flatnonzero(counts).astype(np.float64), counts[counts > 0])

    def __len__(self) -> int:
        return len(self.values)

    @lazy
    def running(self) -> Ints:
        """The number of rows at or below each value."""
        return np.cumsum(self.counts)

    @property
    def rows(self) -> int:
        """The number of rows with a value."""
        return int(self.running[-1]) if len(self) else 0

    @property
    def scale(self) -> float:
        """A power of two near the largest magnitude. Dividing by it is exact, and keeps cubes in range."""
        return 2.0 ** (math.frexp(max(abs(self.values[0]), abs(self.values[-1])))[1] - 1)

    def quantile(self, share: float) -> float:
        """The quantile, interpolated as NumPy's is by default."""
        position = share * (self.rows - 1)
        below, above = self.values[
            np.searchsorted(self.running, [np.floor(position), np.ceil(position)], "right")
        ]
        weight = position % 1
        return float(below if below == above else below * (1 - weight) + above * weight)

    def only(self, kept: Mask | slice) -> "Tally":
        """The tally of some of the values."""
        return Tally(self.values[kept], self.counts[kept])
