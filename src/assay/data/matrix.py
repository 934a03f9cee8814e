"""The one form in which algorithms see a table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.data.column import Column


@dataclass(frozen=True, eq=False)
class Matrix:
    """`values[column, row]` as C-ordered float64, so that each kernel compiles once.

    See `Column.encode` for what the numbers mean. Missing is NaN in every kind.
    """

    columns: tuple[Column, ...]
    values: Floats

    @property
    def rows(self) -> int:
        """The number of rows."""
        return int(self.values.shape[1])

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each column's position, by name."""
        return {column.name: position for position, column in enumerate(self.columns)}

    def __getitem__(self, name: str) -> Floats:
        return self.values[self.positions[name]]  # type: ignore[no-any-return]

    def take(self, rows: Ints) -> "Matrix":
        """The matrix of the given rows."""
        return Matrix(self.columns, np.take(self.values, rows, axis=1))
