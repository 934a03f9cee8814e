"""What the other columns imply about a column of numbers.

The models are fitted to the rows that they judge, so no leaf is small enough to learn one row.
"""

from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay.distance.scaling import Embedding
from assay.outliers.straightening import Straightening, grain
from assay.outliers.trees import Candidates, Codes, Limits, Tree
from assay.outliers.verdict import Verdict

_LIMITS, _ROUNDS, _RATE = Limits(depth=5, leaf=20, gain=0.0), 20, 0.5
_TRIAL_ROWS, _FIRST_TREES = 3000, 3
# A number is wrong at this many times the error that 95% of like rows stay within: 8 deviations, if normal.
_ERRORS = 4.0


@dataclass(frozen=True, eq=False)
class Boosting:
    """Trees whose `steps`, one for each node, add up to a prediction (Friedman, 2001).

    On all but one fitted row in 1,000, the first three come within `slack` of the whole.
    """

    trees: tuple[Tree, ...] = ()
    steps: tuple[Floats, ...] = ()
    slack: float = 0.0

    @classmethod
    def of(cls, among: Candidates, rows: Ints, goal: Floats) -> "Boosting":
        """Trees for `goal` on `rows`, or none if they explain little. No row pulls harder than most."""
        trees: list[Tree] = []
        steps, left = [], goal.copy()
        while len(trees) < _ROUNDS:
            pulls = _held(left, rows)
            tree, reached = Tree.grow(among, rows, pulls.take, _LIMITS)
            if len(reached) == 1:
                break
            trees.append(tree)
            steps.append(_RATE * np.array([pulls.take(own).sum() / len(own) for own in reached]))
            left -= steps[-1][tree(among.codes)]
            if len(trees) <= _FIRST_TREES:
                early = left.copy()
            if len(trees) == _FIRST_TREES and not _improves(goal, left, rows):
                break
        if not trees or not _improves(goal, left, rows):
            return cls()
        return cls(tuple(trees), tuple(steps), float(np.quantile(np.abs(early - left)[rows], 0.999)))

    def __call__(self, codes: Codes, most: int | None = None) -> Floats:
        """The prediction for each row, by all the trees or the first `most`."""
        total = np.zeros(codes.shape[1])
        for tree, steps in zip(self.trees[:most], self.steps, strict=False):
            total += steps[tree(codes)]
        return total

    @property
    def used(self) -> Ints:
        """The columns whose bins it reads."""
        return np.unique(np.concatenate([np.arange(0), *(tree.used for tree in self.trees)]))

    def relied_on(self, error: float) -> Ints:
        """The columns on which some split moves the prediction by more than `error`."""
        found = [np.arange(0)]
        for tree, steps in zip(self.trees, self.steps, strict=True):
            columns, children = tree.columns[tree.columns >= 0], tree.children[tree.columns >= 0]
            found.append(columns[np.abs(steps[children] - steps[children + 1]) > error])
        return np.concatenate(found)


