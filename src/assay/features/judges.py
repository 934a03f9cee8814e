"""The models that say how good a set of columns is, on rows that they did not learn from."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from sklearn.base import clone
from sklearn.metrics import check_scoring

from assay._estimator.dense import Dense
from assay._estimator.table import TableEstimator
from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay.data import Matrix
from assay.evaluate.trial import take
from assay.features.coded import part_of
from assay.features.goal import Goal
from assay.features.partners import coarse
from assay.splits.folds import Fold

Subset = tuple[int, ...]
MOST_LEVELS = 20
_RIDGE, _BEND_ROWS, _SMALLEST_GAIN = 1.0, 100, 1e-3
_MOST_CELLS = 64


class Judge(Protocol):
    """Scores sets of columns, given by position."""

    def score(self, subset: Subset) -> float:
        """The cross-validated score. Higher is better."""

    def importances(self, subset: Subset) -> Floats:
        """How much a model of all the rows leans on each column."""

    def price(self, score: float) -> float:
        """What a column must add to a `score` to be worth having."""


class Additive:
    """Least squares on a bent line for each number, a mean for each level, and one for each cell of `teams`.

    It keeps each fold's cross-products, so that a subset costs one small solve however many rows there are.
    """

    def __init__(self, matrix: Matrix, goal: Goal, folds: list[Fold], teams: Sequence[Subset]) -> None:
        self.needs, blocks = zip(*_terms(matrix, teams), strict=True)
        ends = np.cumsum([1, *(len(block) for block in blocks)])
        self.inputs = [np.arange(start, end) for start, end in pairwise(ends)]
        numbers = np.vstack([np.ones(matrix.rows), *blocks, goal.responses()])
        self.responses = np.arange(ends[-1], len(numbers))
        self.whole, self.rows = numbers @ numbers.T, matrix.rows
        self.tested = np.array([_products(numbers, fold.test) for fold in folds])
        self.trained = np.array([_products(numbers, fold.train) for fold in folds])
        self.penalty = (math.log(matrix.rows) + 2 * math.log(len(matrix.columns))) / matrix.rows

    def score(self, subset: Subset) -> float:
        """R² on the held-out rows."""
        used, goals = self._inputs(self._terms(subset)), self.responses
        weights = _solved(self.trained[:, used[:, None], used], self.trained[:, used[:, None], goals])
        fitted, agreed = self.tested[:, used[:, None], used] @ weights, self.tested[:, used[:, None], goals]
        return float(((2 * agreed - fitted) * weights).sum() / (self.tested[:, goals, goals].sum() or 1.0))

    def importances(self, subset: Subset) -> Floats:
        """The variance of each column's terms."""
        terms, shares = self._terms(subset), dict.fromkeys(subset, 0.0)
        used, weights = self._inputs(terms), np.zeros((len(self.whole), len(self.responses)))
        weights[used] = _solved(self.whole[np.ix_(used, used)], self.whole[np.ix_(used, self.responses)])
        for term in terms:
            own = self.inputs[term]
            for column in self.needs[term]:
                shares[column] += (weights[own] * (self.whole[np.ix_(own, own)] @ weights[own])).sum()
        return np.array([share / self.rows for share in shares.values()])

    def price(self, score: float) -> float:
        """More than the luckiest column of noise gains, as in the extended BIC (Chen and Chen, 2008)."""
        return max(1e-6, (1 - score) * self.penalty)

    def _terms(self, subset: Subset) -> list[int]:
        chosen = set(subset)
        return [term for term, needs in enumerate(self.needs) if chosen.issuperset(needs)]

    def _inputs(self, terms: list[int]) -> Ints:
        return np.concatenate([[0], *(self.inputs[term] for term in terms)])


def _terms(matrix: Matrix, teams: Sequence[Subset]) -> Iterator[tuple[Subset, Floats]]:
    """The columns that each term needs, and its centred `inputs[input, row]`."""
    for at, column in enumerate(matrix.columns):
        alone = part_of(matrix, [at])
        inputs = Dense.of(alone, most_levels=MOST_LEVELS)(alone).T
        if column.continuous and matrix.rows >= _BEND_ROWS:
            inputs = np.vstack([inputs, np.abs(inputs[0] - np.median(inputs[0]))])
        yield (at,), inputs - inputs.mean(axis=1, keepdims=True)
    for team in teams:
        coded = coarse(part_of(matrix, team))
        cells = np.ravel_multi_index(tuple(coded.codes), tuple(coded.sizes))
        counts = np.bincount(cells)
        inputs = (
            cells == np.argsort(-counts, kind="stable")[: min(_MOST_CELLS, np.count_nonzero(counts)), None]
        )
        yield team, inputs - inputs.mean(axis=1, keepdims=True)


