"""Columns with too many levels for trees to take one by one, as each level's mean target."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from assay._estimator.supervised import Training
from assay._runtime.arrays import Floats, Ints
from assay.data import Column, Kind, Matrix

_FOLDS, _MOST_CLASSES, _PRIOR_ROWS = 5, 10, 3.0


@dataclass(frozen=True, eq=False)
class WithRates:
    """The outputs of `base`, then `means[k][level, outcome]` of each of `columns` (Micci-Barreca, 2001).

    An outcome is a number, or being of one of the commonest classes. The last level stands for any unknown.
    """

    base: Any
    columns: tuple[Column, ...]
    means: tuple[Floats, ...]

    @classmethod
    def of(cls, base: Any, training: Training, classes: bool, most_levels: int) -> "WithRates":
        """The encoding that adds rates for the columns of more than `most_levels` labels."""
        matrix = training.matrix
        columns = tuple(
            one for one in matrix.columns if one.kind == Kind.NOMINAL and len(one.levels) > most_levels
        )
        outcomes = _outcomes(training.target, classes) if columns else np.empty(0)
        means = (_means(one, _codes(one, matrix), outcomes, training.weights) for one in columns)
        return cls(base, columns, tuple(means))

    @property
    def names(self) -> list[str]:
        """Each output in words."""
        return [*self.base.names, *(f"mean target by {name}" for name in self.sources[self.base.width :])]

    @property
    def sources(self) -> list[str]:
        """The name of the column that each output comes from."""
        added = (
            column.name for column, means in zip(self.columns, self.means, strict=True) for _ in means[0]
        )
        return [*self.base.sources, *added]

    @property
    def width(self) -> int:
        """The number of outputs."""
        return len(self.sources)

    def __call__(self, matrix: Matrix, dtype: Any) -> Floats:
        """`numbers[row, output]` for new rows."""
        rates = [
            means[_codes(column, matrix)] for column, means in zip(self.columns, self.means, strict=True)
        ]
        return _joined(self.base(matrix, dtype), rates)

    def cross_fitted(self, training: Training, classes: bool, dtype: Any) -> Floats:
        """The outputs for the training rows, whose rates come from other folds and so never leak."""
        matrix, target, weights = training
        if not self.columns:
            return self(matrix, dtype)
        folds, rates = np.random.default_rng(0).permutation(matrix.rows) % _FOLDS, []
        for column in self.columns:
            codes, outcomes = _codes(column, matrix), _outcomes(target, classes)
            rates.append(np.empty(outcomes.shape))
            for held in (folds == fold for fold in range(_FOLDS)):
                rates[-1][held] = _means(column, codes, outcomes, weights * ~held)[codes[held]]
        return _joined(self.base(matrix, dtype), rates)


def _outcomes(target: Floats, classes: bool) -> Floats:
    if not classes:
        return target[:, None]
    sizes = np.bincount(target.astype(np.int64))
    commonest = np.argsort(-sizes, kind="stable")[: 1 if len(sizes) <= 2 else _MOST_CLASSES]
    return np.asarray(target[:, None] == commonest, np.float64)


def _codes(column: Column, matrix: Matrix) -> Ints:
    return np.asarray(np.fmax(matrix[column.name], -1), np.int64)


def _means(column: Column, codes: Ints, outcomes: Floats, weights: Floats) -> Floats:
    """Each level's mean outcomes, drawn toward the overall means by a few rows."""
    known, size = codes >= 0, len(column.levels) + 1
    sums = np.column_stack([np.bincount(codes[known], (one * weights)[known], size) for one in outcomes.T])
    prior = _PRIOR_ROWS * weights[weights > 0].mean()
    overall = np.average(outcomes, axis=0, weights=weights)
    return np.asarray(
        (sums + prior * overall) / (np.bincount(codes[known], weights[known], size) + prior)[:, None]
    )


def _joined(numbers: Floats, rates: list[Floats]) -> Floats:
    return np.concatenate([numbers, *rates], axis=1, dtype=numbers.dtype) if rates else numbers
