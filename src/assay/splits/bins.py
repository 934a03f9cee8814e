"""Columns reduced to one byte a cell. Bins are chosen without looking at any target."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from assay._runtime.arrays import Bytes, Floats, Ints
from assay._runtime.blocks import run_blocks
from assay._runtime.kernel import kernel
from assay.data.column import Column
from assay.data.matrix import Matrix
from assay.splits.tally import Tally
from assay.splits.thresholds import short_threshold

OTHER, MISSING = 254, 255
_MOST_BINS = 40
_ROWS_IN_TAIL = 20


@dataclass(frozen=True, eq=False)
class Binning:
    """One column's bins.

    For numbers and dates, bin k holds the values above `cuts[k - 1]` and at most `cuts[k]`. For
    categories each bin is a level; past 254 levels, the rarest share the bin `OTHER`. `sole[k]` is the
    encoded value of a bin that holds just one, and NaN otherwise.
    """

    column: Column
    cuts: Floats
    sole: Floats
    sizes: Ints

    @classmethod
    def of(cls, column: Column, tally: Tally, most: int | None = None) -> "Binning":
        """About `most` bins of equal size with round cuts; by default, a fine grid with finer tails."""
        if not column.continuous:
            commonest = np.sort(np.argsort(-tally.counts, kind="stable")[:OTHER])
            return cls(column, np.empty(0), tally.values[commonest], tally.counts[commonest])
        if not len(tally):
            return cls(column, np.empty(0), np.empty(0), np.empty(0, np.int64))
        windows = _windows(tally, most or int(np.clip(tally.rows // 8, 4, _MOST_BINS)), tails=most is None)
        cuts = np.array(
            [
                short_threshold(column, float(tally.values[low]), float(tally.values[high]))
                for low, high in windows
            ]
        )
        ends = np.unique(np.searchsorted(tally.values, cuts, "right"), return_index=True)
        bounds = np.concatenate([[0], ends[0], [len(tally)]]).astype(np.int64)
        sole = np.where(np.diff(bounds) == 1, tally.values[bounds[:-1]], np.nan)
        return cls(column, cuts[ends[1]], sole, np.diff(tally.running[bounds[1:] - 1], prepend=0))

    @property
    def ordered(self) -> bool:
        """Whether a run of bins makes a condition."""
        return self.column.continuous or self.column.kind == "ordinal"

    def codes(self, values: Floats) -> Bytes:
        """The bin of each encoded value."""
        if self.column.continuous:
            return _bin_numbers(values, self.cuts)
        if not self.column.categorical:
            return np.isnan(values) * np.uint8(MISSING)
        lookup = np.full(len(self.column.levels) + 2, OTHER, np.uint8)
        lookup[self.sole.astype(np.int64)] = np.arange(len(self.sole))
        return _bin_levels(values, lookup)

    def spread_cuts(self, parts: int) -> Ints:
        """The cuts, by position, that come nearest to dividing the rows into equal parts."""
        below = np.cumsum(self.sizes)[:-1]
        if len(below) < parts:
            return np.arange(len(below))
        wanted = self.sizes.sum() * np.arange(1, parts) / parts
        return np.unique(np.abs(below - wanted[:, None]).argmin(axis=1))


@dataclass(frozen=True, eq=False)
class Bins:
    """`codes[column, row]` for a matrix, with each column's binning."""

    binnings: tuple[Binning, ...]
    codes: Bytes

    @classmethod
    def of(cls, matrix: Matrix, most: int | None = None, n_jobs: int | None = None) -> "Bins":
        """The bins of every column."""
        codes = np.empty(matrix.values.shape, np.uint8)

        def bin_column(position: int) -> Binning:
            binning = Binning.of(matrix.columns[position], Tally.of(matrix.values[position]), most)
            codes[position] = binning.codes(matrix.values[position])
            return binning

        return cls(tuple(run_blocks(bin_column, range(len(codes)), n_jobs=n_jobs)), codes)

    def select(self, columns: list[int], rows: Ints | None = None) -> "Bins":
        """Some columns and rows, with the bins unchanged."""
        codes = self.codes[columns]
        return Bins(
            tuple(self.binnings[position] for position in columns),
            codes if rows is None else np.take(codes, rows, axis=1),
        )


def _windows(tally: Tally, bins: int, *, tails: bool) -> list[tuple[int, int]]:
    """Pairs of positions among the distinct values; one cut is to fall between each pair."""
    last = len(tally) - 1
    if last < bins:
        return [(position, position + 1) for position in range(last)]
    # A value that fills a bin by itself gets cuts on both sides, and weighs no more than one bin.
    heavy = np.flatnonzero(tally.counts >= 2 * tally.rows / bins)
    weights = (
        np.minimum(tally.counts, max(1, (tally.rows - tally.counts[heavy].sum()) // bins))
        if len(heavy)
        else tally.counts
    )
    running = np.cumsum(weights)
    marks = (np.arange(bins) + 0.5) / bins
    if tails:
        outer = [share for share in marks[0] / 2.0 ** np.arange(1, 5) if share * running[-1] >= _ROWS_IN_TAIL]
        marks = np.sort([*outer, *marks, *(1 - share for share in outer)])
    edges = np.searchsorted(running, marks * running[-1]).clip(0, last)
    fences = np.unique(np.concatenate([edges, heavy - 1, heavy, heavy + 1]).clip(0, last)).tolist()
    return list(pairwise(fences))


@kernel
def _bin_numbers(values: Floats, cuts: Floats) -> Bytes:
    codes = np.empty(len(values), np.uint8)
    for row in range(len(values)):
        # Counting beats bisection here: there are few cuts, and no branch to mispredict.
        below = 0
        for position in range(len(cuts)):
            below += cuts[position] < values[row]
        codes[row] = MISSING if np.isnan(values[row]) else below
    return codes


@kernel
def _bin_levels(values: Floats, lookup: Bytes) -> Bytes:
    codes = np.empty(len(values), np.uint8)
    for row in range(len(values)):
        codes[row] = MISSING if np.isnan(values[row]) else lookup[int(values[row])]
    return codes
