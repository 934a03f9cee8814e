"""A table's rows as baskets. The items are the names of one-hot columns, or else conditions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.ragged import Codes, Ragged, offsets_of, transposed
from assay._runtime.words import listed, quoted
from assay.conditions.condition import Condition
from assay.data.baskets import Baskets
from assay.data.column import Column, Kind
from assay.data.names import as_names
from assay.data.table import Table
from assay.io.baskets_long import table_notes
from assay.patterns.bin_rules import bin_rule
from assay.splits.bins import MISSING, Binning
from assay.splits.tally import Tally

_BINS = 4
_BOUGHT = {"1", "1.0", "true", "t", "yes", "y", "x", "✓", "✔"}
_NOT_BOUGHT = {"0", "0.0", "false", "f", "no", "n"}
_ONE_HOT_SHARE = 0.9


class _Items(NamedTuple):
    """The items of one column, and the rows that hold each."""

    names: list[str]
    holders: list[Codes]


@dataclass(frozen=True)
class Itemizer:
    """Which of a table's `columns` are items themselves, and where its numbers and dates are cut."""

    columns: list[Column]
    marks: set[str]
    binnings: dict[str, Binning]
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls,
        table: Table,
        layout: str,
        offered: list[Column],
        marks: set[str],
        tally_of: Callable[[Column], Tally],
    ) -> "Itemizer":
        """The items of the `offered` columns, of which `marks` say only whether something was bought."""
        columns = [column for column in offered if column.kind not in (Kind.IDENTIFIER, Kind.TEXT)]
        if layout != "table" and _numbers_the_marks(table, columns, marks):
            columns = columns[1:]
        if not columns:
            raise AssayError(
                f"no column of {table.source} gives items. For lists of items, give --layout lines."
            )
        marks = _one_hot_columns(columns, marks, layout)
        cut = [column for column in columns if column.continuous and column.name not in marks]
        binnings = {column.name: Binning.of(column, tally_of(column), _BINS) for column in cut}
        notes = *table_notes(table, [column.name for column in columns]), *_notes(offered, bool(marks))
        return cls(columns, marks, binnings, notes)

    def baskets(self, table: Table) -> Baskets:
        """A basket for each row of the table, or of a part of it."""
        parts = [self._items(column, table.frame[column.name]) for column in self.columns]
        return replace(_assembled(parts, table.frame.height, bool(self.marks)), notes=self.notes)

    def _items(self, column: Column, cells: pl.Series) -> _Items:
        if column.name in self.marks:
            return _bought(cells)
        return _conditions(column, column.encode(cells), self.binnings.get(column.name))


def table_baskets(table: Table, layout: str, ignore: str | Sequence[str]) -> Baskets:
    """A basket for each row. Identifiers and free text make no items, and nor does a missing value."""
    offered = offered_columns(table, ignore)
    marks = {column.name for column in offered if is_mark(table.frame[column.name])}
    return Itemizer.of(table, layout, offered, marks, partial(value_tally, table)).baskets(table)


def offered_columns(table: Table, ignore: str | Sequence[str]) -> list[Column]:
    """The columns that are not ignored."""
    ignored = {table.name_of(name) for name in as_names(ignore)}
    return [column for column in table.schema if column.name not in ignored]


def value_tally(table: Table, column: Column) -> Tally:
    """The tally of a column of numbers or dates."""
    return Tally.of(column.encode(table.frame[column.name]))


def column_of_lists(table: Table) -> str | None:
    """The last column, if it has cells such as "bread, milk" and at most an id stands before it."""
    *others, last = table.frame.get_columns()
    if len(others) > 1 or last.dtype != pl.String or not all(ids.is_unique().all() for ids in others):
        return None
    return last.name if 3 * last.str.contains("[,;|]").sum() >= len(last) else None


def _numbers_the_marks(table: Table, columns: list[Column], marks: set[str]) -> bool:
    """Whether the first column is a basket's number, in a one-hot table too short for it to show as an id."""
    names = [column.name for column in columns]
    return len(names) > 2 and {*names} - marks == {names[0]} and bool(table.frame[names[0]].is_unique().all())


def _one_hot_columns(columns: list[Column], marks: set[str], layout: str) -> set[str]:
    """The columns that are items. Unless asked, none are if many others are not."""
    marks = marks & {column.name for column in columns}
    if layout == "one-hot":
        return marks | {column.name for column in columns if column.kind == Kind.NUMERIC}
    return marks if layout == "auto" and len(marks) >= _ONE_HOT_SHARE * len(columns) else set()


def is_mark(values: pl.Series) -> bool:
    """Whether a column says only whether something was bought."""
    if values.head(100).n_unique() > 4 or values.dtype.is_temporal():
        return False
    return {str(value).lower() for value in values.drop_nulls().unique()} <= _BOUGHT | _NOT_BOUGHT


def _bought(values: pl.Series) -> _Items:
    as_text = not (values.dtype.is_numeric() or values.dtype == pl.Boolean)
    held = (
        values.cast(pl.String).str.to_lowercase().is_in(_BOUGHT)
        if as_text
        else values.cast(pl.Float64).fill_nan(0) > 0
    )
    return _Items([values.name], [held.arg_true().to_numpy()])


def _conditions(column: Column, values: Floats, binning: Binning | None) -> _Items:
    if binning:
        names = [str(bin_rule(binning, place, place)) for place in range(len(binning.sizes))]
        codes = binning.codes(values)
        return _Items(names, _holders(np.where(codes == MISSING, np.nan, codes), len(names)))
    return _Items(
        [str(Condition(column, "in", (level,))) for level in column.levels],
        _holders(values, len(column.levels)),
    )


def _holders(codes: Floats, items: int) -> list[Codes]:
    known = codes >= 0
    rows = transposed(Ragged(offsets_of(known), codes[known].astype(np.uint32)), items)
    return np.split(rows.cells, rows.offsets[1:-1]) if items else []


def _assembled(parts: list[_Items], size: int, one_hot: bool) -> Baskets:
    holders = [rows for part in parts for rows in part.holders]
    cells = np.concatenate([np.empty(0, np.uint32), *holders])
    by_item = Ragged(offsets_of(np.array([len(rows) for rows in holders], np.int64)), cells)
    names = pl.Series([name for part in parts for name in part.names], dtype=pl.String)
    baskets = Baskets.from_codes(transposed(by_item, size), names)
    column_of = {name: number for number, part in enumerate(parts) for name in part.names}
    return (
        baskets
        if one_hot
        else replace(baskets, columns=np.array([column_of[name] for name in baskets.vocabulary]))
    )


def _notes(offered: list[Column], one_hot: bool) -> Iterator[str]:
    if one_hot:
        yield "Read each column as an item; --layout table reads each value as one."
    else:
        yield (
            "Read each row as a basket of conditions. If a row is one purchase, name its --basket and --item "
            "columns; if it is a list of items, give --layout lines."
        )
    if unused := [column.name for column in offered if column.kind in (Kind.IDENTIFIER, Kind.TEXT)]:
        yield f"Left out {listed(map(quoted, unused))}: identifiers and free text make no items."
