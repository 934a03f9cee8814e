"""Finished lists of rules, and the choice among several."""

from dataclasses import dataclass, replace

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.predict.ripper.cover import Tests
from assay.predict.ripper.grid import Grid
from assay.predict.ripper.wording import tidied

_MADE_UP_ROWS, _MADE_UP_CELLS = 2_000, 1_000_000
_SWAPPED = 0.3


@dataclass(frozen=True, eq=False)
class RuleList:
    """Rules in order, with the `counts[rule, class]` of the training rows that each is first to cover."""

    rules: list[Tests]
    counts: Floats
    probabilities: Floats

    @classmethod
    def of(
        cls, grid: Grid, learned: list[tuple[Tests, int]], labels: Ints, weights: Floats, classes: int
    ) -> "RuleList":
        """The list of the learned rules that decide some row. Its probabilities are smoothed by two rows."""
        waiting, rules, counts, intended = np.ones(len(labels), np.bool_), [], [], []
        for tests, label in learned:
            rows = np.flatnonzero(waiting).astype(np.int32)
            if len(taken := grid.meeting(tests, rows)) or not tests:
                waiting[taken] = False
                rules.append(tidied(grid, tests, rows))
                counts.append(np.bincount(labels[taken], weights[taken], classes))
                intended.append(label)
        smoothed = np.array(counts) + 2 / classes
        # A tie goes to the class that the rule was learned for.
        smoothed[np.arange(len(rules)), intended] *= 1 + 1e-9
        return cls(rules, np.array(counts), smoothed / smoothed.sum(axis=1, keepdims=True))

    def predict(self, grid: Grid) -> Floats:
        """`probabilities[row, class]` for a grid's values."""
        rows = np.arange(grid.values.shape[1], dtype=np.int32)
        fired = np.empty_like(rows)
        for position in reversed(range(len(self.rules))):
            fired[grid.meeting(self.rules[position], rows)] = position
        return self.probabilities[fired]


def most_typical(
    lists: list[RuleList], grid: Grid, labels: Ints, weights: Floats, random: np.random.Generator
) -> RuleList:
    """The list that agrees best with the vote of all, on rows that none has seen (Ferri et al., 2002).

    The training rows could not tell: on those, the list that overfits most looks best.
    """
    if len(lists) == 1:
        return lists[0]
    unseen = replace(grid, values=made_up_rows(grid.values, labels, weights, random))
    answers = np.array([one.predict(unseen) for one in lists])
    vote = answers.mean(axis=0)
    agreement = vote[np.arange(len(vote)), answers.argmax(axis=2)].sum(axis=1)
    return lists[int(agreement.argmax())]


def made_up_rows(values: Floats, labels: Ints, weights: Floats, random: np.random.Generator) -> Floats:
    """Rows drawn by weight, in which some cells come from other rows of the same class."""
    shape = (len(values), int(np.clip(_MADE_UP_CELLS // len(values), 100, _MADE_UP_ROWS)))
    drawn = random.choice(len(labels), shape[1], p=weights / weights.sum())
    by_class, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    donors = by_class[np.cumsum(sizes)[labels[drawn]] - 1 - random.integers(sizes[labels[drawn]], size=shape)]
    return np.take_along_axis(values, np.where(random.random(shape) < _SWAPPED, donors, drawn), axis=1)
