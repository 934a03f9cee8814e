"""The DBSCAN estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from assay._estimator import TableEstimator
from assay._runtime.arrays import Floats, Ints
from assay._runtime.lazy import lazy
from assay._runtime.parameters import check_amount, check_count
from assay.cluster import density
from assay.distance.metrics import Metric
from assay.distance.search import Index


class DBSCAN(ClusterMixin, TableEstimator):  # type: ignore[misc]
    """Clusters of any shape: rows linked by core points, which have `min_samples` rows within `eps`.

    A row counts as its own neighbour. Without `eps`, the knee of the k-distance curve is used, and kept as
    `eps_`. Noise is labelled -1. Memory is linear, and the clusters do not depend on the order of rows.
    """

    def __init__(
        self,
        eps: float | None = None,
        min_samples: int = 5,
        *,
        metric: str | Metric = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.eps = eps
        self.min_samples = min_samples
        self.metric = metric
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find `labels_`, `n_clusters_` and `core_sample_indices_`."""
        min_samples = check_count("min_samples", self.min_samples)
        eps = None if self.eps is None else check_amount("eps", self.eps)
        self.space_ = self._learn_space(X, self.metric)
        self._index = Index.of(self.space_, self.n_jobs)
        self.eps_ = density.knee(self.k_distances()) if eps is None else eps
        self.labels_, core = density.dbscan(self._index, self.eps_, min_samples, self.n_jobs)
        self.core_sample_indices_ = np.flatnonzero(core)
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def predict(self, X: Any) -> Ints:
        """The cluster of each row's nearest core point, or -1 if none is within `eps_`."""
        queries = self._place(X)
        core = np.zeros(self.space_.rows, np.bool_)
        core[self.core_sample_indices_] = True
        return density.assign_new(self._index, self.labels_, core, queries, self.eps_, self.n_jobs)

    def k_distances(self) -> Floats:
        """The k-distance curve: sorted, the least eps at which each of up to 5,000 rows is a core point."""
        check_is_fitted(self)
        return density.k_distances(self._index, self.min_samples, self.n_jobs)

    def check_stored(self) -> None:
        """Raise ValueError unless the rows have the model's columns."""
        self._check_stored(self.space_)

    @lazy
    def _index(self) -> Index:
        return Index.of(self.space_, self.n_jobs)
