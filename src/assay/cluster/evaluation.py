"""Measures of a clustering, from distances or against known classes. Memory is linear in the rows."""

import math
from typing import Any, Self

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.errors import AssayError
from assay._runtime.kernel import kernel
from assay._runtime.recall import MOST_CELLS
from assay._runtime.words import counted
from assay.cluster.dendrogram import leaf_order
from assay.cluster.labels import NOISE
from assay.distance.formula import TILE, Formula, measure, scratch
from assay.distance.metrics import Metric
from assay.distance.space import Space
from assay.measures import agreement


class Silhouette(float):
    """The mean silhouette, as a number, with each row's in `values`. Noise has NaN there.

    `within` is each row's mean distance to its own cluster, and `nearest` the least to another. A small
    table's `space` is kept, for shown working.
    """

    values: Floats
    within: Floats
    nearest: Floats
    space: Space | None
    labels: Any

    @classmethod
    def of(cls, space: Space, labels: Any, n_jobs: int | None = None) -> Self:
        """The silhouettes of the rows of a space."""
        rows, edges = _grouped(labels, space.rows)
        if len(edges) < 3:
            raise AssayError(f"a silhouette needs 2 clusters or more, and the labels make {len(edges) - 1}.")
        sums, outside = distance_sums(space.take(rows), edges, n_jobs=n_jobs)
        peers = np.repeat(np.diff(edges), np.diff(edges)) - 1
        inside = sums / np.maximum(peers, 1)
        larger = np.maximum(inside, outside)
        values, within, nearest = np.full((3, space.rows), np.nan)
        within[rows], nearest[rows] = inside, outside
        values[rows] = np.divide(
            outside - inside, larger, out=np.zeros(len(rows)), where=(peers > 0) & (larger > 0)
        )
        result = cls(values[rows].mean())
        result.values, result.labels = values, np.asarray(labels)
        result.within, result.nearest = within, nearest
        result.space = space if space.points.size + space.how.table.size <= MOST_CELLS else None
        return result

    def to_polars(self) -> pl.DataFrame:
        """Each row's cluster and silhouette."""
        return pl.DataFrame({"cluster": self.labels.tolist(), "silhouette": self.values}, nan_to_null=True)


def silhouette(
    X: Any, labels: Any, metric: str | Metric = "auto", *, n_jobs: int | None = None
) -> Silhouette:
    """Rousseeuw's (1987) silhouette, in O(n²) time. Noise (-1) is left out, and a row alone scores 0."""
    return Silhouette.of(Space.of(X, metric), labels, n_jobs)


def cohesion(X: Any, labels: Any, metric: str | Metric = "auto") -> float:
    """The sum of squares within clusters. With no centroids, it is worked out from the distances of pairs."""
    space = Space.of(X, metric)
    rows, edges = _grouped(labels, space.rows)
    return _sum_of_squares(space.take(rows), edges)


def separation(X: Any, labels: Any, metric: str | Metric = "auto") -> float:
    """The sum of squares between clusters: the total, less `cohesion`."""
    space = Space.of(X, metric)
    rows, edges = _grouped(labels, space.rows)
    return _sum_of_squares(space.take(rows), edges[[0, -1]]) - _sum_of_squares(space.take(rows), edges)


def cophenetic_correlation(X: Any, linkage: Any, metric: str | Metric = "auto") -> float:
    """The correlation of each pair's distance with the height at which a hierarchy joins it.

    `linkage` is a linkage matrix with a leaf for each row. The result is NaN if either does not vary.
    """
    space, linkage = Space.of(X, metric), np.asarray(linkage, np.float64)
    if linkage.shape != (space.rows - 1, 4) or space.rows < 2:
        raise AssayError(
            f"the linkage matrix must have 4 columns, and a leaf for each of {space.rows:,} rows."
        )
    order, joins = leaf_order(linkage)
    space, sums = space.take(order), np.zeros((3, 3))
    for row in range(space.rows - 1):
        distances = space.take(np.array([row])).distances(space, 1)[0, row + 1 :]
        pairs = np.array([np.ones(len(distances)), distances, np.maximum.accumulate(joins[row:])])
        sums += np.einsum("ik,jk->ij", pairs, pairs)
    spread = sums[1:, 1:] - np.outer(sums[0, 1:], sums[0, 1:]) / sums[0, 0]
    varies = (spread.diagonal() > 1e-12 * sums.diagonal()[1:]).all()
    return float(spread[0, 1] / math.sqrt(spread[0, 0] * spread[1, 1])) if varies else math.nan


