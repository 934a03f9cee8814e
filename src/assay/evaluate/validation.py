"""A model's scores on rows that it, and its preparation, never saw."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from assay._estimator.threads import run_alone
from assay._runtime.arrays import Floats
from assay._runtime.words import aligned, counted, quoted
from assay.evaluate.counts import Confusion
from assay.evaluate.held_out import HeldOut
from assay.evaluate.scores import Score, scores_of, values_of
from assay.evaluate.trial import Trial, take
from assay.splits.folds import Fold

_TRAINING_ROWS = 5000


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """`score` sums the model up, by `metric`; `scores` has every measure, with its interval and baseline.

    `training_score` is the optimistic one, on rows that the model learned from.
    `first` is the first fold's model.
    """

    held_out: HeldOut
    method: str
    training_score: float | None = None
    first: Any = None

    @cached_property
    def scores(self) -> dict[str, Score]:
        """Each measure, by name."""
        return scores_of(self.held_out)

    @property
    def metric(self) -> str:
        """ROC AUC for two classes, accuracy for more or where there are no scores, and R² for numbers."""
        metric = self.held_out.truth.metric
        return metric if metric in self.scores else "accuracy"

    @property
    def headline(self) -> Score:
        """The measure that `metric` names."""
        return self.scores[self.metric]

    @property
    def score(self) -> float:
        """The value of `metric`."""
        return self.headline.value

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of `score`."""
        return self.headline.interval

    @property
    def baseline(self) -> float:
        """The score of a guess that uses no column."""
        return self.headline.baseline

    @property
    def confusion(self) -> Confusion | None:
        """The confusion matrix of all folds together, for a classifier."""
        held, truth = self.held_out, self.held_out.truth
        if truth.classes is None:
            return None
        return Confusion.of(truth.classes, held.actual, held.predicted, truth.positive)

    @property
    def overview(self) -> str:
        """How the scores were made, in a sentence."""
        return f"Scored on {counted(len(self.held_out.rows), 'unseen row')}, in {self.method}."

    def __getitem__(self, name: str) -> float:
        return self.scores[name].value

    def __float__(self) -> float:
        return self.score

    def cells(self) -> list[tuple[str, str, str, str]]:
        """Each measure's title, score, interval and baseline, in words."""
        return [
            (
                self._title(one),
                one.spell(one.value),
                " to ".join(map(one.spell, one.interval)),
                one.spell(one.baseline),
            )
            for one in self.scores.values()
        ]

    def lines(self) -> list[str]:
        """The measures as aligned text."""
        return aligned(("measure", "score", "95% interval", "guessing"), self.cells(), (1, 2, 3))

    def _title(self, score: Score) -> str:
        if score.name not in ("precision", "recall", "f1") or not (counts := self.confusion):
            return score.title
        about = (
            ", mean of classes"
            if counts.positive is None
            else f" for {quoted(counts.names[counts.positive], 20)}"
        )
        return score.title + about

    def __repr__(self) -> str:
        return "\n".join([self.overview, *self.lines()])

    def to_polars(self) -> pl.DataFrame:
        """One row for each measure."""
        rows = [(one.name, one.value, *one.interval, one.baseline) for one in self.scores.values()]
        return pl.DataFrame(rows, ["metric", "score", "low", "high", "baseline"], orient="row")

    def to_dict(self) -> dict[str, Any]:
        """The form that JSON output holds."""
        return {
            "metric": self.metric,
            **self.headline.to_dict(),
            "training_score": self.training_score,
            "validation": self.method,
            "rows": len(self.held_out.rows),
            "scores": {name: score.to_dict() for name, score in self.scores.items()},
        }


def validate(model: Any, X: Any, y: Any, *, n_jobs: int | None = None, **plan: Any) -> Validation:
    """Score a model or `Pipeline`, assay's or scikit-learn's. Each fold fits a fresh copy of all of it.

    `y`, `groups` and `time` are values, or names of columns, which the model then does not see.

    Options:
        cv: the number of stratified folds (5), a fold number for each row, or a scikit-learn splitter.
        holdout: a share of the rows to test on once, instead.
        groups: rows of one group, such as one patient's, are never on both sides.
        time: each period is predicted from earlier rows alone.
        positive: the class of interest; by default, the rarer of two.
        random_state: the seed of the shuffle (0).
    """
    return run_trial(model, Trial.of(model, X, y, **plan), n_jobs)


def run_trial(model: Any, trial: Trial, n_jobs: int | None = None) -> Validation:
    """Fit and score a model on each fold of a trial."""
    # A few of each fold's own rows are enough to show overfitting.
    seen = [
        Fold(
            fold.train,
            np.random.default_rng(0).permutation(fold.train)[: 1 + _TRAINING_ROWS // len(trial.folds)],
        )
        for fold in trial.folds
    ]

    def run(position: int) -> tuple[Any, list[tuple[Floats, Floats | None]]]:
        fitted = trial.fit(model, trial.folds[position].train)
        outcomes = [
            trial.predict(fitted, take(trial.table, folds[position].test)) for folds in (trial.folds, seen)
        ]
        return fitted if position == 0 else None, outcomes

    models, outcomes = zip(*run_alone(run, range(len(seen)), n_jobs, "validating"), strict=True)
    held, trained = (
        HeldOut.of(trial.truth, folds, side)
        for folds, side in zip((trial.folds, seen), zip(*outcomes, strict=True), strict=True)
    )
    optimistic = values_of(trained)
    return Validation(
        held, trial.method, optimistic.get(trial.truth.metric, optimistic.get("accuracy")), models[0]
    )
