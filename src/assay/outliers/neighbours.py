"""Outliers by their neighbours."""

from typing import Any

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.kernel import kernel
from assay._runtime.parameters import check_count
from assay.distance.metrics import Metric
from assay.distance.search import Index, Neighbourhoods, locations
from assay.distance.space import Space
from assay.outliers.detector import Detector, require_rows


class _NeighbourDetector(Detector):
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

    def _index(self, X: Any) -> Space:
        self.space_ = self._learn_space(X, self.metric)
        require_rows(self.space_.rows)
        self.n_neighbors_ = min(check_count("n_neighbors", self.n_neighbors), self.space_.rows - 1)
        return self.space_


class KNNDistance(_NeighbourDetector):
    """The distance to the k-th nearest other row (Ramaswamy, Rastogi and Shim, 2000)."""

    def _fit_scores(self, X: Any) -> Floats:
        self.index_ = Index.of(self._index(X), self.n_jobs)
        return self.index_.nearest(self.n_neighbors_, None, self.n_jobs)[0][:, -1].copy()

    def _new_scores(self, X: Any) -> Floats:
        queries = self._place(X)
        distances = self.index_.nearest(self.n_neighbors_ + 1, queries, self.n_jobs)[0]
        return np.where(distances[:, 0] == 0, distances[:, -1], distances[:, -2])


class LOF(_NeighbourDetector):
    """The local outlier factor (Breunig, Kriegel, Ng and Sander, 2000): about 1 inside a cluster.

    All rows tied at the k-distance are neighbours. That distance reaches the k-th distinct other location,
    as the paper proposes for duplicates, so scores stay finite and do not depend on the order of rows.
    """

    def _fit_scores(self, X: Any) -> Floats:
        distinct, places, self._counts = locations(self._index(X))
        self.index_ = Index.of(distinct, self.n_jobs)
        self._reaches, self._spacings, self._fitted = *np.zeros((2, distinct.rows)), np.ones(distinct.rows)
        if distinct.rows == 1:
            return np.ones(len(places))
        around, copies = self.index_.neighbourhoods(self.n_neighbors_, None, self.n_jobs), self._counts - 1
        for part in around:
            self._reaches[part.queries] = part.distances[np.arange(len(part.sizes)), part.sizes - 1]
        self._spacings = self._means(around, self._reaches, copies, reachability=True)
        self._fitted = self._factors(around, self._spacings, copies)
        return self._fitted[places]

    def _new_scores(self, X: Any) -> Floats:
        queries = self._place(X)
        around = self.index_.neighbourhoods(self.n_neighbors_, queries, self.n_jobs)
        copies = np.zeros(queries.rows, np.int64)
        factors = self._factors(around, self._means(around, self._reaches, copies, reachability=True), copies)
        return np.where(around[0].distances[:, 0] == 0, self._fitted[around[0].rows[:, 0]], factors)

    def _cut_off(self) -> float:
        return 3.0

    def _factors(self, around: list[Neighbourhoods], spacings: Floats, copies: Ints) -> Floats:
        """The neighbours' mean density over each query's own. A spacing is one over a density."""
        # A spacing is 0 only where every row is alike. Any other row is then as strange as can be told.
        densities = self._means(around, 1 / np.maximum(self._spacings, 1e-150), copies, reachability=False)
        return np.where(spacings > 0, densities * spacings, 1.0)

    def _means(
        self, around: list[Neighbourhoods], values: Floats, copies: Ints, *, reachability: bool
    ) -> Floats:
        means = np.empty(len(copies))
        for part in around:
            _average(part, values, self._counts, copies, reachability, means)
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
