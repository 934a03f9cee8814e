"""Columns as one byte a cell, finely enough that a tree loses nothing by it."""

from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Bytes, Floats, Mask
from assay.data import Kind, Matrix
from assay.splits.tally import Tally

_MOST = 254


@dataclass(frozen=True, eq=False)
class Grid:
    """`marks` are each column's cuts, or its commonest levels where it is `nominal`.

    Code 0 is a gap, and the last code is any other level. Where training had no gap, `fills` stand in.
    """

    nominal: Mask
    marks: tuple[Floats, ...]
    fills: Floats

    @classmethod
    def of(cls, matrix: Matrix) -> "Grid":
        """The grid of some training rows."""
        nominal = np.array([column.kind == Kind.NOMINAL for column in matrix.columns])
        marks, fills = [], np.full(len(nominal), np.nan)
        for position, values in enumerate(matrix.values):
            tally = Tally.of(values)
            marks.append(_commonest(tally) if nominal[position] else _cuts(tally))
            if tally.rows == matrix.rows:
                fills[position] = (
                    tally.values[tally.counts.argmax()] if nominal[position] else tally.quantile(0.5)
                )
        return cls(nominal, tuple(marks), fills)

    def codes(self, matrix: Matrix) -> Bytes:
        """`codes[column, row]`."""
        codes = np.empty(matrix.values.shape, np.uint8)
        for position, (marks, cells) in enumerate(zip(self.marks, matrix.values, strict=True)):
            gaps = np.isnan(cells) | (
                matrix.columns[position].categorical & (cells < 0) & ~self.nominal[position]
            )
            values = np.where(gaps, self.fills[position], cells)
            places = np.searchsorted(marks, values)
            if self.nominal[position]:
                places[np.append(marks, np.nan)[places] != values] = len(marks)
            codes[position] = np.where(np.isnan(values), 0, places + 1)
        return codes


def _commonest(tally: Tally) -> Floats:
    return np.sort(tally.values[np.argsort(-tally.counts, kind="stable")[:_MOST]])


def _cuts(tally: Tally) -> Floats:
    """Midpoints: between all values, or at even steps through both the rows and the distinct values."""
    gaps = np.arange(len(tally) - 1)
    if len(gaps) > _MOST:
        steps = np.arange(1, _MOST // 2 + 1) / (_MOST // 2 + 1)
        by_rows = np.searchsorted(tally.running, steps * tally.rows).clip(max=len(gaps) - 1)
        gaps = np.union1d(by_rows, (steps * len(gaps)).astype(np.int64))
    return tally.values[gaps] / 2 + tally.values[gaps + 1] / 2
