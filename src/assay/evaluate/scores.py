"""Scores of held-out predictions, each with an interval and a trivial baseline.

Every score is a function of sums over rows. So one formula gives it for all rows, for each fold, and for
each resample of the independent units, which are first pooled so that a resample costs the same at any size.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.words import percent, rounded
from assay.evaluate.counts import class_measures, ratio
from assay.evaluate.held_out import HeldOut
from assay.measures.significance import wilson_interval

TITLES = {
    "roc_auc": "ROC AUC",
    "accuracy": "accuracy",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "kappa": "kappa",
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "mean absolute error",
}
ERRORS = ("rmse", "mae")
_POOLS, _RESAMPLES = 400, 1000
Sums = dict[str, Floats]


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    """A measure's `value`, its 95% `interval`, and the `baseline` that a guess would reach."""

    name: str
    value: float
    interval: tuple[float, float]
    baseline: float
    by_fold: Floats
    resamples: Floats = field(repr=False)

    @property
    def title(self) -> str:
        """The measure's name in a sentence."""
        return TITLES[self.name]

    @property
    def beats_baseline(self) -> bool:
        """Whether the whole interval is on the better side of the baseline."""
        low, high = self.interval
        return high < self.baseline if self.name in ERRORS else low > self.baseline

    def spell(self, value: float) -> str:
        """A figure on this measure's scale."""
        return rounded(value) if self.name in ERRORS else f"{round(value, 3) + 0.0:.3f}"

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        value, low, high, baseline = map(self.spell, (self.value, *self.interval, self.baseline))
        return f"{self.title} {value} ({percent(0.95)} interval {low} to {high}; guessing gives {baseline})"

    def to_dict(self) -> dict[str, Any]:
        """The form that JSON output holds."""
        return {"score": self.value, "interval": list(self.interval), "baseline": self.baseline}


def values_of(held: HeldOut) -> dict[str, float]:
    """Each measure on all the rows."""
    whole = _measures(held, _sums(held, np.zeros(len(held.rows), np.int64)))
    return {name: float(values[0]) for name, values in whole.items()}


def scores_of(held: HeldOut) -> dict[str, Score]:
    """Every measure that suits the target. Models scored on the same rows get the same resamples."""
    pools = _pools(held.truth.units[held.rows])
    sums, size = _sums(held, pools), int(pools.max()) + 1
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), _RESAMPLES).astype(np.float64)
    resampled = _measures(held, {name: draws @ values for name, values in sums.items()})
    by_fold, baselines, rates = _measures(held, _sums(held, held.folds)), _baselines(held), _rates(held)

    def score(name: str, value: float) -> Score:
        bounds = [*np.quantile(resampled[name], [0.025, 0.975]), value]
        if name in rates:
            # Resamples of a few rows, or of rows that are all right, vary too little.
            bounds += wilson_interval(round(value * rates[name]), rates[name])
        interval = float(min(bounds)), float(max(bounds))
        return Score(name, value, interval, baselines[name], by_fold[name], resampled[name])

    return {name: score(name, value) for name, value in values_of(held).items()}


def _pools(units: Ints) -> Ints:
    distinct, positions = np.unique(units, return_inverse=True)
    return (np.random.default_rng(0).permutation(len(distinct)) % _POOLS)[positions]


def _baselines(held: HeldOut) -> dict[str, float]:
    """The trivial guess's scores. It has no precision, so there a class is drawn at the rate it occurs."""
    trivial = values_of(replace(held, predicted=held.trivial, ranking=None))
    if held.truth.classes is None:
        return trivial | {"r2": 0.0}
    positive = held.truth.positive
    chance = 1 / len(np.unique(held.actual)) if positive is None else float(np.mean(held.actual == positive))
    return trivial | dict.fromkeys(["precision", "recall", "f1"], chance) | {"kappa": 0.0, "roc_auc": 0.5}


def _rates(held: HeldOut) -> dict[str, int]:
    """The measures that are shares, and the number that each is a share of."""
    if held.truth.classes is None:
        return {}
    rates, positive = {"accuracy": len(held.rows)}, held.truth.positive
    if positive is not None:
        rates |= {
            "precision": int(np.sum(held.predicted == positive)),
            "recall": int(np.sum(held.actual == positive)),
        }
    return rates


def _sums(held: HeldOut, keys: Ints) -> Sums:
    """The sums that the measures need, for each value of `keys`."""
    actual, size = held.actual, int(keys.max()) + 1
    if held.truth.classes is None:
        errors, spread = (held.predicted - actual) / _scale(held), (actual - actual.mean()) / _scale(held)
        terms = {
            "rows": None,
            "squared": errors**2,
            "absolute": abs(errors),
            "first": spread,
            "second": spread**2,
        }
        return {name: np.bincount(keys, term, size).astype(np.float64) for name, term in terms.items()}
    count = len(held.truth.classes)

    def by_class(codes: Floats, weights: Mask | None = None) -> Floats:
        cells = np.bincount(keys * count + codes.astype(np.int64), weights, size * count)
        return cells.reshape(size, count).astype(np.float64)

    sums = {
        "right": by_class(actual, actual == held.predicted),
        "actual": by_class(actual),
        "predicted": by_class(held.predicted),
    }
    return sums | {
        name: np.bincount(keys, term, size).astype(float) for name, term in _auc_terms(held).items()
    }


def _measures(held: HeldOut, sums: Sums) -> Sums:
    if held.truth.classes is None:
        rows, variation = sums["rows"], sums["second"] - sums["first"] ** 2 / sums["rows"]
        return {
            "r2": ratio(variation - sums["squared"], variation * (variation > 1e-12 * sums["second"])),
            "rmse": np.sqrt(sums["squared"] / rows) * _scale(held),
            "mae": sums["absolute"] / rows * _scale(held),
        }
    measures = class_measures(sums["right"], sums["actual"], sums["predicted"], held.truth.positive)
    if "above" not in sums:
        return measures
    auc = 0.5 + ratio(sums["above"], sums["positives"]) + ratio(sums["below"], sums["negatives"])
    return {"roc_auc": auc.clip(0, 1), **measures}


def _scale(held: HeldOut) -> float:
    return float(np.abs(held.actual).max()) or 1.0


def _auc_terms(held: HeldOut) -> Sums:
    """DeLong's placements: the share of the other class that each row is ranked rightly against.

    Rows are compared within their fold, since scores from different fits are not on one scale. Only
    where no fold has both classes are all rows compared.
    """
    positive = held.actual == held.truth.positive
    if held.ranking is None or positive.all() or not positive.any():
        return {}
    sides = [np.bincount(held.folds, side) for side in (positive, ~positive)]
    mixed = np.flatnonzero(sides[0] * sides[1])
    terms = {name: np.zeros(len(positive)) for name in ("above", "below", "positives", "negatives")}
    for inside in [held.folds == fold for fold in mixed] or [np.ones_like(positive)]:
        ups, downs = positive & inside, ~positive & inside
        terms["above"][ups] = share_under(held.ranking[downs], held.ranking[ups]) - 0.5
        outranked = 1 - share_under(held.ranking[ups], held.ranking[downs])
        terms["below"][downs] = outranked - outranked.mean()
        terms["positives"][ups] = terms["negatives"][downs] = 1
    return terms


def share_under(values: Floats, marks: Floats) -> Floats:
    """The share of `values` under each mark; a tie counts half."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, marks) + np.searchsorted(ordered, marks, "right")) / (2 * len(values))
