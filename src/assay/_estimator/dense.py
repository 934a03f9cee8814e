"""Mixed columns as the plain numbers that scikit-learn's methods take."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.memory import require_memory
from assay.conditions.condition import spell
from assay.data import Column, Kind, Matrix
from assay.data.prose import Axis, Word

MOST_LEVELS = 100
_FEWEST_LEVELS = 8
_MOST_INDICATOR_CELLS = 2**27
_FARTHEST = 1e30
# The axes of a text share one scale, which keeps their geometry and makes them weigh as about ten columns.
_AXIS_SCALE = 0.3


@dataclass(frozen=True, eq=False)
class Measured:
    """A number, date, rank or yes-or-no as one output, `(value - centre) / scale`. A gap gets `fill`."""

    column: Column
    fill: float
    centre: float
    scale: float

    @classmethod
    def of(cls, column: Column, values: Floats, weights: Floats, standardise: bool) -> "Measured":
        """The output that fills gaps with the mean. A yes-or-no stays 0 or 1."""
        mean, deviation = mean_and_deviation(values, weights)
        if isinstance(column, Axis):
            return cls(column, mean, mean, _AXIS_SCALE)
        if standardise and column.kind != Kind.BINARY:
            return cls(column, mean, mean, deviation or 1.0)
        return cls(column, mean, 0.0, 1.0)

    @property
    def names(self) -> list[str]:
        """The name of the output."""
        if (
            self.column.kind == Kind.BINARY
            and len(self.column.levels) == 2
            and not isinstance(self.column, Word)
        ):
            return [f"{self.column.name} is {spell(self.column.levels[1])}"]
        return [self.column.name]

    def __call__(self, values: Floats) -> tuple[int, Floats]:
        unknown = ~(values >= 0) if self.column.categorical else np.isnan(values)
        scaled = (
            (np.where(unknown, self.fill, values) if unknown.any() else values) - self.centre
        ) / self.scale
        # Trees work in single precision, which a wild new value would overflow.
        return 0, np.clip(scaled, -_FARTHEST, _FARTHEST, out=scaled)


@dataclass(frozen=True, eq=False)
class Indicators:
    """An output of 0 or 1 for each of a column's `levels`. Any other value is 0 in all."""

    column: Column
    levels: Ints

    @property
    def names(self) -> list[str]:
        """The name of each output."""
        return [f"{self.column.name} is {spell(self.column.levels[level])}" for level in self.levels]

    def __call__(self, values: Floats) -> tuple[Ints, Floats]:
        places = level_places(self.column, self.levels, values)
        return np.maximum(places, 0), (places >= 0).astype(np.float64)


@dataclass(frozen=True, eq=False)
class GapFlag:
    """An output that is 1 where a column is missing."""

    column: Column

    @property
    def names(self) -> list[str]:
        """The name of the output."""
        return [f"{self.column.name} is missing"]

    def __call__(self, values: Floats) -> tuple[int, Floats]:
        return 0, np.isnan(values).astype(np.float64)


Part = Measured | Indicators | GapFlag


