"""The estimator."""

from typing import Any, Self

import numpy as np

from assay._estimator.supervised import Classifier, Training
from assay._estimator.weights import as_rows
from assay._runtime.arrays import Floats
from assay._runtime.parameters import check_amount, check_count
from assay._runtime.recall import tell
from assay.conditions.ruleset import Decision, RuleSet
from assay.data import Matrix
from assay.predict.readable import Readable
from assay.predict.ripper.grid import Grid
from assay.predict.ripper.groupings import Grouping, level_groupings, ungrouped, with_groups
from assay.predict.ripper.learning import Learner
from assay.predict.ripper.lists import RuleList, most_typical
from assay.predict.ripper.wording import rule_of

_FEW_ROWS = 200
_MOST_RUNS, _CELLS_FOR_ALL_RUNS = 10, 1_000_000


class Ripper(Readable, Classifier):
    """A short list of rules, of which the first that applies decides (Cohen, 1995).

    `n_passes` is the number of optimisation passes, and a rule must cover `min_samples_leaf` rows of its
    class. The rules depend on random splits, so `n_init` lists are learned and the most typical is kept:
    by default ten on a small table, and one on a large table, where chance matters little.
    """

    def __init__(
        self,
        *,
        n_passes: int = 2,
        min_samples_leaf: float = 2,
        n_init: int | str = "auto",
        random_state: Any = 0,
    ) -> None:
        self.n_passes = n_passes
        self.min_samples_leaf = min_samples_leaf
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn the rules, in time that grows as rows times columns times rules."""
        training = self._learn_classes(X, y, sample_weight)
        training = training._replace(weights=as_rows(training.weights))
        groupings = level_groupings(training)
        matrix, target, weights = _spread_out(training)
        learner, labels = self._learner(), target.astype(np.int64)
        grid = Grid.of(with_groups(matrix, groupings), weights)
        runs = (learner.rules(grid, labels, weights) for _ in range(self._runs(matrix)))
        lists = [RuleList.of(grid, learned, labels, weights, len(self.classes_)) for learned in runs]
        chosen = most_typical(lists, grid, labels, weights, learner.random)
        tell("chosen", lists.index(chosen))
        self.rules_, self.probabilities_ = self._worded(chosen, groupings), chosen.probabilities
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The smoothed shares of the classes among the training rows that each row's rule decided."""
        fired = self._fired(self._encode(X))
        return self.probabilities_[fired]

    def check_stored(self) -> None:
        """Raise ValueError unless each rule has a probability for each class."""
        if self.probabilities_.shape != (len(self.rules_), len(self.classes_)):
            raise ValueError("the probabilities do not match the rules")

    def _learner(self) -> Learner:
        # Sums of weights are inexact, so the bound gives way a little, and never reaches zero.
        fewest = max(check_amount("min_samples_leaf", self.min_samples_leaf) * (1 - 1e-9), 1e-6)
        return Learner(check_count("n_passes", self.n_passes, 0), fewest, self._generator())

    def _runs(self, matrix: Matrix) -> int:
        if self.n_init != "auto":
            return check_count("n_init", self.n_init)
        affordable = min(
            _MOST_RUNS, _CELLS_FOR_ALL_RUNS // (matrix.values.size * (1 + len(self.classes_) // 10))
        )
        # Two lists make no majority.
        return affordable if affordable > 2 else 1

    def _worded(self, chosen: RuleList, groupings: list[Grouping]) -> RuleSet:
        classes, labels = self.classes_.tolist(), chosen.probabilities.argmax(axis=1)
        decisions = (
            Decision(
                rule_of(self.columns_, ungrouped(tests, groupings, len(self.columns_))),
                classes[label],
                float(counts.sum()),
                float(counts[label]),
            )
            for tests, label, counts in zip(chosen.rules, labels, chosen.counts, strict=True)
        )
        return RuleSet(self.target_name_, tuple(decisions))


def _spread_out(training: Training) -> Training:
    """The rows, with each heavy case of a small table repeated, so that it can grow a rule and prune it."""
    matrix, target, weights = training
    copies = np.maximum(weights * min(1, _FEW_ROWS / weights.sum()), 1).astype(np.int64)
    if copies.max() == 1:
        return training
    rows = np.repeat(np.arange(matrix.rows), copies)
    return Training(matrix.take(rows), target[rows], (weights / copies)[rows])
