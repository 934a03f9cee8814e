"""Several models on the same folds, and whether their differences are more than noise."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy import special

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice
from assay._runtime.words import aligned, listed
from assay.data.names import distinct_names
from assay.evaluate.scores import ERRORS, Score, share_under, values_of
from assay.evaluate.trial import Trial
from assay.evaluate.validation import Validation, run_trial

_ALPHA, _PARTS = 0.05, 5


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Each model's validation, by name, best first by `metric`."""

    validations: dict[str, Validation]
    metric: str

    @classmethod
    def of(cls, validations: Mapping[str, Validation], metric: str | None = None) -> "Comparison":
        """The ranking of some validations on the same folds."""
        first, *others = validations.values()
        shared = [name for name in first.scores if all(name in other.scores for other in others)]
        chosen = check_choice(
            "metric", metric or (first.metric if first.metric in shared else "accuracy"), shared
        )
        sign = _sign(chosen)
        return cls(dict(sorted(validations.items(), key=lambda entry: sign * entry[1][chosen])), chosen)

    @property
    def best(self) -> str:
        """The name of the model with the best score."""
        return next(iter(self.validations))

    @property
    def scores(self) -> dict[str, Score]:
        """Each model's `metric`."""
        return {name: validation.scores[self.metric] for name, validation in self.validations.items()}

    @cached_property
    def p_values(self) -> dict[str, float]:
        """The p-value of each model's gap to the best, adjusted for the number of others."""
        best, others = self.scores[self.best], len(self.scores) - 1
        return {name: min(1.0, max(1, others) * p_of_gap(best, score)) for name, score in self.scores.items()}

    @property
    def within_noise(self) -> list[str]:
        """The other models that cannot be told from the best."""
        return [name for name, p in self.p_values.items() if p > _ALPHA and name != self.best]

    @cached_property
    def chosen(self) -> Validation:
        """The validation of choosing the best: each part of the rows gets the model that won on the others.

        The winner's own score is a little flattered by having won. Parts are folds, if there are several.
        """
        candidates, best = [one.held_out for one in self.validations.values()], self.validations[self.best]
        held = best.held_out
        parts = held.folds if held.folds.max() else held.truth.units[held.rows] % _PARTS
        predicted, ranking = held.predicted.copy(), None if held.ranking is None else held.ranking.copy()
        for part in np.unique(parts) if np.ptp(parts) else ():
            inside, others = parts == part, np.flatnonzero(parts != part)
            scores = [values_of(one.take(others)).get(self.metric, 0) for one in candidates]
            winner = candidates[int(np.argmin(_sign(self.metric) * np.array(scores)))]
            predicted[inside] = winner.predicted[inside]
            if ranking is not None and winner.ranking is not None:
                # In one fold, the scores of different models would meet; their ranks are on one scale.
                ranking[inside] = (
                    winner.ranking if parts is held.folds else share_under(winner.ranking, winner.ranking)
                )[inside]
        return replace(best, held_out=replace(held, predicted=predicted, ranking=ranking))

    @property
    def answer(self) -> str:
        """The answer in a sentence."""
        best = self.scores[self.best]
        lead = f"{self.best} scores best ({best.title} {best.spell(best.value)})"
        if not best.beats_baseline:
            return f"{lead}, but no model clearly beats guessing ({best.spell(best.baseline)})."
        if self.within_noise:
            return f"{lead}, but its lead over {listed(self.within_noise, 12)} is within noise."
        return lead + (", by more than noise." if len(self.scores) > 1 else ".")

    def lines(self) -> list[str]:
        """The ranking as aligned text."""
        best = self.scores[self.best]
        verdicts = dict.fromkeys(self.within_noise, "within noise") | {self.best: "best"}
        rows = [
            (
                name,
                one.spell(one.value),
                " to ".join(map(one.spell, one.interval)),
                verdicts.get(name, "worse"),
            )
            for name, one in self.scores.items()
        ]
        guess = ("guessing", best.spell(best.baseline), "", "")
        return aligned(("model", best.title, "95% interval", "verdict"), [*rows, guess], (1, 2))

    def __getitem__(self, name: str) -> Validation:
        return self.validations[name]

    def __len__(self) -> int:
        return len(self.validations)

    def __repr__(self) -> str:
        return "\n".join([*aligned([self.answer], []), *self.lines()])

    def records(self) -> list[dict[str, Any]]:
        """One record for each model, best first."""
        return [
            {"model": name, "metric": self.metric, **score.to_dict()}
            | {"p_adjusted": self.p_values[name], "within_noise": self.p_values[name] > _ALPHA}
            for name, score in self.scores.items()
        ]

    def to_polars(self) -> pl.DataFrame:
        """One row for each model, best first."""
        return pl.DataFrame(self.records())


def _sign(metric: str) -> int:
    """The factor that makes a lower figure the better one."""
    return 1 if metric in ERRORS else -1


def p_of_gap(first: Score, second: Score) -> float:
    """The two-sided p-value of the gap between two scores on the same folds.

    Which rows were tested, and which were learned from, are both sources of noise. Paired resamples measure
    the first, and Nadeau and Bengio's (2003) corrected variance of the folds both. The larger one counts.
    """
    gap, folds = abs(first.value - second.value), len(first.by_fold)
    if gap == 0:
        return 1.0
    variance = float(np.var(first.resamples - second.resamples))
    if folds > 1:
        variance = max(
            variance, float(np.var(first.by_fold - second.by_fold, ddof=1)) * (1 / folds + 1 / (folds - 1))
        )
    return float(2 * special.ndtr(-gap / math.sqrt(variance))) if variance else 0.0


def compare(
    models: Mapping[str, Any] | Iterable[Any],
    X: Any,
    y: Any,
    *,
    metric: str | None = None,
    n_jobs: int | None = None,
    **plan: Any,
) -> Comparison:
    """Rank models, given as a list or by name, on the same folds. The options are those of `validate`."""
    if not isinstance(models, Mapping):
        given = [one if isinstance(one, tuple) else (repr(one).removesuffix("()"), one) for one in models]
        models = dict(zip(distinct_names(name for name, _ in given), (one for _, one in given), strict=True))
    if not models:
        raise AssayError("there are no models to compare.")
    trial = Trial.of(next(iter(models.values())), X, y, **plan)
    return Comparison.of({name: run_trial(model, trial, n_jobs) for name, model in models.items()}, metric)