@dataclass(frozen=True, eq=False)
class NumberExpectation:
    """A line through some `axes`, trees for what it leaves, and the usual `errors` between `edges` of both.

    It can say nothing about a row that lacks a column which it has `relied_on`.
    """

    straighten: Straightening
    axes: Embedding
    slopes: Floats
    boosting: Boosting
    edges: Floats
    errors: Floats
    span: tuple[float, float]
    relied_on: Ints

    @classmethod
    def of(cls, among: Candidates, axes: Embedding, features: Floats, values: Floats) -> "NumberExpectation":
        """The expectation of a column, from rows in random order and their `features[axis, row]`."""
        rows = np.flatnonzero(~np.isnan(values))
        design = np.vstack([np.ones(len(values)), features])
        trial = design[:, rows[:_TRIAL_ROWS]], values[rows[:_TRIAL_ROWS]]
        straighten = (Straightening.plain if _is_exact(*trial) else Straightening.of)(values[rows])
        target = straighten(values)
        telling = _telling(trial[0], straighten(trial[1]))
        slopes = _robust_line(design[telling][:, rows], target[rows], 4)[0]
        left = target - slopes @ design[telling]
        boosting = Boosting.of(among, rows, left)
        target, left = target[rows], (left - boosting(among.codes))[rows]
        edges = np.unique(np.quantile(target - left, np.linspace(0, 1, min(8, len(rows) // 200) + 1)[1:-1]))
        errors, axes = _usual_errors(target, left, edges), axes.take(np.flatnonzero(telling[1:]))
        relied_on = np.union1d(
            axes.sources[np.abs(slopes[1:]) > errors.min()], boosting.relied_on(errors.min())
        )
        span = float(target.min()), float(target.max())
        return cls(straighten, axes, slopes, boosting, edges, errors, span, relied_on)

    @property
    def used(self) -> Ints:
        """The columns whose bins it reads."""
        return self.boosting.used

    @property
    def informed(self) -> bool:
        """Whether other columns tell anything."""
        return len(self.slopes) > 1 or bool(self.boosting.trees)

    def suspects(self, codes: Codes, rows: Floats, values: Floats, least: float) -> Mask:
        """Which of `values` surprise by more than `least`. The first few trees clear most."""
        rough = self._line(rows) + self.boosting(codes, _FIRST_TREES)
        misses = np.abs(self.straighten(values) - rough.clip(*self.span))
        found = np.asarray(misses + self.boosting.slack > least * _ERRORS * self.errors.min())
        if found.any():
            some = np.flatnonzero(found)
            found[some] = (
                self(np.take(codes, some, 1), np.take(rows, some, 1), values[some]).surprises > least
            )
        return found

    def __call__(self, codes: Codes, rows: Floats, values: Floats) -> Verdict:
        """The verdict on `values`, given their `rows[column, row]` and those rows' bins."""
        predicted = self._line(rows) + self.boosting(codes)
        errors = self.errors[np.searchsorted(self.edges, predicted)] if self.informed else self.errors.max()
        predicted = predicted.clip(*self.span)
        misses = np.abs(self.straighten(values) - predicted) / errors
        # The cost is that of Student's t, whose long tails forgive a model its rough edges.
        return Verdict(
            misses / _ERRORS, self.straighten.undo(predicted), 4 * np.log(np.hypot(1, 1.5 * misses))
        )

    def _line(self, rows: Floats) -> Floats:
        return np.asarray(self.slopes[0] + self.axes.along(self.slopes[1:], rows))


def _held(left: Floats, rows: Ints) -> Floats:
    reach = 2 * np.quantile(np.abs(left[rows[:_TRIAL_ROWS]]), 0.95)
    return np.asarray(left.clip(-reach, reach))


def _improves(before: Floats, after: Floats, rows: Ints) -> bool:
    return bool(_held(after, rows)[rows].var() < 0.8 * _held(before, rows)[rows].var())


def _is_exact(design: Floats, values: Floats) -> bool:
    """Whether a line all but gives the values, as parts give a total. Straightening would hide that."""
    target = Straightening.plain(values)(values)
    misses = np.abs(_robust_line(design, target, 6)[1])
    return bool(np.quantile(misses, 0.9) < 0.02 * np.quantile(np.abs(target), 0.5))


def _telling(design: Floats, target: Floats) -> Mask:
    """The constant, and the axes that are left when any that adds no more than chance is dropped in turn."""
    _, left, kept = _robust_line(design, target, 3)
    products, sums = _normal_equations(design[:, kept], target[kept])
    noise = (left[kept] ** 2).sum() / max(kept.sum() - len(design), 1)
    telling = np.ones(len(design), np.bool_)
    while telling[1:].any():
        inverse = np.linalg.inv(products[telling][:, telling])
        gains = ((inverse @ sums[telling]) ** 2 / inverse.diagonal())[1:]
        if gains.min() > 16 * noise + 1e-20:
            break
        telling[np.flatnonzero(telling)[1 + gains.argmin()]] = False
    return telling


def _robust_line(design: Floats, target: Floats, passes: int) -> tuple[Floats, Floats, Mask]:
    """Least squares without the worst misses: the slopes, what they leave, and the rows that were used."""
    left, kept = target - np.median(target), np.zeros(len(target), np.bool_)
    for _ in range(passes):
        before, kept = kept, np.abs(left) <= _ERRORS * np.quantile(np.abs(left), 0.95)
        if np.array_equal(before, kept):
            break
        slopes = np.linalg.solve(*_normal_equations(design[:, kept], target[kept]))
        left = target - slopes @ design
    return np.asarray(slopes, np.float64), left, kept


def _normal_equations(design: Floats, target: Floats) -> tuple[Floats, Floats]:
    return design @ design.T + np.diag([0, *[1e-3] * (len(design) - 1)]), design @ target


def _usual_errors(target: Floats, left: Floats, edges: Floats) -> Floats:
    """By band of the prediction: the error that 95% stay within, widened if the tail is long."""
    bands, sizes = np.searchsorted(edges, target - left), np.abs(left)
    floor = max(np.quantile(sizes, 0.95) / 2, grain(target) * 0.75, 1e-9)
    errors = np.full(len(edges) + 1, floor)
    for band in np.unique(bands):
        usual, rare = np.quantile(sizes[bands == band], [0.95, 0.99])
        errors[band] = max(floor, usual, min(rare / 1.31, 2 * usual), rare / 4)
    return errors
