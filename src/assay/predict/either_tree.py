"""The tree that `model("tree")` gives while the task is open."""

from typing import Any, Self

import polars as pl
from sklearn.utils.validation import check_is_fitted

from assay._estimator.tasks import EitherTask, classifies
from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay.data import Matrix
from assay.predict.readable import Readable
from assay.predict.tree import DecisionTree, RegressionTree


class EitherTree(EitherTask, Readable):
    """A `DecisionTree` or a `RegressionTree`, as the target requires. A parameter left "auto" is its own.

    The fitted tree is `estimator_`, and its attributes and methods can be reached directly.
    """

    task = "auto"

    def __init__(
        self,
        *,
        criterion: Any = "auto",
        categories: Any = "auto",
        max_depth: int | None = None,
        max_leaf_nodes: int | None = None,
        min_samples_split: Any = "auto",
        min_samples_leaf: Any = "auto",
        min_impurity_decrease: Any = "auto",
        early_stopping: Any = "auto",
        pruning: Any = "auto",
        subtree_raising: Any = "auto",
        confidence: Any = "auto",
        penalty: Any = "auto",
        validation_fraction: Any = "auto",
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
        """Choose the tree, and fit it."""
        self._decide_task(y)
        tree: Any = DecisionTree() if classifies(self) else RegressionTree()
        given = {name: value for name, value in self.get_params().items() if value != "auto"}
        for name in given.keys() - tree.get_params().keys():
            raise AssayError(f"the target holds numbers, and a tree for numbers has no {name}. Leave it out.")
        self.estimator_ = tree.set_params(**given).fit(X, y, sample_weight)
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or "estimator_" not in vars(self):
            raise AttributeError(f"this tree has no attribute {name!r}, or has not been fitted")
        return getattr(self.estimator_, name)

    def __str__(self) -> str:
        return str(self.estimator_) if hasattr(self, "estimator_") else repr(self)

    def reasons(self, X: Any) -> pl.Series:
        """For each row, the path that decides it, in words."""
        check_is_fitted(self)
        reasons: pl.Series = self.estimator_.reasons(X)
        return reasons

    def _answers(self, X: Any) -> Floats:
        check_is_fitted(self)
        answers: Floats = self.estimator_.predict_proba(X) if classifies(self) else self.estimator_.predict(X)
        return answers

    def _fired(self, matrix: Matrix) -> Ints:
        fired: Ints = self.estimator_._fired(matrix)
        return fired
