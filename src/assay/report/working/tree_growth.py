"""What a tree tells as it grows, kept for its first nodes."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.lazy import lazy
from assay.data import Column, Kind, Matrix
from assay.predict.tree import search
from assay.predict.tree.branches import regions
from assay.predict.tree.growth import Contest, Grown, Plan
from assay.predict.tree.nodes import Tree
from assay.predict.tree.sums import leaf_sums
from assay.report.working.ask import Ask
from assay.report.working.numerals import braced, decoded, named, number
from assay.report.working.stepping import in_python
from assay.splits.edges import midpoints
from assay.splits.scoring import SIZE, SQUARES, TOLERANCE, Labels
from assay.splits.sorting import rank_of, row_of

_FEW_NODES, _FIRST_NODES, _FEW_COLUMNS = 7, 3, 4


class Cuts(NamedTuple):
    """Some of a column's `total` cuts, around the best, with the sums of the rows `below` each.

    `gaps` is the side on which missing values count, if there are any.
    """

    words: list[str]
    below: Floats
    best: int
    total: int
    gaps: str


class Candidate(NamedTuple):
    """A column's best split of a node. The figures are the tree's own, for each row of the node."""

    column: Column
    branches: list[str]
    sums: Floats
    gain: float
    price: float
    information: float
    merit: float
    cuts: Cuts | None


class Choice(NamedTuple):
    """A node, its sums, and the best of its `total` candidates, the winner first if there is one."""

    node: int
    sums: Floats
    candidates: list[Candidate]
    total: int


@dataclass
class Growth:
    """Listens to `grow`. `choices` are the first of the `tried` nodes."""

    ask: Ask
    choices: list[Choice] = field(default_factory=list)
    tried: int = 0

    def start(self, matrix: Matrix, plan: Plan) -> None:
        """Hear what the tree grows on."""
        self.matrix, self.plan = matrix, plan
        self.is_small = self.ask.rows(matrix.rows) == matrix.rows

    def hear(self, contest: Contest) -> None:
        """Hear the candidates of some nodes."""
        self.tried += len(contest.batch.nodes)
        wanted = self.ask.first(self.tried, _FEW_NODES if self.is_small else _FIRST_NODES) - len(self.choices)
        self.choices += [self._choice(contest, at) for at in range(wanted)]

    def finish(self, grown: Grown) -> None:
        """Hear the unpruned tree, and give it the textbook's thresholds."""
        tree, above = grown.tree, grown.above[: grown.tree.size]
        continuous = np.array([column.kind == Kind.NUMERIC for column in self.matrix.columns])[tree.column]
        inside = continuous & np.isfinite(tree.threshold + above)
        middles = [float(f"{cut:.15g}") for cut in midpoints(tree.threshold, above)]
        self.tree: Tree = tree._replace(threshold=np.where(inside, middles, tree.threshold))

    def path(self, node: int) -> list[str]:
        """The tests that lead to a node."""
        tests = []
        while node:
            tests.append(self.test(node))
            node = self._parents[node]
        return tests[::-1]

    def test(self, node: int) -> str:
        """The test that leads to a node from its parent."""
        if not node:
            return "all rows"
        parent = self._parents[node]
        at = self.tree.column[parent]
        region = regions(self.tree, parent, self.matrix.columns[at], exact=False)[
            node - self.tree.first_child[parent]
        ]
        has_gaps = region.gaps and bool(np.isnan(self.matrix.values[at]).any())
        return " and ".join(map(str, replace(region, gaps=has_gaps).conditions()))

    @lazy
    def _parents(self) -> dict[int, int]:
        inner = np.flatnonzero(self.tree.ways).tolist()
        return {child: node for node in inner for child in self.tree.children(node)}

    def _choice(self, contest: Contest, at: int) -> Choice:
        able = np.flatnonzero(contest.scores[search.WAYS, at])
        wins = (able == contest.winners[at]) & np.isfinite(contest.merits[at, able])
        keys = (-contest.gains[at, able], -contest.merits[at, able], ~wins)
        best = able[np.lexsort(keys)][: self.ask.rows(len(able))]
        detailed = self.ask.first(len(best), _FEW_COLUMNS) if self.is_small else 1
        candidates = [
            self._candidate(contest, at, column, place < detailed) for place, column in enumerate(best)
        ]
        return Choice(int(contest.batch.nodes[at]), contest.batch.sums[at].copy(), candidates, len(able))

    def _candidate(self, contest: Contest, at: int, position: int, with_cuts: bool) -> Candidate:
        sample, batch, column = contest.sample, contest.batch, self.matrix.columns[position]
        entries = sample.entries[position, batch.starts[at] : batch.stops[at]]
        rows, runs = (
            in_python(row_of)(entries),
            np.unique(in_python(rank_of)(entries), return_inverse=True)[1],
        )
        values = self.matrix.values[position, rows][np.flatnonzero(np.diff(runs, prepend=-1))]
        labels, width = Labels._make(part[rows] for part in sample.labels), batch.sums.shape[1]
        ways, gain, _, information, place, with_gaps = contest.scores[:, at, position]
        cuts = None
        if sample.styles[position] > search.RANKS:
            sides = contest.branches[position, batch.starts[at] :][: len(values)].astype(np.int64)
            words = [_levels(column, values[sides == side]) for side in range(int(ways))]
        else:
            best, gaps = int(runs[int(place)]) - 1, np.isnan(values) & bool(with_gaps)
            sides = ((np.arange(len(values)) > best) & ~gaps).astype(np.int64)
            words = _sides(column, values, best, sides)
            cuts = (
                self._cuts(column, values, np.where(gaps[runs], 0, runs), best, labels, width)
                if with_cuts
                else None
            )
        size, merit = batch.sums[at, SIZE], contest.merits[at, position]
        price = gain - contest.gains[at, position]
        gain = gain if gain > TOLERANCE * batch.sums[at, SQUARES] else 0.0
        sums = leaf_sums(sides[runs], int(ways), labels, width)
        return Candidate(column, words, sums, gain / size, price / size, information / size, merit, cuts)

    def _cuts(
        self, column: Column, values: Floats, runs: Ints, best: int, labels: Labels, width: int
    ) -> Cuts:
        total = int(runs.max())
        count = self.ask.rows(total)
        first = min(max(best - count // 2, 0), total - count)
        sums = leaf_sums(np.clip(runs - first, 0, count), count + 1, labels, width)
        words = [_cut(column, values, at) for at in range(first, first + count)]
        gaps = ("above" if runs[-1] else "below") * bool(np.isnan(values[-1]))
        return Cuts(words, np.cumsum(sums[:count], axis=0), best - first, total, gaps)


def _cut(column: Column, values: Floats, at: int) -> str:
    """The cut after one of a column's distinct values: a midpoint, or the last level or date below it."""
    if np.isnan(values[at + 1]):
        return "any value"
    if column.kind != Kind.NUMERIC:
        return decoded(column, values[at])
    return number(midpoints(values[at], values[at + 1]))


def _sides(column: Column, values: Floats, best: int, sides: Ints) -> list[str]:
    if np.isnan(values[best + 1]):
        return ["present", "missing"]
    words = [f"{sign} {_cut(column, values, best)}" for sign in "≤>"]
    words[sides[-1]] += " or missing" * bool(np.isnan(values[-1]))
    return words


def _levels(column: Column, codes: Floats) -> str:
    names = ["missing" if np.isnan(code) else decoded(column, code) for code in codes]
    return named(names[0]) if len(names) == 1 else braced(names)
