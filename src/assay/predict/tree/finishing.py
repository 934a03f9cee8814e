"""From a pruned tree to the model: short thresholds, and estimates for its leaves."""

from functools import cache

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.data import Column
from assay.predict.tree.growth import Grown
from assay.predict.tree.nodes import NONE, Tree
from assay.splits.thresholds import central_threshold

# A node's class shares are mixed with its parent's estimates as if those were this many more rows.
PRIOR_ROWS = 8.0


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
    """Each node's class probabilities: m-estimates toward its parent's, which keep its commonest class first.

    Small leaves so rank below large ones, and pure ones by the rows around them.
    """
    estimates, parents = np.empty_like(counts), tree.parents()
    for layer in tree.layers():
        own = counts[layer]
        prior = estimates[parents[layer]] if layer.start else (own + 1) / (own + 1).sum()
        lead = own.max(axis=1, keepdims=True) - own
        threat = prior - np.where(lead == 0, prior, 0).max(axis=1, keepdims=True)
        # At twice this many rows, the prior would bring another class level with the commonest.
        safe = np.divide(lead, 2 * threat, out=np.full_like(own, PRIOR_ROWS), where=threat > 0)
        mixed = own + np.minimum(safe.min(axis=1, keepdims=True), PRIOR_ROWS) * prior
        estimates[layer] = mixed / mixed.sum(axis=1, keepdims=True)
    return estimates
