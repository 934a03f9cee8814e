"""How strongly each two columns go together: Pearson, chi-square, Cramer's V and information gain."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from assay._runtime.arrays import Bytes, Floats, Ints
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.kernel import kernel
from assay.data.matrix import Matrix
from assay.measures.dependence import chi_square, column_totals, cramers_v, information_gain, used_shape
from assay.measures.impurity import total
from assay.splits.bins import MISSING, Binning, Bins
from assay.splits.counts import cross_table

MOST_PAIRS = 1000
MOST_COLUMNS = 2500
_STEPS = 20_000_000
_FEWEST_ROWS = 1000
_PARTS = 6


@dataclass(frozen=True)
class Pair:
    """Measured on the `rows` rows that have both values, with numbers cut into up to six equal parts."""

    columns: tuple[str, str]
    rows: int
    pearson: float | None
    chi_square: float
    degrees_of_freedom: int
    p_value: float
    cramers_v: float
    information_gain: float

    def to_dict(self) -> dict[str, Any]:
        """The form that JSON output takes."""
        return {**vars(self), "columns": list(self.columns)}


def measure_pairs(matrix: Matrix, bins: Bins, n_jobs: int | None = None) -> tuple[list[Pair], int]:
    """The strongest pairs, and the rows used: an even sample where pairs times rows is large."""
    usable = [position for position, binning in enumerate(bins.binnings) if len(binning.sizes) > 1][
        :MOST_COLUMNS
    ]
    left, right = np.triu_indices(len(usable), 1)
    if not len(left):
        return [], matrix.rows
    rows = spread_rows(matrix.rows, max(_FEWEST_ROWS, _STEPS // len(left)))
    lookups = [_coarse(bins.binnings[position]) for position in usable]
    codes = np.stack(
        [lookup[bins.codes[position, rows]] for lookup, position in zip(lookups, usable, strict=True)]
    )
    sizes = np.array([lookup[lookup < MISSING].max() + 1 for lookup in lookups], np.int64)

    def measure(span: tuple[int, int]) -> Floats:
        return _measure(codes, sizes, left[slice(*span)], right[slice(*span)])

    blocks = spans(len(left), 4 * (len(rows) + 10 * float(sizes.mean()) ** 2))
    measured = np.concatenate(run_blocks(measure, blocks, n_jobs=n_jobs, label="comparing columns"))
    # Cramer's V less what chance alone gives, so that many-level columns do not crowd the top.
    chi, freedom, strength = measured[:, 1:4].T
    best = np.argsort(-strength * np.sqrt((1 - freedom / np.maximum(chi, 1e-9)).clip(0)), kind="stable")[
        :MOST_PAIRS
    ]
    pairs = np.array(usable)[np.stack([left[best], right[best]], axis=1)]
    return _described(matrix, rows, pairs, measured[best]), len(rows)


def spread_rows(rows: int, most: int) -> Ints:
    """Up to `most` row positions, one from each equal stretch, placed so that no period can bias them."""
    if rows <= most:
        return np.arange(rows)
    edges = np.arange(most + 1) * rows // most
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


def pearson(left: Floats, right: Floats) -> float | None:
    """The correlation over the rows that have both values; None where either is constant there."""
    found = _pearson(left, right)
    return min(1.0, max(-1.0, found)) if math.isfinite(found) else None


@kernel
def _pearson(left: Floats, right: Floats) -> float:
    rows = 0
    mean_left = mean_right = size_left = size_right = 0.0
    for row in range(len(left)):
        if not (np.isnan(left[row]) or np.isnan(right[row])):
            rows += 1
            mean_left, size_left = mean_left + left[row], max(size_left, abs(left[row]))
            mean_right, size_right = mean_right + right[row], max(size_right, abs(right[row]))
    mean_left, mean_right, unit_left, unit_right = (
        mean_left / rows,
        mean_right / rows,
        1 / size_left,
        1 / size_right,
    )
    product = square_left = square_right = 0.0
    for row in range(len(left)):
        one, other = (left[row] - mean_left) * unit_left, (right[row] - mean_right) * unit_right
        if not np.isnan(one * other):
            product, square_left, square_right = (
                product + one * other,
                square_left + one * one,
                square_right + other * other,
            )
    # What is left of a constant after taking away its mean is rounding error.
    varies = rows > 2 and min(square_left, square_right) > rows * 1e-26
    return product / math.sqrt(square_left * square_right) if varies else np.nan


def _coarse(binning: Binning) -> Bytes:
    lookup = np.full(256, MISSING, np.uint8)
    positions = np.arange(len(binning.sizes))
    lookup[positions] = (
        np.searchsorted(binning.spread_cuts(_PARTS), positions) if binning.column.continuous else positions
    )
    return lookup


def _described(matrix: Matrix, rows: Ints, pairs: Ints, measured: Floats) -> list[Pair]:
    from scipy.special import chdtrc

    numeric = {
        position: matrix.values[position, rows]
        for position in np.unique(pairs)
        if matrix.columns[position].continuous or matrix.columns[position].levels == (0, 1)
    }
    return [
        Pair(
            (matrix.columns[left].name, matrix.columns[right].name),
            int(used),
            pearson(numeric[left], numeric[right]) if left in numeric and right in numeric else None,
            chi,
            int(freedom),
            float(chdtrc(freedom, chi)) if freedom else 1.0,
            min(strength, 1.0),
            gain,
        )
        for (left, right), (used, chi, freedom, strength, gain) in zip(pairs, measured.tolist(), strict=True)
    ]


@kernel
def _measure(codes: Bytes, sizes: Ints, left: Ints, right: Ints) -> Floats:
    measured = np.empty((len(left), 5))
    for pair in range(len(left)):
        table = cross_table(codes[left[pair]], codes[right[pair]], sizes[left[pair]], sizes[right[pair]])
        rows, columns = used_shape(table)
        measured[pair, 0] = total(column_totals(table))
        measured[pair, 1] = chi_square(table)
        measured[pair, 2] = (rows - 1) * (columns - 1) if rows else 0
        measured[pair, 3] = cramers_v(table)
        measured[pair, 4] = information_gain(table)
    return measured
