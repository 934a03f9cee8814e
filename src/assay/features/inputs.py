"""Mixed columns as numbers for a reduction, in which no column outweighs another."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from assay._estimator.dense import (
    Dense,
    GapFlag,
    Indicators,
    Measured,
    Part,
    common_levels,
    mean_and_deviation,
)
from assay._runtime.arrays import Floats
from assay._runtime.lazy import lazy
from assay.data import Column, Kind, Matrix

_MOST_LEVELS = 100
_CACHED_CELLS = 2**16
# Between these, squares neither vanish nor overflow.
_TINY, _HUGE = 1e-100, 1e100
_BLOCK_CELLS, _FEWEST_BLOCK_ROWS = 2**18, 2**12


@dataclass(frozen=True, eq=False)
class Inputs:
    """The outputs of `dense`, each times its weight. A gap gets its column's mean, or no level."""

    dense: Dense
    weights: Floats

    @classmethod
    def of(cls, matrix: Matrix, *, centre: bool = True, standardise: bool = True) -> "Inputs":
        """If standardised, each column has a variance of 1, which a nominal one shares among its levels."""
        ones, (means, deviations) = np.ones(matrix.rows), _moments(matrix.values)
        weighted = [
            (Measured(column, mean, mean if centre else 0.0, deviation if standardise else 1.0), 1.0)
            if column.kind == Kind.NUMERIC and _TINY < deviation < _HUGE
            else _part(column, matrix.values[at], ones, centre, standardise)
            for at, (column, mean, deviation) in enumerate(
                zip(matrix.columns, means, deviations, strict=True)
            )
        ]
        parts, weights = zip(*weighted, strict=True)
        sizes = [len(part.levels) if isinstance(part, Indicators) else 1 for part in parts]
        return cls(Dense(parts), np.repeat(weights if standardise else np.ones(len(parts)), sizes))

    def __call__(self, matrix: Matrix) -> Floats:
        """`numbers[row, input]`."""
        if self._plain is not None and not np.isnan(matrix.values.sum()):
            scaled = matrix.values - self._plain[0]
            scaled *= self._plain[1]
            return np.asarray(scaled.T)
        numbers = self.dense(matrix)
        if (self.weights != 1).any():
            numbers *= self.weights
        return numbers

    def blocks(self, matrix: Matrix) -> Iterator[Floats]:
        """The same numbers, some rows at a time, since indicators can take far more room than the table."""
        size = max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // len(self.weights))
        for start in range(0, matrix.rows, size):
            yield self(Matrix(matrix.columns, matrix.values[:, start : start + size]))

    def products(self, matrix: Matrix) -> tuple[Floats, Floats]:
        """The mean of each input, and the sum of the products of each two."""
        sums, products = np.zeros(len(self.weights)), np.zeros((len(self.weights),) * 2)
        for block in self.blocks(matrix):
            sums += block.sum(axis=0)
            products += block.T @ block
        return sums / matrix.rows, products

    def restored(self, numbers: Floats) -> Floats:
        """Numbers back in the table's own units."""
        return numbers / self.weights * self.dense.scales + self.dense.centres

    @lazy
    def _plain(self) -> Floats | None:
        """The centres and factors of a table of numbers alone, which one step can scale if it has no gap."""
        parts = [part for part in self.dense.parts if isinstance(part, Measured) and part.column.continuous]
        if len(parts) < len(self.dense.parts):
            return None
        return np.array([[part.centre for part in parts], [1 / part.scale for part in parts]])[:, :, None]


def _moments(values: Floats) -> tuple[list[float], list[float]]:
    """Every column's mean and deviation at once. They are NaN for a column with a gap."""
    size = max(1, _CACHED_CELLS // values.shape[1])
    with np.errstate(over="ignore", invalid="ignore"):
        means, squares = values.mean(axis=1), np.empty(len(values))
        for start in range(0, len(values), size):
            centred = values[start : start + size] - means[start : start + size, None]
            squares[start : start + size] = np.einsum("ij,ij->i", centred, centred)
        deviations = np.sqrt(squares / values.shape[1])
        # What is left of a constant is rounding error, so a column that is close to one needs more care.
        return means.tolist(), np.where(deviations > 1e-9 * np.abs(means), deviations, np.nan).tolist()


def _part(
    column: Column, values: Floats, ones: Floats, centre: bool, standardise: bool
) -> tuple[Part, float]:
    if column.kind == Kind.NOMINAL:
        if not len(levels := common_levels(values, ones, _MOST_LEVELS)):
            return GapFlag(column), 1.0
        counts = np.bincount(values[values >= 0].astype(np.int64))[levels]
        return Indicators(column, levels), _weight(counts / len(values))
    mean, deviation = mean_and_deviation(values, ones)
    gaps = np.count_nonzero(np.isnan(values)) / len(values)
    if gaps and not deviation:
        # A tick or a blank: being filled in is all that varies.
        return GapFlag(column), _weight(np.array([gaps]))
    # The unit of a date is arbitrary, so it is never left as it is.
    dated = column.kind == Kind.DATETIME
    scale = deviation * float(np.sqrt(1 - gaps)) if standardise or dated else 1.0
    return Measured(column, mean, mean if centre or dated else 0.0, scale or 1.0), 1.0


def _weight(shares: Floats) -> float:
    return float(((shares @ (1 - shares)) or 1.0) ** -0.5)
