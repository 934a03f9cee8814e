"""`Blend`."""

import math
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.utils.validation import check_is_fitted

from assay._estimator.dense import mean_and_deviation
from assay._estimator.supervised import Training
from assay._estimator.tasks import EitherTask, classifies
from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import run_blocks
from assay._runtime.words import listed, percent, printable
from assay.data import Matrix
from assay.predict.blend.panel import MEMBERS, Panel
from assay.predict.blend.training import train
from assay.splits.folds import Fold, bands, shuffled_folds

_FOLDS, _ENOUGH_ROWS, _ENOUGH_RARE = 5, 8000, 400
_BLOCK_ROWS = 10_000


class Blend(EitherTask):
    """A weighted mean of a linear model, a random forest and gradient boosting. It needs no tuning.

    The three are fitted on each of up to five folds, and the folds' held-out rows set the weights, `mix_`.
    A prediction is the mean over the folds. Time is linear in rows, columns and classes.
    """

    def __init__(self, *, task: str = "auto", random_state: Any = 0, n_jobs: int | None = None) -> None:
        self.task = task
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the rows that have a target."""
        self.cross_fit(X, y)
        return self

    def cross_fit(self, X: Any, y: Any, units: Ints | None = None) -> tuple[list[Fold], Floats]:
        """Fit, and return the folds with an honest answer for each of their test rows, end to end.

        Positions count the rows that have a target. `units` numbers, from 0, the groups to keep together.
        """
        matrix, target, weights = self._learn_target(X, y, None)
        units, generator = np.arange(matrix.rows) if units is None else units, self._generator()
        centre, scale = (0.0, 1.0) if classifies(self) else mean_and_deviation(target, weights)
        self.target_centre_, self.target_scale_ = centre, scale or 1.0
        folds = self._folds(target, units, generator)
        self.panels_, self.mix_, held_out = train(
            matrix,
            self._targets(target),
            folds,
            units,
            generator,
            classes=classifies(self),
            n_jobs=self.n_jobs,
        )
        return folds, self._in_own_terms(held_out)

    def first_fold_answers(self, matrix: Matrix) -> Floats:
        """The answers of the first fold's models alone, to which that fold's test rows are new."""
        return self._mean_answers(matrix, self.panels_[:1])

    @property
    def recipe(self) -> str:
        """The mix in words."""
        shares = sorted(zip(self.mix_.tolist(), MEMBERS, strict=True), reverse=True)
        return listed(f"{name} {percent(share)}" for share, name in shares if share)

    def to_polars(self) -> pl.DataFrame:
        """Each member's weight."""
        check_is_fitted(self)
        return pl.DataFrame({"member": MEMBERS, "weight": self.mix_})

    def check_stored(self) -> None:
        """Raise unless every panel fits the columns."""
        if any(
            {len(one.grid.marks), len(one.grid.nominal)} != {len(one.columns or self.columns_)}
            for one in self.panels_
        ):
            raise ValueError("a panel has other columns than the model")

    def __str__(self) -> str:
        return (
            printable(f"A blend for {self.target_name_}: {self.recipe}.")
            if hasattr(self, "mix_")
            else repr(self)
        )

    def _with_words(self, training: Training, classes: int) -> Training:
        """Texts stay whole, for each fold to choose its own words."""
        return training

    def _folds(self, target: Floats, units: Ints, generator: np.random.Generator) -> list[Fold]:
        """Five folds; of a large table, only as many of them as a steady score needs."""
        if units.max() == 0:
            return [Fold(np.arange(len(units)), np.arange(len(units)))]
        strata = target if classifies(self) else bands(target)
        folds = shuffled_folds(strata, units, min(_FOLDS, int(units.max()) + 1), generator)
        rare = len(target) - np.bincount(strata.astype(np.int64)).max()
        return folds[: math.ceil(_FOLDS * max(_ENOUGH_ROWS / len(target), _ENOUGH_RARE / max(rare, 1)))]

    def _targets(self, target: Floats) -> Floats:
        if not classifies(self):
            return ((target - self.target_centre_) / self.target_scale_)[:, None]
        flagged = np.arange(len(self.classes_)) if len(self.classes_) > 2 else np.ones(1)
        return np.asarray(target[:, None] == flagged, np.float64)

    def _in_own_terms(self, outputs: Floats) -> Floats:
        if not classifies(self):
            return np.asarray(outputs[:, 0] * self.target_scale_ + self.target_centre_)
        flags = outputs.clip(0, 1)
        chances = (np.c_[1 - flags, flags] if flags.shape[1] == 1 else flags)[:, : len(self.classes_)]
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def _answers(self, X: Any) -> Floats:
        return self._mean_answers(self._encode(X), self.panels_)

    def _mean_answers(self, matrix: Matrix, panels: tuple[Panel, ...]) -> Floats:
        def block(start: int) -> Floats:
            rows = Matrix(matrix.columns, matrix.values[:, start : start + _BLOCK_ROWS])
            return np.asarray(np.mean([panel.predict(rows, self.mix_) for panel in panels], axis=0))

        blocks = run_blocks(block, range(0, matrix.rows, _BLOCK_ROWS), n_jobs=self.n_jobs, label="predicting")
        return self._in_own_terms(np.concatenate(blocks))
