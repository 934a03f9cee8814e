"""Lloyd's iteration with means for numbers and modes for labels (Huang, 1998). Gaps are passed over."""

import math
from typing import NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.errors import AssayError
from assay._runtime.kernel import kernel
from assay._runtime.steps import kernel_loop
from assay.data import Column, Kind, Matrix
from assay.distance.formula import MISMATCH, TILE, Formula, measure, scratch
from assay.distance.metrics import Metric
from assay.distance.scaling import huang
from assay.distance.space import Space

_SEEDING_ROWS = 20_000


class Partition(NamedTuple):
    """`centres[column, cluster]`, each row's cluster, the summed cost, and the passes that it took."""

    centres: Floats
    labels: Ints
    cost: float
    passes: int


def prototype_space(matrix: Matrix, metric: str | Metric = "auto", gamma: float = 1.0) -> Space:
    """The space of the K-prototypes cost, which for numbers is that of K-means."""
    metric = Metric.of(metric)
    if metric.name not in ("auto", "euclidean"):
        raise AssayError(f'means suit the metrics "auto" and "euclidean". For {metric.name}, use K-medoids.')
    # Matching takes rows as they are, with labels and gaps, so later rows are placed as for it.
    gaps_allowed = Space.of(matrix, "matching")
    how = huang(matrix, gamma, standardise=metric.name == "auto")
    return Space(gaps_allowed.metric, matrix.columns, how, matrix.values)


def assign(space: Space, centres: Floats, n_jobs: int | None = 1) -> tuple[Ints, Floats]:
    """Each row's nearest centre, the first among equals, and its distance from it."""
    labels, distances = np.zeros(space.rows, np.int64), np.full(space.rows, np.inf)
    run_blocks(
        lambda span: _assign(space.how, space.points, *span, centres, scratch(), labels, distances),
        spans(space.rows, centres.size),
        n_jobs=n_jobs,
    )
    return labels, distances


def centres_of(space: Space, labels: Ints, count: int) -> Floats:
    """Each cluster's means and modes. Where a cluster has no value, the table's stands in."""
    centres = np.full((len(space.points), count), np.nan)
    _update(space.how.terms, space.points, labels, centres)
    if count > 1 and np.isnan(centres).any():
        return np.where(np.isnan(centres), centres_of(space, np.zeros_like(labels), 1), centres)
    return centres


def seed_rows(space: Space, count: int, generator: np.random.Generator) -> Ints:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007): of a few rows drawn by cost, each best one."""
    chosen = [int(generator.integers(space.rows))]
    costs = space.take(np.array(chosen)).distances(space, 1)[0]
    for _ in range(1, count):
        costs[chosen] = 0
        running = np.cumsum(costs if costs.any() else ~np.isin(np.arange(space.rows), chosen))
        drawn = np.searchsorted(running, generator.random(2 + int(math.log(count))) * running[-1], "right")
        outcomes = np.minimum(space.take(drawn).distances(space, 1), costs)
        best = outcomes.sum(axis=1).argmin()
        chosen.append(int(drawn[best]))
        costs = outcomes[best]
    return np.array(chosen)


def improve(space: Space, labels: Ints, max_iter: int = 100, n_jobs: int | None = 1) -> Partition:
    """Move rows to their nearest centre, and centres to their rows, while the cost falls."""
    count, cost, passes = int(labels.max()) + 1, math.inf, 0
    while passes < max_iter:
        centres = centres_of(space, labels, count)
        before, (labels, costs) = labels, assign(space, centres, n_jobs)
        _fill_empty(labels, costs, count)
        previous, cost, passes = cost, float(costs.sum()), passes + 1
        if cost >= previous * (1 - 1e-6) or np.array_equal(before, labels):
            break
    return Partition(centres, labels, cost, passes)


def k_prototypes(
    space: Space,
    count: int,
    generator: np.random.Generator,
    n_init: int = 10,
    max_iter: int = 100,
    n_jobs: int | None = None,
) -> Partition:
    """The cheapest of `n_init` seeded runs."""

    def run(own: np.random.Generator) -> Partition:
        sample = own.choice(space.rows, min(space.rows, max(_SEEDING_ROWS, 10 * count)), replace=False)
        rows = sample[seed_rows(space.take(sample), count, own)]
        seeds = centres_of(space, np.zeros(space.rows, np.int64), 1).repeat(count, axis=1)
        np.copyto(seeds, space.points[:, rows], where=~np.isnan(space.points[:, rows]))
        labels = assign(space, seeds)[0]
        labels[rows] = np.arange(count)
        return improve(space, labels, max_iter, n_jobs if n_init == 1 else 1)

    runs = run_blocks(run, generator.spawn(n_init), n_jobs=n_jobs, label="clustering")
    return min(runs, key=lambda partition: partition.cost)


def as_frame(columns: tuple[Column, ...], centres: Floats) -> pl.DataFrame:
    """Centres in the table's own terms. A mean rank is given as the nearest level."""

    def cells(column: Column, numbers: Floats) -> pl.Series:
        if column.kind == Kind.NUMERIC:
            return pl.Series(column.name, numbers, nan_to_null=True)
        return pl.Series(
            column.name, [None if np.isnan(one) else column.to_value(round(one)) for one in numbers]
        )

    return pl.DataFrame([cells(column, numbers) for column, numbers in zip(columns, centres, strict=True)])


def _fill_empty(labels: Ints, costs: Floats, count: int) -> None:
    """Give each empty cluster the costliest row that another can spare."""
    for empty in np.flatnonzero(np.bincount(labels, minlength=count) == 0):
        row = np.where(np.bincount(labels)[labels] > 1, costs, -1).argmax()
        labels[row], costs[row] = empty, 0


@kernel_loop
def _assign(
    how: Formula,
    points: Floats,
    start: int,
    stop: int,
    centres: Floats,
    buffer: Floats,
    labels: Ints,
    nearest: Floats,
) -> None:
    for first in range(start, stop, TILE):
        last = min(first + TILE, stop)
        for centre in range(centres.shape[1]):
            measure(how, centres, centre, points, first, last, buffer)
            for at in range(last - first):
                row = np.uint64(first + at)
                labels[row] = centre if buffer[0, at] < nearest[row] else labels[row]
                nearest[row] = min(buffer[0, at], nearest[row])


@kernel
def _update(terms: Ints, points: Floats, labels: Ints, centres: Floats) -> None:
    for column in range(len(points)):
        if terms[column] == MISMATCH:
            _modes(points[column], labels, centres[column])
        else:
            _means(points[column], labels, centres[column])


@kernel
def _means(values: Floats, labels: Ints, means: Floats) -> None:
    sums = np.zeros((len(means), 2))
    for row in range(len(values)):
        if not math.isnan(values[row]):
            sums[np.uint64(labels[row]), 0] += values[row]
            sums[np.uint64(labels[row]), 1] += 1
    for cluster in range(len(means)):
        means[cluster] = sums[cluster, 0] / sums[cluster, 1]


@kernel
def _modes(codes: Floats, labels: Ints, modes: Floats) -> None:
    levels = 0
    for code in codes:
        levels = max(levels, int(code) + 1 if code >= 0 else 0)
    counts = np.zeros((len(modes), levels))
    for row in range(len(codes)):
        if codes[row] >= 0:
            counts[np.uint64(labels[row]), np.uint64(codes[row])] += 1
    for cluster in range(len(modes)):
        most = 0.0
        for level in range(levels):
            if counts[cluster, level] > most:
                most, modes[cluster] = counts[cluster, level], level
