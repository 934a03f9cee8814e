"""The target of a tree as `Labels`, and its sums at each node."""

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.measures.impurity import ENTROPY, GINI
from assay.predict.tree.nodes import Tree
from assay.splits.scoring import COUNTS, SIZE, SQUARES, Labels


def class_labels(classes: Floats, weights: Floats) -> Labels:
    """The labels of rows whose classes are given by position."""
    return Labels((classes + COUNTS).astype(np.uint32), weights, weights)


def amount_labels(amounts: Floats, weights: Floats) -> Labels:
    """The labels of a numeric target."""
    return Labels(np.full(len(amounts), COUNTS, np.uint32), amounts * weights, weights)


def leaf_sums(leaves: Ints, nodes: int, labels: Labels, width: int) -> Floats:
    """For each node, the sums of the rows whose leaf it is."""
    sums = np.bincount(leaves * width + labels.slots, labels.amounts, nodes * width).reshape(nodes, width)
    sums[:, SIZE] = np.bincount(leaves, labels.weights, nodes)
    sums[:, SQUARES] = np.bincount(leaves, labels.amounts * (labels.amounts / labels.weights), nodes)
    return sums.astype(np.float64, copy=False)


def node_sums(tree: Tree, leaves: Ints, labels: Labels, width: int) -> Floats:
    """For each node, the sums of the rows that pass through it."""
    sums = leaf_sums(leaves, tree.size, labels, width)
    for layer in reversed(tree.layers()[:-1]):
        inner = layer.start + np.flatnonzero(tree.ways[layer])
        below = sums[layer.stop : layer.stop + tree.ways[layer].sum()]
        sums[inner] = np.add.reduceat(below, tree.first_child[inner] - layer.stop)
    return sums


def impurities(sums: Floats, criterion: int) -> Floats:
    """Each node's impurity; for a numeric target, its variance."""
    size, shares = sums[:, SIZE], sums[:, COUNTS:] / sums[:, SIZE, None]
    if criterion == GINI:
        return np.asarray(np.maximum(sums[:, SQUARES] / size - (shares * shares).sum(axis=1), 0))
    if criterion == ENTROPY:
        return np.asarray(0.0 - (shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=1))
    return np.asarray(1 - shares.max(axis=1))
