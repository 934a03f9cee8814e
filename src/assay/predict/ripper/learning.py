"""RIPPER's steps (Cohen, 1995): grow a rule, prune it, stop by description length, and optimise."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Floats, Int32s, Ints
from assay._runtime.recall import tell
from assay.measures.covering import pruning_value
from assay.predict.ripper import scan
from assay.predict.ripper.cover import Cover, Draft, Tests
from assay.predict.ripper.grid import Grid

SURPLUS_BITS = 64


@dataclass(frozen=True)
class Learner:
    """The steps that need a setting or a random draw. A rule keeps at least `fewest` positives."""

    passes: int
    fewest: float
    random: np.random.Generator

    def rules(self, grid: Grid, labels: Ints, weights: Floats) -> list[tuple[Tests, int]]:
        """Rules and their classes, from the rarest class to the commonest, which gets the empty rule."""
        sizes = np.bincount(labels, weights)
        order = [label for label in np.argsort(sizes, kind="stable").tolist() if sizes[label]]
        rules, rows = [], np.arange(len(labels), dtype=np.int32)
        for at, label in enumerate(order[:-1]):
            signed = np.where(labels == label, weights, -weights)
            cover = Cover(grid, rows, signed, float(sizes[label] / sizes[order[at:]].sum()))
            self.extend(cover)
            for _ in range(self.passes):
                self.optimise(cover)
                self.extend(cover)
            tell("covered", cover, label)
            rules += [(draft.tests, label) for draft in cover.drafts]
            rows = rows[cover.hits[rows] == 0]
        tell("listed")
        return [*rules, ((), order[-1])]

    def extend(self, cover: Cover) -> None:
        """Add rules until the description is 64 bits past its shortest, then drop those that do not pay."""
        least = cover.bits
        while cover.bits <= least + SURPLUS_BITS and (draft := self.next_rule(cover)):
            cover.add(draft)
            least = min(least, cover.bits)
        for position in reversed(range(len(cover.drafts))):
            if cover.gains_by(draft := cover.remove(position)):
                cover.add(draft, position)
            else:
                tell("dropped", cover, draft)

    def next_rule(self, cover: Cover) -> Draft | None:
        """A rule that is right about most of the rows that it adds, if one is found."""
        if cover.positives - cover.found < self.fewest:
            return None
        growing, pruning = self.split(cover)
        grown = self.grow(cover, (), growing)
        kept = prune(cover, grown, pruning, precision)
        tell("rule", cover, growing, pruning, grown, kept)
        draft = cover.draft(kept)
        return draft if cover.mostly_right(draft) else None

    def optimise(self, cover: Cover) -> None:
        """Set each rule against replacements grown afresh and revisions grown from it. The shortest stays."""
        for position in range(len(cover.drafts)):
            rivals = [original := cover.remove(position)]
            (growing, pruning), uncovered = self.split(cover), cover.uncovered
            for start in ((), original.tests):
                rivals.append(cover.draft(prune(cover, self.grow(cover, start, growing), pruning, net_gain)))
                rivals.append(shortest_start(cover, self.grow(cover, start, uncovered)))
            best = min((rival for rival in rivals if rival.tests), key=cover.bits_with)
            tell("rivals", cover, rivals, best)
            cover.add(best, position)

    def split(self, cover: Cover) -> tuple[Int32s, Int32s]:
        """Two thirds of the uncovered rows to grow on, and the rest to prune on."""
        return scan.deal(cover.rows, cover.signed, cover.hits, int(self.random.integers(2**31)))

    def grow(self, cover: Cover, tests: Tests, rows: Int32s) -> Tests:
        """Add the test with the highest FOIL gain, until none gains."""
        rows = cover.grid.meeting(tests, rows)
        while test := cover.grid.best_test(rows, cover.signed, self.fewest):
            tests, rows = (*tests, test), cover.grid.meeting((test,), rows)
        return tests


def prune(cover: Cover, tests: Tests, rows: Int32s, worth: Callable[[float, float], float]) -> Tests:
    """The start of a rule that is worth most on rows that it was not grown on; of several, the shortest."""
    values = [worth(*cover.fresh(kept)) for kept in cover.grid.narrowing(tests, rows)]
    return tests[: 1 + values.index(max(values))] if tests else tests


def shortest_start(cover: Cover, tests: Tests) -> Draft:
    """The start of a rule that leaves the shortest description."""
    narrowed = enumerate(cover.grid.narrowing(tests, cover.rows), 1)
    starts = [cover.draft(tests[:length], rows) for length, rows in narrowed]
    return min(starts, key=cover.bits_with) if starts else cover.draft(())


def precision(positives: float, negatives: float) -> float:
    """The pruning value with one more row of each kind, so that 1 of 1 does not beat 99 of 100."""
    return pruning_value(positives + 1, negatives + 1)


def net_gain(positives: float, negatives: float) -> float:
    """The errors that a rule saves the whole set."""
    return positives - negatives
