"""Quick ways to read cells whose parsing is already settled."""

import polars as pl

from assay.data.parsing import Parsing, finite


def quick_numbers(cells: pl.Series, parsing: Parsing) -> pl.Series:
    """What `parsing.apply` gives, except that a marker which is also a number stays one."""
    if cells.dtype != pl.String:
        return parsing.apply(cells)
    if parsing.decimal != "." and parsing.storage == "float":
        return by_distinct(cells, parsing)
    # Most cells are written as a program writes them, and need no pattern.
    plain = finite(cells.cast(pl.Int64 if parsing.storage == "integer" else pl.Float64, strict=False))
    if plain.null_count() == cells.null_count():
        return plain
    rest = (plain.is_null() & cells.is_not_null()).arg_true()
    others = by_distinct(cells.gather(rest), parsing)
    return plain.cast(others.dtype).scatter(rest, others)


def by_distinct(cells: pl.Series, parsing: Parsing) -> pl.Series:
    """What `parsing.apply` gives, with each different cell read once."""
    if cells.dtype != pl.String or not cells.count():
        return parsing.apply(cells)
    distinct = cells.drop_nulls().unique()
    values = parsing.apply(distinct)
    return cells.replace_strict(distinct, values, default=None, return_dtype=values.dtype)
