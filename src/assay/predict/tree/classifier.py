"""The tree for classes."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from assay._estimator.supervised import Classifier
from assay._estimator.weights import as_rows
from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_amount, check_choice
from assay.conditions.rule import Rule
from assay.conditions.ruleset import Decision
from assay.measures.pessimism import deviate, pessimistic_error
from assay.measures.tree_length import TreeCode
from assay.predict.tree.base import TreeModel
from assay.predict.tree.costs import Judge
from assay.predict.tree.finishing import class_estimates
from assay.predict.tree.growth import CRITERIA
from assay.predict.tree.sums import class_labels, impurities
from assay.splits.scoring import COUNTS, Labels

MOST_CLASSES = 1_000
# C4.5 prefers the simpler tree unless the other saves this many errors.
_SLACK = 0.1
# For "auto": the errors that a leaf must save, for each unit of the error rate and each bit that names a
# row; and the share of the table's Gini impurity for which a split is kept though it saves none.
_NOISE_PRICE, _TELLING_SHARE = 1.5, 0.005


class DecisionTree(Classifier, TreeModel):
    """A tree in the manner of C4.5 (Quinlan, 1993), for tables of any kinds. `print` shows all of it.

    `criterion` is "gain_ratio", "entropy", "gini" or "misclassification". `categories` are "grouped" in two
    branches, or split "multiway". `pruning` judges subtrees by C4.5's "confidence" bound, a "penalty" for
    each leaf, description length ("mdl"), or a "validation" set; None keeps them all. "auto" is the bound
    with a penalty that suits the table's noise. `early_stopping` keeps only the splits that lower the
    estimate at once. docs/trees.md has the rest.

    Fitting sorts each column once, and then takes time in proportion to the cells times the depth.
    """

    counts_: Floats
    probabilities_: Floats

    def __init__(
        self,
        criterion: str = "gain_ratio",
        *,
        categories: str = "grouped",
        max_depth: int | None = None,
        max_leaf_nodes: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 2,
        min_impurity_decrease: float = 0.0,
        early_stopping: bool = False,
        pruning: str | None = "auto",
        subtree_raising: bool = True,
        confidence: float = 0.25,
        penalty: float = 0.5,
        validation_fraction: float = 0.25,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.criterion = criterion
        self.categories = categories
        self.max_depth = max_depth
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_impurity_decrease = min_impurity_decrease
        self.early_stopping = early_stopping
        self.pruning = pruning
        self.subtree_raising = subtree_raising
        self.confidence = confidence
        self.penalty = penalty
        self.validation_fraction = validation_fraction
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow and prune the tree."""
        plan = self._plan(check_choice("criterion", self.criterion, CRITERIA))
        if self.pruning == "auto" and plan.grouped:
            # So few rows can outvote the others in no leaf, and pruning would undo every split below.
            plan = replace(plan, few_errors=plan.least_leaf / 2)
        matrix, classes, weights = self._learn_classes(X, y, sample_weight)
        labels, width = class_labels(classes, as_rows(weights)), COUNTS + check_classes(len(self.classes_))
        grown = self._grow_and_prune(matrix, labels, width, plan, self._judge(labels))
        sums, _ = self._adopt(grown, matrix, labels, width)
        self.counts_, self.impurity_ = sums[:, COUNTS:].copy(), impurities(sums, CRITERIA[plan.criterion])
        self.probabilities_ = class_estimates(self.tree_, self.counts_)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The class shares of each row's leaf, smoothed toward those of the nodes above it."""
        leaves = self.apply(X)
        return self.probabilities_[leaves]

    @property
    def optimistic_error_(self) -> float:
        """The share of the training rows that the tree gets wrong."""
        return self._errors() / float(self.rows_[0])

    @property
    def pessimistic_error_(self) -> float:
        """`optimistic_error_` once each leaf counts as `penalty` more errors."""
        return pessimistic_error(self._errors(), self.get_n_leaves(), float(self.rows_[0]), self.penalty)

    @property
    def description_length_(self) -> float:
        """The bits that name each test's column, each leaf's class and each error's row."""
        errors, leaves = self._errors(), self.get_n_leaves()
        return self._code(self.rows_[0]).length(errors, self.tree_.size - leaves, leaves)

    def _errors(self) -> float:
        return float((self.rows_ - self.counts_.max(axis=1))[self.tree_.ways == 0].sum())

    def _code(self, rows: float) -> TreeCode:
        return TreeCode.of(rows, len(self.columns_), len(self.classes_))

    def _judge(self, labels: Labels) -> Judge:
        counts = np.bincount(labels.slots, labels.weights)
        rows, pruning = float(counts.sum()), "confidence" if self.pruning is None else self.pruning
        code = self._code(max(rows, 2))
        match check_choice("pruning", pruning, ["auto", "confidence", "penalty", "mdl", "validation"]):
            case "auto":
                return self._bound()._replace(
                    noise_price=_NOISE_PRICE * code.error / max(code.leaf, 1),
                    telling_gain=_TELLING_SHARE * float(rows - counts @ counts / rows),
                )
            case "confidence":
                return self._bound()
            case "penalty":
                return Judge(leaf_price=check_amount("penalty", self.penalty))
            case "mdl":
                return Judge(leaf_price=code.leaf / code.error, test_price=code.test / code.error)
        return Judge()

    def _bound(self) -> Judge:
        confidence = check_confidence(self.confidence)
        return Judge(confidence=confidence, deviate=deviate(confidence), slack=_SLACK)

    def _decision(self, node: int, rule: Rule) -> Decision:
        best = int(np.argmax(self.probabilities_[node]))
        return Decision(
            rule, self.classes_.item(best), float(self.rows_[node]), float(self.counts_[node, best])
        )


def check_confidence(confidence: Any) -> float:
    """The confidence of C4.5's error bound, if it is one."""
    if not 0 < check_amount("confidence", confidence) <= 0.5:
        raise AssayError(f"confidence must be over 0 and at most 0.5, not {confidence!r}. Less prunes more.")
    return float(confidence)


def check_classes(classes: int) -> int:
    """The number of classes, if a tree can take them."""
    if classes > MOST_CLASSES:
        raise AssayError(
            f"the target has {classes:,} classes, and a tree takes at most {MOST_CLASSES:,}. "
            "If it holds amounts, use RegressionTree; otherwise merge its rare classes."
        )
    return classes
