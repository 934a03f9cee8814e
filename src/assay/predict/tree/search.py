"""The best split of each column, for a batch of nodes.

Cuts and levels have a kernel each, so that a table compiles only what it needs.
"""

from typing import NamedTuple

from assay._runtime.arrays import Floats, Int32s, Ints, Mask
from assay._runtime.steps import kernel_loop, kernel_step
from assay.splits.cuts import best_cut
from assay.splits.groups import best_groups, multiway, tabulate
from assay.splits.scoring import COUNTS, SIZE, Labels, Node, Scoring, Split, Workspace, purity
from assay.splits.sorting import is_constant

# How a column is split.
NUMBERS, RANKS, GROUPS, LEVELS = range(4)
# What is known of a split: see `Split`, and for the last two `Cut`.
SCORES = WAYS, GAIN, BITS, INFORMATION, POSITION, WITH_GAPS = range(6)
_LARGEST_LEAST = 25.0


class Sample(NamedTuple):
    """The training rows: sorted `entries` by column, and the way in which each is split.

    `crowded` marks the columns of many levels. Each side of a cut must hold `cut_share` of the node's weight,
    or 25 rows if that is less.
    """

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
def score_cuts(sample: Sample, batch: Batch, columns: Ints, work: Workspace, scores: Floats) -> None:
    """Fill `scores[:, node, column]` with the best cut of each of `columns`."""
    scoring = sample.scoring
    for at in range(len(batch.nodes)):
        node = _node(batch.sums[at], work, sample.unweighted)
        before, least = purity(node.sums, node, scoring), sample.cut_share * node.sums[SIZE]
        least = least if least < _LARGEST_LEAST else _LARGEST_LEAST
        least = least if least > scoring.least else scoring.least
        for column in columns:
            entries = sample.entries[column, batch.starts[at] : batch.stops[at]]
            if not is_constant(entries):
                cut = best_cut(entries, sample.labels, node, scoring, least, work.below)
                _record(scores, at, column, cut.split, before)
                scores[POSITION, at, column], scores[WITH_GAPS, at, column] = cut.position, cut.with_gaps


@kernel_loop
def score_levels(
    sample: Sample, batch: Batch, columns: Ints, work: Workspace, scores: Floats, branches: Int32s
) -> None:
    """`score_cuts` for categories. The branch of each level goes in `branches`, from the node's start."""
    for at in range(len(batch.nodes)):
        node = _node(batch.sums[at], work, sample.unweighted)
        before = purity(node.sums, node, sample.scoring)
        for column in columns:
            entries = sample.entries[column, batch.starts[at] : batch.stops[at]]
            if is_constant(entries):
                continue
            levels = tabulate(entries, sample.labels, node, work.table)
            if sample.crowded[column] and 2 * levels > node.sums[SIZE]:
                continue  # Here the column all but names the rows, which says nothing about any others.
            if sample.styles[column] == GROUPS:
                split = best_groups(levels, node, sample.scoring, work)
            else:
                split = multiway(levels, node, sample.scoring, work)
            _record(scores, at, column, split, before)
            for level in range(levels):
                branches[column, batch.starts[at] + level] = work.branches[level]


@kernel_step
def _node(sums: Floats, work: Workspace, unweighted: bool) -> Node:
    """The node with these sums, whose classes are listed in `work.slots`."""
    count = 0
    for slot in range(COUNTS, len(sums)):
        work.slots[count] = slot
        count += sums[slot] != 0 or len(sums) == COUNTS + 1
    return Node(sums, work.slots[:count], unweighted)


@kernel_step
def _record(scores: Floats, at: int, column: int, split: Split, before: float) -> None:
    if split.ways:
        scores[WAYS, at, column], scores[GAIN, at, column] = split.ways, split.purity - before
        scores[BITS, at, column], scores[INFORMATION, at, column] = split.bits, split.information
