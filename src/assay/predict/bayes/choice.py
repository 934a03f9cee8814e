"""Which summary a column gets: counts of its levels, counts between cuts, or a Gaussian for each class."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import log_softmax

from assay._runtime.arrays import Floats, Ints
from assay.data import Column
from assay.predict.bayes.likelihoods import Counts, Labelled, Moments, Smoothing, prior_scores
from assay.splits.mdl import mdl_cuts
from assay.splits.thresholds import short_threshold

TRIAL_ROWS = 20_000
_JUDGED_CELLS = 25_000
Summariser = Callable[[Floats, Labelled], Counts | Moments]


def summariser(
    column: Column, values: Floats, rows: Labelled, numbers: str, smoothing: Smoothing, zero_or_one: bool
) -> Summariser:
    """What sums up a column, chosen on some rows. Numbers that are all 0 or 1 are counted, as yes and no."""
    if column.categorical:
        return partial(Counts.of, column)
    if zero_or_one:
        return partial(Counts.of, column, cuts=np.zeros(1))
    if numbers == "discretized":
        return partial(Counts.of, column, cuts=_cuts(column, values, rows))
    cuts = _cuts_that_beat_a_gaussian(column, values, rows, smoothing) if numbers == "auto" else None
    return partial(Moments.of, column) if cuts is None else partial(Counts.of, column, cuts=cuts)


def is_zero_or_one(values: Floats) -> bool:
    """Whether every known value is 0 or 1."""
    return all(((part == 0) | (part == 1) | np.isnan(part)).all() for part in (values[:100], values))


def drawn_rows(rows: int, most: int) -> Ints:
    """Up to `most` of so many rows, at random."""
    if rows <= most:
        return np.arange(rows)
    return np.random.default_rng(0).choice(rows, most, replace=False, shuffle=False)


def _cuts(column: Column, values: Floats, rows: Labelled) -> Floats:
    """The cuts by entropy, each moved to a short number within its gap."""
    ordered = np.sort(values)
    above = np.searchsorted(ordered, mdl_cuts(values, rows.labels.astype(np.float64), rows.weights))
    return np.array([short_threshold(column, float(ordered[at - 1]), float(ordered[at])) for at in above])


def _cuts_that_beat_a_gaussian(
    column: Column, values: Floats, rows: Labelled, smoothing: Smoothing
) -> Floats | None:
    """The cuts, if they foretell the classes of a sample better even after paying for their parameters."""
    values, rows = _sample(values, rows, TRIAL_ROWS)
    cuts = _cuts(column, values, rows)
    price = len(cuts) * (rows.classes - 1) + (len(cuts) + 1) * math.log(rows.weights.sum())
    rivals = Moments.of(column, values, rows), Counts.of(column, values, rows, cuts)
    judged = _sample(values, rows, max(_JUDGED_CELLS // rows.classes, 500))
    smooth, stepped = (_surprise(rival, *judged, smoothing) * rows.weights.sum() for rival in rivals)
    return cuts if stepped + price < smooth else None


def _sample(values: Floats, rows: Labelled, most: int) -> tuple[Floats, Labelled]:
    if len(values) <= most:
        return values, rows
    drawn = drawn_rows(len(values), most)
    return values[drawn], Labelled(rows.labels[drawn], rows.weights[drawn], rows.classes)


def _surprise(one: Counts | Moments, values: Floats, rows: Labelled, smoothing: Smoothing) -> float:
    """The mean log loss of predicting the classes from one column alone."""
    scores = prior_scores(np.bincount(rows.labels, rows.weights, rows.classes), len(values))
    one.add_evidence(values, smoothing, scores)
    own = log_softmax(np.asfortranarray(scores), axis=1)[np.arange(len(values)), rows.labels]
    return -float(np.average(own, weights=rows.weights))
