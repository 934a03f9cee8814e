"""A tree as arrays, and the descent of rows through it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.steps import kernel_loop, kernel_step

NONE = -1


class Tree(NamedTuple):
    """Node 0 is the root. A node's children follow each other from `first_child`, and come after it.

    A leaf has no `ways`. A node with a range in `levels` (sorted codes) sends each to the branch beside it
    in `level_branches`. Any other sends values over its `threshold` to its second branch. Missing values
    take `gap_branch`, and levels that it does not know `other_branch`, which is `NONE` for numbers.
    """

    column: Ints
    ways: Ints
    first_child: Ints
    threshold: Floats
    gap_branch: Ints
    other_branch: Ints
    level_start: Ints
    level_stop: Ints
    levels: Ints
    level_branches: Ints

    @classmethod
    def blank(cls, nodes: int) -> "Tree":
        """Room for this many nodes, all leaves."""
        column, ways, first, gap, other, start, stop = np.zeros((7, nodes), np.int64)
        none = np.zeros(0, np.int64)
        return cls(column, ways, first, np.zeros(nodes), gap, other, start, stop, none, none)

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.ways)

    def children(self, node: int) -> range:
        """The nodes right under one."""
        return range(self.first_child[node], self.first_child[node] + self.ways[node])

    def parents(self) -> Ints:
        """The node above each, in a tree that `rebuilt` numbered; `NONE` for the root."""
        return np.concatenate([[NONE], np.repeat(np.arange(self.size), self.ways)])

    def layers(self) -> list[slice]:
        """The nodes at each depth, in a tree that `rebuilt` numbered."""
        reached, layers = np.cumsum(self.ways) + 1, [slice(0, 1)]
        while (start := layers[-1].stop) < self.size:
            layers.append(slice(start, int(reached[start - 1])))
        return layers

    def walk(self) -> Iterator[tuple[int, int]]:
        """Each node with its depth, in the order of printing."""
        waiting = [(0, 0)]
        while waiting:
            node, depth = waiting.pop()
            yield node, depth
            waiting.extend((child, depth + 1) for child in reversed(self.children(node)))

    def sources(self) -> Ints:
        """The sources for which `rebuilt` changes nothing."""
        return np.where(self.ways, np.arange(self.size), NONE)

    def rebuilt(self, sources: Ints) -> tuple["Tree", Ints]:
        """The tree in which each node has the test and children of its source, or is a leaf for `NONE`.

        Its nodes are numbered depth by depth. Their old numbers come second.
        """
        ways = np.where(sources == NONE, 0, self.ways[sources])
        firsts, layers = self.first_child[sources], [np.zeros(1, np.int64)]
        while len(below := _ranges(firsts[layers[-1]], ways[layers[-1]])):
            layers.append(below)
        kept = np.concatenate(layers)
        tests, ways = sources[kept], ways[kept]
        lengths = np.where(ways > 0, self.level_stop[tests] - self.level_start[tests], 0)
        stops, listed = np.cumsum(lengths), _ranges(self.level_start[tests], lengths)
        tree = Tree(
            np.where(ways > 0, self.column[tests], NONE),
            ways,
            np.cumsum(ways) - ways + 1,
            self.threshold[tests],
            self.gap_branch[tests],
            self.other_branch[tests],
            stops - lengths,
            stops,
            self.levels[listed],
            self.level_branches[listed],
        )
        return tree, kept

    def check_stored(self) -> None:
        """Raise ValueError unless every descent stays inside the arrays and ends at a leaf."""
        if not self.size or any(field.shape != (self.size,) for field in self[:8]):
            raise ValueError("the tree's arrays differ in length")
        inner, listing = self.ways > 0, self.level_start < self.level_stop
        sound = (
            (self.ways >= 2)
            & (self.first_child > np.arange(self.size))
            & (self.column >= 0)
            & (self.gap_branch >= 0)
            & (np.maximum(self.gap_branch, self.other_branch) < self.ways)
            & (self.other_branch >= np.where(listing, 0, NONE))
        )
        lengths = self.level_stop - self.level_start
        if not (
            sound[inner].all()
            and 0 <= self.ways.min() <= self.ways.max() < self.size == self.ways.sum() + 1
            and np.array_equal(self.first_child, np.cumsum(self.ways) - self.ways + 1)
            and 0 <= lengths.min() <= lengths.max() <= len(self.levels)
            and np.array_equal(self.level_stop, np.cumsum(lengths))
            and self.levels.shape == self.level_branches.shape == (self.level_stop[-1],)
            and ((self.level_branches >= 0) & (self.level_branches < np.repeat(self.ways, lengths))).all()
        ):
            raise ValueError("the tree's nodes do not fit together")


def _ranges(starts: Ints, lengths: Ints) -> Ints:
    """The numbers of several ranges, one after another."""
    stops = lengths.cumsum()
    return np.asarray(np.arange(stops[-1]) + (starts + lengths - stops).repeat(lengths))


def leaves_of(tree: Tree, values: Floats, n_jobs: int | None) -> tuple[Ints, Ints]:
    """The leaf that each row reaches, and for each node the number of rows that lacked its value."""
    leaves = np.zeros(values.shape[1], np.int64)

    def descend(span: tuple[int, int]) -> Ints:
        gaps = np.zeros(tree.size, np.int64)
        _descend(tree, values, np.arange(*span), leaves, gaps)
        return gaps

    return leaves, np.sum(run_blocks(descend, spans(len(leaves), 1000), n_jobs=n_jobs), axis=0)


@kernel_loop
def _descend(tree: Tree, values: Floats, rows: Ints, nodes: Ints, gaps: Ints) -> None:
    """Move all rows down a step at a time: the steps of one row would each wait for the last."""
    moving = len(rows) if tree.ways[0] else 0
    while moving:
        count, moving = moving, 0
        for at in range(count):
            row = np.uint64(rows[at])
            node = np.uint64(nodes[row])
            value = values[np.uint64(tree.column[node]), row]
            if value != value:
                gaps[node] += 1
            child = nodes[row] = tree.first_child[node] + branch_of(tree, np.int64(node), value)
            rows[np.uint64(moving)] = row
            moving += tree.ways[np.uint64(child)] > 0


@kernel_step
def branch_of(tree: Tree, node: Any, value: float) -> Any:
    """The branch of an inner node that a value takes."""
    at = np.uint64(node)
    if value != value:
        return tree.gap_branch[at]
    if tree.other_branch[at] == NONE:
        return np.int64(value > tree.threshold[at])
    low, count = tree.level_start[at], tree.level_stop[at] - tree.level_start[at]
    if not count:
        return tree.other_branch[at] if value < 0 else np.int64(value > tree.threshold[at])
    while count > 1:
        half = count >> 1
        low += half * (tree.levels[np.uint64(low + half)] <= value)
        count -= half
    return tree.level_branches[low] if tree.levels[low] == value else tree.other_branch[at]
