"""Exact DBSCAN (Ester, Kriegel, Sander and Xu, 1996), leaf by leaf, with no neighbourhood ever stored.

Counting stops at `min_samples`, and two leaves are not compared once their cores are in one cluster.
A border point goes to its nearest core point; among equals, to the one that sorts first by value.
"""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.forest import find, flatten, unite
from assay._runtime.kernel import kernel
from assay._runtime.steps import kernel_loop
from assay.cluster.labels import NOISE, renumbered
from assay.distance.formula import Formula, bound, measure
from assay.distance.search import Index
from assay.distance.space import Space
from assay.distance.tree import START, STOP, Tree, Workspace, copy_point, leaves_of, leaves_within

_SEVERAL, _NO_CORE = -1, -2
_CURVE_ROWS = 5000


class _Cores(NamedTuple):
    """The core points in tree order, and their clusters so far.

    `sole[leaf]` is a core point of the leaf if all of them are in one cluster.
    """

    core: Mask
    parents: Ints
    sole: Ints


def dbscan(index: Index, eps: float, min_samples: int, n_jobs: int | None) -> tuple[Ints, Mask]:
    """Each row's cluster or `NOISE`, and whether it is a core point."""
    how, tree, rows = index.space.how, index.tree, index.space.rows
    cores = _Cores(np.zeros(rows, np.bool_), np.arange(rows), np.full(len(tree.nodes), _SEVERAL))
    leaves = leaves_of(tree)
    blocks = [leaves[slice(*span)] for span in spans(len(leaves), 20_000 * len(tree.points) ** 2)]

    def start(block: Ints) -> None:
        _mark_cores(how, tree, block, eps, min_samples, cores.core, Workspace.of(tree))
        _link(how, tree, block, eps, False, cores, Workspace.of(tree))

    run_blocks(start, blocks, n_jobs=n_jobs, label="finding core points")
    run_blocks(
        lambda block: _link(how, tree, block, eps, True, cores, Workspace.of(tree)),
        blocks,
        n_jobs=1,
        label="joining clusters",
    )
    flatten(cores.parents)
    others = np.flatnonzero(~cores.core)
    reached = nearest_cores(how, tree, cores.core, tree.points, others, eps, n_jobs)
    cores.parents[others] = np.where(reached < 0, NOISE, cores.parents[reached])
    labels, core = np.empty(rows, np.int64), np.empty(rows, np.bool_)
    labels[tree.order], core[tree.order] = cores.parents, cores.core
    return renumbered(labels), core


def nearest_cores(
    how: Formula, tree: Tree, core: Mask, queries: Floats, asked: Ints, eps: float, n_jobs: int | None
) -> Ints:
    """The tree position of the core point that each asked query belongs to, or -1 if none is in reach."""
    reached = np.full(len(asked), -1)
    run_blocks(
        lambda span: _nearest_cores(
            how, tree, core, queries, asked[slice(*span)], eps, reached[slice(*span)], Workspace.of(tree)
        ),
        spans(len(asked), 2000 * len(queries)),
        n_jobs=n_jobs,
    )
    return reached


