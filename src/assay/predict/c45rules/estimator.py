"""C4.5rules: a short list of rules, made from the paths of an unpruned tree."""

from typing import Any, Self

import numpy as np

from assay._estimator.supervised import Classifier
from assay._estimator.weights import as_rows
from assay._runtime.arrays import Floats
from assay._runtime.blocks import run_blocks, spans
from assay.conditions.rule import Rule
from assay.conditions.ruleset import Decision, RuleSet
from assay.data import Matrix
from assay.predict.c45rules.coverage import Rows
from assay.predict.c45rules.ordering import decided, in_order, without_idle
from assay.predict.c45rules.paths import Passes, Paths, as_rule, leaf_paths
from assay.predict.c45rules.selection import best_subset
from assay.predict.c45rules.simplifying import Candidate, simplify
from assay.predict.readable import Readable
from assay.predict.tree import DecisionTree
from assay.predict.tree.classifier import check_classes, check_confidence
from assay.predict.tree.finishing import laplace, smoothed

# Each rule holds a bit for each row. Past this many in all, only the largest leaves become rules.
_MOST_BITS = 500_000_000


class C45Rules(Classifier, Readable):
    """An ordered list of rules, of which a row gets the first that it meets (Quinlan, 1993 and 1995).

    Each path of an unpruned `DecisionTree` drops the conditions that do not lower its error bound at
    `confidence`. Each class keeps the rules of least description length, and the classes are ordered by
    it. The last rule is the default. docs/trees.md has the rest.

    After the tree, time and memory grow with its leaves times the rows, up to a fixed limit.
    """

    probabilities_: Floats

    def __init__(
        self,
        *,
        categories: str = "grouped",
        max_depth: int | None = None,
        min_samples_leaf: int = 2,
        confidence: float = 0.25,
        n_jobs: int | None = None,
    ) -> None:
        self.categories = categories
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.confidence = confidence
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree, and simplify, choose and order its rules."""
        check_confidence(self.confidence)
        matrix, target, weights = self._learn_classes(X, y, sample_weight)
        rows = Rows.of(target, check_classes(len(self.classes_)), as_rows(weights))
        tree = DecisionTree(pruning=None, **self.get_params()).fit(matrix, target, weights)
        paths = leaf_paths(tree, max(_MOST_BITS // matrix.rows, 100))
        classes = self._candidates(paths, matrix, rows)
        subsets = [best_subset(candidates, rows, len(paths.tests)) for candidates in classes]
        chosen = without_idle(in_order(subsets), rows)
        rules = [as_rule(paths.tests[test] for test in one.tests) for one in chosen]
        self._adopt([*rules, Rule()], np.array([rows.counts(first) for first in decided(chosen, rows)]))
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The class shares of the rows that each row's rule decided, smoothed toward those of all rows."""
        fired = self._fired(self._encode(X))
        return self.probabilities_[fired]

    def _candidates(self, paths: Paths, matrix: Matrix, rows: Rows) -> list[list[Candidate]]:
        """The distinct simplified rules of each class that has any."""
        passes = np.array(list(map(Passes(matrix), paths.tests)))

        def work(span: tuple[int, int]) -> list[Candidate]:
            return [simplify(*path, passes, rows, self.confidence) for path in paths.leaves[slice(*span)]]

        by_class: dict[int, dict[frozenset[int], Candidate]] = {}
        for block in run_blocks(work, spans(len(paths.leaves), 10 * matrix.rows), n_jobs=self.n_jobs):
            for one in block:
                by_class.setdefault(one.label, {}).setdefault(frozenset(one.tests), one)
        return [list(by_class[label].values()) for label in sorted(by_class)]

    def _adopt(self, rules: list[Rule], counts: Floats) -> None:
        """Make the rules the model. Each predicts the commonest class of the rows that it decides."""
        self.probabilities_ = smoothed(counts, laplace(counts.sum(axis=0)))
        decisions = (
            Decision(rule, self.classes_.item(best), float(own.sum()), float(own[best]))
            for rule, own, best in zip(rules, counts, self.probabilities_.argmax(axis=1), strict=True)
        )
        self.rules_ = RuleSet(self.target_name_, tuple(decisions))
