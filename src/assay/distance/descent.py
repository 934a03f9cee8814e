"""The k nearest points, depth first and nearer child first (Friedman, Bentley and Finkel, 1977).

A group of queries that lie close together descends the tree at once, so that one vectorised loop tests a box
for them all. Each query gathers candidates, and thins them to the best whenever they have grown by half.
"""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.bitsets import popcount
from assay._runtime.kernel import kernel
from assay._runtime.ordering import LANES, keep_least, narrow, precedes
from assay._runtime.steps import kernel_loop, kernel_step, widened
from assay.distance.formula import TILE, Formula, bound, bound_each, measure
from assay.distance.tree import CHILD, FIRST, START, STOP, Tree, Workspace, copy_point


class Queries(NamedTuple):
    """Points, the row that each must not find or -1, and each one's best `distances` and `rows` so far."""

    points: Floats
    skipped: Ints
    distances: Floats
    rows: Ints


class _Group(NamedTuple):
    """For each query of a group: its candidates, how many it holds, the worst it may keep, and a bound."""

    distances: Floats
    rows: Ints
    held: Ints
    worst: Floats
    worst_rows: Ints
    bounds: Floats


def descend(how: Formula, tree: Tree, queries: Queries, edges: Ints) -> None:
    """Find the nearest for the queries between each pair of `edges`."""
    size, room = int(np.diff(edges).max()), 2 * queries.rows.shape[1] + TILE // 2 + LANES
    counts, reaches = np.empty((2, size), np.int64), np.empty((2, TILE))
    group = _Group(
        np.empty((size, room)), np.empty((size, room), np.int64), counts[0], reaches[0], counts[1], reaches[1]
    )
    _descend_groups(how, tree, queries, edges, group, Workspace.of(tree))


@kernel_loop
def _descend_groups(
    how: Formula, tree: Tree, queries: Queries, edges: Ints, group: _Group, room: Workspace
) -> None:
    for run in range(len(edges) - 1):
        start, stop = edges[run], edges[run + 1]
        for member in range(stop - start):
            group.held[member], group.worst[member], group.worst_rows[member] = 0, np.inf, len(tree.order)
        _descend(how, tree, queries, start, stop, group, room)
        for member in range(stop - start):
            _thin(queries, start + member, group, member, widened(0))


@kernel_loop
def _descend(
    how: Formula, tree: Tree, queries: Queries, start: int, stop: int, group: _Group, room: Workspace
) -> None:
    waiting, point, top = room.nodes, room.point, 1
    copy_point(queries.points, start, point)
    waiting[0] = 0
    while top:
        top -= 1
        node = waiting[top]
        child, first, wanted = tree.nodes[node, CHILD], tree.nodes[node, FIRST], 0
        end = _padded(start, stop, len(queries.skipped))
        bound_each(how, tree.lows[node], tree.highs[node], queries.points, start, end, group.bounds)
        for member in range(stop - start):
            wanted += precedes(group.bounds[member], first, group.worst[member], group.worst_rows[member])
        if wanted and child:
            left = bound(how, tree.lows, tree.highs, child, point, point)
            right_first = bound(how, tree.lows, tree.highs, child + 1, point, point) < left
            waiting[top], waiting[top + 1] = child + 1 - right_first, child + right_first
            top += 2
        elif wanted:
            _scan(how, tree, node, queries, start, stop, group, room)


@kernel_loop
def _scan(
    how: Formula,
    tree: Tree,
    leaf: int,
    queries: Queries,
    start: int,
    stop: int,
    group: _Group,
    room: Workspace,
) -> None:
    """Offer a leaf's points to each query whose bound lets it in."""
    first, last, count = tree.nodes[leaf, START], tree.nodes[leaf, STOP], queries.rows.shape[1]
    end = _padded(first, last, len(tree.order))
    for member in range(stop - start):
        if precedes(
            group.bounds[member], tree.nodes[leaf, FIRST], group.worst[member], group.worst_rows[member]
        ):
            measure(how, queries.points, start + member, tree.points, first, end, room.buffer)
            _gather(room.buffer, tree.order[first:last], queries.skipped[start + member], group, member)
            if group.held[member] >= (count + count // 2 + 1 if group.worst[member] < np.inf else count):
                _thin(queries, start + member, group, member, count + count // 3)


@kernel
def _padded(start: int, stop: int, limit: int) -> int:
    """A later stop, so that a vectorised loop has no remainder to finish one at a time."""
    return min(start + (stop - start + LANES - 1) // LANES * LANES, limit) if stop - start > 2 else stop


@kernel_step
def _gather(buffer: Floats, rows: Ints, skipped: int, group: _Group, member: int) -> None:
    held, worst = group.held[member], group.worst[member]
    for first in range(0, len(rows), 64):
        marks = 0
        for at in range(64):
            marks |= (buffer[0, np.uint64(first + at)] <= worst) << at
        marks &= (1 << (len(rows) - first)) - 1 if len(rows) - first < 64 else -1
        while marks:
            place = np.uint64(first + popcount(np.uint64(~marks & (marks - 1))))
            group.distances[member, held], group.rows[member, held] = buffer[0, place], rows[place]
            held += rows[place] != skipped
            marks &= marks - 1
    group.held[member] = held


@kernel_loop
def _thin(queries: Queries, query: int, group: _Group, member: int, most: int) -> None:
    """Narrow a query's candidates roughly and, if more than `most` remain, to exactly the best in order."""
    best, rows, distances, items = (
        queries.distances[query],
        queries.rows[query],
        group.distances[member],
        group.rows[member],
    )
    held, limit = narrow(distances, items, group.held[member], len(best), group.worst[member])
    if limit < group.worst[member]:
        group.worst[member], group.worst_rows[member] = limit, 2**62
    if held > most:
        keep_least(distances, items, held, best, rows)
        held, group.worst[member], group.worst_rows[member] = len(best), best[-1], rows[-1]
    group.held[member] = held
