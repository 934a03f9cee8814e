"""Naive Bayes on mixed columns."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import polars as pl
from scipy.special import log_softmax, softmax
from sklearn.utils.validation import check_is_fitted

from assay._estimator.supervised import Classifier
from assay._runtime.arrays import Floats
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.parameters import check_amount, check_choice
from assay._runtime.words import counted, figure, percent, printable, short
from assay.conditions.condition import spell
from assay.data import Column
from assay.predict.likelihoods import Counts, Labelled, Moments, Smoothing
from assay.splits.mdl import mdl_cuts
from assay.splits.thresholds import short_threshold

_TRIAL_ROWS = 20_000
_SHOWN_CLASSES, _SHOWN_LEVELS, _SHOWN_COLUMNS = 6, 8, 30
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
        # Smoothing is in rows, so weights that are mere shares are brought up to that scale.
        rows = Labelled(target.astype(np.int64), weights / min(1.0, weights.mean()), len(self.classes_))
        self.class_count_ = np.asarray(np.bincount(rows.labels, rows.weights, rows.classes), np.float64)
        self.likelihoods_ = run_blocks(
            lambda at: likelihood(matrix.columns[at], matrix.values[at], rows, self.numbers, smoothing),
            range(len(matrix.columns)),
            n_jobs=self.n_jobs if matrix.rows > _TRIAL_ROWS else 1,
        )
        return self

    @property
    def class_prior_(self) -> Floats:
        """Each class's share of the rows. It is not smoothed."""
        return np.asarray(self.class_count_ / self.class_count_.sum())

    def predict_joint_log_proba(self, X: Any) -> Floats:
        """The log of prior times likelihoods, for each row and class."""
        matrix, smoothing = self._encode(X), self._smoothing
        scores = np.tile(_log(self.class_prior_), (matrix.rows, 1))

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
            {"column": one.column.name, **_figures(one, names, self._smoothing)} for one in self.likelihoods_
        ]
        frames = [pl.DataFrame(schema=_TABLE), *map(pl.DataFrame, parts)]
        return pl.concat(frames, how="diagonal_relaxed")

    def __str__(self) -> str:
        if not hasattr(self, "likelihoods_"):
            return repr(self)
        lines = [[self.target_name_, *self._class_names], ["share of rows", *map(percent, self.class_prior_)]]
        lines += [line for one in self.likelihoods_[:_SHOWN_COLUMNS] for line in _lines(one, self._smoothing)]
        cut = len(self.classes_) > _SHOWN_CLASSES or len(self.likelihoods_) > _SHOWN_COLUMNS
        heading = f"Naive Bayes for {printable(self.target_name_)}: what the rows of each class are like."
        return "\n".join([heading, *_aligned(lines), *["to_polars() has every class and column."] * cut])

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


def likelihood(
    column: Column, values: Floats, rows: Labelled, numbers: str, smoothing: Smoothing
) -> Counts | Moments:
    """The summary that suits a column. Numbers that are all 0 or 1 are counted, as yes and no."""
    if column.categorical:
        return Counts.of(column, values, rows)
    if all(((part == 0) | (part == 1) | np.isnan(part)).all() for part in (values[:100], values)):
        return Counts.of(column, values, rows, np.zeros(1))
    if numbers == "discretized":
        return Counts.of(column, values, rows, _cuts(column, values, rows))
    cuts = _cuts_that_beat_a_gaussian(column, values, rows, smoothing) if numbers == "auto" else None
    return Moments.of(column, values, rows) if cuts is None else Counts.of(column, values, rows, cuts)


def _cuts(column: Column, values: Floats, rows: Labelled) -> Floats:
    """The cuts by entropy, each moved to a short number within its gap."""
    ordered = np.sort(values)
    above = np.searchsorted(ordered, mdl_cuts(values, rows.labels.astype(np.float64), rows.weights))
    return np.array([short_threshold(column, float(ordered[at - 1]), float(ordered[at])) for at in above])


def _cuts_that_beat_a_gaussian(
    column: Column, values: Floats, rows: Labelled, smoothing: Smoothing
) -> Floats | None:
    """The cuts, if they foretell the classes of a sample better even after paying for their parameters."""
    if len(values) > _TRIAL_ROWS:
        drawn = np.random.default_rng(0).choice(len(values), _TRIAL_ROWS, replace=False, shuffle=False)
        values, rows = values[drawn], Labelled(rows.labels[drawn], rows.weights[drawn], rows.classes)
    cuts = _cuts(column, values, rows)
    price = len(cuts) * (rows.classes - 1) + (len(cuts) + 1) * math.log(rows.weights.sum())
    rivals = Moments.of(column, values, rows), Counts.of(column, values, rows, cuts)
    smooth, stepped = (_surprise(rival, values, rows, smoothing) for rival in rivals)
    return cuts if stepped + price < smooth else None


def _surprise(one: Counts | Moments, values: Floats, rows: Labelled, smoothing: Smoothing) -> float:
    """The log loss of predicting the classes from one column alone."""
    scores = np.tile(_log(np.bincount(rows.labels, rows.weights, rows.classes)), (len(values), 1))
    one.add_evidence(values, smoothing, scores)
    own = log_softmax(np.asfortranarray(scores), axis=1)[np.arange(len(values)), rows.labels]
    return float(-(own * rows.weights).sum())


def _log(shares: Any) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(shares))


def _figures(one: Counts | Moments, classes: list[str], smoothing: Smoothing) -> dict[str, Any]:
    if isinstance(one, Moments):
        means, deviations = one.normals()
        return {"class": classes, "mean": means, "deviation": deviations}
    levels = [name for name in map(one.name, one.seen.tolist()) for _ in classes]
    return {
        "level": levels,
        "class": classes * len(one.seen),
        "probability": one.probabilities(smoothing).ravel(),
    }


def _lines(one: Counts | Moments, smoothing: Smoothing) -> Iterator[list[str]]:
    column = one.column
    if isinstance(one, Moments):
        means, deviations = one.normals()
        spreads = [f" ± {figure(float(spread), 3)}" * (column.kind == "numeric") for spread in deviations]
        yield [
            column.name,
            *(figure(column.to_value(mean)) + spread for mean, spread in zip(means, spreads, strict=True)),
        ]
        return
    yield [column.name]
    probabilities, seen = one.probabilities(smoothing), one.seen
    for at in np.sort(np.argsort(-one.counts[seen].sum(axis=1), kind="stable")[:_SHOWN_LEVELS]):
        yield [f"  {one.name(seen[at])}", *(percent(round(share, 6)) for share in probabilities[at])]
    if len(seen) > _SHOWN_LEVELS:
        yield [f"  and {counted(len(seen) - _SHOWN_LEVELS, 'rarer value')}"]


def _aligned(lines: list[list[str]]) -> list[str]:
    cells = [
        [short(printable(cell), 20 if at else 40) for at, cell in enumerate(line[: _SHOWN_CLASSES + 1])]
        for line in lines
    ]
    widths = [max(len(line[at]) for line in cells if at < len(line)) for at in range(len(cells[0]))]
    return [
        "  ".join(
            cell.rjust(widths[at]) if at else cell.ljust(widths[0]) for at, cell in enumerate(line)
        ).rstrip()
        for line in cells
    ]
