"""The mean distance to the fifth-nearest row of several small random samples, in linear time.

It follows Sugiyama and Borgwardt (2013), with a later neighbour and more than one sample. A group of
outliers is rarely in a sample five times, so it cannot hide its members.
"""

from dataclasses import dataclass, replace

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.steps import kernel_loop
from assay.data import Matrix
from assay.distance.formula import ABSOLUTE, MISMATCH, TILE, Formula, measure, scratch
from assay.distance.scaling import inverse, moments, unordered
from assay.distance.space import Space

_SAMPLES, _SAMPLE_ROWS, _NEIGHBOUR = 32, 96, 5


@dataclass(frozen=True, eq=False)
class Remoteness:
    """`samples` holds `count` samples of equal size, side by side."""

    samples: Space
    count: int

    @classmethod
    def of(cls, matrix: Matrix, generator: np.random.Generator) -> "Remoteness":
        """Samples of a table, under Gower's distance with robust spreads in the place of ranges."""
        size, count = (_SAMPLE_ROWS, _SAMPLES) if matrix.rows > _SAMPLE_ROWS else (matrix.rows, 1)
        rows = np.concatenate([generator.choice(matrix.rows, size, replace=False) for _ in range(count)])
        return cls(spread_space(matrix, np.array(list(map(spread, matrix.values)))).take(rows), count)

    @property
    def rows(self) -> Matrix:
        """The rows of all the samples."""
        return Matrix(self.samples.columns, self.samples.points)

    @property
    def rough(self) -> "Remoteness":
        """The same measure from one sample."""
        return Remoteness(self.samples.take(np.arange(self.samples.rows // self.count)), 1)

    def __call__(self, values: Floats, n_jobs: int | None = 1) -> Floats:
        """The remoteness of each of `values[column, row]`."""
        size, sums = self.samples.rows // self.count, np.zeros(values.shape[1])
        how, points, values = self.samples.how, self.samples.points, np.ascontiguousarray(values)

        def add(span: tuple[int, int]) -> None:
            nearest = np.empty((neighbour_among(size), TILE))
            _add_distances(how, values, *span, points, size, nearest, scratch(), sums)

        run_blocks(add, spans(len(sums), points.size / 4), n_jobs=n_jobs)
        return sums / self.count

    def check_stored(self) -> None:
        """Raise ValueError unless the samples are whole."""
        if self.count < 1 or self.samples.rows % self.count:
            raise ValueError("the samples differ in size")


def neighbour_among(rows: int) -> int:
    """Which neighbour counts: the fifth, or in a few rows an earlier one."""
    return min(_NEIGHBOUR, max(2, rows // 2))


def spread_space(matrix: Matrix, spreads: Floats) -> Space:
    """A table under the mean over its columns of a label's mismatch, or a difference in `spreads`."""
    space, labels = Space.of(matrix, "matching"), unordered(matrix) | (spreads == 0)
    scales = np.where(labels, 1.0, inverse(spreads))
    return replace(space, how=space.how._replace(terms=np.where(labels, MISMATCH, ABSOLUTE), scales=scales))


def spread(values: Floats) -> float:
    """The mean of the deviations that quartiles and outer deciles imply. For a 0, the plain one stands in."""
    known = values[~np.isnan(values)]
    if not len(known):
        return 0.0
    low, lower, upper, high = np.quantile(known, [0.1, 0.25, 0.75, 0.9])
    plain = moments(known[None])[1][0]
    return float(((upper - lower) / 1.349 or plain) + ((high - low) / 2.563 or plain)) / 2


@kernel_loop
def _add_distances(
    how: Formula,
    points: Floats,
    start: int,
    stop: int,
    samples: Floats,
    size: int,
    nearest: Floats,
    buffer: Floats,
    sums: Floats,
) -> None:
    for first in range(start, stop, TILE):
        last = min(first + TILE, stop)
        for sample in range(0, samples.shape[1], size):
            for rank in range(len(nearest)):
                for at in range(last - first):
                    nearest[rank, at] = np.inf
            for row in range(sample, sample + size):
                measure(how, samples, row, points, first, last, buffer)
                # Each distance sinks through the sorted list of its point, for all points at once.
                for rank in range(len(nearest)):
                    for at in range(last - first):
                        held, offered = nearest[rank, at], buffer[0, at]
                        nearest[rank, at], buffer[0, at] = min(held, offered), max(held, offered)
            for at in range(last - first):
                sums[first + at] += nearest[len(nearest) - 1, at]
