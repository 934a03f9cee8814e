"""Hierarchies as SciPy's linkage matrices: building one from merges, cutting it, and reading its leaves."""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.forest import find, flatten, unite
from assay._runtime.kernel import kernel
from assay.cluster.labels import renumbered


class Merges(NamedTuple):
    """For each merge, any one row of each side, and the height."""

    left: Ints
    right: Ints
    heights: Floats

    @classmethod
    def room_for(cls, rows: int) -> "Merges":
        """Unfilled merges for a whole hierarchy."""
        return cls(np.empty(rows - 1, np.int64), np.empty(rows - 1, np.int64), np.empty(rows - 1))


def linkage_matrix(merges: Merges) -> Floats:
    """Rows of two clusters, their height and their size, lowest first. Row i makes the cluster n + i."""
    order, rows = np.argsort(merges.heights, kind="stable"), len(merges.heights) + 1
    linkage = np.empty((rows - 1, 4))
    linkage[:, 2] = merges.heights[order]
    _number(merges.left[order], merges.right[order], np.arange(rows), np.arange(rows), np.ones(rows), linkage)
    return linkage


def cut(linkage: Floats, count: int) -> Ints:
    """Each leaf's cluster once the highest merges are undone, to leave `count`."""
    rows = len(linkage) + 1
    # Counting nodes from the top puts each parent before its children, as `flatten` needs.
    top, kept = 2 * rows - 2, rows - count
    parents = np.arange(top + 1)
    parents[top - linkage[:kept, :2].astype(np.int64)] = top - rows - np.arange(kept)[:, None]
    flatten(parents)
    return renumbered(parents[::-1][:rows])


def count_at(linkage: Floats, height: float) -> int:
    """The clusters that remain after every merge at or below `height`."""
    return 1 + int((linkage[:, 2] > height).sum())


def leaf_order(linkage: Floats) -> tuple[Ints, Floats]:
    """The leaves from left to right, and the height at which each joins the next."""
    rows = len(linkage) + 1
    sizes, starts = [1] * rows + linkage[:, 3].astype(int).tolist(), [0] * (2 * rows - 1)
    joins = np.empty(rows - 1)
    for merge, (left, right) in reversed(list(enumerate(linkage[:, :2].astype(int).tolist()))):
        starts[left], starts[right] = starts[rows + merge], starts[rows + merge] + sizes[left]
        joins[starts[right] - 1] = linkage[merge, 2]
    return np.argsort(starts[:rows]), joins


@kernel
def _number(left: Ints, right: Ints, parents: Ints, numbers: Ints, sizes: Floats, linkage: Floats) -> None:
    for merge in range(len(left)):
        one, other = find(parents, left[merge]), find(parents, right[merge])
        linkage[merge, 0], linkage[merge, 1] = (
            min(numbers[one], numbers[other]),
            max(numbers[one], numbers[other]),
        )
        linkage[merge, 3] = sizes[one] + sizes[other]
        root = unite(parents, one, other)
        numbers[root], sizes[root] = len(parents) + merge, linkage[merge, 3]
