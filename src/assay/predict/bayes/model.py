"""The estimator."""

from typing import Any, Self

import numpy as np
import polars as pl
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from assay._estimator.supervised import Classifier
from assay._estimator.weights import as_rows
from assay._runtime.arrays import Floats
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.parameters import check_amount, check_choice
from assay._runtime.words import percent, printable
from assay.conditions.condition import spell
from assay.predict.bayes.choice import TRIAL_ROWS, likelihood
from assay.predict.bayes.likelihoods import Counts, Labelled, Smoothing, prior_scores
from assay.predict.bayes.tables import SHOWN_CLASSES, aligned, figures_of, lines_of

_SHOWN_COLUMNS = 30
_TABLE = {"column": str, "level": str, "class": str, "probability": float, "mean": float, "deviation": float}


class NaiveBayes(Classifier):
    """Multiplies each class's prior by the likelihood of every column, as if they were independent.

    Counts are smoothed by `alpha` (Laplace), or by the m-estimate if `m` is given (Cestnik, 1990). `numbers`
    are "gaussian" in each class, or "discretized" by entropy; "auto" cuts only the columns that a
    Gaussian clearly fits worse. A gap or an unseen level is no evidence.
    """

    def __init__(
        self, alpha: float = 1.0, *, m: float | None = None, numbers: str = "auto", n_jobs: int | None = None
    ) -> None:
        self.alpha = alpha
        self.m = m
        self.numbers = numbers
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Sum up each column by class, in linear time."""
        check_choice("way with numbers", self.numbers, ("auto", "gaussian", "discretized"))
        smoothing = self._smoothing
        matrix, target, weights = self._learn_classes(X, y, sample_weight)
        rows = Labelled(target.astype(np.int64), as_rows(weights), len(self.classes_))
        self.class_count_ = np.asarray(np.bincount(rows.labels, rows.weights, rows.classes), np.float64)
        self.likelihoods_ = run_blocks(
            lambda at: likelihood(matrix.columns[at], matrix.values[at], rows, self.numbers, smoothing),
            range(len(matrix.columns)),
            n_jobs=self.n_jobs if matrix.rows > TRIAL_ROWS else 1,
        )
        return self

    @property
    def class_prior_(self) -> Floats:
        """Each class's share of the rows. It is not smoothed."""
        return np.asarray(self.class_count_ / self.class_count_.sum())

    def predict_joint_log_proba(self, X: Any) -> Floats:
        """The log of prior times likelihoods, for each row and class."""
        matrix, smoothing = self._encode(X), self._smoothing
        scores = prior_scores(self.class_count_, matrix.rows)

        def weigh(span: tuple[int, int]) -> None:
            for one in self.likelihoods_:
                one.add_evidence(matrix[one.column.name][slice(*span)], smoothing, scores[slice(*span)])

        run_blocks(
            weigh, spans(matrix.rows, 10 * len(self.likelihoods_) * len(self.classes_)), n_jobs=self.n_jobs
        )
        return scores

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each of `classes_`."""
        return np.asarray(softmax(self.predict_joint_log_proba(X), axis=1))

    def to_polars(self) -> pl.DataFrame:
        """The priors, then each level's probability or each number's mean and deviation, for each class."""
        check_is_fitted(self)
        names = self._class_names
        parts = [{"class": names, "probability": self.class_prior_}]
        parts += [
            {"column": one.column.name, **figures_of(one, names, self._smoothing)}
            for one in self.likelihoods_
        ]
        frames = [pl.DataFrame(schema=_TABLE), *map(pl.DataFrame, parts)]
        return pl.concat(frames, how="diagonal_relaxed")

    def __str__(self) -> str:
        if not hasattr(self, "likelihoods_"):
            return repr(self)
        lines = [[self.target_name_, *self._class_names], ["share of rows", *map(percent, self.class_prior_)]]
        lines += [
            line for one in self.likelihoods_[:_SHOWN_COLUMNS] for line in lines_of(one, self._smoothing)
        ]
        cut = len(self.classes_) > SHOWN_CLASSES or len(self.likelihoods_) > _SHOWN_COLUMNS
        heading = f"Naive Bayes for {printable(self.target_name_)}: what the rows of each class are like."
        return "\n".join([heading, *aligned(lines), *["to_polars() has every class and column."] * cut])

    def check_stored(self) -> None:
        """Stop unless every summary has one figure for each class."""
        for one in self.likelihoods_:
            sums = (
                [one.counts.sum(axis=0)] if isinstance(one, Counts) else [one.sizes, one.means, one.squares]
            )
            if any(part.shape != self.class_count_.shape for part in sums):
                raise ValueError("a column's summary does not match the classes")

    @property
    def _smoothing(self) -> Smoothing:
        return Smoothing(
            check_amount("alpha", self.alpha), None if self.m is None else check_amount("m", self.m)
        )

    @property
    def _class_names(self) -> list[str]:
        return [spell(label) for label in self.classes_.tolist()]