def purity(classes: Any, labels: Any) -> float:
    """The share of rows that are of their cluster's commonest class. Noise counts as one cluster."""
    return agreement.purity(_contingency(classes, labels))


def entropy(classes: Any, labels: Any) -> float:
    """The mean entropy of the classes within a cluster, in bits; 0 is best."""
    return agreement.mean_entropy(_contingency(classes, labels))


def adjusted_rand(classes: Any, labels: Any) -> float:
    """The adjusted Rand index: 1 for the same grouping, and about 0 for a chance one."""
    return agreement.adjusted_rand(_contingency(classes, labels))


def distance_sums(
    space: Space, edges: Ints, *, squared: bool = False, n_jobs: int | None = None
) -> tuple[Floats, Floats]:
    """For rows in runs between `edges`: the summed distance to their own, and the least mean to another."""
    inside, outside = np.empty(space.rows), np.full(space.rows, np.inf)
    tiles = spans(-(-space.rows // TILE), TILE * space.points.size)
    run_blocks(
        lambda span: _sum_distances(space.how, space.points, *span, edges, squared, inside, outside),
        tiles,
        n_jobs=n_jobs,
        label="summing distances",
    )
    return inside, outside


def _codes(labels: Any) -> Ints:
    if np.ndim(labels) != 1 or not len(labels):
        raise AssayError("the labels must be a list with one for each row.")
    values = np.asarray(labels)
    return np.unique(values.astype(str) if values.dtype == object else values, return_inverse=True)[1]


def _grouped(labels: Any, rows: int) -> tuple[Ints, Ints]:
    """The rows that are not noise, cluster by cluster, and the edges between the clusters."""
    codes = _codes(labels)
    if len(codes) != rows:
        raise AssayError(f"there are {counted(len(codes), 'label')} for {counted(rows, 'row')}.")
    kept = np.flatnonzero(np.asarray(labels) != NOISE)
    sizes = np.bincount(codes[kept])
    return kept[np.argsort(codes[kept], kind="stable")], np.cumsum([0, *sizes[sizes > 0]])


def _contingency(classes: Any, labels: Any) -> Floats:
    columns, rows = _codes(classes), _codes(labels)
    if len(columns) != len(rows):
        raise AssayError(
            f"there are {counted(len(rows), 'label')} and {counted(len(columns), 'class', 'classes')}."
        )
    table = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(table, (rows, columns), 1)
    return table


def _sum_of_squares(space: Space, edges: Ints) -> float:
    if not space.rows:
        return 0.0
    sizes = np.diff(edges)
    if not space.euclidean:
        return float((distance_sums(space, edges, squared=True)[0] / (2 * np.repeat(sizes, sizes))).sum())
    scaled = (space.points - space.points[:, :1]) * space.how.scales[:, None]
    centroids = np.add.reduceat(scaled, edges[:-1], axis=1) / sizes
    return float(((scaled - np.repeat(centroids, sizes, axis=1)) ** 2).sum())


@kernel
def _sum_distances(
    how: Formula,
    points: Floats,
    start: int,
    stop: int,
    edges: Ints,
    squared: bool,
    inside: Floats,
    outside: Floats,
) -> None:
    """Fill in the tiles from `start` to `stop`. Each row has its own sum, so adding vectorises."""
    buffer = scratch()
    for first in range(start * TILE, stop * TILE, TILE):
        last = min(first + TILE, len(inside))
        for run in range(len(edges) - 1):
            sums = np.zeros(last - first)
            for other in range(edges[run], edges[run + 1]):
                measure(how, points, other, points, first, last, buffer)
                if first <= other < last:
                    buffer[0, other - first] = 0.0
                for at in range(last - first):
                    sums[at] += buffer[0, at] * buffer[0, at] if squared else buffer[0, at]
            for row in range(first, last):
                if edges[run] <= row < edges[run + 1]:
                    inside[row] = sums[row - first]
                else:
                    outside[row] = min(outside[row], sums[row - first] / (edges[run + 1] - edges[run]))
