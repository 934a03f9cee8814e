"""Growing a tree, a whole depth at a time; or, under a limit on leaves, the best node first.

Each depth takes time linear in the table's cells, after one sort of each column.
"""

import heapq
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Int32s, Ints, Mask
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.recall import tell
from assay.data import Column, Kind, Matrix
from assay.measures.impurity import ENTROPY, GINI, MISCLASSIFICATION, log_table
from assay.predict.tree import search
from assay.predict.tree.division import Division, divide, regroup
from assay.predict.tree.merits import bit_values, by_gain_ratio
from assay.predict.tree.nodes import Tree
from assay.predict.tree.search import Batch, Sample
from assay.predict.tree.sums import impurities, leaf_sums
from assay.splits.scoring import COUNTS, SIZE, SQUARES, TOLERANCE, Labels, Scoring, Workspace
from assay.splits.sorting import sort_column

CRITERIA = {"gain_ratio": ENTROPY, "entropy": ENTROPY, "gini": GINI, "misclassification": MISCLASSIFICATION}
_MANY_LEVELS = 10
_LARGEST_LOG_TABLE = 1 << 22
_STEPS_PER_CELL = 100


@dataclass(frozen=True)
class Plan:
    """How to split, and when to stop. Sizes are weights, and `least_gain` is for each row of the table.

    A node with at most `few_errors` rows outside its commonest class stays a leaf.
    """

    criterion: str
    grouped: bool
    max_depth: float
    max_leaves: int | None
    least_split: float
    least_leaf: float
    least_gain: float
    n_jobs: int | None
    few_errors: float = 0.0


class Choice(NamedTuple):
    """Nodes that are worth splitting, with each one's column, `search.SCORES`, and gain less its price."""

    batch: Batch
    columns: Ints
    scores: Floats
    gains: Floats

    @property
    def ways(self) -> Ints:
        """The number of branches of each split."""
        return self.scores[:, search.WAYS].astype(np.int64)

    def take(self, which: Ints) -> "Choice":
        """The nodes at the given positions."""
        return Choice(self.batch.take(which), self.columns[which], self.scores[which], self.gains[which])


class Contest(NamedTuple):
    """What `Choice` is made from. By node and column: `search.SCORES`, gain less its price, and merit.

    `branches` are those of `search.score_levels`. Like the sample's entries, they change with the next split.
    """

    sample: Sample
    batch: Batch
    scores: Floats
    gains: Floats
    merits: Floats
    winners: Ints
    branches: Int32s


class Grown(NamedTuple):
    """A tree whose thresholds are the greatest values under their cuts, and the least values `above`."""

    tree: Tree
    above: Floats

    def rebuilt(self, sources: Ints) -> "Grown":
        """See `Tree.rebuilt`."""
        tree, kept = self.tree.rebuilt(sources)
        return Grown(tree, self.above[sources[kept]])


def grow(matrix: Matrix, labels: Labels, width: int, plan: Plan) -> tuple[Grown, Ints]:
    """The unpruned tree of a table, whose nodes have `width` sums, and the leaf of each row."""
    tell("growing", matrix, plan)
    grower = _Grower(matrix, labels, width, plan)
    if plan.max_leaves is None:
        choice, depth = grower.choose(grower.root, 0), 0
        while len(choice.columns):
            depth += 1
            choice = grower.choose(grower.split(choice), depth)
    else:
        _grow_best_first(grower, plan.max_leaves - 1)
    grown, leaves = grower.finish()
    tell("grown", grown)
    return grown, leaves


def _grow_best_first(grower: "_Grower", room: int) -> None:
    waiting: list[tuple[float, int, int, Choice]] = []

    def offer(batch: Batch, depth: int) -> None:
        choice = grower.choose(batch, depth)
        for at, node in enumerate(choice.batch.nodes):
            heapq.heappush(waiting, (-choice.gains[at], node, depth, choice.take(np.array([at]))))

    offer(grower.root, 0)
    while waiting and room:
        _, _, depth, choice = heapq.heappop(waiting)
        if choice.ways[0] - 1 <= room:
            room -= int(choice.ways[0]) - 1
            offer(grower.split(choice), depth + 1)


