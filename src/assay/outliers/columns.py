"""Outliers by one numeric column at a time. A row scores as its most extreme cell."""

from typing import Any

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_amount
from assay.data import Matrix
from assay.distance.scaling import inverse, moments
from assay.outliers.detector import Detector
from assay.outliers.fences import require_rows


class _ColumnDetector(Detector):
    """A cell scores its distance outside `lows_` to `highs_`, in units of `spreads_`."""

    def _fit_scores(self, X: Any) -> Floats:
        check_amount("threshold", self.threshold)
        matrix = self._learn(X)
        require_rows(matrix.rows)
        self.numeric_ = np.array([column.continuous for column in matrix.columns]) & ~np.isnan(
            matrix.values
        ).all(axis=1)
        if not self.numeric_.any():
            raise AssayError(
                f"{type(self).__name__} needs a column of numbers. The default method takes labels."
            )
        self.lows_, self.highs_, self.spreads_ = self._usual(matrix.values[self.numeric_])
        return self._row_scores(matrix)

    def _new_scores(self, X: Any) -> Floats:
        return self._row_scores(self._encode(X))

    def _row_scores(self, matrix: Matrix) -> Floats:
        return np.asarray(self._cell_scores(matrix).max(axis=1))

    def cell_scores(self, X: Any) -> Floats:
        """The score of each cell, by row and column; 0 for labels and gaps."""
        return self._cell_scores(self._encode(X))

    def _cell_scores(self, matrix: Matrix) -> Floats:
        values, scores = matrix.values[self.numeric_].T, np.zeros(matrix.values.shape[::-1])
        outside = np.fmax(np.fmax(self.lows_ - values, values - self.highs_), 0)
        # A change in a constant column scores as it would have in one fitted row.
        changed = (outside > 0) * np.sqrt(len(getattr(self, "scores_", ())))
        scores[:, self.numeric_] = np.where(self.spreads_ > 0, outside * inverse(self.spreads_), changed)
        return scores

    def _cut_off(self) -> float:
        return float(self.threshold)

    def _usual(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        raise NotImplementedError


class ZScore(_ColumnDetector):
    """Standard deviations (divisor n) from the mean."""

    def __init__(self, threshold: float = 3.0, *, contamination: str | float = "auto") -> None:
        self.threshold = threshold
        self.contamination = contamination

    def _usual(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        means, deviations = moments(values)
        return means, means, deviations


class IQR(_ColumnDetector):
    """Interquartile ranges beyond the nearer quartile (Tukey, 1977). Where they are equal, deviations."""

    def __init__(self, threshold: float = 1.5, *, contamination: str | float = "auto") -> None:
        self.threshold = threshold
        self.contamination = contamination

    def _usual(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        lower, upper = np.nanquantile(values, [0.25, 0.75], axis=1)
        return lower, upper, np.where(upper > lower, upper - lower, moments(values)[1])
