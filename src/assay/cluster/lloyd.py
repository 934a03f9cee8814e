"""Lloyd's iteration over partitions (Dhillon and Modha, 2000). Each pass adds up sums for every cluster."""

import operator
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from assay._estimator.all_rows import matrices
from assay._runtime.arrays import Floats, Ints, Mask
from assay.cluster.prototypes import assign
from assay.data import Column
from assay.data.table import Table
from assay.distance.formula import MISMATCH
from assay.distance.scaling import Embedding, inverse, moments, ranges
from assay.distance.space import Space
from assay.io.partitioned import PartitionedTable

# scikit-learn's: the squared moves of the centres, as a share of the mean variance.
_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Sums:
    """For each cluster its rows, and by `[column, cluster]` its `known` values, their sum and their squares.

    `levels[column][level, cluster]` counts labels. Sums of two parts of a table add up.
    """

    sizes: Floats
    cost: float
    known: Floats
    totals: Floats
    squares: Floats
    levels: dict[int, Floats]

    def __add__(self, other: "Sums") -> "Sums":
        added = {name: mine + vars(other)[name] for name, mine in vars(self).items() if name != "levels"}
        return Sums(**added, levels={at: counts + other.levels[at] for at, counts in self.levels.items()})


class Fit(NamedTuple):
    """`centres` are in the embedding, and `means[column, cluster]` are the table's own means and modes."""

    embedding: Embedding
    centres: Space
    means: Floats
    sizes: Ints
    cost: float
    passes: int


@dataclass(frozen=True, eq=False)
class Summing:
    """Sums up a table's `columns`. Numbers are taken in `units` from `origins`, so squares stay in range."""

    columns: tuple[Column, ...]
    labels: list[int]
    origins: Floats
    units: Floats

    @classmethod
    def like(cls, sample: Space) -> "Summing":
        """For a table that `sample` is drawn from."""
        extents, labels = ranges(sample.points), np.flatnonzero(sample.how.terms == MISMATCH).tolist()
        return cls(sample.columns, labels, moments(sample.points)[0], np.where(extents > 0, extents, 1.0))

    def over(self, table: PartitionedTable, embedding: Embedding, centres: Space) -> Sums:
        """One pass, in which each row goes to its nearest centre."""
        work = partial(self._of_partition, embedding, centres)
        return reduce(operator.add, filter(None, table.map(work, label="clustering")))

    def means(self, sums: Sums) -> Floats:
        """Each cluster's means and modes. Where a cluster has no value, the table's stands in."""
        totals, known = _or_overall(sums.totals, sums.known > 0), _or_overall(sums.known, sums.known > 0)
        means = self.origins[:, None] + self.units[:, None] * totals / np.where(known > 0, known, np.nan)
        for at, counts in sums.levels.items():
            modes = _or_overall(counts, counts.sum(axis=0) > 0).argmax(axis=0)
            means[at] = modes if counts.any() else np.nan
        return np.asarray(means)

    def deviations(self, sums: Sums) -> Floats:
        """The standard deviation of each column, given the sums of one cluster."""
        mean, square = (part[:, 0] * inverse(sums.known[:, 0]) for part in (sums.totals, sums.squares))
        return np.asarray(self.units * np.sqrt(np.maximum(square - mean**2, 0)))

    def coordinates(self, sums: Sums, embedding: Embedding) -> Floats:
        """`[axis, cluster]`: the sum of the known values' distances from the embedding's origin, unscaled."""
        sources = embedding.sources
        known = sums.known[sources]
        found = sums.totals[sources] * self.units[sources, None]
        found += known * (self.origins[sources] - embedding.means)[:, None]
        for axis in np.flatnonzero(~np.isnan(embedding.levels)):
            counts = sums.levels[int(sources[axis])][int(embedding.levels[axis])]
            found[axis] = counts - known[axis] * embedding.means[axis]
        return np.asarray(found)

    def _of_partition(self, embedding: Embedding, centres: Space, table: Table) -> Sums | None:
        blocks = matrices(table.frame, self.columns, len(embedding.sources))
        parts = [self._of_block(embedding, centres, matrix.values) for _, matrix in blocks]
        return reduce(operator.add, parts) if parts else None

    def _of_block(self, embedding: Embedding, centres: Space, values: Floats) -> Sums:
        nearest, costs = assign(replace(centres, points=embedding(values)), centres.points)
        count, known = centres.rows, ~np.isnan(values)
        shares = np.where(known, (values - self.origins[:, None]) / self.units[:, None], 0)
        sums = [
            np.array([np.bincount(nearest, row, count) for row in rows])
            for rows in (known, shares, shares**2)
        ]
        levels = {
            at: _crossed(values[at], len(self.columns[at].levels), nearest, count) for at in self.labels
        }
        return Sums(np.bincount(nearest, minlength=count) * 1.0, float(costs.sum()), *sums, levels)  # type: ignore[call-arg, arg-type]


def lloyd(table: PartitionedTable, sample: Space, start: Floats, standardise: bool, max_iter: int) -> Fit:
    """K-means on all rows, from the centres `start` that were found in the embedding of `sample`."""
    summing, rough = Summing.like(sample), Embedding.of(sample.points, sample.how)
    whole = summing.over(table, rough, Space.of(start.T[:1], "sqeuclidean"))
    embedding = _of_all_rows(rough, summing, whole, standardise)
    start = (
        start * inverse(rough.scales)[:, None] + (rough.means - embedding.means)[:, None]
    ).T * embedding.scales
    centres, passes = Space.of(start, "sqeuclidean"), 0
    tolerance = _TOLERANCE * embedding(sample.points).var(axis=1).mean()
    while True:
        sums, passes = summing.over(table, embedding, centres), passes + 1
        moved = summing.coordinates(sums, embedding) * embedding.scales[:, None] * inverse(sums.sizes)
        moved = np.where(sums.sizes > 0, moved, centres.points)
        if passes == max_iter or ((moved - centres.points) ** 2).sum() <= tolerance:
            return Fit(
                embedding, centres, summing.means(sums), sums.sizes.astype(np.int64), sums.cost, passes
            )
        centres = replace(centres, points=moved)


def _of_all_rows(rough: Embedding, summing: Summing, whole: Sums, standardise: bool) -> Embedding:
    """A sample's embedding, with the means and deviations of all rows."""
    shifts = summing.coordinates(whole, rough)[:, 0] * inverse(whole.known[rough.sources, 0])
    standard = inverse(summing.deviations(whole))[rough.sources]
    scales = np.where(np.isnan(rough.levels) & standardise, standard, rough.scales)
    return replace(rough, means=rough.means + shifts, scales=scales)


def _crossed(codes: Floats, levels: int, nearest: Ints, count: int) -> Floats:
    levels, seen = max(levels, 1), codes >= 0
    cells = codes[seen].astype(np.int64) * count + nearest[seen]
    return np.bincount(cells, minlength=levels * count).reshape(levels, count).astype(np.float64)


def _or_overall(sums: Floats, own: Mask) -> Floats:
    return np.where(own, sums, sums.sum(axis=1, keepdims=True))