class _Grower:
    """The tree so far. The rows of each of its leaves are one range of every column's entries."""

    def __init__(self, matrix: Matrix, labels: Labels, width: int, plan: Plan) -> None:
        self.plan, self.width, rows = plan, width, matrix.rows
        zero = np.zeros(1, np.int64)
        self.root = Batch(zero, zero, zero + rows, leaf_sums(np.zeros(rows, np.int64), 1, labels, width))
        self.sample = _sample(matrix, labels, width, plan)
        styles = self.sample.styles
        cuts_pay = (styles <= search.RANKS) & (plan.criterion == "gain_ratio")
        self.priced = cuts_pay | (styles == search.GROUPS) | self.sample.crowded
        self.most_levels = min(rows, 1 + max(len(column.levels) for column in matrix.columns))
        self.tree, self.nodes = Tree.blank(2 * rows), 1
        self.division = Division.of(matrix.values)
        self.listings, self.listed = [np.zeros((2, 0), np.int64)], 0

    def choose(self, batch: Batch, depth: int) -> Choice:
        """The best split of each node that the plan lets grow; of equal ones, that of the first column."""
        batch = batch.take(np.flatnonzero(self._may_split(batch.sums) & (depth < self.plan.max_depth)))
        scores = self._scores(batch)
        ways, gains, bits, information = scores[: search.POSITION]
        tolerance = TOLERANCE * batch.sums[:, SQUARES, None]
        net = gains - bits * self.priced * bit_values(batch.sums, CRITERIA[self.plan.criterion])[:, None]
        merits = np.where((ways > 0) & self._gains_enough(gains, tolerance), net, -np.inf)
        if self.plan.criterion == "gain_ratio":
            merits, tolerance = by_gain_ratio(merits, information, batch.sums, tolerance), np.array(TOLERANCE)
        best = merits.max(axis=1, keepdims=True)
        columns, nodes = np.argmax(merits >= best - tolerance, axis=1), np.arange(len(best))
        tell("contest", Contest(self.sample, batch, scores, net, merits, columns, self.division.branches))
        choice = Choice(batch, columns, scores.transpose(1, 2, 0)[nodes, columns], net[nodes, columns])
        return choice.take(np.flatnonzero(best > -np.inf))

    def split(self, choice: Choice) -> Batch:
        """Give the chosen nodes their tests, and return their children."""
        tree, division, batch, ways = self.tree, self.division, choice.batch, choice.ways
        tree.column[batch.nodes], tree.ways[batch.nodes], count = choice.columns, ways, int(ways.sum())
        tree.first_child[batch.nodes] = self.nodes + np.cumsum(ways) - ways
        starts, stops = np.zeros((2, count), np.int64)
        children = Batch(self.nodes + np.arange(count), starts, stops, np.zeros((count, self.width)))
        written = divide(self.sample, batch, choice.scores, tree, children, division, self.listed)
        self.listings.append(division.listing[:, :written].copy())
        self.nodes, self.listed = self.nodes + count, self.listed + written

        def move(span: tuple[int, int]) -> None:
            entries, room = self.sample.entries[slice(*span)], np.empty((2, len(division.node_of)), np.int64)
            regroup(entries, batch, ways, children, division.node_of, room)

        run_blocks(move, self._blocks(batch), n_jobs=self.plan.n_jobs)
        return children

    def finish(self) -> tuple[Grown, Ints]:
        """The tree, in which values that a node never saw take its largest branch."""
        levels, branches = np.hstack(self.listings)
        tree = Tree._make(field[: self.nodes] for field in self.tree)
        tree = tree._replace(levels=levels, level_branches=branches)
        return Grown(tree, self.division.above), self.division.node_of.astype(np.int64)

    def _may_split(self, sums: Floats) -> Mask:
        if self.plan.few_errors:
            mixed = sums[:, SIZE] - sums[:, COUNTS:].max(axis=1) > self.plan.few_errors
        else:
            mixed = impurities(sums, GINI) * sums[:, SIZE] > TOLERANCE * sums[:, SQUARES]
        return np.asarray(mixed & (sums[:, SIZE] >= max(self.plan.least_split, 2 * self.plan.least_leaf)))

    def _gains_enough(self, gains: Floats, tolerance: Floats) -> Mask:
        # A split that gains nothing may open the way to one that does; but most leave the errors equal.
        margin = tolerance if self.plan.criterion == "misclassification" else -tolerance
        return np.asarray(gains >= self.plan.least_gain * self.root.sums[0, SIZE] + margin)

    def _scores(self, batch: Batch) -> Floats:
        sample, scores = self.sample, np.zeros((len(search.SCORES), len(batch.nodes), len(self.priced)))

        def score(span: tuple[int, int]) -> None:
            columns, work = np.arange(*span), Workspace.of(self.width, self.most_levels)
            ordered = sample.styles[columns] <= search.RANKS
            if len(cut := columns[ordered]):
                search.score_cuts(sample, batch, cut, work, scores)
            if len(labelled := columns[~ordered]):
                search.score_levels(sample, batch, labelled, work, scores, self.division.branches)

        run_blocks(score, self._blocks(batch), n_jobs=self.plan.n_jobs)
        return scores

    def _blocks(self, batch: Batch) -> list[tuple[int, int]]:
        return spans(len(self.sample.styles), _STEPS_PER_CELL * int((batch.stops - batch.starts).sum()))


def _sample(matrix: Matrix, labels: Labels, width: int, plan: Plan) -> Sample:
    values, entries = matrix.values, np.empty(matrix.values.shape, np.int64)

    def sort(span: tuple[int, int]) -> None:
        for column in range(*span):
            sort_column(values[column], entries[column])

    run_blocks(sort, spans(len(values), 4 * _STEPS_PER_CELL * matrix.rows), n_jobs=plan.n_jobs)
    styles = np.array([_style(column, plan.grouped) for column in matrix.columns])
    crowded = (styles > search.RANKS) & [len(column.levels) > _MANY_LEVELS for column in matrix.columns]
    total, whole = labels.weights.sum(), (labels.weights == np.floor(labels.weights)).all()
    logs = log_table(int(total)) if whole and total < _LARGEST_LOG_TABLE else np.empty(0)
    scoring = Scoring(CRITERIA[plan.criterion], logs, float(plan.least_leaf))
    cut_share = 0.1 / (width - COUNTS) if plan.criterion == "gain_ratio" else 0.0
    return Sample(entries, styles, crowded, labels, scoring, cut_share, bool(whole and total == matrix.rows))


def _style(column: Column, grouped: bool) -> int:
    if column.kind == Kind.ORDINAL:
        return search.RANKS
    return search.NUMBERS if not column.categorical else search.GROUPS if grouped else search.LEVELS
