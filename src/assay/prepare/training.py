"""The rows that a step learns from, with the kind of each column."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.lazy import lazy
from assay.data import Column, Kind, Schema
from assay.data.kinds import ASKED, levels_of
from assay.data.names import resolve
from assay.data.parsing import Parsing, storage_of
from assay.prepare.columns import numbers, parsed

LABELS = (Kind.NOMINAL, Kind.ORDINAL, Kind.BINARY)
_MOST_CLASSES = 1000


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """`target` has a value for each row. A column of its name is not prepared unasked, nor learned from."""

    frame: pl.DataFrame
    columns: Mapping[str, Column]
    target: pl.Series | None = None

    @classmethod
    def of(
        cls, frame: pl.DataFrame, columns: Iterable[Column], target: pl.Series | None = None
    ) -> "TrainingRows":
        """The examples in a table whose cells may still be text."""
        described = {column.name: column for column in columns}
        return cls(parsed(frame, described.values(), warn=False), described, target)

    def name_of(self, name: str) -> str:
        """The column that a user means by `name`."""
        return name if name in self.columns else resolve(name, self.frame.columns, "the table")

    def names(self, kinds: Sequence[Kind], skip: Iterable[str] = ()) -> list[str]:
        """The columns of some kinds, other than the target and those to skip."""
        left_out = {*map(self.name_of, skip), *([] if self.target is None else [self.target.name])}
        return [name for name, one in self.columns.items() if one.kind in kinds and name not in left_out]

    def classes(self, method: str) -> Floats:
        """Each row's class as a code; NaN where it has none."""
        if self.target is None:
            raise AssayError(f"{method} needs the classes. Pass y to fit, or give --target.")
        return self._codes

    @lazy
    def _codes(self) -> Floats:
        assert self.target is not None
        target = self.target.cast(pl.UInt8) if self.target.dtype == pl.Boolean else self.target
        distinct = target.drop_nulls().unique().sort()
        if len(distinct) > _MOST_CLASSES or (
            distinct.dtype.is_float() and (distinct != distinct.floor()).any()
        ):
            raise AssayError(
                f"the target holds amounts or has over {_MOST_CLASSES:,} values, and classes are needed. "
                "Cut it into bins first."
            )
        codes = list(range(len(distinct)))
        return numbers(
            target
            if distinct.to_list() == codes
            else target.replace_strict(distinct, codes, return_dtype=pl.Int64)
        )

    def schema(self, names: Iterable[str]) -> Schema:
        """The schema that encodes some columns as they are now."""
        return Schema(tuple(self._current(name) for name in names))

    def _current(self, name: str) -> Column:
        column, values = self.columns[name], self.frame.get_column(name)
        kind = column.kind if column.kind in LABELS or column.continuous else Kind.NOMINAL
        # Many sources make an enum of any labels, so its order says nothing about how alike they are.
        kind = Kind.NOMINAL if kind == Kind.ORDINAL and column.reason == ASKED else kind
        levels = column.levels if kind == Kind.ORDINAL else tuple(levels_of(values)) if kind in LABELS else ()
        return Column(name, kind, "", levels, Parsing(storage_of(values.dtype)))
