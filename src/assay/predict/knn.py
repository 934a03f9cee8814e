"""Prediction from the nearest rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from sklearn.utils.validation import check_is_fitted

from assay._estimator.dense import mean_and_deviation
from assay._estimator.tasks import EitherTask, classifies
from assay._estimator.weights import are_counts
from assay._runtime.arrays import Floats, Ints
from assay._runtime.lazy import lazy
from assay._runtime.parameters import check_choice, check_count
from assay._runtime.recall import tell
from assay._runtime.words import counted, printable
from assay.conditions.condition import spell
from assay.data import Matrix
from assay.distance.formula import LOOKUP
from assay.distance.metrics import Metric
from assay.distance.scaling import inverse
from assay.distance.search import Index, locations
from assay.distance.space import Space

_POWERS = {"uniform": 0, "distance": 1, "squared": 2}
_WEIGHING = {"uniform": "", "distance": ", weighed by 1 / distance", "squared": ", weighed by 1 / distance²"}
_METRICS = {"auto": "Euclidean, on standardised columns", "gower": "Gower's, which takes labels and gaps"}
# Distances that are equal on paper may differ in their last digits.
_TIE = 1e-10
_BLOCK_CELLS = 2**21


class KNN(EitherTask):
    """The vote of the `n_neighbors` nearest rows, or the mean of their numbers (Cover and Hart, 1967).

    `weights` is "uniform", "distance" (1 / d) or "squared" (1 / d²). Sample weights that are counts repeat
    a row, and any others multiply its vote. Rows tied at the last place share it equally, so the order of
    rows never matters. Equal rows are kept once: `copies_` counts them, and `totals_` sums their votes.
    """

    space_: Space

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: str = "uniform",
        metric: str | Metric = "auto",
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.metric = metric
        self.task = task
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Index the rows that have a target."""
        check_count("n_neighbors", self.n_neighbors)
        check_choice("weights", self.weights, _POWERS)
        points, target, weights = self._learn_target(X, y, sample_weight)
        space = replace(self.space_, points=points.values)
        if sample_weight is not None and space.metric.name == "auto":
            space = _standardised(space, weights)
        self.space_, places, self.copies_ = locations(space)
        if are_counts(weights):
            self.copies_ = np.bincount(places, weights).astype(np.int64)
        if classifies(self):
            shape = (len(self.copies_), len(self.classes_))
            cells = np.ravel_multi_index((places, target.astype(np.int64)), shape)
            self.totals_ = np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)
        else:
            self.totals_ = np.column_stack(
                [np.bincount(places, weights * target), np.bincount(places, weights)]
            )
        self._index = Index.of(self.space_, self.n_jobs)
        return self

    def __str__(self) -> str:
        if not hasattr(self, "totals_"):
            return repr(self)
        rows, metric = int(self.copies_.sum()), self.space_.metric.name
        return printable(
            f"Nearest neighbours: {self.target_name_} is the {'vote' if classifies(self) else 'mean'} of the "
            f"{min(self.n_neighbors, rows):,} nearest of {counted(rows, 'row')}{_WEIGHING[self.weights]}. "
            f"The distance is {_METRICS.get(metric, metric)}, over {counted(self.n_features_in_, 'column')}."
        )

    def to_polars(self) -> pl.DataFrame:
        """The weight of the stored rows in each class; for a number, their weight and mean."""
        check_is_fitted(self)
        sums = self.totals_.sum(axis=0)
        if classifies(self):
            return pl.DataFrame({"class": list(map(spell, self.classes_.tolist())), "rows": sums})
        return pl.DataFrame({"rows": sums[1], "mean": sums[0] / sums[1]})

    def check_stored(self) -> None:
        """Stop unless the points, the formula and the votes fit together."""
        space, how = self.space_, self.space_.how
        sizes = {len(how.terms), len(how.scales), len(how.weights), len(space.points)}
        fitting = len(sizes) == 1 and 0 < space.rows == len(self.copies_) == len(self.totals_)
        if space.metric.name in ("levenshtein", "precomputed"):
            known = len(self.columns_ if space.metric.name == "precomputed" else space.columns[0].levels)
            inside = (space.points >= 0) & (space.points < min(known, *how.table.shape))
            fitting = fitting and len(space.points) == 1 and bool(inside.all())
        elif LOOKUP in how.terms or len(space.points) != len(space.columns) + (
            space.metric.name in ("cosine", "pearson")
        ):
            fitting = False
        if not fitting or space.columns != self.columns_:
            raise ValueError("the stored rows do not match their distance")

    @lazy
    def _index(self) -> Index:
        return Index.of(self.space_, self.n_jobs)

    def _learn(self, X: Any) -> Matrix:
        self.space_ = self._learn_space(X, self.metric)
        return Matrix(self.space_.columns, self.space_.points)

    def _answers(self, X: Any) -> Floats:
        check_is_fitted(self)
        distinct, places, _ = locations(self._queries(X))
        size = max(1, _BLOCK_CELLS // (8 * self.n_neighbors))
        blocks = np.split(np.arange(distinct.rows), range(size, distinct.rows, size))
        sums = np.concatenate([self._votes(distinct.take(block)) for block in blocks])[places]
        return np.asarray(
            sums / sums.sum(axis=1, keepdims=True) if classifies(self) else sums[:, 0] / sums[:, 1]
        )

    def _queries(self, X: Any) -> Space:
        # A row with no value at all ties with every row, and so gets the overall answer.
        plain = self.space_.metric.name == "auto"
        return replace(self.space_, points=self._encode(X).values) if plain else self._place(X)

    def _votes(self, queries: Space) -> Floats:
        """Each query's weighted sum of its neighbours' `totals_`."""
        count, power = min(self.n_neighbors, int(self.copies_.sum())), _POWERS[self.weights]
        sums = np.empty((queries.rows, self.totals_.shape[1]))
        for asked, distances, points, radii in self._candidates(queries, count):
            weights = seats(distances, self.copies_[points], radii, count) * nearness(distances, power)
            tell("votes", queries, points, weights)
            starts = np.arange(len(asked) + 1) * points.shape[1]
            sums[asked] = (
                csr_array((weights.ravel(), points.ravel(), starts), (len(asked), self.space_.rows))
                @ self.totals_
            )
        return sums

    def _candidates(self, queries: Space, count: int) -> Iterator[tuple[Ints, Floats, Ints, Floats]]:
        """Queries, with the distances and points of a list that holds all within the radius of each."""
        asked, stored = np.arange(queries.rows), self.space_.rows
        for width in (min(count + 3, stored), min(4 * count + 32, stored)):
            distances, points = self._index.nearest(width, queries.take(asked), self.n_jobs)
            last = (np.cumsum(self.copies_[points], axis=1) >= count).argmax(axis=1)
            radii = distances[np.arange(len(asked)), last]
            whole = (distances[:, -1] > radii * (1 + _TIE)) | (width == stored)
            yield asked[whole], distances[whole], points[whole], radii[whole]
            asked, radii = asked[~whole], radii[~whole]
            if not len(asked):
                return
        # So many points tie for these that measuring them all is quicker than a longer search.
        size = max(1, _BLOCK_CELLS // stored)
        for block in (slice(start, start + size) for start in range(0, len(asked), size)):
            distances = queries.take(asked[block]).distances(self.space_, self.n_jobs)
            yield asked[block], distances, np.broadcast_to(np.arange(stored), distances.shape), radii[block]


def _standardised(space: Space, weights: Floats) -> Space:
    """The space whose columns are scaled by their weighted deviations."""
    deviations = np.array([mean_and_deviation(values, weights)[1] for values in space.points])
    return replace(space, how=space.how._replace(scales=inverse(deviations)))


def seats(distances: Floats, copies: Ints, radii: Floats, count: int) -> Floats:
    """The share of a vote for each row at each point: 1 inside the radius, and what is left on its edge."""
    inside = distances < radii[:, None] * (1 - _TIE)
    edge = ~inside & (distances <= radii[:, None] * (1 + _TIE))
    left = count - (copies * inside).sum(axis=1, keepdims=True)
    return np.asarray(inside + edge * left / (copies * edge).sum(axis=1, keepdims=True))


def nearness(distances: Floats, power: int) -> Floats | float:
    """1 / distance to a power, relative to the nearest. Exact matches, if any, take all the weight."""
    if not power:
        return 1.0
    least = distances.min(axis=1, keepdims=True)
    return np.asarray(
        np.divide(least, distances, out=np.ones_like(distances), where=distances > least) ** power
    )
