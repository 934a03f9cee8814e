"""What naive Bayes knows of one column. Each summary is a sum: those of two parts of a table add up."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.kernel import kernel
from assay.conditions.condition import spell
from assay.data import Column

_TINY = 1e-300
_FARTHEST = 1e100


class Labelled(NamedTuple):
    """The class and weight of each row, and the number of classes."""

    labels: Ints
    weights: Floats
    classes: int


class Smoothing(NamedTuple):
    """`alpha` rows added to every count (Laplace), or else `m` rows shared as in the whole table."""

    alpha: float
    m: float | None = None


@dataclass(frozen=True, eq=False)
class Counts:
    """`counts[level, class]`, by weight. A number's levels are the intervals that end at `cuts`."""

    column: Column
    cuts: Floats | None
    counts: Floats

    @classmethod
    def of(cls, column: Column, values: Floats, rows: Labelled, cuts: Floats | None = None) -> "Counts":
        """The counts of the values that are not missing."""
        counts = np.zeros((len(column.levels) if cuts is None else len(cuts) + 1, rows.classes))
        _count(_levels(values, cuts), rows.labels, rows.weights, counts)
        return cls(column, cuts, counts)

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.column, self.cuts, self.counts + other.counts)

    @property
    def seen(self) -> Ints:
        """The levels that some row had."""
        return np.flatnonzero(self.counts.any(axis=1))

    def name(self, level: int) -> str:
        """A level in words."""
        if self.cuts is None:
            return spell(self.column.levels[level])
        bounds = {"over": self.cuts[:level][-1:], "at most": self.cuts[level:][:1]}
        words = [f"{side} {spell(self.column.to_value(cut[0]))}" for side, cut in bounds.items() if len(cut)]
        return " but ".join(words) or "any value"

    def probabilities(self, smoothing: Smoothing) -> Floats:
        """P(level | class) for the levels `seen`."""
        counts = self.counts[self.seen]
        if smoothing.m is None:
            counts += smoothing.alpha
        else:
            counts += smoothing.m * counts.sum(axis=1, keepdims=True) / counts.sum()
        # Without smoothing, a class that never had a value here would divide 0 by 0.
        counts += _TINY
        return np.asarray(counts / counts.sum(axis=0))

    def add_evidence(self, values: Floats, smoothing: Smoothing, scores: Floats) -> None:
        """Add log P(value | class) to `scores[row, class]`. A gap or an unseen level adds nothing."""
        logs = np.zeros((len(self.counts), scores.shape[1]))
        logs[self.seen] = np.log(self.probabilities(smoothing))
        _add_rows(_levels(values, self.cuts), logs, scores)


@dataclass(frozen=True, eq=False)
class Moments:
    """Each class's weight, mean, and sum of squared deviations. Squares are in `unit`s, to stay in range."""

    column: Column
    sizes: Floats
    means: Floats
    squares: Floats
    unit: float

    @classmethod
    def of(cls, column: Column, values: Floats, rows: Labelled) -> "Moments":
        """The moments of the values that are not missing."""
        sizes, means, squares = np.zeros((3, rows.classes))
        unit = _measure(values, rows.labels, rows.weights, sizes, means, squares)
        return cls(column, sizes, means, squares, unit)

    def __add__(self, other: "Moments") -> "Moments":
        unit, sizes = max(self.unit, other.unit), self.sizes + other.sizes
        step, share = other.means - self.means, other.sizes / np.maximum(sizes, _TINY)
        within = sum(part.squares * (part.unit / unit) ** 2 for part in (self, other))
        between = (step / unit) ** 2 * self.sizes * share
        return Moments(self.column, sizes, self.means + step * share, within + between, unit)

    def normals(self) -> tuple[Floats, Floats]:
        """Each class's mean and standard deviation, with the divisor n - 1.

        A class of n rows that all agree gets 1 / (n + 1) of the column's variance, and one with no value
        gets the column's mean too. So deviations are 0 only for a constant column, and units never matter.
        """
        shares, first = self.sizes / max(self.sizes.sum(), _TINY), self.means[self.sizes.argmax()]
        mean = first + shares @ (self.means - first)
        means = np.where(self.sizes > 0, self.means, mean)
        overall = (
            self.squares.sum() / max(self.sizes.sum(), _TINY) + shares @ ((means - mean) / self.unit) ** 2
        )
        own = self.squares / np.where(self.sizes > 1, self.sizes - 1, np.inf)
        return means, self.unit * np.sqrt(np.where(own > 0, own, overall / (self.sizes + 1)))

    def add_evidence(self, values: Floats, smoothing: Smoothing, scores: Floats) -> None:
        """Add the log of each class's density to `scores[row, class]`. A gap adds nothing."""
        means, deviations = self.normals()
        if deviations.all():
            _add_densities(values, means, deviations, np.log(deviations * math.sqrt(math.tau)), scores)


def prior_scores(sizes: Any, rows: int) -> Floats:
    """`scores[row, class]` before any evidence: the log of each class's share."""
    with np.errstate(divide="ignore"):
        return np.tile(np.log(sizes / sizes.sum()), (rows, 1))


def _levels(values: Floats, cuts: Floats | None) -> Floats:
    return values if cuts is None else _intervals(values, cuts)


@kernel
def _intervals(values: Floats, cuts: Floats) -> Floats:
    levels = np.empty(len(values))
    for row in range(len(values)):
        below = 0
        for position in range(len(cuts)):
            below += cuts[position] < values[row]
        levels[row] = np.nan if math.isnan(values[row]) else below
    return levels


@kernel
def _count(levels: Floats, labels: Ints, weights: Floats, counts: Floats) -> None:
    for row in range(len(levels)):
        if 0 <= levels[row] < len(counts):
            counts[int(levels[row]), labels[row]] += weights[row]


@kernel
def _measure(
    values: Floats, labels: Ints, weights: Floats, sizes: Floats, means: Floats, squares: Floats
) -> float:
    """Fill the moments in two passes, and return their unit. Equal values give exactly no spread."""
    unit, excess = _TINY, np.zeros(len(sizes))
    for row in range(len(values)):
        value, label = values[row], labels[row]
        if not math.isnan(value):
            if sizes[label] == 0:
                means[label] = value
            sizes[label] += weights[row]
            excess[label] += weights[row] * (value - means[label])
            unit = max(unit, abs(value))
    for label in range(len(sizes)):
        means[label] += excess[label] / max(sizes[label], _TINY)
    for row in range(len(values)):
        deviation = (values[row] - means[labels[row]]) / unit
        if not math.isnan(deviation):
            squares[labels[row]] += weights[row] * deviation * deviation
    return unit


@kernel
def _add_rows(levels: Floats, logs: Floats, scores: Floats) -> None:
    for row in range(len(levels)):
        if 0 <= levels[row] < len(logs):
            for label in range(scores.shape[1]):
                scores[row, label] += logs[int(levels[row]), label]


@kernel
def _add_densities(
    values: Floats, means: Floats, deviations: Floats, heights: Floats, scores: Floats
) -> None:
    for row in range(len(values)):
        if not math.isnan(values[row]):
            for label in range(scores.shape[1]):
                distance = min(abs(values[row] - means[label]) / deviations[label], _FARTHEST)
                scores[row, label] -= distance * distance / 2 + heights[label]
