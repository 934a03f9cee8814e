"""Wrong cells: each column is predicted from the others (after Paulheim and Meusel, 2015)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.blas import serial_blas
from assay._runtime.blocks import run_blocks
from assay._runtime.errors import AssayError
from assay._runtime.lazy import lazy
from assay._runtime.words import quoted
from assay.data import Matrix
from assay.distance.scaling import Embedding, huang, inverse, unordered
from assay.outliers.labels import LabelExpectation
from assay.outliers.numbers import NumberExpectation
from assay.outliers.trees import Candidates, Codes, Grid
from assay.outliers.verdict import Verdict

_VAST = 1e150
_FEWEST_ROWS, _SUSPECTS = 40, 3
_FIRST_AXES, _LATER_AXES, _MOST_COLUMNS, _MANY_LEVELS = 20, 8, 24, 10
# A cell is suspected from this surprise on, and a repair counts if it takes this much off the row's cost.
_NOTABLE, _GAIN = 0.6, 3.0
# Below this, a surprise is mostly noise, and is not worth the work of confirming.
LEAST_SURPRISE = 0.8


class Repairs(NamedTuple):
    """By rank and row, best first: a column, its expected value, and how much that lowers the row's cost."""

    columns: Ints
    expected: Floats
    gains: Floats

    @property
    def plausible(self) -> Mask:
        """The repairs that help, and do so about as much as the best."""
        return np.asarray((self.gains > _GAIN) & (self.gains > self.gains.max(axis=0) / 2))


class _Rows(NamedTuple):
    """Rows as the expectations read them: held between fences, in bins, and which cells are of no use."""

    held: Floats
    codes: Codes
    gaps: Mask
    extreme: Mask


