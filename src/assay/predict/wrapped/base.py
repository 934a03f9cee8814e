"""What the wrapped models share: encoding, fitting quietly, and predicting in blocks."""

import warnings
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.utils.validation import check_is_fitted

from assay._estimator.dense import Dense, mean_and_deviation
from assay._estimator.supervised import Training
from assay._estimator.tasks import EitherTask, classifies
from assay._estimator.threads import quiet_solvers
from assay._estimator.weights import as_rows
from assay._runtime.arrays import Floats
from assay._runtime.blocks import run_blocks
from assay._runtime.errors import AssayError, AssayWarning
from assay._runtime.words import counted, printable
from assay.data import Matrix

_BLOCK_ROWS = 20_000


class Wrapped(EitherTask):
    """A scikit-learn model, `estimator_`, that sees the table through `encoding_`.

    A class reaches it as its position in `classes_`, and a number as `(y - centre) / scale`.
    """

    spreads_: Floats
    _title: ClassVar[str]
    _scales_target: ClassVar[bool] = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the rows that have a target."""
        self._fit(self._learn_target(X, y, sample_weight))
        return self

    def __str__(self) -> str:
        if not hasattr(self, "estimator_"):
            return repr(self)
        size = f"{counted(self.rows_, 'row')} and {counted(self.n_features_in_, 'column')}"
        details = ["There was nothing to tell rows apart by."] if self._trivial else self._details()
        return "\n".join(map(printable, [f"{self._title} for {self.target_name_}, from {size}.", *details]))

    def to_polars(self) -> pl.DataFrame:
        """The model's inputs, and the column that each comes from."""
        check_is_fitted(self)
        return pl.DataFrame({"column": self.encoding_.sources, "input": self.encoding_.names})

    @property
    def _trivial(self) -> bool:
        return isinstance(self.estimator_, DummyClassifier | DummyRegressor)

    def _fit(self, training: Training) -> None:
        matrix, target, weights = training = training._replace(weights=as_rows(training.weights))
        self.rows_ = matrix.rows
        self.encoding_ = self._encoding(training)
        self.target_centre_, self.target_scale_ = 0.0, 1.0
        if np.ptp(target) == 0 or not self.encoding_.width:
            dummy = DummyClassifier() if classifies(self) else DummyRegressor()
            self.estimator_ = dummy.fit(matrix.values.T, self._goal(target), weights)
        else:
            self._fit_encoded(training)
        self.n_iter_ = _steps(self.estimator_)

    def _fit_encoded(self, training: Training) -> None:
        _, target, weights = training
        if self._scales_target and not classifies(self):
            self.target_centre_, self.target_scale_ = mean_and_deviation(target, weights)
        self._train(
            self._training_inputs(training), self._goal(target), None if (weights == 1).all() else weights
        )

    def _goal(self, target: Floats) -> Any:
        if classifies(self):
            return target.astype(np.int64)
        return (target - self.target_centre_) / self.target_scale_

    def _answers(self, X: Any) -> Floats:
        matrix = self._encode(X)
        if not classifies(self):
            return self._in_blocks(self.estimator_.predict, matrix) * self.target_scale_ + self.target_centre_
        probabilities = np.zeros((matrix.rows, len(self.classes_)))
        predict = self.estimator_.predict_proba if self._trivial else self._probabilities
        probabilities[:, self.estimator_.classes_] = self._in_blocks(predict, matrix)
        return probabilities

    def _in_blocks(self, predict: Callable[[Any], Floats], matrix: Matrix, size: int = _BLOCK_ROWS) -> Floats:
        def block(start: int) -> Floats:
            rows = Matrix(matrix.columns, matrix.values[:, start : start + size])
            return predict(rows.values.T if self._trivial else self._inputs(rows))

        starts = range(0, matrix.rows, size)
        return np.concatenate(run_blocks(block, starts, n_jobs=self._threads(), label="predicting"))

    def _encoding(self, training: Training) -> Any:
        return Dense.of(training.matrix, training.weights)

    def _inputs(self, matrix: Matrix) -> Any:
        """Sparse rows where most numbers would be zeros."""
        dense: Dense = self.encoding_
        return dense.sparse(matrix) if dense.width > 4 * len(dense.parts) else dense(matrix)

    def _training_inputs(self, training: Training) -> Any:
        return self._inputs(training.matrix)

    def _threads(self) -> int | None:
        """The threads to predict on. One suits a model whose own library uses them all."""
        return 1

    def _probabilities(self, inputs: Any) -> Floats:
        return np.asarray(self.estimator_.predict_proba(inputs))

    def _train(self, inputs: Any, goal: Any, weights: Floats | None) -> None:
        """Set `estimator_`."""
        raise NotImplementedError

    def _details(self) -> list[str]:
        """The lines that follow the heading."""
        raise NotImplementedError

    def _shared(self, *names: str) -> dict[str, Any]:
        """The parameters that go to scikit-learn as they are."""
        return {name: getattr(self, name) for name in names}


def fit_quietly(estimator: Any, inputs: Any, goal: Any, weights: Floats | None) -> Any:
    """`estimator`, fitted. Its complaints become our errors. The caller judges its convergence."""
    with quiet_solvers():
        try:
            return estimator.fit(inputs, goal, sample_weight=weights)
        except UserWarning as warning:
            raise (KeyboardInterrupt() if "interrupted" in str(warning) else warning) from None
        except ValueError as error:
            raise AssayError(str(error)) from error


def warn_if_unsettled(estimator: Any, advice: str) -> None:
    """Say so if a solver ran out of steps."""
    if _steps(estimator) >= estimator.max_iter > 0:
        message = f"the fit had not settled after {counted(estimator.max_iter, 'step')}. {advice}"
        warnings.warn(message, AssayWarning, stacklevel=2)


def can_hold_out(goal: Any, fewest_rows: int) -> bool:
    """Whether there are rows to spare for early stopping, whose stratified split needs two of each class."""
    if goal.dtype.kind == "f" or len(goal) <= fewest_rows:
        return len(goal) > fewest_rows
    sizes = np.bincount(goal)
    return bool((sizes != 1).all() and len(sizes) < len(goal) // 10)


def _steps(estimator: Any) -> int:
    steps = getattr(estimator, "n_iter_", None)
    return 0 if steps is None else int(np.max(steps))
