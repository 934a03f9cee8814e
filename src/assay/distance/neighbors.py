"""The nearest rows of a table, under any metric."""

from typing import Any, Self

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_count
from assay._runtime.words import counted
from assay.distance.metrics import Metric
from assay.distance.search import Index
from assay.distance.space import Space


class Neighbors:
    """Exact nearest neighbours, called as scikit-learn's `NearestNeighbors` is, without loading it.

    Memory is linear. Time is near O(n log n) where rows fill few dimensions, and quadratic at worst.
    """

    def __init__(
        self, n_neighbors: int = 5, *, metric: str | Metric = "auto", n_jobs: int | None = None
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.n_jobs = n_jobs

    def __repr__(self) -> str:
        return f"Neighbors(n_neighbors={self.n_neighbors!r}, metric={self.metric!r})"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Index the rows of `X`."""
        self.index_ = Index.of(Space.of(X, self.metric), self.n_jobs)
        return self

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None) -> tuple[Floats, Ints]:
        """The distances and positions of the nearest fitted rows, nearest first and then in row order.

        Without `X`, they are those of each fitted row: never itself, though its duplicates count.
        """
        if not hasattr(self, "index_"):
            raise AssayError("there are no rows to search. Call fit first.")
        count = check_count("n_neighbors", self.n_neighbors if n_neighbors is None else n_neighbors)
        if count > (others := self.index_.space.rows - (X is None)):
            raise AssayError(f"cannot find {counted(count, 'neighbour')} among {counted(others, 'row')}.")
        return self.index_.nearest(count, None if X is None else self.index_.space.place(X), self.n_jobs)
