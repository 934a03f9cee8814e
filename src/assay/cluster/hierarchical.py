"""The estimators that build a hierarchy and cut it."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from assay._estimator import TableEstimator
from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_amount, check_choice, check_count
from assay.cluster import dendrogram
from assay.cluster.chain import chain_merges
from assay.cluster.labels import check_clusters, renumbered
from assay.cluster.prototypes import centres_of, improve, k_prototypes, prototype_space
from assay.cluster.spanning import single_merges
from assay.cluster.splinter import divisive_merges
from assay.data import Matrix
from assay.distance.metrics import Metric
from assay.distance.search import locations
from assay.distance.space import Space

LINKAGES = ("single", "complete", "average", "ward")


class Hierarchy(ClusterMixin, TableEstimator):  # type: ignore[misc]
    """`linkage_matrix_` is in SciPy's format, and `leaves_` gives each row's leaf in it."""

    def cut(self, n_clusters: int | None = None, *, height: float | None = None) -> Ints:
        """Each row's label in the cut into `n_clusters`, or after every merge at or below `height`."""
        check_is_fitted(self)
        if (n_clusters is None) == (height is None):
            raise AssayError("a cut takes a number of clusters or a height, and not both.")
        if height is None:
            count = check_clusters(n_clusters, self.leaf_space_)
        else:
            count = dendrogram.count_at(self.linkage_matrix_, check_amount("the height", height))
        labels = renumbered(dendrogram.cut(self.linkage_matrix_, count)[self.leaves_])
        return (
            renumbered(improve(self._mean_space("refine"), labels, n_jobs=None).labels)
            if self.refine
            else labels
        )

    def check_stored(self) -> None:
        """Raise ValueError unless each merge joins earlier clusters, and each row has a leaf."""
        joined, leaves = self.linkage_matrix_[:, :2], self.leaf_space_.rows
        earlier = (joined >= 0) & (joined < leaves + np.arange(leaves - 1)[:, None])
        whole = len(joined) == leaves - 1 and self.leaves_.shape == (self.space_.rows,)
        self._check_stored(self.space_, sound=whole and bool(earlier.all()))

    def _check_cut(self, space: Space) -> None:
        if self.distance_threshold is None:
            check_clusters(self.n_clusters, space)
        else:
            check_amount("the height", self.distance_threshold)

    def _finish(self, merges: dendrogram.Merges, leaf_space: Space, leaves: Ints) -> Self:
        self.linkage_matrix_: Floats = dendrogram.linkage_matrix(merges)
        self.leaf_space_, self.leaves_ = leaf_space, leaves
        by_count = self.distance_threshold is None
        self.labels_ = self.cut(self.n_clusters) if by_count else self.cut(height=self.distance_threshold)
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def _mean_space(self, option: str) -> Space:
        name = Metric.of(self.metric).name
        if name not in ("auto", "euclidean", "gower") or self.space_.metric not in (
            Metric(name),
            Metric("gower"),
        ):
            raise AssayError(
                f'{option} needs means, and so the metric "auto", "euclidean" or a plain "gower".'
            )
        matrix = Matrix(self.space_.columns, self.space_.points)
        return prototype_space(matrix, "euclidean" if name == "euclidean" else "auto")


class Agglomerative(Hierarchy):
    """Merges the nearest clusters, by single, complete, average or Ward linkage, in O(n²) time.

    The cut leaves `n_clusters`, unless `distance_threshold` gives its height. `micro_clusters` first
    gathers the rows into that many K-means clusters, which become the leaves, so time is linear.
    `refine` then moves rows between the clusters of the cut while the K-means cost falls.
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        linkage: str = "ward",
        *,
        metric: str | Metric = "auto",
        distance_threshold: float | None = None,
        micro_clusters: int | None = None,
        refine: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.metric = metric
        self.distance_threshold = distance_threshold
        self.micro_clusters = micro_clusters
        self.refine = refine
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find `linkage_matrix_`, `labels_` and `n_clusters_`."""
        linkage = check_choice("linkage", self.linkage, LINKAGES)
        self.space_ = self._learn_space(X, self.metric)
        self._check_cut(self.space_)
        space, leaves = (
            (self.space_, np.arange(self.space_.rows)) if self.micro_clusters is None else self._gather()
        )
        merges = (
            single_merges(space) if linkage == "single" else chain_merges(space, linkage, np.bincount(leaves))
        )
        return self._finish(merges, space, leaves)

    def _gather(self) -> tuple[Space, Ints]:
        """The centres of the micro-clusters, and each row's. With few distinct rows, those serve."""
        count = check_count("micro_clusters", self.micro_clusters, self.n_clusters or 1)
        means, generator = self._mean_space("micro_clusters"), self._generator()
        distinct, leaves, _ = locations(means)
        if distinct.rows > count:
            leaves = k_prototypes(means, count, generator, n_init=1, max_iter=5).labels
        return replace(self.space_, points=centres_of(means, leaves, int(leaves.max()) + 1)), leaves


class Diana(Hierarchy):
    """Splits clusters from the top down, by splinter groups. A split's height is the cluster's diameter.

    Memory is linear, and time is near O(n²). The cut and `refine` are those of `Agglomerative`.
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: str | Metric = "auto",
        distance_threshold: float | None = None,
        refine: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.distance_threshold = distance_threshold
        self.refine = refine

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find `linkage_matrix_`, `labels_` and `n_clusters_`."""
        self.space_ = self._learn_space(X, self.metric)
        self._check_cut(self.space_)
        return self._finish(divisive_merges(self.space_), self.space_, np.arange(self.space_.rows))
