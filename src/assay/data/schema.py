"""The description of a table, learned once and matched to later tables by name and label."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.blocks import run_blocks
from assay.data.column import Column
from assay.data.frames import declared_order, to_frame
from assay.data.hints import Hints
from assay.data.inference import infer, threads_for
from assay.data.matrix import Matrix
from assay.data.names import resolve
from assay.data.prose import Prose


@dataclass(frozen=True)
class Schema:
    """The columns of a table, in order."""

    columns: tuple[Column, ...]

    @classmethod
    def infer(cls, table: Any) -> "Schema":
        """The schema of a Polars, pandas or NumPy table."""
        inferred = infer(to_frame(table), Hints(order=declared_order(table)))
        return cls(tuple(one.column for one in inferred))

    @classmethod
    def infer_and_parse(cls, table: Any) -> tuple["Schema", pl.DataFrame]:
        """The schema of a table, and what `parse` makes of that table, without reading its cells twice."""
        inferred = infer(to_frame(table), Hints(order=declared_order(table)))
        parsed = [
            one.column.parsing.apply(one.values) if isinstance(one.values.dtype, pl.Enum) else one.values
            for one in inferred
        ]
        return cls(tuple(one.column for one in inferred)), pl.DataFrame(parsed)

    @property
    def names(self) -> list[str]:
        """The columns' names."""
        return [column.name for column in self.columns]

    def __getitem__(self, name: str) -> Column:
        return self.columns[self.names.index(resolve(name, self.names, "the table"))]

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    def parse(self, table: Any) -> pl.DataFrame:
        """This schema's columns of another table, in any order there, with raw cells parsed as before."""
        frame = to_frame(table)
        names = frame.columns
        return pl.DataFrame(
            [
                column.parsing.apply(frame.get_column(resolve(column.name, names, "the table"))).alias(
                    column.name
                )
                for column in self
            ]
        )

    def encode(self, frame: pl.DataFrame, n_jobs: int | None = None) -> Matrix:
        """The matrix of a frame that `parse` or `assay.read` returned."""
        values = np.empty((len(self), frame.height))

        def fill(position: int) -> Column:
            column = self.columns[position]
            cells = frame.get_column(column.name)
            column = column.holding(cells) if isinstance(column, Prose) else column
            values[position] = column.encode(cells)
            return column

        return Matrix(tuple(run_blocks(fill, range(len(self)), n_jobs=threads_for(frame, n_jobs))), values)