@dataclass(frozen=True, eq=False)
class Checks:
    """The expectation of each column that has enough values, by position.

    Numbers are first held between `fences`, so that one absurd value cannot upset every other column.
    """

    fences: Floats
    grid: Grid
    labels: dict[int, LabelExpectation]
    numbers: dict[int, NumberExpectation]

    @classmethod
    @serial_blas()
    def of(cls, sample: Matrix, n_jobs: int | None) -> "Checks":
        """The checks learned from rows in random order."""
        labelled = [column.categorical for column in sample.columns]
        fences = np.array(list(map(_fences, sample.values, labelled))).T[:, :, None]
        held = Matrix(sample.columns, np.clip(sample.values, *fences))
        if len(vast := np.flatnonzero((np.abs(held.values) > _VAST).any(axis=1))):
            name = quoted(sample.columns[vast[0]].name)
            raise AssayError(
                f"the values of {name} pass {_VAST:g}, and their squares overflow. Use other units."
            )
        embedding, grid = Embedding.of(held.values, huang(held)), Grid.of(held.values, ~unordered(held))
        coordinates, codes = embedding(held.values), grid(held.values, range(len(labelled)))
        scales, widths = inverse(np.linalg.norm(coordinates, axis=1)), grid.widths

        def fit(column: int) -> LabelExpectation | NumberExpectation:
            own = embedding.sources == column
            strengths = (np.abs(coordinates[own] @ coordinates.T) * scales[own, None]).max(axis=0) * scales
            axes = np.flatnonzero(~own)[np.argsort(-strengths[~own], kind="stable")]
            among = Candidates(codes, _related(embedding.sources[axes], grid), widths, grid.ordered)
            if labelled[column]:
                return LabelExpectation.of(among, sample.values[column])
            axes = _predictors(coordinates, scales, axes, coordinates[own][0])
            return NumberExpectation.of(among, embedding.take(axes), coordinates[axes], sample.values[column])

        columns = np.flatnonzero((~np.isnan(sample.values)).sum(axis=1) >= _FEWEST_ROWS).tolist()
        found = run_blocks(fit, columns, n_jobs=n_jobs, label="learning what columns imply")
        fitted = list(zip(columns, found, strict=True))
        return cls(
            fences,
            grid,
            {column: one for column, one in fitted if isinstance(one, LabelExpectation)},
            {column: one for column, one in fitted if isinstance(one, NumberExpectation)},
        )

    def __call__(self, values: Floats) -> Verdict:
        """The verdict on each cell of `values[column, row]`. A gap, or a cell that relies on one, passes."""
        rows, whole = self._read(values), np.array([np.zeros(values.shape), values, np.zeros(values.shape)])
        nudged = [self.grid.nudged(rows.codes, direction) for direction in (-1, 1)]
        for column, label in self.labels.items():
            whole[:, column] = label(rows.codes, values[column])
            # A label that a slightly different number would excuse lies on a border, and is not wrong.
            for codes in nudged:
                whole[0, column] = np.minimum(whole[0, column], label.surprises(codes, values[column]))
        for column, number in self.numbers.items():
            whole[:, column] = number(rows.codes, rows.held, values[column])
            whole[::2, column, rows.gaps[number.relied_on].any(axis=0)] = 0
            whole[0, column, rows.extreme[number.relied_on].any(axis=0)] = 0
        whole[::2, np.isnan(values)] = 0
        return Verdict(*whole)

    def surprises(self, values: Floats) -> Floats:
        """Each row's greatest surprise, if it nears the cut-off and some repair helps; otherwise 0."""
        rows, confirmed = np.flatnonzero(self._suspected(values)), np.zeros(values.shape[1])
        if len(rows):
            greatest = self(np.take(values, rows, axis=1)).surprises.max(axis=0)
            rows, greatest = rows[greatest > LEAST_SURPRISE], greatest[greatest > LEAST_SURPRISE]
        if len(rows):
            confirmed[rows] = greatest * (self.repairs(np.take(values, rows, axis=1)).gains[0] > _GAIN)
        return confirmed

    def repairs(self, values: Floats) -> Repairs:
        """Try the expected value in each row's most surprising cells, as one wrong cell implicates others."""
        surprises, expected, costs = self(values)
        rows, suspects = np.arange(values.shape[1]), np.argsort(-surprises, axis=0, kind="stable")[:_SUSPECTS]
        repaired = np.repeat(values[:, None], len(suspects), axis=1)
        repaired[suspects, np.arange(len(suspects))[:, None], rows] = expected[suspects, rows]
        after = self(repaired.reshape(len(values), -1)).costs.sum(axis=0).reshape(suspects.shape)
        gains = costs.sum(axis=0) - after
        gains[surprises[suspects, rows] < np.clip(surprises.max(axis=0), _NOTABLE, 1) * _NOTABLE] = -np.inf
        order = np.argsort(-gains, axis=0, kind="stable")
        columns = suspects[order, rows]
        return Repairs(columns, expected[columns, rows], gains[order, rows])

    def implies(self, column: int, value: float) -> bool:
        """Whether it is the rest of its row that speaks against a value, and not its own column."""
        if label := self.labels.get(column):
            return label.informed and not label.is_stray(value)
        return column in self.numbers and self.numbers[column].informed

    def check_stored(self) -> None:
        """Raise ValueError if a tree could be read out of bounds."""
        boosted = [tree for number in self.numbers.values() for tree in number.boosting.trees]
        for tree in [*boosted, *(label.tree for label in self.labels.values())]:
            tree.check(self.grid.widths)

    def _suspected(self, values: Floats) -> Mask:
        """The rows in which some cell may be wrong, found with the least work."""
        rows, found = self._read(values), np.zeros(values.shape[1], np.bool_)
        for column, label in self.labels.items():
            if label.greatest_surprise > LEAST_SURPRISE:
                found |= (label.surprises(rows.codes, values[column]) > LEAST_SURPRISE) & ~rows.gaps[column]
        for column, number in self.numbers.items():
            far = number.suspects(rows.codes, rows.held, values[column], LEAST_SURPRISE)
            found |= far & ~rows.gaps[number.relied_on].any(axis=0)
        return found

    def _read(self, values: Floats) -> _Rows:
        held, gaps = np.clip(values, *self.fences), np.isnan(values)
        codes = self.grid(held, self._binned)
        unmarked = gaps.copy()
        unmarked[self._binned] = codes[self._binned] == 0
        return _Rows(held, codes, gaps, unmarked | (held != values))

    @lazy
    def _binned(self) -> Ints:
        used = [one.used for kind in (self.labels, self.numbers) for one in kind.values()]
        return np.unique(np.concatenate([np.arange(0), *used]))


def _fences(values: Floats, labels: bool) -> tuple[float, float]:
    known = values[~np.isnan(values)]
    if labels or not len(known):
        return -np.inf, np.inf
    low, high = np.quantile(known, [0.02, 0.98])
    reach = high - low or np.ptp(known)
    return low - reach, high + reach


def _predictors(coordinates: Floats, scales: Floats, ranked: Ints, target: Floats) -> Ints:
    """The strongest axes, and those that best explain what they leave, such as a small part of a total."""
    first, others = ranked[:_FIRST_AXES], ranked[_FIRST_AXES:]
    if len(others) <= _LATER_AXES:
        return ranked
    design = coordinates[first]
    left = target - np.linalg.solve(design @ design.T + 1e-6 * np.eye(len(first)), design @ target) @ design
    strengths = (np.abs(coordinates @ left) * scales)[others]
    return np.concatenate([first, others[np.argsort(-strengths, kind="stable")[:_LATER_AXES]]])


def _related(sources: Ints, grid: Grid) -> Ints:
    """The columns of the strongest axes, and those of many levels, whose axes tell too little of them."""
    columns = sources[np.sort(np.unique(sources, return_index=True)[1])]
    others = columns[_MOST_COLUMNS:]
    many = [
        column for column in others if not grid.ordered[column] and len(grid.marks[column]) > _MANY_LEVELS
    ]
    return np.array([*columns[:_MOST_COLUMNS], *many[:_MOST_COLUMNS]], np.int64)
