"""A k-d tree (Bentley, 1975) that splits near the mean of the widest column, and keeps each node's box."""

import math
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import run_blocks
from assay._runtime.kernel import kernel
from assay._runtime.steps import kernel_loop, kernel_step
from assay.distance.formula import ASYMMETRIC, MISMATCH, TILE, Formula, bound

START, STOP, CHILD, FIRST = range(4)
_SAMPLE = 16
_CELLS_PER_BLOCK = 250_000


class Tree(NamedTuple):
    """`points` are in tree order, and `order` gives the row of each.

    A node is a run of points from `START` to `STOP`, with its lowest row `FIRST`. Its children are `CHILD`
    and the node after that; a leaf has 0. A box is unbounded in any column in which its node has a gap.
    """

    points: Floats
    order: Ints
    nodes: Ints
    lows: Floats
    highs: Floats


class Workspace(NamedTuple):
    """One thread's room for a search: a leaf's distances, a point, and a list of nodes."""

    buffer: Floats
    point: Floats
    nodes: Ints

    @classmethod
    def of(cls, tree: Tree) -> "Workspace":
        """Room to search `tree`."""
        return cls(np.zeros((2, TILE)), np.empty(len(tree.points)), np.empty(len(tree.nodes), np.int64))


def build_tree(how: Formula, points: Floats, n_jobs: int | None = None) -> Tree:
    """The tree of `points[column, row]`, level by level, in O(n log n) time and linear memory."""
    width, rows = points.shape
    # A leaf is scanned many points at a time, which pays the more as boxes exclude less.
    leaf = min(TILE // 2, max(96, 16 * width))
    points, order, levels, count = points.copy(), np.arange(rows), [np.array([[0, rows, 0, 0]])], 1
    while len(parents := np.flatnonzero(levels[-1][:, STOP] - levels[-1][:, START] > leaf)):
        levels[-1][parents, CHILD] = count + 2 * np.arange(len(parents))
        levels.append(_children(how, points, order, levels[-1][parents], n_jobs))
        count += len(levels[-1])
    tree = Tree(points, order, np.concatenate(levels), np.empty((count, width)), np.empty((count, width)))
    _enclose(tree)
    return tree


def leaves_of(tree: Tree) -> Ints:
    """The leaves, in tree order."""
    leaves = np.flatnonzero(tree.nodes[:, CHILD] == 0)
    return leaves[np.argsort(tree.nodes[leaves, START])]


def _children(how: Formula, points: Floats, order: Ints, parents: Ints, n_jobs: int | None) -> Ints:
    children, sizes = np.zeros((len(parents), 2, 4), np.int64), parents[:, STOP] - parents[:, START]
    size = -(-len(parents) // (1 + int(sizes.sum()) * len(points) // _CELLS_PER_BLOCK))

    def split(first: int) -> None:
        part = slice(first, first + size)
        _split(how, points, order, parents[part], children[part], np.empty(sizes[part].max() + 2, np.int64))

    run_blocks(split, range(0, len(parents), size), n_jobs=n_jobs)
    return children.reshape(-1, 4)


@kernel_loop
def _split(how: Formula, points: Floats, order: Ints, parents: Ints, children: Ints, strays: Ints) -> None:
    for node in range(len(parents)):
        start, stop = parents[node, START], parents[node, STOP]
        column, pivot = _choose_cut(how, points, start, stop)
        below, pairs = _find_strays(points[column, start:stop], pivot, strays)
        for moved in range(len(points)):
            _exchange(points[moved, start:stop], strays, pairs)
        _exchange(order[start:stop], strays, pairs)
        middle = start + below if 0 < below < stop - start else (start + stop) // 2
        children[node, 0, START], children[node, 0, STOP] = start, middle
        children[node, 1, START], children[node, 1, STOP] = middle, stop


@kernel
def _choose_cut(how: Formula, points: Floats, start: int, stop: int) -> tuple[int, float]:
    """The column that is widest in an even sample of a node, and the sample's mean in it."""
    widest, chosen, pivot = -1.0, 0, math.nan
    step = (stop - start) // (_SAMPLE + int(math.sqrt(stop - start)))
    for column in range(len(points)):
        low, high, total, known = math.inf, -math.inf, 0.0, 0
        for position in range(start, stop, step):
            value = points[column, position]
            if not math.isnan(value):
                low, high, total, known = min(low, value), max(high, value), total + value, known + 1
        extent = min(high - low, 1.0) if MISMATCH <= how.terms[column] <= ASYMMETRIC else high - low
        if high > low and extent * how.scales[column] > widest:
            widest, chosen, pivot = extent * how.scales[column], column, total / known
    return chosen, pivot


@kernel
def _find_strays(values: Floats, pivot: float, strays: Ints) -> tuple[int, int]:
    """Count the values below `pivot`, and list those out of place: first on the left, then on the right.

    Returns the count, and how many each side has. No branch depends on the values.
    """
    below = found = 0
    for at in range(len(values)):
        below += values[at] < pivot
    for at in range(len(values)):
        strays[np.uint64(found)] = at
        found += (values[at] < pivot) != (at < below)
    return below, found // 2


@kernel
def _exchange(values: Floats | Ints, strays: Ints, pairs: int) -> None:
    for pair in range(pairs):
        left, right = np.uint64(strays[pair]), np.uint64(strays[np.uint64(pairs + pair)])
        values[left], values[right] = values[right], values[left]


@kernel_loop
def _enclose(tree: Tree) -> None:
    """Set each node's box and first row, children before parents."""
    points, order, nodes, lows, highs = tree
    for node in range(len(nodes) - 1, -1, -1):
        start, stop, child = nodes[node, START], nodes[node, STOP], nodes[node, CHILD]
        for column in range(len(points)):
            if child:
                lows[node, column] = min(lows[child, column], lows[child + 1, column])
                highs[node, column] = max(highs[child, column], highs[child + 1, column])
            else:
                lows[node, column], highs[node, column] = _extent(points[column, start:stop])
        first = min(nodes[child, FIRST], nodes[child + 1, FIRST]) if child else len(order)
        for at in range(0 if child else stop - start):
            first = min(first, order[np.uint64(start + at)])
        nodes[node, FIRST] = first


@kernel
def _extent(values: Floats) -> tuple[float, float]:
    low, high, gaps = math.inf, -math.inf, False
    for at in range(len(values)):
        value = values[at]
        low, high, gaps = (
            value if value < low else low,
            value if value > high else high,
            gaps | (value != value),
        )
    return (-math.inf, math.inf) if gaps else (low, high)


@kernel_loop
def leaves_within(
    how: Formula, tree: Tree, low: Floats, high: Floats, reach: float, before: int, found: Ints
) -> int:
    """List in `found`, and count, the leaves `before` a position that may be within `reach` of a box."""
    # The nodes still to open are stacked from the far end of `found`, which has a place for every node.
    count, top = 0, len(found) - 1
    found[top] = 0
    while top < len(found):
        node = found[top]
        child = tree.nodes[node, CHILD]
        top += 1
        if tree.nodes[node, START] >= before or bound(how, tree.lows, tree.highs, node, low, high) > reach:
            continue
        if child:
            top -= 2
            found[top], found[top + 1] = child + 1, child
        else:
            found[count] = node
            count += 1
    return count


@kernel_step
def copy_point(points: Floats, position: int, point: Floats) -> None:
    """Copy one of the points, to serve as both corners of a box."""
    for column in range(len(point)):
        point[column] = points[column, position]
