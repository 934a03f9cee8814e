"""Selection that is part of fitting a model: the lasso, and the importances of a forest."""

from typing import Any

import numpy as np
from sklearn.linear_model import lasso_path

from assay._estimator.threads import quiet_solvers
from assay._runtime.arrays import Floats
from assay.data import Matrix
from assay.features.goal import Goal
from assay.features.judges import dense
from assay.predict.catalogue import model
from assay.splits.folds import Fold

_PENALTIES = 60


class Lasso:
    """The lasso (Tibshirani, 1996) of the target, or of its classes' indicators, along falling penalties."""

    def __init__(self, matrix: Matrix, goal: Goal) -> None:
        self.numbers, self.sources = dense(matrix)
        self.numbers -= self.numbers.mean(axis=0)
        self.numbers /= np.where((spreads := self.numbers.std(axis=0)) > 1e-12, spreads, 1.0)
        self.width, self.responses = len(matrix.columns), goal.responses().T
        largest = np.linalg.norm(self.numbers.T @ self.responses, axis=1).max(initial=0) / matrix.rows
        smallest = 1e-3 if matrix.rows > len(self.sources) else 3e-2
        self.penalties = max(largest, 1e-12) * np.geomspace(1, smallest, _PENALTIES)

    def scores(self) -> Floats:
        """The penalty under which each column enters, or 0."""
        sizes = np.linalg.norm(self._path(self.numbers, self.responses), axis=0)
        first = (sizes > 0).argmax(axis=1)
        # Between two steps, the input that has grown more entered sooner.
        entries = sizes.any(axis=1) * self.penalties[first] * (1 + 0.01 * sizes[np.arange(len(first)), first])
        scores = np.zeros(self.width)
        np.maximum.at(scores, self.sources, entries)
        return scores

    def penalty(self, folds: list[Fold]) -> float:
        """The largest penalty whose held-out error is within one standard error of the least."""
        errors = np.array([self._errors(fold) for fold in folds])
        means = errors.mean(axis=0)
        allowed = means.min() + errors[:, means.argmin()].std() / np.sqrt(max(len(folds) - 1, 1))
        return float(self.penalties[np.argmax(means <= allowed)])

    def _errors(self, fold: Fold) -> Floats:
        path = self._path(self.numbers[fold.train], self.responses[fold.train])
        misses = self.numbers[fold.test] @ path - self.responses[fold.test].T[:, :, None]
        return np.asarray((misses**2).mean(axis=(0, 1)))

    def _path(self, numbers: Floats, responses: Floats) -> Floats:
        """`weights[response, input, penalty]`."""
        if not numbers.shape[1]:
            return np.zeros((responses.shape[1], 0, _PENALTIES))
        goal = responses[:, 0] if responses.shape[1] == 1 else responses
        with quiet_solvers():
            weights = lasso_path(numbers, goal, alphas=self.penalties, tol=1e-3)[1]
        return np.asarray(weights.reshape(responses.shape[1], -1, _PENALTIES))


def forest(goal: Goal, random_state: Any, n_jobs: int | None) -> Any:
    """The model whose importances count by default. Leaves of a few rows leave noise less to fit."""
    leaf = int(np.clip(len(goal.values) // 200, 1, 20))
    share = 0.3 if goal.numeric else "sqrt"
    return model(
        "forest", min_samples_leaf=leaf, max_features=share, random_state=random_state, n_jobs=n_jobs
    )
