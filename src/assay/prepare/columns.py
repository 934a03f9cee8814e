"""The columns of a table in memory: their kinds, their parsed cells, and their numbers."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.words import quoted
from assay.data import Column, Kind
from assay.data.blocks import array_columns
from assay.data.frames import declared_order, to_frame
from assay.data.hints import Hints
from assay.data.inference import infer
from assay.data.kinds import ASKED
from assay.data.names import resolve, suggests_identifier, suggests_numbering
from assay.data.parsing import Parsing, storage_of
from assay.data.zones import local
from assay.prepare.cells import parse_loudly

_FLOAT = Parsing("float")


def describe(frame: pl.DataFrame, given: Any = None) -> tuple[Column, ...]:
    """The columns of a frame, which was made from the table `given`. An array of numbers is all numeric."""
    is_array = isinstance(given, np.ndarray | list) and frame.columns[0] == "x0"
    if is_array and set(frame.dtypes) == {pl.Float64()}:
        return array_columns(frame.width)
    if is_array and all(dtype.is_numeric() for dtype in set(frame.dtypes)):
        return tuple(Column(one.name, Kind.NUMERIC, parsing=Parsing(storage_of(one.dtype))) for one in frame)
    # A column with a fraction in it holds amounts, whatever else there is to know.
    found = {
        one.name: Column(one.name, Kind.NUMERIC, parsing=_FLOAT)
        for one in frame
        if _starts_with_fraction(one)
    }
    rest = flat_columns(pl.DataFrame([one for one in frame if one.name not in found]))
    for one in infer(rest, Hints(order=orders_in(given))):
        found[one.column.name] = workable(_unnumbered(one.column), one.values)
    return tuple(found.get(name) or Column(name, Kind.TEXT) for name in frame.columns)


def _starts_with_fraction(values: pl.Series) -> bool:
    return values.dtype == pl.Float64 and len(values) > 0 and 0 < (values[0] or 0) % 1 < 1


def orders_in(table: Any) -> dict[str, list[str]]:
    """The levels of the columns that a table declares to be in order: a Polars enum always is."""
    if not isinstance(table, pl.DataFrame):
        return declared_order(table)
    enums = ((name, dtype) for name, dtype in table.schema.items() if isinstance(dtype, pl.Enum))
    return {name: dtype.categories.to_list() for name, dtype in enums}


def workable(column: Column, values: pl.Series) -> Column:
    """`column`, unless it was taken for an id only for having many labels, which then repeat."""
    repeats = column.kind == Kind.IDENTIFIER and values.n_unique() < 0.9 * values.count()
    if repeats and column.reason != ASKED and not suggests_identifier(column.name):
        return replace(column, kind=Kind.NOMINAL)
    return column


def _unnumbered(column: Column) -> Column:
    """A caller who passes 1, 2, 3 and so on means numbers, unless the name says otherwise."""
    named = suggests_identifier(column.name) or suggests_numbering(column.name)
    return replace(column, kind=Kind.NUMERIC) if "running number" in column.reason and not named else column


def is_flat(values: pl.Series) -> bool:
    """Whether cells are single values. No step touches lists and the like."""
    return not values.dtype.is_nested() and values.dtype not in (pl.Object, pl.Binary)


def flat_columns(frame: pl.DataFrame) -> pl.DataFrame:
    """The columns of single values, in the plain types that parsing takes."""
    return to_frame(pl.DataFrame([values for values in frame if is_flat(values)]))


def parsed(frame: pl.DataFrame, columns: Iterable[Column], *, warn: bool = True) -> pl.DataFrame:
    """`frame` with the cells of some columns read as they were when those were described."""
    ready = _finite_floats(frame)
    wanted = [one for one in columns if not (one.name in ready and one.parsing.storage == "float")]
    if not wanted:
        return frame
    cells = {values.name: values for values in frame}
    for column in wanted:
        if is_flat(values := take(frame, column.name)):
            cells[values.name] = parse_loudly(
                to_frame(local(values).to_frame()).to_series(), column, warn=warn
            )
    return pl.DataFrame(list(cells.values()))


def _finite_floats(frame: pl.DataFrame) -> set[str]:
    """The columns that need no parsing. A NaN or an infinity would show in the sum."""
    return {one.name for one in frame if one.dtype == pl.Float64 and math.isfinite(one.sum())}


def take(frame: pl.DataFrame, name: str) -> pl.Series:
    """The column that a user means by `name`."""
    found = frame.get_column(name, default=None)
    return frame.get_column(resolve(name, frame.columns, "the table")) if found is None else found


def numbers(values: pl.Series) -> Floats:
    """A numeric column as floats, with NaN for gaps."""
    return as_floats(values).to_numpy()


def as_floats(values: pl.Series) -> pl.Series:
    """A numeric column as Float64."""
    if values.dtype == pl.Float64:
        return values
    if not values.count():
        return pl.repeat(None, len(values), dtype=pl.Float64, eager=True).alias(values.name)
    if not (values.dtype.is_numeric() or values.dtype == pl.Boolean):
        raise AssayError(f"{quoted(values.name)} does not hold numbers, and this step needs them.")
    return values.cast(pl.Float64)
