"""The door for tables in memory: pandas, NumPy and Polars all become one plain Polars frame."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError
from assay.data.names import distinct_names, unpatterned
from assay.data.parsing import as_text


def to_frame(table: Any) -> pl.DataFrame:
    """`table` as a frame of text, enums, Int64, Float64, booleans, dates and times."""
    try:
        frame = _flattened(_as_polars(table))
        return pl.DataFrame([_plain(values.alias(unpatterned(values.name))) for values in frame])
    except (TypeError, pl.exceptions.PolarsError) as error:
        raise AssayError(
            f"cannot read this {type(table).__name__} as a table: {str(error).splitlines()[0]}"
        ) from error


def with_named_index(table: Any) -> Any:
    """A pandas table with its index made a column, if it has a name and so holds data."""
    is_pandas = type(table).__module__.partition(".")[0] == "pandas" and hasattr(table, "index")
    if is_pandas and any(name is not None for name in table.index.names):
        return table.reset_index(allow_duplicates=True)
    return table.to_frame() if is_pandas and table.ndim == 1 else table


def declared_order(table: Any) -> dict[str, list[str]]:
    """The levels of each ordered categorical of a pandas frame."""
    if not _is_pandas(table):
        return {}
    return {
        name: [str(level) for level in dtype.categories]
        for name, dtype in zip(distinct_names(map(str, table.columns)), table.dtypes, strict=True)
        if getattr(dtype, "ordered", False)
    }


def _is_pandas(table: Any) -> bool:
    return type(table).__module__.partition(".")[0] == "pandas" and hasattr(table, "columns")


def _as_polars(table: Any) -> pl.DataFrame:
    if isinstance(table, pl.DataFrame):
        return table
    if isinstance(table, pl.LazyFrame):
        return table.collect()
    if _is_pandas(table):
        names = distinct_names(map(str, table.columns))
        return pl.DataFrame([_from_pandas(name, table.iloc[:, index]) for index, name in enumerate(names)])
    if isinstance(table, np.ndarray) and table.dtype.names is None:
        if table.ndim != 2:
            raise TypeError(f"it has {table.ndim} dimensions, not 2")
        return pl.DataFrame([_from_array(f"x{index}", values) for index, values in enumerate(table.T)])
    if isinstance(table, Mapping):
        return pl.DataFrame({str(name): values for name, values in table.items()}, strict=False)
    by_rows = isinstance(table, list | tuple) and all(isinstance(row, list | tuple) for row in table)
    return pl.DataFrame(table, infer_schema_length=None, strict=False, orient="row" if by_rows else None)


def _from_pandas(name: str, values: Any) -> pl.Series:
    # Going through NumPy keeps PyArrow out of the dependencies.
    if values.dtype.name == "category":
        levels = pl.Series([str(level) for level in values.cat.categories], dtype=pl.String)
        codes = pl.Series(values.cat.codes.to_numpy()).replace(-1, None)
        return levels.gather(codes).cast(pl.Enum(levels.unique(maintain_order=True))).alias(name)
    if getattr(values.dtype, "tz", None) is not None:
        values = values.dt.tz_convert(None)
    if isinstance(values.dtype, np.dtype) and values.dtype.kind != "O":
        return _from_array(name, values.to_numpy())
    return _from_array(name, values.to_numpy(dtype=object, na_value=None))


def _from_array(name: str, values: Any) -> pl.Series:
    if values.dtype.kind in "Mm":
        return pl.Series(name, values.astype(f"{values.dtype.kind}8[us]"))
    if values.dtype.kind != "O":
        return pl.Series(name, values)
    cells = values.tolist()
    types = set(map(type, cells)) - {type(None)}
    if len(types) > 1 or (types and not issubclass(types.pop(), str | int | float)):
        cells = [None if cell is None or cell != cell else str(cell) for cell in cells]
    return pl.Series(name, cells, strict=False)


def _flattened(frame: pl.DataFrame) -> pl.DataFrame:
    while nested := [name for name, dtype in frame.schema.items() if isinstance(dtype, pl.Struct)]:
        frame = frame.unnest(nested, separator=".")
    return frame


def _plain(values: pl.Series) -> pl.Series:
    dtype = values.dtype
    if dtype.is_integer():
        narrow = values.cast(pl.Int64, strict=False)
        return narrow if narrow.null_count() == values.null_count() else values.cast(pl.String)
    if isinstance(dtype, pl.Decimal) or dtype == pl.Float32:
        # Through text, so that a Float32 0.1 stays 0.1.
        return (
            values.cast(pl.String)
            if isinstance(dtype, pl.Decimal)
            else values.cast(pl.String).cast(pl.Float64)
        )
    if isinstance(dtype, pl.Datetime):
        moments = values.dt.convert_time_zone("UTC").dt.replace_time_zone(None) if dtype.time_zone else values
        return moments.dt.cast_time_unit("us")
    if isinstance(dtype, pl.Duration):
        return values.dt.total_microseconds() / 1e6
    if dtype.is_float():
        return values.cast(pl.Float64)
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary):
        cells = [
            None if cell is None else json.dumps(cell, default=str, ensure_ascii=False)
            for cell in values.to_list()
        ]
        return pl.Series(values.name, cells, pl.String)
    return as_text(values) if dtype in (pl.Null, pl.Categorical) else values
