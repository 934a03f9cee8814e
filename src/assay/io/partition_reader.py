"""Reading every partition of a table alike, by what was decided on all its cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import quoted
from assay.data import Column, Kind, Schema, inference, kinds
from assay.data.hints import Hints
from assay.data.notes import Problem, option
from assay.data.parsing import finite
from assay.data.places import Places
from assay.data.settled import by_distinct, quick_numbers
from assay.data.table import Table
from assay.io import selection
from assay.io.later import Partition
from assay.io.partitions import Partitions
from assay.io.witnesses import MOST_DISTINCT, Witnesses

# The places of each column's "bad_cells" and "infinite" values.
Misreadings = dict[tuple[str, str], Places]
# With this many rows for each different value, more rows change no column's kind.
_ROWS_EACH = 51


@dataclass(frozen=True, eq=False)
class PartitionReader:
    """`empty` is the table without its rows. The cells of the `verbatim` columns are their values."""

    empty: Table
    hints: Hints
    verbatim: frozenset[str]
    where: str | None = None
    keep_cells: bool = False

    @classmethod
    def of(cls, cells: Partitions, sample: pl.DataFrame, hints: Hints) -> "PartitionReader":
        """Decide on a `sample`, on the cells that it lacks, and on all of a column's if they are few."""
        raw = cells.raw
        table = Table.of(cells.with_witnesses(sample), raw.source, hints, raw.separator, cells.driver.threads)
        columns, values, verbatim = list(table.schema), table.frame.get_columns(), set()
        for position, column in enumerate(columns if sample.height < cells.rows else []):
            own = cells.witnesses[column.name]
            if not own.complete:
                columns[position] = _of_many_values(column, values[position], own)
            elif column.parsing.storage in ("string", "integer", "float"):
                distinct = _values(column, own.cells, hints)
                verbatim |= {column.name} if distinct.equals(own.cells, check_dtypes=True) else set()
                columns[position], values[position] = _of_all_values(column, distinct, own, cells.rows, hints)
        empty = replace(
            table.after(*raw.changes),
            frame=pl.DataFrame([one.clear() for one in values]),
            schema=Schema(tuple(columns)),
            row_numbers=np.arange(0),
            problems=(*raw.problems, *(one for one in table.problems if one.kind == "ambiguous")),
            paths=cells.split.paths,
            unread={name: {} for name in table.unread},
        )
        return cls(empty, hints, frozenset(verbatim))

    def read(self, cells: pl.DataFrame, row_numbers: Ints) -> tuple[Partition, Misreadings]:
        """Some columns of a partition, with the cells in them that became missing."""
        columns = [self.empty.schema[name] for name in cells.columns]
        parsed, unread, misread = [], {}, Misreadings()
        for column, written in zip(columns, cells, strict=True):
            name, dtype = column.name, self.empty.frame.schema[column.name]
            values = written if name in self.verbatim else _values(column, written, self.hints)
            parsed.append(_typed(values, dtype, column))
            if values.null_count() > written.null_count() and column.parsing.storage != "string":
                lost, infinite = _lost(column, written, values)
                unread[name] = {int(row_numbers[row - 1]): cell for row, cell in lost.items()}
                misread[name, "bad_cells"] = Places.of(np.array(list(unread[name])), lost.values())
                misread[name, "infinite"] = Places.of(row_numbers[infinite])
        table = Partition(
            pl.DataFrame(parsed),
            Schema(tuple(columns)),
            self.empty.source,
            row_numbers,
            unread={name: unread.get(name, {}) for name in self.empty.unread if name in cells.columns},
            written=cells if self.keep_cells else None,
        )
        return (rows_of(table, selection.rows_where(table, self.where)) if self.where else table), misread

    def problems(self, misread: Misreadings) -> list[Problem]:
        """The problems of reading, given the cells of all partitions that became missing."""
        found = list(self.empty.problems)
        for column in self.empty.schema:
            name = column.name
            found += inference.bad_cells(name, column.parsing, misread.get((name, "bad_cells"), Places()))
            found += inference.infinities(name, misread.get((name, "infinite"), Places()))
        return found


def rows_of(table: Partition, chosen: pl.Series) -> Partition:
    """The chosen rows of a partition."""
    written = None if table.written is None else table.written.filter(chosen)
    numbers = table.row_numbers[chosen.to_numpy()]
    return replace(table, frame=table.frame.filter(chosen), row_numbers=numbers, written=written)