def _products(numbers: Floats, rows: Ints) -> Floats:
    some = np.take(numbers, rows, axis=1)
    return some @ some.T


def _solved(products: Floats, goals: Floats) -> Floats:
    return np.asarray(np.linalg.solve(products + _RIDGE * np.eye(products.shape[-1]), goals), np.float64)


class Refitted:
    """Any estimator, fitted afresh for each subset and fold. One that is not assay's gets plain numbers."""

    def __init__(self, estimator: Any, scoring: Any, matrix: Matrix, goal: Goal, folds: list[Fold]) -> None:
        if not hasattr(estimator, "fit") or isinstance(estimator, type):
            raise AssayError(f"estimator must be a model, such as DecisionTree(), not {estimator!r}.")
        self.estimator, self.matrix, self.folds = clone(estimator), matrix, folds
        if self.estimator.get_params().get("task") == "auto":
            self.estimator.set_params(task="regression" if goal.numeric else "classification")
        self.scorer = check_scoring(self.estimator, scoring or _default_scoring(self.estimator, goal, folds))
        self.target = goal.values if goal.numeric else goal.values.astype(np.int64)
        # A score in the target's own units, such as an error, has no natural smallest gain.
        self.relative = isinstance(scoring, str) and scoring.startswith("neg_")
        self.numbers: Floats | None = None
        if not isinstance(estimator, TableEstimator):
            self.numbers, self.sources = dense(matrix)

    def score(self, subset: Subset) -> float:
        """The mean of the folds' scores."""
        table = self._table(subset)

        def scored(fold: Fold) -> Any:
            fitted = clone(self.estimator).fit(take(table, fold.train), self.target[fold.train])
            return self.scorer(fitted, take(table, fold.test), self.target[fold.test])

        return float(np.nan_to_num(np.mean([scored(fold) for fold in self.folds]), nan=-1e300))

    def importances(self, subset: Subset) -> Floats:
        """The sum of the importances, or of the sizes of the coefficients, of each column's inputs."""
        fitted = clone(self.estimator).fit(self._table(subset), self.target)
        sources: Any = (
            np.array(subset) if self.numbers is None else self.sources[np.isin(self.sources, subset)]
        )
        if hasattr(fitted, "encoding_"):
            fitted, sources = (
                fitted.estimator_,
                [self.matrix.positions[name] for name in fitted.encoding_.sources],
            )
        weights = getattr(fitted, "feature_importances_", getattr(fitted, "coef_", None))
        if weights is None:
            raise AssayError(
                f"a {type(self.estimator).__name__} has neither importances nor coefficients to rank "
                "columns by. "
                'Use a tree or a linear model, or the method "backward".'
            )
        sizes = np.abs(np.atleast_2d(weights)).sum(axis=0)
        return np.bincount(sources, sizes, len(self.matrix.columns))[list(subset)].astype(np.float64)

    def price(self, score: float) -> float:
        """A thousandth."""
        return _SMALLEST_GAIN * (abs(score) if self.relative else 1.0)

    def _table(self, subset: Subset) -> Any:
        if self.numbers is None and subset:
            return part_of(self.matrix, subset)
        if self.numbers is not None and (used := np.isin(self.sources, subset)).any():
            return self.numbers[:, used]
        # With no column, the model can only guess.
        return np.zeros((self.matrix.rows, 1))


def _default_scoring(estimator: Any, goal: Goal, folds: list[Fold]) -> str | None:
    """ROC AUC for two classes, since accuracy hardly moves when one is rare. Otherwise the model's own."""
    ranks = hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")
    is_defined = not goal.numeric and goal.ordered and all(np.ptp(goal.values[fold.test]) for fold in folds)
    return "roc_auc" if ranks and is_defined else None


def dense(matrix: Matrix) -> tuple[Floats, Ints]:
    """`numbers[row, input]`, and the position of the column that each input comes from."""
    encoding = Dense.of(matrix, most_levels=MOST_LEVELS)
    return encoding(matrix), np.array([matrix.positions[name] for name in encoding.sources], np.int64)
