"""Outliers by a model of the whole table: its clusters, or a forest of random cuts."""

from dataclasses import replace
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.parameters import check_count
from assay.cluster.compact import rooted
from assay.cluster.prototypes import assign, k_prototypes, prototype_space
from assay.distance.metrics import Metric
from assay.distance.scaling import Embedding
from assay.distance.search import locations
from assay.outliers.detector import Detector
from assay.outliers.fences import fence_in, require_rows


class ClusterDistance(Detector):
    """The distance to the nearest large K-means or K-prototypes cluster (after He, Xu and Deng, 2003).

    The largest clusters that hold 90% of the rows count as large, as does any a fifth as big as one
    of those. So outliers cannot shelter in a cluster of their own.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str | Metric = "auto",
        contamination: str | float = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.contamination = contamination
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit_scores(self, X: Any) -> Floats:
        space = prototype_space(self._learn(X), self.metric)
        require_rows(space.rows)
        count = min(
            check_count("n_clusters", self.n_clusters), locations(space)[0].rows, max(1, space.rows // 10)
        )
        found = k_prototypes(space, count, self._generator(), n_init=4, n_jobs=self.n_jobs)
        sizes = np.bincount(found.labels)
        falling = np.sort(sizes)[::-1]
        least = falling[np.searchsorted(np.cumsum(falling), 0.9 * space.rows)]
        centres = np.compress(sizes >= least / 5, found.centres, axis=1)
        # A mean of equal values can be off in its last digit, which must not count as a change.
        constant = space.how.scales == 0
        centres[constant] = np.fmax.reduce(space.points[constant], axis=1, keepdims=True)
        self.centres_ = replace(space.watchful(), points=centres)
        scores = np.sqrt(assign(space, centres, self.n_jobs)[1])
        self._fence = fence_in(rooted(space), scores)
        return scores

    def _new_scores(self, X: Any) -> Floats:
        return np.sqrt(assign(self._place(X, "centres_"), self.centres_.points, self.n_jobs)[1])

    def _cut_off(self) -> float:
        return self._fence

    def check_stored(self) -> None:
        """Raise ValueError unless the centres have the model's columns."""
        self._check_stored(self.centres_)


class IsolationForest(Detector):
    """scikit-learn's forest (Liu, Ting and Zhou, 2008), with labels as indicators and gaps at the mean.

    Scores run from 0 to 1. The cut-off is 0.7, as scikit-learn's 0.5 flags much plain noise.
    """

    def __init__(
        self, n_estimators: int = 100, *, contamination: str | float = "auto", random_state: Any = 0
    ) -> None:
        self.n_estimators = n_estimators
        self.contamination = contamination
        self.random_state = random_state

    def _fit_scores(self, X: Any) -> Floats:
        from sklearn import ensemble

        space = prototype_space(self._learn(X))
        require_rows(space.rows)
        self.embedding_ = Embedding.of(space.points, space.how)
        coordinates = self.embedding_(space.points).T
        trees = check_count("n_estimators", self.n_estimators)
        self.model_ = ensemble.IsolationForest(n_estimators=trees, random_state=self.random_state).fit(
            coordinates
        )
        return np.asarray(-self.model_.score_samples(coordinates))

    def _new_scores(self, X: Any) -> Floats:
        values = self._encode(X).values
        return np.asarray(-self.model_.score_samples(self.embedding_(values).T))

    def _cut_off(self) -> float:
        return 0.7
