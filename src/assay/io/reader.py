"""The one reader: any source, to a parsed and described `Table`."""

import logging
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError, AssayWarning
from assay.data import kinds
from assay.data.frames import declared_order, to_frame, with_named_index
from assay.data.hints import Hints
from assay.data.names import as_names
from assay.data.schema import Schema
from assay.data.table import Table
from assay.distributed.driver import is_dask
from assay.io import limits, selection, sources
from assay.io.grid import Raw
from assay.io.locations import collection_of, expand
from assay.io.options import ReadOptions
from assay.io.stacking import stack
from assay.io.text import Location


def read(source: Any, **options: Any) -> pl.DataFrame:
    """Read a table, with each column's type decided on all its cells.

    `source` is a path, a pattern, a folder of Parquet files, "-" for standard input, a database URL,
    a list of paths to stack by column name, or a Polars, pandas, Dask or NumPy table.
    Repairs are logged to the "assay" logger. Whatever is
    ambiguous, and any cell that could not be read, gives an `AssayWarning`.

    Options:
        separator, quote, encoding: overrule what is detected in a text file.
        sheet: a workbook's sheet, by name or by number from 1.
        header_row: the row of names, counted from 1; 0 if there is none.
        query: SQL for a database to run, or SQL over the files, each named by its stem.
        where: an SQL condition on the rows.
        columns: the columns to keep.
        kinds: a kind by column, such as {"zip": "nominal"}.
        order: the levels of ordinal columns, such as {"size": ["S", "M", "L"]}.
        missing: cells that mean missing, as a list for all columns or a dict by column.
        day_first: whether 01/02/2024 is in February.
        decimal: the decimal mark, "." or ",".
        n_jobs: threads; all cores by default.
    """
    table = load_table(source, ReadOptions.of(options))
    for change in table.changes:
        logging.getLogger("assay").info("%s", change)
    for problem in table.problems:
        warnings.warn(str(problem), AssayWarning, stacklevel=2)
    return table.frame


def load_table(source: Any, options: ReadOptions | None = None, *, keep_cells: bool = False) -> Table:
    """What `read` returns, with its schema and the account of how it was read."""
    if isinstance(source, Table):
        return source
    options = options or ReadOptions()
    hints = options.hints()
    if locations := expand(source):
        raw = open_raw(locations, options)
    else:
        source = with_named_index(source.compute() if is_dask(source) else source)
        raw = Raw(to_frame(source), "the table")
        hints = replace(hints, order={**declared_order(source), **hints.order})
    if not raw.frame.width:
        raise AssayError(f"{raw.source} has no columns.")
    limits.check_shape(raw.source, raw.frame.height, raw.frame.width)
    table = _parse(raw, hints.resolved(raw.frame.columns, raw.source), options.n_jobs)
    table = replace(
        table, paths=tuple(map(sources.path_of, locations)), written=raw.frame if keep_cells else None
    )
    if options.where:
        table = _with_rows(table, options.where)
    return with_columns(table, as_names(options.columns)) if options.columns else table


def open_raw(locations: list[Location], options: ReadOptions) -> Raw:
    """The unparsed columns of one file, a stack of files, or a query's result."""
    if any(map(sources.is_database, locations)):
        if len(locations) > 1:
            raise AssayError("a database is read alone. Join its tables in --query.")
        return sources.open_database(locations[0], options.query)
    raws = sources.open_files(locations, options)

    def parse(raw: Raw) -> Table:
        return _parse(raw, options.hints().within(raw.frame.columns), options.n_jobs)

    if options.query:
        return _queried([parse(raw) for raw in raws], options.query)
    raw = raws[0] if len(raws) == 1 else stack(raws, parse)
    return replace(raw, source=collection_of(locations) or raw.source)


def _parse(raw: Raw, hints: Hints, n_jobs: int | None) -> Table:
    table = Table.of(raw.frame, raw.source, hints, raw.separator, n_jobs)
    return replace(table.after(*raw.changes), problems=(*raw.problems, *table.problems))


def _queried(tables: list[Table], query: str) -> Raw:
    frames = {selection.table_name(table.source): table.frame for table in tables}
    if len(frames) < len(tables):
        raise AssayError(
            "two of the files have the same name, so a query cannot tell them apart. Rename one."
        )
    # Row numbers in the inputs mean nothing in the result, so they move into the text.
    problems = [
        replace(problem, text=f"In {table.source}: {problem.text} {problem.place}".strip(), rows=())
        for table in tables
        for problem in table.problems
        if problem.kind != "ambiguous"
    ]
    changes = [change for table in tables for change in table.changes]
    return Raw(to_frame(selection.run_query(frames, query)), "the query's result", "", changes, problems)


def _with_rows(table: Table, condition: str) -> Table:
    chosen = selection.rows_where(table, condition)
    frame = table.frame.filter(chosen)
    if frame.is_empty():
        raise selection.no_rows(table.source, condition)
    columns = [
        replace(column, levels=tuple(kinds.present_levels(column, values))) if column.categorical else column
        for column, values in zip(table.schema, frame, strict=True)
    ]
    change = selection.kept(frame.height, table.frame.height, condition)
    numbers = table.row_numbers[np.flatnonzero(chosen.to_numpy())]
    return replace(
        table,
        frame=frame,
        schema=Schema(tuple(columns)),
        row_numbers=numbers,
        written=None if table.written is None else table.written.filter(chosen),
        changes=(*table.changes, change),
    )


def with_columns(table: Table, wanted: list[str]) -> Table:
    """The table with only some columns, and what was said about those."""
    names = dict.fromkeys(table.name_of(name) for name in wanted)
    changes = [
        replace(change, columns=tuple(name for name in change.columns if name in names))
        for change in table.changes
        if not change.columns or names.keys() & change.columns
    ]
    return replace(
        table,
        frame=pl.DataFrame([table.frame.get_column(name) for name in names]),
        schema=Schema(tuple(table.schema[name] for name in names)),
        changes=tuple(changes),
        problems=tuple(
            problem for problem in table.problems if not problem.columns or names.keys() & problem.columns
        ),
    )
