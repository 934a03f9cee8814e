"""Support vector machines."""

import warnings
from functools import partial
from typing import Any, Self

import numpy as np
import polars as pl
from scipy.special import softmax
from sklearn import svm
from sklearn.base import clone
from sklearn.metrics import pairwise_kernels
from sklearn.utils.validation import check_is_fitted

from assay._estimator.dense import Dense
from assay._estimator.labels import known_values, row_weights
from assay._estimator.supervised import Training
from assay._estimator.tasks import classifies
from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayWarning
from assay._runtime.parameters import check_amount, check_choice, check_count
from assay._runtime.words import counted, rounded
from assay.data import Matrix
from assay.predict.wrapped.base import Wrapped, fit_quietly, warn_if_unsettled
from assay.predict.wrapped.kernels import Kernel, check_kernel, class_scores, margin, sharpness
from assay.predict.wrapped.linear import MOST_SPARSE_LEVELS, coefficients, largest_terms, spreads

_KERNELS = {"linear": "linear", "poly": "polynomial", "rbf": "radial (RBF)"}
_MOST_ROWS, _MOST_ROWS_CUSTOM, _MOST_ROWS_IN_PAIR = 50_000, 10_000, 1_500
# Training takes time in proportion to rows squared times inputs. This much is a few minutes.
_MOST_WORK = 3e11
_MOST_STEPS = 10_000_000
_TRIAL_ROWS, _CHECKED_ROWS = 1_000, 200


