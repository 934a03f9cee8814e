"""How well clusters agree with classes, from `table[cluster, class]`."""

from assay._runtime.arrays import Floats
from assay.measures.impurity import entropy


def purity(table: Floats) -> float:
    """The share of rows that belong to their cluster's commonest class."""
    return float(table.max(axis=1).sum() / table.sum())


def mean_entropy(table: Floats) -> float:
    """The entropy of the classes within a cluster, in bits, averaged over rows."""
    return float(sum(counts.sum() * entropy(counts) for counts in table) / table.sum())


def adjusted_rand(table: Floats) -> float:
    """Hubert and Arabie's (1985) index: 1 for the same grouping, and 0 on average for a chance one."""
    both, clusters, classes, pairs = (
        float((counts * (counts - 1)).sum() / 2)
        for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum(keepdims=True))
    )
    if clusters == classes == both:
        return 1.0
    expected = clusters * classes / pairs
    return (both - expected) / ((clusters + classes) / 2 - expected)
