"""The tree for numbers."""

from typing import Any, Self

import numpy as np

from assay._estimator.supervised import Regressor
from assay._estimator.weights import as_rows
from assay._runtime.arrays import Floats
from assay._runtime.parameters import check_amount, check_choice
from assay.conditions.rule import Rule
from assay.conditions.ruleset import Decision
from assay.measures.impurity import GINI
from assay.predict.tree.base import TreeModel
from assay.predict.tree.costs import Judge
from assay.predict.tree.sums import amount_labels, impurities, node_sums
from assay.splits.scoring import COUNTS, SIZE

_WIDTH = COUNTS + 1


class RegressionTree(Regressor, TreeModel):
    """A tree that lowers the squared error, and predicts the mean of a leaf (Breiman et al., 1984).

    With `pruning="penalty"`, each test must on average save `penalty` times the variance of its node.
    "validation" prunes on held-out rows, and None not at all. The rest is as for `DecisionTree`.
    """

    means_: Floats

    def __init__(
        self,
        *,
        categories: str = "grouped",
        max_depth: int | None = None,
        max_leaf_nodes: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 5,
        min_impurity_decrease: float = 0.0,
        early_stopping: bool = False,
        pruning: str | None = "penalty",
        subtree_raising: bool = False,
        penalty: float = 10.0,
        validation_fraction: float = 0.25,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.categories = categories
        self.max_depth = max_depth
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_impurity_decrease = min_impurity_decrease
        self.early_stopping = early_stopping
        self.pruning = pruning
        self.subtree_raising = subtree_raising
        self.penalty = penalty
        self.validation_fraction = validation_fraction
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow and prune the tree."""
        plan, judge = self._plan("gini"), self._judge()
        matrix, amounts, weights = self._learn_amounts(X, y, sample_weight)
        # Sums of squares keep their precision only around zero.
        labels = amount_labels(amounts - np.median(amounts), as_rows(weights))
        grown = self._grow_and_prune(matrix, labels, _WIDTH, plan, judge)
        sums, leaves = self._adopt(grown, matrix, labels, _WIDTH)
        self.impurity_ = impurities(sums, GINI)
        totals = node_sums(self.tree_, leaves, amount_labels(amounts, labels.weights), _WIDTH)
        self.means_ = totals[:, COUNTS] / totals[:, SIZE]
        return self

    def predict(self, X: Any) -> Floats:
        """The mean of each row's leaf."""
        leaves = self.apply(X)
        return self.means_[leaves]

    def _judge(self) -> Judge:
        pruning = "penalty" if self.pruning is None else self.pruning
        if check_choice("pruning", pruning, ["penalty", "validation"]) == "validation":
            return Judge(numeric=True)
        return Judge(numeric=True, test_price=check_amount("penalty", self.penalty))

    def _decision(self, node: int, rule: Rule) -> Decision:
        return Decision(rule, float(self.means_[node]), float(self.rows_[node]))
