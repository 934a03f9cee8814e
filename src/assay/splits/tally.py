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

    @classmethod
    def of_counts(cls, values: Floats, counts: Ints) -> "Tally":
        """The tally of values that occur `counts` times. They may repeat, and come in any order."""
        order = np.argsort(values, kind="stable")
        starts = np.flatnonzero(np.diff(values[order], prepend=-np.inf))
        return cls(values[order[starts]], np.add.reduceat(counts[order], starts))

    def __add__(self, other: "Tally") -> "Tally":
        return self.of_counts(np.append(self.values, other.values), np.append(self.counts, other.counts))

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


@dataclass(frozen=True)
class Moments:
    """The `mean` of some `rows`, and the sums of their squared and cubed deviations, in units of `scale`."""

    rows: int = 0
    scale: float = 0.0
    mean: float = 0.0
    second: float = 0.0
    third: float = 0.0

    @classmethod
    def of(cls, tally: Tally) -> "Moments":
        """The moments of a tally."""
        if not len(tally):
            return cls()
        scaled = tally.values / tally.scale
        mean = float((scaled * tally.counts).sum()) / tally.rows if len(tally) > 1 else float(scaled[0])
        scaled -= mean
        squares = scaled * scaled * tally.counts
        return cls(tally.rows, tally.scale, mean, float(squares.sum()), float((squares * scaled).sum()))

    def __add__(self, other: "Moments") -> "Moments":
        """The moments of both groups together (Chan, Golub and LeVeque, 1979)."""
        if not (self.rows and other.rows):
            return self if self.rows else other
        scale, rows = max(self.scale, other.scale), self.rows + other.rows
        parts = [(one, one.scale / scale) for one in (self, other)]
        mean = sum(one.mean * unit * (one.rows / rows) for one, unit in parts)
        second = third = 0.0
        for one, unit in parts:
            shift, squares = one.mean * unit - mean, one.second * unit**2
            second += squares + one.rows * shift**2
            third += one.third * unit**3 + 3 * shift * squares + one.rows * shift**3
        return Moments(rows, scale, mean, second, third)
