"""The default score: fitted to a sample, and then worked out for every row in one cheap pass."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import run_blocks, spans
from assay.data import Matrix
from assay.outliers.cells import LEAST_SURPRISE, Checks
from assay.outliers.fences import require_rows
from assay.outliers.isolation import Isolation, mean_fence
from assay.outliers.remoteness import Remoteness

_FITTED_ROWS, _FITTED_CELLS, _FENCE_ROWS = 20_000, 2_000_000, 4000


def fitted_rows(rows: int, columns: int, generator: np.random.Generator) -> Ints:
    """The rows to learn from, in random order: up to 20,000, and fewer of a wide table."""
    require_rows(rows)
    most = int(np.clip(_FITTED_CELLS // columns, _FENCE_ROWS, _FITTED_ROWS))
    return generator.choice(rows, min(rows, most), replace=False)


@dataclass(frozen=True, eq=False)
class Strangeness:
    """A row scores above 1 if it has a wrong cell, or is past the `fence` of remoteness and isolated too.

    In a large table, only rows whose rough remoteness passes `gate` are measured against every sample.
    """

    remoteness: Remoteness
    gate: float
    fence: float
    isolation: Isolation
    checks: Checks

    @classmethod
    def of(
        cls, sample: Matrix, rows: int, generator: np.random.Generator, n_jobs: int | None
    ) -> "Strangeness":
        """The score for a table of `rows` rows, from its `fitted_rows`."""
        remoteness, some = Remoteness.of(sample, generator), sample.values[:, :_FENCE_ROWS]
        fence, gate = mean_fence(remoteness(some, n_jobs), len(some), rows, 3.0), -1.0
        if rows > _FITTED_ROWS:
            gate = min(float(np.quantile(remoteness.rough(some), 1 - _FITTED_ROWS / rows)), 0.8 * fence)
        return cls(remoteness, gate, fence, Isolation.of(sample, rows), Checks.of(sample, n_jobs))

    def scores(self, read: Callable[[slice], Floats], rows: int, n_jobs: int | None) -> Floats:
        """The scores of a table, of which `read` gives `values[column, row]` a block at a time."""
        blocks = [slice(*span) for span in spans(rows, 100 * len(self.remoteness.samples.points))]
        found = run_blocks(lambda block: self(read(block)), blocks, n_jobs=n_jobs, label="scoring rows")
        return np.concatenate(found)

    def __call__(self, values: Floats) -> Floats:
        """The score of each of `values[column, row]`."""
        surprises = self.checks.surprises(values)
        # A near miss fades in. Past its cut-off, a surprise grows slowly, as errors have long tails.
        wrong = np.interp(surprises, [LEAST_SURPRISE, 1], [0, 1]) + np.log(np.maximum(surprises, 1))
        return np.maximum(self._far(values), wrong)

    def _far(self, values: Floats) -> Floats:
        distances = self.remoteness.rough(values)
        distances[distances > self.gate] = self.remoteness(values[:, distances > self.gate])
        ratios = distances / self.fence
        apart = ratios > 1
        apart[apart] = self.isolation.distances(values[:, apart]) > self.isolation.fence
        # The other rows keep their order, below the cut-off.
        return np.where(apart, ratios, ratios / np.hypot(1, ratios))
