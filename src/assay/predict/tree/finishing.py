"""From a pruned tree to the model: short thresholds, and estimates for its leaves."""

from functools import cache

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.data import Column
from assay.predict.tree.growth import Grown
from assay.predict.tree.nodes import NONE, Tree
from assay.splits.thresholds import central_threshold

# A node's class shares are mixed with its parent's estimates as if those were this many more rows.
PRIOR_ROWS = 16.0


def with_short_thresholds(grown: Grown, columns: tuple[Column, ...]) -> Tree:
    """The tree with a short threshold inside each gap. One that parts off only missing values is infinite."""

    @cache
    def shorten(position: int, low: float, high: float) -> float:
        column = columns[position]
        return (low + high) // 2 if column.categorical else central_threshold(column, low, high)

    tree, above = grown
    thresholds = np.where(tree.ways, tree.threshold, 0.0)
    inside = (tree.ways > 0) & (tree.level_start == tree.level_stop) & (thresholds < np.inf)
    gaps = (field[inside].tolist() for field in (tree.column, tree.threshold, above))
    thresholds[inside] = list(map(shorten, *gaps))
    return tree._replace(threshold=thresholds)


def largest_branches(tree: Tree, sizes: Floats) -> Ints:
    """Each node's branch with the most rows; of several, the first. A leaf gets 0."""
    inner, largest = tree.ways > 0, np.zeros(tree.size, np.int64)
    by_parent_then_size = 1 + np.lexsort((-sizes[1:], tree.parents()[1:]))
    largest[inner] = by_parent_then_size[tree.first_child[inner] - 1] - tree.first_child[inner]
    return largest


def with_default_gaps(tree: Tree, sizes: Floats, gaps: Ints) -> Tree:
    """The tree in which missing values take the largest branch, at each node where training had none."""
    learned = (gaps > 0) & (tree.column != NONE)
    return tree._replace(gap_branch=np.where(learned, tree.gap_branch, largest_branches(tree, sizes)))


def class_estimates(tree: Tree, counts: Floats) -> Floats:
    """Each node's class probabilities, `smoothed` toward its parent's.

    Small leaves so rank below large ones, and pure ones by the rows around them.
    """
    estimates, parents = np.empty_like(counts), tree.parents()
    for layer in tree.layers():
        prior = estimates[parents[layer]] if layer.start else laplace(counts[0])
        estimates[layer] = smoothed(counts[layer], prior)
    return estimates


def laplace(counts: Floats) -> Floats:
    """The shares of the classes, with one more row of each."""
    return np.asarray((counts + 1) / (counts + 1).sum())


def smoothed(counts: Floats, prior: Floats) -> Floats:
    """The m-estimate for each row of class counts, with an m that keeps its commonest class first."""
    lead = counts.max(axis=1, keepdims=True) - counts
    threat = prior - np.where(lead == 0, prior, 0).max(axis=1, keepdims=True)
    # At twice this many rows, the prior would bring another class level with the commonest.
    safe = np.divide(lead, 2 * threat, out=np.full_like(counts, PRIOR_ROWS), where=threat > 0)
    mixed = counts + np.minimum(safe.min(axis=1, keepdims=True), PRIOR_ROWS) * prior
    return np.asarray(mixed / mixed.sum(axis=1, keepdims=True))
