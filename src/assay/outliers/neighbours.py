"""Outliers by their neighbours."""

from typing import Any

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.kernel import kernel
from assay._runtime.lazy import lazy
from assay._runtime.parameters import check_count
from assay._runtime.recall import remember
from assay.distance.metrics import Metric
from assay.distance.search import Index, Neighbourhoods, locations
from assay.distance.space import Space
from assay.outliers.detector import Detector
from assay.outliers.fences import fence_in, require_rows


class _NeighbourDetector(Detector):
    space_: Space

    def __init__(
        self,
        n_neighbors: int = 20,
        *,
        metric: str | Metric = "auto",
        contamination: str | float = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.contamination = contamination
        self.n_jobs = n_jobs

    def _learn_rows(self, X: Any) -> Space:
        space = self._learn_space(X, self.metric)
        require_rows(space.rows)
        self.n_neighbors_ = min(check_count("n_neighbors", self.n_neighbors), space.rows - 1)
        return space

    @lazy
    def _index(self) -> Index:
        return Index.of(self.space_, self.n_jobs)


class KNNDistance(_NeighbourDetector):
    """The distance to the k-th nearest other row (Ramaswamy, Rastogi and Shim, 2000)."""

    def check_stored(self) -> None:
        """Raise ValueError unless the rows have the model's columns, and as many neighbours."""
        self._check_stored(self.space_, sound=0 < self.n_neighbors_ < self.space_.rows)

    def _fit_scores(self, X: Any) -> Floats:
        self.space_ = self._learn_rows(X)
        self._index = Index.of(self.space_, self.n_jobs)
        return self._index.nearest(self.n_neighbors_, None, self.n_jobs)[0][:, -1].copy()

    def _new_scores(self, X: Any) -> Floats:
        queries = self._place(X)
        distances = self._index.nearest(self.n_neighbors_ + 1, queries, self.n_jobs)[0]
        return np.where(distances[:, 0] == 0, distances[:, -1], distances[:, -2])

    def _cut_off(self) -> float:
        return fence_in(self.space_, self.scores_)


class LOF(_NeighbourDetector):
    """The local outlier factor (Breunig, Kriegel, Ng and Sander, 2000): about 1 inside a cluster.

    All rows tied at the k-distance are neighbours. That distance reaches the k-th distinct other location,
    as the paper proposes for duplicates, so scores stay finite and do not depend on the order of rows.
    `space_` holds the distinct rows, each with its `counts_`, `reaches_`, `spacings_` and `factors_`.
    """

    def check_stored(self) -> None:
        """Raise ValueError unless each distinct row has its figures."""
        shapes = {one.shape for one in (self.counts_, self.reaches_, self.spacings_, self.factors_)}
        self._check_stored(self.space_, sound=shapes == {(self.space_.rows,)} and self.n_neighbors_ > 0)

    def _fit_scores(self, X: Any) -> Floats:
        distinct, places, self.counts_ = locations(self._learn_rows(X))
        self.space_ = distinct
        remember(self, places)
        self._index = Index.of(distinct, self.n_jobs)
        self.reaches_, self.spacings_, self.factors_ = *np.zeros((2, distinct.rows)), np.ones(distinct.rows)
        if distinct.rows == 1:
            return np.ones(len(places))
        around, copies = self._index.neighbourhoods(self.n_neighbors_, None, self.n_jobs), self.counts_ - 1
        for part in around:
            self.reaches_[part.queries] = part.distances[np.arange(len(part.sizes)), part.sizes - 1]
        self.spacings_ = self._means(around, self.reaches_, copies, reachability=True)
        self.factors_ = self._factors(around, self.spacings_, copies)
        return self.factors_[places]

    def _new_scores(self, X: Any) -> Floats:
        queries = self._place(X)
        around = self._index.neighbourhoods(self.n_neighbors_, queries, self.n_jobs)
        copies = np.zeros(queries.rows, np.int64)
        factors = self._factors(around, self._means(around, self.reaches_, copies, reachability=True), copies)
        return np.where(around[0].distances[:, 0] == 0, self.factors_[around[0].rows[:, 0]], factors)

    def _cut_off(self) -> float:
        return 3.0

    def _factors(self, around: list[Neighbourhoods], spacings: Floats, copies: Ints) -> Floats:
        """The neighbours' mean density over each query's own. A spacing is one over a density."""
        # A spacing is 0 only where every row is alike. Any other row is then as strange as can be told.
        densities = self._means(around, 1 / np.maximum(self.spacings_, 1e-150), copies, reachability=False)
        return np.where(spacings > 0, densities * spacings, 1.0)

    def _means(
        self, around: list[Neighbourhoods], values: Floats, copies: Ints, *, reachability: bool
    ) -> Floats:
        means = np.empty(len(copies))
        for part in around:
            _average(part, values, self.counts_, copies, reachability, means)
        return means


@kernel
def _average(
    part: Neighbourhoods, values: Floats, counts: Ints, copies: Ints, reachability: bool, means: Floats
) -> None:
    """The mean value of each query's neighbours and copies. A `reachability` is at least the distance."""
    for slot in range(len(part.queries)):
        query = part.queries[slot]
        weight = copies[query]
        total = weight * values[query] if weight else 0.0
        for at in range(part.sizes[slot]):
            row = np.uint64(part.rows[slot, at])
            total += counts[row] * max(values[row], part.distances[slot, at] * reachability)
            weight += counts[row]
        means[query] = total / weight
