"""Selecting rows and joining tables with Polars SQL."""

import re
from collections.abc import Mapping

import polars as pl

from assay._runtime.errors import AssayError, suggestion
from assay._runtime.words import listed, quoted
from assay.data.column import Column, Kind
from assay.data.names import resolve
from assay.data.notes import Change
from assay.data.table import Table


def rows_where(table: Table, condition: str) -> pl.Series:
    """Whether each row meets an SQL condition. A missing value meets none."""
    frame, source = table.frame, table.source
    try:
        used = {
            name: resolve(name, frame.columns, source) for name in pl.sql_expr(condition).meta.root_names()
        }
        # An enum refuses comparison with a label that it lacks; as text it simply does not match.
        visible = pl.DataFrame(
            {
                name: _comparable(frame.get_column(real), table.schema[real], condition)
                for name, real in used.items()
            }
        )
        # As a query, the condition sees the columns' types, so '2024-01-31' can be a date.
        chosen = (
            (visible if used else frame)
            .sql(f'SELECT *, ({condition}\n) AS " chosen" FROM self')
            .get_column(" chosen")
        )
    except pl.exceptions.PolarsError as error:
        raise AssayError(f"cannot apply --where {quoted(condition, 200)}: {_cause(error)}") from None
    except AssayError as error:
        raise AssayError(
            f"{error} In --where, text takes 'single quotes' and a column name \"double quotes\"."
        ) from None
    if chosen.dtype != pl.Boolean:
        raise AssayError(
            f"--where {quoted(condition, 200)} is not a condition. Write a comparison, such as age > 30."
        )
    return chosen.fill_null(False)


def columns_used(table: Table, condition: str) -> list[str]:
    """The columns that a condition looks at, once `rows_where` has accepted it."""
    return [table.name_of(name) for name in pl.sql_expr(condition).meta.root_names()]


def no_rows(source: str, condition: str) -> AssayError:
    """The error for a condition that no row meets."""
    return AssayError(f"no row of {source} meets {quoted(condition, 200)}.")


def kept(rows: int, total: int, condition: str) -> Change:
    """The note on the rows that meet a condition."""
    return Change(f"Kept the {rows:,} of {total:,} rows where {condition}.")


def table_name(source: str) -> str:
    """What a query calls a file: its name up to the first dot, with _ for any other sign."""
    return "stdin" if source == "standard input" else re.sub(r"\W", "_", source.partition(".")[0])


def run_query(frames: Mapping[str, pl.DataFrame], query: str) -> pl.DataFrame:
    """The result of an SQL query over named frames."""
    plain = {name: frame.with_columns(pl.selectors.enum().cast(pl.String)) for name, frame in frames.items()}
    try:
        return pl.SQLContext(plain).execute(query, eager=True)
    except pl.exceptions.PolarsError as error:
        unknown = re.search(r'unable to find column "(.*?)"', str(error))
        names = [name for frame in frames.values() for name in frame.columns]
        advice = (
            f"The tables are {listed(map(quoted, frames))}; a name that starts with a digit needs its quotes."
        )
        if unknown:
            advice = suggestion(unknown[1], names)
        elif isinstance(error, pl.exceptions.SchemaError):
            advice = "To join on a column that the files type differently, give --kind COL=identifier."
        raise AssayError(f"the query failed: {_cause(error)} {advice}") from None


def _comparable(values: pl.Series, column: Column, condition: str) -> pl.Series:
    ranks = re.search(r"<(?!>)|(?<!<)>|\bbetween\b", re.sub(r"'[^']*'", "", condition), re.IGNORECASE)
    if ranks and column.kind == Kind.ORDINAL:
        return values.cast(pl.String).cast(pl.Enum(list(map(str, column.levels))))
    return values.cast(pl.String) if isinstance(values.dtype, pl.Enum) else values


def _cause(error: Exception) -> str:
    return str(error).splitlines()[0].split("; valid columns")[0][:300].rstrip(". ") + "."
