"""Which of two cells that contradict each other is wrong, by what the remaining columns say of each.

If a wrong cell holds a random value of its column, the odds that it is the first are how much the remaining
columns raise the chance of the second's value, over how much they raise that of the first's.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from assay._runtime.arrays import Floats
from assay.data import Matrix
from assay.distance.scaling import Embedding, huang

_MOST_AXES, _RIDGE = 60, 5.0


@dataclass(frozen=True, eq=False)
class Witnesses:
    """Typical `rows`, with numbers as normal scores, and their `coordinates[axis, row]`."""

    rows: Matrix
    embedding: Embedding
    coordinates: Floats

    @classmethod
    def of(cls, rows: Matrix) -> "Witnesses":
        """The witnesses among some typical rows."""
        scored = Matrix(rows.columns, _scored(rows, rows.values))
        embedding = Embedding.of(scored.values, huang(scored))
        return cls(rows, embedding, embedding(scored.values))

    def support(self, column: int, rival: int, values: Floats) -> Floats:
        """For each row: the log of how much all but the `rival` raise the chance of its value in `column`."""
        asked, known = _scored(self.rows, values), self.rows.values[column]
        if self.rows.columns[column].categorical:
            levels, places = np.unique(asked[column], return_inverse=True)
            goals = (known == levels[:, None]).astype(np.float64)
            shares = (goals.sum(axis=1)[places] + 1) / len(known)
            raised = self._regress(goals, (column, rival), asked)[0][places, np.arange(len(places))]
            return np.asarray(np.log(np.clip(1 + raised / shares, 0.2, 1 / shares + 0.2)))
        goal = np.nan_to_num(_normal_scores(known, known))
        raised, left = self._regress(goal[None], (column, rival), asked)
        variance = max(float(left.var()), 0.05)
        return np.asarray(
            (asked[column] ** 2 - (asked[column] - raised[0]) ** 2 / variance - np.log(variance)) / 2
        )

    def _regress(self, goals: Floats, without: tuple[int, int], asked: Floats) -> tuple[Floats, Floats]:
        """How far above its mean each goal is predicted to be in the asked rows, and what the fit leaves."""
        goals = goals - goals.mean(axis=1, keepdims=True)
        others = np.flatnonzero(~np.isin(self.embedding.sources, without))
        axes = others[np.argsort(-np.abs(goals @ self.coordinates.T).max(axis=0)[others])[:_MOST_AXES]]
        design = self.coordinates[axes]
        slopes = np.linalg.solve(design @ design.T + _RIDGE * np.eye(len(axes)), design @ goals.T).T
        return slopes @ self.embedding.take(axes)(asked), goals - slopes @ design


def _scored(rows: Matrix, values: Floats) -> Floats:
    parts = zip(rows.columns, rows.values, values, strict=True)
    return np.array(
        [own if column.categorical else _normal_scores(known, own) for column, known, own in parts]
    )


def _normal_scores(among: Floats, values: Floats) -> Floats:
    known = np.sort(among[~np.isnan(among)])
    ranks = np.searchsorted(known, values) + np.searchsorted(known, values, "right") + 1
    return np.where(np.isnan(values), np.nan, ndtri(ranks / (2 * len(known) + 2)))
