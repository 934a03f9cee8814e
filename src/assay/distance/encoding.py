"""The door to distances: any table becomes a `Matrix`, and no column is dropped on the way."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError
from assay.data import Column, Kind, Matrix, Schema
from assay.data.frames import to_frame
from assay.data.kinds import levels_of
from assay.data.parsing import Parsing
from assay.data.prose import Prose, as_prose, derive, sources


def learn(table: Any, *, words: bool = False) -> Matrix:
    """The matrix of a table, with the kind of each column inferred. An array of numbers is all numeric.

    Each text is a label; with `words`, a column of sentences is `Prose` instead.
    """
    table = as_table(table)
    if isinstance(table, Matrix):
        return table
    if _is_numbers(table):
        names = (f"x{position}" for position in range(table.shape[1]))
        return encode(table, tuple(Column(name, Kind.NUMERIC, parsing=Parsing("float")) for name in names))
    schema, frame = Schema.infer_and_parse(table)
    columns = map(as_prose, schema, frame) if words else schema
    return Schema(tuple(map(_comparable, columns, frame))).encode(frame)


def encode(table: Any, columns: tuple[Column, ...]) -> Matrix:
    """The matrix of later rows. A frame is matched to `columns` by name, and an array by position."""
    table = as_table(table)
    return derive(table if isinstance(table, Matrix) else _encode(table, sources(columns)), columns)


def _encode(table: Any, columns: tuple[Column, ...]) -> Matrix:
    schema = Schema(columns)
    if isinstance(table, np.ndarray):
        if table.shape[1] != len(columns):
            raise AssayError(f"these rows have {table.shape[1]} columns, and {len(columns)} are expected.")
        if _is_numbers(table) and all(column.kind == Kind.NUMERIC for column in columns):
            values = np.array(table.T, np.float64, order="C")
            values[np.isinf(values)] = np.nan
            return Matrix(columns, values)
        table = to_frame(table)
        table.columns = schema.names
    return schema.encode(schema.parse(table))


def as_table(table: Any) -> Any:
    """`table`, with a list of rows made an array, and a list of single values made one column."""
    if isinstance(table, Matrix):
        return table
    if hasattr(table, "toarray"):
        raise AssayError("sparse matrices are not supported. Convert this one with .toarray().")
    if isinstance(table, pl.Series):
        table = table.to_frame()
    elif not hasattr(table, "columns") and not isinstance(table, dict | pl.LazyFrame):
        table = _as_array(table)
    if not isinstance(table, np.ndarray) and not hasattr(table, "iloc"):
        table = to_frame(table)
    if 0 in table.shape:
        raise AssayError(f"the table has no {'columns' if table.shape[0] else 'rows'}.")
    return table


def _as_array(rows: Any) -> Any:
    if isinstance(rows, list | tuple) and rows and isinstance(rows[0], dict):
        return rows
    try:
        array = np.asarray(rows)
    except ValueError:
        raise AssayError("the rows differ in length.") from None
    if array.ndim not in (1, 2):
        raise AssayError(
            f"a table of rows is needed, not a {type(rows).__name__}. Read a file with assay.read."
        )
    # NumPy would turn the numbers beside text into text.
    array = np.asarray(rows, object) if array.dtype.kind in "US" else array
    return array[:, None] if array.ndim == 1 else array


def _is_numbers(table: Any) -> bool:
    return isinstance(table, np.ndarray) and table.dtype.kind in "biuf"


def _comparable(column: Column, values: pl.Series) -> Column:
    if column.kind == Kind.NOMINAL or column.continuous or isinstance(column, Prose):
        return column
    if values.dtype.is_numeric():
        return replace(column, kind=Kind.NUMERIC, levels=())
    return (
        column if column.categorical else replace(column, kind=Kind.NOMINAL, levels=tuple(levels_of(values)))
    )
