"""The test that a remote row is really apart: not in a long tail, nor in a sizeable group of its own."""

from dataclasses import dataclass, replace

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.data import Matrix
from assay.distance.space import Space
from assay.outliers.fences import far_fence
from assay.outliers.remoteness import neighbour_among, spread, spread_space
from assay.outliers.straightening import Straightening, grain

_POOL_ROWS, _BLOCK_ROWS = 2000, 500
# A group with this share of the rows is part of the table, wherever it lies.
_GROUP = 0.065
# A row must also be this many deviations further out than most, over all its columns.
_LEAST_EXCESS = 4.0


@dataclass(frozen=True, eq=False)
class Isolation:
    """The distance that reaches 6.5% of a `pool` of rows, with skewed columns on straightened `scales`."""

    scales: dict[int, Straightening]
    pool: Space
    fence: float

    @classmethod
    def of(cls, sample: Matrix, rows: int) -> "Isolation":
        """The test for a table of `rows` rows, from a sample of them in random order."""
        scales, spreads = {}, np.zeros(len(sample.columns))
        for position, (column, values) in enumerate(zip(sample.columns, sample.values, strict=True)):
            if len(known := values[~np.isnan(values)]):
                scales[position] = (Straightening.of if column.continuous else Straightening.plain)(known)
                straight = scales[position](known)
                spreads[position] = max(spread(straight), grain(straight))
        some = sample.values[:, :_POOL_ROWS]
        test = cls(scales, spread_space(Matrix(sample.columns, _straightened(scales, some)), spreads), 0.0)
        usual = test.distances(some[:, :_BLOCK_ROWS])
        return replace(test, fence=mean_fence(usual, len(some), rows, _LEAST_EXCESS))

    def distances(self, values: Floats) -> Floats:
        """The distance of each of `values[column, row]`."""
        asked = replace(self.pool, points=_straightened(self.scales, values))
        rank = max(neighbour_among(self.pool.rows), round(_GROUP * self.pool.rows)) - 1

        def reach(rows: Ints) -> Floats:
            return np.partition(asked.take(rows).distances(self.pool, 1), rank, axis=1)[:, rank].copy()

        return np.concatenate(
            list(map(reach, np.array_split(np.arange(asked.rows), 1 + asked.rows // _BLOCK_ROWS)))
        )


def mean_fence(distances: Floats, columns: int, rows: int, excess: float) -> float:
    """The cut-off for distances that are means over `columns`. Adding one deviation steadies the logs."""
    return max(far_fence(distances + 1, 1.5, rows) - 1, float(np.median(distances)) + excess / columns)


def _straightened(scales: dict[int, Straightening], values: Floats) -> Floats:
    straight = np.array(values, order="C")
    for position, scale in scales.items():
        straight[position] = scale(values[position])
    return straight
