"""Formulas whose scales come from a table: standardised Euclidean, Gower's and Huang's."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.errors import AssayError
from assay._runtime.steps import kernel_loop
from assay._runtime.words import quoted
from assay.data import Column, Kind, Matrix
from assay.data.names import as_names, resolve
from assay.distance.formula import ABSOLUTE, ASYMMETRIC, MEAN, MISMATCH, SQUARE, SUM, Formula, formula
from assay.distance.metrics import Metric

_MOST_INDICATORS = 30
_ABSENT = {"0", "false", "no", "n", "none", "absent", "negative", "neg", "off", "f"}

# One over anything smaller would overflow.
_NEGLIGIBLE = 1e-300


def unordered(matrix: Matrix) -> Mask:
    """Which columns hold labels that only match or differ."""
    return np.array([column.kind in (Kind.NOMINAL, Kind.BINARY) for column in matrix.columns])


def ranges(values: Floats) -> Floats:
    """Each column's range; 0 for an empty one."""
    return np.asarray(np.nan_to_num(np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1)))


def moments(values: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation. A constant or empty column's deviation is exactly 0."""
    means, deviations = np.zeros(len(values)), np.zeros(len(values))
    for position, (column, extent) in enumerate(zip(values, ranges(values), strict=True)):
        known = column[~np.isnan(column)]
        if len(known):
            # In units of the range, squares neither overflow nor vanish.
            shares = (known - known[0]) / (extent or 1)
            means[position], deviations[position] = known[0] + shares.mean() * extent, shares.std() * extent
    return means, deviations


def inverse(spreads: Floats) -> Floats:
    """One over each spread, and 0 for no spread: a constant column matches everywhere."""
    return np.divide(1, spreads, out=np.zeros(len(spreads)), where=spreads > _NEGLIGIBLE)


def huang(matrix: Matrix, gamma: float = 1.0, *, standardise: bool = True) -> Formula:
    """The K-prototypes cost (Huang, 1998): squared differences, and `gamma` for each label that differs."""
    labels = unordered(matrix)
    scales = inverse(moments(matrix.values)[1]) if standardise else 1.0
    return formula(np.where(labels, MISMATCH, SQUARE), np.where(labels, gamma, scales), SUM)


def gower(matrix: Matrix, metric: Metric) -> Formula:
    """Gower's (1971) distance. Ranks count as evenly spaced numbers."""
    labels, weights = unordered(matrix), _weights(matrix, metric)
    terms = np.where(labels, MISMATCH, ABSOLUTE)
    terms[asymmetric_columns(matrix.columns, metric)] = ASYMMETRIC
    scales = weights * np.where(terms == ABSOLUTE, inverse(ranges(matrix.values)), 1.0)
    return formula(terms, scales, MEAN)._replace(weights=weights)


def asymmetric_columns(columns: tuple[Column, ...], metric: Metric) -> list[int]:
    """The positions of the columns that a metric declares asymmetric."""
    given = as_names(metric.asymmetric) if isinstance(metric.asymmetric, str) else metric.asymmetric
    return [_position(columns, name) for name in given]


def presence(column: Column, values: Floats) -> Floats:
    """1 where a yes-or-no column says yes and 0 where it says no. Any number but 0 is a yes."""
    if not column.categorical:
        return np.sign(np.abs(values))
    absent = [code for code, level in enumerate(column.levels) if str(level).casefold() in _ABSENT]
    if len(column.levels) - len(absent) > 1:
        raise AssayError(f"cannot tell which value of {quoted(column.name)} means no. Recode it as 0 and 1.")
    return np.where(np.isnan(values), np.nan, ~np.isin(values, absent))


def _position(columns: tuple[Column, ...], name: str | int) -> int:
    names = [column.name for column in columns]
    if isinstance(name, str):
        return names.index(resolve(name, names, "the table"))
    if not 0 <= name < len(names):
        raise AssayError(f"no column {name}: positions run from 0 to {len(names) - 1}.")
    return name


def _weights(matrix: Matrix, metric: Metric) -> Floats:
    weights = np.ones(len(matrix.columns))
    if isinstance(metric.weights, Mapping):
        weights[[_position(matrix.columns, name) for name in metric.weights]] = list(metric.weights.values())
    elif metric.weights is not None:
        weights = np.array(metric.weights, np.float64)
    if (
        weights.shape != (len(matrix.columns),)
        or not (0 <= weights.min() <= weights.max() < np.inf)
        or not weights.any()
    ):
        raise AssayError(f"the weights must be {len(matrix.columns)} numbers, none negative and not all 0.")
    return weights


@dataclass(frozen=True, eq=False)
class Embedding:
    """Rows as plain coordinates, whose squared distances are those of a `huang` formula.

    A gap sits at its column's mean. A column of labels becomes indicators of its 30 commonest levels.
    Coordinate i comes from the column `sources[i]`, and marks `levels[i]`, which is NaN for a number.
    """

    sources: Ints
    levels: Floats
    means: Floats
    scales: Floats

    @classmethod
    def of(cls, values: Floats, how: Formula) -> "Embedding":
        """The embedding that suits `values[column, row]`."""
        marked = [
            _commonest(column) if term == MISMATCH else np.array([np.nan])
            for column, term in zip(values, how.terms, strict=True)
        ]
        sources, levels = np.repeat(np.arange(len(values)), list(map(len, marked))), np.concatenate(marked)
        scales = np.where(np.isnan(levels), how.scales[sources], np.sqrt(how.scales[sources] / 2))
        spread = values if np.isnan(levels).all() else _spread_out(values, sources, levels)
        means = spread.mean(axis=1)
        means[np.isnan(means)] = moments(spread[np.isnan(means)])[0]
        return cls(sources, levels, means, scales)

    def __call__(self, values: Floats) -> Floats:
        """`coordinates[axis, row]`, centred."""
        coordinates = _spread_out(values, self.sources, self.levels)
        coordinates -= self.means[:, None]
        coordinates *= self.scales[:, None]
        coordinates[np.isnan(coordinates)] = 0
        return coordinates

    def take(self, axes: Ints) -> "Embedding":
        """The embedding with only some of its axes."""
        return Embedding(self.sources[axes], self.levels[axes], self.means[axes], self.scales[axes])

    def centred(self, point: Floats) -> "Embedding":
        """The embedding with its origin, and so every gap, at `point`."""
        return replace(self, means=self.means + point * inverse(self.scales))

    def along(self, line: Floats, values: Floats) -> Floats:
        """`line @ self(values)`, without making the coordinates."""
        sums = np.zeros(values.shape[1])
        for source, level, mean, weight in zip(
            self.sources, self.levels, self.means, line * self.scales, strict=True
        ):
            _add_axis(np.ascontiguousarray(values[source]), level, mean, weight, sums)
        return sums


@kernel_loop
def _add_axis(values: Floats, level: float, mean: float, weight: float, sums: Floats) -> None:
    for row in range(len(values)):
        value = values[row]
        place = value if level != level else 1.0 if value == level else 0.0
        sums[row] += (place - mean) * weight if value == value else 0.0


def _commonest(codes: Floats) -> Floats:
    counts = np.bincount(codes[codes >= 0].astype(np.int64), minlength=1)
    return np.argsort(-counts, kind="stable")[:_MOST_INDICATORS].astype(np.float64)


def _spread_out(values: Floats, sources: Ints, levels: Floats) -> Floats:
    spread = values[sources]
    for axis in np.flatnonzero(~np.isnan(levels)):
        spread[axis] = np.where(np.isnan(spread[axis]), np.nan, spread[axis] == levels[axis])
    return spread