def k_distances(index: Index, min_samples: int, n_jobs: int | None = None) -> Floats:
    """Sorted, the least eps at which each row is a core point, for up to 5,000 rows spread over the table."""
    rows = index.space.rows
    sample = index.space.take(index.tree.order[:: -(-rows // _CURVE_ROWS)])
    return np.sort(index.nearest(min(min_samples, rows), sample, n_jobs)[0][:, -1])


def knee(curve: Floats) -> float:
    """The value at which a rising curve lies furthest below its chord (Satopää et al., 2011).

    The top 1% is left out of the chord, so that one far row does not decide.
    """
    body = curve[: len(curve) - len(curve) // 100]
    below = np.linspace(body[0], body[-1], len(body)) - body
    # The last of equals: a flat or straight curve has no knee, and no row is then noise.
    return float(body[len(body) - 1 - below[::-1].argmax()])


def assign_new(
    index: Index, labels: Ints, core: Mask, queries: Space, eps: float, n_jobs: int | None
) -> Ints:
    """The cluster of each query's nearest core point within `eps`, or `NOISE`."""
    order, asked = index.tree.order, np.arange(queries.rows)
    reached = nearest_cores(queries.how, index.tree, core[order], queries.points, asked, eps, n_jobs)
    return np.where(reached < 0, NOISE, labels[order[reached]])


@kernel_loop
def _mark_cores(
    how: Formula, tree: Tree, leaves: Ints, eps: float, min_samples: int, core: Mask, room: Workspace
) -> None:
    buffer, point, near = room
    for leaf in leaves:
        start, stop, found = tree.nodes[leaf, START], tree.nodes[leaf, STOP], -1
        for position in range(start, stop):
            measure(how, tree.points, position, tree.points, start, stop, buffer)
            buffer[0, position - start] = 0.0
            count = _count_within(buffer, stop - start, eps)
            if count < min_samples:
                if found < 0:
                    found = leaves_within(how, tree, tree.lows[leaf], tree.highs[leaf], eps, len(core), near)
                copy_point(tree.points, position, point)
                for other in near[:found]:
                    if other != leaf and bound(how, tree.lows, tree.highs, other, point, point) <= eps:
                        first, last = tree.nodes[other, START], tree.nodes[other, STOP]
                        measure(how, tree.points, position, tree.points, first, last, buffer)
                        count += _count_within(buffer, last - first, eps)
                        if count >= min_samples:
                            break
            core[position] = count >= min_samples


@kernel
def _count_within(buffer: Floats, size: int, eps: float) -> int:
    count = 0
    for at in range(size):
        count += buffer[0, at] <= eps
    return count


@kernel_loop
def _link(
    how: Formula, tree: Tree, leaves: Ints, eps: float, across: bool, cores: _Cores, room: Workspace
) -> None:
    """Join the core points of each leaf to each other or, `across`, to those of the leaves before it."""
    buffer, point, near = room
    for leaf in leaves:
        _review(tree, leaf, cores)
        if cores.sole[leaf] == _NO_CORE:
            continue
        near[0], start = leaf, tree.nodes[leaf, START]
        found = leaves_within(how, tree, tree.lows[leaf], tree.highs[leaf], eps, start, near) if across else 1
        for other in near[:found]:
            if cores.sole[other] != _NO_CORE:
                _link_pair(how, tree, leaf, other, eps, cores, buffer, point)


@kernel
def _link_pair(
    how: Formula, tree: Tree, leaf: int, other: int, eps: float, cores: _Cores, buffer: Floats, point: Floats
) -> None:
    core, parents, sole = cores
    first, last = tree.nodes[other, START], tree.nodes[other, STOP]
    for position in range(tree.nodes[leaf, START], tree.nodes[leaf, STOP]):
        if not core[position]:
            continue
        if sole[other] >= 0 and find(parents, position) == find(parents, sole[other]):
            if sole[leaf] >= 0:
                break
            continue
        copy_point(tree.points, position, point)
        if bound(how, tree.lows, tree.highs, other, point, point) <= eps:
            measure(how, tree.points, position, tree.points, first, last, buffer)
            for at in range(last - first):
                if buffer[0, at] <= eps and core[first + at]:
                    unite(parents, position, first + at)
            _review(tree, other, cores)


@kernel
def _review(tree: Tree, leaf: int, cores: _Cores) -> None:
    """Note whether a leaf's core points have come to share one cluster."""
    if cores.sole[leaf] != _SEVERAL:
        return
    root = _NO_CORE
    for position in range(tree.nodes[leaf, START], tree.nodes[leaf, STOP]):
        if cores.core[position]:
            found = find(cores.parents, position)
            if root != _NO_CORE and found != root:
                return
            root = found
    cores.sole[leaf] = root


@kernel_loop
def _nearest_cores(
    how: Formula,
    tree: Tree,
    core: Mask,
    queries: Floats,
    asked: Ints,
    eps: float,
    reached: Ints,
    room: Workspace,
) -> None:
    buffer, point, near = room
    for slot in range(len(asked)):
        copy_point(queries, asked[slot], point)
        best = eps
        for leaf in near[: leaves_within(how, tree, point, point, eps, len(core), near)]:
            first, last = tree.nodes[leaf, START], tree.nodes[leaf, STOP]
            measure(how, queries, asked[slot], tree.points, first, last, buffer)
            for at in range(last - first):
                distance, position = buffer[0, at], first + at
                if distance > best or not core[position]:
                    continue
                if distance < best or reached[slot] < 0 or _sorts_first(tree.points, position, reached[slot]):
                    best, reached[slot] = distance, position


@kernel
def _sorts_first(points: Floats, left: int, right: int) -> bool:
    for column in range(len(points)):
        one, other = points[column, left], points[column, right]
        if one != other and (one == one or other == other):
            return bool(one < other or other != other)
    return False
