"""A table that has been read: its values, its schema, and the account of the reading."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import quoted
from assay.data.column import Column, Kind
from assay.data.hints import Hints
from assay.data.inference import infer
from assay.data.kinds import impose
from assay.data.names import resolve
from assay.data.notes import Change, Problem, merged
from assay.data.parsing import as_text
from assay.data.prose import Prose, as_prose
from assay.data.schema import Schema


@dataclass(frozen=True, eq=False)
class Table:
    """`row_numbers` counts the source's data rows from 1, and keeps those numbers after a selection.

    `paths` are the files that it was read from, which no output may replace. `written` holds the cells before
    they were parsed, if the reader was asked to keep them.
    """

    frame: pl.DataFrame
    schema: Schema
    source: str
    row_numbers: Ints
    changes: tuple[Change, ...] = ()
    problems: tuple[Problem, ...] = ()
    paths: tuple[str, ...] = ()
    unread: dict[str, dict[int, str]] = field(default_factory=dict)
    written: pl.DataFrame | None = None

    @classmethod
    def of(
        cls, raw: pl.DataFrame, source: str, hints: Hints, separator: str = "", n_jobs: int | None = None
    ) -> "Table":
        """The table that raw columns make once each is parsed and described."""
        inferred = infer(raw, hints, separator, n_jobs)
        return cls(
            pl.DataFrame([one.values for one in inferred]),
            Schema(tuple(one.column for one in inferred)),
            source,
            np.arange(1, raw.height + 1),
            merged(change for one in inferred for change in one.changes),
            tuple(problem for one in inferred for problem in one.problems),
            unread={one.column.name: one.unread for one in inferred if one.unread},
        )

    @property
    def cells(self) -> pl.DataFrame:
        """The cells as they were written, if they were kept; otherwise their values."""
        return self.frame if self.written is None else self.written

    def with_unread_cells(self) -> pl.DataFrame:
        """The frame to hand back to the user. A column with unreadable cells keeps them, as text."""
        rows = pl.Series(self.row_numbers)

        def restored(values: pl.Series) -> pl.Series:
            cells = rows.replace_strict(self.unread[values.name], default=None, return_dtype=pl.String)
            return as_text(values).fill_null(cells)

        return pl.DataFrame(
            [restored(values) if values.name in self.unread else values for values in self.frame]
        )

    def name_of(self, name: str) -> str:
        """The column that a user means by `name`."""
        return resolve(name, self.frame.columns, self.source)

    def searching(self, names: list[str]) -> "Table":
        """This table with sentences as `Prose`, and any other named id or text as plain numbers or labels."""
        wanted = set(map(self.name_of, names))

        def opened(column: Column) -> Column:
            column = as_prose(column, self.frame.get_column(column.name))
            if (
                column.name not in wanted
                or column.categorical
                or column.continuous
                or isinstance(column, Prose)
            ):
                return column
            kind = Kind.NOMINAL if column.parsing.storage == "string" else Kind.NUMERIC
            return impose(self.frame.get_column(column.name), column.parsing, kind, None)

        return replace(self, schema=Schema(tuple(map(opened, self.schema))))

    def embedding(self, names: list[str], embedder: Any) -> "Table":
        """This table with the named columns as `Prose` that stands for the vectors of an `embedder`."""
        wanted = set(map(self.name_of, names))

        def embedded(column: Column) -> Column:
            if column.parsing.storage != "string" or not self.frame.get_column(column.name).count():
                raise AssayError(f"--embed needs a column of text, and {quoted(column.name)} holds none.")
            return Prose.of(column, embedder).holding(self.frame.get_column(column.name))

        columns = (embedded(column) if column.name in wanted else column for column in self.schema)
        return replace(self, schema=Schema(tuple(columns)))

    def after(self, *changes: Change) -> "Table":
        """This table, with earlier changes put before its own."""
        return replace(self, changes=merged((*changes, *self.changes)))
