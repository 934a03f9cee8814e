"""What the other columns imply about one column, and how surprising each cell is beside that.

A surprise is in units of its cut-off: above 1, the cell looks wrong. The models are fitted to the rows that
they judge, so no leaf is small enough to learn one row.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import boxcox1p, inv_boxcox1p
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeClassifier

from assay._runtime.arrays import Floats, Ints, Mask

FEWEST_ROWS = 40
_LEAF_ROWS, _MOST_CLASSES, _FEWEST_OTHERS = 20, 60, 5
# A number is wrong at this many times the error that 95% of like rows stay within: 8 deviations, if normal.
_ERRORS = 4.0
# A label is wrong if this share of like rows agree on another, and it has at most the second share.
_AGREEMENT, _RARITY = 0.97, 0.01


class Verdict(NamedTuple):
    """For each cell: its surprise, the value expected, and its cost, which is minus a log-likelihood."""

    surprises: Floats
    expected: Floats
    costs: Floats


@dataclass(frozen=True, eq=False)
class LabelExpectation:
    """A decision tree, with `counts[leaf, level]`. The last level stands for all unseen or uncommon ones."""

    tree: Any
    levels: Floats
    counts: Floats

    @classmethod
    def of(cls, features: Floats, codes: Floats) -> "LabelExpectation":
        """The expectation of labels with no gaps, from `features[row, axis]`."""
        present, sizes = np.unique(codes, return_counts=True)
        levels = np.sort(present[np.argsort(-sizes, kind="stable")[:_MOST_CLASSES]])
        classes = _classes(levels, codes)
        # Requiring a real gain keeps a few wrong cells from being given a leaf of their own.
        tree = DecisionTreeClassifier(
            min_samples_leaf=_LEAF_ROWS, min_impurity_decrease=4 / len(codes), random_state=0
        )
        leaves = tree.fit(features, classes).apply(features)
        counts = np.zeros((tree.tree_.node_count, len(levels) + 1))
        np.add.at(counts, (leaves, classes), 1)
        return cls(tree, levels, counts)

    @property
    def relied_on(self) -> Mask:
        """The features without which it can say nothing."""
        return np.asarray(self.tree.feature_importances_ > 0.1)

    def __call__(self, features: Floats, codes: Floats) -> Verdict:
        sizes, usual = self.counts.sum(axis=1, keepdims=True), self.counts[:, :-1].argmax(axis=1)
        shares = np.maximum(self.counts, 1) / np.maximum(sizes, 1)
        # A label that is rare everywhere breaks nothing that the other columns imply.
        avoided = sizes * self.counts.sum(axis=0) / sizes.sum() >= 5 * np.maximum(self.counts, 1)
        settled = self.counts[:, :-1].max(axis=1, keepdims=True) >= _AGREEMENT * sizes
        surprises = np.where(settled & avoided, np.log(shares) / math.log(_RARITY), 0)
        leaves = self.tree.apply(features)
        cells = leaves, _classes(self.levels, codes)
        return Verdict(surprises[cells], self.levels[usual[leaves]], -np.log(shares[cells]))


def _classes(levels: Floats, codes: Floats) -> Ints:
    return np.where(np.isin(codes, levels), np.searchsorted(levels, codes), len(levels))


@dataclass(frozen=True)
class Straightening:
    """The Box-Cox `power`, 1, 1/2 or 0, that makes a column's tails most alike.

    Below `origin`, the 5% quantile, it goes on as a line, or it would make outliers of the least values.
    """

    origin: float
    unit: float
    power: float

    @classmethod
    def of(cls, values: Floats) -> "Straightening":
        """The straightening of values with no gaps."""
        least, low, middle, high = np.quantile(values, [0.005, 0.05, 0.5, 0.95])
        if middle == low:
            return cls(float(middle), float(np.ptp(values)) or 1.0, 1.0)
        options = [cls(float(low), float(low - least + (middle - low) / 10), power) for power in (1, 0.5, 0)]
        marks = [option(np.array([low, middle, high])) for option in options]
        return options[int(np.argmin([abs(np.diff(one, 2)[0]) / np.ptp(one) for one in marks]))]

    def __call__(self, values: Floats) -> Floats:
        """The values, straightened."""
        steps = (values - self.origin) / self.unit
        return np.asarray(np.minimum(steps, 0) + boxcox1p(np.maximum(steps, 0), self.power))

    def undo(self, straight: Floats) -> Floats:
        """The values that straighten to these."""
        steps = np.minimum(straight, 0) + inv_boxcox1p(np.maximum(straight, 0), self.power)
        return np.asarray(self.origin + self.unit * steps)


@dataclass(frozen=True, eq=False)
class NumberExpectation:
    """A linear model, boosted trees for what it leaves, and the usual error between `edges` of both."""

    straighten: Straightening
    slopes: Floats
    trees: Any
    edges: Floats
    errors: Floats
    span: tuple[float, float]

    @classmethod
    def of(cls, features: Floats, values: Floats) -> "NumberExpectation":
        """The expectation of numbers with no gaps, from `features[row, axis]`."""
        design = np.column_stack([np.ones(len(values)), features])
        # A total is exactly linear in its parts, and straightening it would hide that.
        as_is = Straightening(float(np.median(values)), float(np.ptp(values)) or 1.0, 1.0)
        misses = np.abs(_robust_line(design, as_is(values), 6)[1])
        is_exact = np.quantile(misses, 0.9) < 0.02 * np.median(np.abs(as_is(values)))
        straighten = as_is if is_exact else Straightening.of(values)
        target = straighten(values)
        slopes, left, kept = _robust_line(design, target, 6 if is_exact else 2)
        trees = _boosted(features[kept], left[kept])
        left -= trees.predict(features) if trees else 0
        edges = np.unique(np.quantile(target - left, np.linspace(0, 1, min(8, len(values) // 200) + 1)[1:-1]))
        return cls(
            straighten, slopes, trees, edges, _usual_errors(target, left, edges), (target.min(), target.max())
        )

    @property
    def relied_on(self) -> Mask:
        """The features without which it can say nothing."""
        return np.asarray(np.abs(self.slopes[1:]) > self.errors.min())

    def __call__(self, features: Floats, values: Floats) -> Verdict:
        predicted = self.slopes[0] + np.einsum("ij,j->i", features, self.slopes[1:])
        predicted += self.trees.predict(features) if self.trees else 0
        errors, predicted = self.errors[np.searchsorted(self.edges, predicted)], predicted.clip(*self.span)
        misses = np.abs(self.straighten(values) - predicted) / errors
        # The cost is that of Student's t, whose long tails forgive a model its rough edges.
        return Verdict(
            misses / _ERRORS, self.straighten.undo(predicted), 4 * np.log(np.hypot(1, 1.5 * misses))
        )


def _robust_line(design: Floats, target: Floats, passes: int) -> tuple[Floats, Floats, Mask]:
    """Least squares without the worst misses: the slopes, what they leave, and the rows that were used."""
    left = target - np.median(target)
    for _ in range(passes):
        kept = np.abs(left) <= _ERRORS * np.quantile(np.abs(left), 0.95)
        ridge = design[kept].T @ design[kept] + np.diag([0, *[1e-3] * (design.shape[1] - 1)])
        slopes = np.linalg.solve(ridge, design[kept].T @ target[kept])
        left = target - design @ slopes
    return slopes, left, kept


def _boosted(features: Floats, left: Floats) -> Any:
    """Boosted trees, if the first few show that there is something to learn."""
    if len(left) < 10 * _LEAF_ROWS:
        return None
    leaves = min(31, len(left) // (4 * _LEAF_ROWS))
    for rounds in (3, 30):
        trees = HistGradientBoostingRegressor(
            learning_rate=0.3, max_iter=rounds, max_leaf_nodes=leaves, early_stopping=False, random_state=0
        ).fit(features, left)
        if np.var(left - trees.predict(features)) >= 0.8 * np.var(left):
            return None
    return trees


def _usual_errors(target: Floats, left: Floats, edges: Floats) -> Floats:
    """By band of the prediction: the error that 95% stay within, widened if the tail is long."""
    bands, sizes = np.searchsorted(edges, target - left), np.abs(left)
    floor = max(np.quantile(sizes, 0.95) / 2, _grain(target), 1e-9)
    errors = np.full(len(edges) + 1, floor)
    for band in np.unique(bands):
        usual, rare = np.quantile(sizes[bands == band], [0.95, 0.99])
        errors[band] = max(floor, usual, min(rare / 1.31, 2 * usual), rare / 4)
    return errors


def _grain(target: Floats) -> float:
    """The least error worth telling: half a step, or where most rows share a value, the others' reach."""
    values, counts = np.unique(target, return_counts=True)
    if len(values) == 1:
        return math.inf
    others = np.abs(target[target != values[counts.argmax()]] - values[counts.argmax()])
    spiked = _FEWEST_OTHERS <= len(others) < len(target) / 2
    return float(max(np.median(np.diff(values)), np.quantile(others, 0.75) if spiked else 0) / 2)
