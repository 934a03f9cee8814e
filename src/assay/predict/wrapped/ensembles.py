"""Random forests and gradient boosting."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import polars as pl
from sklearn import ensemble
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from assay._estimator.dense import MOST_LEVELS, common_levels, level_places
from assay._estimator.supervised import Training
from assay._estimator.tasks import classifies
from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import thread_count
from assay._runtime.words import counted, percent
from assay.data import Column, Kind, Matrix
from assay.predict.wrapped.base import Wrapped, can_hold_out, fit_quietly
from assay.predict.wrapped.rates import WithRates

_SHOWN = 10
_MOST_CATEGORIES = 254
_ROWS_TO_SPARE = 10_000


class _Trees(Wrapped):
    """Trees, which also see the mean target of each level where a column has too many to list."""

    _precision: ClassVar[Any]

    def _inputs(self, matrix: Matrix) -> Any:
        return self.encoding_(matrix, self._precision)

    def _training_inputs(self, training: Training) -> Any:
        return self.encoding_.cross_fitted(training, classifies(self), self._precision)


class Forest(_Trees):
    """A random forest (Breiman, 2001), with scikit-learn's parameters and defaults."""

    _title = "A random forest"
    _precision = np.float32
    # scikit-learn's trees see no variance in a target that is tiny, or far from zero.
    _scales_target = True

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        max_features: str | float | None = None,
        task: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.task = task
        self.random_state = random_state
        self.n_jobs = n_jobs

    def to_polars(self) -> pl.DataFrame:
        """Each column's share of the impurity that the trees removed, largest first."""
        check_is_fitted(self)
        shares = np.zeros(self.encoding_.width) if self._trivial else self.estimator_.feature_importances_
        inputs = super().to_polars().with_columns(importance=shares)
        totals = inputs.group_by("column", maintain_order=True).agg(pl.col("importance").sum())
        return totals.sort("importance", descending=True, maintain_order=True)

    def _encoding(self, training: Training) -> WithRates:
        return WithRates.of(super()._encoding(training), training, classifies(self), MOST_LEVELS)

    def _threads(self) -> int | None:
        return self.n_jobs

    def _train(self, inputs: Any, goal: Any, weights: Floats | None) -> None:
        forest = (ensemble.RandomForestClassifier if classifies(self) else ensemble.RandomForestRegressor)(
            **self._shared("n_estimators", "max_depth", "min_samples_leaf", "random_state"),
            **({} if self.max_features is None else self._shared("max_features")),
            n_jobs=thread_count(self.n_jobs),
        )
        # A node tries many indicators of the same few rows, which is quicker if each row is contiguous.
        inputs = np.ascontiguousarray(inputs)
        # Its own threads would add up the votes in any order, so blocks of rows share them instead.
        self.estimator_ = fit_quietly(forest, inputs, goal, weights).set_params(n_jobs=1)

    def _details(self) -> list[str]:
        leaders = self.to_polars().head(_SHOWN).iter_rows()
        return [
            f"{counted(len(self.estimator_), 'tree')}. The columns that they lean on most:",
            *(f"  {percent(share):>6}  {name}" for name, share in leaders),
        ]


@dataclass(frozen=True, eq=False)
class Categories:
    """The columns that vary, with gaps kept. Labels are renumbered by `levels`, and the rest share a code."""

    columns: tuple[Column, ...]
    levels: tuple[Ints | None, ...]

    @classmethod
    def of(cls, matrix: Matrix, weights: Floats) -> "Categories":
        """The encoding that suits a matrix."""
        columns = tuple(column for column in matrix.columns if not np.isnan(matrix[column.name]).all())
        levels = tuple(
            common_levels(matrix[column.name], weights, _MOST_CATEGORIES)
            if column.kind == Kind.NOMINAL
            else None
            for column in columns
        )
        return cls(columns, levels)

    @property
    def names(self) -> list[str]:
        """Each output is a column."""
        return [column.name for column in self.columns]

    sources = names

    @property
    def width(self) -> int:
        """The number of outputs."""
        return len(self.columns)

    def __call__(self, matrix: Matrix, dtype: Any) -> Floats:
        """`numbers[row, output]`."""
        numbers = matrix.values[[matrix.positions[name] for name in self.names]]
        for values, column, levels in zip(numbers, self.columns, self.levels, strict=True):
            if levels is not None:
                values[:] = np.where(np.isnan(values), np.nan, level_places(column, levels, values) + 1)
            elif column.categorical:
                values[values < 0] = np.nan
        return np.asarray(numbers.T, dtype)


class Boosting(_Trees):
    """Gradient-boosted trees on histograms, which split on labels and gaps directly."""

    _title = "Boosted trees"
    _precision = np.float64

    def __init__(
        self,
        max_iter: int = 100,
        *,
        learning_rate: float = 0.1,
        max_leaf_nodes: int | None = 31,
        max_depth: int | None = None,
        min_samples_leaf: int | None = None,
        l2_regularization: float = 0.0,
        task: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.max_iter = max_iter
        self.learning_rate = learning_rate
        self.max_leaf_nodes = max_leaf_nodes
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.l2_regularization = l2_regularization
        self.task = task
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, training: Training) -> None:
        with self._limited():
            super()._fit(training)

    def _answers(self, X: Any) -> Floats:
        with self._limited():
            return super()._answers(X)

    def _limited(self) -> Any:
        return (
            nullcontext() if self.n_jobs is None else threadpool_limits(thread_count(self.n_jobs), "openmp")
        )

    def _encoding(self, training: Training) -> WithRates:
        categories = Categories.of(training.matrix, training.weights)
        return WithRates.of(categories, training, classifies(self), _MOST_CATEGORIES)

    def _train(self, inputs: Any, goal: Any, weights: Floats | None) -> None:
        kind = (
            ensemble.HistGradientBoostingClassifier
            if classifies(self)
            else ensemble.HistGradientBoostingRegressor
        )
        # scikit-learn's 20 rows a leaf would leave a small table without a single split.
        leaf = (
            int(np.clip(len(goal) // 10, 1, 20)) if self.min_samples_leaf is None else self.min_samples_leaf
        )
        labelled = [at for at, levels in enumerate(self.encoding_.base.levels) if levels is not None]
        booster = kind(
            **self._shared("max_iter", "learning_rate", "max_leaf_nodes", "max_depth", "l2_regularization"),
            min_samples_leaf=leaf,
            categorical_features=np.isin(range(inputs.shape[1]), labelled),
            early_stopping=can_hold_out(goal, _ROWS_TO_SPARE),
            random_state=self.random_state,
        )
        self.estimator_ = fit_quietly(booster, inputs, goal, weights)

    def _details(self) -> list[str]:
        stopped = ", after which held-out rows stopped improving" * (self.n_iter_ < self.max_iter)
        return [f"{counted(self.n_iter_, 'round')} at a learning rate of {self.learning_rate:g}{stopped}."]
