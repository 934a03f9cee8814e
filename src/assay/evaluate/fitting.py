"""Learning and complexity curves: training beside held-out scores, to show over- and underfitting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from sklearn.base import clone

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice
from assay._runtime.words import aligned, figure
from assay.evaluate.trial import Trial
from assay.evaluate.validation import Validation, run_trial
from assay.splits.folds import Fold

_SHARES = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
_FEWEST_ROWS = 10
_WIDE_GAP = 0.05
# The usual measure of each kind of model's complexity, from simple to complex.
_LADDERS: dict[str, Sequence[Any]] = {
    "max_depth": (1, 2, 3, 4, 6, 8, 12, 20),
    "n_neighbors": (51, 25, 11, 5, 3, 1),
    "C": (0.01, 0.1, 1, 10, 100),
}


@dataclass(frozen=True, eq=False, repr=False)
class FittingCurve:
    """A validation at each of `values` of `parameter`, which is "rows" for a learning curve."""

    parameter: str
    values: list[Any]
    validations: list[Validation]

    @property
    def answer(self) -> str:
        """What the curve shows, in a sentence."""
        if self.parameter != "rows":
            best = max(range(len(self.values)), key=lambda position: self.validations[position].score)
            return (
                f"The best held-out score is at {self.parameter} = {self.values[best]}; "
                f"{_fit(self.validations[best])}."
            )
        half, full = self.validations[max(0, len(self.values) - 3)], self.validations[-1]
        rising = np.quantile(full.headline.resamples - half.headline.resamples, 0.05) > 0
        trend = (
            "is still rising, so more rows should help" if rising else "shows no clear gain from more rows"
        )
        return f"The held-out score {trend}; {_fit(full)}."

    def to_polars(self) -> pl.DataFrame:
        """One row for each point: its training score, and its held-out score with the interval."""
        return pl.DataFrame(
            {
                self.parameter: pl.Series(self.values, strict=False),
                "training": [one.training_score for one in self.validations],
                "score": [one.score for one in self.validations],
                "low": [one.interval[0] for one in self.validations],
                "high": [one.interval[1] for one in self.validations],
            }
        )

    def __repr__(self) -> str:
        title = self.validations[0].headline.title
        rows = [[figure(cell, 3) for cell in row[:3]] for row in self.to_polars().iter_rows()]
        names = (self.parameter, f"training {title}", f"held-out {title}")
        return "\n".join([self.answer, *aligned(names, rows, (0, 1, 2))])


def _fit(validation: Validation) -> str:
    if (validation.training_score or 0) > validation.interval[1] + _WIDE_GAP:
        return "the model overfits, as its training score is far higher"
    if not validation.headline.beats_baseline:
        return "the model does no better than guessing"
    return "the training score is close to it"


def learning_curve(model: Any, X: Any, y: Any, *, n_jobs: int | None = None, **plan: Any) -> FittingCurve:
    """Scores as the training rows grow from a tenth to all. The options are those of `validate`."""
    return vary_rows(model, Trial.of(model, X, y, **plan), n_jobs)


def complexity_curve(
    model: Any,
    X: Any,
    y: Any,
    parameter: str | None = None,
    values: Sequence[Any] | None = None,
    *,
    n_jobs: int | None = None,
    **plan: Any,
) -> FittingCurve:
    """Scores as a parameter varies: by default depth, neighbours or C. Options are those of `validate`."""
    return vary_parameter(model, Trial.of(model, X, y, **plan), parameter, values, n_jobs)


def vary_rows(model: Any, trial: Trial, n_jobs: int | None = None) -> FittingCurve:
    """The learning curve of a trial."""
    generator, most = np.random.default_rng(0), min(len(fold.train) for fold in trial.folds)
    shuffled = [Fold(generator.permutation(fold.train), fold.test) for fold in trial.folds]
    sizes = sorted({min(most, max(_FEWEST_ROWS, round(share * most))) for share in _SHARES})
    trials = (
        replace(trial, folds=[Fold(np.sort(train[:size]), test) for train, test in shuffled])
        for size in sizes
    )
    return FittingCurve("rows", sizes, [run_trial(model, smaller, n_jobs) for smaller in trials])


def vary_parameter(
    model: Any, trial: Trial, parameter: str | None, values: Sequence[Any] | None, n_jobs: int | None = None
) -> FittingCurve:
    """The complexity curve of a trial."""
    known = model.get_params()
    parameter = parameter or next((name for name in known if name.rpartition("__")[2] in _LADDERS), None)
    if parameter is None:
        raise AssayError("this model has no usual measure of complexity. Name a parameter, and its values.")
    ladder = _LADDERS.get(check_choice("parameter", parameter, known).rpartition("__")[2], ())
    if not (steps := list(ladder if values is None else values)):
        raise AssayError(f"give the values of {parameter} to try.")
    models = (clone(model).set_params(**{parameter: step}) for step in steps)
    return FittingCurve(parameter, steps, [run_trial(one, trial, n_jobs) for one in models])
