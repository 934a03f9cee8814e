"""The default detector."""

from typing import Any

import numpy as np

from assay._runtime.arrays import Floats
from assay.data import Matrix
from assay.outliers.detector import Detector
from assay.outliers.reasons import Reasons, explain
from assay.outliers.strangeness import Strangeness, fitted_rows


class Outliers(Detector):
    """Finds rows far from the others, and cells that break what the other columns imply, in linear time.

    A score above 1 is past the cut-off of one test or the other. `explain` names the cells.
    """

    def __init__(
        self, *, contamination: str | float = "auto", random_state: Any = 0, n_jobs: int | None = None
    ) -> None:
        self.contamination = contamination
        self.random_state = random_state
        self.n_jobs = n_jobs

    def explain(self, X: Any, rows: Any = None) -> Reasons:
        """For the rows of `X` that `rows` picks, or all: the oddest cell, and what was expected."""
        matrix = self._encode(X)
        chosen = np.ones(matrix.rows, np.bool_) if rows is None else np.asarray(rows)
        positions = np.flatnonzero(chosen) if chosen.dtype == np.bool_ else chosen.astype(np.int64)
        model = self.strangeness_
        return explain(matrix.take(positions), positions, model.remoteness.rows, model.checks)

    def check_stored(self) -> None:
        """Raise ValueError unless every part has the model's columns."""
        model = self.strangeness_
        sound = len(model.checks.grid.marks) == len(self.columns_)
        self._check_stored(model.remoteness.samples, model.isolation.pool, sound=sound)

    def _fit_scores(self, X: Any) -> Floats:
        matrix, generator = self._learn(X), self._generator()
        sample = matrix.take(fitted_rows(matrix.rows, len(matrix.columns), generator))
        self.strangeness_ = Strangeness.of(sample, matrix.rows, generator, self.n_jobs)
        return self._scores(matrix)

    def _new_scores(self, X: Any) -> Floats:
        return self._scores(self._encode(X))

    def _cut_off(self) -> float:
        return 1.0

    def _scores(self, matrix: Matrix) -> Floats:
        return self.strangeness_.scores(lambda rows: matrix.values[:, rows], matrix.rows, self.n_jobs)
