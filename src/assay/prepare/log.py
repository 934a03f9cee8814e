"""The log of changes: a line for each cell, with what it was, what it is, and why."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay.data.parsing import as_text

_SCHEMA = {"row": pl.Int64, **dict.fromkeys(["column", "before", "after", "reason"], pl.String)}
NO_ENTRIES = pl.DataFrame(schema=_SCHEMA)


def shown(values: pl.Series) -> pl.Series:
    """Values as a person would write them."""
    if values.dtype in (pl.Datetime, pl.Time):
        return values.dt.to_string("%H:%M:%S%.f" if values.dtype == pl.Time else "%Y-%m-%d %H:%M:%S%.f")
    return as_text(values)


def entries(
    positions: pl.Series | Ints,
    column: str | None,
    before: pl.Series | None,
    after: pl.Series | None,
    reason: pl.Series | str,
) -> pl.DataFrame:
    """Lines for the rows at some positions, which the log counts from 1."""
    return pl.DataFrame({"row": pl.Series(positions).cast(pl.Int64) + 1}).with_columns(
        column=pl.lit(column, pl.String),
        before=pl.lit(None, pl.String) if before is None else shown(before),
        after=pl.lit(None, pl.String) if after is None else shown(after),
        reason=pl.lit(reason, pl.String),
    )


def differences(before: pl.Series, after: pl.Series, positions: Ints, reason: str) -> pl.DataFrame:
    """Lines for the cells in which two columns differ. `positions` are those of their rows in the source."""
    if before.dtype.is_numeric() and after.dtype.is_numeric():
        at = np.flatnonzero(before.ne_missing(after).to_numpy())
    else:
        at = np.flatnonzero(shown(before).ne_missing(shown(after)).to_numpy())
    return entries(positions[at], after.name, before.gather(at), after.gather(at), reason)


def whole_column(column: str | None, reason: str) -> pl.DataFrame:
    """The one line, with no row, that stands for a change to every cell."""
    return pl.DataFrame([(None, column, None, None, reason)], _SCHEMA, orient="row")


def joined(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """One log, in the order that the changes were made: step by step, and column by column."""
    return pl.concat([NO_ENTRIES, *parts])


def counts(lines: pl.DataFrame) -> pl.DataFrame:
    """The `cells` changed in each column for each reason, most first, with an example. Counts add up too."""
    cells = (
        lines if "cells" in lines.columns else lines.drop_nulls("row").with_columns(cells=pl.lit(1, pl.Int64))
    )
    groups = cells.group_by("column", "reason", maintain_order=True)
    totals = groups.agg(pl.col("cells").sum(), pl.col("before", "after").first())
    return totals.sort("cells", descending=True, maintain_order=True)