class SVM(Wrapped):
    """A support vector machine (Cortes and Vapnik, 1995), with scikit-learn's parameters.

    `kernel` is "rbf", "poly", "linear", or a function of two arrays of rows. Training with a kernel takes
    quadratic time, so it sees a random `max_rows` of a larger table. `support_` holds the positions of the
    support vectors, and `margin_` the width of the gap between two classes.
    """

    _title = "A support vector machine"
    _scales_target = True

    def __init__(
        self,
        kernel: str | Kernel = "rbf",
        *,
        C: float = 1.0,
        gamma: str | float = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        epsilon: float = 0.1,
        standardize: bool = True,
        max_rows: int | None = None,
        task: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.epsilon = epsilon
        self.standardize = standardize
        self.max_rows = max_rows
        self.task = task
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the rows that have a target."""
        if not callable(self.kernel):
            check_choice("kernel", self.kernel, _KERNELS)
        training = self._learn_target(X, y, sample_weight)
        known = known_values(y)[1]
        positions = np.flatnonzero(known & (row_weights(sample_weight, len(known)) > 0))
        if len(positions) > (most := self._most_rows(training)):
            kept = self._sample(training.target, most)
            positions, training = (
                positions[kept],
                Training(training.matrix.take(kept), *(part[kept] for part in training[1:])),
            )
        self.primal_ = self._needs_primal(training.target)
        self.support_: Ints = np.empty(0, np.int64)
        self.margin_: float | None = None
        self._fit(training)
        self.support_ = positions[self.support_]
        return self

    def to_polars(self) -> pl.DataFrame:
        """The coefficients of a linear boundary; otherwise the rows, from 1, that are support vectors."""
        check_is_fitted(self)
        return coefficients(self) if self._has_coefficients else pl.DataFrame({"row": self.support_ + 1})

    @property
    def support_vectors_(self) -> Floats:
        """The support vectors as the machine sees them, where it keeps them."""
        return np.asarray(self.estimator_.support_vectors_)

    @property
    def _has_coefficients(self) -> bool:
        return self.kernel == "linear" and not (classifies(self) and self._by_pairs)

    @property
    def _by_pairs(self) -> bool:
        return isinstance(self.estimator_, svm.SVC) and len(self.estimator_.classes_) > 2

    def _needs_primal(self, target: Floats) -> bool:
        """Whether to solve for the coefficients directly, as the exact solver is slow on each large pair."""
        pair = np.sort(np.bincount(target.astype(np.int64)))[-2:].sum() if classifies(self) else len(target)
        return self.kernel == "linear" and bool(pair > _MOST_ROWS_IN_PAIR or len(target) > _MOST_ROWS // 2)

    def _most_rows(self, training: Training) -> int:
        if self.max_rows is not None:
            return check_count("max_rows", self.max_rows, 2)
        if self.kernel == "linear" or training.matrix.rows <= _TRIAL_ROWS:
            return training.matrix.rows
        affordable = int(np.sqrt(_MOST_WORK / max(Dense.of(training.matrix).width, 1)))
        return min(affordable, _MOST_ROWS_CUSTOM if callable(self.kernel) else _MOST_ROWS)

    def _sample(self, target: Floats, most: int) -> Ints:
        if self.max_rows is None:
            warnings.warn(
                f"the SVM learns from a random {most:,} of the {len(target):,} rows, "
                "as its time grows with their "
                'square. The models "linear-svm" and "boosting" use every row.',
                AssayWarning,
                stacklevel=3,
            )
        return np.sort(self._shuffled(target)[:most])

    def _shuffled(self, target: Any) -> Ints:
        """The rows in a random order that starts with one of each class."""
        order = self._generator().permutation(len(target))
        if not classifies(self):
            return order
        firsts = np.unique(target[order], return_index=True)[1]
        return np.concatenate([order[firsts], np.delete(order, firsts)])

    def _encoding(self, training: Training) -> Dense:
        most = MOST_SPARSE_LEVELS if self.primal_ else None
        return Dense.of(training.matrix, training.weights, standardise=self.standardize, most_levels=most)

    def _inputs(self, matrix: Matrix) -> Any:
        return super()._inputs(matrix) if self.primal_ else np.ascontiguousarray(self.encoding_(matrix))

    def _in_blocks(self, predict: Any, matrix: Matrix, size: int = 1_000) -> Floats:
        return super()._in_blocks(predict, matrix, 20 * size if self.primal_ else size)

    def _threads(self) -> int | None:
        return self.n_jobs

    def _train(self, inputs: Any, goal: Any, weights: Floats | None) -> None:
        if callable(self.kernel):
            check_kernel(self.kernel, inputs[self._shuffled(goal)[:_CHECKED_ROWS]])
        self.estimator_ = fit_quietly(self._machine(inputs), inputs, goal, weights)
        warn_if_unsettled(self.estimator_, "Lower C.")
        if self.kernel == "linear":
            self.spreads_ = spreads(inputs)
        self.support_ = (
            self._inside_margin(inputs, goal) if self.primal_ else np.sort(self.estimator_.support_)
        )
        if classifies(self):
            self.sharpness_ = self._calibrate(inputs, goal, weights)
            self.margin_ = self._margin(inputs) if len(self.estimator_.classes_) == 2 else None

    def _machine(self, inputs: Any) -> Any:
        if self.primal_ and classifies(self):
            return svm.LinearSVC(C=self.C, dual=False)
        if self.primal_:
            return svm.LinearSVR(
                **self._shared("C", "epsilon"), dual=False, loss="squared_epsilon_insensitive"
            )
        shape = self._shared("kernel", "C", "degree", "coef0") | {
            "gamma": self._gamma(inputs),
            "max_iter": _MOST_STEPS,
        }
        return svm.SVC(**shape) if classifies(self) else svm.SVR(**shape, epsilon=self.epsilon)

    def _gamma(self, inputs: Floats) -> float:
        if not isinstance(self.gamma, str):
            return check_amount("gamma", self.gamma)
        spread = inputs.var() if check_choice("gamma", self.gamma, ("scale", "auto")) == "scale" else 1.0
        return float(1 / (inputs.shape[1] * (spread or 1.0)))

    def _inside_margin(self, inputs: Any, goal: Any) -> Ints:
        if not classifies(self):
            return np.flatnonzero(np.abs(self.estimator_.predict(inputs) - goal) > self.epsilon)
        scores = self.estimator_.decision_function(inputs).reshape(len(goal), -1)
        own = goal[:, None] == self.estimator_.classes_[-scores.shape[1] :]
        return np.flatnonzero((np.where(own, scores, -scores) < 1).any(axis=1))

    def _margin(self, inputs: Any) -> float:
        machine = self.estimator_
        if self.kernel == "linear":
            return margin(np.inner, machine.coef_, np.ones(1))
        shape = {name: getattr(machine, name) for name in ("gamma", "degree", "coef0")}
        named = partial(pairwise_kernels, metric=self.kernel, filter_params=True, **shape)
        return margin(
            self.kernel if callable(self.kernel) else named, inputs[machine.support_], machine.dual_coef_[0]
        )

    def _calibrate(self, inputs: Any, goal: Ints, weights: Floats | None) -> float:
        """The scale of the scores, from one small trial machine and rows that it has not seen."""
        order, classes = self._shuffled(goal), self.estimator_.classes_
        size = max(min(len(goal) // 2, _TRIAL_ROWS), len(classes))
        taught, held = order[:size], order[size : 2 * size]
        if not len(held):
            return 1.0
        taught_weights, held_weights = (None, None) if weights is None else (weights[taught], weights[held])
        trial = fit_quietly(clone(self.estimator_), inputs[taught], goal[taught], taught_weights)
        return sharpness(
            class_scores(trial, inputs[held]), np.searchsorted(classes, goal[held]), held_weights
        )

    def _probabilities(self, inputs: Any) -> Floats:
        return np.asarray(softmax(self.sharpness_ * class_scores(self.estimator_, inputs), axis=1))

    def _details(self) -> list[str]:
        kernel = "custom" if callable(self.kernel) else _KERNELS[self.kernel]
        lines = [
            f"A {kernel} kernel, with C = {self.C:g} and {counted(len(self.support_), 'support vector')}."
        ]
        if self.margin_ is not None:
            lines.append(
                f"The margin is {rounded(self.margin_)} wide{', on standardised columns' * self.standardize}."
            )
        heading = "Change in the score" if classifies(self) else f"Change in {self.target_name_}"
        return lines + (largest_terms(self, heading) if self._has_coefficients else [])
