"""Columns cut into a few groups each, without looking at any target."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Bytes, Floats, Ints, Mask
from assay.data import Column, Kind, Matrix
from assay.quality.pairs import spread_rows
from assay.splits.bins import MISSING, Binning
from assay.splits.tally import Tally

MOST_LEVELS = 250
_FEWEST_IN_LEVEL = 3
_SORTED_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Coded:
    """`codes[column, row]` is below `sizes[column]`, and the last code of each column is for its gaps."""

    codes: Bytes
    sizes: Ints
    ordered: Mask

    @classmethod
    def of(cls, matrix: Matrix, parts: int, levels: int = MOST_LEVELS) -> "Coded":
        """Numbers in up to `parts` equal parts. Labels that are rare, or past `levels`, share a code."""
        codes, sizes = np.empty(matrix.values.shape, np.uint8), np.empty(len(matrix.columns), np.int64)
        ordered = np.array([column.kind != Kind.NOMINAL for column in matrix.columns], bool)
        for position, values in enumerate(matrix.values):
            coded = in_parts(values, parts) if ordered[position] else by_level(values, levels)
            codes[position], sizes[position] = coded
        return cls(codes, sizes, ordered)


def part_of(matrix: Matrix, columns: Sequence[int] | Ints, rows: Ints | None = None) -> Matrix:
    """Some columns of a matrix, on all of its rows or some."""
    positions = np.asarray(columns, np.int64)
    values = matrix.values[positions] if rows is None else matrix.values[np.ix_(positions, rows)]
    return Matrix(tuple(matrix.columns[position] for position in positions), values)


def in_parts(values: Floats, parts: int) -> tuple[Bytes, int]:
    """The equal part that each value lies in, and the number of codes. Equal values stay together."""
    tally = Tally.of(values[spread_rows(len(values), _SORTED_ROWS)] if len(values) > _SORTED_ROWS else values)
    cuts = tally.values[_last_of_parts(tally, parts)]
    binning = Binning(Column("", Kind.NUMERIC), cuts, np.empty(0), np.empty(0, np.int64))
    return np.minimum(binning.codes(values), len(cuts) + 1), len(cuts) + 2


def by_level(values: Floats, most: int) -> tuple[Bytes, int]:
    """A code for each of the commonest levels and one for the others, and the number of codes."""
    levels = np.fmax(values, -1).astype(np.int64)
    counts = np.bincount(levels + 1)[1:]
    common = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts >= _FEWEST_IN_LEVEL))]
    lookup = np.full(len(counts) + 1, len(common), np.uint8)
    lookup[common], lookup[-1] = np.arange(len(common)), min(len(common) + 1, MISSING)
    return lookup[levels], len(common) + 2


def rank_scores(sizes: Floats) -> Floats:
    """The middle rank of each of some ordered groups, with a mean of 0 and a variance of 1 over the rows."""
    middles = np.cumsum(sizes) - sizes / 2 - sizes.sum() / 2
    return np.asarray(middles / (np.sqrt(sizes @ middles**2 / max(sizes.sum(), 1)) or 1.0))


def _last_of_parts(tally: Tally, parts: int) -> Ints:
    if len(tally) <= parts:
        return np.arange(len(tally) - 1)
    below, wanted = tally.running[:-1], tally.rows * np.arange(1, parts) / parts
    after = np.searchsorted(below, wanted).clip(1, len(below) - 1)
    return np.unique(after - (wanted - below[after - 1] < below[after] - wanted))
