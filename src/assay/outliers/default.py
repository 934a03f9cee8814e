"""The default detector."""

from typing import Any

import numpy as np

from assay._estimator.threads import run_alone
from assay._runtime.arrays import Floats
from assay._runtime.blocks import spans
from assay.data import Matrix
from assay.outliers.cells import Checks
from assay.outliers.detector import Detector, far_fence, require_rows
from assay.outliers.reasons import Reasons, explain
from assay.outliers.remoteness import Remoteness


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
        return explain(matrix, positions, self.checks_, fitted=self._remoteness.rows)

    def _fit_scores(self, X: Any) -> Floats:
        matrix, generator = self._learn(X), self._generator()
        require_rows(matrix.rows)
        self._remoteness = Remoteness.of(matrix, generator)
        self.checks_ = Checks.of(matrix, generator, self.n_jobs)
        distances = self._remoteness(matrix, self.n_jobs)
        # Adding one deviation steadies the logarithms. A row must also be three further out than most.
        least = float(np.median(distances)) + 3 / len(matrix.columns)
        self._fence = max(far_fence(distances + 1, 1.5) - 1, least)
        return self._combined(matrix, distances)

    def _new_scores(self, X: Any) -> Floats:
        matrix = self._encode(X)
        return self._combined(matrix, self._remoteness(matrix, self.n_jobs))

    def _cut_off(self) -> float:
        return 1.0

    def _combined(self, matrix: Matrix, distances: Floats) -> Floats:
        def greatest(span: tuple[int, int]) -> Floats:
            return self.checks_.surprises(matrix.values[:, slice(*span)])

        blocks = spans(matrix.rows, 50 * len(matrix.columns))
        surprises = np.concatenate(run_alone(greatest, blocks, self.n_jobs, "checking cells"))
        # Below its cut-off, a surprise is mostly noise. Above, it grows slowly, as errors have long tails.
        return np.maximum(
            distances / self._fence, np.where(surprises > 1, 1 + np.log(np.maximum(surprises, 1)), 0)
        )
