"""The kernels of growth: score every column on a batch of nodes, then divide each by its chosen column."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay._runtime.arrays import Floats, Int32s, Ints, Mask
from assay._runtime.steps import kernel_loop, kernel_step, widened
from assay.predict.tree.nodes import NONE, Tree
from assay.splits.cuts import Cut, best_cut
from assay.splits.groups import best_groups, multiway, tabulate
from assay.splits.scoring import COUNTS, SIZE, Labels, Node, Scoring, Split, Workspace, add_row, purity
from assay.splits.sorting import MISSING, is_constant, part_in_many, part_in_two, rank_of, row_of

# How a column is split.
NUMBERS, RANKS, GROUPS, LEVELS = range(4)
WAYS, GAIN, BITS, INFORMATION = range(4)
_LARGEST_LEAST = 25.0


class Sample(NamedTuple):
    """The training rows: `values` and sorted `entries` by column, and the way in which each is split.

    `crowded` marks the columns of many levels. Each side of a cut must hold `cut_share` of the node's weight,
    or 25 rows if that is less.
    """

    values: Floats
    entries: Ints
    styles: Ints
    crowded: Mask
    labels: Labels
    scoring: Scoring
    cut_share: float
    unweighted: bool


class Batch(NamedTuple):
    """Nodes of one depth: their numbers, their ranges of entries, and their sums."""

    nodes: Ints
    starts: Ints
    stops: Ints
    sums: Floats

    def take(self, which: Ints) -> "Batch":
        """The nodes at the given positions."""
        return Batch._make(field[which] for field in self)


@kernel_loop
def score_columns(
    sample: Sample, batch: Batch, first: int, last: int, work: Workspace, scores: Floats
) -> None:
    """Fill `scores[:, node, column]` with the best split's ways, gain, price in bits and information."""
    for at in range(len(batch.nodes)):
        node = Node(
            batch.sums[at], work.slots[: _list_classes(batch.sums[at], work.slots)], sample.unweighted
        )
        before = purity(node.sums, node, sample.scoring)
        for column in range(first, last):
            entries = sample.entries[column, batch.starts[at] : batch.stops[at]]
            if not is_constant(entries):
                split = _best_split(sample, column, entries, node, work).split
                if split.ways:
                    scores[WAYS, at, column], scores[GAIN, at, column] = split.ways, split.purity - before
                    scores[BITS, at, column], scores[INFORMATION, at, column] = split.bits, split.information


@kernel_step
def _list_classes(sums: Floats, slots: NDArray[np.uint32]) -> int:
    count = 0
    for slot in range(COUNTS, len(sums)):
        slots[count] = slot
        count += sums[slot] != 0 or len(sums) == COUNTS + 1
    return count


@kernel_step
def _best_split(sample: Sample, column: int, entries: Ints, node: Node, work: Workspace) -> Cut:
    scoring, style = sample.scoring, sample.styles[column]
    if style <= RANKS:
        least = sample.cut_share * node.sums[SIZE]
        least = least if least < _LARGEST_LEAST else _LARGEST_LEAST
        least = least if least > scoring.least else scoring.least
        return best_cut(entries, sample.labels, node, scoring, least, work.below)
    levels = tabulate(entries, sample.labels, node, work.table)
    if sample.crowded[column] and 2 * levels > node.sums[SIZE]:
        # Here the column all but names the rows, which says nothing about any others.
        return Cut(Split(0, 0.0, 0.0, 0.0), 0, False)
    if style == GROUPS:
        return Cut(best_groups(levels, node, scoring, work), 0, False)
    return Cut(multiway(levels, node, scoring, work), 0, False)


class Division(NamedTuple):
    """What `divide` writes beside the tests: each row's node, and the levels that the tests list.

    `above` holds, by node, the least value over a cut, whose threshold is for now the greatest under it.
    """

    node_of: Int32s
    levels: Ints
    level_branches: Ints
    above: Floats


@kernel_loop
def divide(
    sample: Sample,
    batch: Batch,
    tree: Tree,
    work: Workspace,
    children: Batch,
    division: Division,
    listed: int,
) -> int:
    """Split each node by its column in `tree`: write its test, and its children's ranges and sums.

    Returns the number of levels written, which follow the `listed` ones in the finished tree.
    """
    written = widened(0)
    for at in range(len(batch.nodes)):
        number, column = batch.nodes[at], tree.column[batch.nodes[at]]
        entries, values = sample.entries[column, batch.starts[at] : batch.stops[at]], sample.values[column]
        node = Node(
            batch.sums[at], work.slots[: _list_classes(batch.sums[at], work.slots)], sample.unweighted
        )
        cut = _best_split(sample, column, entries, node, work)
        tree.level_start[number] = listed + written
        if sample.styles[column] <= RANKS:
            _send_by_cut(entries, values, cut, tree, number, division)
        else:
            written = _send_by_level(entries, values, work.branches, tree, number, division, written)
        tree.level_stop[number] = listed + written
        for entry in entries:
            child = division.node_of[row_of(entry)] - children.nodes[0]
            children.stops[child] += 1
            add_row(children.sums[child], sample.labels, row_of(entry))
        first = tree.first_child[number] - children.nodes[0]
        largest = _place_children(children, first, tree.ways[number], batch.starts[at])
        tree.other_branch[number] = NONE if sample.styles[column] == NUMBERS else largest
        with_gaps = rank_of(entries[-1]) == MISSING
        gap_branch = division.node_of[row_of(entries[-1])] - tree.first_child[number]
        tree.gap_branch[number] = gap_branch if with_gaps else largest
    return written


@kernel_step
def _send_by_cut(entries: Ints, values: Floats, cut: Cut, tree: Tree, node: int, division: Division) -> None:
    for at in range(len(entries)):
        first = at < cut.position or (cut.with_gaps and rank_of(entries[at]) == MISSING)
        division.node_of[row_of(entries[at])] = tree.first_child[node] + 1 - first
    above = division.above[node] = values[row_of(entries[cut.position])]
    tree.threshold[node] = values[row_of(entries[cut.position - 1])] if above == above else np.inf


@kernel_step
def _send_by_level(
    entries: Ints, values: Floats, branches: Ints, tree: Tree, node: int, division: Division, written: int
) -> int:
    level, rank = -1, -1
    for entry in entries:
        if rank_of(entry) != rank:
            level, rank = level + 1, rank_of(entry)
            if rank != MISSING:
                division.levels[written], division.level_branches[written] = (
                    values[row_of(entry)],
                    branches[level],
                )
                written += 1
        division.node_of[row_of(entry)] = tree.first_child[node] + branches[level]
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
