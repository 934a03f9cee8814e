"""Dividing a batch of nodes by their chosen splits: their tests, and their children's rows and sums."""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Int32s, Ints
from assay._runtime.steps import kernel_loop, kernel_step, widened
from assay.predict.tree.nodes import NONE, Tree
from assay.predict.tree.search import NUMBERS, POSITION, RANKS, WITH_GAPS, Batch, Sample
from assay.splits.scoring import SIZE, add_row
from assay.splits.sorting import MISSING, is_constant, part_in_many, part_in_two, rank_of, row_of


class Division(NamedTuple):
    """The table's `values` and the `branches` of `score_levels`, and what `divide` writes beside the tests.

    That is each row's node; the levels that the tests list, over their branches; and by node the least
    value `above` a cut, whose threshold is for now the greatest under it.
    """

    values: Floats
    branches: Int32s
    node_of: Int32s
    listing: Ints
    above: Floats

    @classmethod
    def of(cls, values: Floats) -> "Division":
        """The division of a table whose rows are all in the root."""
        rows = values.shape[1]
        branches, listing = np.empty(values.shape, np.int32), np.empty((2, rows), np.int64)
        return cls(values, branches, np.zeros(rows, np.int32), listing, np.zeros(2 * rows))


@kernel_loop
def divide(
    sample: Sample, batch: Batch, scores: Floats, tree: Tree, children: Batch, division: Division, listed: int
) -> int:
    """Split each node by its column in `tree`, as `scores[node]` says.

    Returns the number of levels written, which follow the `listed` ones in the finished tree.
    """
    written, node_of = widened(0), division.node_of
    for at in range(len(batch.nodes)):
        node, start = batch.nodes[at], batch.starts[at]
        column, first = tree.column[node], tree.first_child[node]
        entries, values = sample.entries[column, start : batch.stops[at]], division.values[column]
        tree.level_start[node] = listed + written
        if sample.styles[column] <= RANKS:
            position = widened(scores[at, POSITION])
            _send_by_cut(entries, position, scores[at, WITH_GAPS] > 0, first, node_of)
            above = division.above[node] = values[row_of(entries[position])]
            tree.threshold[node] = values[row_of(entries[position - 1])] if above == above else np.inf
        else:
            branches = division.branches[column, start:]
            written = _send_by_level(entries, values, branches, first, node_of, division.listing, written)
        tree.level_stop[node] = listed + written
        for entry in entries:
            child = node_of[row_of(entry)] - children.nodes[0]
            children.stops[child] += 1
            add_row(children.sums[child], sample.labels, row_of(entry))
        largest = _place_children(children, first - children.nodes[0], tree.ways[node], start)
        tree.other_branch[node] = NONE if sample.styles[column] == NUMBERS else largest
        with_gaps = rank_of(entries[-1]) == MISSING
        tree.gap_branch[node] = node_of[row_of(entries[-1])] - first if with_gaps else largest
    return written


@kernel_step
def _send_by_cut(entries: Ints, position: int, with_gaps: bool, first: int, node_of: Int32s) -> None:
    for at in range(len(entries)):
        below = at < position or (with_gaps and rank_of(entries[at]) == MISSING)
        node_of[row_of(entries[at])] = first + 1 - below


@kernel_step
def _send_by_level(
    entries: Ints, values: Floats, branches: Int32s, first: int, node_of: Int32s, listing: Ints, written: int
) -> int:
    level, rank = -1, -1
    for entry in entries:
        if rank_of(entry) != rank:
            level, rank = level + 1, rank_of(entry)
            if rank != MISSING:
                listing[0, written], listing[1, written] = values[row_of(entry)], branches[level]
                written += 1
        node_of[row_of(entry)] = first + branches[level]
    return written


@kernel_step
def _place_children(children: Batch, first: int, ways: int, start: int) -> int:
    """Turn the children's numbers of rows, held in `stops`, into ranges. Returns the heaviest branch."""
    largest = first
    for child in range(first, first + ways):
        children.starts[child] = start
        start = children.stops[child] = start + children.stops[child]
        largest = child if children.sums[child, SIZE] > children.sums[largest, SIZE] else largest
    return largest - first


@kernel_loop
def regroup(entries: Ints, batch: Batch, ways: Ints, children: Batch, node_of: Int32s, room: Ints) -> None:
    """In each column, move the entries of each node to its children's ranges.

    A column that is constant in a node is left alone there, as nothing below will look at its rows.
    """
    first, spare, places = 0, room[0], room[1]
    for at in range(len(batch.nodes)):
        for column in range(len(entries)):
            part = entries[column, batch.starts[at] : batch.stops[at]]
            if is_constant(part):
                continue
            if ways[at] == 2:
                part_in_two(part, node_of, children.nodes[first], spare)
                continue
            for branch in range(ways[at]):
                places[branch] = children.starts[first + branch] - batch.starts[at]
            part_in_many(part, node_of, children.nodes[first], places, spare)
        first += ways[at]
