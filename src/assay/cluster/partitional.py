"""The estimators that give each cluster a centre, and each new row the nearest one."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl
import sklearn.cluster
from sklearn.base import ClusterMixin

from assay._estimator import TableEstimator
from assay._runtime.arrays import Ints
from assay._runtime.lazy import lazy
from assay._runtime.parameters import check_amount, check_count
from assay.cluster.labels import check_clusters
from assay.cluster.medoids import faster_pam
from assay.cluster.prototypes import as_frame, assign, centres_of, k_prototypes, prototype_space
from assay.distance.metrics import Metric
from assay.distance.scaling import Embedding
from assay.distance.search import locations
from assay.distance.space import Space

if TYPE_CHECKING:
    from assay.io.partitioned import PartitionedTable


class _Centred(ClusterMixin, TableEstimator):  # type: ignore[misc]
    """`centres_` are all that new rows are compared with, so the fitted rows are not stored."""

    centres_: Space

    @lazy
    def space_(self) -> Space:
        """The fitted rows, which `fit` sets."""
        raise AttributeError("only the model that was fitted has the rows; a stored one does not")

    def check_stored(self) -> None:
        """Raise ValueError unless the centres have the model's columns."""
        self._check_stored(self.centres_)


class KMeans(_Centred):
    """scikit-learn's K-means, on standardised columns unless `metric` is "euclidean".

    Labels become indicators, and a gap sits at its column's mean. `cluster_centers_` is in the columns'
    own units, `prototypes_` is the same as a table with labels, and `inertia_` is in the scaled ones.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str | Metric = "auto",
        n_init: int = 10,
        max_iter: int = 300,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find `labels_`, `cluster_centers_`, `prototypes_` and `inertia_`."""
        self.space_ = space = prototype_space(self._learn(X), self.metric)
        self.embedding_ = Embedding.of(space.points, space.how)
        coordinates = self.embedding_(space.points)
        model = sklearn.cluster.KMeans(
            check_clusters(self.n_clusters, replace(space, points=coordinates)),
            n_init=check_count("n_init", self.n_init),
            max_iter=check_count("max_iter", self.max_iter),
            random_state=self.random_state,
            copy_x=False,
        ).fit(coordinates.T)
        self.labels_ = model.labels_.astype(np.int64)
        self.inertia_, self.n_iter_ = model.inertia_, model.n_iter_
        self.centres_ = Space.of(model.cluster_centers_, "sqeuclidean")
        self.cluster_centers_ = centres_of(space, self.labels_, self.n_clusters).T
        self.prototypes_ = as_frame(space.columns, self.cluster_centers_.T)
        return self

    def _fit_partitions(self, table: "PartitionedTable", target: str | None) -> Self:
        from assay._estimator.all_rows import sample_frame

        sample = sample_frame(table, int(self._generator().integers(2**31)))
        self.fit(pl.DataFrame([cells for cells in sample if cells.name != target]))._refit(table)
        return self

    def _refit(self, table: "PartitionedTable") -> Ints:
        """Go on from the centres of a sample until they fit all rows, and return the clusters' sizes."""
        from assay.cluster.lloyd import lloyd

        standardise = Metric.of(self.metric).name == "auto"
        fit = lloyd(table, self.space_, self.centres_.points, standardise, self.max_iter)
        self.embedding_, self.centres_, self.inertia_, self.n_iter_ = (
            fit.embedding,
            fit.centres,
            fit.cost,
            fit.passes,
        )
        self.cluster_centers_, self.prototypes_ = fit.means.T, as_frame(self.columns_, fit.means)
        del self.space_, self.labels_
        return fit.sizes

    def predict(self, X: Any) -> Ints:
        """The cluster of each row's nearest centre."""
        values = self._encode(X).values
        return assign(replace(self.centres_, points=self.embedding_(values)), self.centres_.points, None)[0]

    def check_stored(self) -> None:
        """Raise ValueError unless the centres have the embedding's axes."""
        self._check_stored(sound=self.embedding_.sources.shape == (len(self.centres_.points),))


class KPrototypes(_Centred):
    """Huang's K-means for mixed tables: means of numbers, and modes of labels. A pass is linear in the cells.

    The cost is the squared difference of each number, standardised unless `metric` is "euclidean", plus
    `gamma` for each label that differs. Gaps cost nothing.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        gamma: float = 1.0,
        metric: str | Metric = "auto",
        n_init: int = 10,
        max_iter: int = 100,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.gamma = gamma
        self.metric = metric
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find `labels_`, `cluster_centers_`, `prototypes_` and `inertia_`."""
        self.space_ = space = prototype_space(self._learn(X), self.metric, check_amount("gamma", self.gamma))
        runs = check_count("n_init", self.n_init), check_count("max_iter", self.max_iter)
        best = k_prototypes(
            space, check_clusters(self.n_clusters, space), self._generator(), *runs, self.n_jobs
        )
        self.labels_, self.inertia_, self.n_iter_ = best.labels, best.cost, best.passes
        self.cluster_centers_, self.prototypes_ = best.centres.T, as_frame(space.columns, best.centres)
        self.centres_ = replace(space, points=best.centres)
        return self

    def predict(self, X: Any) -> Ints:
        """The cluster of each row's nearest prototype."""
        return assign(self._place(X, "centres_"), self.centres_.points, self.n_jobs)[0]


class KMedoids(_Centred):
    """Clusters round actual rows, under any metric, by FasterPAM. Memory is linear, and a pass is O(n²).

    Past `max_samples` rows, the medoids are sought in a random sample of that size.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str | Metric = "auto",
        max_samples: int = 20_000,
        max_iter: int = 100,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.max_samples = max_samples
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find `labels_`, `medoid_indices_` and `inertia_`, the summed distance to the medoids."""
        self.space_ = space = self._learn_space(X, self.metric)
        count, generator = check_clusters(self.n_clusters, space), self._generator()
        sample = np.sort(
            generator.permutation(space.rows)[: check_count("max_samples", self.max_samples, count)]
        )
        if len(sample) < space.rows and locations(space.take(sample))[0].rows < count:
            # A sample of mostly equal rows would give equal medoids.
            sample = np.union1d(sample, np.unique(locations(space)[1], return_index=True)[1][:count])
        passes = check_count("max_iter", self.max_iter)
        medoids, self.n_iter_ = faster_pam(space.take(sample), count, generator, passes, self.n_jobs)
        self.medoid_indices_ = sample[medoids]
        self.centres_ = space.take(self.medoid_indices_)
        self.labels_, distances = assign(space, self.centres_.points, self.n_jobs)
        self.labels_[self.medoid_indices_], distances[self.medoid_indices_] = np.arange(count), 0
        self.inertia_ = float(distances.sum())
        return self

    def predict(self, X: Any) -> Ints:
        """The cluster of each row's nearest medoid."""
        queries = self._place(X, "centres_")
        # A table of distances to later rows is read from their side.
        turned = replace(queries, how=queries.how._replace(table=np.ascontiguousarray(queries.how.table.T)))
        return assign(turned, self.centres_.points, self.n_jobs)[0]
