"""The estimator."""

import warnings
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from assay._estimator.supervised import Classifier
from assay._estimator.weights import as_rows
from assay._runtime.arrays import Floats
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.errors import AssayWarning
from assay._runtime.parameters import check_amount, check_choice
from assay._runtime.words import percent, printable
from assay.conditions.condition import spell
from assay.data import Matrix
from assay.predict.bayes.choice import TRIAL_ROWS, Summariser, is_zero_or_one, summariser
from assay.predict.bayes.likelihoods import Counts, Labelled, Smoothing, prior_scores
from assay.predict.bayes.sums import Sums
from assay.predict.bayes.tables import SHOWN_CLASSES, aligned, figures_of, lines_of

if TYPE_CHECKING:
    from assay.io.partitioned import PartitionedTable
    from assay.predict.bayes.partitioned import Labeller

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
        matrix, target, weights = self._learn_classes(X, y, sample_weight)
        rows = Labelled(target.astype(np.int64), as_rows(weights), len(self.classes_))
        summarisers = self._summarisers(matrix, rows, list(map(is_zero_or_one, matrix.values)))
        self._take(Sums.of(summarisers, matrix, rows, self._threads(matrix)))
        return self

    def _fit_partitions(self, table: "PartitionedTable", target: str | None) -> Self:
        from assay._estimator.all_rows import sample_frame

        sample = sample_frame(table)
        inputs = pl.DataFrame([cells for cells in sample if cells.name != target])
        self.fit(inputs, None if target is None else sample[target])._refit(table, itemgetter(target))
        return self

    def _refit(self, table: "PartitionedTable", labeller: "Labeller") -> int:
        """Fit the same columns again, on every row that has a class, and return the number of those."""
        from assay._estimator.all_rows import SAMPLE_ROWS
        from assay.predict.bayes.partitioned import LabelledParts

        parts = LabelledParts(table, self.columns_, labeller)
        most = SAMPLE_ROWS if self.numbers == "discretized" else TRIAL_ROWS
        if self.numbers == "discretized" and parts.rows > most:
            text = (
                f"Chose the cuts on a uniform sample of {most:,} of {parts.rows:,} rows. Counts are of all."
            )
            warnings.warn(text, AssayWarning, stacklevel=2)
        self._take(parts.sums(self._summarisers(*parts.draw(most), parts.zero_or_one.tolist())))
        self.classes_ = parts.classes
        return parts.rows

    def _summarisers(self, matrix: Matrix, rows: Labelled, zero_or_one: list[bool]) -> list[Summariser]:
        how = rows, self.numbers, self._smoothing
        return run_blocks(
            lambda at: summariser(matrix.columns[at], matrix.values[at], *how, zero_or_one[at]),
            range(len(matrix.columns)),
            n_jobs=self._threads(matrix),
        )

    def _threads(self, matrix: Matrix) -> int | None:
        return self.n_jobs if matrix.rows > TRIAL_ROWS else 1

    def _take(self, sums: Sums) -> None:
        self.class_count_, self.likelihoods_ = sums.classes, sums.likelihoods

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
