"""Wrong cells: each column is predicted from the others (after Paulheim and Meusel, 2015)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assay._estimator.threads import run_alone
from assay._runtime.arrays import Floats, Ints, Mask
from assay.data import Matrix
from assay.distance.scaling import Embedding, huang, inverse
from assay.outliers.expectations import FEWEST_ROWS, LabelExpectation, NumberExpectation, Verdict

_FITTED_ROWS, _MOST_AXES, _SUSPECTS = 20_000, 24, 3
# A cell is suspected from this surprise on, and a repair counts if it takes this much off the row's cost.
_NOTABLE, _GAIN = 0.6, 3.0


class Repairs(NamedTuple):
    """By rank and row, best first: a column, its expected value, and how much that lowers the row's cost."""

    columns: Ints
    expected: Floats
    gains: Floats

    @property
    def plausible(self) -> Mask:
        """The repairs that help, and do so about as much as the best."""
        return np.asarray((self.gains > _GAIN) & (self.gains > self.gains[0] / 2))


@dataclass(frozen=True, eq=False)
class Checks:
    """For each column that has one, the `axes` of the embedding that its expectation reads.

    Numbers are first held between `fences`, so that one absurd value cannot upset every other column.
    """

    fences: Floats
    embedding: Embedding
    expectations: dict[int, tuple[Ints, LabelExpectation | NumberExpectation]]

    @classmethod
    def of(cls, matrix: Matrix, generator: np.random.Generator, n_jobs: int | None) -> "Checks":
        """The checks learned from up to 20,000 rows."""
        sample = matrix.take(np.sort(generator.permutation(matrix.rows)[:_FITTED_ROWS]))
        labels = [column.categorical for column in sample.columns]
        fences = np.array(
            [_fences(values, label) for values, label in zip(sample.values, labels, strict=True)]
        ).T[:, :, None]
        held = Matrix(sample.columns, np.clip(sample.values, *fences))
        embedding = Embedding.of(held.values, huang(held))
        coordinates = embedding(held.values)
        directions = coordinates * inverse(np.linalg.norm(coordinates, axis=1))[:, None]

        def fit(column: int) -> tuple[Ints, LabelExpectation | NumberExpectation]:
            axes, rows = _related(directions, embedding.sources == column), ~np.isnan(sample.values[column])
            kind = LabelExpectation if sample.columns[column].categorical else NumberExpectation
            return axes, kind.of(_features(coordinates, axes)[rows], sample.values[column, rows])

        columns = np.flatnonzero((~np.isnan(sample.values)).sum(axis=1) >= FEWEST_ROWS).tolist()
        fitted = run_alone(fit, columns, n_jobs, "learning what columns imply")
        return cls(fences, embedding, dict(zip(columns, fitted, strict=True)))

    def __call__(self, values: Floats) -> Verdict:
        """The verdict on each cell of `values[column, row]`. A gap, or a cell that relies on one, passes."""
        coordinates, gaps = self.embedding(np.clip(values, *self.fences)), np.isnan(values)
        held = (values < self.fences[0]) | (values > self.fences[1])
        surprises, expected, costs = np.zeros(values.shape), values.copy(), np.zeros(values.shape)
        for column, (axes, expectation) in self.expectations.items():
            found = expectation(_features(coordinates, axes), values[column])
            relied_on = self.embedding.sources[axes[expectation.relied_on[: len(axes)]]]
            unknown = gaps[[column, *relied_on]].any(axis=0)
            surprises[column], costs[column] = np.where(unknown, 0, [found.surprises, found.costs])
            # Nothing can be expected from a number that was held at its fence.
            surprises[column, held[relied_on].any(axis=0)] = 0
            expected[column] = found.expected
        return Verdict(surprises, expected, costs)

    def surprises(self, values: Floats) -> Floats:
        """Each row's greatest surprise, if it is past the cut-off and some repair helps; otherwise 0."""
        greatest = self(values).surprises.max(axis=0)
        suspected, confirmed = np.flatnonzero(greatest > 1), np.zeros(len(greatest))
        if len(suspected):
            confirmed[suspected] = greatest[suspected] * (self.repairs(values[:, suspected]).gains[0] > _GAIN)
        return confirmed

    def repairs(self, values: Floats) -> Repairs:
        """Try the expected value in each row's most surprising cells, as one wrong cell implicates others."""
        surprises, expected, costs = self(values)
        rows, suspects = np.arange(values.shape[1]), np.argsort(-surprises, axis=0, kind="stable")[:_SUSPECTS]
        gains = np.empty(suspects.shape)
        for rank, columns in enumerate(suspects):
            repaired = values.copy()
            repaired[columns, rows] = expected[columns, rows]
            gains[rank] = costs.sum(axis=0) - self(repaired).costs.sum(axis=0)
        gains[surprises[suspects, rows] < np.clip(surprises.max(axis=0), _NOTABLE, 1) * _NOTABLE] = -np.inf
        order = np.argsort(-gains, axis=0, kind="stable")
        columns = suspects[order, rows]
        return Repairs(columns, expected[columns, rows], gains[order, rows])


def _fences(values: Floats, labels: bool) -> tuple[float, float]:
    known = values[~np.isnan(values)]
    if labels or not len(known):
        return -np.inf, np.inf
    low, high = np.quantile(known, [0.02, 0.98])
    reach = high - low or np.ptp(known)
    return low - reach, high + reach


def _related(directions: Floats, own: Ints) -> Ints:
    """The other columns' axes that correlate most with any of a column's own."""
    strength, others = np.abs(directions[own] @ directions.T).max(axis=0), np.flatnonzero(~own)
    return others[np.argsort(-strength[others], kind="stable")[:_MOST_AXES]]


def _features(coordinates: Floats, axes: Ints) -> Floats:
    return coordinates[axes].T if len(axes) else np.zeros((coordinates.shape[1], 1))
