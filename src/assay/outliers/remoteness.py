"""The mean distance to the fifth-nearest row of several small random samples, in linear time.

It follows Sugiyama and Borgwardt (2013), with a later neighbour and more than one sample. A group of
outliers is rarely in a sample five times, so it cannot hide its members.
"""

from dataclasses import dataclass, replace

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.kernel import kernel
from assay.data import Matrix
from assay.distance.formula import ABSOLUTE, MISMATCH, TILE, Formula, measure, scratch
from assay.distance.scaling import inverse, moments, unordered
from assay.distance.space import Space

_SAMPLES, _SAMPLE_ROWS, _NEIGHBOUR = 32, 96, 5
_QUANTILE_ROWS = _MANY_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class Remoteness:
    """`samples` holds `count` samples of equal size, side by side."""

    samples: Space
    count: int

    @classmethod
    def of(cls, matrix: Matrix, generator: np.random.Generator) -> "Remoteness":
        """Samples of a table, under Gower's distance with robust spreads in the place of ranges."""
        space, labels = Space.of(matrix, "matching"), unordered(matrix)
        scales = np.where(labels, 1.0, inverse(np.array([_spread(values) for values in matrix.values])))
        how = space.how._replace(terms=np.where(labels, MISMATCH, ABSOLUTE), scales=scales)
        size, count = (_SAMPLE_ROWS, _SAMPLES) if matrix.rows > _SAMPLE_ROWS else (matrix.rows, 1)
        count //= 4 if matrix.rows > _MANY_ROWS else 1
        rows = np.concatenate([generator.choice(matrix.rows, size, replace=False) for _ in range(count)])
        return cls(replace(space, how=how).take(rows), count)

    @property
    def rows(self) -> Matrix:
        """The rows of all the samples."""
        return Matrix(self.samples.columns, self.samples.points)

    def __call__(self, matrix: Matrix, n_jobs: int | None) -> Floats:
        """Each row's remoteness."""
        size, sums = self.samples.rows // self.count, np.zeros(matrix.rows)
        neighbour = min(_NEIGHBOUR, max(2, size // 2))
        run_blocks(
            lambda span: _add_distances(
                self.samples.how, matrix.values, *span, self.samples.points, size, neighbour, sums
            ),
            spans(matrix.rows, self.samples.points.size / 4),
            n_jobs=n_jobs,
            label="scoring rows",
        )
        return sums / self.count


def _spread(values: Floats) -> float:
    """The mean of the deviations that quartiles and outer deciles imply. For a 0, the plain one stands in."""
    known = values[~np.isnan(values)]
    if not len(known):
        return 0.0
    low, lower, upper, high = np.quantile(known[:: len(known) // _QUANTILE_ROWS + 1], [0.1, 0.25, 0.75, 0.9])
    plain = moments(known[None])[1][0]
    return float(((upper - lower) / 1.349 or plain) + ((high - low) / 2.563 or plain)) / 2


@kernel
def _add_distances(
    how: Formula,
    points: Floats,
    start: int,
    stop: int,
    samples: Floats,
    size: int,
    neighbour: int,
    sums: Floats,
) -> None:
    buffer = scratch()
    for first in range(start, stop, TILE):
        last = min(first + TILE, stop)
        for sample in range(0, samples.shape[1], size):
            nearest = np.full((neighbour, TILE), np.inf)
            for row in range(sample, sample + size):
                measure(how, samples, row, points, first, last, buffer)
                # Each distance sinks through the sorted list of its point, for all points at once.
                for rank in range(neighbour):
                    for at in range(last - first):
                        held, offered = nearest[rank, at], buffer[0, at]
                        nearest[rank, at], buffer[0, at] = min(held, offered), max(held, offered)
            for at in range(last - first):
                sums[first + at] += nearest[neighbour - 1, at]
