"""The three models that are fitted on one fold's training rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from assay._estimator.dense import Dense
from assay._runtime.arrays import Floats
from assay.data import Column, Matrix
from assay.data.prose import derive
from assay.predict.blend.ensembles import Trees, chances
from assay.predict.blend.grid import Grid

MEMBERS = ("linear model", "forest", "boosting")


@dataclass(frozen=True, eq=False)
class Plane:
    """A linear model: `weights[input, output]`, and an intercept for each output."""

    encoding: Dense
    weights: Floats
    intercepts: Floats

    @classmethod
    def of(cls, matrix: Matrix, targets: Floats, *, classes: bool) -> "Plane":
        """Ridge regression, or logistic regression on class flags."""
        encoding, outputs = Dense.of(matrix), targets.shape[1]
        goal = targets.argmax(axis=1) if outputs > 1 else targets[:, 0]
        weights, intercepts = np.zeros((encoding.width, outputs)), np.full(outputs, -30.0 * classes)
        if np.ptp(goal) == 0 or not encoding.width:
            means = targets.mean(axis=0)
            return cls(encoding, weights, np.log((means + 1e-9) / (1 - means + 1e-9)) if classes else means)
        model = (LogisticRegression(C=0.5, tol=1e-3) if classes else Ridge(2.0)).fit(
            _inputs(encoding, matrix), goal
        )
        slopes = np.atleast_2d(model.coef_)
        # A class that these rows lack keeps its low intercept. Of just two, the first is the zero.
        present = model.classes_ if outputs > 1 else np.zeros(1, np.int64)
        intercepts[present] = 0
        weights[:, present[-len(slopes) :]], intercepts[present[-len(slopes) :]] = slopes.T, model.intercept_
        return cls(encoding, weights, intercepts)

    def predict(self, matrix: Matrix) -> Floats:
        """`scores[row, output]`."""
        matrix = derive(matrix, [part.column for part in self.encoding.parts])
        return np.asarray(_inputs(self.encoding, matrix) @ self.weights + self.intercepts)


def _inputs(encoding: Dense, matrix: Matrix) -> Any:
    return encoding.sparse(matrix) if encoding.width > 4 * len(encoding.parts) else encoding(matrix)


@dataclass(frozen=True, eq=False)
class Panel:
    """`limits` are the lowest and highest target, past which no member may predict. None for classes.

    `columns` are the trees' own, if they spell out a text.
    """

    grid: Grid
    plane: Plane
    forest: Trees
    boosted: Trees
    limits: tuple[float, float] | None
    columns: tuple[Column, ...] = ()

    def predict(self, matrix: Matrix, mix: Floats) -> Floats:
        """`answers[row, output]`: the members' own, weighted by `mix`."""
        codes, nominal = self.grid.codes(derive(matrix, self.columns)), self.grid.nominal
        members: tuple[Callable[[], Floats], ...] = (
            lambda: finished(self.plane.predict(matrix), self.limits),
            lambda: self.forest.predict(codes, nominal),
            lambda: finished(self.boosted.predict(codes, nominal), self.limits),
        )
        return np.asarray(sum(share * member() for share, member in zip(mix, members, strict=True) if share))

    def check_stored(self) -> None:
        """Raise unless the trees fit the grid."""
        for trees in (self.forest, self.boosted):
            trees.check(len(self.grid.marks), len(self.plane.intercepts))


def finished(scores: Floats, limits: tuple[float, float] | None) -> Floats:
    """Log-odds as probabilities, or amounts kept within their limits."""
    return chances(scores) if limits is None else scores.clip(*limits)