@dataclass(frozen=True, eq=False)
class Dense:
    """The encoding of a table. Each part gives every row one value, and says in which of its outputs."""

    parts: tuple[Part, ...]

    @classmethod
    def of(
        cls,
        matrix: Matrix,
        weights: Floats | None = None,
        *,
        standardise: bool = True,
        most_levels: int | None = None,
    ) -> "Dense":
        """The encoding that suits a matrix, with indicators of each column's `most_levels` commonest levels.

        By default that is 100, or fewer where the indicators would take over 1 GB.
        """
        weights = np.ones(matrix.rows) if weights is None else weights
        most = most_levels or _affordable_levels(matrix)
        parts: list[Part] = []
        for column, values in zip(matrix.columns, matrix.values, strict=True):
            if column.kind != Kind.NOMINAL:
                parts.append(Measured.of(column, values, weights, standardise))
            elif len(levels := common_levels(values, weights, most)):
                parts.append(Indicators(column, levels))
            if np.isnan(values).any():
                parts.append(GapFlag(column))
        return cls(tuple(parts))

    @property
    def names(self) -> list[str]:
        """Each output in words, such as "age", "job is clerk" and "age is missing"."""
        return [name for part in self.parts for name in part.names]

    @property
    def sources(self) -> list[str]:
        """The name of the column that each output comes from."""
        return [part.column.name for part in self.parts for _ in range(_width(part))]

    @property
    def centres(self) -> Floats:
        """What was taken from each output before it was scaled."""
        return self._each([part.centre if isinstance(part, Measured) else 0.0 for part in self.parts])

    @property
    def scales(self) -> Floats:
        """What each output was divided by."""
        return self._each([part.scale if isinstance(part, Measured) else 1.0 for part in self.parts])

    @property
    def width(self) -> int:
        """The number of outputs."""
        return sum(map(_width, self.parts))

    def __call__(self, matrix: Matrix, dtype: Any = np.float64) -> Floats:
        """`numbers[row, output]`, in Fortran order."""
        size = np.dtype(dtype).itemsize * matrix.rows * self.width
        require_memory(size, f"encoding {matrix.rows:,} rows as {self.width:,} numbers", "Use fewer rows.")
        numbers, rows = np.zeros((self.width, matrix.rows), dtype), np.arange(matrix.rows)
        for outputs, values in self._entries(matrix):
            numbers[outputs, slice(None) if isinstance(outputs, int) else rows] = values
        return numbers.T

    def sparse(self, matrix: Matrix) -> Any:
        """The same numbers as compressed rows, whose size does not grow with the number of levels."""
        from scipy.sparse import csr_matrix

        shape = (len(self.parts), matrix.rows)
        outputs, values = np.empty(shape, np.int32), np.empty(shape)
        for position, entry in enumerate(self._entries(matrix)):
            outputs[position], values[position] = entry
        starts = np.arange(matrix.rows + 1) * len(self.parts)
        numbers = csr_matrix((values.T.ravel(), outputs.T.ravel(), starts), (matrix.rows, self.width))
        numbers.eliminate_zeros()
        return numbers

    def _entries(self, matrix: Matrix) -> Iterator[tuple[int | Ints, Floats]]:
        first = 0
        for part in self.parts:
            outputs, values = part(matrix[part.column.name])
            yield first + outputs, values
            first += _width(part)

    def _each(self, by_part: list[float]) -> Floats:
        return np.repeat(by_part, [_width(part) for part in self.parts])


def mean_and_deviation(values: Floats, weights: Floats) -> tuple[float, float]:
    """The weighted mean and standard deviation of the known values. A constant's deviation is exactly 0."""
    if not (known := ~np.isnan(values)).all():
        values, weights = values[known], weights[known]
    if not len(values):
        return 0.0, 0.0
    # In units of the range, squares neither overflow nor vanish.
    extent, total = np.ptp(values) or 1.0, weights.sum()
    shares = (values - values[0]) / extent
    mean = np.einsum("i,i", shares, weights) / total
    shares -= mean
    variance = np.einsum("i,i,i", shares, shares, weights) / total
    return float(values[0] + mean * extent), float(np.sqrt(variance) * extent)


def common_levels(codes: Floats, weights: Floats, most: int) -> Ints:
    """The levels that occur, in order. Of more than `most`, the commonest of those that occur twice."""
    known = codes >= 0
    codes_known = codes[known].astype(np.int64)
    sizes = np.bincount(codes_known, weights[known])
    if np.count_nonzero(sizes) > min(most, MOST_LEVELS):
        sizes[np.bincount(codes_known) < 2] = 0
    commonest = np.argsort(-sizes, kind="stable")[:most]
    return np.sort(commonest[sizes[commonest] > 0])


def level_places(column: Column, levels: Ints, codes: Floats) -> Ints:
    """Each code's position among `levels`, and -1 for any other code or a gap."""
    places = np.full(len(column.levels) + 1, -1)
    places[levels] = np.arange(len(levels))
    return places[np.fmax(codes, -1).astype(np.int64)]


def _width(part: Part) -> int:
    return len(part.levels) if isinstance(part, Indicators) else 1


def _affordable_levels(matrix: Matrix) -> int:
    counts = np.array([len(column.levels) for column in matrix.columns if column.kind == Kind.NOMINAL])
    limits = range(MOST_LEVELS, _FEWEST_LEVELS, -1)
    affordable = (
        most for most in limits if np.minimum(counts, most).sum() * matrix.rows <= _MOST_INDICATOR_CELLS
    )
    return next(affordable, _FEWEST_LEVELS)