def columns_of(table: Partition, names: Sequence[str]) -> Partition:
    """The named columns of a partition. Its cells as written stay whole."""
    frame = pl.DataFrame([table.frame.get_column(name) for name in names])
    return replace(table, frame=frame, schema=Schema(tuple(table.schema[name] for name in names)))


def _values(column: Column, cells: pl.Series, hints: Hints) -> pl.Series:
    parsing = column.parsing
    if isinstance(cells.dtype, pl.Enum) and parsing.storage == "string":
        values = cells
    else:
        values = (quick_numbers if parsing.storage in ("integer", "float") else by_distinct)(cells, parsing)
    return inference.without_declared(finite(values), hints.markers(column.name), parsing)[0]


def _typed(values: pl.Series, dtype: pl.DataType, column: Column) -> pl.Series:
    if values.dtype == dtype:
        return values
    if dtype.is_integer() and values.dtype.is_float() and values.count():
        raise AssayError(
            f"{quoted(column.name)} holds whole numbers nearly everywhere, and a few of another form. "
            f"Correct those, or give {option('--kind', f'{column.name}=identifier')}."
        )
    return values.cast(pl.String).cast(dtype) if isinstance(dtype, pl.Enum) else values.cast(dtype)


def _lost(column: Column, written: pl.Series, values: pl.Series) -> tuple[dict[int, str], Ints]:
    """The unread cells by row from 1, and the positions of the infinite ones."""
    if written.dtype != pl.String:
        return {}, inference.infinite_at(written)
    if values.dtype.is_numeric():
        # A cell that is a number was not misread: it is NaN, or was declared missing.
        numbers = written.cast(pl.Float64, strict=False)
        values = numbers.set(numbers.is_infinite().fill_null(False), None).fill_null(values)
    return inference.unread_cells(written, column.parsing, values), np.arange(0)


def _of_all_values(
    column: Column, distinct: pl.Series, witnesses: Witnesses, rows: int, hints: Hints
) -> tuple[Column, pl.Series]:
    """The column that all rows make, and values of its type. Only their variety and their number matter."""
    distinct = distinct.drop_nulls().unique().sort()
    if not len(distinct) or (column.kind, column.reason) == (Kind.TEXT, kinds.ASKED):
        return column, distinct
    if column.reason == kinds.ASKED:
        column = kinds.impose(distinct, column.parsing, column.kind, hints.order.get(column.name))
        return column, distinct.clear().cast(
            pl.Enum(list(map(str, column.levels)))
        ) if column.categorical else distinct
    enough = _ROWS_EACH * (len(distinct) + 1)
    repeats = min(witnesses.filled, enough) - len(distinct)
    standing = distinct.extend_constant(distinct[0], repeats).extend_constant(
        None, min(rows - witnesses.filled, enough)
    )
    found = kinds.describe(
        standing, column.parsing, None if isinstance(distinct.dtype, pl.Enum) else distinct
    )
    # Why cells that look like numbers are labels is known only to the first decision.
    return replace(
        found, reason=column.reason
    ) if found.kind == column.kind and found.categorical else found, distinct


def _of_many_values(column: Column, sample: pl.Series, witnesses: Witnesses) -> Column:
    """The column, given that its values are too many to list."""
    if column.categorical:
        if column.reason == kinds.ASKED:
            raise AssayError(
                f"{quoted(column.name)} has over {MOST_DISTINCT:,} different values, which is too many "
                f"for the kind {column.kind} in a table that is read in partitions."
            )
        return replace(
            column, kind=Kind.IDENTIFIER, reason=f"over {MOST_DISTINCT:,} different labels", levels=()
        )
    if column.kind == Kind.IDENTIFIER and "rows" in column.reason:
        return replace(column, reason=f"over {MOST_DISTINCT:,} different labels")
    if column.reason == "whole numbers" and sample.drop_nulls().n_unique() == sample.count():
        low, high = int(sample.min()), int(sample.max())  # type: ignore[arg-type]
        if low >= 0 and 0.8 <= witnesses.filled / (high - low + 1) <= 1:
            return replace(column, kind=Kind.IDENTIFIER, reason=f"a running number from {low:,} to {high:,}")
    return column
